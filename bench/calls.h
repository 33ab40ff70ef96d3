/* The inside of calls.so, which times a program's calls into the HIP library $BENCH_LIBRARY. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

/* No function of HIP has more arguments, and each takes those that matter as it would integers. */
#define PARAMETERS \
	long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, \
		long l, long m, long n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

typedef long hip_function(PARAMETERS);

/* Returns the library's function, and keeps it in `known`. */
hip_function *calls_find(hip_function **known, const char *name);
/* Calls the function, and adds the time to the thread's sum. */
long calls_time(PARAMETERS, hip_function *function);

#endif
