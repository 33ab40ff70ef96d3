/*
 * An audit library (rtld-audit(7)) that hands the dynamic loader Femur's libamdhip64 or
 * libomptarget, or its plugin for libgomp, whenever it looks for one. Unlike a search path, this
 * also covers an RPATH and a dlopen with a full path. Unlike a preload, it needs no guess at the
 * ABI, and loads no runtime into processes that use no GPU.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/rocr_choice.h"
#include "tool/record.h"

#define EXPORT __attribute__((visibility("default")))
#define HIP "libamdhip64.so"
#define OPENMP "libomptarget.so"
#define GCC_PLUGIN "libgomp-plugin-gcn.so.1"
#define CORE "libfemur.so.0"
#define NEWEST_ABI '7'

static char loaded_abi;

/* Returns N if the text starts with libamdhip64.so.N, and otherwise 0. */
static char abi_in_name(const char *name)
{
	const char *version = name + strlen(HIP ".");

	if (strncmp(name, HIP ".", strlen(HIP ".")) != 0 || !isdigit((unsigned char)version[0]) ||
	    isdigit((unsigned char)version[1]))
		return 0;
	return *version;
}

/* Notes the file that Femur takes the place of, and returns its ABI. That is 0 if there is none. */
static char replace_file(const char *path)
{
	static struct library_facts facts;

	if (!read_library(path, ROCR, &facts))
		return 0;
	note_replaced_library(path, &facts);
	return abi_in_name(facts.soname) ?: NEWEST_ABI;
}

static char replace_request(const char *path, struct link_map *requester)
{
	char found[PATH_MAX];

	if (strchr(path, '/'))
		return replace_file(path);
	return find_for_requester(requester, path, found) ? replace_file(found) : 0;
}

/*
 * Chooses the ABI for a request that names no version. That is the ABI already in use, or else that
 * of the file which the loader would have taken, or else the newest. Only the loader reads its
 * cache, so this may return 0 to let the search go on to the next step.
 */
static char abi_of_plain_name(const char *path, struct link_map *requester, unsigned int step)
{
	if (loaded_abi)
		return loaded_abi;
	if (step == LA_SER_DEFAULT)
		return replace_request(HIP, requester) ?: NEWEST_ABI;
	if (step != LA_SER_ORIG)
		return replace_file(path);
	if (!strchr(path, '/') && is_in_loader_cache(HIP))
		return 0;
	return replace_request(path, requester) ?: NEWEST_ABI;
}

/* Returns the path of Femur's library of that name, or NULL if there is none. */
static char *own_library(const char *name)
{
	static char path[PATH_MAX];
	Dl_info self;

	if (!dladdr(path, &self))
		return NULL;
	snprintf(path, sizeof(path), "%.*s%s", (int)(basename(self.dli_fname) - self.dli_fname),
		 self.dli_fname, name);
	return access(path, R_OK) ? NULL : path;
}

EXPORT unsigned int la_version(unsigned int version)
{
	return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/*
 * Returns the path of Femur's library of that name, or `path` if there is none. If that library
 * then uses a GPU, other_runtime.c says so.
 */
static char *swap(const char *path, const char *name)
{
	return own_library(name) ?: (char *)path;
}

static bool is_libgomp(const struct link_map *object)
{
	return !fnmatch("libgomp[.-]*", basename(object->l_name), 0);
}

/*
 * libgomp refuses a plugin of another version, and ours has that of GCC 14, which also brought the
 * symbol version GOMP_5.1.2. The requester is another library if that one wraps dlopen.
 */
static bool libgomp_fits_plugin(const struct link_map *requester)
{
	const struct link_map *object = requester;
	uintptr_t strings = 0;
	size_t size = 0;

	while (!is_libgomp(requester) && object->l_prev)
		object = object->l_prev;
	while (object && !is_libgomp(object))
		object = object->l_next;
	if (!object)
		return false;
	for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
		strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
		size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
	}
	/* The loader relocates the section only if it is writable. */
	strings += strings < object->l_addr ? object->l_addr : 0;
	return strings && memmem((void *)strings, size, "GOMP_5.1.2", sizeof("GOMP_5.1.2"));
}

static bool is_roctx(const char *name)
{
	return !fnmatch("libroctx64.so*", name, 0) ||
	       !fnmatch("librocprofiler-sdk-roctx.so*", name, 0);
}

EXPORT char *la_objsearch(const char *path, uintptr_t *cookie, unsigned int step)
{
	const char *name = basename(path);
	/* Unless an audit library changes it, a cookie is the object's link map. */
	struct link_map *requester = (struct link_map *)*cookie;
	char abi = strcmp(name, HIP) ? abi_in_name(name) : abi_of_plain_name(path, requester, step);
	char versioned[] = HIP ".0";

	if (step == LA_SER_ORIG && abi_in_name(name))
		replace_request(path, requester);
	if (step == LA_SER_ORIG && !strncmp(path, ROCR, strlen(ROCR)))
		return choose_rocr(requester, path, own_library("") ?: "/") ?: (char *)path;
	/*
	 * A library that is substituted during a search keeps the $ORIGIN of the original, and so
	 * would not find Femur's core beside itself. The core is therefore redirected too.
	 */
	if (!strcmp(path, CORE) || !strncmp(name, OPENMP ".", strlen(OPENMP ".")) ||
	    (!strcmp(name, GCC_PLUGIN) && libgomp_fits_plugin(requester)))
		return swap(path, name);
	if (is_roctx(name) && getenv(FEMUR_TRACE_VARIABLE))
		return swap(path, "libfemur-roctx.so");
	if (!abi)
		return (char *)path;
	versioned[strlen(HIP ".")] = loaded_abi = abi;
	return swap(path, versioned);
}
