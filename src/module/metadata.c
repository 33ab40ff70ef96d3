#include "module/metadata.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "module/kernel.h"
#include "module/messagepack.h"
#include "module/target.h"

#define HIDDEN_PREFIX "hidden_"
#define ALWAYS_ZERO 0, 0
#define HIDDEN(field) \
	offsetof(struct femur_hidden, field), sizeof(((struct femur_hidden *)0)->field)

/* These are the kinds of hidden argument that Femur can supply. */
static const struct hidden_kind {
	const char *name;
	uint32_t from, size;
} hidden_kinds[] = {
	{ "block_count_x", HIDDEN(block_count[0]) },
	{ "block_count_y", HIDDEN(block_count[1]) },
	{ "block_count_z", HIDDEN(block_count[2]) },
	{ "group_size_x", HIDDEN(group_size[0]) },
	{ "group_size_y", HIDDEN(group_size[1]) },
	{ "group_size_z", HIDDEN(group_size[2]) },
	{ "remainder_x", HIDDEN(remainder[0]) },
	{ "remainder_y", HIDDEN(remainder[1]) },
	{ "remainder_z", HIDDEN(remainder[2]) },
	{ "grid_dims", HIDDEN(grid_dims) },
	{ "dynamic_lds_size", HIDDEN(dynamic_lds_size) },
	{ "private_base", HIDDEN(private_base) },
	{ "shared_base", HIDDEN(shared_base) },
	{ "hostcall_buffer", HIDDEN(hostcall_buffer) },
	{ "heap_v1", HIDDEN(heap) },
	{ "queue_ptr", HIDDEN(queue_ptr) },
	{ "global_offset_x", ALWAYS_ZERO },
	{ "global_offset_y", ALWAYS_ZERO },
	{ "global_offset_z", ALWAYS_ZERO },
	{ "none", ALWAYS_ZERO },
	/* Only OpenCL's enqueue from the device has these. */
	{ "default_queue", ALWAYS_ZERO },
	{ "completion_action", ALWAYS_ZERO },
};

static uint32_t number(const msgpack_object *map, const char *key)
{
	return MIN(femur_msgpack_number(map, key), UINT32_MAX);
}

/* Compilers have written flags both as booleans and as numbers. */
static bool flag(const msgpack_object *map, const char *key, bool otherwise)
{
	const msgpack_object *value = femur_msgpack_member(map, key);

	if (!value)
		return otherwise;
	return value->type == MSGPACK_OBJECT_BOOLEAN ? value->via.boolean : number(map, key);
}

static int compare_entries(const void *left, const void *right)
{
	const struct femur_metadata_entry *a = left, *b = right;

	if (a->name_length != b->name_length)
		return a->name_length < b->name_length ? -1 : 1;
	return memcmp(a->name, b->name, a->name_length);
}

enum femur_status femur_metadata_add(struct femur_metadata *metadata, const char *note, size_t size)
{
	msgpack_object root;
	size_t offset = 0;

	if (!metadata->zone)
		metadata->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);

	char *copy = metadata->zone ? msgpack_zone_malloc(metadata->zone, size) : NULL;

	if (!copy)
		return FEMUR_NO_MEMORY;
	memcpy(copy, note, size);
	if (msgpack_unpack(copy, size, &offset, metadata->zone, &root) <= MSGPACK_UNPACK_CONTINUE)
		return femur_fail_and_warn(
			FEMUR_BAD_IMAGE,
			"a code object's metadata is damaged, or nests too deeply");

	msgpack_object_str target = femur_msgpack_text(&root, "amdhsa.target");
	msgpack_object_array kernels = femur_msgpack_array(&root, "amdhsa.kernels");
	struct femur_metadata_entry *entries = reallocarray(
		metadata->entries, metadata->count + kernels.size + 1, sizeof(*entries));

	if (!entries)
		return FEMUR_NO_MEMORY;
	metadata->entries = entries;
	for (uint32_t i = 0; i < kernels.size; i++) {
		msgpack_object_str name = femur_msgpack_text(&kernels.ptr[i], ".name");

		entries[metadata->count++] =
			(struct femur_metadata_entry){ name.ptr, name.size, &kernels.ptr[i], NULL };
	}
	qsort(entries, metadata->count, sizeof(*entries), compare_entries);
	femur_target_extract(target.ptr, target.size, metadata->target);

	msgpack_object_array formats = femur_msgpack_array(&root, "amdhsa.printf");

	for (uint32_t i = 0; i < formats.size; i++) {
		if (formats.ptr[i].type == MSGPACK_OBJECT_STR &&
		    !FEMUR_PUSH(metadata->formats, &formats.ptr[i]))
			return FEMUR_NO_MEMORY;
	}
	return FEMUR_OK;
}

/* An entry reads "0:0:HASH,FORMAT" (LLVM, AMDGPUEmitPrintf.cpp). */
struct femur_bytes femur_metadata_format(const struct femur_metadata *metadata, uint64_t hash)
{
	char key[32];
	size_t length = snprintf(key, sizeof(key), "0:0:%" PRIx64 ",", hash);

	for (size_t i = 0; i < metadata->formats.count; i++) {
		msgpack_object_str entry = metadata->formats.items[i]->via.str;

		if (entry.size >= length && !memcmp(entry.ptr, key, length))
			return (struct femur_bytes){ entry.ptr + length, entry.size - length };
	}
	return (struct femur_bytes){ 0 };
}

void femur_metadata_finish(struct femur_metadata *metadata)
{
	msgpack_zone_free(metadata->zone);
	free(metadata->entries);
	free(metadata->formats.items);
}

struct femur_metadata_entry *femur_metadata_find(const struct femur_metadata *metadata,
						 const char *name)
{
	struct femur_metadata_entry key = { .name = name, .name_length = strlen(name) };

	if (!metadata->count)
		return NULL;
	return bsearch(&key, metadata->entries, metadata->count, sizeof(key), compare_entries);
}

static enum femur_status bad_argument(const struct femur_kernel *kernel)
{
	return femur_fail_and_warn(FEMUR_BAD_IMAGE, "the metadata of %s misplaces an argument",
				   kernel->name);
}

static enum femur_status add_hidden(struct femur_kernel *kernel, msgpack_object_str name,
				    struct femur_argument_copy step)
{
	const struct hidden_kind *kind = hidden_kinds;
	uint32_t *offset = femur_msgpack_equals(name, "multigrid_sync_arg") ? &kernel->grid_offset
			   : femur_msgpack_equals(name, "printf_buffer")    ? &kernel->printf_offset
									    : NULL;

	if (offset) {
		*offset = step.to;
		return step.size == sizeof(void *) ? FEMUR_OK : bad_argument(kernel);
	}
	while (!femur_msgpack_equals(name, kind->name)) {
		if (++kind == hidden_kinds + COUNT_OF(hidden_kinds))
			return femur_fail_and_warn(FEMUR_UNSUPPORTED,
						   "%s needs " HIDDEN_PREFIX
						   "%.*s, an argument that Femur does not give",
						   kernel->name, (int)name.size, name.ptr);
	}
	if (!kind->size)
		return FEMUR_OK;
	if (step.size != kind->size)
		return bad_argument(kernel);
	step.from = kind->from;
	kernel->needs_hostcall |= step.from == offsetof(struct femur_hidden, hostcall_buffer);
	kernel->needs_heap |= step.from == offsetof(struct femur_hidden, heap);

	/* Two steps that are adjacent in both the source and the destination are merged. */
	if (kernel->step_count > kernel->argument_count) {
		struct femur_argument_copy *last = &kernel->steps[kernel->step_count - 1];

		if (last->to + last->size == step.to && last->from + last->size == step.from) {
			last->size += step.size;
			return FEMUR_OK;
		}
	}
	kernel->steps[kernel->step_count++] = step;
	return FEMUR_OK;
}

static enum femur_status add_argument(struct femur_kernel *kernel, const msgpack_object *argument)
{
	const uint32_t prefix = strlen(HIDDEN_PREFIX);
	msgpack_object_str kind = femur_msgpack_text(argument, ".value_kind");
	struct femur_argument_copy step = { number(argument, ".offset"), number(argument, ".size"),
					    0 };

	if (step.to < kernel->explicit_bytes || step.to > kernel->kernarg_bytes ||
	    step.size > kernel->kernarg_bytes - step.to)
		return bad_argument(kernel);
	if (kind.size > prefix && !memcmp(kind.ptr, HIDDEN_PREFIX, prefix))
		return add_hidden(kernel,
				  (msgpack_object_str){ kind.size - prefix, kind.ptr + prefix },
				  step);
	if (kernel->step_count > kernel->argument_count)
		return bad_argument(kernel);
	kernel->steps[kernel->step_count++] = step;
	kernel->argument_count++;
	kernel->explicit_bytes = step.to + step.size;
	return FEMUR_OK;
}

enum femur_status femur_metadata_describe(const struct femur_metadata_entry *entry,
					  struct femur_kernel *kernel, char **out_symbol)
{
	const msgpack_object *map = entry->description;
	msgpack_object_array arguments = femur_msgpack_array(map, ".args");
	msgpack_object_str symbol = femur_msgpack_text(map, ".symbol");
	enum femur_status status = FEMUR_OK;

	kernel->kernarg_bytes = number(map, ".kernarg_segment_size");
	kernel->kernarg_alignment = number(map, ".kernarg_segment_align");
	kernel->lds_bytes = number(map, ".group_segment_fixed_size");
	kernel->private_bytes = number(map, ".private_segment_fixed_size");
	kernel->max_block_threads = number(map, ".max_flat_workgroup_size");
	/* ROCr 5.2 never reports a dynamic stack, so it is read from the metadata. */
	kernel->dynamic_stack = flag(map, ".uses_dynamic_stack", false);
	kernel->vector_registers = number(map, ".vgpr_count");
	kernel->scalar_registers = number(map, ".sgpr_count");
	kernel->wave_size = number(map, ".wavefront_size") == 32 ? 32 : 64;
	kernel->cu_mode = !flag(map, ".workgroup_processor_mode", true);
	kernel->uniform_blocks = flag(map, ".uniform_work_group_size", false);

	kernel->name = strndup(entry->name, entry->name_length);
	kernel->steps = calloc((size_t)arguments.size + 1, sizeof(*kernel->steps));
	*out_symbol = strndup(symbol.ptr, symbol.size);
	if (!kernel->name || !kernel->steps || !*out_symbol)
		return FEMUR_NO_MEMORY;
	if ((uint64_t)kernel->kernarg_bytes + kernel->kernarg_alignment > FEMUR_MAX_KERNARG_BYTES)
		return femur_fail_and_warn(FEMUR_UNSUPPORTED,
					   "%s has %u bytes of arguments; the limit is 128 KiB",
					   kernel->name, kernel->kernarg_bytes);
	if (kernel->kernarg_alignment & (kernel->kernarg_alignment - 1))
		return bad_argument(kernel);
	for (uint32_t i = 0; i < arguments.size && !status; i++)
		status = add_argument(kernel, &arguments.ptr[i]);
	return status;
}
