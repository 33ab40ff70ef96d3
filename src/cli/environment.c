#include "cli/environment.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/architecture.h"
#include "cli/driver.h"
#include "softgpu/config.h"
#include "util/compiler.h"

#define REDIRECTOR "libfemur-redirect.so"
#define SOFTGPU_FOLDER "softgpu"
#define SOFTGPU_LIBRARY "libfemur-softgpu.so"
#define TLS_RESERVE "glibc.rtld.optional_static_tls"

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

static bool has_usable_gpu(void)
{
	char path[RENDER_FILE_BYTES];

	if (!can_open(KFD_FILE))
		return false;
	for (int node = 0; next_render_file(&node, path);) {
		if (can_open(path))
			return true;
	}
	return false;
}

static bool mentions(const char *variable, const char *text)
{
	const char *list = getenv(variable);

	return list && strstr(list, text);
}

/*
 * Appends an entry to a variable that is a list with colons, unless an outer `femur run` has done
 * so.
 */
static bool append(const char *variable, const char *entry)
{
	const char *list = getenv(variable);
	char *longer;

	if (mentions(variable, entry))
		return true;
	if (asprintf(&longer, "%s%s%s", list ? list : "", list && *list ? ":" : "", entry) < 0)
		return false;

	bool done = !setenv(variable, longer, 1);

	free(longer);
	return done;
}

/* Removes from such a list an entry that an outer `femur run` has added. */
static bool remove_entry(const char *variable, const char *entry)
{
	const char *list = getenv(variable), *start = list ? strstr(list, entry) : NULL;
	char *shorter;

	if (!start)
		return true;

	const char *rest = start + strlen(entry);

	if (asprintf(&shorter, "%.*s%s", (int)(start - list), list, rest + (*rest == ':')) < 0)
		return false;

	bool done = !(*shorter ? setenv(variable, shorter, 1) : unsetenv(variable));

	free(shorter);
	return done;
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

static bool use_software_gpu(const struct run_options *options)
{
	const char *gpus = options->soft_gpus ? options->soft_gpus : getenv(SOFTGPU_ENV_GPUS);
	struct softgpu_config config;
	char error[256];

	if (!gpus && options->program)
		gpus = architecture_for(options->program);
	if (!softgpu_config_parse(gpus, &config, error, sizeof(error))) {
		fprintf(stderr, "femur: %s: %s\n", options->soft_gpus ? "--soft" : SOFTGPU_ENV_GPUS,
			error);
		return false;
	}
	if ((gpus && setenv(SOFTGPU_ENV_GPUS, gpus, 1)) ||
	    (options->no_exec && setenv(SOFTGPU_ENV_NO_EXEC, "1", 1)) ||
	    (options->strict && !use_strict_mode(options->seed)))
		return false;
	/*
	 * This variable is meant for a real GPU. Here it would make ROCr load code of another
	 * instruction set.
	 */
	unsetenv("HSA_OVERRIDE_GFX_VERSION");
	/* A program that is built with AddressSanitizer otherwise refuses to follow a preload. */
	if (!append("ASAN_OPTIONS", "verify_asan_link_order=0"))
		return false;
	/* LD_PRELOAD splits at spaces, so a folder that has one goes in the search path instead. */
	if (strchr(folder, ' '))
		return append("LD_LIBRARY_PATH", own_file(SOFTGPU_FOLDER)) &&
		       append("LD_PRELOAD", SOFTGPU_LIBRARY);
	return append("LD_PRELOAD", own_file(SOFTGPU_FOLDER "/" SOFTGPU_LIBRARY));
}

/*
 * With an audit library, glibc sizes static TLS before it has seen the program's libraries, and its
 * usual reserve is too small for some, such as jemalloc. The room comes out of each thread's stack.
 */
static bool use_femur(void)
{
	return append("LD_AUDIT", own_file(REDIRECTOR)) &&
	       (mentions("GLIBC_TUNABLES", TLS_RESERVE) ||
		append("GLIBC_TUNABLES", TLS_RESERVE "=8192"));
}

bool prepare_environment(const struct run_options *options)
{
	bool fall_back = !options->soft && !options->no_fallback && !has_usable_gpu();

	if (!find_own_folder() || ((options->soft || fall_back) && !use_software_gpu(options)))
		return false;
	if (fall_back)
		fprintf(stderr, "femur: no usable AMD GPU%s; using the software GPU\n",
			access(KFD_FILE, F_OK) || can_open(KFD_FILE)
				? ""
				: " (no permission for /dev/kfd)");
	return options->system_runtime ? remove_entry("LD_AUDIT", own_file(REDIRECTOR))
				       : use_femur();
}
