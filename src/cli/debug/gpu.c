#include "gpu.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/program.h"

struct debug_control *control;
static int listener = -1, connection = -1;

int listen_in(const char *folder, const char *name, int type)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int descriptor;

	if (snprintf(address.sun_path, sizeof(address.sun_path), "%s/%s", folder, name) >=
	    (int)sizeof(address.sun_path)) {
		errno = ENAMETOOLONG;
		return -1;
	}
	descriptor = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
	if (descriptor < 0 || (!bind(descriptor, (struct sockaddr *)&address, sizeof(address)) &&
			       !listen(descriptor, SOMAXCONN)))
		return descriptor;
	close(descriptor);
	return -1;
}

bool gpu_open(const char *folder)
{
	control = share_with_program(folder, DEBUG_CONTROL, sizeof(*control));
	if (!control)
		return false;
	control->last_id = DEBUG_NO_WAVE;
	listener = listen_in(folder, DEBUG_SOCKET, SOCK_SEQPACKET | SOCK_NONBLOCK);
	return listener >= 0;
}

int gpu_descriptor(void)
{
	return listener;
}

bool gpu_accept(struct debug_stop *out_stop)
{
	gpu_release();
	connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	return TEMP_FAILURE_RETRY(recv(connection, out_stop, sizeof(*out_stop), 0)) ==
	       sizeof(*out_stop);
}

/* A child that the program has forked meanwhile holds the other end too, which does no harm. */
void gpu_release(void)
{
	if (connection >= 0)
		close(connection);
	connection = -1;
}

static bool ask(const struct debug_request *request, void *out, size_t size)
{
	const size_t sent = offsetof(struct debug_request, bytes) +
			    (request->kind == DEBUG_WRITE ? request->size : 0);
	u8 reply[1 + DEBUG_MAX_BYTES];

	if (send(connection, request, sent, MSG_NOSIGNAL) < 0 ||
	    TEMP_FAILURE_RETRY(recv(connection, reply, sizeof(reply), 0)) != (ssize_t)(1 + size) ||
	    !reply[0])
		return false;
	if (size)
		memcpy(out, reply + 1, size);
	return true;
}

bool gpu_find_wave(u32 id, struct debug_wave *out)
{
	return ask(&(struct debug_request){ .kind = DEBUG_DESCRIBE, .wave = id }, out,
		   sizeof(*out));
}

bool gpu_describe(u32 id, struct debug_wave *out)
{
	return gpu_find_wave(id, out) && out->id == id;
}

bool gpu_focus(u32 id, u64 lane)
{
	return ask(&(struct debug_request){ .kind = DEBUG_FOCUS, .wave = id, .address = lane },
		   NULL, 0);
}

bool gpu_read(u32 id, enum debug_space space, u64 address, void *out, size_t size)
{
	return ask(&(struct debug_request){ DEBUG_READ, id, space, size, address, { 0 } }, out,
		   size);
}

bool gpu_write(u32 id, enum debug_space space, u64 address, const void *bytes, size_t size)
{
	struct debug_request request = { DEBUG_WRITE, id, space, size, address, { 0 } };

	if (size > sizeof(request.bytes))
		return false;
	memcpy(request.bytes, bytes, size);
	return ask(&request, NULL, 0);
}
