#include "memory/map.h"

#include <search.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static void *tree;

/* Ranges that overlap are equal, so a one-byte key finds the range around it. */
static int compare(const void *left, const void *right)
{
	const struct femur_allocation *a = left, *b = right;

	if ((uintptr_t)a->base < (uintptr_t)b->base)
		return (uintptr_t)b->base - (uintptr_t)a->base >= a->size ? -1 : 0;
	return (uintptr_t)a->base - (uintptr_t)b->base >= b->size;
}

static struct femur_allocation *find_locked(const void *pointer)
{
	struct femur_allocation key = { .base = (char *)pointer, .size = 1 };
	struct femur_allocation **node = tfind(&key, &tree, compare);

	return node ? *node : NULL;
}

struct femur_allocation *femur_map_find(const void *pointer)
{
	pthread_rwlock_rdlock(&lock);

	struct femur_allocation *allocation = find_locked(pointer);

	pthread_rwlock_unlock(&lock);
	return allocation;
}

enum femur_status femur_map_insert(struct femur_allocation *allocation)
{
	pthread_rwlock_wrlock(&lock);

	struct femur_allocation **node = tsearch(allocation, &tree, compare);
	bool inserted = node && *node == allocation;

	pthread_rwlock_unlock(&lock);
	if (!node)
		return FEMUR_NO_MEMORY;
	return inserted ? FEMUR_OK : FEMUR_BAD_VALUE;
}

struct femur_allocation *femur_map_remove(const void *base, enum femur_memory_owner owner)
{
	pthread_rwlock_wrlock(&lock);

	struct femur_allocation *allocation = find_locked(base);

	if (allocation && allocation->base == base && allocation->owner == owner)
		tdelete(allocation, &tree, compare);
	else
		allocation = NULL;
	pthread_rwlock_unlock(&lock);
	return allocation;
}

struct walk {
	void (*visit)(struct femur_allocation *allocation, void *data);
	void *data;
};

static void visit_node(const void *node, VISIT when, void *data)
{
	const struct walk *walk = data;

	if (when == postorder || when == leaf)
		walk->visit(*(struct femur_allocation *const *)node, walk->data);
}

void femur_map_walk(void (*visit)(struct femur_allocation *allocation, void *data), void *data)
{
	pthread_rwlock_rdlock(&lock);
	twalk_r(tree, visit_node, &(struct walk){ visit, data });
	pthread_rwlock_unlock(&lock);
}
