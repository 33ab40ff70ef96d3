/*
 * Finds libraries as the dynamic loader would, but loads none. This runs inside the audit library,
 * in every process, so it uses nothing but libc.
 */
#ifndef FEMUR_CLI_LIBRARY_SEARCH_H
#define FEMUR_CLI_LIBRARY_SEARCH_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>

/* What a library's dynamic section says. A string is empty if the library lacks it. */
struct library_facts {
	char soname[NAME_MAX];
	char needed[NAME_MAX]; /* The first library that it needs and whose name has the prefix. */
	char rpath[PATH_MAX], runpath[PATH_MAX];
};

/* Returns false if the file cannot be read, or is no 64-bit ELF file. */
bool read_library(const char *path, const char *needed_prefix, struct library_facts *out);

/* Searches the folders that the loader would search for `requester`. It does not read the cache. */
bool find_for_requester(struct link_map *requester, const char *name, char out_path[PATH_MAX]);
/* Searches a list with colons, in which $ORIGIN stands for the folder of `owner`. */
bool find_in_list(const char *list, const char *owner, const char *name, char out_path[PATH_MAX]);
/* Whether /etc/ld.so.cache has a library of that name. */
bool is_in_loader_cache(const char *name);

#endif
