/*
 * The part of calls.so for llama.cpp. Prints how long the HIP calls of a token take, and when the
 * first token was there, counted from $BENCH_START in nanoseconds of the real-time clock. A token
 * ends with the wait that follows a copy to the host.
 */
#include "calls.h"
#include "measure.h"

enum {
	MOST_TOKENS = 1000,
	DEVICE_TO_HOST = 2,
};

static double tokens[MOST_TOKENS], first_token_ns;
static int count;
static bool fetching;

long hipMemcpyAsync(PARAMETERS)
{
	static hip_function *real;

	fetching |= (int)d == DEVICE_TO_HOST && getenv("BENCH_START");
	return calls_time(ARGUMENTS, calls_find(&real, __func__));
}

long hipStreamSynchronize(PARAMETERS)
{
	static hip_function *real;
	const long result = calls_find(&real, __func__)(ARGUMENTS);

	if (fetching && !count)
		first_token_ns =
			nanoseconds(CLOCK_REALTIME) - strtod(getenv("BENCH_START") ?: "", NULL);
	if (fetching && count < MOST_TOKENS)
		tokens[count++] = calls_spent();
	fetching = false;
	return result;
}

__attribute__((destructor)) static void report(void)
{
	if (count < 2)
		return;
	print_figure(getenv("GGML_CUDA_DISABLE_GRAPHS") ? "llama.cpp: calls of a token, no graphs"
							: "llama.cpp: calls of a token, graphs",
		     "wall", tokens + 1, count - 1);
	print_figure("llama.cpp: time to the first token", "wall", &first_token_ns, 1);
}
