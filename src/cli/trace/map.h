/* Sets of structs that start with a struct key, on the C library's search trees. */
#ifndef FEMUR_CLI_TRACE_MAP_H
#define FEMUR_CLI_TRACE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct key {
	uint64_t major, minor;
};

struct map {
	void *root;
	size_t count;
};

/* Returns the entry, or NULL. */
void *map_find(const struct map *map, struct key key);
/* Returns the entry. A new one has that many bytes, and is all zeros but for its key. */
void *map_get(struct map *map, struct key key, size_t bytes);
void map_remove(struct map *map, void *entry);
/*
 * Returns the entries, sorted by a qsort function that gets pointers to pointers to them. The
 * caller frees the array.
 */
void **map_sorted(const struct map *map, int (*compare)(const void *, const void *));

/* The helper is a program of its own, and ends with a message if it runs out of memory. */
void *or_exit(void *memory);

#endif
