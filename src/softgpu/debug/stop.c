#include "stop.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "softgpu/host.h"
#include "thread.h"

static struct sockaddr_un command = { .sun_family = AF_UNIX };
/* A stop may come in the middle of an instruction, so the worker's own TLB must stay as it is. */
static struct tlb tlb;

static _Noreturn void lose_debugger(void)
{
	host_abort("cannot reach femur debug: %s", strerror(errno));
}

struct debug_control *stop_attach(const char *folder)
{
	struct debug_control *control;
	char path[PATH_MAX];
	int file;

	snprintf(command.sun_path, sizeof(command.sun_path), "%s/" DEBUG_SOCKET, folder);
	snprintf(path, sizeof(path), "%s/" DEBUG_CONTROL, folder);
	file = open(path, O_RDWR | O_CLOEXEC);
	if (file < 0)
		lose_debugger();
	control = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (control == MAP_FAILED)
		lose_debugger();
	close(file);
	vm_add_tlb(&tlb);
	return control;
}

static bool transfer(const struct thread *thread, const struct debug_request *request, u8 *bytes,
		     enum access access)
{
	bool done = request->size <= DEBUG_MAX_BYTES;

	vm_enter(&tlb, thread->group->launch.gpu);
	for (u32 i = 0; done && i < request->size; i++)
		done = thread_access(thread, &tlb, request->space, request->address + i, &bytes[i],
				     access);
	vm_leave(&tlb);
	return done;
}

/* Returns the size of the result, or -1. */
static ssize_t answer(struct debug_request *request, u8 *result)
{
	struct thread *thread = thread_from(request->wave);
	struct debug_wave wave;

	if (!thread || (thread->id != request->wave && request->kind != DEBUG_DESCRIBE))
		return -1;
	thread_describe(thread, &wave);
	switch (request->kind) {
	case DEBUG_DESCRIBE:
		memcpy(result, &wave, sizeof(wave));
		return sizeof(wave);
	case DEBUG_READ:
		return transfer(thread, request, result, ACCESS_READ) ? (ssize_t)request->size : -1;
	case DEBUG_WRITE:
		return transfer(thread, request, request->bytes, ACCESS_WRITE) ? 0 : -1;
	default:
		if (request->address >= LANES || !flag(wave.lanes, request->address))
			return -1;
		thread->lane = request->address;
		return 0;
	}
}

void stop_and_serve(const struct debug_stop *stop, bool shows_waves)
{
	const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct debug_request request;
	u8 reply[1 + DEBUG_MAX_BYTES];

	if (connection < 0 ||
	    TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&command, sizeof(command))) ||
	    send(connection, stop, sizeof(*stop), MSG_NOSIGNAL) < 0)
		lose_debugger();
	while (TEMP_FAILURE_RETRY(recv(connection, &request, sizeof(request), 0)) > 0) {
		const ssize_t size = shows_waves ? answer(&request, reply + 1) : -1;

		reply[0] = size >= 0;
		send(connection, reply, 1 + MAX(size, 0), MSG_NOSIGNAL);
	}
	close(connection);
}
