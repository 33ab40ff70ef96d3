#include "tool/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/status.h"

static int file;

static void write_record(struct femur_record record, const char *name)
{
	static atomic_bool failed;
	const int error = errno;

	record.name_bytes = strlen(name);
	record.process = getpid();
	record.thread = gettid();

	const struct iovec parts[] = { { &record, sizeof(record) },
				       { (char *)name, record.name_bytes } };

	if (!failed &&
	    writev(file, parts, COUNT_OF(parts)) != (ssize_t)(sizeof(record) + record.name_bytes) &&
	    !atomic_exchange(&failed, true))
		femur_warn("the trace ends here, because no more can be written to its file");
	errno = error;
}

static void write_call(const struct femur_tool_call *call)
{
	write_record((struct femur_record){ .kind = call->arguments ? FEMUR_RECORD_CALL
								    : FEMUR_RECORD_CONSTRUCT,
					    .device = call->device,
					    .error = call->result,
					    .begin = call->begin_ns,
					    .end = femur_now_ns() },
		     call->name);
}

static void write_work(const struct femur_tool_work *work, uint64_t begin_ns, uint64_t end_ns,
		       bool finished)
{
	struct femur_record record = { .kind = FEMUR_RECORD_KERNEL + work->kind,
				       .device = work->stream.device,
				       .error = !finished,
				       .stream = work->stream.id,
				       .begin = begin_ns,
				       .end = end_ns,
				       .bytes = work->bytes };

	memcpy(record.blocks, work->blocks, sizeof(record.blocks));
	memcpy(record.threads, work->threads, sizeof(record.threads));
	write_record(record, work->name);
}

const struct femur_tool *femur_trace_open(void)
{
	static const struct femur_tool tool = { .call_end = write_call, .complete = write_work };
	const char *path = secure_getenv(FEMUR_TRACE_VARIABLE);

	if (!path)
		return NULL;
	file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (file < 0)
		return femur_fail_and_warn(NULL, "this process is not traced: %s: %s", path,
					   strerror(errno));
	write_record((struct femur_record){ .kind = FEMUR_RECORD_PROCESS },
		     program_invocation_name);
	return &tool;
}
