#include "mempool/graph_pages.h"

#include "memory/block.h"
#include "memory/state.h"
#include "memory/virtual.h"
#include "queue/fault.h"
#include "stream/host_function.h"

/* An allocation is mapped in parts of this size, so that those of different sizes can share pages.
 */
#define PART_BYTES MIB(32)

/* Physical memory. It may be mapped under several parts, of which one at a time holds it. */
struct femur_graph_pages {
	struct femur_hsa_physical physical;
	size_t size;
	struct femur_device *device;
	struct part *holder;
	LIST_HEAD(, part) parts;
	LIST_ENTRY(femur_graph_pages) link; /* With no holder, it is in the device's list. */
	struct femur_last_use last_use;

	/* A launch that is being submitted claims all pages that it uses. */
	const struct femur_placement *claimant;
	struct femur_graph_pages *next_claimed;
	struct part *earlier_holder;
	const uint32_t *freed_at; /* The clock of the step of that launch that last freed them. */
};

struct part {
	char *start;
	size_t size;
	struct femur_graph_pages *mapped, *wanted;
	LIST_ENTRY(part) link;
	uint64_t devices; /* These have access to the mapping. */
};

struct movable {
	struct femur_allocation allocation;
	struct femur_sync_point last_use;
	size_t part_count;
	struct part parts[];
};

/* One change of a mapping. */
struct remap {
	char *start;
	size_t size;
	bool was_mapped;
	struct femur_hsa_physical physical;
	uint64_t devices;
};

struct remaps {
	FEMUR_VECTOR(struct remap) list;
	struct femur_device *device;
};

static struct movable *movable_of(struct femur_allocation *memory)
{
	return memory->movable ? (struct movable *)memory : NULL;
}

static size_t reserved_bytes(const struct movable *movable)
{
	return ROUND_UP(movable->allocation.size, FEMUR_PAGE_BYTES);
}

static size_t part_bytes(const struct movable *movable, size_t index)
{
	return MIN(PART_BYTES, reserved_bytes(movable) - index * PART_BYTES);
}

static void set_holder(struct femur_graph_pages *pages, struct part *holder)
{
	if (!pages->holder && holder)
		LIST_REMOVE(pages, link);
	if (pages->holder && !holder)
		LIST_INSERT_HEAD(&pages->device->mempool->free_graph_pages, pages, link);
	pages->holder = holder;
}

static void set_mapped(struct part *part, struct femur_graph_pages *pages)
{
	if (part->mapped)
		LIST_REMOVE(part, link);
	if (pages)
		LIST_INSERT_HEAD(&pages->parts, part, link);
	part->mapped = part->wanted = pages;
}

static void unmap(struct part *part)
{
	if (part->mapped && !femur_shutting_down())
		femur_hsa.amd_vmem_unmap(part->start, part->size);
	set_mapped(part, NULL);
}

bool femur_graph_pages_trim(const struct femur_device *device, bool only_unmapped)
{
	struct femur_mempool_state *state = device->mempool;
	bool any = false;

	for (struct femur_graph_pages *pages = LIST_FIRST(&state->free_graph_pages), *next; pages;
	     pages = next) {
		next = LIST_NEXT(pages, link);
		if (only_unmapped && state->graph_reserved.bytes <= FEMUR_CACHED_GRAPH_BYTES)
			break;
		if (pages->claimant || (only_unmapped && !LIST_EMPTY(&pages->parts)) ||
		    !femur_sync_point_poll(pages->last_use.point))
			continue;
		while (!LIST_EMPTY(&pages->parts))
			unmap(LIST_FIRST(&pages->parts));
		LIST_REMOVE(pages, link);
		femur_usage_count(&state->graph_reserved, pages->size, false);
		femur_pages_release(device, pages->physical, pages->size);
		free(pages);
		any = true;
	}
	return any;
}

static enum femur_status create_pages(struct femur_device *device, size_t size,
				      struct femur_graph_pages **out_pages)
{
	struct femur_graph_pages *pages = calloc(1, sizeof(*pages));
	enum femur_status status =
		pages ? femur_pages_obtain(device, FEMUR_MEMORY_DEVICE, size, &pages->physical)
		      : FEMUR_NO_MEMORY;

	if (status) {
		free(pages);
		return status;
	}
	pages->size = size;
	pages->device = device;
	LIST_INSERT_HEAD(&device->mempool->free_graph_pages, pages, link);
	femur_usage_count(&device->mempool->graph_reserved, size, true);
	*out_pages = pages;
	return FEMUR_OK;
}

/* Whether the work behind the step would come after all work that has used the pages. */
static bool are_available(const struct femur_graph_pages *pages,
			  const struct femur_placement *placement,
			  const struct femur_memory_step *step)
{
	if (pages->holder || (pages->claimant && pages->claimant != placement))
		return false;
	if (!pages->claimant)
		return pages->last_use.stream == placement->stream->id ||
		       femur_sync_point_poll(pages->last_use.point) ||
		       femur_stream_follows(placement->stream, pages->last_use.point);
	for (size_t i = 0; i < placement->clock_length; i++) {
		if (pages->freed_at[i] > step->clock[i])
			return false;
	}
	return true;
}

/* A part keeps the pages that it has if it can, since a new mapping takes calls to the driver. */
static struct femur_graph_pages *find_pages(const struct part *part,
					    const struct femur_placement *placement,
					    const struct femur_memory_step *step)
{
	const size_t most = step->temporary ? PART_BYTES : part->size + part->size / 32;
	struct femur_graph_pages *best = NULL;

	if (part->mapped &&
	    (part->mapped->holder == part || are_available(part->mapped, placement, step)))
		return part->mapped;
	for (struct femur_graph_pages *pages =
		     LIST_FIRST(&step->memory->device->mempool->free_graph_pages);
	     pages && !(best && best->size == part->size); pages = LIST_NEXT(pages, link)) {
		if (pages->size >= part->size && pages->size <= (best ? best->size - 1 : most) &&
		    are_available(pages, placement, step))
			best = pages;
	}
	return best;
}

static void claim(struct femur_graph_pages *pages, struct femur_placement *placement)
{
	if (pages->claimant)
		return;
	pages->claimant = placement;
	pages->earlier_holder = pages->holder;
	pages->next_claimed = placement->claimed;
	placement->claimed = pages;
}

static enum femur_status assign(struct femur_placement *placement,
				const struct femur_memory_step *step)
{
	struct movable *movable = movable_of(step->memory);

	for (size_t i = 0; movable && i < movable->part_count; i++) {
		struct part *part = &movable->parts[i];
		struct femur_graph_pages *pages =
			part->wanted && part->wanted->holder == part ? part->wanted : NULL;
		enum femur_status status;

		if (!pages && step->frees)
			continue;
		if (!pages && !(pages = find_pages(part, placement, step)) &&
		    (status = create_pages(step->memory->device, part->size, &pages)))
			return status;
		claim(pages, placement);
		set_holder(pages, step->frees ? NULL : part);
		pages->freed_at = step->clock;
		part->wanted = pages;
	}
	return FEMUR_OK;
}

/* If this fails, nothing is mapped there. */
static enum femur_status apply(const struct remap *remap)
{
	struct femur_hsa_access access[FEMUR_MAX_DEVICES];
	hsa_agent_t agents[FEMUR_MAX_DEVICES];
	const uint32_t agent_count = femur_agents_of(remap->devices, agents);

	for (uint32_t i = 0; i < agent_count; i++)
		access[i] = (struct femur_hsa_access){ HSA_ACCESS_PERMISSION_RW, agents[i] };
	if (remap->was_mapped)
		femur_hsa.amd_vmem_unmap(remap->start, remap->size);

	enum femur_status status =
		FEMUR_HSA(amd_vmem_map, remap->start, remap->size, 0, remap->physical, 0);

	if (!status && (status = FEMUR_HSA(amd_vmem_set_access, remap->start, remap->size, access,
					   agent_count)))
		femur_hsa.amd_vmem_unmap(remap->start, remap->size);
	femur_note_foreign_writes();
	return status;
}

static void free_remaps(struct remaps *remaps)
{
	free(remaps->list.items);
	free(remaps);
}

static void apply_all(void *data)
{
	struct remaps *remaps = data;

	for (size_t i = 0; i < remaps->list.count && !femur_device_fault(remaps->device); i++) {
		if (apply(&remaps->list.items[i]))
			femur_device_fail(remaps->device,
					  "the memory of a graph could not be mapped");
	}
	free_remaps(remaps);
}

static bool is_stale(const struct movable *movable, const struct part *part)
{
	return part->wanted != part->mapped ||
	       (part->mapped && part->devices != movable->allocation.mapped);
}

/* Maps the wanted pages now if the allocation is idle, and otherwise lists what is to be done. */
static enum femur_status map_wanted(struct movable *movable, struct remaps **later)
{
	struct femur_allocation *memory = &movable->allocation;

	memory->mapped |= memory->device->memory->peers;
	for (struct part *part = movable->parts; part < movable->parts + movable->part_count;
	     part++) {
		if (!is_stale(movable, part))
			continue;

		const struct remap remap = { part->start, part->size, part->mapped,
					     part->wanted->physical, memory->mapped };

		if (!femur_sync_point_poll(movable->last_use)) {
			if ((!*later && !(*later = calloc(1, sizeof(**later)))) ||
			    !FEMUR_PUSH((*later)->list, remap))
				return FEMUR_NO_MEMORY;
			continue;
		}

		enum femur_status status = apply(&remap);

		set_mapped(part, status ? NULL : part->wanted);
		part->devices = memory->mapped;
		if (status)
			return status;
	}
	return FEMUR_OK;
}

/* Makes the wanted pages count as mapped, or else forgets them and all claims. */
static void settle(struct femur_placement *placement, bool succeeded)
{
	for (size_t i = 0; i < placement->step_count; i++) {
		struct movable *movable = movable_of(placement->steps[i].memory);

		for (size_t k = 0; movable && k < movable->part_count; k++) {
			struct part *part = &movable->parts[k];

			if (succeeded && !placement->steps[i].frees) {
				set_mapped(part, part->wanted);
				part->devices = movable->allocation.mapped;
			}
			part->wanted = succeeded ? part->wanted : part->mapped;
		}
	}
	for (struct femur_graph_pages *pages; !succeeded && (pages = placement->claimed);) {
		placement->claimed = pages->next_claimed;
		set_holder(pages, pages->earlier_holder);
		pages->claimant = NULL;
	}
}

/* An earlier launch that is still running needs the old mappings, so a host function changes them.
 */
enum femur_status femur_graph_pages_place(struct femur_placement *placement)
{
	enum femur_status status = FEMUR_OK;
	struct remaps *later = NULL;

	for (size_t i = 0; i < placement->step_count && !status; i++)
		status = assign(placement, &placement->steps[i]);
	for (size_t i = 0; i < placement->step_count && !status; i++) {
		const struct femur_memory_step *step = &placement->steps[i];

		if (!step->frees && step->memory->movable)
			status = map_wanted(movable_of(step->memory), &later);
	}
	if (!status && later) {
		later->device = placement->stream->device;
		status = femur_stream_add_host_function(
			placement->stream, &(struct femur_host_function){ apply_all, later });
	}
	if (status && later)
		free_remaps(later);
	settle(placement, !status);
	return status;
}

void femur_graph_pages_launched(struct femur_placement *placement, struct femur_sync_point end)
{
	for (struct femur_graph_pages *pages = placement->claimed; pages;
	     pages = pages->next_claimed) {
		pages->claimant = NULL;
		pages->last_use = (struct femur_last_use){ end, placement->stream->id };
	}
	for (size_t i = 0; i < placement->step_count; i++) {
		if (placement->steps[i].memory->movable)
			movable_of(placement->steps[i].memory)->last_use = end;
	}
}

void femur_movable_release(struct femur_allocation *memory, struct femur_last_use last_use)
{
	struct movable *movable = movable_of(memory);

	for (struct part *part = movable->parts; part < movable->parts + movable->part_count;
	     part++) {
		if (part->mapped && part->mapped->holder == part) {
			part->mapped->last_use = last_use;
			set_holder(part->mapped, NULL);
		}
	}
	if (last_use.point.queue)
		movable->last_use = last_use.point;
}

enum femur_status femur_movable_create(struct femur_device *device, size_t size, uint64_t peers,
				       struct femur_allocation **out_memory)
{
	const size_t part_count = DIVIDE_UP(size, PART_BYTES);
	struct movable *movable =
		size <= device->info.memory_bytes
			? calloc(1, sizeof(*movable) + part_count * sizeof(*movable->parts))
			: NULL;

	if (!movable)
		return FEMUR_NO_MEMORY;

	struct femur_allocation *memory = &movable->allocation;

	*memory = (struct femur_allocation){ .size = size,
					     .device = device,
					     .owner = FEMUR_OWNER_GRAPH,
					     .mapped = femur_device_mask(device) | peers |
						       device->memory->peers,
					     .movable = true };

	enum femur_status status = femur_virtual_reserve(NULL, reserved_bytes(movable),
							 FEMUR_HEAP_STEP, (void **)&memory->base);

	if (!status && (status = femur_map_insert(memory)))
		femur_virtual_unreserve(memory->base, reserved_bytes(movable));
	if (status) {
		free(movable);
		return status;
	}
	movable->part_count = part_count;
	for (size_t i = 0; i < part_count; i++) {
		movable->parts[i].start = memory->base + i * PART_BYTES;
		movable->parts[i].size = part_bytes(movable, i);
	}
	*out_memory = memory;
	return FEMUR_OK;
}

void femur_movable_destroy(struct femur_allocation *memory)
{
	struct movable *movable = movable_of(memory);

	femur_movable_release(memory, (struct femur_last_use){ 0 });
	for (size_t i = 0; i < movable->part_count; i++)
		unmap(&movable->parts[i]);
	femur_map_remove(memory->base, FEMUR_OWNER_GRAPH);
	femur_virtual_unreserve(memory->base, reserved_bytes(movable));
	if (!femur_shutting_down())
		femur_graph_pages_trim(memory->device, true);
	free(movable);
}

void femur_graph_pages_list_pending(const struct femur_device *device, femur_sync_points *points)
{
	for (const struct femur_graph_pages *pages = LIST_FIRST(&device->mempool->free_graph_pages);
	     pages; pages = LIST_NEXT(pages, link))
		femur_sync_points_add(points, pages->last_use.point);
}
