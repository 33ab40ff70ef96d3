#include "cli/rocr_choice.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define SONAME ROCR ".1"
/* Below a Python prefix, AMD's wheels have the first, and PyTorch's own the second. */
#define WHEELS "/lib*/python3*/*-packages/{_rocm_sdk_core/lib/" SONAME ",torch/lib/" ROCR "}"

static char chosen[PATH_MAX];

void note_replaced_library(const char *path, const struct library_facts *facts)
{
	const char *name = facts->needed;

	if (*chosen || !*name)
		return;

	/* LD_LIBRARY_PATH comes after an RPATH, but before a RUNPATH (ld.so(8)). */
	const bool found = (!*facts->runpath && find_in_list(facts->rpath, path, name, chosen)) ||
			   find_in_list(getenv("LD_LIBRARY_PATH"), path, name, chosen) ||
			   find_in_list(facts->runpath, path, name, chosen);

	if (!found)
		*chosen = '\0';
}

/* The folder is the first `length` characters. They are taken as they are, and not as a pattern. */
static bool find_below(const char *folder, size_t length, const char *pattern)
{
	char escaped[2 * PATH_MAX + 256], *end = escaped;
	glob_t matches;

	if (!folder || !*folder || (length = strnlen(folder, length)) >= PATH_MAX)
		return false;
	for (size_t i = 0; i < length; i++) {
		if (strchr("*?[]{},\\", folder[i]))
			*end++ = '\\';
		*end++ = folder[i];
	}
	snprintf(end, escaped + sizeof(escaped) - end, "%s", pattern);
	if (glob(escaped, GLOB_BRACE, NULL, &matches))
		return false;
	snprintf(chosen, sizeof(chosen), "%s", matches.gl_pathv[0]);
	globfree(&matches);
	return true;
}

/* These are the environment that Femur's own wheel is installed in, and the active ones. */
static bool find_in_own_environment(const char *own_folder)
{
	return find_below(own_folder, PATH_MAX, "../.." WHEELS) ||
	       find_below(getenv("VIRTUAL_ENV"), PATH_MAX, WHEELS) ||
	       find_below(getenv("CONDA_PREFIX"), PATH_MAX, WHEELS);
}

static bool find_elsewhere(void)
{
	const char *list = getenv("PATH") ?: "";

	if (find_below(getenv("ROCM_PATH") ?: "/opt/rocm", PATH_MAX, "/lib/" SONAME) ||
	    find_below(getenv("HOME"), PATH_MAX, "/.local" WHEELS))
		return true;
	for (size_t length; *list; list += length + (list[length] == ':')) {
		length = strcspn(list, ":");
		if (*list == '/' && find_below(list, length, "/.." WHEELS))
			return true;
	}
	return false;
}

/*
 * Femur's own commands describe the Python environment that they are run in, if it has a ROCr. Any
 * other program gets a ROCr that nothing has named only where the loader would find none.
 */
char *choose_rocr(struct link_map *requester, const char *name, const char *own_folder)
{
	const char *program = (const char *)getauxval(AT_EXECFN);
	const bool is_helper = program && !strncmp(program, own_folder, strlen(own_folder));
	char path[PATH_MAX];

	if (*chosen)
		return chosen;
	if (is_helper && !find_in_list(getenv("LD_LIBRARY_PATH"), program, name, path) &&
	    find_in_own_environment(own_folder))
		return chosen;
	if (strcmp(name, SONAME) != 0 || is_in_loader_cache(name) ||
	    find_for_requester(requester, name, path))
		return NULL;
	if (find_in_own_environment(own_folder) || find_elsewhere())
		return chosen;
	fputs("femur: AMD's ROCr is not installed; install ROCm or its wheels, or set ROCM_PATH\n",
	      stderr);
	return NULL;
}
