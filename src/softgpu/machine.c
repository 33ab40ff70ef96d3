#include "machine.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"
#include "tool/events.h"

enum {
	FIRST_GPU_ID = 0x1000,
	/*
	 * Compute units are few by default, because programs size their grids by them, and a
	 * cooperative grid must be resident all at once.
	 */
	FEW_CUS = 8
};

struct machine machine;

/* If the variable is set to anything but a number, reports that and returns false. */
static bool read_number(const char *variable, bool *out_set, u32 *out)
{
	const char *text = getenv(variable);

	*out_set = text && *text;
	if (!*out_set || softgpu_config_number(text, out))
		return true;
	host_report("%s: '%s' " SOFTGPU_NUMBER_RULE, variable, text);
	return false;
}

static struct gpu describe(const struct softgpu_config *config, unsigned int index)
{
	const struct softgpu_profile *profile = config->gpus[index];
	const u32 few = MIN(profile->compute_units, FEW_CUS) / profile->xccs * profile->xccs;
	unsigned int features = config->features[index];
	const bool whole = features & SOFTGPU_ALL_CUS;

	/* Runtimes do different things with each size of BAR, so strict mode tries both. */
	if (machine.strict && machine.seed % 2 && !profile->integrated &&
	    !(features & SOFTGPU_LARGE_BAR))
		features |= SOFTGPU_SMALL_BAR;
	/* With a small BAR, a host access to device memory faults, and the checker catches that. */
	if (machine.check && !(features & SOFTGPU_LARGE_BAR))
		features |= SOFTGPU_SMALL_BAR;
	return (struct gpu){
		.profile = profile,
		.index = index,
		.id = FIRST_GPU_ID + index,
		.compute_units = whole ? profile->compute_units : few,
		.shader_engines = whole ? profile->shader_engines : profile->xccs,
		.arrays_per_engine = whole ? profile->arrays_per_engine : 1,
		.large_bar = !(features & SOFTGPU_SMALL_BAR),
		.xgmi = softgpu_is_cdna(profile) && !(features & SOFTGPU_PCIE),
		.host_atomics = !(features & SOFTGPU_NO_ATOMICS),
	};
}

static void read_environment(void)
{
	const char *no_exec = getenv(SOFTGPU_ENV_NO_EXEC);
	struct softgpu_config config;
	char error[SOFTGPU_ERROR_BYTES];
	bool refuses;
	int translation;

	if (!softgpu_config_parse(getenv(SOFTGPU_ENV_GPUS), &config, error, sizeof(error))) {
		host_report("%s: %s", SOFTGPU_ENV_GPUS, error);
		return;
	}
	machine.no_exec = no_exec && strcmp(no_exec, "1") == 0;
	if (no_exec && *no_exec && !machine.no_exec && strcmp(no_exec, "0") != 0) {
		host_report("%s: '%s' is neither 0 nor 1", SOFTGPU_ENV_NO_EXEC, no_exec);
		return;
	}
	translation =
		softgpu_config_translation(getenv(SOFTGPU_ENV_TRANSLATE), error, sizeof(error));
	if (translation < 0) {
		host_report("%s: %s", SOFTGPU_ENV_TRANSLATE, error);
		return;
	}
	machine.translation = translation;
	if (!read_number(SOFTGPU_ENV_STRICT, &machine.strict, &machine.seed) ||
	    !read_number(SOFTGPU_ENV_REFUSE, &refuses, &machine.refused_request))
		return;
	machine.check = getenv(FEMUR_CHECK_VARIABLE);
	for (unsigned int i = 0; i < config.gpu_count; i++)
		machine.gpus[i] = describe(&config, i);
	machine.xnack_by_default = config.xnack;
	machine.gpu_count = config.gpu_count;
}

bool machine_configure(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_environment);
	return machine.gpu_count != 0;
}

void machine_take_over(void)
{
	const char *preloaded = getenv("LD_PRELOAD") ?: "";
	char name[64];
	Dl_info self;

	if (strstr(preloaded, SOFTGPU_FALLBACK_LIBRARY) && dladdr(&machine, &self) &&
	    !strstr(preloaded, basename(self.dli_fname)))
		fputs("femur: no AMD GPU; using the software GPU\n", stderr);
	/* These are meant for real GPUs. Here ROCr would load code of another instruction set. */
	unsetenv("HSA_OVERRIDE_GFX_VERSION");
	for (unsigned int node = 1; node <= machine.gpu_count; node++) {
		snprintf(name, sizeof(name), "HSA_OVERRIDE_GFX_VERSION_%u", node);
		unsetenv(name);
	}
}

const struct gpu *machine_find_gpu(u32 id)
{
	u32 index = id - FIRST_GPU_ID;

	return index < machine.gpu_count ? &machine.gpus[index] : NULL;
}
