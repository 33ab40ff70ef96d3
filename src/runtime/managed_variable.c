#include "runtime/managed_variable.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include "device/machine.h"
#include "memory/managed.h"
#include "memory/memory.h"
#include "tool/tool.h"

struct femur_managed_variable {
	void **pointer, *home;
	char *pages;
	size_t size;
	struct femur_allocation *memory;
	LIST_ENTRY(femur_managed_variable) link;
};

static struct femur_mutex lock = FEMUR_LOCK(SETUP);
static LIST_HEAD(, femur_managed_variable) variables;
static bool started;

static enum femur_status obtain_pages(struct femur_managed_variable *variable)
{
	if (!started) {
		variable->pages = femur_managed_map_pages(variable->size);
		return variable->pages ? FEMUR_OK : FEMUR_NO_MEMORY;
	}

	enum femur_status status =
		femur_memory_allocate(femur_device_at(0), FEMUR_MEMORY_MANAGED, FEMUR_OWNER_RUNTIME,
				      variable->size, &variable->memory);

	if (status)
		return status;
	variable->pages = variable->memory->base;
	FEMUR_NOTIFY(memory_map, variable->pages, variable->size, FEMUR_TOOL_MANAGED_VARIABLE);
	return FEMUR_OK;
}

enum femur_status femur_managed_variable_create(void **pointer, void *home, size_t size,
						struct femur_managed_variable **out_variable)
{
	struct femur_managed_variable *variable = malloc(sizeof(*variable));

	if (!variable)
		return FEMUR_NO_MEMORY;
	*variable = (struct femur_managed_variable){ pointer, home, .size = size };
	femur_mutex_lock(&lock);

	const enum femur_status status = obtain_pages(variable);

	if (!status)
		LIST_INSERT_HEAD(&variables, variable, link);
	femur_mutex_unlock(&lock);
	if (status) {
		free(variable);
		return status;
	}
	*pointer = memcpy(variable->pages, home, size);
	*out_variable = variable;
	return FEMUR_OK;
}

void femur_managed_variable_destroy(struct femur_managed_variable *variable)
{
	femur_mutex_lock(&lock);
	LIST_REMOVE(variable, link);
	femur_mutex_unlock(&lock);
	*variable->pointer = memcpy(variable->home, variable->pages, variable->size);
	if (variable->memory)
		femur_memory_free(variable->pages, FEMUR_OWNER_RUNTIME);
	else
		munmap(variable->pages, variable->size);
	free(variable);
}

struct femur_allocation *
femur_managed_variable_memory(const struct femur_managed_variable *variable)
{
	return variable->memory;
}

void femur_managed_variables_open(void)
{
	femur_mutex_lock(&lock);
	started = true;
	for (struct femur_managed_variable *each = LIST_FIRST(&variables); each;
	     each = LIST_NEXT(each, link)) {
		if (femur_managed_adopt(each->pages, each->size, &each->memory))
			femur_warn("the driver refuses the %zu bytes of a managed variable",
				   each->size);
		else
			FEMUR_NOTIFY(memory_map, each->pages, each->size,
				     FEMUR_TOOL_MANAGED_VARIABLE);
	}
	femur_mutex_unlock(&lock);
}
