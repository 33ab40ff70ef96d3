/*
 * The address map holds ranges that do not overlap. A pin that is in the way of a newer one, or
 * lies within an older one, therefore waits outside the map until there is room for it.
 */
#include "memory/pin.h"

#include "device/machine.h"
#include "memory/memory.h"
#include "tool/tool.h"

struct pin {
	struct femur_allocation host;
	struct femur_allocation alias; /* Used if GPUs have another address for the pages. */
};

static struct femur_mutex lock = FEMUR_LOCK(ADDRESS_RANGES);
/* Hosts and aliases, the oldest first. */
static femur_allocations hidden;

static void unhide(size_t index)
{
	for (hidden.count--; index < hidden.count; index++)
		hidden.items[index] = hidden.items[index + 1];
}

static void show_what_fits(void)
{
	for (size_t i = hidden.count; i--;) {
		if (!femur_map_insert(hidden.items[i]))
			unhide(i);
	}
}

static void withdraw(struct femur_allocation *range)
{
	if (femur_map_find(range->base) == range)
		femur_map_remove(range->base, range->owner);
	for (size_t i = hidden.count; i--;) {
		if (hidden.items[i] == range)
			unhide(i);
	}
}

static void destroy(struct pin *pin)
{
	withdraw(&pin->host);
	withdraw(&pin->alias);
	femur_hsa.amd_memory_unlock(pin->host.base);
	free(pin);
}

/* Makes way for the range, which show_what_fits then takes first. */
static enum femur_status admit(struct femur_allocation *range)
{
	struct femur_allocation *other;

	while ((other = femur_map_overlap(range->base, range->size))) {
		if (other->owner != range->owner)
			return FEMUR_BAD_VALUE;
		if (other->base <= range->base &&
		    femur_allocation_holds(other, range->base, range->size))
			break;
		if (!FEMUR_PUSH(hidden, other))
			return FEMUR_NO_MEMORY;
		femur_map_remove(other->base, other->owner);
	}
	return FEMUR_PUSH(hidden, range) ? FEMUR_OK : FEMUR_NO_MEMORY;
}

static enum femur_status publish(struct pin *pin, char *gpu_base)
{
	pin->alias = pin->host;
	pin->alias.base = gpu_base;
	pin->alias.owner = FEMUR_OWNER_ALIAS;
	pin->alias.cpu_shift = pin->host.base - gpu_base;
	pin->host.gpu_shift = -pin->alias.cpu_shift;
	femur_mutex_lock(&lock);
	/* This comes first, since a range that makes way for this one looks freed to tools. */
	FEMUR_NOTIFY(memory_map, gpu_base, pin->host.size, FEMUR_TOOL_REGISTERED_MEMORY);

	enum femur_status status = admit(&pin->host);

	if (!status && pin->host.gpu_shift)
		status = admit(&pin->alias);
	show_what_fits();
	/* Each range is in the map or within one that is, unless the map could not grow. */
	if (!status && !(femur_map_find(pin->host.base) && femur_map_find(gpu_base)))
		status = FEMUR_NO_MEMORY;
	if (status) {
		destroy(pin);
		show_what_fits();
		FEMUR_NOTIFY(memory_free, gpu_base, NULL);
	}
	femur_mutex_unlock(&lock);
	return status;
}

/* ROCr is asked even for pages that are pinned already: the program may have replaced them. */
enum femur_status femur_memory_pin(struct femur_device *device, void *base, size_t size,
				   enum femur_memory_kind kind, unsigned flags)
{
	const struct femur_allocation *other = femur_map_overlap(base, size);

	if (other && other->owner != FEMUR_OWNER_PIN)
		return FEMUR_BAD_VALUE;

	struct pin *pin = malloc(sizeof(*pin));
	void *gpu_base;

	if (!pin)
		return FEMUR_NO_MEMORY;
	pin->host = (struct femur_allocation){ .base = base,
					       .size = size,
					       .device = device,
					       .kind = kind,
					       .owner = FEMUR_OWNER_PIN,
					       .flags = flags,
					       .mapped = UINT64_MAX };

	const bool uncached = kind == FEMUR_MEMORY_HOST_IO && femur_rocr_takes_uncached_flag();
	enum femur_status status =
		FEMUR_HSA(amd_memory_lock_to_pool, base, size, femur_machine.agents,
			  femur_machine.device_count, femur_memory_pool(device, kind),
			  uncached ? FEMUR_HSA_POOL_UNCACHED : 0, &gpu_base);

	if (!status)
		return publish(pin, gpu_base);
	free(pin);
	/* ROCr does not tell a bad range from a lack of memory; the former is far more common. */
	return FEMUR_HSA_FAILED;
}

static bool starts_pin(const struct femur_allocation *range, const void *base)
{
	return range && range->owner == FEMUR_OWNER_PIN && range->base == base;
}

/* A hidden one goes first, which leaves the map as it is. */
static struct pin *find(const void *base)
{
	struct femur_allocation *range = femur_map_find(base);

	for (size_t i = hidden.count; i--;) {
		if (starts_pin(hidden.items[i], base))
			return (struct pin *)hidden.items[i];
	}
	return starts_pin(range, base) ? (struct pin *)range : NULL;
}

enum femur_status femur_memory_unpin(void *base, bool wait)
{
	if (femur_shutting_down())
		return FEMUR_OK;
	femur_mutex_lock(&lock);

	struct pin *pin = find(base);

	femur_mutex_unlock(&lock);

	/* Every device can reach the pages. */
	enum femur_status status = pin && wait ? femur_devices_wait(UINT64_MAX) : FEMUR_OK;

	if (status)
		return status;
	femur_mutex_lock(&lock);
	pin = find(base);
	if (pin)
		destroy(pin);
	else
		status = femur_fail(FEMUR_BAD_VALUE, "nothing was pinned at %p", base);
	show_what_fits();
	femur_mutex_unlock(&lock);
	return status;
}

/* If memory runs out, the pages only stay pinned. */
void femur_pins_reset(const struct femur_device *device)
{
	femur_allocations list = { 0 };

	femur_mutex_lock(&lock);
	femur_map_list(device, FEMUR_OWNER_PIN, &list);
	for (size_t i = 0; i < hidden.count; i++) {
		if (hidden.items[i]->owner == FEMUR_OWNER_PIN && hidden.items[i]->device == device)
			(void)FEMUR_PUSH(list, hidden.items[i]);
	}
	for (size_t i = 0; i < list.count; i++)
		destroy((struct pin *)list.items[i]);
	show_what_fits();
	femur_mutex_unlock(&lock);
	free(list.items);
}
