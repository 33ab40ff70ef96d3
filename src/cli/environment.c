#include "cli/environment.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/architecture.h"
#include "cli/variables.h"
#include "device/driver.h"
#include "softgpu/config.h"
#include "util/env.h"

#define SOFTGPU_FOLDER "softgpu"
#define TLS_RESERVE "glibc.rtld.optional_static_tls"

static const char *const gpu_choices[] = {
	[GPU_AUTO] = FEMUR_GPU_AUTO,
	[GPU_HARDWARE] = FEMUR_GPU_HARDWARE,
	[GPU_SOFT] = FEMUR_GPU_SOFT,
};

static char folder[PATH_MAX];

char *own_file(const char *name)
{
	static char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return path;
}

/*
 * Finds Femur's library folder relative to the command, so that an installation or a build tree can
 * be moved.
 */
static bool find_own_folder(void)
{
	static const char *const places[] = { FEMUR_LIBDIR_FROM_BINDIR, "../lib/femur" };
	char command[PATH_MAX], path[2 * PATH_MAX];

	if (!realpath("/proc/self/exe", command)) {
		perror("femur: /proc/self/exe");
		return false;
	}
	*strrchr(command, '/') = '\0';
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		snprintf(path, sizeof(path), "%s/%s", command, places[i]);
		if (!realpath(path, folder) || access(own_file(REDIRECTOR), R_OK))
			continue;
		if (!strpbrk(folder, ":;$"))
			return true;
		fprintf(stderr,
			"femur: the dynamic loader cannot take \":\", \";\" or \"$\" in %s\n",
			folder);
		return false;
	}
	fprintf(stderr, "femur: its libraries are not in %s/%s\n", command, places[0]);
	return false;
}

static bool use_strict_mode(const char *option)
{
	const char *given = option ? option : getenv(SOFTGPU_ENV_STRICT);
	uint32_t seed = (uint32_t)(time(NULL) ^ getpid()) % 100000;
	char text[16];

	if ((option || (given && *given)) && !softgpu_config_number(given, &seed)) {
		fprintf(stderr, "femur: %s: '%s' " SOFTGPU_NUMBER_RULE "\n",
			option ? "--strict" : SOFTGPU_ENV_STRICT, given);
		return false;
	}
	snprintf(text, sizeof(text), "%" PRIu32, seed);
	fprintf(stderr, "femur: strict mode; --strict=%s makes the same choices again\n", text);
	return !setenv(SOFTGPU_ENV_STRICT, text, 1);
}

static bool describe_software_gpu(const struct run_options *options)
{
	const char *gpus = options->soft_gpus ? options->soft_gpus : getenv(SOFTGPU_ENV_GPUS);
	struct softgpu_config config;
	char error[512], machine[16];

	if (!(gpus && *gpus) && options->program)
		gpus = architecture_for(options->program);
	if (!softgpu_config_parse(gpus, &config, error, sizeof(error))) {
		fprintf(stderr, "femur: %s: %s\n", options->soft_gpus ? "--soft" : SOFTGPU_ENV_GPUS,
			error);
		return false;
	}
	snprintf(machine, sizeof(machine), "%d", getpid());
	if ((gpus && setenv(SOFTGPU_ENV_GPUS, gpus, 1)) ||
	    setenv(SOFTGPU_ENV_MACHINE, machine, 0) ||
	    (options->no_exec && setenv(SOFTGPU_ENV_NO_EXEC, "1", 1)) ||
	    (options->strict && !use_strict_mode(options->seed)))
		return false;
	/* A program that is built with AddressSanitizer otherwise refuses to follow a preload. */
	return variable_append("ASAN_OPTIONS", "verify_asan_link_order=0");
}

/*
 * With an audit library, glibc sizes static TLS before it has seen the program's libraries, and its
 * usual reserve is too small for some, such as jemalloc. The room comes out of each thread's stack.
 */
static bool use_audit_library(const char *name)
{
	return variable_append("LD_AUDIT", own_file(name)) &&
	       (variable_mentions("GLIBC_TUNABLES", TLS_RESERVE) ||
		variable_append("GLIBC_TUNABLES", TLS_RESERVE "=8192"));
}

static bool remove_fallback(void)
{
	return variable_remove_library("LD_AUDIT", ":", SOFTGPU_FALLBACK_LIBRARY) &&
	       variable_remove_library("LD_PRELOAD", ": ", SOFTGPU_FALLBACK_LIBRARY);
}

static bool use_software_gpu(const struct run_options *options)
{
	if (!remove_fallback() || !describe_software_gpu(options) ||
	    (femur_driver_is_wsl() && setenv(FEMUR_WSL_SWITCH, "0", 1)))
		return false;
	/* The software GPU would ignore it, so the doctor should not warn of it. */
	unsetenv("HSA_OVERRIDE_GFX_VERSION");
	/* LD_PRELOAD splits at spaces, so a folder that has one goes in the search path instead. */
	if (strchr(folder, ' '))
		return variable_append("LD_LIBRARY_PATH", own_file(SOFTGPU_FOLDER)) &&
		       variable_append("LD_PRELOAD", SOFTGPU_LIBRARY);
	return variable_append("LD_PRELOAD", own_file(SOFTGPU_FOLDER "/" SOFTGPU_LIBRARY));
}

/* Lets each process choose for itself, as fallback.c describes. */
static bool use_fallback(const struct run_options *options)
{
	return describe_software_gpu(options) && use_audit_library(SOFTGPU_FALLBACK_LIBRARY) &&
	       variable_append("LD_PRELOAD", strchr(folder, ' ')
						     ? SOFTGPU_FALLBACK_LIBRARY
						     : own_file(SOFTGPU_FALLBACK_LIBRARY));
}

/* This undoes what an outer `femur` command has done to bring in the software GPU. */
static bool use_hardware(void)
{
	if (variable_mentions("LD_PRELOAD", SOFTGPU_LIBRARY))
		unsetenv(FEMUR_WSL_SWITCH);
	return remove_fallback() && variable_remove_library("LD_PRELOAD", ": ", SOFTGPU_LIBRARY);
}

/* Without an option, the choice of an outer `femur` command holds. */
static bool choose_gpu(const struct run_options *options, enum gpu_choice *out)
{
	const char *inherited = getenv(FEMUR_GPU_VARIABLE) ?: "";
	size_t length = strlen(inherited);

	*out = options->gpu;
	if (*out != GPU_AUTO)
		return true;
	inherited = femur_trim(inherited, &length);
	while (length && (strlen(gpu_choices[*out]) != length ||
			  strncasecmp(gpu_choices[*out], inherited, length) != 0)) {
		if (++*out == COUNT_OF(gpu_choices)) {
			fprintf(stderr, "femur: %s is auto, hardware or soft, not \"%s\"\n",
				FEMUR_GPU_VARIABLE, inherited);
			return false;
		}
	}
	if (*out == GPU_AUTO && variable_mentions("LD_PRELOAD", SOFTGPU_LIBRARY))
		*out = GPU_SOFT;
	else if (*out == GPU_AUTO && options->no_fallback)
		*out = GPU_HARDWARE;
	return true;
}

/*
 * A job that starts beside a real GPU never gets the software GPU, on any node. Under an outer
 * fallback this process may be seeing the software GPU, so it does not look.
 */
static bool use_gpu(const struct run_options *options, enum gpu_choice choice)
{
	if (setenv(FEMUR_GPU_VARIABLE, gpu_choices[choice], 1))
		return false;
	if (choice == GPU_SOFT)
		return use_software_gpu(options);
	if (choice == GPU_AUTO && !femur_driver_is_wsl() &&
	    (variable_mentions("LD_PRELOAD", SOFTGPU_FALLBACK_LIBRARY) || !femur_driver_sees_gpu()))
		return use_fallback(options);
	return use_hardware();
}

/* Femur's runtime gives the cause when it opens the GPU, but the system's does not. */
static void warn_of_closed_gpu(void)
{
	struct femur_driver driver;

	femur_driver_survey(&driver);
	if (!driver.usable_count && !driver.wsl)
		fprintf(stderr, "femur: no AMD GPU can be used here: %s\nfemur: to do: %s\n",
			driver.cause, driver.cure);
}

bool prepare_environment(const struct run_options *options)
{
	const bool outer_soft = variable_mentions("LD_PRELOAD", SOFTGPU_LIBRARY) ||
				variable_mentions("LD_PRELOAD", SOFTGPU_FALLBACK_LIBRARY);
	enum gpu_choice choice;

	if (!find_own_folder() || !choose_gpu(options, &choice) || !use_gpu(options, choice))
		return false;
	if (options->system_runtime && choice != GPU_SOFT && !outer_soft &&
	    !variable_mentions("LD_PRELOAD", SOFTGPU_FALLBACK_LIBRARY))
		warn_of_closed_gpu();
	return options->system_runtime ? variable_remove_library("LD_AUDIT", ":", REDIRECTOR)
				       : use_audit_library(REDIRECTOR);
}
