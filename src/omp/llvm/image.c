#include "omp/llvm/image.h"

#include <string.h>

#include "copy/copy.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"
#include "omp/llvm/rpc.h"
#include "runtime/loader.h"

/* The device library's malloc never reuses memory, so it gets as much as LLVM's runtime gives. */
#define HEAP_BYTES MIB(512)
#define SMALLEST_HEAP_BYTES MIB(32)
#define DEFAULT_CLOCK_HZ 100000000
/* A client for calls to the host ends with a bit for each port, in a multiple of this size. */
#define RPC_LOCK_BYTES 512

/* The device library reads this variable (LLVM, offload/include/Shared/Environment.h). */
struct device_environment {
	uint32_t debug, device_count, device_number, dynamic_shared_bytes;
	uint64_t clock_hz;
	const void *indirect_calls;
	uint64_t indirect_call_count, resident_waves;
};

struct indirect_call {
	const void *host, *device;
};

void offload_upload(struct offload_context *context, void *to, const void *from, size_t size)
{
	offload_check(context->where,
		      femur_stream_copy(context->stream, to, from, size, FEMUR_ASYNCHRONOUS),
		      "copying to the device");
}

/* Allocates device memory, and copies `data` there unless it is NULL. */
static struct offload_block create_block(struct offload_context *context, const void *data,
					 size_t size)
{
	struct offload_block block = { .size = size };

	offload_check(context->where, offload_allocate(context, size, &block.address),
		      "allocating on the device");
	if (data)
		offload_upload(context, block.address, data, size);
	return block;
}

/* Returns NULL if the image has no variable of that name and at least that size. */
static char *find_variable(const struct offload_image *image, const char *name, size_t size)
{
	struct femur_allocation *variable;

	return !femur_module_variable(image->module, name, &variable) && variable->size >= size
		       ? variable->base
		       : NULL;
}

bool offload_image_read(struct offload_context *context, const struct offload_image *image,
			const char *name, void *to, size_t size)
{
	const char *from = find_variable(image, name, size);

	if (from)
		offload_check(context->where,
			      femur_stream_copy(context->stream, to, from, size, FEMUR_SYNCHRONOUS),
			      "copying from the device");
	return from;
}

static void map_for_good(struct offload_context *context, const struct offload_entry *entry,
			 size_t size, char *device)
{
	struct mapping_table *table = &context->device->table;
	const uintptr_t begin = (uintptr_t)entry->address;

	femur_mutex_lock(&table->lock);
	if (!offload_table_find(table, begin, size) &&
	    !offload_table_add(table, (struct mapping){ .begin = begin,
							.end = begin + size,
							.base = begin,
							.device = device,
							.references = PERMANENT,
							.name = entry->name }))
		offload_check(context->where, FEMUR_NO_MEMORY, "mapping a variable");
	femur_mutex_unlock(&table->lock);
}

static void map_variable(struct offload_context *context, const struct offload_image *image,
			 const struct offload_entry *entry)
{
	char *device = find_variable(image, entry->name, entry->size);

	if (!device)
		offload_terminate(context->where, "the device code lacks the variable %s",
				  entry->name);
	/* With unified memory, the device's variable is a pointer that must point to the host's. */
	if (offload_settings.unified_memory)
		offload_upload(context, device, entry->address, entry->size);
	map_for_good(context, entry, entry->size, device);
}

static int compare_calls(const void *left, const void *right)
{
	const struct indirect_call *a = left, *b = right;

	return (a->host > b->host) - (a->host < b->host);
}

/*
 * Device code searches this table for the function behind a host's function pointer, or for a slot
 * of a table of virtual functions. Before LLVM 22 it does so only when asked, and a function
 * pointer that a region captures is translated like any other, so functions get mappings too.
 */
static void list_indirect_calls(struct offload_context *context, struct offload_image *image)
{
	FEMUR_VECTOR(struct indirect_call) calls = { 0 };

	for (size_t i = 0; i < image->entries->count; i++) {
		const struct offload_entry *entry = &image->entries->items[i];
		const bool vtable = entry->flags & ENTRY_VTABLE;
		char *device;

		if (!(entry->flags & (ENTRY_INDIRECT | ENTRY_VTABLE)) ||
		    !offload_image_read(context, image, entry->name, &device, sizeof(device)))
			continue;
		if (!vtable)
			map_for_good(context, entry, 1, device);
		for (size_t at = 0; at < (vtable ? entry->size : 1); at += sizeof(void *)) {
			if (!FEMUR_PUSH(calls, (struct indirect_call){ (char *)entry->address + at,
								       device + at }))
				offload_check(context->where, FEMUR_NO_MEMORY,
					      "listing indirect functions");
		}
	}
	if (!calls.count)
		return;
	qsort(calls.items, calls.count, sizeof(*calls.items), compare_calls);
	image->indirect_calls =
		create_block(context, calls.items, calls.count * sizeof(*calls.items));
	free(calls.items);
}

static void set_environment(struct offload_context *context, const struct offload_image *image)
{
	const struct femur_device_info *info = &context->device->gpu->info;
	const struct device_environment environment = {
		.debug = offload_settings.device_debug,
		.device_count = offload_settings.device_count,
		.device_number = context->device->number,
		.dynamic_shared_bytes = offload_settings.shared_bytes,
		.clock_hz = info->wall_clock_hz ? info->wall_clock_hz : DEFAULT_CLOCK_HZ,
		.indirect_calls = image->indirect_calls.address,
		.indirect_call_count = image->indirect_calls.size / sizeof(struct indirect_call),
		.resident_waves = info->compute_units * info->waves_per_cu,
	};
	char *variable = find_variable(image, "__omp_rtl_device_environment", sizeof(environment));

	if (variable)
		offload_upload(context, variable, &environment, sizeof(environment));
}

/* Each image needs a heap of its own, so each further one on a device gets half as much. */
static void allocate_heap(struct offload_context *context, struct offload_image *image)
{
	struct offload_device *device = context->device;
	char *variable = find_variable(image, "__omp_rtl_device_memory_pool", sizeof(image->heap));
	size_t size = offload_settings.heap_bytes;

	if (!variable)
		return;
	if (!size) {
		size = MAX(HEAP_BYTES >> MIN(device->default_heaps, 31), SMALLEST_HEAP_BYTES);
		size = MIN(size, device->gpu->info.memory_bytes / 8);
		device->default_heaps++;
	}
	image->heap = create_block(context, NULL, size);
	offload_upload(context, variable, &image->heap, sizeof(image->heap));
}

static bool client_has_doorbell(const struct offload_image *image)
{
	struct femur_allocation *variable;

	return !femur_module_variable(image->module, "__llvm_rpc_client", &variable) &&
	       variable->size % RPC_LOCK_BYTES ==
		       sizeof(struct offload_rpc_client) + sizeof(void *);
}

/* Clang 19's symbol is a pointer to the client; later ones name the client itself. */
static void connect_rpc(struct offload_context *context, struct offload_image *image)
{
	struct offload_rpc_client client;
	char *variable = find_variable(image, "__llvm_rpc_client", sizeof(client));
	bool short_opcodes =
		!variable && offload_image_read(context, image, "__llvm_libc_rpc_client", &variable,
						sizeof(variable));
	struct femur_allocation *holder;

	if (!variable)
		return;
	offload_check(context->where,
		      offload_rpc_create(context->device->gpu, short_opcodes, &image->rpc, &client),
		      "setting up calls to the host");
	if (short_opcodes)
		offload_check(context->where,
			      femur_module_range(image->module, variable, sizeof(client), &holder),
			      "setting up calls to the host");
	if (!client_has_doorbell(image))
		return offload_upload(context, variable, &client, sizeof(client));

	const void *const words[] = { (void *)(uintptr_t)client.port_count,
				      offload_rpc_doorbell(image->rpc),
				      (void *)client.host_outboxes,
				      (void *)client.host_inboxes,
				      client.headers,
				      client.buffers };

	offload_upload(context, variable, words, sizeof(words));
}

/* The linker signs an image with a text such as "Linker: Debian LLD 23.1.4". */
static void note_release(struct femur_bytes code)
{
	const char *linker = memmem(code.data, code.size, "Linker: ", strlen("Linker: "));
	char text[64] = "";

	if (linker)
		memcpy(text, linker,
		       MIN(sizeof(text) - 1, (size_t)(code.data + code.size - linker)));
	if (strstr(text, "LLD "))
		offload_llvm_release = strtol(strstr(text, "LLD ") + strlen("LLD "), NULL, 10);
}

void offload_image_run(struct offload_context *context, const struct offload_image *image,
		       struct femur_launch *launch, const struct offload_results *results)
{
	launch->stack_bytes = offload_settings.stack_bytes;
	launch->no_hostcalls = true;
	launch->carries_fence = !results->count;

	enum femur_status status = femur_stream_launch(context->stream, launch);

	/* A synchronous copy carries the fence, but would not serve the kernel while it waits. */
	for (size_t i = 0; i < results->count && !status; i++)
		status =
			femur_stream_copy(context->stream, results->copies[i].to,
					  results->copies[i].from, results->copies[i].size,
					  i + 1 < results->count || image->rpc ? FEMUR_ASYNCHRONOUS
									       : FEMUR_SYNCHRONOUS);
	if (!status)
		status = image->rpc ? offload_rpc_serve(image->rpc, context->stream)
				    : femur_stream_finish(context->stream, true);
	if (unlikely(status >= FEMUR_FAULT_ADDRESS))
		offload_abort(context->where, "the device faulted in %s", launch->kernel->name);
	offload_check(context->where, status, "launching a kernel");
}

static void run_if_present(struct offload_context *context, const struct offload_image *image,
			   const char *name)
{
	struct femur_kernel *kernel;

	if (!femur_module_kernel(image->module, name, &kernel))
		offload_image_run(
			context, image,
			&(struct femur_launch){ kernel, { 1, 1, 1 }, { 1, 1, 1 }, .data = "" },
			&(struct offload_results){ 0 });
}

struct offload_image *offload_image_load(struct offload_context *context, struct femur_bytes code,
					 const offload_entries *entries)
{
	struct femur_module *module;
	enum femur_status status = femur_module_load_static(context->device->gpu, code, &module);

	if (status == FEMUR_BAD_IMAGE || status == FEMUR_NO_BINARY)
		return NULL;
	offload_check(context->where, status, "loading device code");

	struct offload_image *image = malloc(sizeof(*image));

	if (!image)
		offload_terminate(context->where, "no memory is left for loading device code");
	*image = (struct offload_image){ .device = context->device,
					 .entries = entries,
					 .module = module };
	if (find_variable(image, "__needs_host_services", 1))
		offload_terminate(context->where,
				  "the device code calls the host through AMD's hostexec, which "
				  "Femur does not have");
	note_release(code);
	offload_observe_load(context->device, code, (uintptr_t)image);
	for (size_t i = 0; i < entries->count; i++) {
		if (entries->items[i].size &&
		    !(entries->items[i].flags & (ENTRY_INDIRECT | ENTRY_VTABLE)))
			map_variable(context, image, &entries->items[i]);
	}
	list_indirect_calls(context, image);
	set_environment(context, image);
	allocate_heap(context, image);
	connect_rpc(context, image);
	run_if_present(context, image, "amdgcn.device.init");
	/* Other threads will use the image on other streams. */
	offload_check(context->where, femur_stream_finish(context->stream, true),
		      "loading device code");
	return image;
}

void offload_image_run_destructors(struct offload_context *context, struct offload_image *image)
{
	run_if_present(context, image, "amdgcn.device.fini");
}

void offload_image_unload(struct offload_image *image)
{
	struct mapping_table *table = &image->device->table;

	femur_mutex_lock(&table->lock);
	for (size_t i = 0; i < image->entries->count; i++) {
		const struct offload_entry *entry = &image->entries->items[i];
		struct mapping *mapping = offload_table_find(table, (uintptr_t)entry->address, 1);

		if (mapping && mapping->name == entry->name)
			offload_table_remove(table, mapping);
	}
	femur_mutex_unlock(&table->lock);
	offload_observe_unload(image->device, (uintptr_t)image);
	if (femur_module_unload(image->module))
		return;
	if (image->heap.address)
		femur_memory_discard(image->heap.address, FEMUR_OWNER_RUNTIME);
	if (image->indirect_calls.address)
		femur_memory_discard(image->indirect_calls.address, FEMUR_OWNER_RUNTIME);
	offload_rpc_destroy(image->rpc);
	free(image);
}
