#include "omp/gcc/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "copy/pitched.h"
#include "launch/check.h"
#include "launch/dispatch.h"
#include "mempool/reclaim.h"
#include "module/occupancy.h"
#include "omp/gcc/console.h"
#include "omp/gcc/libgomp.h"
#include "omp/gcc/settings.h"
#include "runtime/call.h"
#include "runtime/start.h"

/* What a kernel needs to itself while it runs. */
struct gcc_workspace {
	struct gcc_console *console;
	struct femur_allocation *memory; /* The teams' arenas, and then the threads' stacks. */
	atomic_bool busy;
	struct gcc_workspace *next;
};

enum femur_status gcc_kernel_load(struct gcc_kernel *kernel, struct femur_module *module)
{
	const enum femur_status status =
		femur_module_kernel(module, kernel->description->name, &kernel->kernel);

	/* The regions of reverse offloads are listed too, although only the host runs them. */
	if (status)
		return strstr(kernel->description->name, "nohost") ? FEMUR_OK : status;
	if (kernel->kernel->kernarg_bytes > sizeof(void *))
		return femur_fail_and_warn(FEMUR_BAD_IMAGE, "%s takes more than GCC's one argument",
					   kernel->description->name);
	kernel->kernel->kernarg_bytes = sizeof(struct gcc_arguments);
	kernel->kernel->explicit_bytes = sizeof(struct gcc_arguments);
	kernel->most_threads = GCC_MOST_THREADS;
	while (kernel->most_threads > 1 &&
	       !femur_occupancy(kernel->kernel, kernel->most_threads * GCC_WAVE_LANES, 0))
		kernel->most_threads--;
	return FEMUR_OK;
}

/* The list only grows, so it needs no lock. */
static struct gcc_workspace *take_idle(struct gcc_device *device)
{
	struct gcc_workspace *workspace = device->workspaces;

	while (workspace && (workspace->busy || atomic_exchange(&workspace->busy, true)))
		workspace = workspace->next;
	return workspace;
}

static void make_idle(struct gcc_workspace *workspace)
{
	atomic_store_explicit(&workspace->busy, false, memory_order_release);
}

static void free_memory(struct gcc_workspace *workspace)
{
	if (workspace->memory)
		femur_memory_discard(workspace->memory->base, FEMUR_OWNER_RUNTIME);
	workspace->memory = NULL;
}

void gcc_workspaces_free(struct gcc_device *device)
{
	for (struct gcc_workspace *each = device->workspaces; each; each = each->next) {
		if (atomic_exchange(&each->busy, true))
			continue;
		free_memory(each);
		if (each->console)
			gcc_console_destroy(each->console);
		each->console = NULL;
		make_idle(each);
	}
}

static FEMUR_COLD struct gcc_workspace *add_workspace(struct gcc_device *device)
{
	struct gcc_workspace *workspace = malloc(sizeof(*workspace));

	gcc_check(workspace ? FEMUR_OK : FEMUR_NO_MEMORY, "launching a kernel");
	*workspace = (struct gcc_workspace){ .busy = true, .next = device->workspaces };
	while (!atomic_compare_exchange_weak(&device->workspaces, &workspace->next, workspace))
		continue;
	return workspace;
}

static struct gcc_workspace *take_workspace(struct gcc_device *device, size_t bytes)
{
	struct gcc_workspace *workspace = take_idle(device) ?: add_workspace(device);
	struct femur_device *gpu = device->gpu;

	if (unlikely(!workspace->console))
		gcc_check(gcc_console_create(gpu, &workspace->console),
			  "creating a kernel's console");
	if (likely(workspace->memory && workspace->memory->size >= bytes))
		return workspace;
	free_memory(workspace);
	gcc_check(FEMUR_RETRY_AFTER_RECLAIM(gpu, femur_memory_allocate(gpu, FEMUR_MEMORY_DEVICE,
								       FEMUR_OWNER_RUNTIME, bytes,
								       &workspace->memory)),
		  "allocating the stacks of a kernel's threads");
	return workspace;
}

/* The LDS that a kernel does not declare is the pool of OpenMP's low-latency allocator. */
static size_t choose_pool_bytes(const struct femur_kernel *kernel, uint32_t teams)
{
	const struct femur_device_info *info = &kernel->device->info;
	const size_t all = MIN(info->lds_bytes, KIB(64));
	const size_t wanted = gcc_settings.lds_bytes < 0 ? all / MAX(teams / info->compute_units, 1)
							 : MIN((size_t)gcc_settings.lds_bytes, all);

	return wanted - MIN(wanted, kernel->lds_bytes);
}

static enum femur_status launch_and_serve(const struct gcc_launch *launch,
					  const struct gcc_arguments *arguments)
{
	struct gcc_device *device = launch->kernel->device;
	const struct femur_launch work = {
		.kernel = launch->kernel->kernel,
		.blocks = { launch->teams, 1, 1 },
		.threads = { 1, GCC_WAVE_LANES, launch->threads },
		.shared_bytes = choose_pool_bytes(launch->kernel->kernel, launch->teams),
		.data = arguments,
		.data_bytes = sizeof(*arguments),
	};
	struct femur_fence *end;
	struct offload_claim claim;
	enum femur_status status = offload_stream_claim(&device->streams, device->gpu, &claim);

	if (status)
		return status;
	status = femur_launch_check(&work) ?: femur_dispatch(claim.stream, &work, NULL, &end)
			 ?: offload_stream_serve(claim.stream, end, gcc_console_serve,
						 arguments->console);
	offload_stream_release(&device->streams, claim.index);
	return status;
}

void gcc_kernel_run(const struct gcc_launch *launch)
{
	const struct gcc_kernel *kernel = launch->kernel;
	struct gcc_device *device = kernel->device;
	const uint32_t arena_bytes = launch->needs_arenas ? gcc_settings.arena_bytes : 0;
	const size_t all_arenas = (size_t)launch->teams * arena_bytes;
	const size_t all_stacks =
		femur_bytes_of((size_t)launch->teams * launch->threads, gcc_settings.stack_bytes);
	const bool reported = femur_any_tool();
	struct femur_tool_call call;

	gcc_check(femur_start(), "launching a kernel");
	if (unlikely(gcc_settings.debug))
		femur_warn("device %d: launching %s with %u teams of %u threads",
			   device->gpu->ordinal, kernel->kernel->name, launch->teams,
			   launch->threads);
	if (reported) {
		call = (struct femur_tool_call){ .name = launch->construct,
						 .device = device->gpu->ordinal };
		femur_call_begin(&call);
	}

	struct gcc_workspace *workspace =
		take_workspace(device, all_arenas + MIN(all_stacks, PTRDIFF_MAX));
	const struct gcc_arguments arguments = {
		.data = launch->data,
		.console = workspace->console,
		.heap = kernel->heap,
		.arenas = arena_bytes ? workspace->memory->base : NULL,
		.stacks = workspace->memory->base + all_arenas,
		.arena_bytes = arena_bytes,
		.stack_bytes = gcc_settings.stack_bytes,
	};

	gcc_check(launch_and_serve(launch, &arguments), kernel->kernel->name);
	if (reported)
		femur_call_end(&call);
	gcc_console_finish(workspace->console);
	make_idle(workspace);
}
