/* Each GPU's address space, and the per-thread cache through which the GPU reaches memory. */
#ifndef SOFTGPU_DRIVER_VM_H
#define SOFTGPU_DRIVER_VM_H

#include "softgpu/machine.h"
#include "softgpu/watcher.h"

struct buffer;

/* The GPU addresses of one buffer. Adding to_host to one of them gives a pointer. */
struct range {
	u64 start;
	u64 size;
	u64 to_host;
	unsigned int allowed;
	/* The pages are the program's own, so it can unmap them, and libc does that unseen. */
	bool borrowed;
	/* Coarse-grained: other agents see the GPU's writes, and it theirs, only through fences. */
	bool coarse;
	/* The GPU whose memory it is, or NULL for the host's. */
	const struct gpu *home;
};

struct fault {
	u64 address;
	enum access access;
	/* Whether the address was mapped, though not for this access. */
	bool present;
};

enum {
	PAGE_SIZE = 4096,
	TLB_RANGES = 16
};

/* Belongs to one thread. What it returns is valid only until vm_leave. */
struct tlb {
	const struct gpu *gpu;
	/* NULL, unless accesses are checked. */
	const struct watcher *watcher;
	const struct inspector *inspector;
	struct range ranges[TLB_RANGES];
	unsigned int victim;
	/* Why the last translation that failed did so. */
	struct fault fault;
	u64 epoch;
	/* The epoch while the thread is between vm_enter and vm_leave, and otherwise 0. */
	_Atomic u64 pinned;
	struct tlb *next;
};

/* Both return 0 or an error number. Once vm_unmap returns, the GPU is done with the buffer. */
int vm_map(const struct gpu *gpu, struct buffer *buffer);
int vm_unmap(const struct gpu *gpu, struct buffer *buffer);

/* Whether any GPU has a buffer with a byte in the range. */
bool vm_overlaps_buffer(u64 start, u64 size);

/* The GPU in whose memory an address lies, or NULL. */
const struct gpu *vm_home_of(u64 address);

/* Makes each thread drop what it has cached at its next vm_enter. The second waits for that. */
void vm_expire_tlbs(void);
void vm_shoot_down_tlbs(void);

/* Takes a zeroed TLB, which must never be freed. */
void vm_add_tlb(struct tlb *tlb);

/* vm_unmap waits for threads that are between these two, so they must not block there. */
void vm_enter(struct tlb *tlb, const struct gpu *gpu);
void vm_leave(struct tlb *tlb);

const struct range *vm_walk(struct tlb *tlb, u64 address, enum access access);

/* The range that holds an address, valid until the next look-up. NULL means tlb->fault. */
INLINE const struct range *vm_find(struct tlb *tlb, u64 address, enum access access)
{
	for (const struct range *range = tlb->ranges; range < tlb->ranges + TLB_RANGES; range++) {
		if (address - range->start < range->size && (range->allowed & access))
			return range;
	}
	return vm_walk(tlb, address, access);
}

/* A pointer to an object that lies within one buffer. NULL means tlb->fault. */
INLINE void *vm_translate(struct tlb *tlb, u64 address, u64 size, enum access access)
{
	const struct range *range = vm_find(tlb, address, access);

	if (!range)
		return NULL;
	if (size > range->start + range->size - address) {
		tlb->fault = (struct fault){ range->start + range->size, access, false };
		return NULL;
	}
	if (__builtin_expect(tlb->watcher != NULL, false))
		return tlb->watcher->reach(tlb, range, address, size, access);
	return (void *)(address + range->to_host);
}

/* Like vm_translate, but cuts *size down to what lies in one piece instead of failing. */
void *vm_translate_part(struct tlb *tlb, u64 address, u64 *size, enum access access);

/* Copies from memory that may span buffers. False means tlb->fault. */
bool vm_read(struct tlb *tlb, u64 address, void *out, u64 size);

/* Decoded instructions are stale once this has changed. */
u64 vm_code_epoch(void);
void vm_invalidate_code(void);

#endif
