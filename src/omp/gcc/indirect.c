#include "omp/gcc/indirect.h"

#include <stdlib.h>

struct pair {
	uint64_t host, device;
};

/* This is struct htab of GCC's libgomp/hashtab.h, which resolves collisions by double hashing. */
struct hash_table {
	size_t size, used, deleted;
	unsigned size_index; /* The size is the largest prime below 8 << size_index. */
	_Alignas(16) struct pair slots[];
};

static size_t prime_below(size_t limit)
{
	size_t candidate = limit - 1;

	for (size_t divisor = 2; divisor * divisor <= candidate; divisor++) {
		if (candidate % divisor == 0) {
			candidate--;
			divisor = 1;
		}
	}
	return candidate;
}

static void insert(struct hash_table *table, struct pair pair)
{
	const uint32_t hash = pair.host ^ pair.host >> 32;
	size_t index = hash % table->size;

	while (table->slots[index].host)
		index = (index + 1 + hash % (table->size - 2)) % table->size;
	table->slots[index] = pair;
	table->used++;
}

static void *make_hash_table(const uint64_t *on_host, const uint64_t *on_device, size_t count,
			     size_t *out_bytes)
{
	unsigned size_index = 0;

	while ((size_t)4 << size_index <= count)
		size_index++;

	const size_t size = prime_below((size_t)8 << size_index);
	struct hash_table *table =
		calloc(1, *out_bytes = sizeof(*table) + size * sizeof(struct pair));

	if (!table)
		return NULL;
	table->size = size;
	table->size_index = size_index;
	for (size_t i = 0; i < count; i++)
		insert(table, (struct pair){ on_host[i], on_device[i] });
	return table;
}

void *gcc_indirect_table(const uint64_t *on_host, const uint64_t *on_device, size_t count,
			 bool hashed, size_t *out_bytes)
{
	if (hashed)
		return make_hash_table(on_host, on_device, count, out_bytes);

	/* A pair of zeros ends the list. */
	struct pair *list = calloc(1, *out_bytes = (count + 1) * sizeof(*list));

	for (size_t i = 0; list && i < count; i++)
		list[i] = (struct pair){ on_host[i], on_device[i] };
	return list;
}
