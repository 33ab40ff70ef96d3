/* Where the specification leaves a choice, we choose as LLVM does: programs are tuned for that. */
#include "omp/llvm/grid.h"

#define DEFAULT_THREADS 256

const char *offload_mode_name(unsigned mode)
{
	static const char *const names[] = { "bare",
					     "generic",
					     "SPMD",
					     "generic-SPMD",
					     [MODE_NO_LOOP] = "no-loop",
					     "big-jump-loop",
					     "cross-team-reduction" };

	return mode < COUNT_OF(names) ? names[mode] : NULL;
}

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

/* Returns the number of teams of a region that has not asked for one. It may lower `threads`. */
static uint64_t choose_teams(const struct femur_device_info *info, enum execution_mode mode,
			     const struct kernel_arguments *arguments, uint32_t *threads)
{
	const uint64_t trips = arguments->trip_count;
	const bool team_for_each = mode == MODE_GENERIC || mode == MODE_GENERIC_SPMD;
	const uint64_t teams =
		offload_settings.teams
			?: info->compute_units * offload_settings.teams_per_compute_unit;

	if (!trips)
		return teams;
	if (mode == MODE_SPMD && !arguments->threads[0])
		*threads = threads_for_loop(*threads, trips, teams);

	const uint64_t needed = team_for_each ? trips : (trips - 1) / *threads + 1;

	return offload_settings.reuse_teams || offload_settings.teams ? MIN(teams, needed) : needed;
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

	uint32_t threads =
		arguments->flags & KERNEL_STRICT_THREADS
			? out_threads[0]
			: choose_threads(info, environment, max_threads, arguments->threads[0]);

	if (environment->mode == MODE_CROSS_TEAM)
		threads = 1u << (31 - __builtin_clz(threads));

	uint64_t teams =
		arguments->teams[0] ?: choose_teams(info, environment->mode, arguments, &threads);

	/* AMD's compiler has room for the results of at least one team for each compute unit. */
	if (environment->mode == MODE_CROSS_TEAM)
		teams = MIN(teams, info->compute_units);
	out_threads[0] = threads;
	/* Fewer teams would leave iterations out, so the launch fails if these are too many. */
	if (environment->mode == MODE_NO_LOOP)
		out_teams[0] = MIN((MAX(arguments->trip_count, 1) - 1) / threads + 1, UINT32_MAX);
	else if (!(arguments->flags & KERNEL_STRICT_TEAMS))
		out_teams[0] = MIN(teams, UINT32_MAX / threads);
}
