#include "cli/trace/map.h"

#include <err.h>
#include <search.h>
#include <stdlib.h>

#include "cli/program.h"

void *or_exit(void *memory)
{
	if (!memory)
		errx(EXIT_USAGE, "out of memory");
	return memory;
}

static int compare_keys(const void *left, const void *right)
{
	const struct key *a = left, *b = right;

	if (a->major != b->major)
		return a->major < b->major ? -1 : 1;
	return (a->minor > b->minor) - (a->minor < b->minor);
}

void *map_find(const struct map *map, struct key key)
{
	void **node = tfind(&key, &map->root, compare_keys);

	return node ? *node : NULL;
}

void *map_get(struct map *map, struct key key, size_t bytes)
{
	struct key *entry = map_find(map, key);

	if (!entry) {
		entry = or_exit(calloc(1, bytes));
		*entry = key;
		or_exit(tsearch(entry, &map->root, compare_keys));
		map->count++;
	}
	return entry;
}

void map_remove(struct map *map, void *entry)
{
	tdelete(entry, &map->root, compare_keys);
	map->count--;
	free(entry);
}

static void append(const void *node, VISIT visit, void *data)
{
	void ***end = data;

	if (visit == postorder || visit == leaf)
		*(*end)++ = *(void *const *)node;
}

void **map_sorted(const struct map *map, int (*compare)(const void *, const void *))
{
	void **entries = or_exit(calloc(map->count + 1, sizeof(*entries))), **end = entries;

	twalk_r(map->root, append, &end);
	if (compare)
		qsort(entries, map->count, sizeof(*entries), compare);
	return entries;
}
