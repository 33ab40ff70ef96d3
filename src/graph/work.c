#include "graph/work.h"

#include <string.h>

struct femur_work *femur_work_create(enum femur_work_kind kind, size_t note_bytes)
{
	/* Unlike calloc, malloc has a cache for each thread. */
	struct femur_work *work = malloc(sizeof(*work) + note_bytes);

	if (!work)
		return NULL;
	*work = (struct femur_work){ .references = 1, .kind = kind };
	memset(work->note, 0, note_bytes);
	return work;
}

static void pack_arguments(struct femur_launch *launch, char *packed)
{
	const struct femur_kernel *kernel = launch->kernel;

	for (uint32_t i = 0; launch->arguments && i < kernel->argument_count; i++)
		memcpy(packed + kernel->steps[i].to, launch->arguments[i], kernel->steps[i].size);
	if (!launch->arguments && launch->data)
		memcpy(packed, launch->data, MIN(launch->data_bytes, kernel->explicit_bytes));
	launch->arguments = NULL;
	launch->data = packed;
	launch->data_bytes = kernel->explicit_bytes;
	launch->awaited = launch->any_order = false;
}

static uint8_t mapped_ends(const struct femur_copy *copy)
{
	return (femur_map_find(copy->from.start) ? 1 : 0) |
	       (femur_map_find(copy->to.start) ? 2 : 0);
}

enum femur_status femur_work_keep(const struct femur_operation *operation, size_t note_bytes,
				  struct femur_work **out_work)
{
	const size_t start = ROUND_UP(note_bytes, 16);
	size_t bytes = 0;

	if (operation->kind == FEMUR_OPERATION_LAUNCH) {
		enum femur_status status = femur_launch_check(&operation->launch);

		if (status)
			return status;
		bytes = operation->launch.kernel->explicit_bytes;
	} else if (operation->kind == FEMUR_OPERATION_VALUES) {
		bytes = operation->values.count * sizeof(*operation->values.items);
	}

	struct femur_work *work = femur_work_create((int)operation->kind, start + bytes);

	if (!work)
		return FEMUR_NO_MEMORY;
	work->operation = *operation;
	work->operation.completion = FEMUR_ASYNCHRONOUS;
	if (work->kind == FEMUR_WORK_LAUNCH) {
		work->descriptor = operation->launch.kernel->descriptor;
		work->device = operation->launch.kernel->device;
		pack_arguments(&work->operation.launch, work->note + start);
	} else if (work->kind == FEMUR_WORK_COPY) {
		work->mapped_ends = mapped_ends(&operation->copy);
	} else if (bytes) {
		work->operation.values.items =
			memcpy(work->note + start, operation->values.items, bytes);
	}
	*out_work = work;
	return FEMUR_OK;
}

void femur_work_release(struct femur_work *work)
{
	if (work && !--work->references)
		free(work);
}

enum femur_status femur_work_check(const struct femur_work *work)
{
	if (work->kind == FEMUR_WORK_LAUNCH) {
		const struct femur_kernel *kernel = work->operation.launch.kernel;

		if (unlikely(!kernel->handle.live || kernel->descriptor != work->descriptor ||
			     kernel->explicit_bytes != work->operation.launch.data_bytes))
			return femur_fail(FEMUR_BAD_HANDLE, "a node's kernel has been unloaded");
	} else if (work->kind == FEMUR_WORK_RECORD || work->kind == FEMUR_WORK_AWAIT) {
		if (!work->event->handle.live)
			return femur_fail(FEMUR_BAD_HANDLE, "a node's event has been destroyed");
	}
	return FEMUR_OK;
}

enum femur_status femur_work_check_ends(const struct femur_work *work)
{
	if (work->mapped_ends & ~mapped_ends(&work->operation.copy))
		return femur_fail(FEMUR_BAD_VALUE, "memory that a node copies has been freed");
	return FEMUR_OK;
}

bool femur_work_same(const struct femur_work *one, const struct femur_work *other)
{
	const struct femur_launch *a = &one->operation.launch, *b = &other->operation.launch;

	return one->kind == FEMUR_WORK_LAUNCH && one->descriptor == other->descriptor &&
	       a->kernel == b->kernel && a->shared_bytes == b->shared_bytes &&
	       a->stack_bytes == b->stack_bytes && a->cooperative == b->cooperative &&
	       !memcmp(a->blocks, b->blocks, sizeof(a->blocks)) &&
	       !memcmp(a->threads, b->threads, sizeof(a->threads)) &&
	       !memcmp(a->remainder, b->remainder, sizeof(a->remainder)) &&
	       a->data_bytes == b->data_bytes && !memcmp(a->data, b->data, a->data_bytes);
}
