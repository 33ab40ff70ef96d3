/* Each GPU's address space, and the per-thread cache through which the GPU reaches memory. */
#ifndef SOFTGPU_DRIVER_VM_H
#define SOFTGPU_DRIVER_VM_H

#include "range.h"

struct buffer;

struct fault {
	u64 address;
	enum access access;
	/* True if the address is mapped, but its permissions forbid this access. */
	bool present;
};

enum {
	TLB_RANGES = 16
};

/* A TLB belongs to one thread. The translations that it returns are valid until vm_leave. */
struct tlb {
	const struct gpu *gpu;
	/* These are NULL unless strict mode or the checker is on. */
	const struct strict_hooks *strict;
	const struct checker_hooks *checker;
	struct range ranges[TLB_RANGES];
	unsigned int victim;
	/* Why the last translation that failed did so. */
	struct fault fault;
	u64 epoch;
	/* The epoch that the thread is using between vm_enter and vm_leave, and otherwise 0. */
	_Atomic u64 active_epoch;
	struct tlb *next;
};

/*
 * Both return 0 or an error number. Once vm_unmap returns, the GPU no longer accesses the buffer.
 */
int vm_map(const struct gpu *gpu, struct buffer *buffer);
int vm_unmap(const struct gpu *gpu, struct buffer *buffer);

/* Returns whether the range overlaps a buffer that is mapped on any GPU. */
bool vm_overlaps_buffer(u64 start, u64 size);

/* Returns the GPU whose memory is mapped at the address, or NULL. */
const struct gpu *vm_home_of(u64 address);

/*
 * Both make each thread flush its TLB at its next vm_enter. A shootdown also waits until no thread
 * uses an old translation.
 */
void vm_expire_tlbs(void);
void vm_shoot_down_tlbs(void);

/* Registers a zeroed TLB for shootdowns. It must never be freed. */
void vm_add_tlb(struct tlb *tlb);

/*
 * A thread translates only between these two calls. It must not block there, since vm_unmap waits
 * for it.
 */
void vm_enter(struct tlb *tlb, const struct gpu *gpu);
void vm_leave(struct tlb *tlb);

const struct range *vm_walk(struct tlb *tlb, u64 address, enum access access);

/*
 * Returns the range that holds an address, which is valid until the next lookup. If the access
 * faults, returns NULL and sets tlb->fault.
 */
INLINE const struct range *vm_find(struct tlb *tlb, u64 address, enum access access)
{
	for (const struct range *range = tlb->ranges; range < tlb->ranges + TLB_RANGES; range++) {
		if (address - range->start < range->size && (range->allowed & access))
			return range;
	}
	return vm_walk(tlb, address, access);
}

/*
 * Returns a host pointer to an object that lies within one buffer. If the access faults, returns
 * NULL and sets tlb->fault.
 */
INLINE void *vm_translate(struct tlb *tlb, u64 address, u64 size, enum access access)
{
	const struct range *range = vm_find(tlb, address, access);

	if (!range)
		return NULL;
	if (size > range->start + range->size - address) {
		tlb->fault = (struct fault){ range->start + range->size, access, false };
		return NULL;
	}
	if (__builtin_expect(tlb->strict != NULL, false))
		return tlb->strict->translate(tlb, range, address, size, access);
	return (void *)(address + range->to_host);
}

/* Like vm_translate, but reduces *size to the part that is contiguous in host memory. */
void *vm_translate_part(struct tlb *tlb, u64 address, u64 *size, enum access access);

/* Copies from memory that may span buffers. On a fault, returns false and sets tlb->fault. */
bool vm_read(struct tlb *tlb, u64 address, void *out, u64 size);

/* A counter that changes whenever the instruction caches are invalidated. */
u64 vm_code_epoch(void);
void vm_invalidate_code(void);

#endif
