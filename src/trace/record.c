#include "trace/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "util/status.h"

bool femur_tracing;

static int file;

void femur_trace_write(struct femur_record record, const char *name)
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
		femur_say("the trace ends here, because no more can be written to its file");
	errno = error;
}

__attribute__((constructor)) static void start_tracing(void)
{
	const char *path = secure_getenv(FEMUR_TRACE_VARIABLE);

	if (!path)
		return;
	file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	femur_tracing = file >= 0;
	if (femur_tracing)
		femur_trace_write((struct femur_record){ .kind = FEMUR_RECORD_PROCESS },
				  program_invocation_name);
	else
		femur_say("this process is not traced: %s: %s", path, strerror(errno));
}
