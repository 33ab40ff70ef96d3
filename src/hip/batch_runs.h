/* Each attribute of a batch applies to a run of its members. `starts` has the first of each run. */
#ifndef FEMUR_HIP_BATCH_RUNS_H
#define FEMUR_HIP_BATCH_RUNS_H

#include <stdbool.h>
#include <stdlib.h>

struct hip_runs {
	const size_t *starts;
	size_t count;
};

static inline bool hip_runs_cover(struct hip_runs runs, size_t members)
{
	for (size_t i = 0; runs.starts && i < runs.count; i++) {
		if (runs.starts[i] >= members ||
		    (i ? runs.starts[i] <= runs.starts[i - 1] : runs.starts[i] != 0))
			return false;
	}
	return runs.starts && runs.count;
}

static inline int hip_compare_with_run(const void *member, const void *start)
{
	const size_t *range = start;

	return *(const size_t *)member < range[0] ? -1 : *(const size_t *)member >= range[1];
}

/* The last run goes on to the end of the batch. */
static inline size_t hip_run_of(struct hip_runs runs, size_t member)
{
	const size_t *start =
		bsearch(&member, runs.starts, runs.count - 1, sizeof(*start), hip_compare_with_run);

	return start ? (size_t)(start - runs.starts) : runs.count - 1;
}

#endif
