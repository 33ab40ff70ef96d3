/*
 * Calls from a kernel to the host. Debian has no C library for GPUs, so this is a client for LLVM's
 * protocol (libc/shared/rpc.h) with that library's symbol and operation numbers.
 */
#include <omp.h>
#include <stdint.h>

#include "../harness.h"

#define LONG_STRING "a string that is longer than one slot of sixty-four bytes, and so takes two"

#ifdef __AMDGPU__
#pragma omp begin declare target device_type(nohost)
#define VISIBLE __attribute__((visibility("protected"), used, retain))

struct client {
	uint32_t port_count, *inbox, *outbox;
	struct {
		uint64_t lanes;
		uint32_t operation;
	} * headers;
	uint64_t (*slots)[8];
	uint32_t locks[128];
};

#if __clang_major__ < 20
#define OPERATION(number) (number)
static struct client client;
VISIBLE struct client *__llvm_libc_rpc_client = &client;
#else
#define OPERATION(number) ('c' << 24 | (number))
VISIBLE struct client client __asm__("__llvm_rpc_client");
#endif

/* Port 0 is used, by one wave. */
static volatile uint64_t *own_slot(void)
{
	while (__atomic_load_n(client.inbox, __ATOMIC_ACQUIRE) != *client.outbox)
		__builtin_amdgcn_s_sleep(2);
	return client.slots[__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))];
}

static void hand_over(void)
{
	__atomic_store_n(client.outbox, !*client.outbox, __ATOMIC_RELEASE);
}

static void open_port(uint32_t number)
{
	own_slot();
	client.headers->lanes = __builtin_amdgcn_read_exec();
	client.headers->operation = OPERATION(number);
}

static void send_bytes(const void *bytes, size_t size)
{
	own_slot()[0] = size;
	for (size_t at = 0; at < size; at++) {
		if ((at + 8) % 64 == 0)
			hand_over();
		((volatile char *)own_slot())[(at + 8) % 64] = ((const char *)bytes)[at];
	}
	hand_over();
}

static size_t size_of(const char *string)
{
	size_t size = 1;

	while (((const volatile char *)string)[size - 1])
		size++;
	return size;
}

static int print(const char *format, const void *arguments)
{
	open_port(24);
	send_bytes(format, size_of(format));
	send_bytes(arguments, own_slot()[0]);
	while (own_slot()[1])
		send_bytes((const char *)own_slot()[1], size_of((const char *)own_slot()[1]));
	return own_slot()[0];
}

static uint64_t ask(uint32_t number, uint64_t argument)
{
	open_port(number);
	own_slot()[0] = argument;
	hand_over();
	return own_slot()[0];
}
#pragma omp end declare target
#else
/* The host's copies of the regions never run, but must use the same variables. */
#define print(format, arguments) 0
#define ask(number, argument) ((uint64_t)(argument))
#endif

CASE(on_femur, printing)
{
	int lengths[2] = { 0 };

#pragma omp target parallel num_threads(2) map(from : lengths)
	{
		const struct __attribute__((packed)) {
			int thread;
			double half;
			const char *first, *second;
		} arguments = { omp_get_thread_num(), 0.5, LONG_STRING, "short" };

		lengths[arguments.thread] = print("thread %d: %.2f, %s, %s\n", &arguments);
	}
	for (int i = 0; i < 2; i++)
		EXPECT(printf("thread %d: %.2f, %s, %s\n", i, 0.5, LONG_STRING, "short") ==
		       lengths[i]);
}

CASE(on_femur, allocating)
{
	int value = 0;

#pragma omp target map(from : value)
	{
		volatile int *memory = (int *)ask(10, 4000);

		memory[999] = 6;
		value = memory[999];
		(void)ask(11, (uint64_t)memory);
	}
	EXPECT(value == 6);
}

CASE(when_named, aborting)
{
#pragma omp target
	(void)ask(13, 0);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
