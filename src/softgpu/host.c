#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

__attribute__((format(printf, 1, 0))) static void report(const char *format, va_list arguments)
{
	flockfile(stderr);
	fputs("femur: software GPU: ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	funlockfile(stderr);
}

void host_report(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(format, arguments);
	va_end(arguments);
}

void host_abort(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(format, arguments);
	va_end(arguments);
	abort();
}

void *host_allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		host_abort("out of host memory");
	/* These blocks are sparsely used, and a huge page would make all of one resident. */
	madvise(memory, size, MADV_NOHUGEPAGE);
	return memory;
}

void *host_allocate_small(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		host_abort("out of host memory");
	return memory;
}

u64 host_now_ns(void)
{
	struct timespec now;

	/* KFD's system counter is this clock, and ROCr reads it directly too. */
	clock_gettime(CLOCK_BOOTTIME, &now);
	return (u64)now.tv_sec * NS_PER_S + now.tv_nsec;
}

u64 host_shader_cycles(void)
{
	const u64 ns = host_now_ns();

	return ns / 1000 * ENGINE_MHZ + ns % 1000 * ENGINE_MHZ / 1000;
}

static u32 ns_per_tick = 10;
static u64 first_tick;

u64 host_gpu_ticks(void)
{
	return first_tick + host_now_ns() / ns_per_tick;
}

u32 host_gpu_clock_hz(void)
{
	return NS_PER_S / ns_per_tick;
}

void host_skew_gpu_clock(u32 seed)
{
	ns_per_tick = 37;
	first_tick = (u64)(seed % 1024 + 1) << 36;
}

struct timespec host_deadline(u64 ns)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	ns += now.tv_nsec;
	return (struct timespec){ now.tv_sec + ns / NS_PER_S, ns % NS_PER_S };
}

void host_start_thread(void *(*run)(void *), void *argument)
{
	sigset_t all, previous;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	error = pthread_create(&thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (error)
		host_abort("cannot start a thread: %s", strerror(error));
	pthread_detach(thread);
}
