/* A device data environment: which host storage has a copy on the device, and where. */
#ifndef FEMUR_OMP_LLVM_TABLE_H
#define FEMUR_OMP_LLVM_TABLE_H

#include "queue/fence.h"
#include "util/ordered.h"

/* The reference count of declare target variables and of associations. */
#define PERMANENT UINT64_MAX

struct mapping {
	uintptr_t begin, end;
	char *device;	/* The device's address for `begin`. */
	uintptr_t base; /* The start of the array or struct. Pointers from there on match too. */
	/* The second counts only the clauses with the ompx_hold modifier. */
	uint64_t references, hold_references;
	/* The ids of the construct that created it, and of the last that changed its count. */
	uint64_t created_by, counted_by;
	/* A construct is copying it outside the lock; others wait for `table.not_busy`. */
	bool busy;
	bool associated;
	uint8_t padding;		 /* Its block starts this far before `device`. */
	struct femur_fence *last_upload; /* It follows the last copy to the device. */
	/* The one region that uses the mapping is copying it here, behind its kernel; or NULL. */
	const char *read_ahead;
	const char *name;
};

struct mapping_table {
	struct femur_mutex lock;
	struct femur_ordered mappings;
	/* This maps the host address of an attached pointer to its value on the device. */
	struct femur_ordered attachments;
	pthread_cond_t not_busy;
	size_t busy_constructs;
	uint64_t constructs;
};

/* The caller of each of these functions holds the table's lock. */

/*
 * Returns a mapping that overlaps the range: the one that holds `begin`, or else the next. For a
 * size of 0, it returns the one that a pointer with this value refers to.
 */
struct mapping *offload_table_find(const struct mapping_table *table, uintptr_t begin, size_t size);
/* Adds a copy of `model`. Returns NULL if memory ran out. */
struct mapping *offload_table_add(struct mapping_table *table, struct mapping model);
/* Frees the record, and forgets the pointers attached within it. */
void offload_table_remove(struct mapping_table *table, struct mapping *mapping);
void offload_table_print(const struct mapping_table *table, int device_number);

/* In zero-copy mode, a mapping may be the host's own storage. */
static inline bool mapping_is_in_place(const struct mapping *mapping)
{
	return (uintptr_t)mapping->device == mapping->begin;
}

static inline bool mapping_contains(const struct mapping *mapping, uintptr_t begin, size_t size)
{
	return !size || (begin >= mapping->begin && size <= mapping->end - begin);
}

static inline char *mapping_translate(const struct mapping *mapping, uintptr_t address)
{
	return (char *)((uintptr_t)mapping->device + (address - mapping->begin));
}

#endif
