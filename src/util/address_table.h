/*
 * A hash table from addresses to pointers. Readers need no lock, but writers must exclude each
 * other.
 */
#ifndef FEMUR_UTIL_ADDRESS_TABLE_H
#define FEMUR_UTIL_ADDRESS_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/compiler.h"

/* A slot with a key and no value is a removed entry, which searches must pass. */
struct femur_address_slot {
	const void *_Atomic key;
	void *_Atomic value;
};

struct femur_address_slots {
	size_t mask;
	/* Readers may still be in the arrays that this one replaced, so none is freed. */
	struct femur_address_slots *previous;
	struct femur_address_slot slot[];
};

/* A table that is all zeros is empty. */
struct femur_address_table {
	struct femur_address_slots *_Atomic slots;
	size_t keys;
};

/* Returns the slot that holds `key`, or else the empty slot at which the search for it ends. */
static inline struct femur_address_slot *femur_address_probe(struct femur_address_slots *slots,
							     const void *key, bool *out_found)
{
	for (size_t i = (uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
		struct femur_address_slot *slot = &slots->slot[i & slots->mask];
		const void *seen = atomic_load_explicit(&slot->key, memory_order_acquire);

		*out_found = seen == key;
		if (*out_found || !seen)
			return slot;
	}
}

static inline void *femur_address_table_get(struct femur_address_table *table, const void *key)
{
	struct femur_address_slots *slots =
		atomic_load_explicit(&table->slots, memory_order_acquire);
	bool found = false;
	struct femur_address_slot *slot =
		slots && key ? femur_address_probe(slots, key, &found) : 0;

	return found ? atomic_load_explicit(&slot->value, memory_order_acquire) : NULL;
}

/* A NULL value removes the entry. Returns false if memory ran out. */
FEMUR_API bool femur_address_table_set(struct femur_address_table *table, const void *key,
				       void *value);

#endif
