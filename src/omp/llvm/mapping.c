/*
 * A construct changes the table in one step, under the lock, and notes the copies that follow from
 * that. It makes them outside the lock, while the mappings concerned are marked busy. A construct
 * that would meet a busy mapping waits before it starts, so each appears atomic to the others.
 */
#include "omp/llvm/mapping.h"

#include <string.h>

#include "memory/memory.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"
#include "tool/tool.h"

/* No member of a struct needs more alignment than this, and the device's copy has to keep it. */
#define MEMBER_ALIGNMENT 16
#define RESULT_BUFFER_BYTES KIB(64)
#define RESULT_ALIGNMENT 64

struct step {
	enum {
		COPY_IN,
		COPY_OUT,
		SET_DEVICE_POINTER,
		SET_HOST_POINTER,
		REMOVE
	} kind;
	struct mapping *mapping;
	uintptr_t host;
	uintptr_t amount; /* The size of a copy, or the value for a pointer. */
};

struct construct {
	struct offload_context *context;
	struct mapping_table *table;
	uint64_t id;
	FEMUR_VECTOR(struct step) steps;
};

static bool touches_busy_mapping(const struct mapping_table *table, const offload_items *items)
{
	for (const struct item *item = items->items; item < items->items + items->count; item++) {
		const struct mapping *object = offload_table_find(table, item->begin, item->size);
		const struct mapping *pointer = item->type & (MAP_POINTER_AND_OBJECT | MAP_ATTACH)
							? offload_table_find(table, item->base, 1)
							: NULL;

		if ((object && object->busy) || (pointer && pointer->busy))
			return true;
	}
	return false;
}

static struct construct begin(struct offload_context *context, const offload_items *items)
{
	struct mapping_table *table = &context->device->table;

	femur_mutex_lock(&table->lock);
	while (table->busy_constructs && touches_busy_mapping(table, items))
		pthread_cond_wait(&table->not_busy, &table->lock.mutex);
	return (struct construct){ .context = context, .table = table, .id = ++table->constructs };
}

static void plan(struct construct *construct, struct step step)
{
	step.mapping->busy = true;
	if (!FEMUR_PUSH(construct->steps, step))
		offload_check(construct->context->where, FEMUR_NO_MEMORY, "mapping");
}

/* Plans a copy of the part of the item that is mapped. Attached pointers keep their values. */
static void plan_copy(struct construct *construct, struct mapping *mapping, const struct item *item,
		      bool to_device)
{
	const uintptr_t first = MAX(item->begin, mapping->begin);
	const uintptr_t end = MIN(item->begin + item->size, mapping->end);
	struct femur_pair pointer = { .key = first - 1 };

	if (first >= end || mapping_is_in_place(mapping))
		return;
	OFFLOAD_INFO(INFO_TRANSFER, "device %d: copying %zu bytes of %s %s the device",
		     construct->context->device->number, end - first,
		     offload_describe_item(item->name).text, to_device ? "to" : "from");
	plan(construct,
	     (struct step){ to_device ? COPY_IN : COPY_OUT, mapping, first, end - first });
	while ((pointer = femur_ordered_above(&construct->table->attachments, pointer.key)).key &&
	       pointer.key < end) {
		if (!to_device)
			memcpy(&pointer.value, (void *)pointer.key, sizeof(pointer.value));
		plan(construct, (struct step){ to_device ? SET_DEVICE_POINTER : SET_HOST_POINTER,
					       mapping, pointer.key, (uintptr_t)pointer.value });
	}
}

static void perform_step(const struct offload_context *context, const struct step *step)
{
	char *device = mapping_translate(step->mapping, step->host), *host = (char *)step->host;

	switch (step->kind) {
	case COPY_IN:
		offload_data_upload(context, device, host, step->amount);
		break;
	case COPY_OUT:
		if (context->has_read_ahead && step->mapping->read_ahead)
			memcpy(host,
			       step->mapping->read_ahead + (step->host - step->mapping->begin),
			       step->amount);
		else
			offload_data_download(context, host, device, step->amount);
		break;
	case SET_DEVICE_POINTER:
		offload_data_upload(context, device, &step->amount, sizeof(step->amount));
		break;
	case SET_HOST_POINTER:
		memcpy(host, &step->amount, sizeof(step->amount));
		break;
	case REMOVE:
		break;
	}
}

static void remove_mapping(struct construct *construct, struct mapping *mapping)
{
	struct offload_device *device = construct->context->device;

	OFFLOAD_INFO(INFO_MAPPING_CHANGED, "device %d: unmapped %zu bytes at %p, %s",
		     device->number, mapping->end - mapping->begin, (void *)mapping->begin,
		     offload_describe_item(mapping->name).text);
	if (!mapping_is_in_place(mapping))
		offload_data_free(construct->context, mapping->device - mapping->padding);
	offload_table_remove(construct->table, mapping);
}

/* Performs the planned steps, and releases the table's lock. */
static void end(struct construct *construct)
{
	struct mapping_table *table = construct->table;
	struct offload_context *context = construct->context;
	const struct step *steps = construct->steps.items;
	const struct step *last = steps ? steps + construct->steps.count : NULL;
	struct femur_fence *last_upload = NULL;

	if (steps) {
		table->busy_constructs++;
		femur_mutex_unlock(&table->lock);
		for (const struct step *step = steps; step < last; step++) {
			context->fence_follows = step + 1 == last;
			perform_step(context, step);
		}
		context->fence_follows = false;
		offload_check(context->where, femur_stream_fence(context->stream, &last_upload),
			      "copying mapped data");
		femur_mutex_lock(&table->lock);
		table->busy_constructs--;
		pthread_cond_broadcast(&table->not_busy);
	}
	/* Removals were planned last. */
	for (const struct step *step = steps; step != last; step++) {
		step->mapping->busy = false;
		femur_fence_release(step->mapping->last_upload);
		step->mapping->last_upload = femur_fence_retain(last_upload);
		if (step->kind == REMOVE)
			remove_mapping(construct, step->mapping);
	}
	if (unlikely(offload_info_flags & INFO_TABLE))
		offload_table_print(table, context->device->number);
	femur_mutex_unlock(&table->lock);
	femur_fence_release(last_upload);
	free(construct->steps.items);
}

/*
 * Finds a mapping, and makes our stream wait for the copies to it that other streams have queued.
 */
static struct mapping *find(struct construct *construct, uintptr_t address, size_t size)
{
	struct mapping *mapping = offload_table_find(construct->table, address, size);

	if (mapping && mapping->last_upload)
		offload_check(construct->context->where,
			      femur_stream_await(construct->context->stream, mapping->last_upload),
			      "waiting for mapped data");
	return mapping;
}

static bool shares_host_memory(const struct construct *construct)
{
	return offload_settings.unified_memory || construct->context->device->zero_copy;
}

/* Returns the item's mapping, or NULL. Only an implicit item may be mapped in part. */
static struct mapping *find_whole(struct construct *construct, const struct item *item)
{
	if (item->type & MAP_ATTACH)
		return NULL;

	struct mapping *mapping = find(construct, item->begin, item->size);

	if (mapping &&
	    (item->type & MAP_IMPLICIT || mapping_contains(mapping, item->begin, item->size)))
		return mapping;
	if (item->type & MAP_PRESENT && !shares_host_memory(construct))
		offload_terminate(
			construct->context->where,
			"%s, %zu bytes at %p, has the present modifier, but is %s device %d",
			offload_describe_item(item->name).text, item->size, (void *)item->begin,
			mapping ? "only in part on" : "not on", construct->context->device->number);
	return NULL;
}

static uint64_t *counter_for(struct mapping *mapping, const struct item *item)
{
	return item->type & MAP_HOLD ? &mapping->hold_references : &mapping->references;
}

/* `base` is the value of the item's base pointer, or the address of its base array or struct. */
static struct mapping *create(struct construct *construct, const struct item *item, uintptr_t base,
			      bool has_members)
{
	struct offload_context *context = construct->context;
	const struct mapping *other = offload_table_find(construct->table, item->begin, item->size);
	const bool in_place = context->device->zero_copy;
	const uint8_t padding = has_members && !in_place ? item->begin % MEMBER_ALIGNMENT : 0;
	char *block = (char *)item->begin;

	/* LLVM's runtime records nothing in zero-copy mode, so programs get away with both. */
	if (in_place && (!item->begin || (other && mapping_is_in_place(other))))
		return NULL;
	if (other)
		offload_terminate(
			context->where,
			"%s, %zu bytes at %p, overlaps the mapping of %s, %zu bytes at %p, "
			"and a mapping cannot be extended",
			offload_describe_item(item->name).text, item->size, (void *)item->begin,
			offload_describe_item(other->name).text, other->end - other->begin,
			(void *)other->begin);
	if (!item->begin)
		offload_terminate(context->where, "%s, %zu bytes, is at a null pointer",
				  offload_describe_item(item->name).text, item->size);

	struct mapping *mapping =
		!in_place && offload_data_allocate(context, block, padding + item->size, &block)
			? NULL
			: offload_table_add(construct->table,
					    (struct mapping){ .begin = item->begin,
							      .end = item->begin + item->size,
							      .base = base,
							      .device = block + padding,
							      .padding = padding,
							      .created_by = construct->id,
							      .name = item->name });

	if (!mapping)
		offload_terminate(context->where, "device %d has no room for the %zu bytes of %s",
				  context->device->number, item->size,
				  offload_describe_item(item->name).text);
	if (!in_place)
		FEMUR_NOTIFY(memory_allocate, mapping->device, item->size, FEMUR_TOOL_MAPPED_MEMORY,
			     offload_describe_item(item->name).text, context->device->gpu->ordinal);
	OFFLOAD_INFO(INFO_MAPPING_CHANGED, "device %d: mapped %zu bytes at %p to %p, %s",
		     context->device->number, item->size, (void *)item->begin,
		     (void *)mapping->device, offload_describe_item(item->name).text);
	return mapping;
}

/* If the pointer at `address` is itself mapped, gives its copy on the device that value. */
static void attach(struct construct *construct, uintptr_t address, char *value)
{
	struct femur_ordered *attachments = &construct->table->attachments;
	struct mapping *holder = find(construct, address, sizeof(value));
	struct femur_pair known = femur_ordered_at_most(attachments, address);

	if (!holder || !mapping_contains(holder, address, sizeof(value)) ||
	    mapping_is_in_place(holder) || (known.key == address && known.value == value))
		return;
	if (!femur_ordered_set(attachments, address, value))
		offload_check(construct->context->where, FEMUR_NO_MEMORY, "attaching a pointer");
	plan(construct, (struct step){ SET_DEVICE_POINTER, holder, address, (uintptr_t)value });
}

/* A pointer is attached if the construct has created its mapping or that of its target. */
static void attach_item(struct construct *construct, const struct item *item)
{
	struct mapping *holder = find(construct, item->base, item->pointer_bytes);
	const struct mapping *target = find(construct, item->begin, 0);
	const bool always = item->type & MAP_ALWAYS || offload_settings.always_attach;
	char *value;

	if (!holder || !mapping_contains(holder, item->base, item->pointer_bytes))
		return;
	if (target ? !always && holder->created_by != construct->id &&
			     target->created_by != construct->id
		   : !shares_host_memory(construct))
		return;
	memcpy(&value, (void *)item->base, sizeof(value));
	attach(construct, item->base, target ? mapping_translate(target, (uintptr_t)value) : value);
	/* The bounds in a Fortran descriptor follow its address. */
	if (item->pointer_bytes > sizeof(value))
		plan_copy(construct, holder,
			  &(struct item){ .begin = item->base + sizeof(value),
					  .size = item->pointer_bytes - sizeof(value),
					  .name = item->name },
			  true);
}

static void map_item(struct construct *construct, const struct item *item, bool has_members)
{
	struct mapping *mapping = find_whole(construct, item);
	uintptr_t base = item->base;

	if (item->type & MAP_POINTER_AND_OBJECT)
		memcpy(&base, (void *)item->base, sizeof(base));
	if (mapping)
		OFFLOAD_INFO(INFO_MAPPING_FOUND, "device %d: %s is present already",
			     construct->context->device->number,
			     offload_describe_item(item->name).text);
	else if (item->size && (!offload_settings.unified_memory || item->type & MAP_CLOSE))
		mapping = create(construct, item, base, has_members);

	if (mapping && mapping->counted_by != construct->id && mapping->references != PERMANENT) {
		mapping->counted_by = construct->id;
		mapping->read_ahead = NULL;
		++*counter_for(mapping, item);
	}
	if (mapping && item->type & MAP_TO &&
	    (mapping->created_by == construct->id || item->type & MAP_ALWAYS))
		plan_copy(construct, mapping, item, true);

	/* A pointer to storage that is not mapped keeps its value. */
	char *device_base = mapping ? mapping_translate(mapping, base) : (char *)base;

	if (item->result)
		*item->result = mapping || !(item->type & MAP_NULL_IF_ABSENT) ||
						shares_host_memory(construct)
					? device_base
					: (char *)(base - item->begin);
	if (item->type & MAP_POINTER_AND_OBJECT)
		attach(construct, item->base, device_base);
}

void offload_map(struct offload_context *context, const offload_items *items)
{
	if (!items->count)
		return;

	struct construct construct = begin(context, items);

	for (size_t i = 0; i < items->count; i++) {
		const struct item *item = &items->items[i];

		if (!(item->type & MAP_ATTACH))
			map_item(&construct, item,
				 i + 1 < items->count && MAP_PARENT(item[1].type) >= 0);
	}
	for (size_t i = 0; i < items->count; i++) {
		if (items->items[i].type & MAP_ATTACH)
			attach_item(&construct, &items->items[i]);
	}
	end(&construct);
}

/* Returns NULL if the stream is shared, or memory ran out. */
static char *result_buffer(const struct offload_context *context)
{
	struct offload_device *device = context->device;
	struct femur_allocation *memory;

	if (context->stream_index == OFFLOAD_SHARED_STREAM)
		return NULL;

	char **buffer = &device->result_buffers[context->stream_index];

	if (!*buffer && !femur_memory_allocate(device->gpu, FEMUR_MEMORY_HOST, FEMUR_OWNER_RUNTIME,
					       RESULT_BUFFER_BYTES, &memory))
		*buffer = memory->base;
	return *buffer;
}

/* Tools are to see each copy where the specification has it, so with one there is no reading ahead.
 */
void offload_read_ahead(struct offload_context *context, const offload_items *items,
			struct offload_results *out_results)
{
	struct mapping_table *table = &context->device->table;
	size_t used = 0;
	char *buffer;

	if (!items->count || femur_any_tool() || offload_observed ||
	    !(buffer = result_buffer(context)))
		return;
	femur_mutex_lock(&table->lock);
	for (size_t i = 0; i < items->count && out_results->count < COUNT_OF(out_results->copies);
	     i++) {
		const struct item *item = &items->items[i];
		struct mapping *mapping =
			item->type & MAP_FROM && item->size
				? offload_table_find(table, item->begin, item->size)
				: NULL;
		const size_t size = mapping ? mapping->end - mapping->begin : 0;

		if (!mapping || mapping->references != 1 || mapping->hold_references ||
		    mapping->counted_by != mapping->created_by || mapping->read_ahead ||
		    mapping_is_in_place(mapping) || size > RESULT_BUFFER_BYTES - used)
			continue;
		mapping->read_ahead = buffer + used;
		out_results->copies[out_results->count++] =
			(__typeof__(*out_results->copies)){ buffer + used, mapping->device, size };
		used += ROUND_UP(size, RESULT_ALIGNMENT);
	}
	femur_mutex_unlock(&table->lock);
	context->has_read_ahead = used;
}

static bool is_unreferenced(const struct mapping *mapping)
{
	return !mapping->references && !mapping->hold_references;
}

void offload_unmap(struct offload_context *context, const offload_items *items)
{
	if (!items->count)
		return;

	struct construct construct = begin(context, items);
	const struct item *const first = items->items, *const last = first + items->count;
	struct mapping *mapping;

	/*
	 * All counts change before any copy, since any item is copied back if its mapping ends
	 * here.
	 */
	for (const struct item *item = first; item < last; item++) {
		mapping = find_whole(&construct, item);
		if (!mapping || mapping->references == PERMANENT)
			continue;

		uint64_t *count = counter_for(mapping, item);

		if (item->type & MAP_DELETE)
			*count = 0;
		else if (mapping->counted_by != construct.id && *count)
			--*count;
		mapping->counted_by = construct.id;
	}
	for (const struct item *item = first; item < last; item++) {
		if (item->type & MAP_FROM && (mapping = find_whole(&construct, item)) &&
		    (is_unreferenced(mapping) || item->type & MAP_ALWAYS))
			plan_copy(&construct, mapping, item, false);
	}
	for (const struct item *item = first; item < last; item++) {
		mapping = offload_table_find(construct.table, item->begin, item->size);
		if (mapping && is_unreferenced(mapping) && mapping->counted_by == construct.id) {
			mapping->counted_by = 0;
			plan(&construct, (struct step){ .kind = REMOVE, .mapping = mapping });
		}
	}
	end(&construct);
}

void offload_update(struct offload_context *context, const offload_items *items)
{
	struct construct construct = begin(context, items);

	for (const struct item *item = items->items; item < items->items + items->count; item++) {
		struct mapping *mapping = find_whole(&construct, item);

		if (mapping && item->type & (MAP_TO | MAP_FROM))
			plan_copy(&construct, mapping, item, item->type & MAP_TO);
	}
	end(&construct);
}

char *offload_translate(struct offload_device *device, const void *begin, size_t size)
{
	femur_mutex_lock(&device->table.lock);

	const struct mapping *mapping = offload_table_find(&device->table, (uintptr_t)begin, size);
	char *address = mapping ? mapping_translate(mapping, (uintptr_t)begin) : NULL;

	femur_mutex_unlock(&device->table.lock);
	return address;
}
