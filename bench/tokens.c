/*
 * Preloaded into llama.cpp. Prints how long the HIP calls of a token take, waits for the GPU aside,
 * and when the first token was there, counted from $BENCH_START in nanoseconds of the real-time
 * clock. A token ends with the wait that follows a copy to the host.
 */
#include <dlfcn.h>
#include <stdint.h>

#include "measure.h"

enum {
	MOST_TOKENS = 1000,
	DEVICE_TO_HOST = 2,
};

/* No function here has more arguments, and each takes them as it would integers. */
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h
#define ARGUMENTS a, b, c, d, e, f, g, h

typedef int function(PARAMETERS);

static double tokens[MOST_TOKENS], first_token_ns, first_ns;
static uint64_t ticks, first_tick;
static int count;
static bool fetching;

static function *find(const char *name)
{
	return dlsym(dlopen(getenv("BENCH_LIBRARY"), RTLD_LAZY), name);
}

/* The last reading takes off what reading the counter costs. */
#define TIMED(name, note) \
	int name(PARAMETERS) \
	{ \
		static function *real; \
\
		if (!real) \
			real = find(#name); \
		note; \
\
		const uint64_t start = __builtin_ia32_rdtsc(); \
		const int result = real(ARGUMENTS); \
		const uint64_t end = __builtin_ia32_rdtsc(); \
\
		ticks += end - start - (__builtin_ia32_rdtsc() - end); \
		return result; \
	}

TIMED(__hipPushCallConfiguration, )
TIMED(__hipPopCallConfiguration, )
TIMED(hipLaunchKernel, )
TIMED(hipGetDevice, )
TIMED(hipSetDevice, )
TIMED(hipGetLastError, )
TIMED(hipEventRecord, )
TIMED(hipStreamWaitEvent, )
TIMED(hipMemcpyAsync, fetching |= (int)d == DEVICE_TO_HOST)
TIMED(hipMemcpy2DAsync, )
TIMED(hipMemsetAsync, )
TIMED(hipStreamBeginCapture, )
TIMED(hipStreamEndCapture, )
TIMED(hipGraphInstantiate, )
TIMED(hipGraphExecUpdate, )
TIMED(hipGraphDestroy, )
TIMED(hipGraphLaunch, )

int hipStreamSynchronize(PARAMETERS)
{
	static function *real;

	if (!real)
		real = find(__func__);

	const int result = real(ARGUMENTS);

	if (fetching && !count) {
		first_token_ns =
			nanoseconds(CLOCK_REALTIME) - strtod(getenv("BENCH_START") ?: "", NULL);
		first_ns = nanoseconds(CLOCK_MONOTONIC);
		first_tick = __builtin_ia32_rdtsc();
	}
	if (fetching && count < MOST_TOKENS) {
		tokens[count++] = (int64_t)ticks;
		ticks = 0;
	}
	fetching = false;
	return result;
}

__attribute__((destructor)) static void report(void)
{
	const double ns_per_tick =
		(nanoseconds(CLOCK_MONOTONIC) - first_ns) / (__builtin_ia32_rdtsc() - first_tick);

	if (count < 2)
		return;
	for (int i = 0; i < count; i++)
		tokens[i] *= ns_per_tick;
	print_figure(getenv("GGML_CUDA_DISABLE_GRAPHS") ? "llama.cpp: calls of a token, no graphs"
							: "llama.cpp: calls of a token, graphs",
		     "wall", tokens + 1, count - 1);
	print_figure("llama.cpp: time to the first token", "wall", &first_token_ns, 1);
}
