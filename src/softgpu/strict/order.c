#include "order.h"

#include <inttypes.h>

#include "bytes.h"
#include "softgpu/host.h"

/* Older tasks and footprints than these are forgotten, and so forgiven. */
enum {
	REMEMBERED_TASKS = 16384,
	FOOTPRINTS_PER_PAGE = 8,
	FOOTPRINTS_PER_BLOCK = 256
};

struct footprint {
	struct footprint *next;
	const struct task *task;
	/* Tells whether the task's place has gone to another. */
	u64 launched;
	struct bytes read, written;
};

static struct task tasks[REMEMBERED_TASKS];
static u32 next_task;
static u64 now;
/* The writes of tasks that had finished by these times are released, and acquired. */
static u64 released[SOFTGPU_MAX_GPUS], acquired[SOFTGPU_MAX_GPUS];
static struct footprint *spare;

struct task *order_launch(const struct actor *actor)
{
	struct task *task;

	do
		task = &tasks[next_task++ % REMEMBERED_TASKS];
	while (task->launched && !task->finished);
	*task = (struct task){ *actor, .launched = ++now, .sees = acquired[actor->gpu->index] };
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
	footprint->next = spare;
	spare = footprint;
}

void order_forget(struct footprint **footprints)
{
	while (*footprints)
		drop(footprints);
}

static struct footprint *add(struct footprint **footprints, const struct task *task)
{
	struct footprint *footprint;

	if (!spare) {
		spare = host_allocate(FOOTPRINTS_PER_BLOCK * sizeof(*spare));
		for (u32 i = 1; i < FOOTPRINTS_PER_BLOCK; i++)
			spare[i - 1].next = &spare[i];
	}
	footprint = spare;
	spare = footprint->next;
	*footprint = (struct footprint){ *footprints, task, .launched = task->launched };
	return *footprints = footprint;
}

static bool is_settled(const struct footprint *footprint, const struct task *task)
{
	const struct task *other = footprint->task;

	return other->launched != footprint->launched ||
	       (other->finished && other->finished <= task->sees);
}

static void check(const struct footprint *footprint, const struct task *task, u64 address, u32 size,
		  enum access access)
{
	const struct task *other = footprint->task;
	bool reads = access == ACCESS_READ;
	u32 start = address % PAGE_SIZE;
	int at = bytes_find(reads ? &footprint->written : &footprint->read, start, start + size);

	if (at < 0 || task->synchronizes)
		return;
	address += at - start;
	if (other->finished && other->finished < task->launched) {
		if (reads)
			rule_broken("unfenced",
				    "it reads %#" PRIx64 ", which " ACTOR_FORMAT
				    " wrote, without a release and then an acquire between them",
				    address, ACTOR_FIELDS(&other->actor));
	} else if (!other->synchronizes) {
		rule_broken("unordered",
			    "it %s %#" PRIx64 ", which " ACTOR_FORMAT
			    " %s, and neither a barrier bit nor a wait orders the two",
			    reads ? "reads" : "writes", address, ACTOR_FIELDS(&other->actor),
			    reads ? "wrote" : "read");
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
		} else if (is_settled(footprint, task) || ++others == FOOTPRINTS_PER_PAGE) {
			drop(link);
			continue;
		} else {
			check(footprint, task, address, size, access);
		}
		link = &footprint->next;
	}
	if (!own)
		own = add(footprints, task);
	bytes_add(access == ACCESS_READ ? &own->read : &own->written, start, start + size);
}
