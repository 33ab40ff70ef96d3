#include "machine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

enum {
	FIRST_GPU_ID = 0x1000
};

struct machine machine;

static void read_environment(void)
{
	const char *no_exec = getenv(SOFTGPU_ENV_NO_EXEC);
	struct softgpu_config config;
	char error[256];

	if (!softgpu_config_parse(getenv(SOFTGPU_ENV_GPUS), &config, error, sizeof(error))) {
		host_report("%s: %s", SOFTGPU_ENV_GPUS, error);
		return;
	}
	machine.no_exec = no_exec && strcmp(no_exec, "1") == 0;
	if (no_exec && *no_exec && !machine.no_exec && strcmp(no_exec, "0") != 0) {
		host_report("%s: '%s' is neither 0 nor 1", SOFTGPU_ENV_NO_EXEC, no_exec);
		return;
	}
	for (unsigned int i = 0; i < config.gpu_count; i++)
		machine.gpus[i] = (struct gpu){ config.gpus[i], i, FIRST_GPU_ID + i };
	machine.gpu_count = config.gpu_count;
}

bool machine_configure(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_environment);
	return machine.gpu_count != 0;
}

const struct gpu *machine_find_gpu(u32 id)
{
	u32 index = id - FIRST_GPU_ID;

	return index < machine.gpu_count ? &machine.gpus[index] : NULL;
}
