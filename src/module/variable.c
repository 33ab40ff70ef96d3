#include "module/variable.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory/memory.h"
#include "module/blocking_call.h"
#include "queue/fence.h"

struct femur_variable {
	struct femur_allocation range;
	/*
	 * For a managed variable, this is the memory that the module owns, and `range` is unused.
	 */
	struct femur_allocation *managed;
	const char *name;
	struct femur_variable *next;
};

enum femur_status femur_module_locate(const struct femur_module *module, const char *name,
				      char **out_base, uint32_t *out_size)
{
	hsa_executable_symbol_t symbol;
	enum femur_status status =
		femur_module_symbol(module, name, HSA_SYMBOL_KIND_VARIABLE, &symbol);

	if (!status)
		status = FEMUR_HSA(executable_symbol_get_info, symbol,
				   HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, out_base);
	if (!status)
		status = FEMUR_HSA(executable_symbol_get_info, symbol,
				   HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, out_size);
	return status;
}

static enum femur_status locate(const struct femur_module *module, const char *name,
				char **out_base, uint32_t *out_size)
{
	const enum femur_status status = femur_module_locate(module, name, out_base, out_size);

	if (!status && !*out_size)
		return femur_fail(FEMUR_NO_SYMBOL, "the variable %s has no bytes", name);
	return status;
}

/* Adds a variable to the address map, so that copies recognize it as device memory. */
static enum femur_status add_range(struct femur_module *module, char *base, size_t size,
				   struct femur_allocation **out_variable)
{
	struct femur_variable *variable = malloc(sizeof(*variable));

	if (!variable)
		return FEMUR_NO_MEMORY;
	*variable = (struct femur_variable){
		.range = { .base = base,
			   .size = size,
			   .device = module->device,
			   .owner = FEMUR_OWNER_MODULE,
			   .mapped = UINT64_C(1) << module->device->ordinal },
		.next = module->variables,
	};

	enum femur_status status = femur_map_insert(&variable->range);

	if (status) {
		free(variable);
		return status;
	}
	module->variables = variable;
	*out_variable = &variable->range;
	return FEMUR_OK;
}

enum femur_status femur_module_range(struct femur_module *module, char *base, size_t size,
				     struct femur_allocation **out_variable)
{
	femur_mutex_lock(&module->lock);
	*out_variable = femur_map_find(base);

	enum femur_status status =
		*out_variable ? FEMUR_OK : add_range(module, base, size, out_variable);

	femur_mutex_unlock(&module->lock);
	return status;
}

/* The caller holds the module's lock, unless no other thread knows the module yet. */
static struct femur_allocation *find_managed(const struct femur_module *module, const char *name)
{
	for (struct femur_variable *each = module->variables; each; each = each->next) {
		if (each->managed && !strcmp(each->name, name))
			return each->managed;
	}
	return NULL;
}

enum femur_status femur_module_variable(struct femur_module *module, const char *name,
					struct femur_allocation **out_variable)
{
	struct femur_module *first = module->library ?: module;
	uint32_t size;
	char *base;

	femur_mutex_lock(&first->lock);
	*out_variable = first->object->managed.count ? find_managed(first, name) : NULL;
	femur_mutex_unlock(&first->lock);
	if (*out_variable)
		return FEMUR_OK;

	enum femur_status status = locate(module, name, &base, &size);

	return status ? status : femur_module_range(module, base, size, out_variable);
}

enum femur_status femur_module_bind(struct femur_module *module, const char *name,
				    char *const *memory)
{
	uint32_t size;
	char *pointer;
	enum femur_status status = locate(module, name, &pointer, &size);

	if (!status && size != sizeof(*memory))
		return femur_fail_and_warn(FEMUR_BAD_IMAGE, "the managed variable %s is no pointer",
					   name);
	if (!status)
		status = femur_blocking_copy(module->device, pointer, memory, sizeof(*memory));
	/* The copy bypassed the GPU's caches, so the next kernel must acquire at system scope. */
	femur_note_foreign_writes();
	return status;
}

/*
 * The initial value goes through a host buffer, because not every ROCr can copy into managed
 * memory.
 */
static enum femur_status add_managed(struct femur_module *module, const char *name)
{
	char *symbol, *initial_value;
	uint32_t size;

	if (asprintf(&symbol, "%s" FEMUR_MANAGED_SUFFIX, name) < 0)
		return FEMUR_NO_MEMORY;

	enum femur_status status = locate(module, symbol, &initial_value, &size);

	free(symbol);
	if (status)
		return status;

	struct femur_variable *variable = calloc(1, sizeof(*variable));
	void *value = malloc(size);

	status = variable && value ? femur_blocking_copy(module->device, value, initial_value, size)
				   : FEMUR_NO_MEMORY;
	if (!status)
		status = femur_memory_allocate(module->device, FEMUR_MEMORY_MANAGED,
					       FEMUR_OWNER_RUNTIME, size, &variable->managed);
	if (status) {
		free(variable);
	} else {
		memcpy(variable->managed->base, value, size);
		variable->name = name;
		variable->next = module->variables;
		module->variables = variable;
	}
	if (status < FEMUR_FAULT_ADDRESS)
		free(value);
	return status;
}

enum femur_status femur_module_create_variables(struct femur_module *module,
						struct femur_module *first)
{
	enum femur_status status = FEMUR_OK;

	for (size_t i = 0; i < first->object->managed.count && !status; i++) {
		const char *name = first->object->managed.items[i];

		if (module == first)
			status = add_managed(module, name);
		if (!status)
			status = femur_module_bind(module, name, &find_managed(first, name)->base);
	}
	return status;
}

void femur_module_destroy_variables(struct femur_module *module)
{
	while (module->variables) {
		struct femur_variable *variable = module->variables;

		module->variables = variable->next;
		if (variable->managed)
			femur_memory_free(variable->managed->base, FEMUR_OWNER_RUNTIME);
		else
			femur_map_remove(variable->range.base, FEMUR_OWNER_MODULE);
		free(variable);
	}
}
