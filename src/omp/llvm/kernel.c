#include "omp/llvm/kernel.h"

#include <stdio.h>

#include "copy/copy.h"
#include "omp/llvm/mapping.h"
#include "omp/llvm/report.h"

#define LAMBDA_CAPTURE (MAP_POINTER_AND_OBJECT | MAP_LITERAL | MAP_IMPLICIT)
/* The device library expects this value if a kernel needs no launch environment. */
#define NO_LAUNCH_ENVIRONMENT UINTPTR_MAX
#define INLINE_ARGUMENTS 64

/* The first argument of every kernel points to this; the teams' partial results follow. */
struct launch_environment {
	uint32_t teams_arrived, rounds;
	char *reduction_buffer;
};

/* Device memory that lasts as long as the region. */
typedef FEMUR_VECTOR(struct offload_block) temporaries;

struct offload_kernel *offload_kernel_load(struct offload_context *context,
					   const struct offload_image *image, const char *name)
{
	struct offload_kernel *kernel = calloc(1, sizeof(*kernel));
	char *environment_name;

	if (!kernel || asprintf(&environment_name, "%s_kernel_environment", name) < 0)
		offload_terminate(context->where, "out of memory while loading %s", name);
	if (femur_module_kernel(image->module, name, &kernel->kernel))
		offload_terminate(context->where, "the device code lacks the kernel %s", name);
	kernel->image = image;
	/* An ompx_bare kernel may have no environment, and then keeps MODE_BARE. */
	offload_image_read(context, image, environment_name, &kernel->environment,
			   sizeof(kernel->environment));
	free(environment_name);
	return kernel;
}

static char *allocate_temporary(struct offload_context *context, temporaries *taken,
				const void *data, size_t size)
{
	struct offload_block block = offload_block_create(context, data, size);

	if (!FEMUR_PUSH(*taken, block))
		offload_check(context->where, FEMUR_NO_MEMORY, "preparing a kernel");
	return block.address;
}

static uintptr_t launch_environment_for(struct offload_context *context, temporaries *taken,
					const struct kernel_environment *kernel)
{
	const size_t header = 256;

	if (kernel->reduction_bytes <= 0 || kernel->reduction_slots <= 0)
		return NO_LAUNCH_ENVIRONMENT;

	char *block = allocate_temporary(context, taken, NULL,
					 header + (size_t)kernel->reduction_bytes *
							  kernel->reduction_slots);
	const struct launch_environment environment = { .reduction_buffer = block + header };

	offload_upload(context, block, &environment, sizeof(environment));
	return (uintptr_t)block;
}

/* Returns the kernel's argument for a list item. */
static uintptr_t parameter_for(struct offload_context *context, temporaries *taken,
			       const struct clauses *clauses, int index)
{
	const int64_t type = clauses->types[index];
	uintptr_t base = (uintptr_t)clauses->bases[index];
	void *begin = clauses->begins[index];
	char *device;

	if (type & MAP_LITERAL)
		return base;
	if (type & MAP_PRIVATE) {
		device = allocate_temporary(context, taken, type & MAP_TO ? begin : NULL,
					    clauses->sizes[index]);
	} else {
		if (type & MAP_POINTER_AND_OBJECT)
			base = *(uintptr_t *)base;
		device = offload_translate(context->device, begin, clauses->sizes[index]);
	}
	/* A pointer to storage that is not mapped keeps its value. */
	return device ? (uintptr_t)device + (base - (uintptr_t)begin) : base;
}

/*
 * Points a captured reference in the device's copy of a lambda at the device's copy of the
 * variable.
 */
static void redirect_capture(struct offload_context *context, const struct clauses *clauses,
			     int index, const uintptr_t *parameters)
{
	const int lambda = MAP_PARENT(clauses->types[index]);
	char *variable =
		offload_translate(context->device, clauses->begins[index], clauses->sizes[index]);
	size_t position = 0;

	for (int i = 0; i < lambda; i++)
		position += !!(clauses->types[i] & MAP_KERNEL_PARAMETER);
	if (variable && lambda >= 0)
		offload_upload(context,
			       (char *)parameters[position] + ((char *)clauses->bases[index] -
							       (char *)clauses->begins[lambda]),
			       &variable, sizeof(variable));
}

/* Returns the number of arguments that it has written. */
static size_t write_parameters(struct offload_context *context, temporaries *taken,
			       const struct kernel_arguments *arguments, uintptr_t *out_parameters)
{
	const struct clauses *clauses = &arguments->clauses;
	size_t count = 0;

	for (uint32_t i = 0; i < arguments->count; i++) {
		if (clauses->types[i] & MAP_KERNEL_PARAMETER)
			out_parameters[count++] = parameter_for(context, taken, clauses, i);
		else if ((clauses->types[i] & LAMBDA_CAPTURE) == LAMBDA_CAPTURE)
			redirect_capture(context, clauses, i, out_parameters);
	}
	return count;
}

static void launch(struct offload_context *context, const struct offload_kernel *kernel,
		   const struct kernel_arguments *arguments, const uintptr_t *parameters,
		   size_t count)
{
	static const char *const modes[] = { "bare", "generic", "SPMD", "generic-SPMD" };
	struct femur_launch launch = {
		.kernel = kernel->kernel,
		.shared_bytes = MAX(arguments->dynamic_shared_bytes, offload_settings.shared_bytes),
		.data = parameters,
		.data_bytes = count * sizeof(*parameters),
	};

	if (unlikely(count != kernel->kernel->argument_count))
		offload_terminate(context->where,
				  "%s takes %u arguments, but the host code gives %zu",
				  kernel->kernel->name, kernel->kernel->argument_count, count);
	offload_choose_grid(&context->device->gpu->info, &kernel->environment,
			    kernel->kernel->max_block_threads, arguments, launch.blocks,
			    launch.threads);
	OFFLOAD_INFO(INFO_LAUNCH, "device %d: launching %s with %u teams of %u threads in %s mode",
		     context->device->number, kernel->kernel->name, launch.blocks[0],
		     launch.threads[0], modes[kernel->environment.mode % COUNT_OF(modes)]);
	offload_image_run(context, kernel->image, &launch);
}

void offload_kernel_run(struct offload_context *context, const struct offload_kernel *kernel,
			const struct kernel_arguments *arguments)
{
	uintptr_t few[INLINE_ARGUMENTS];
	uintptr_t *parameters = arguments->count < COUNT_OF(few)
					? few
					: calloc((size_t)arguments->count + 1, sizeof(*parameters));
	offload_items items = { 0 };
	temporaries taken = { 0 };

	if (!parameters)
		offload_terminate(context->where, "out of memory while preparing a kernel");
	offload_items_read(context->where, &arguments->clauses, arguments->count, &items);
	offload_map(context, &items);
	parameters[0] = launch_environment_for(context, &taken, &kernel->environment);
	launch(context, kernel, arguments, parameters,
	       1 + write_parameters(context, &taken, arguments, parameters + 1));
	offload_unmap(context, &items);

	for (size_t i = 0; i < taken.count; i++)
		femur_memory_discard(taken.items[i].address, FEMUR_OWNER_RUNTIME);
	free(taken.items);
	free(items.items);
	if (parameters != few)
		free(parameters);
}
