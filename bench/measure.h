/* How every row is measured. A row is printed as "name<TAB>least<TAB>median", in nanoseconds. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A batch of launches fits every runtime's ring, so none is timed waiting for room. */
enum {
	BATCHES = 101,
	BATCH = 2048
};

static inline double nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static inline int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static inline void print_row(const char *name, double *samples, int count)
{
	qsort(samples, count, sizeof(*samples), compare_doubles);
	printf("%s\t%.1f\t%.1f\n", name, samples[0], samples[count / 2]);
}

/* The calling thread's CPU time for one `step`. `settle` runs between batches, untimed. */
#define MEASURE(name, batch, step, settle) \
	do { \
		double samples[BATCHES]; \
\
		for (int round = 0; round < BATCHES; round++) { \
			double start = nanoseconds(CLOCK_THREAD_CPUTIME_ID); \
\
			for (int turn = 0; turn < (batch); turn++) { \
				step; \
			} \
			samples[round] = (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start) / (batch); \
			settle; \
		} \
		print_row(name, samples, BATCHES); \
	} while (0)

/* A program that startup.c times calls this when its first kernel has finished. */
static inline void print_arrival(void)
{
	printf("%.0f\n", nanoseconds(CLOCK_MONOTONIC));
}

#endif
