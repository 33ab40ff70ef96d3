#include "omp/llvm/kernel.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "copy/copy.h"
#include "omp/llvm/mapping.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"

#define LAMBDA_CAPTURE (MAP_POINTER_AND_OBJECT | MAP_LITERAL | MAP_IMPLICIT)
/* The device library expects this value if a kernel needs no launch environment. */
#define NO_LAUNCH_ENVIRONMENT UINTPTR_MAX
#define INLINE_ARGUMENTS 64

/* This is room for the launch environment of any version, and keeps what follows it aligned. */
#define ENVIRONMENT_BYTES 256
#define OLDEST_VERSION 3

/*
 * One argument of each kernel points to its launch environment, whose counters start at 0. These
 * are the offsets of its other fields (LLVM, offload/include/Shared/Environment.h).
 */
static const struct arguments_version {
	/* The environment is the last argument, which has a list item. Otherwise it is the first.
	 */
	bool environment_last;
	bool slot_for_each_team; /* Otherwise the kernel says how many slots a reduction has. */
	uint8_t reduction_buffer;
	/* A team's dynamic memory: its stand-in, size and kind. They are 0 if the version has none.
	 */
	uint8_t fallback_buffer, dynamic_bytes, fallback_kind;
} versions[] = {
	{ false, false, 8, 0, 0, 0 },  /* 3: LLVM 19 to 22. */
	{ true, false, 0, 8, 24, 28 }, /* 4: snapshots of LLVM 23. */
	{ true, true, 0, 8, 20, 24 },  /* 5: LLVM 23 and 24. */
};

/* Device memory that lasts as long as the region. */
struct temporaries {
	FEMUR_VECTOR(char *) copies; /* These hold the program's private variables. */
	char *environment;
};

/* Copies from the variable whose name is that of the kernel and the suffix, if there is one. */
static bool read_beside(struct offload_context *context, const struct offload_kernel *kernel,
			const char *suffix, void *to, size_t size)
{
	char *name;

	if (asprintf(&name, "%s%s", kernel->kernel->name, suffix) < 0)
		offload_check(context->where, FEMUR_NO_MEMORY, "loading a kernel");

	const bool found = offload_image_read(context, kernel->image, name, to, size);

	free(name);
	return found;
}

struct offload_kernel *offload_kernel_load(struct offload_context *context,
					   const struct offload_image *image, const char *name)
{
	struct offload_kernel *kernel = calloc(1, sizeof(*kernel));
	uint16_t block_threads;

	if (!kernel)
		offload_terminate(context->where, "out of memory while loading %s", name);
	if (femur_module_kernel(image->module, name, &kernel->kernel))
		offload_terminate(context->where, "the device code lacks the kernel %s", name);
	kernel->image = image;
	kernel->max_threads = kernel->kernel->max_block_threads;

	struct kernel_environment *environment = &kernel->environment;

	/* An ompx_bare kernel may have no environment, and then keeps MODE_BARE. */
	read_beside(context, kernel, "_kernel_environment", environment, sizeof(*environment));
	/* AMD's compiler gives its own modes only here. LLVM's optimizer may leave this one stale.
	 */
	uint8_t mode;

	if (read_beside(context, kernel, "_exec_mode", &mode, sizeof(mode)) &&
	    (mode > MODE_GENERIC_SPMD || environment->mode == MODE_BARE))
		environment->mode = mode;
	if (!offload_mode_name(environment->mode))
		offload_terminate(context->where,
				  "%s has the execution mode %u, which Femur does not know", name,
				  environment->mode);
	if (environment->mode >= MODE_NO_LOOP &&
	    read_beside(context, kernel, "_wg_size", &block_threads, sizeof(block_threads)) &&
	    block_threads) {
		kernel->max_threads = MIN(kernel->max_threads, block_threads);
		environment->min_threads = block_threads;
	}
	return kernel;
}

/* Makes the device's private copy of `size` bytes, which starts as `value` unless that is NULL. */
static char *make_private(struct offload_context *context, struct temporaries *taken,
			  const void *value, size_t size)
{
	char *block;

	offload_check(context->where, offload_data_allocate(context, value, size, &block),
		      "allocating a private variable");
	if (!FEMUR_PUSH(taken->copies, block))
		offload_check(context->where, FEMUR_NO_MEMORY, "preparing a kernel");
	if (value)
		offload_data_upload(context, block, value, size);
	return block;
}

/* The launch loses its dynamic memory if that does not fit and the program allows a stand-in. */
static uintptr_t make_environment(struct offload_context *context, struct temporaries *taken,
				  const struct kernel_environment *kernel,
				  const struct kernel_arguments *arguments,
				  struct femur_launch *launch)
{
	const struct arguments_version *version = &versions[arguments->version - OLDEST_VERSION];
	const size_t teams = femur_size_product(launch->blocks);
	const size_t reduction_bytes = ROUND_UP(
		(size_t)MAX(kernel->reduction_bytes, 0) *
			(version->slot_for_each_team ? teams
						     : (size_t)MAX(kernel->reduction_slots, 0)),
		ENVIRONMENT_BYTES);
	uint32_t dynamic_bytes = version->dynamic_bytes ? launch->shared_bytes : 0;
	uint8_t fallback = 0;

	if (likely(!reduction_bytes && !dynamic_bytes))
		return NO_LAUNCH_ENVIRONMENT;
	if (dynamic_bytes > femur_kernel_max_dynamic_lds(launch->kernel))
		fallback = arguments->flags & (KERNEL_FALLBACK_NULL | KERNEL_FALLBACK_GLOBAL);
	if (fallback)
		launch->shared_bytes = 0;
	if (fallback == KERNEL_FALLBACK_NULL)
		dynamic_bytes = 0;
	offload_check(context->where,
		      offload_allocate(context,
				       ENVIRONMENT_BYTES + reduction_bytes +
					       (fallback ? teams * dynamic_bytes : 0),
				       &taken->environment),
		      "preparing a kernel");

	const char *reduction_buffer = taken->environment + ENVIRONMENT_BYTES;
	const char *fallback_buffer = reduction_buffer + reduction_bytes;
	uint8_t fields[32] = { 0 };

	memcpy(fields + version->reduction_buffer, &reduction_buffer, sizeof(void *));
	if (version->dynamic_bytes) {
		memcpy(fields + version->fallback_buffer, &fallback_buffer, sizeof(void *));
		memcpy(fields + version->dynamic_bytes, &dynamic_bytes, sizeof(dynamic_bytes));
		fields[version->fallback_kind] = fallback / KERNEL_FALLBACK_NULL;
	}
	offload_upload(context, taken->environment, fields, sizeof(fields));
	return (uintptr_t)taken->environment;
}

/* A private pointer or descriptor starts as the host's, but points to the device's copy. */
static uintptr_t make_private_pointer(struct offload_context *context, struct temporaries *taken,
				      char *const *pointer, const char *target, size_t size)
{
	char *copy = make_private(context, taken, pointer, size);
	char *device = offload_translate(context->device, target, 0);

	if (device) {
		device += *pointer - target;
		offload_upload(context, copy, &device, sizeof(device));
	}
	return (uintptr_t)copy;
}

/* Returns the kernel's argument for a list item. */
static uintptr_t parameter_for(struct offload_context *context, struct temporaries *taken,
			       const struct clauses *clauses, int index)
{
	const int64_t type = clauses->types[index];
	uintptr_t base = (uintptr_t)clauses->bases[index];
	void *begin = clauses->begins[index];
	char *device;

	if (type & MAP_LITERAL)
		return base;
	if (type & MAP_PRIVATE && type & MAP_ATTACH)
		return make_private_pointer(context, taken, (void *)base, begin,
					    clauses->sizes[index]);
	if (type & MAP_PRIVATE) {
		device = make_private(context, taken, type & MAP_TO ? begin : NULL,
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
	/* In zero-copy mode the lambda may be the host's own, which stays as it is. */
	if (variable && lambda >= 0 && parameters[position] != (uintptr_t)clauses->bases[lambda])
		offload_upload(context,
			       (char *)parameters[position] + ((char *)clauses->bases[index] -
							       (char *)clauses->begins[lambda]),
			       &variable, sizeof(variable));
}

/* Returns the number of arguments that it has written. */
static size_t write_parameters(struct offload_context *context, struct temporaries *taken,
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

static void check_arguments(const struct source_location *where,
			    const struct kernel_arguments *arguments)
{
	if (unlikely(arguments->version - OLDEST_VERSION >= COUNT_OF(versions)))
		offload_terminate(where,
				  "a kernel's arguments have version %u; Femur knows %d to %zu",
				  arguments->version, OLDEST_VERSION,
				  OLDEST_VERSION + COUNT_OF(versions) - 1);
	if (unlikely(arguments->flags & ~(uint64_t)KNOWN_KERNEL_FLAGS))
		offload_terminate(where,
				  "a kernel has the flags %#" PRIx64 ", which Femur does not know",
				  arguments->flags & ~(uint64_t)KNOWN_KERNEL_FLAGS);
}

static void launch(struct offload_context *context, struct temporaries *taken,
		   const struct offload_kernel *kernel, const struct kernel_arguments *arguments,
		   const offload_items *items, uintptr_t *parameters)
{
	const size_t first = !versions[arguments->version - OLDEST_VERSION].environment_last;
	const size_t count =
		first + write_parameters(context, taken, arguments, parameters + first);
	struct offload_activity activity;
	struct offload_results results;
	struct femur_launch launch = {
		.kernel = kernel->kernel,
		.shared_bytes = MAX(arguments->dynamic_shared_bytes, offload_settings.shared_bytes),
		.data = parameters,
		.data_bytes = count * sizeof(*parameters),
		.cooperative = arguments->flags & KERNEL_COOPERATIVE,
	};

	if (unlikely(!count || count != kernel->kernel->argument_count))
		offload_terminate(context->where,
				  "%s takes %u arguments, but the host code gives %zu",
				  kernel->kernel->name, kernel->kernel->argument_count, count);
	offload_choose_grid(&context->device->gpu->info, &kernel->environment, kernel->max_threads,
			    arguments, launch.blocks, launch.threads);
	parameters[first ? 0 : count - 1] =
		make_environment(context, taken, &kernel->environment, arguments, &launch);
	OFFLOAD_INFO(INFO_LAUNCH, "device %d: launching %s with %u teams of %u threads in %s mode",
		     context->device->number, kernel->kernel->name, launch.blocks[0],
		     launch.threads[0], offload_mode_name(kernel->environment.mode));
	ACTIVITY_BEGIN(activity, ACTIVITY_KERNEL, context->device, .stream = context->stream,
		       .requested_teams = arguments->teams[0], .granted_teams = launch.blocks[0]);
	results.count = 0;
	offload_read_ahead(context, items, &results);
	offload_image_run(context, kernel->image, &launch, &results);
	ACTIVITY_END(activity);
}

void offload_kernel_run(struct offload_context *context, const struct offload_kernel *kernel,
			const struct kernel_arguments *arguments)
{
	check_arguments(context->where, arguments);

	uintptr_t few[INLINE_ARGUMENTS];
	uintptr_t *parameters = arguments->count < COUNT_OF(few)
					? few
					: calloc((size_t)arguments->count + 1, sizeof(*parameters));
	offload_items items = { 0 };
	struct temporaries taken = { 0 };

	if (!parameters)
		offload_terminate(context->where, "out of memory while preparing a kernel");
	offload_items_read(context->where, &arguments->clauses, arguments->count, &items);
	offload_map(context, &items);
	launch(context, &taken, kernel, arguments, &items, parameters);
	offload_unmap(context, &items);

	for (size_t i = 0; i < taken.copies.count; i++)
		offload_data_free(context, taken.copies.items[i]);
	if (taken.environment)
		femur_memory_discard(taken.environment, FEMUR_OWNER_RUNTIME);
	free(taken.copies.items);
	free(items.items);
	if (parameters != few)
		free(parameters);
}
