/* What the programs of this folder share. */
#ifndef TESTS_MEMORY_SUPPORT_H
#define TESTS_MEMORY_SUPPORT_H

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../hip/harness.h"

constexpr size_t page = 4096, mebibyte = 1 << 20;
constexpr int words = 256; /* How many the helpers below write and read. */

static __global__ void count_from(int *memory, int first)
{
	memory[threadIdx.x] = first + threadIdx.x;
}

inline void stamp(void *memory, int first)
{
	count_from<<<1, words>>>(static_cast<int *>(memory), first);
	OK(hipDeviceSynchronize());
}

static __global__ void copy_words(int *to, const int *from)
{
	to[threadIdx.x] = from[threadIdx.x];
}

/* As a kernel on the current device sees it. */
inline bool is_stamped(const void *memory, int first)
{
	static int *const seen = shared<int>(words);

	copy_words<<<1, words>>>(seen, static_cast<const int *>(memory));
	OK(hipDeviceSynchronize());
	return std::all_of(seen, seen + words, [&](int word) { return word == first++; });
}

inline size_t free_memory()
{
	size_t available, total;

	OK(hipMemGetInfo(&available, &total));
	return available;
}

inline int attribute(hipDeviceAttribute_t which)
{
	int value = -1;

	OK(hipDeviceGetAttribute(&value, which, 0));
	return value;
}

inline hipMemAccessDesc access_for(int device,
				   hipMemAccessFlags flags = hipMemAccessFlagsProtReadWrite)
{
	return { { hipMemLocationTypeDevice, device }, flags };
}

/* The socket to another process. A child has it as its standard input. */
struct partner {
	int socket = STDIN_FILENO;
	pid_t child = 0;

	partner() = default;

	/* Runs a case of this program. */
	explicit partner(const char *name)
	{
		int ends[2];

		EXPECT(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0);
		child = fork();
		if (!child) {
			dup2(ends[1], STDIN_FILENO);
			execl("/proc/self/exe", name, name, nullptr);
			_Exit(EXIT_FAILURE);
		}
		close(ends[1]);
		socket = ends[0];
	}

	/* A child ends here, since AMD's 7.2 can corrupt the heap as it exits. */
	~partner()
	{
		int status = -1;

		if (!child)
			_Exit(EXIT_SUCCESS);
		EXPECT(waitpid(child, &status, 0) == child && status == 0);
		close(socket);
	}

	template <typename T> void send(const T &value)
	{
		EXPECT(write(socket, &value, sizeof(value)) == sizeof(value));
	}

	template <typename T> T receive()
	{
		T value;

		EXPECT(read(socket, &value, sizeof(value)) == sizeof(value));
		return value;
	}

	/* Returns once the other side has called it too. */
	void meet()
	{
		send('m');
		receive<char>();
	}

	/* Sends the descriptor and closes it or, given none, receives one. */
	int pass(int descriptor = -1)
	{
		alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
		cmsghdr *header =
			new (control) cmsghdr{ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
		char byte = 0;
		iovec data = { &byte, 1 };
		msghdr message = { nullptr, 0, &data, 1, control, sizeof(control), 0 };

		memcpy(CMSG_DATA(header), &descriptor, sizeof(int));
		EXPECT(descriptor < 0
			       ? recvmsg(socket, &message, 0) == 1
			       : sendmsg(socket, &message, 0) == 1 && close(descriptor) == 0);
		memcpy(&descriptor, CMSG_DATA(header), sizeof(int));
		return descriptor;
	}
};

#endif
