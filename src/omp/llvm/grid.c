/* Where the specification leaves a choice, we choose as LLVM does: programs are tuned for that. */
#include "omp/llvm/grid.h"

#define DEFAULT_THREADS 256

static uint32_t choose_threads(const struct femur_device_info *info,
			       const struct kernel_environment *environment, uint64_t most,
			       uint64_t asked)
{
	const uint64_t main_wave = environment->mode == MODE_GENERIC ? info->wave_size : 0;
	uint64_t threads = asked ? asked + main_wave
				 : (uint64_t)MAX(environment->min_threads, DEFAULT_THREADS);

	if (environment->max_threads > 0)
		most = MIN(most, (uint64_t)environment->max_threads);
	if (offload_settings.team_threads)
		most = MIN(most, offload_settings.team_threads + main_wave);
	return MIN(threads, most);
}

/* A short loop is spread over more teams of fewer threads, to reach more compute units. */
static uint32_t threads_for_loop(uint32_t threads, uint64_t trips, uint64_t teams)
{
	uint32_t enough = offload_settings.fewest_loop_threads;

	while (enough < threads && enough * teams < trips)
		enough *= 2;
	return MIN(enough, threads);
}

void offload_choose_grid(const struct femur_device_info *info,
			 const struct kernel_environment *environment, uint32_t max_threads,
			 const struct kernel_arguments *arguments, uint32_t out_teams[3],
			 uint32_t out_threads[3])
{
	for (int i = 0; i < 3; i++) {
		out_teams[i] = MAX(arguments->teams[i], 1);
		out_threads[i] = MAX(arguments->threads[i], 1);
	}
	if (environment->mode == MODE_BARE)
		return;

	const uint64_t trips = arguments->trip_count;
	uint32_t threads = choose_threads(info, environment, max_threads, arguments->threads[0]);
	uint64_t teams = arguments->teams[0];

	if (!teams) {
		teams = offload_settings.teams
				? offload_settings.teams
				: info->compute_units * offload_settings.teams_per_compute_unit;
		if (trips && environment->mode == MODE_SPMD && !arguments->threads[0])
			threads = threads_for_loop(threads, trips, teams);
		if (trips && !offload_settings.reuse_teams && !offload_settings.teams)
			teams = UINT64_MAX;
		if (trips)
			teams = MIN(teams, environment->mode == MODE_SPMD
						   ? (trips - 1) / threads + 1
						   : trips);
	}
	out_threads[0] = threads;
	out_teams[0] = MIN(teams, UINT32_MAX / threads);
}
