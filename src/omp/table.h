/* A device data environment: which host storage has a copy on the device, and where. */
#ifndef FEMUR_OMP_TABLE_H
#define FEMUR_OMP_TABLE_H

#include "queue/fence.h"
#include "util/ordered.h"

/* The reference count of declare target variables and of associations. */
#define PERMANENT UINT64_MAX

struct mapping {
	uintptr_t begin, end;
	char *device;	/* Corresponds to `begin`. */
	uintptr_t base; /* Of the array or struct; pointers from there on lead here too. */
	uint64_t references, holds;
	/* The construct that made it, and the last that counted it: each counts it once. */
	uint64_t made_by, counted_by;
	/* A construct is copying it outside the lock; others wait for `table.settled`. */
	bool busy;
	bool associated;
	uint8_t padding;	     /* Its block starts this far before `device`. */
	struct femur_fence *arrival; /* After the last copy to the device. */
	const char *name;
};

struct mapping_table {
	struct femur_mutex lock;
	struct femur_ordered mappings;
	/* From a pointer's host address to its value on the device. */
	struct femur_ordered attachments;
	pthread_cond_t settled;
	size_t busy_constructs;
	uint64_t constructs;
};

/* All of these need the lock. */

/*
 * A mapping that overlaps the range: the one that holds `begin`, or else the next. For a size of 0,
 * the one that a pointer with this value refers to.
 */
struct mapping *offload_table_find(const struct mapping_table *table, uintptr_t begin, size_t size);
/* Adds a copy of `model`. NULL if memory ran out. */
struct mapping *offload_table_add(struct mapping_table *table, struct mapping model);
/* Frees the record, and forgets the pointers attached within it. */
void offload_table_remove(struct mapping_table *table, struct mapping *mapping);
void offload_table_print(const struct mapping_table *table, int device_number);

static inline bool mapping_contains(const struct mapping *mapping, uintptr_t begin, size_t size)
{
	return !size || (begin >= mapping->begin && size <= mapping->end - begin);
}

static inline char *mapping_translate(const struct mapping *mapping, uintptr_t address)
{
	return (char *)((uintptr_t)mapping->device + (address - mapping->begin));
}

#endif
