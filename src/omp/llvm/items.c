#include "omp/llvm/items.h"

#include <inttypes.h>

#include "omp/llvm/report.h"
#include "omp/llvm/strides.h"

/* A mapper function appends to this list. It numbers its items from the start of its own output. */
struct mapper_output {
	offload_items *items;
	size_t first;
};

static void check_type(const struct source_location *where, int64_t type, const char *name)
{
	if (unlikely(type & MAP_UNKNOWN_BITS))
		offload_terminate(where,
				  "%s has the map type %#" PRIx64 ", which Femur does not know",
				  offload_describe_item(name).text, type & MAP_UNKNOWN_BITS);
}

static void add(offload_items *items, struct item item)
{
	if (item.type & MAP_ATTACH) {
		item.pointer_bytes = item.size;
		item.size = 0;
	}
	if (!FEMUR_PUSH(*items, item))
		offload_check(NULL, FEMUR_NO_MEMORY, "reading map clauses");
}

int64_t __tgt_mapper_num_components(void *list)
{
	const struct mapper_output *output = list;

	return output->items->count - output->first;
}

void __tgt_push_mapper_component(void *list, void *base, void *begin, int64_t size, int64_t type,
				 const char *name)
{
	const struct mapper_output *output = list;

	check_type(NULL, type, name);
	add(output->items,
	    (struct item){ (uintptr_t)base, (uintptr_t)begin, size, type, .name = name });
}

/* Adds the contiguous ranges of a section, from the dimension `depth` inward. */
static void add_ranges(offload_items *items, size_t first, struct item run,
		       const struct section *section, int depth)
{
	const struct dimension *dimension = &section->dimensions[depth];

	if (depth == section->dimension_count) {
		struct item *last = items->count > first ? &items->items[items->count - 1] : NULL;

		if (items->count > first && last->begin + last->size == run.begin)
			last->size += run.size;
		else
			add(items, run);
		return;
	}
	if (depth + 1 == section->dimension_count && dimension->stride_bytes == run.size) {
		run.size *= dimension->count;
		return add_ranges(items, first, run, section, depth + 1);
	}
	for (uint64_t i = 0; i < dimension->count; i++, run.begin += dimension->stride_bytes)
		add_ranges(items, first, run, section, depth + 1);
}

static void describe(const struct source_location *where, const struct item *item)
{
	static const char *const directions[] = { "alloc", "to", "from", "tofrom" };

	femur_warn("%s: %s%s: %zu bytes of %s", offload_describe_location(where).text,
		   item->type & (MAP_LITERAL | MAP_PRIVATE) ? "private"
		   : item->type & MAP_DELETE		    ? "delete"
							    : directions[item->type % 4],
		   item->type & MAP_IMPLICIT ? " (implicit)" : "", item->size,
		   offload_describe_item(item->name).text);
}

void offload_items_read(const struct source_location *where, const struct clauses *clauses,
			int count, offload_items *out_items)
{
	for (int i = 0; i < count; i++) {
		struct item item = {
			.base = (uintptr_t)clauses->bases[i],
			.begin = (uintptr_t)clauses->begins[i],
			.size = clauses->sizes[i],
			.type = clauses->types[i],
			.name = clauses->names ? clauses->names[i] : NULL,
			.result = clauses->types[i] & MAP_RETURN_PARAMETER ? &clauses->bases[i]
									   : NULL,
		};

		if (unlikely(offload_info_flags & INFO_CLAUSES))
			describe(where, &item);
		check_type(where, item.type, item.name);
		if (item.type & (MAP_LITERAL | MAP_PRIVATE))
			continue;
		if (item.name && !(item.type & MAP_STRIDED))
			offload_refuse_lost_stride(where, item.name);
		if (clauses->sizes[i] < 0)
			offload_terminate(where, "%s has a negative length",
					  offload_describe_item(item.name).text);
		if (clauses->mappers && clauses->mappers[i]) {
			if (item.type & MAP_STRIDED)
				offload_terminate(where,
						  "%s has both a mapper and a stride, which Femur "
						  "does not support",
						  offload_describe_item(item.name).text);
			clauses->mappers[i](&(struct mapper_output){ out_items, out_items->count },
					    clauses->bases[i], clauses->begins[i], item.size,
					    item.type, item.name);
		} else if (item.type & MAP_STRIDED) {
			const struct section section =
				offload_section_read(where, clauses, count, i);

			item.begin = section.first;
			item.size = section.element_bytes;
			add_ranges(out_items, out_items->count, item, &section, 0);
		} else {
			add(out_items, item);
		}
	}
}
