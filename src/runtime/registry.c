#include "runtime/registry.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "device/driver.h"
#include "runtime/managed_variable.h"
#include "runtime/start.h"
#include "util/env.h"

struct symbol {
	/* For each device, its kernel or variable. Made at first use. */
	void *_Atomic *_Atomic loaded;
	bool is_kernel;
	const void *address;
	const char *name;
	struct femur_binary *binary;
	struct symbol *next;
	struct femur_managed_variable *managed;
};

struct managed {
	const char *name;
	void **pointer; /* Through which host code reaches the variable. */
	/* NULL if another binary registered the variable first, as for an inline one. */
	struct femur_managed_variable *variable;
	struct managed *next;
};

struct placement {
	struct femur_module *module;
	enum femur_status refusal;   /* Kept so that the reason is given once. */
	struct femur_bytes unpacked; /* The code that came out of a kpack archive. */
};

struct femur_binary {
	const void *image;
	const uint32_t *kpack_index;
	bool eager;
	struct symbol *symbols;
	struct femur_mutex lock; /* Held while it loads. */
	struct managed *managed;
	struct placement *_Atomic placements; /* For each device. Made at first use. */
	LIST_ENTRY(femur_binary) link;
};

static struct femur_mutex lock; /* For changes to the tables. */
static struct femur_address_table symbols;
static LIST_HEAD(, femur_binary) binaries;
struct femur_address_table femur_loaded_kernels;

struct femur_binary *femur_binary_register(const void *image, const uint32_t *kpack_index)
{
	struct femur_binary *binary = malloc(sizeof(*binary));

	if (!binary)
		return NULL;
	*binary = (struct femur_binary){
		.image = image,
		.kpack_index = kpack_index,
		.eager = !femur_env_flag("HIP_ENABLE_DEFERRED_LOADING", true),
		.lock = FEMUR_LOCK(LOADER),
	};
	femur_mutex_lock(&lock);
	LIST_INSERT_HEAD(&binaries, binary, link);
	femur_mutex_unlock(&lock);
	return binary;
}

static enum femur_status add_symbol(struct symbol wanted)
{
	struct symbol *symbol = malloc(sizeof(*symbol));
	enum femur_status status = FEMUR_OK;

	if (!symbol)
		return FEMUR_NO_MEMORY;
	femur_mutex_lock(&lock);
	*symbol = wanted;
	symbol->next = symbol->binary->symbols;
	if (femur_address_table_get(&symbols, symbol->address)) {
		free(symbol);
	} else if (femur_address_table_set(&symbols, symbol->address, symbol)) {
		symbol->binary->symbols = symbol;
	} else {
		free(symbol);
		status = FEMUR_NO_MEMORY;
	}
	femur_mutex_unlock(&lock);
	return status;
}

void femur_binary_unregister(struct femur_binary *binary)
{
	/* At exit the image stays mapped, and a later destructor may still launch its kernels. */
	if (femur_shutting_down())
		return;
	femur_mutex_lock(&lock);
	LIST_REMOVE(binary, link);
	while (binary->symbols) {
		struct symbol *symbol = binary->symbols;

		binary->symbols = symbol->next;
		femur_address_table_set(&symbols, symbol->address, NULL);
		femur_address_table_set(&femur_loaded_kernels, symbol->address, NULL);
		free(symbol->loaded);
		free(symbol);
	}
	femur_mutex_unlock(&lock);
	for (int i = 0; binary->placements && i < femur_machine.device_count; i++) {
		struct placement *placement = &binary->placements[i];

		if (!placement->module || !femur_module_unload(placement->module))
			free((char *)placement->unpacked.data);
	}
	while (binary->managed) {
		struct managed *managed = binary->managed;

		binary->managed = managed->next;
		if (managed->variable)
			femur_managed_variable_destroy(managed->variable);
		free(managed);
	}
	free(binary->placements);
	free(binary);
}

/* Takes any binary's module off the device, and gives its placement. Returns NULL if there is none.
 */
static struct femur_module *withdraw_module(int ordinal, struct placement **out_placement)
{
	struct femur_module *module = NULL;

	femur_mutex_lock(&lock);

	struct femur_binary *binary = LIST_FIRST(&binaries);

	while (binary && !(binary->placements && binary->placements[ordinal].module))
		binary = LIST_NEXT(binary, link);
	if (binary) {
		*out_placement = &binary->placements[ordinal];
		module = (*out_placement)->module;
		(*out_placement)->module = NULL;
		for (struct symbol *symbol = binary->symbols; symbol; symbol = symbol->next) {
			if (symbol->loaded)
				symbol->loaded[ordinal] = NULL;
		}
	}
	femur_mutex_unlock(&lock);
	return module;
}

enum femur_status femur_registry_reset(const struct femur_device *device)
{
	enum femur_status status = FEMUR_OK;
	struct placement *placement;
	struct femur_module *module;

	while (!status && (module = withdraw_module(device->ordinal, &placement))) {
		/* As at exit, no destructor runs: what it would use may be gone. */
		module->constructed = false;
		status = femur_module_unload(module);
		/* It is still loaded, and the next reset must find it. */
		if (status && femur_handles_find(&femur_modules, module))
			placement->module = module;
	}
	return status;
}

/* The device's code lacks a variable that it never uses, if the linker dropped it. */
static enum femur_status bind(struct femur_module *module, const struct managed *managed)
{
	enum femur_status status =
		femur_module_bind(module, managed->name, (char **)managed->pointer);

	return status == FEMUR_NO_SYMBOL ? FEMUR_OK : status;
}

static enum femur_status load_binary(struct femur_binary *binary, struct femur_device *device,
				     struct placement *placement)
{
	/* The compiler wrote the image and the loader mapped it, so its headers give its length. */
	struct femur_bytes image = { binary->image, PTRDIFF_MAX - (uintptr_t)binary->image };
	struct femur_module *module = NULL;
	enum femur_status status = FEMUR_OK;

	if (binary->kpack_index && !placement->unpacked.data)
		status = femur_kpack_find_mapped(binary->image, *binary->kpack_index, device,
						 &placement->unpacked);
	if (!status)
		status = femur_module_load_static(
			device, binary->kpack_index ? placement->unpacked : image, &module);
	for (struct managed *each = binary->managed; each && !status; each = each->next)
		status = bind(module, each);
	if (!status)
		status = femur_module_construct(module);
	if (!status)
		placement->module = module;
	else if (module)
		femur_module_unload(module);
	return status;
}

/* Caller holds binary->lock. */
static enum femur_status place(struct femur_binary *binary, struct femur_device *device,
			       struct femur_module **out_module)
{
	if (!binary->placements) {
		binary->placements = calloc(femur_machine.device_count, sizeof(struct placement));
		/*
		 * A binary that was registered after the start has an exit handler that runs before
		 * ours, and that would unload it. The wait for its kernels might never end.
		 */
		femur_notice_exit_first();
	}
	if (!binary->placements)
		return FEMUR_NO_MEMORY;

	struct placement *placement = &binary->placements[device->ordinal];
	enum femur_status status = placement->refusal;

	if (!status && !placement->module)
		status = load_binary(binary, device, placement);
	if (status == FEMUR_NO_BINARY || status == FEMUR_BAD_IMAGE)
		placement->refusal = status;
	*out_module = placement->module;
	return status;
}

/* Caller holds the binary's lock. */
static enum femur_status load_symbol(struct symbol *symbol, struct femur_device *device)
{
	struct femur_allocation *variable =
		symbol->managed ? femur_managed_variable_memory(symbol->managed) : NULL;
	struct femur_kernel *kernel = NULL;
	struct femur_module *module;
	enum femur_status status = place(symbol->binary, device, &module);

	if (status)
		return status;
	if (!symbol->loaded)
		symbol->loaded = calloc(femur_machine.device_count, sizeof(*symbol->loaded));
	if (!symbol->loaded)
		return FEMUR_NO_MEMORY;
	if (symbol->is_kernel)
		status = femur_module_kernel(module, symbol->name, &kernel);
	else if (!variable)
		status = femur_module_variable(module, symbol->name, &variable);
	if (!status)
		symbol->loaded[device->ordinal] = kernel ? (void *)kernel : variable;
	return status;
}

static FEMUR_COLD enum femur_status resolve_slowly(const void *address, bool is_kernel,
						   struct femur_device *device, void **out_loaded)
{
	struct symbol *symbol = femur_address_table_get(&symbols, address);

	if (!symbol || symbol->is_kernel != is_kernel)
		return femur_fail(FEMUR_NO_SYMBOL, "no %s is registered at %p",
				  is_kernel ? "kernel" : "device variable", address);
	femur_mutex_lock(&symbol->binary->lock);

	enum femur_status status = load_symbol(symbol, device);

	femur_mutex_unlock(&symbol->binary->lock);
	if (status)
		return status;
	*out_loaded = symbol->loaded[device->ordinal];
	/* If there is no room for that, its launches are merely slower. */
	femur_mutex_lock(&lock);
	if (is_kernel)
		femur_address_table_set(&femur_loaded_kernels, address, symbol->loaded);
	femur_mutex_unlock(&lock);
	return FEMUR_OK;
}

static inline void *find_loaded(const void *address, bool is_kernel,
				const struct femur_device *device)
{
	struct symbol *symbol = femur_address_table_get(&symbols, address);
	void *_Atomic *loaded = symbol && symbol->is_kernel == is_kernel ? symbol->loaded : NULL;

	return loaded ? loaded[device->ordinal] : NULL;
}

static enum femur_status resolve(const void *address, bool is_kernel, struct femur_device *device,
				 void **out_loaded)
{
	*out_loaded = find_loaded(address, is_kernel, device);
	return likely(*out_loaded) ? FEMUR_OK
				   : resolve_slowly(address, is_kernel, device, out_loaded);
}

enum femur_status femur_registry_kernel(const void *address, struct femur_device *device,
					struct femur_kernel **out_kernel)
{
	void *loaded;
	enum femur_status status = resolve(address, true, device, &loaded);

	*out_kernel = loaded;
	return status;
}

enum femur_status femur_registry_variable(const void *address, struct femur_device *device,
					  struct femur_allocation **out_variable)
{
	void *loaded;
	enum femur_status status = resolve(address, false, device, &loaded);

	*out_variable = loaded;
	return status;
}

const char *femur_registry_kernel_name(const void *address)
{
	struct symbol *symbol = femur_address_table_get(&symbols, address);

	return symbol && symbol->is_kernel ? symbol->name : NULL;
}

enum femur_status femur_binary_add(struct femur_binary *binary, const void *address,
				   const char *name, bool is_kernel)
{
	enum femur_status status = add_symbol((struct symbol){
		.is_kernel = is_kernel, .address = address, .name = name, .binary = binary });
	void *loaded;

	/* What cannot be loaded now fails again when it is used. */
	if (!status && is_kernel && binary->eager && !femur_start()) {
		for (int i = 0; i < femur_machine.device_count; i++)
			resolve(address, true, &femur_machine.devices[i], &loaded);
	}
	return status;
}

static enum femur_status create_managed(struct femur_binary *binary, struct managed *managed,
					void *home, size_t size)
{
	return femur_managed_variable_create(managed->pointer, home, size, &managed->variable)
		       ?: add_symbol((struct symbol){ .address = *managed->pointer,
						      .name = managed->name,
						      .binary = binary,
						      .managed = managed->variable });
}

enum femur_status femur_binary_add_managed(struct femur_binary *binary, void **pointer, void *home,
					   const char *name, size_t size)
{
	bool known = femur_address_table_get(&symbols, *pointer);

	if (!known)
		*pointer = home;
	if (!size || femur_machine.forked ||
	    (!femur_machine.ready && !femur_driver_has_svm() && femur_start()))
		return FEMUR_OK;

	struct managed *managed = malloc(sizeof(*managed));

	if (!managed)
		return FEMUR_NO_MEMORY;
	femur_mutex_lock(&binary->lock);
	*managed = (struct managed){ name, pointer, NULL, binary->managed };
	binary->managed = managed;

	enum femur_status status = known ? FEMUR_OK : create_managed(binary, managed, home, size);

	for (int i = 0; binary->placements && i < femur_machine.device_count && !status; i++) {
		if (binary->placements[i].module)
			status = bind(binary->placements[i].module, managed);
	}
	femur_mutex_unlock(&binary->lock);
	return status;
}
