/* The problems that both sides solve. A row reads "name, seconds, checksum, instructions". */
#ifndef BENCH_SOFTGPU_PROBLEMS_H
#define BENCH_SOFTGPU_PROBLEMS_H

#include <math.h>

#include "../measure.h"

enum {
	/* STREAM's triad, on arrays of doubles that no cache holds. */
	TRIAD_LENGTH = 1 << 24,
	MATRIX_SIZE = 512,
	TILE = 16,
	BODIES = 4096,
	REPEATS = 5
};

#define SOFTENING 0.01f

struct body {
	float x, y, z, mass;
};

static inline float value_at(unsigned int index)
{
	return (float)(index * 2654435761u >> 20) / 4096;
}

#define FILL(array, count) \
	for (unsigned int i_ = 0; i_ < (count); i_++) \
	(array)[i_] = value_at(i_)

/* The least wall time of some runs of a step, and the wave instructions that one takes. */
#define ROW(name, step, results, count, instructions) \
	do { \
		double least = INFINITY, sum = 0, before = instructions; \
\
		for (int round = 0; round < REPEATS; round++) { \
			double start = nanoseconds(CLOCK_MONOTONIC); \
\
			step; \
			least = fmin(least, nanoseconds(CLOCK_MONOTONIC) - start); \
		} \
		for (unsigned int i_ = 0; i_ < (count); i_++) \
			sum += fabs((double)(results)[i_]); \
		printf("%s\t%g\t%g\t%g\n", name, least / 1e9, sum, \
		       (instructions - before) / REPEATS); \
	} while (0)

#endif
