#include "graph/node_work.h"

#include <string.h>

/* The work has room for `extra_bytes` behind its parameters. */
static struct femur_node_work *create(enum femur_node_kind kind, size_t api_params_bytes,
				      size_t extra_bytes)
{
	/* Unlike calloc, malloc has a cache for each thread. */
	struct femur_node_work *work = malloc(sizeof(*work) + api_params_bytes + extra_bytes);

	if (work)
		*work = (struct femur_node_work){ .references = 1,
						  .kind = kind,
						  .api_params_bytes = api_params_bytes };
	return work;
}

struct femur_node_work *femur_node_work_create(enum femur_node_kind kind, size_t api_params_bytes)
{
	return create(kind, api_params_bytes, 0);
}

struct femur_node_work *femur_node_work_from_event(enum femur_node_kind kind,
						   struct femur_event *event)
{
	struct femur_node_work *work = create(kind, 0, 0);

	if (work) {
		work->event = event;
		work->device = kind == FEMUR_NODE_RECORD ? event->device : NULL;
	}
	return work;
}

static void pack_arguments(struct femur_launch *launch, char *packed)
{
	const struct femur_kernel *kernel = launch->kernel;

	memset(packed, 0, kernel->explicit_bytes);
	for (uint32_t i = 0; launch->arguments && i < kernel->argument_count; i++)
		memcpy(packed + kernel->steps[i].to, launch->arguments[i], kernel->steps[i].size);
	if (!launch->arguments && launch->data)
		memcpy(packed, launch->data, MIN(launch->data_bytes, kernel->explicit_bytes));
	launch->arguments = NULL;
	launch->data = packed;
	launch->data_bytes = kernel->explicit_bytes;
	launch->carries_fence = launch->any_order = false;
}

enum femur_status femur_node_work_from_operation(const struct femur_operation *operation,
						 struct femur_node_work **out_work)
{
	const size_t start = ROUND_UP(operation->api_params_bytes, 16);
	enum femur_status status = FEMUR_OK;
	size_t bytes = 0;

	if (operation->kind == FEMUR_OPERATION_LAUNCH) {
		status = femur_launch_check(&operation->launch);
		bytes = operation->launch.kernel->explicit_bytes;
	} else if (operation->kind == FEMUR_OPERATION_COPY) {
		status = femur_copy_check(&operation->copy);
	} else if (operation->kind == FEMUR_OPERATION_FILL) {
		status = femur_fill_check(&operation->fill);
	} else if (operation->kind == FEMUR_OPERATION_VALUES) {
		bytes = operation->values.count * sizeof(*operation->values.items);
	}

	struct femur_node_work *work = status ? NULL : create((int)operation->kind, start, bytes);

	if (!work)
		return status ?: FEMUR_NO_MEMORY;
	work->operation = *operation;
	work->operation.completion = FEMUR_FULLY_ASYNCHRONOUS;
	if (start)
		work->operation.api_params = memcpy(work->api_params, operation->api_params,
						    operation->api_params_bytes);
	if (work->kind == FEMUR_NODE_LAUNCH) {
		work->descriptor = operation->launch.kernel->descriptor;
		work->device = operation->launch.kernel->device;
		pack_arguments(&work->operation.launch, work->api_params + start);
	} else if (bytes) {
		work->operation.values.items =
			memcpy(work->api_params + start, operation->values.items, bytes);
	}
	*out_work = work;
	return FEMUR_OK;
}

void femur_node_work_release(struct femur_node_work *work)
{
	if (work && !--work->references)
		free(work);
}

enum femur_status femur_node_work_check(const struct femur_node_work *work)
{
	if (work->kind == FEMUR_NODE_LAUNCH) {
		const struct femur_kernel *kernel = work->operation.launch.kernel;

		if (unlikely(!kernel->handle.live || kernel->descriptor != work->descriptor ||
			     kernel->explicit_bytes != work->operation.launch.data_bytes))
			return femur_fail(FEMUR_BAD_HANDLE, "a node's kernel has been unloaded");
	} else if (work->kind == FEMUR_NODE_RECORD || work->kind == FEMUR_NODE_AWAIT) {
		if (!work->event->handle.live)
			return femur_fail(FEMUR_BAD_HANDLE, "a node's event has been destroyed");
	}
	return FEMUR_OK;
}

enum femur_status femur_node_work_locate_copy(const struct femur_node_work *work,
					      struct femur_copy *out_copy)
{
	const struct femur_copy *old = &work->operation.copy;

	*out_copy = *old;
	femur_pitched_locate(&out_copy->to, false);
	femur_pitched_locate(&out_copy->from, false);
	if ((old->to.allocation && !out_copy->to.allocation) ||
	    (old->from.allocation && !out_copy->from.allocation))
		return femur_fail(FEMUR_BAD_VALUE, "memory that a node copies has been freed");
	return FEMUR_OK;
}

bool femur_node_work_same(const struct femur_node_work *one, const struct femur_node_work *other)
{
	const struct femur_launch *a = &one->operation.launch, *b = &other->operation.launch;

	return one->kind == FEMUR_NODE_LAUNCH && one->descriptor == other->descriptor &&
	       a->kernel == b->kernel && a->shared_bytes == b->shared_bytes &&
	       a->stack_bytes == b->stack_bytes && a->cooperative == b->cooperative &&
	       !memcmp(a->blocks, b->blocks, sizeof(a->blocks)) &&
	       !memcmp(a->threads, b->threads, sizeof(a->threads)) &&
	       !memcmp(a->remainder, b->remainder, sizeof(a->remainder)) &&
	       a->data_bytes == b->data_bytes && !memcmp(a->data, b->data, a->data_bytes);
}
