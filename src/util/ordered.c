#include "util/ordered.h"

#include <stdlib.h>
#include <string.h>

#define LEAF_KEYS 64
/* So many stay in the CPU's cache. */
#define CACHED_LEAVES 16

/* Never empty, unless it is the only one. */
struct femur_leaf {
	size_t count;
	uintptr_t keys[LEAF_KEYS];
	size_t sizes[LEAF_KEYS];
	void *values[LEAF_KEYS];
};

/* Opens or closes a gap of one element at `at`, in an array that has `count` before. */
#define OPEN_GAP(array, at, count) \
	memmove(array + (at) + 1, array + (at), ((count) - (at)) * sizeof(*array))
#define CLOSE_GAP(array, at, count) \
	memmove(array + (at), array + (at) + 1, ((count) - (at)-1) * sizeof(*array))

/* How many keys are at most `key`. Free of branches on the keys, which no predictor could guess. */
static inline size_t rank(const uintptr_t *keys, size_t count, uintptr_t key)
{
	const uintptr_t *low = keys;

	if (!count)
		return 0;
	for (; count > 1; count -= count / 2)
		low += low[count / 2] <= key ? count / 2 : 0;
	return low - keys + (*low <= key);
}

/* The first leaf's first key counts as 0, so every key belongs in some leaf. */
static inline size_t leaf_for(const struct femur_ordered *map, uintptr_t key)
{
	size_t index = rank(map->first_keys, map->leaf_count, key) - 1;

	/* The search would otherwise wait for these lines one after the other. */
	for (size_t offset = 0;
	     map->leaf_count > CACHED_LEAVES && offset < offsetof(struct femur_leaf, sizes);
	     offset += 64)
		__builtin_prefetch((const char *)map->leaves[index] + offset);
	return index;
}

static struct femur_pair pair_at(const struct femur_leaf *leaf, size_t index)
{
	return (struct femur_pair){ leaf->keys[index], leaf->values[index] };
}

struct femur_pair femur_ordered_at_most(const struct femur_ordered *map, uintptr_t key)
{
	if (!map->leaf_count)
		return (struct femur_pair){ 0 };

	const struct femur_leaf *leaf = map->leaves[leaf_for(map, key)];
	size_t place = rank(leaf->keys, leaf->count, key);

	return place ? pair_at(leaf, place - 1) : (struct femur_pair){ 0 };
}

bool femur_ordered_covers(const struct femur_ordered *map, uintptr_t address)
{
	if (!map->leaf_count)
		return false;

	const struct femur_leaf *leaf = map->leaves[leaf_for(map, address)];
	size_t place = rank(leaf->keys, leaf->count, address);

	return place && address - leaf->keys[place - 1] < leaf->sizes[place - 1];
}

struct femur_pair femur_ordered_above(const struct femur_ordered *map, uintptr_t key)
{
	if (!map->leaf_count)
		return (struct femur_pair){ 0 };

	size_t index = leaf_for(map, key);
	const struct femur_leaf *leaf = map->leaves[index];
	size_t place = rank(leaf->keys, leaf->count, key);

	if (place < leaf->count)
		return pair_at(leaf, place);
	return index + 1 < map->leaf_count ? pair_at(map->leaves[index + 1], 0)
					   : (struct femur_pair){ 0 };
}

/* Inserts an empty leaf. */
static struct femur_leaf *add_leaf(struct femur_ordered *map, size_t index, uintptr_t first_key)
{
	if (map->leaf_count == map->capacity) {
		size_t capacity = 2 * map->capacity + 8;
		uintptr_t *keys = reallocarray(map->first_keys, capacity, sizeof(*keys));
		struct femur_leaf **leaves = reallocarray(map->leaves, capacity, sizeof(*leaves));

		map->first_keys = keys ? keys : map->first_keys;
		map->leaves = leaves ? leaves : map->leaves;
		if (!keys || !leaves)
			return NULL;
		map->capacity = capacity;
	}

	struct femur_leaf *leaf = calloc(1, sizeof(*leaf));

	if (!leaf)
		return NULL;
	OPEN_GAP(map->first_keys, index, map->leaf_count);
	OPEN_GAP(map->leaves, index, map->leaf_count);
	map->first_keys[index] = first_key;
	map->leaves[index] = leaf;
	map->leaf_count++;
	return leaf;
}

/* Makes room for `key` in a full leaf. Keys that arrive in rising order leave the leaves full. */
static bool split(struct femur_ordered *map, size_t index, uintptr_t key)
{
	struct femur_leaf *low = map->leaves[index];
	const bool rising = index + 1 == map->leaf_count && key > low->keys[LEAF_KEYS - 1];
	const size_t kept = rising ? LEAF_KEYS - 1 : LEAF_KEYS / 2;
	struct femur_leaf *high = add_leaf(map, index + 1, low->keys[kept]);

	if (!high)
		return false;
	low->count = kept;
	high->count = LEAF_KEYS - kept;
	memcpy(high->keys, low->keys + kept, high->count * sizeof(*low->keys));
	memcpy(high->sizes, low->sizes + kept, high->count * sizeof(*low->sizes));
	memcpy(high->values, low->values + kept, high->count * sizeof(*low->values));
	return true;
}

bool femur_ordered_set_range(struct femur_ordered *map, uintptr_t key, size_t size, void *value)
{
	if (!map->leaf_count && !add_leaf(map, 0, 0))
		return false;

	size_t index = leaf_for(map, key);
	struct femur_leaf *leaf = map->leaves[index];
	size_t place = rank(leaf->keys, leaf->count, key);

	if (place && leaf->keys[place - 1] == key) {
		place--;
	} else if (leaf->count == LEAF_KEYS) {
		return split(map, index, key) && femur_ordered_set_range(map, key, size, value);
	} else {
		OPEN_GAP(leaf->keys, place, leaf->count);
		OPEN_GAP(leaf->sizes, place, leaf->count);
		OPEN_GAP(leaf->values, place, leaf->count);
		leaf->count++;
	}
	leaf->keys[place] = key;
	leaf->sizes[place] = size;
	leaf->values[place] = value;
	return true;
}

void femur_ordered_remove(struct femur_ordered *map, uintptr_t key)
{
	size_t index = leaf_for(map, key);
	struct femur_leaf *leaf = map->leaves[index];
	size_t place = rank(leaf->keys, leaf->count, key) - 1;

	CLOSE_GAP(leaf->keys, place, leaf->count);
	CLOSE_GAP(leaf->sizes, place, leaf->count);
	CLOSE_GAP(leaf->values, place, leaf->count);
	if (--leaf->count) {
		map->first_keys[index] = leaf->keys[0];
	} else if (map->leaf_count > 1) {
		CLOSE_GAP(map->first_keys, index, map->leaf_count);
		CLOSE_GAP(map->leaves, index, map->leaf_count);
		map->leaf_count--;
		free(leaf);
	}
	map->first_keys[0] = 0;
}
