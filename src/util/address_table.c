#include "util/address_table.h"

#include <stdlib.h>

#define FIRST_CAPACITY 64

static void put(struct femur_address_table *table, struct femur_address_slot *slot, const void *key,
		void *value)
{
	atomic_store_explicit(&slot->value, value, memory_order_relaxed);
	atomic_store_explicit(&slot->key, key, memory_order_release);
	table->keys++;
}

/*
 * Doubles the table. The old arrays are never freed, but together they stay smaller than the new
 * one.
 */
static bool grow(struct femur_address_table *table)
{
	struct femur_address_slots *old = table->slots;
	size_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
	struct femur_address_slots *slots =
		calloc(1, sizeof(*slots) + capacity * sizeof(slots->slot[0]));
	bool found;

	if (!slots)
		return false;
	slots->mask = capacity - 1;
	slots->previous = old;
	table->keys = 0;
	for (size_t i = 0; old && i <= old->mask; i++) {
		const void *key = old->slot[i].key;
		void *value = old->slot[i].value;

		if (value)
			put(table, femur_address_probe(slots, key, &found), key, value);
	}
	table->slots = slots;
	return true;
}

bool femur_address_table_set(struct femur_address_table *table, const void *key, void *value)
{
	bool found;

	if (value && (!table->slots || 2 * table->keys > table->slots->mask) && !grow(table))
		return false;
	if (!table->slots)
		return true;

	struct femur_address_slot *slot = femur_address_probe(table->slots, key, &found);

	if (found)
		slot->value = value;
	else if (value)
		put(table, slot, key, value);
	return true;
}
