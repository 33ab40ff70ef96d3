#include "omp/llvm/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "omp/llvm/report.h"

struct mapping *offload_table_find(const struct mapping_table *table, uintptr_t begin, size_t size)
{
	struct mapping *mapping = femur_ordered_at_most(&table->mappings, begin).value;

	if (mapping && (begin < mapping->end || (!size && begin <= mapping->base)))
		return mapping;
	mapping = femur_ordered_above(&table->mappings, begin).value;
	return mapping && (size ? mapping->begin - begin < size : begin >= mapping->base) ? mapping
											  : NULL;
}

struct mapping *offload_table_add(struct mapping_table *table, struct mapping model)
{
	struct mapping *mapping = malloc(sizeof(*mapping));

	if (!mapping || !femur_ordered_set_range(&table->mappings, model.begin,
						 model.end - model.begin, mapping)) {
		free(mapping);
		return NULL;
	}
	*mapping = model;
	return mapping;
}

void offload_table_remove(struct mapping_table *table, struct mapping *mapping)
{
	uintptr_t pointer;

	while ((pointer = femur_ordered_at_most(&table->attachments, mapping->end - 1).key) >=
	       mapping->begin)
		femur_ordered_remove(&table->attachments, pointer);
	femur_ordered_remove(&table->mappings, mapping->begin);
	femur_fence_release(mapping->last_upload);
	free(mapping);
}

void offload_table_print(const struct mapping_table *table, int device_number)
{
	struct femur_pair pair = { 0 };

	femur_warn("device %d has these mappings:", device_number);
	while ((pair = femur_ordered_above(&table->mappings, pair.key)).key) {
		const struct mapping *mapping = pair.value;
		char count[24] = "permanent";

		if (mapping->references != PERMANENT)
			snprintf(count, sizeof(count), "%" PRIu64,
				 mapping->references + mapping->hold_references);
		femur_warn("  %zu bytes at %p, on the device at %p, references: %s, %s",
			   mapping->end - mapping->begin, (void *)mapping->begin,
			   (void *)mapping->device, count,
			   offload_describe_item(mapping->name).text);
	}
}
