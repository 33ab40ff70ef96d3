#include "order.h"

#include <inttypes.h>

#include "byte_set.h"
#include "softgpu/host.h"

/* Tasks and footprints beyond these numbers are forgotten, so a race with them is missed. */
enum {
	REMEMBERED_TASKS = 16384,
	FOOTPRINTS_PER_PAGE = 8,
	FOOTPRINTS_PER_BLOCK = 256
};

struct footprint {
	struct footprint *next;
	const struct task *task;
	/* A copy of task->launched. If the two differ, the task's entry has been reused. */
	u64 launched;
	struct byte_set read, written;
};

static struct task tasks[REMEMBERED_TASKS];
static u32 next_task;
static u64 now;
/* The writes of tasks that had finished by these times have been released, or also acquired. */
static u64 released[SOFTGPU_MAX_GPUS], acquired[SOFTGPU_MAX_GPUS];
static struct footprint *free_list;

struct task *order_launch(const struct packet_ref *packet_ref)
{
	struct task *task;

	do
		task = &tasks[next_task++ % REMEMBERED_TASKS];
	while (task->launched && !task->finished);
	*task = (struct task){ *packet_ref, .launched = ++now,
			       .visible_until = acquired[packet_ref->gpu->index] };
	return task;
}

void order_finish(struct task *task)
{
	task->finished = ++now;
}

void order_release(const struct gpu *gpu)
{
	released[gpu->index] = now;
}

void order_acquire(const struct gpu *gpu)
{
	acquired[gpu->index] = released[gpu->index];
}

static void drop(struct footprint **link)
{
	struct footprint *footprint = *link;

	*link = footprint->next;
	footprint->next = free_list;
	free_list = footprint;
}

void order_forget(struct footprint **footprints)
{
	while (*footprints)
		drop(footprints);
}

static struct footprint *add(struct footprint **footprints, const struct task *task)
{
	struct footprint *footprint;

	if (!free_list) {
		free_list = host_allocate(FOOTPRINTS_PER_BLOCK * sizeof(*free_list));
		for (u32 i = 1; i < FOOTPRINTS_PER_BLOCK; i++)
			free_list[i - 1].next = &free_list[i];
	}
	footprint = free_list;
	free_list = footprint->next;
	*footprint = (struct footprint){ *footprints, task, .launched = task->launched };
	return *footprints = footprint;
}

/* True if the footprint's task is properly ordered before this task, or has been forgotten. */
static bool is_ordered_before(const struct footprint *footprint, const struct task *task)
{
	const struct task *other = footprint->task;

	return other->launched != footprint->launched ||
	       (other->finished && other->finished <= task->visible_until);
}

static void check(const struct footprint *footprint, const struct task *task, u64 address, u32 size,
		  enum access access)
{
	const struct task *other = footprint->task;
	bool reads = access == ACCESS_READ;
	u32 start = address % PAGE_SIZE;
	int at = byte_set_find(reads ? &footprint->written : &footprint->read, start, start + size);

	if (at < 0 || task->synchronizes)
		return;
	address += at - start;
	if (other->finished && other->finished < task->launched) {
		if (reads)
			rule_broken("unfenced",
				    "it reads %#" PRIx64 ", which " PACKET_REF_FORMAT
				    " wrote, without a release and then an acquire between them",
				    address, PACKET_REF_FIELDS(&other->packet_ref));
	} else if (!other->synchronizes) {
		rule_broken("unordered",
			    "it %s %#" PRIx64 ", which " PACKET_REF_FORMAT
			    " %s, and neither a barrier bit nor a wait orders the two",
			    reads ? "reads" : "writes", address,
			    PACKET_REF_FIELDS(&other->packet_ref), reads ? "wrote" : "read");
	}
}

void order_access(struct footprint **footprints, const struct task *task, u64 address, u32 size,
		  enum access access)
{
	u32 start = address % PAGE_SIZE, others = 0;
	struct footprint *own = NULL;

	for (struct footprint **link = footprints, *footprint; (footprint = *link);) {
		if (footprint->launched == task->launched) {
			own = footprint;
		} else if (is_ordered_before(footprint, task) || ++others == FOOTPRINTS_PER_PAGE) {
			drop(link);
			continue;
		} else {
			check(footprint, task, address, size, access);
		}
		link = &footprint->next;
	}
	if (!own)
		own = add(footprints, task);
	byte_set_add(access == ACCESS_READ ? &own->read : &own->written, start, start + size);
}
