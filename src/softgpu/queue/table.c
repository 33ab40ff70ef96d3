#include "table.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "aql.h"
#include "scratch.h"
#include "sdma.h"
#include "softgpu/driver/buffer.h"
#include "softgpu/host.h"
#include "softgpu/wave/gws.h"
#include "worker.h"

/* Serialises the ioctls. Workers never take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue queues[MAX_QUEUES];
/* No queue exists from this index on. */
static atomic_uint queues_end;
static struct gws gws_of_gpus[SOFTGPU_MAX_GPUS];

static bool try_claim(struct queue *queue)
{
	return !atomic_exchange_explicit(&queue->claimed, true, memory_order_acquire);
}

static void claim(struct queue *queue)
{
	while (!try_claim(queue))
		sched_yield();
}

static void release(struct queue *queue)
{
	atomic_store_explicit(&queue->claimed, false, memory_order_release);
}

/* The bits above the percentage select an XCC. */
static bool is_enabled(u32 percentage)
{
	return field(percentage, 7, 0) != 0;
}

/* Keeps the bits that stand for compute units of the GPU. Without `words`, it sets them all. */
static struct cu_mask make_cu_mask(const struct gpu *gpu, const u32 *words, u32 bits)
{
	struct cu_mask mask = { 0 };

	for (u32 cu = 0; cu < gpu->compute_units; cu++) {
		if (!words || (cu < bits && flag(words[cu / 32], cu % 32))) {
			mask.words[cu / 64] |= 1ull << cu % 64;
			mask.count++;
		}
	}
	return mask;
}

static void set_up(struct queue *queue, const struct gpu *gpu, u64 *doorbell,
		   const struct kfd_ioctl_create_queue_args *args)
{
	*doorbell = DOORBELL_UNWRITTEN;
	claim(queue);
	memset(&queue->exists, 0, sizeof(*queue) - offsetof(struct queue, exists));
	queue->exists = true;
	queue->enabled = is_enabled(args->queue_percentage);
	queue->advance =
		args->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL ? aql_advance : sdma_advance;
	queue->gpu = gpu;
	queue->id = queue - queues;
	queue->type = args->queue_type;
	queue->cu_mask = make_cu_mask(gpu, NULL, 0);
	queue->doorbell = doorbell;
	queue->last_doorbell = DOORBELL_UNWRITTEN;
	queue->ring_address = args->ring_base_address;
	queue->ring_size = args->ring_size;
	queue->read_pointer_address = args->read_pointer_address;
	queue->write_pointer_address = args->write_pointer_address;
	queue->save_area_address = args->ctx_save_restore_address;
	if (queue->type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
		scratch_connect_queue(gpu, (amd_queue_t *)queue_shared_address(queue));
	release(queue);
}

/* Caller holds the lock. Compute queues can be oversubscribed, but copy engines' cannot. */
static bool has_room(const struct gpu *gpu, u32 type)
{
	const struct softgpu_profile *profile = gpu->profile;
	unsigned int engines = type == KFD_IOC_QUEUE_TYPE_SDMA ? profile->sdma_engines
							       : profile->sdma_xgmi_engines;
	unsigned int taken = 0;

	for (unsigned int id = 0; id < queues_end; id++)
		taken += queues[id].exists && queues[id].gpu == gpu && queues[id].type == type;
	return type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL || taken < engines * profile->sdma_queues;
}

/* One round of a worker's loop. */
static bool advance(struct interpreter *interpreter)
{
	bool progress = queue_advance_all(&interpreter->tlb);

	return dispatch_run_slice(interpreter) || progress;
}

int queue_create(struct kfd_ioctl_create_queue_args *args)
{
	const struct gpu *gpu = machine_find_gpu(args->gpu_id);
	unsigned int id = 0;

	/* The remaining type is PM4, which ROCr does not use. */
	if (!gpu || args->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE ||
	    args->queue_type > KFD_IOC_QUEUE_TYPE_SDMA_XGMI ||
	    __builtin_popcount(args->ring_size) != 1)
		return EINVAL;

	pthread_mutex_lock(&lock);
	while (id < MAX_QUEUES && queues[id].exists)
		id++;
	if (!has_room(gpu, args->queue_type))
		id = MAX_QUEUES;
	if (id < MAX_QUEUES) {
		set_up(&queues[id], gpu, &buffer_doorbells(gpu)[id], args);
		queues_end = MAX(queues_end, id + 1);
	}
	pthread_mutex_unlock(&lock);
	if (id == MAX_QUEUES)
		return ENOMEM;

	args->queue_id = id;
	args->doorbell_offset = buffer_doorbell_offset(gpu) + id * sizeof(u64);
	worker_start(hooks.advance ?: advance);
	return 0;
}

/* Unless this returns NULL, the caller holds the lock and has claimed the queue. */
static struct queue *begin_change(u32 id)
{
	pthread_mutex_lock(&lock);
	if (id >= MAX_QUEUES || !queues[id].exists) {
		pthread_mutex_unlock(&lock);
		return NULL;
	}
	claim(&queues[id]);
	return &queues[id];
}

static void end_change(struct queue *queue)
{
	release(queue);
	pthread_mutex_unlock(&lock);
}

int queue_update(const struct kfd_ioctl_update_queue_args *args)
{
	struct queue *queue = begin_change(args->queue_id);

	if (!queue)
		return EINVAL;
	queue->enabled = is_enabled(args->queue_percentage);
	end_change(queue);
	return 0;
}

/* As on hardware, a queue whose mask leaves it no compute unit never runs a kernel. */
int queue_set_cu_mask(const struct kfd_ioctl_set_cu_mask_args *args)
{
	const u32 *words = (const u32 *)args->cu_mask_ptr;
	struct queue *queue;

	if (!args->num_cu_mask || args->num_cu_mask % 32)
		return EINVAL;
	queue = begin_change(args->queue_id);
	if (!queue)
		return EINVAL;
	queue->cu_mask = make_cu_mask(queue->gpu, words, args->num_cu_mask);
	end_change(queue);
	return 0;
}

/* Caller holds the lock. */
static bool is_held(const struct gws *gws)
{
	for (unsigned int id = 0; id < queues_end; id++) {
		if (queues[id].exists && queues[id].gws == gws)
			return true;
	}
	return false;
}

/* All of a GPU's GWS resources belong to one queue at a time (pqm_set_gws in Linux). */
int queue_allocate_gws(struct kfd_ioctl_alloc_queue_gws_args *args)
{
	struct queue *queue = begin_change(args->queue_id);
	struct gws *gws;
	bool refused;

	if (!queue)
		return EINVAL;
	gws = args->num_gws ? &gws_of_gpus[queue->gpu->index] : NULL;
	refused = gws && is_held(gws);
	if (!refused)
		queue->gws = gws;
	end_change(queue);
	args->first_gws = 0;
	return refused ? EINVAL : 0;
}

int queue_destroy(const struct kfd_ioctl_destroy_queue_args *args)
{
	struct queue *queue = begin_change(args->queue_id);

	if (!queue)
		return EINVAL;
	aql_cancel(&queue->aql);
	if (hooks.destroy_queue)
		hooks.destroy_queue(queue);
	queue->exists = false;
	while (queues_end && !queues[queues_end - 1].exists)
		queues_end--;
	end_change(queue);
	return 0;
}

static bool poll_queue(struct queue *queue, struct tlb *tlb)
{
	bool progress = false;

	if (!queue->exists || !queue->enabled || queue->halted)
		return false;
	if (hooks.poll_queue)
		return hooks.poll_queue(queue, tlb);
	if (queue->next_poll_ns && host_now_ns() < queue->next_poll_ns)
		return true;
	queue->next_poll_ns = 0;
	if (__atomic_load_n(queue->doorbell, __ATOMIC_RELAXED) == queue->last_doorbell &&
	    queue->read >= queue->write)
		return false;

	vm_enter(tlb, queue->gpu);
	queue_read_doorbell(queue, tlb);
	if (!queue->halted)
		progress = queue->advance(queue, tlb);
	vm_leave(tlb);
	return progress;
}

bool queue_advance_all(struct tlb *tlb)
{
	bool progress = false;

	for (struct queue *queue = queues, *end = queues + queues_end; queue < end; queue++) {
		if (try_claim(queue)) {
			progress |= poll_queue(queue, tlb);
			release(queue);
		}
	}
	return progress;
}
