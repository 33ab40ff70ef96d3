#include "omp/llvm/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "omp/llvm/report.h"
#include "util/clock.h"
#include "util/env.h"

/* The first names are those that LLVM's runtime uses, on which people's scripts rely. */
enum name {
	REGION,
	DATA_CONSTRUCT,
	KERNEL,
	UPLOAD,
	DOWNLOAD,
	MEMORY,
	NAME_COUNT
};

static const char *const names[NAME_COUNT] = { "Runtime: target exe", "Runtime: Data Copy",
					       "Kernel Target",	      "HostToDev",
					       "DevToHost",	      "Memory" };

static struct femur_mutex lock = FEMUR_LOCK(LEAF);
/* This is no FILE, whose buffer a forked child would write a second time. */
static int file = -1;
static uint64_t start_ns, shortest_ns;
static struct {
	uint64_t count, ns;
} totals[NAME_COUNT];

static bool complain(void)
{
	return femur_fail_and_warn(false, "LIBOMPTARGET_PROFILE: cannot write %s: %s",
				   getenv("LIBOMPTARGET_PROFILE"), strerror(errno));
}

bool offload_profile_open(void)
{
	const char *path = getenv("LIBOMPTARGET_PROFILE");

	if (!path || !*path)
		return false;
	shortest_ns =
		1000 * femur_env_number("LIBOMPTARGET_PROFILE_GRANULARITY", 0, INT32_MAX, 500);
	start_ns = femur_now_ns();
	file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	return (file >= 0 && dprintf(file, "{\"traceEvents\":[\n") > 0) || complain();
}

static enum name name_of(const struct offload_activity *activity)
{
	switch (activity->kind) {
	case ACTIVITY_TARGET:
		return REGION;
	case ACTIVITY_KERNEL:
		return KERNEL;
	case ACTIVITY_UPLOAD:
		return UPLOAD;
	case ACTIVITY_DOWNLOAD:
		return DOWNLOAD;
	default:
		return activity_is_construct(activity) ? DATA_CONSTRUCT : MEMORY;
	}
}

static void write_event(const struct offload_activity *activity)
{
	struct offload_text place = offload_describe_location(activity->where);

	/* JSON would need escapes for these. */
	for (char *at = place.text; *at; at++)
		*at = *at < ' ' || *at == '"' || *at == '\\' ? '?' : *at;
	dprintf(file,
		"{\"pid\":%d,\"tid\":%d,\"ph\":\"X\",\"ts\":%" PRIu64 ",\"dur\":%" PRIu64
		",\"name\":\"%s\",\"args\":{\"detail\":\"%s\",\"device\":%d,\"bytes\":%zu}},\n",
		getpid(), gettid(), (activity->begin_ns - start_ns) / 1000,
		(activity->end_ns - activity->begin_ns) / 1000, names[name_of(activity)],
		place.text, activity->device->number, activity->bytes);
}

void offload_profile_add(const struct offload_activity *activity)
{
	const uint64_t ns = activity->end_ns - activity->begin_ns;

	femur_mutex_lock(&lock);
	totals[name_of(activity)].count++;
	totals[name_of(activity)].ns += ns;
	if (file >= 0 && ns >= shortest_ns)
		write_event(activity);
	femur_mutex_unlock(&lock);
}

/* The totals include the events that were too short to be written. Each gets a row of its own. */
void offload_profile_close(void)
{
	femur_mutex_lock(&lock);
	for (int name = 0; file >= 0 && name < NAME_COUNT; name++) {
		if (totals[name].count)
			dprintf(file,
				"{\"pid\":%d,\"tid\":%d,\"ph\":\"X\",\"ts\":0,\"dur\":%" PRIu64
				",\"name\":\"Total %s\",\"args\":{\"count\":%" PRIu64 "}},\n",
				getpid(), name + 1, totals[name].ns / 1000, names[name],
				totals[name].count);
	}
	if (file >= 0 && (dprintf(file,
				  "{\"pid\":%d,\"ph\":\"M\",\"name\":\"process_name\","
				  "\"args\":{\"name\":\"libomptarget\"}}\n]}\n",
				  getpid()) < 0) |
				 close(file))
		complain();
	file = -1;
	femur_mutex_unlock(&lock);
}
