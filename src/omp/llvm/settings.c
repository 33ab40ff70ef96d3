#include "omp/llvm/settings.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/device.h"
#include "omp/llvm/report.h"
#include "util/env.h"

/* This is LLVM's default, on which recursive device code relies. */
#define DEFAULT_STACK_BYTES KIB(16)

struct offload_settings offload_settings;
_Atomic int offload_llvm_release;

/* Compares OMP_TARGET_OFFLOAD with a word. If its value is invalid, libomp gives the warning. */
static bool policy_is(const char *word)
{
	const char *value = getenv("OMP_TARGET_OFFLOAD");
	size_t length = value ? strlen(value) : 0;

	value = femur_trim(value, &length);
	return length == strlen(word) && !strncasecmp(value, word, length);
}

static void warn_of_unsupported(void)
{
	static const struct {
		const char *pattern, *reason;
	} families[] = {
		{ "LIBOMPTARGET_JIT_*", "Femur has no compiler" },
		{ "LIBOMPTARGET_RECORD*", "Femur does not record kernels for replay" },
		{ "LIBOMPTARGET_RR_*", "Femur does not record kernels for replay" },
		{ "LIBOMPTARGET_RPC_*", "Femur has no remote devices" },
		{ "LIBOMPTARGET_BLOCK_SIZE*", "Femur has no remote devices" },
		{ "OFFLOAD_TRACK_*", "`femur check` gives those stacks" },
	};

	for (char **setting = environ; setting && *setting; setting++) {
		const int length = strcspn(*setting, "=");

		for (size_t i = 0; i < COUNT_OF(families); i++) {
			if (!fnmatch(families[i].pattern, *setting, 0) &&
			    strlen(*setting + length) > 1)
				femur_warn("%.*s is not supported, because %s", length, *setting,
					   families[i].reason);
		}
	}
}

void offload_settings_read(void)
{
	offload_info_flags |=
		femur_env_number("LIBOMPTARGET_INFO", -1, UINT32_MAX, 0) |
		(femur_env_flag("LIBOMPTARGET_DEBUG", false) ? UINT32_MAX : 0) |
		(femur_env_flag("LIBOMPTARGET_KERNEL_TRACE", false) ? INFO_LAUNCH : 0);
	offload_settings = (struct offload_settings){
		.mandatory = policy_is("mandatory"),
		.disabled = policy_is("disabled"),
		.teams = femur_env_number("OMP_NUM_TEAMS", 1, INT32_MAX, 0),
		.team_threads = femur_env_number("OMP_TEAMS_THREAD_LIMIT", 1, INT32_MAX, 0),
		.teams_per_compute_unit =
			femur_env_number("LIBOMPTARGET_AMDGPU_TEAMS_PER_CU", 1, UINT16_MAX, 4),
		.fewest_loop_threads = femur_env_number(
			"LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT", 1, UINT16_MAX, 32),
		.reuse_teams =
			femur_env_flag("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT", true),
		.always_attach = femur_env_flag("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS", false),
		.zero_copy_on_any_gpu = femur_env_flag("OMPX_APU_MAPS", false),
		.device_debug = femur_env_number("LIBOMPTARGET_DEVICE_RTL_DEBUG", 0, UINT32_MAX, 0),
		.stack_bytes = femur_env_number("LIBOMPTARGET_STACK_SIZE", 0, FEMUR_MAX_STACK_BYTES,
						DEFAULT_STACK_BYTES),
		.shared_bytes = femur_env_number("LIBOMPTARGET_SHARED_MEMORY_SIZE", 0, KIB(64), 0),
		.heap_bytes = femur_env_number("LIBOMPTARGET_HEAP_SIZE", 1, INT64_MAX, 0),
	};
	warn_of_unsupported();
}
