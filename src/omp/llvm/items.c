#include "omp/llvm/items.h"

#include "omp/llvm/report.h"

/* A mapper function appends to this list. It numbers its items from the start of its own output. */
struct mapper_output {
	offload_items *items;
	size_t first;
};

static void add(offload_items *items, struct item item)
{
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

	add(output->items,
	    (struct item){ (uintptr_t)base, (uintptr_t)begin, size, type, name, NULL });
}

/*
 * Adds the contiguous ranges of a strided section. Clang gives a dimension's offset in elements but
 * only its stride in bytes, so an offset is exact in the last dimension, and where the step is 1.
 */
static void add_strided_ranges(offload_items *items, size_t first, struct item run,
			       const struct dimension *dimension, size_t dimensions)
{
	if (dimensions == 1) {
		struct item *last = items->count > first ? &items->items[items->count - 1] : NULL;

		run.size = dimension->count * dimension->stride_bytes;
		if (last && last->begin + last->size == run.begin)
			last->size += run.size;
		else
			add(items, run);
		return;
	}
	run.begin += dimension->offset * dimension[dimensions == 2].stride_bytes;
	for (uint64_t i = 0; i < dimension->count; i++, run.begin += dimension->stride_bytes)
		add_strided_ranges(items, first, run, dimension + 1, dimensions - 1);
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
		if (item.type & (MAP_LITERAL | MAP_PRIVATE))
			continue;
		if (clauses->sizes[i] < 0)
			offload_terminate(where, "%s has a negative length",
					  offload_describe_item(item.name).text);
		if (clauses->mappers && clauses->mappers[i]) {
			clauses->mappers[i](&(struct mapper_output){ out_items, out_items->count },
					    clauses->bases[i], clauses->begins[i], item.size,
					    item.type, item.name);
		} else if (item.type & MAP_STRIDED) {
			item.begin = item.base;
			add_strided_ranges(out_items, out_items->count, item, clauses->begins[i],
					   item.size);
		} else {
			add(out_items, item);
		}
	}
}
