#include "util/ordered.h"

#include <stdlib.h>
#include <string.h>

#define NODE_KEYS 64
/* Up to this many children of a node are assumed to be in the CPU's cache. */
#define CACHED_CHILDREN 16

/*
 * A node of the tree. In an inner node each value is a child, and its key is the least key in that
 * child. Nodes are never merged, and only the root can be empty.
 */
struct femur_tree {
	size_t count;
	uintptr_t keys[NODE_KEYS];
	size_t sizes[NODE_KEYS];
	void *values[NODE_KEYS];
};

/*
 * Counts the keys that are at most `key`. It does not branch on keys, which would be mispredicted.
 */
static inline size_t rank(const struct femur_tree *node, uintptr_t key)
{
	const uintptr_t *low = node->keys;
	size_t count = node->count;

	if (!count)
		return 0;
	for (; count > 1; count -= count / 2)
		low += low[count / 2] <= key ? count / 2 : 0;
	return low - node->keys + (*low <= key);
}

/* Returns the index of the child that holds `key`. A key below all others belongs in the first. */
static inline size_t child_for(const struct femur_tree *node, uintptr_t key)
{
	const size_t position = rank(node, key);

	return position - (position > 0);
}

static inline struct femur_tree *descend(const struct femur_tree *node, size_t index)
{
	struct femur_tree *child = node->values[index];

	/*
	 * Without a prefetch, the binary search would miss these cache lines one after the other.
	 */
	if (node->count > CACHED_CHILDREN) {
#pragma GCC unroll 9
		for (size_t at = 0; at < offsetof(struct femur_tree, sizes); at += 64)
			__builtin_prefetch((const char *)child + at);
	}
	return child;
}

/* Returns the leaf with the greatest key that is at most `key`, or NULL. */
static inline const struct femur_tree *find(const struct femur_ordered *map, uintptr_t key,
					    size_t *out_index)
{
	const struct femur_tree *node = map->root;

	if (!node)
		return NULL;
	for (unsigned level = map->height; level; level--)
		node = descend(node, child_for(node, key));

	const size_t position = rank(node, key);

	*out_index = position - 1;
	return position ? node : NULL;
}

struct femur_pair femur_ordered_at_most(const struct femur_ordered *map, uintptr_t key)
{
	size_t index;
	const struct femur_tree *leaf = find(map, key, &index);

	return leaf ? (struct femur_pair){ leaf->keys[index], leaf->values[index] }
		    : (struct femur_pair){ 0 };
}

bool femur_ordered_covers(const struct femur_ordered *map, uintptr_t address)
{
	size_t index;
	const struct femur_tree *leaf = find(map, address, &index);

	return leaf && address - leaf->keys[index] < leaf->sizes[index];
}

struct femur_pair femur_ordered_above(const struct femur_ordered *map, uintptr_t key)
{
	const struct femur_tree *node = map->root;
	uintptr_t next = 0;

	for (unsigned level = map->height; node; level--) {
		const size_t position = rank(node, key);

		if (position < node->count)
			next = node->keys[position];
		node = level && position ? node->values[position - 1] : NULL;
	}
	return next ? femur_ordered_at_most(map, next) : (struct femur_pair){ 0 };
}

/* Moves the entries of `from`, from index `first` on, to `position` in `to`. */
static inline void move_tail(struct femur_tree *to, size_t position, struct femur_tree *from,
			     size_t first)
{
	const size_t count = from->count - first;

	if (count) {
		memmove(to->keys + position, from->keys + first, count * sizeof(*to->keys));
		memmove(to->sizes + position, from->sizes + first, count * sizeof(*to->sizes));
		memmove(to->values + position, from->values + first, count * sizeof(*to->values));
	}
	from->count = first;
	to->count = position + count;
}

static void set_entry(struct femur_tree *node, size_t position, uintptr_t key, size_t size,
		      void *value)
{
	node->keys[position] = key;
	node->sizes[position] = size;
	node->values[position] = value;
}

/* Inserts or replaces the entry. Returns false if the key is new and its leaf is full. */
static bool put(struct femur_tree *node, unsigned level, uintptr_t key, size_t size, void *value)
{
	if (level) {
		const size_t index = child_for(node, key);

		if (!put(descend(node, index), level - 1, key, size, value))
			return false;
		node->keys[index] = MIN(node->keys[index], key);
		return true;
	}

	size_t position = rank(node, key);

	if (position && node->keys[position - 1] == key)
		position--;
	else if (node->count == NODE_KEYS)
		return false;
	else
		move_tail(node, position + 1, node, position);
	set_entry(node, position, key, size, value);
	return true;
}

/*
 * Splits a full child. If keys arrive in rising order, the split leaves the lower node nearly full.
 */
static bool split(struct femur_tree *parent, size_t index, bool rising)
{
	struct femur_tree *high = calloc(1, sizeof(*high));

	if (!high)
		return false;
	move_tail(high, 0, parent->values[index], rising ? NODE_KEYS - 1 : NODE_KEYS / 2);
	move_tail(parent, index + 2, parent, index + 1);
	set_entry(parent, index + 1, high->keys[0], 0, high);
	return true;
}

static bool add_root(struct femur_ordered *map)
{
	struct femur_tree *root = calloc(1, sizeof(*root));

	if (!root)
		return false;
	if (map->root)
		set_entry(root, root->count++, map->root->keys[0], 0, map->root);
	map->height = map->root ? map->height + 1 : 0;
	map->root = root;
	return true;
}

/*
 * Splits every full node on the path to the key. A failure leaves the map's entries as they were.
 */
static bool make_room(struct femur_ordered *map, uintptr_t key)
{
	const bool rising = !femur_ordered_above(map, key).key;

	if ((!map->root || map->root->count == NODE_KEYS) && !add_root(map))
		return false;

	struct femur_tree *node = map->root;

	for (unsigned level = map->height; level; level--) {
		const size_t index = child_for(node, key);
		const struct femur_tree *child = node->values[index];

		if (child->count == NODE_KEYS && !split(node, index, rising))
			return false;
		node = node->values[child_for(node, key)];
	}
	return true;
}

bool femur_ordered_set_range(struct femur_ordered *map, uintptr_t key, size_t size, void *value)
{
	return (map->root && put(map->root, map->height, key, size, value)) ||
	       (make_room(map, key) && put(map->root, map->height, key, size, value));
}

static void erase(struct femur_tree *node, unsigned level, uintptr_t key)
{
	const size_t index = child_for(node, key);

	if (level) {
		struct femur_tree *child = descend(node, index);

		erase(child, level - 1, key);
		if (child->count) {
			node->keys[index] = child->keys[0];
			return;
		}
		free(child);
	}
	move_tail(node, index, node, index + 1);
}

void femur_ordered_remove(struct femur_ordered *map, uintptr_t key)
{
	erase(map->root, map->height, key);
	for (; map->height && map->root->count == 1; map->height--) {
		struct femur_tree *root = map->root;

		map->root = root->values[0];
		free(root);
	}
}
