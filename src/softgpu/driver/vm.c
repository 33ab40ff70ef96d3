#include "vm.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <search.h>
#include <stdatomic.h>
#include <string.h>

#include "buffer.h"
#include "softgpu/single_copy.h"
#include "svm.h"
#include "xnack.h"

/* Guards the trees, and additions to the list of TLBs. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *trees[SOFTGPU_MAX_GPUS];
static struct tlb *_Atomic tlbs;

/* Each unmapping increments the epoch, which makes the TLBs' contents stale. */
static _Atomic u64 epoch = 1;
static _Atomic u64 code_epoch;

/* Buffers that overlap compare equal. */
static int compare(const void *left, const void *right)
{
	const struct buffer *a = left, *b = right;

	if (a->address < b->address)
		return b->address - a->address < a->size ? 0 : -1;
	return a->address - b->address < b->size ? 0 : 1;
}

int vm_map(const struct gpu *gpu, struct buffer *buffer)
{
	struct buffer **node;
	int error;

	pthread_mutex_lock(&lock);
	node = tsearch(buffer, &trees[gpu->index], compare);
	error = !node ? ENOMEM : *node != buffer ? EINVAL : 0;
	pthread_mutex_unlock(&lock);
	return error;
}

bool vm_overlaps_buffer(u64 start, u64 size)
{
	const struct buffer key = { .address = start, .size = size };
	bool found = false;

	pthread_mutex_lock(&lock);
	for (unsigned int i = 0; i < machine.gpu_count && !found; i++)
		found = tfind(&key, &trees[i], compare);
	pthread_mutex_unlock(&lock);
	return found;
}

void vm_expire_tlbs(void)
{
	epoch++;
}

void vm_shoot_down_tlbs(void)
{
	u64 current = ++epoch;

	for (const struct tlb *tlb = tlbs; tlb; tlb = tlb->next) {
		for (u64 active_epoch;
		     (active_epoch = tlb->active_epoch) && active_epoch < current;)
			sched_yield();
	}
}

int vm_unmap(const struct gpu *gpu, struct buffer *buffer)
{
	struct buffer **node;
	bool mapped;

	pthread_mutex_lock(&lock);
	node = tfind(buffer, &trees[gpu->index], compare);
	mapped = node && *node == buffer;
	if (mapped) {
		tdelete(buffer, &trees[gpu->index], compare);
		if (buffer->executed)
			vm_invalidate_code();
	}
	pthread_mutex_unlock(&lock);
	if (!mapped)
		return EINVAL;
	vm_shoot_down_tlbs();
	if (hooks.forget_pages)
		hooks.forget_pages(gpu, (u64)buffer_view(buffer), buffer->size);
	return 0;
}

void vm_add_tlb(struct tlb *tlb)
{
	pthread_mutex_lock(&lock);
	tlb->next = tlbs;
	tlbs = tlb;
	pthread_mutex_unlock(&lock);
}

void vm_enter(struct tlb *tlb, const struct gpu *gpu)
{
	u64 current;

	/* Publish our epoch first: then either vm_unmap waits for us, or we see its new epoch. */
	tlb->active_epoch = MAX(tlb->epoch, 1);
	current = epoch;
	if (current != tlb->epoch || gpu != tlb->gpu) {
		memset(tlb->ranges, 0, sizeof(tlb->ranges));
		tlb->victim = 0;
		tlb->epoch = current;
		tlb->gpu = gpu;
		tlb->active_epoch = current;
	}
	for (unsigned int i = 0; i < TLB_RANGES; i++) {
		if (tlb->ranges[i].user_pages)
			tlb->ranges[i] = (struct range){ 0 };
	}
}

void vm_leave(struct tlb *tlb)
{
	atomic_store_explicit(&tlb->active_epoch, 0, memory_order_release);
}

static unsigned int allowed_by(u32 flags)
{
	return ACCESS_READ | (flags & BUFFER_WRITABLE ? ACCESS_WRITE : 0) |
	       (flags & KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE ? ACCESS_EXECUTE : 0);
}

static bool find_buffer(const struct gpu *gpu, u64 address, enum access access, struct range *out)
{
	const struct buffer key = { .address = address, .size = 1 };
	struct buffer **node;

	pthread_mutex_lock(&lock);
	node = tfind(&key, &trees[gpu->index], compare);
	if (node) {
		struct buffer *buffer = *node;
		u32 flags = buffer->storage ? buffer->storage->flags : buffer->flags;

		buffer->executed |= access == ACCESS_EXECUTE;
		out->start = buffer->address;
		out->size = buffer->size;
		out->to_host = (u64)buffer_view(buffer) - buffer->address;
		/*
		 * ROCr's own system memory is the exception: its host and GPU addresses are equal.
		 */
		out->user_pages = buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR && out->to_host;
		out->coarse = !(flags & (KFD_IOC_ALLOC_MEM_FLAGS_COHERENT |
					 KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED));
		out->home = buffer->storage && flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM
				    ? buffer->storage->owner
				    : NULL;
		/* Hide the permission until a fetch has come here, so that `executed` gets set. */
		out->allowed =
			allowed_by(buffer->flags) & (buffer->executed ? ~0 : ~ACCESS_EXECUTE);
	}
	pthread_mutex_unlock(&lock);
	return node;
}

const struct gpu *vm_home_of(u64 address)
{
	struct range range;

	for (unsigned int i = 0; i < machine.gpu_count; i++) {
		if (find_buffer(&machine.gpus[i], address, ACCESS_READ, &range))
			return range.home;
	}
	return NULL;
}

/*
 * Returns whether the program still has a page at the address. If it has unmapped other pages of
 * the range, shrinks the range to that one page.
 */
static bool still_exists(struct range *range, u64 address)
{
	if (!range->user_pages ||
	    buffer_host_range_exists(range->start + range->to_host, range->size))
		return true;
	range->start = address - address % PAGE_SIZE;
	range->size = PAGE_SIZE;
	return buffer_host_range_exists(range->start + range->to_host, range->size);
}

/* The driver maps no page on demand that belongs to a buffer, or to a range without access. */
static bool find_on_demand(u64 address, enum access access, struct range *out)
{
	return xnack_is_on() && !vm_overlaps_buffer(address, 1) && !svm_has_attributes(address) &&
	       xnack_find(address, access, out);
}

const struct range *vm_walk(struct tlb *tlb, u64 address, enum access access)
{
	struct range found, *range;
	bool present = (find_buffer(tlb->gpu, address, access, &found) ||
			svm_find(tlb->gpu, address, &found)) &&
		       still_exists(&found, address);

	present = present || find_on_demand(address, access, &found);
	if (!present || !(found.allowed & access)) {
		tlb->fault = (struct fault){ address, access, present };
		return NULL;
	}
	range = &tlb->ranges[tlb->victim++ % TLB_RANGES];
	*range = found;
	return range;
}

void *vm_translate_part(struct tlb *tlb, u64 address, u64 *size, enum access access)
{
	const struct range *range = vm_find(tlb, address, access);

	if (!range)
		return NULL;
	*size = MIN(*size, range->start + range->size - address);
	if (__builtin_expect(tlb->strict != NULL, false)) {
		*size = MIN(*size, PAGE_SIZE - address % PAGE_SIZE);
		return tlb->strict->translate(tlb, range, address, *size, access);
	}
	return (void *)(address + range->to_host);
}

bool vm_read(struct tlb *tlb, u64 address, void *out, u64 size)
{
	for (u64 done = 0, part; done < size; done += part) {
		const void *from;

		part = size - done;
		from = vm_translate_part(tlb, address + done, &part, ACCESS_READ);
		if (!from)
			return false;
		single_copy_load_all((u8 *)out + done, from, part);
	}
	return true;
}

u64 vm_code_epoch(void)
{
	return code_epoch;
}

void vm_invalidate_code(void)
{
	code_epoch++;
}
