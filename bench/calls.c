/* Preloaded. Stands in for each function of HIP but the waits, and adds up the time inside. */
#include "calls.h"

#include <stdint.h>
#include <x86intrin.h>

#include "measure.h"
#include "real_dlsym.h"

static _Thread_local __attribute__((tls_model("initial-exec"))) int64_t ticks;
static _Thread_local __attribute__((tls_model("initial-exec"))) bool inside;
static double first_ns;
static uint64_t first_tick;

/* The fences keep a short call from hiding behind the reading of the counter. */
static inline uint64_t read_counter(void)
{
	_mm_lfence();

	const uint64_t now = __rdtsc();

	_mm_lfence();
	return now;
}

__attribute__((constructor)) static void start_clock(void)
{
	first_ns = nanoseconds(CLOCK_MONOTONIC);
	first_tick = read_counter();
}

double calls_spent(void)
{
	const double spent =
		ticks * (nanoseconds(CLOCK_MONOTONIC) - first_ns) / (read_counter() - first_tick);

	ticks = 0;
	return spent;
}

hip_function *calls_find(hip_function **known, const char *name)
{
	if (!*known)
		*known = real_dlsym(dlopen(getenv("BENCH_LIBRARY"), RTLD_LAZY), name);
	return *known;
}

/* A runtime may call its own exports. The last reading takes off what a reading costs. */
long calls_time(PARAMETERS, hip_function *function)
{
	if (inside)
		return function(ARGUMENTS);
	inside = true;

	const uint64_t start = read_counter();
	const long result = function(ARGUMENTS);
	const uint64_t end = read_counter();

	ticks += end - start - (read_counter() - end);
	inside = false;
	return result;
}

/* These are weak, so that a function can be replaced with one that does more. */
#define TIMED(name) \
	__attribute__((weak)) long name(PARAMETERS) \
	{ \
		static hip_function *real; \
\
		return calls_time(ARGUMENTS, calls_find(&real, #name)); \
	}
#include "bench/timed_functions.h"

static void *stand_in(void *function, const char *name)
{
	hip_function *real = NULL;

	return function && function == calls_find(&real, name) ? real_dlsym(RTLD_DEFAULT, name)
							       : function;
}

/* Triton finds HIP's functions with these two. */
int hipGetProcAddress(const char *name, void **function, int version, uint64_t flags, void *status)
{
	static hip_function *real;
	const int error = ((__typeof__(hipGetProcAddress) *)(void *)calls_find(&real, __func__))(
		name, function, version, flags, status);

	if (!error)
		*function = stand_in(*function, name) ?: *function;
	return error;
}

void *dlsym(void *library, const char *name)
{
	if (strncmp(name, "hip", 3) != 0)
		return real_dlsym(library, name);

	void *function = real_dlsym(library, name);

	return stand_in(function, name) ?: function;
}
