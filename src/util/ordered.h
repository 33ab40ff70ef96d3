/*
 * An ordered map from addresses to pointers: a B+ tree with wide nodes, so that a search among a
 * million keys touches few cache lines. The caller locks.
 */
#ifndef FEMUR_UTIL_ORDERED_H
#define FEMUR_UTIL_ORDERED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/compiler.h"

/* Starts as all zeros. */
struct femur_ordered {
	struct femur_tree *root;
	unsigned height; /* The levels above the leaves. */
};

/* Where there is no such entry, the key is 0; so 0 cannot be stored. */
struct femur_pair {
	uintptr_t key;
	void *value;
};

/* The entry with the greatest key that is at most `key`. */
FEMUR_API struct femur_pair femur_ordered_at_most(const struct femur_ordered *map, uintptr_t key);
/* The entry with the least key that is above `key`. */
FEMUR_API struct femur_pair femur_ordered_above(const struct femur_ordered *map, uintptr_t key);

/* NULL if the key is not there. */
static inline void *femur_ordered_get(const struct femur_ordered *map, uintptr_t key)
{
	const struct femur_pair pair = femur_ordered_at_most(map, key);

	return pair.key == key ? pair.value : NULL;
}

/* Whether the address is in the range of the entry at or below it. It reads no value. */
FEMUR_API bool femur_ordered_covers(const struct femur_ordered *map, uintptr_t address);
/* Inserts or replaces an entry that covers `size` addresses. Returns false if memory ran out. */
FEMUR_API bool femur_ordered_set_range(struct femur_ordered *map, uintptr_t key, size_t size,
				       void *value);

static inline bool femur_ordered_set(struct femur_ordered *map, uintptr_t key, void *value)
{
	return femur_ordered_set_range(map, key, 1, value);
}

/* The key must be there. */
FEMUR_API void femur_ordered_remove(struct femur_ordered *map, uintptr_t key);

#endif
