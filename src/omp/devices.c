#include "omp/devices.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "graph/caches.h"
#include "memory/slab.h"
#include "omp/binaries.h"
#include "omp/host.h"
#include "omp/report.h"
#include "util/env.h"

/* LLVM's default, on which recursive device code relies. */
#define DEFAULT_STACK_BYTES KIB(16)

struct offload_settings offload_settings;

static struct offload_device devices[FEMUR_MAX_DEVICES];
static int device_count;

/* libomp warns of any other value. */
static bool policy_is(const char *word)
{
	const char *value = getenv("OMP_TARGET_OFFLOAD");
	size_t length = value ? strlen(value) : 0;

	value = femur_trim(value, &length);
	return length == strlen(word) && !strncasecmp(value, word, length);
}

static void read_settings(void)
{
	offload_topics |= femur_env_number("LIBOMPTARGET_INFO", -1, UINT32_MAX, 0);
	offload_settings = (struct offload_settings){
		.mandatory = policy_is("mandatory"),
		.shared_memory = offload_requirements() & REQUIRES_UNIFIED_SHARED_MEMORY,
		.teams = femur_env_number("OMP_NUM_TEAMS", 1, INT32_MAX, 0),
		.team_threads = femur_env_number("OMP_TEAMS_THREAD_LIMIT", 1, INT32_MAX, 0),
		.stack_bytes = femur_env_number("LIBOMPTARGET_STACK_SIZE", 0, FEMUR_MAX_STACK_BYTES,
						DEFAULT_STACK_BYTES),
		.shared_bytes = femur_env_number("LIBOMPTARGET_SHARED_MEMORY_SIZE", 0, KIB(64), 0),
		.heap_bytes = femur_env_number("LIBOMPTARGET_HEAP_SIZE", 1, INT64_MAX, 0),
	};
}

/* Says why not, if `aloud`. */
static bool suits_program(const struct femur_device *gpu, bool aloud)
{
	const char *lack = NULL;

	if (offload_requirements() & REQUIRES_REVERSE_OFFLOAD)
		lack = "reverse_offload, which Femur does not have";
	else if (offload_settings.shared_memory && !gpu->info.svm_by_default)
		lack = "unified_shared_memory, which needs a GPU that runs with HSA_XNACK=1";
	if (lack && aloud)
		femur_say("the program requires %s", lack);
	return !lack && offload_has_code_for(gpu, aloud);
}

/* A GPU that cannot run the program is left out, unless HIP's numbers have to hold here too. */
static void start_once(void)
{
	bool any_suits = false;

	read_settings();
	if (policy_is("disabled") || femur_start())
		return;
	for (int i = 0; i < femur_machine.device_count; i++) {
		bool suits = suits_program(femur_device_at(i), false);

		any_suits |= suits;
		if (!suits && !femur_machine.numbers_are_shared)
			continue;
		devices[device_count].gpu = femur_device_at(i);
		devices[device_count].number = device_count;
		device_count++;
	}
	if (!any_suits) {
		suits_program(femur_device_at(0), true);
		device_count = 0;
	}
}

int offload_device_count(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_once);
	return device_count;
}

struct offload_device *offload_device_at(int64_t number)
{
	/* A forked child has the devices' numbers, but cannot use them. */
	return number >= 0 && number < offload_device_count() && !femur_start() ? &devices[number]
										: NULL;
}

struct offload_device *offload_device_for(const struct source_location *where, int64_t number)
{
	int count = offload_device_count();

	if (number == DEFAULT_DEVICE)
		number = offload_default_device();

	struct offload_device *device = offload_device_at(number);

	if (likely(device) || !offload_settings.mandatory || (count && number == count))
		return device;
	if (!count)
		offload_terminate(where, "OMP_TARGET_OFFLOAD is mandatory, and no GPU can be used");
	offload_terminate(where,
			  "OMP_TARGET_OFFLOAD is mandatory, and device %" PRId64
			  " cannot be used (there are %d)",
			  number, count);
}

/* The lowest free slot, so that few streams exist, and the first ones have queues to themselves. */
static uint64_t claim_slot(struct offload_device *device)
{
	uint64_t used = device->streams_in_use;

	while (used != UINT64_MAX &&
	       !atomic_compare_exchange_weak(&device->streams_in_use, &used, used | (used + 1)))
		continue;
	return ~used & (used + 1);
}

static FEMUR_COLD void create_stream(struct offload_work *work, struct femur_stream *_Atomic *place)
{
	struct femur_stream *stream, *none = NULL;

	offload_insist(
		work->where,
		femur_stream_create_private(work->device->gpu, FEMUR_STREAM_INDEPENDENT, &stream),
		"creating a stream");
	if (!atomic_compare_exchange_strong(place, &none, stream))
		femur_stream_destroy(stream);
}

struct offload_work offload_work_begin(struct offload_device *device,
				       const struct source_location *where)
{
	struct offload_work work = { device, where, NULL, claim_slot(device) };
	struct femur_stream *_Atomic *place =
		&device->streams[work.slot ? __builtin_ctzll(work.slot) : OFFLOAD_STREAMS - 1];

	if (unlikely(!*place))
		create_stream(&work, place);
	work.stream = *place;
	if (unlikely(device->binaries_seen != offload_binaries_registered))
		offload_load_images(&work);
	return work;
}

void offload_work_end(struct offload_work *work)
{
	work->device->streams_in_use &= ~work->slot;
}

enum femur_status offload_allocate(const struct offload_work *work, size_t size, char **out_block)
{
	struct femur_device *gpu = work->device->gpu;

	return FEMUR_MAKING_ROOM(gpu, femur_slab_take(gpu, size, out_block));
}
