/*
 * An ordered map from addresses to pointers. It is a B+ tree with wide nodes, so that a search
 * among a million keys touches few cache lines. The caller does the locking.
 */
#ifndef FEMUR_UTIL_ORDERED_H
#define FEMUR_UTIL_ORDERED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/compiler.h"

/* A map that is all zeros is empty. */
struct femur_ordered {
	struct femur_tree *root;
	unsigned height; /* The number of levels above the leaves. */
};

/* An entry of the map. A key of 0 means that no entry was found, so 0 cannot be stored. */
struct femur_pair {
	uintptr_t key;
	void *value;
};

/* Returns the entry with the greatest key that is at most `key`. */
FEMUR_API struct femur_pair femur_ordered_at_most(const struct femur_ordered *map, uintptr_t key);
/* Returns the entry with the least key that is above `key`. */
FEMUR_API struct femur_pair femur_ordered_above(const struct femur_ordered *map, uintptr_t key);

/* Returns the key's value, or NULL if the key is not in the map. */
static inline void *femur_ordered_get(const struct femur_ordered *map, uintptr_t key)
{
	const struct femur_pair pair = femur_ordered_at_most(map, key);

	return pair.key == key ? pair.value : NULL;
}

/* Tells whether the address lies in an entry's range, without touching that entry's value. */
FEMUR_API bool femur_ordered_covers(const struct femur_ordered *map, uintptr_t address);
/* Inserts or replaces an entry that covers `size` addresses. Returns false if memory ran out. */
FEMUR_API bool femur_ordered_set_range(struct femur_ordered *map, uintptr_t key, size_t size,
				       void *value);

static inline bool femur_ordered_set(struct femur_ordered *map, uintptr_t key, void *value)
{
	return femur_ordered_set_range(map, key, 1, value);
}

/* Removes an entry, which must be in the map. */
FEMUR_API void femur_ordered_remove(struct femur_ordered *map, uintptr_t key);

#endif
