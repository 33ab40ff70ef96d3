#include "omp/gcc/settings.h"

#include <stdlib.h>

#include "util/env.h"
#include "util/status.h"

struct gcc_settings gcc_settings;

static uint32_t count_from(const char *name, uint32_t otherwise)
{
	return femur_env_number(name, 0, INT32_MAX, 0) ?: otherwise;
}

static void refuse(const char *name, const char *reason)
{
	if (getenv(name))
		femur_warn("%s is not supported, because %s", name, reason);
}

/* The defaults are GCC's, on which device code relies. */
void gcc_settings_read(void)
{
	gcc_settings = (struct gcc_settings){
		.debug = getenv("GCN_DEBUG"),
		.needs_gpu = getenv("GCN_SUPPRESS_HOST_FALLBACK"),
		.teams = count_from("GCN_NUM_TEAMS", count_from("GCN_NUM_GANGS", 0)),
		.threads = count_from("GCN_NUM_THREADS", count_from("GCN_NUM_WORKERS", 0)),
		.arena_bytes = count_from("GCN_TEAM_ARENA_SIZE", KIB(64)),
		.stack_bytes = count_from("GCN_STACK_SIZE", KIB(32)),
		.lds_bytes = femur_env_number("GOMP_GCN_LOWLAT_POOL", -1, INT32_MAX, -1),
		.heap_bytes = femur_env_number("GCN_HEAP_SIZE", 0, INT64_MAX, 0) ?: (long)MIB(100),
	};
	refuse("HSA_RUNTIME_LIB", "Femur links ROCr; use LD_LIBRARY_PATH");
	refuse("GCN_SUPPORT_CPU_DEVICES", "Femur runs kernels only on GPUs");
}
