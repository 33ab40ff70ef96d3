/*
 * How every row is measured. A figure is printed as "row, quantity, first quartile, median, third
 * quartile" with tabs between; times are in nanoseconds. BENCH_ROWS=TEXT keeps only the rows whose
 * names contain the text. While tally.so counts, nothing is timed.
 */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tally.h"

enum {
	/* A batch of launches fits every runtime's ring, so none is timed waiting for room. */
	BATCH = 2048,
	FEWEST_BATCHES = 7,
	MOST_BATCHES = 101,
	ROW_NS = 150 * 1000 * 1000,
	COUNTED_STEPS = 8,
	WARMING_ROUNDS = 2,
	COUNTED_ROUNDS = 6,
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

static inline void print_figure(const char *row, const char *quantity, double *samples, int count)
{
	qsort(samples, count, sizeof(*samples), compare_doubles);
	printf("%s\t%s\t%.1f\t%.1f\t%.1f\n", row, quantity, samples[count / 4], samples[count / 2],
	       samples[count - 1 - count / 4]);
}

static inline bool wanted(const char *row)
{
	return strstr(row, getenv("BENCH_ROWS") ?: "");
}

static inline bool counting(void)
{
	return tally_counts && tally_counts();
}

/* Timing warms up for one round. Counting takes batches and ones twice as long, for the
 * difference. */
struct rounds {
	const char *row;
	int batch, done, steps;
	double end, cpu[MOST_BATCHES + 1], wall[MOST_BATCHES + 1];
};

static inline bool begin_round(struct rounds *rounds)
{
	const int done = rounds->done;

	if (counting()) {
		const int counted = done - WARMING_ROUNDS;

		rounds->steps = (rounds->batch < COUNTED_STEPS ? rounds->batch : COUNTED_STEPS) *
				(counted >= 0 && counted % 2 == 0 ? 1 : 2);
		tally_mark(rounds->row,
			   counted >= 0 && counted < COUNTED_ROUNDS ? rounds->steps : 0);
		return counted < COUNTED_ROUNDS;
	}
	if (done == 1)
		rounds->end = nanoseconds(CLOCK_MONOTONIC) + (double)ROW_NS;
	if (done > MOST_BATCHES ||
	    (done > FEWEST_BATCHES && nanoseconds(CLOCK_MONOTONIC) > rounds->end)) {
		print_figure(rounds->row, "cpu", rounds->cpu + 1, done - 1);
		if (!calls_spent)
			print_figure(rounds->row, "wall", rounds->wall + 1, done - 1);
		return false;
	}
	rounds->steps = rounds->batch;
	rounds->cpu[done] = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
	if (tally_waited)
		tally_waited();
	if (calls_spent)
		calls_spent();
	rounds->wall[done] = nanoseconds(CLOCK_MONOTONIC);
	return true;
}

static inline void end_round(struct rounds *rounds)
{
	const int done = rounds->done++;

	if (counting()) {
		tally_ring();
		return;
	}
	rounds->wall[done] = (nanoseconds(CLOCK_MONOTONIC) - rounds->wall[done]) / rounds->steps;
	if (calls_spent)
		rounds->cpu[done] = calls_spent() / rounds->steps;
	else if (tally_waited)
		rounds->cpu[done] = rounds->wall[done] - tally_waited() / rounds->steps;
	else
		rounds->cpu[done] =
			(nanoseconds(CLOCK_THREAD_CPUTIME_ID) - rounds->cpu[done]) / rounds->steps;
}

/* What one `step` costs the calling thread. `settle` runs between batches, untimed. */
#define MEASURE(name, batch, step, settle) \
	do { \
		struct rounds rounds = { name, batch }; \
\
		while (wanted(rounds.row) && begin_round(&rounds)) { \
			for (int turn = 0; turn < rounds.steps; turn++) { \
				step; \
			} \
			end_round(&rounds); \
			settle; \
		} \
	} while (0)

/* A program that startup.c times calls this when its first kernel has finished. */
static inline void print_arrival(void)
{
	const double now = nanoseconds(CLOCK_MONOTONIC);
	FILE *file = fopen("/proc/self/smaps_rollup", "r");
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "Rss:", 4))
			printf("%.0f %.0f\n", now, strtod(line + 4, NULL) * 1024);
	}
	if (file)
		fclose(file);
}

#endif
