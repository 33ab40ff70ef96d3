/* The problems that each side solves. A row reads "name, seconds, checksum, instructions". */
#ifndef BENCH_SOFTGPU_PROBLEMS_H
#define BENCH_SOFTGPU_PROBLEMS_H

#include <math.h>

#include "../measure.h"
#include "constants.h"

/*
 * Each has a name, a function, the type of its elements, the size that the function is given, the
 * numbers of inputs and of results, and the threads along x and y. With more than one row of
 * threads, a group is a tile.
 */
#define PROBLEMS(X) \
	X("STREAM triad", triad, double, 1 << 23, 1 << 23, 1 << 23, 1 << 23, 1) \
	X("5 by 5 blur", blur, float, 1024, 1 << 20, 1 << 20, 1024, 1024) \
	X("Tiled transpose", transpose, float, 2048, 1 << 22, 1 << 22, 2048, 2048) \
	X("Tiled matrix product", multiply, float, 384, 384 * 384, 384 * 384, 384, 384) \
	X("Tree reduction", reduce, float, 1 << 21, 1 << 21, (1 << 21) / GROUP, 1 << 21, 1) \
	X("Scan", scan, float, 1 << 20, 1 << 20, 1 << 20, 1 << 20, 1) \
	X("Histogram", histogram, unsigned, 1 << 22, 1 << 22, HISTOGRAMS * GROUP, \
	  HISTOGRAMS * GROUP, 1) \
	X("Integer hashing", hash, unsigned, 1 << 20, 1 << 20, 1 << 20, 1 << 20, 1) \
	X("Mandelbrot set", mandelbrot, unsigned, 512, 1, 512 * 512, 512, 512) \
	X("N-body", attract, float, 2048, 4 * 2048, 4 * 2048, 2048, 1) \
	X("Sparse matrix times vector", gather, unsigned, 1 << 18, ROW_LENGTH << 18, 1 << 18, \
	  1 << 18, 1) \
	X("Option prices", price, float, 1 << 19, 1 << 19, 1 << 19, 1 << 19, 1)

enum {
	REPEATS = 5
};

/* Integers get random bits, and the others a value above 0 and below 1. */
#define FILL(type, array, count, salt) \
	for (unsigned int i_ = 0; i_ < (count); i_++) { \
		const unsigned int bits_ = (i_ ^ i_ >> 7 ^ (salt)) * 2654435761u; \
\
		(array)[i_] = (type)0.5 ? (type)(((bits_ >> 20) + 0.5) / 4096) \
					: (type)(bits_ ^ bits_ >> 15); \
	}

/* The least wall time of some runs of a step, and the wave instructions that one takes. */
#define ROW(name, step, fetch, results, count, instructions) \
	do { \
		double least = INFINITY, sum = 0, before = instructions; \
\
		for (int round = 0; round < REPEATS; round++) { \
			double start = nanoseconds(CLOCK_MONOTONIC); \
\
			step; \
			least = fmin(least, nanoseconds(CLOCK_MONOTONIC) - start); \
		} \
		fetch; \
		for (unsigned int i_ = 0; i_ < (count); i_++) \
			sum += fabs((double)(results)[i_]) * (1 + i_ % 7); \
		printf("%s\t%g\t%g\t%g\n", name, least / 1e9, sum, \
		       (instructions - before) / REPEATS); \
	} while (0)

#endif
