#include "omp/gcc/image.h"

#include <stdlib.h>
#include <string.h>

#include "memory/memory.h"
#include "omp/gcc/indirect.h"
#include "omp/gcc/libgomp.h"
#include "omp/gcc/memory.h"
#include "omp/gcc/settings.h"
#include "runtime/loader.h"

/* This bit of a variable's size says that the device has only a pointer to it. */
#define LINKED (UINT64_C(1) << 63)

struct gcc_image {
	const struct gcc_image_description *description;
	struct gcc_device *device;
	struct femur_module *module;
	char *heap, *indirect_table;
	struct gcc_kernel constructors, destructors; /* The image may lack either. */
	struct gcc_image *next;
	unsigned region_count;
	struct gcc_kernel regions[];
};

static void run_once(struct gcc_kernel *kernel, const char *name)
{
	const struct gcc_kernel taken = *kernel;

	kernel->kernel = NULL;
	if (taken.kernel)
		gcc_kernel_run(&(struct gcc_launch){ &taken, name, .teams = 1, .threads = 1 });
}

void gcc_images_run_destructors(struct gcc_device *device)
{
	for (struct gcc_image *image = device->images; image; image = image->next)
		run_once(&image->destructors, "device destructors");
}

/* This also cleans up a half-built image. After a GPU fault, its memory has to stay. */
static void destroy(struct gcc_image *image)
{
	if (image->module && femur_module_unload(image->module))
		return;
	if (image->heap)
		femur_memory_discard(image->heap, FEMUR_OWNER_RUNTIME);
	if (image->indirect_table)
		femur_memory_discard(image->indirect_table, FEMUR_OWNER_RUNTIME);
	free(image);
}

static enum femur_status create_heap(struct gcc_image *image)
{
	const int64_t size = MAX(gcc_settings.heap_bytes, sizeof(size));

	return gcc_allocate(image->device, size, &image->heap)
		       ?: gcc_copy(image->device, image->heap, &size, sizeof(size));
}

static enum femur_status load_kernels(struct gcc_image *image)
{
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < image->description->kernel_count && !status; i++) {
		const struct gcc_kernel_description *description = &image->description->kernels[i];
		struct gcc_kernel *kernel = !strcmp(description->name, "_init_array")
						    ? &image->constructors
					    : !strcmp(description->name, "_fini_array")
						    ? &image->destructors
						    : &image->regions[image->region_count++];

		*kernel = (struct gcc_kernel){ NULL, description, image->device, image->heap, 0 };
		status = gcc_kernel_load(kernel, image->module);
	}
	return status;
}

/* The symbols of the image's tables have no size. */
static enum femur_status read_table(const struct gcc_image *image, const char *name, void *to,
				    size_t size)
{
	uint32_t unused;
	char *from;

	if (!size)
		return FEMUR_OK;
	return femur_module_locate(image->module, name, &from, &unused)
		       ?: gcc_copy(image->device, to, from, size);
}

/* The table has an address and a size for each variable. */
static enum femur_status list_variables(const struct gcc_image *image, struct address_range *out)
{
	const unsigned count = image->description->variable_count;
	enum femur_status status =
		read_table(image, ".offload_var_table", out, count * sizeof(*out));
	struct femur_allocation *range;

	for (unsigned i = 0; i < count && !status; i++) {
		const size_t size = out[i].end & LINKED ? sizeof(void *) : out[i].end;

		if (size)
			status = femur_module_range(image->module, (char *)out[i].start, size,
						    &range);
		out[i].end += out[i].start;
	}
	return status;
}

/* libgomp writes OpenMP's control variables there. An image that never reads them has none. */
static struct address_range find_control_variables(const struct gcc_image *image)
{
	struct femur_allocation *range;

	if (femur_module_variable(image->module, "__gomp_additional_icvs", &range))
		return (struct address_range){ 0 };
	return (struct address_range){ (uintptr_t)range->base,
				       (uintptr_t)range->base + range->size };
}

static enum femur_status link_indirect_functions(struct gcc_image *image, const uint64_t *on_host)
{
	const size_t count = image->description->indirect_function_count;
	struct femur_allocation *pointer;
	const bool hashed =
		!femur_module_variable(image->module, "__gomp_indirect_addr_hmap", &pointer);
	uint64_t *on_device = calloc(count, sizeof(*on_device));
	enum femur_status status = on_device ? read_table(image, ".offload_ind_func_table",
							  on_device, count * sizeof(*on_device))
					     : FEMUR_NO_MEMORY;
	void *table = NULL;
	size_t bytes = 0;

	if (!status && !hashed)
		status = femur_module_variable(image->module, "__gomp_indirect_addr_map", &pointer);
	if (!status && !(table = gcc_indirect_table(on_host, on_device, count, hashed, &bytes)))
		status = FEMUR_NO_MEMORY;
	if (!status)
		status = gcc_allocate(image->device, bytes, &image->indirect_table)
				 ?: gcc_copy(image->device, image->indirect_table, table, bytes)
				 ?: gcc_copy(image->device, pointer->base, &image->indirect_table,
					     sizeof(void *));
	free(on_device);
	free(table);
	return status;
}

/* A request for a reverse offload names its region by one of these addresses. */
static enum femur_status list_reverse_functions(const struct gcc_image *image, uint64_t **out_list)
{
	const size_t bytes = image->region_count * sizeof(**out_list);

	*out_list = bytes ? malloc(bytes) : NULL;
	return bytes && !*out_list ? FEMUR_NO_MEMORY
				   : read_table(image, ".offload_func_table", *out_list, bytes);
}

/* The table has the regions, the variables, and last the control variables. */
static enum femur_status load(struct gcc_image *image, struct address_range *table)
{
	const struct gcc_image_description *description = image->description;
	const struct femur_bytes code = { description->code->bytes, description->code->size };
	const enum femur_status status =
		femur_module_load_static(image->device->gpu, code, &image->module)
			?: create_heap(image) ?: load_kernels(image);

	if (status)
		return status;
	for (unsigned i = 0; i < image->region_count; i++)
		*table++ = (struct address_range){ (uintptr_t)&image->regions[i],
						   (uintptr_t)&image->regions[i + 1] };
	table[description->variable_count] = find_control_variables(image);
	return list_variables(image, table);
}

int GOMP_OFFLOAD_load_image(int device, unsigned version,
			    const struct gcc_image_description *description,
			    struct address_range **out_table, uint64_t **out_reverse_functions,
			    const uint64_t *indirect_functions)
{
	if (version != (LIBGOMP_VERSION << 16 | IMAGE_VERSION))
		return femur_fail_and_warn(
			-1, "GCC's code has version %u.%u; Femur knows %d.%d, from GCC 14 on",
			version >> 16, version & 0xffff, LIBGOMP_VERSION, IMAGE_VERSION);

	struct gcc_image *image =
		calloc(1, sizeof(*image) + description->kernel_count * sizeof(*image->regions));
	struct address_range *table =
		calloc((size_t)description->kernel_count + description->variable_count + 1,
		       sizeof(*table));
	enum femur_status status = image && table ? FEMUR_OK : FEMUR_NO_MEMORY;

	if (!status) {
		image->description = description;
		image->device = &gcc_devices[device];
		status = load(image, table);
	}
	if (!status && description->indirect_function_count)
		status = link_indirect_functions(image, indirect_functions);
	if (!status && out_reverse_functions)
		status = list_reverse_functions(image, out_reverse_functions);
	if (status) {
		if (status == FEMUR_NO_BINARY)
			femur_warn("GCC's option for that is -foffload-options=-march=");
		else
			gcc_succeeded(status, "loading device code");
		if (image)
			destroy(image);
		free(table);
		return -1;
	}
	image->next = image->device->images;
	image->device->images = image;
	run_once(&image->constructors, "device constructors");
	*out_table = table;
	return image->region_count + description->variable_count + 1;
}

bool GOMP_OFFLOAD_unload_image(int device, unsigned version,
			       const struct gcc_image_description *description)
{
	struct gcc_image **link = &gcc_devices[device].images, *image;

	(void)version;
	while ((image = *link) && image->description != description)
		link = &image->next;
	if (!image || femur_machine.forked)
		return image;
	*link = image->next;
	run_once(&image->destructors, "device destructors");
	if (!femur_shutting_down())
		destroy(image);
	return true;
}
