/*
 * A region is one of the program's allocations or variables, with what is known of each of its
 * dwords. Recently freed allocations keep their regions.
 */
#ifndef SOFTGPU_CHECK_REGION_H
#define SOFTGPU_CHECK_REGION_H

#include "work.h"

/* What a report says of an allocation. */
struct allocation {
	u64 base, size;
	enum femur_tool_memory kind;
	char name[80];
	struct stack_trace allocated;
};

/* A worker that has found a region may use it until it calls vm_leave. */
struct region {
	struct allocation allocation;
	/* The bounds of the allocation and its padding, which is usually the rest of its pages. */
	u64 start, end;
	/*
	 * The next three arrays have an entry for each dword of the allocation, the first of which
	 * is at this address. They are freed once the region is `unmapped`.
	 */
	u64 origin;
	/* origin.h explains marks. This is NULL if the memory may be written without our seeing it.
	 */
	u16 *marks;
	/* cell.h explains cells. These are NULL for the kernels' heap. */
	u64 *writers, *readers;
	/* The highest ids of work in those two arrays. */
	_Atomic u32 latest_writer, latest_reader;
	/* `shared` means that another process may write the memory. */
	atomic_bool shared, freed, unmapped;
	/* The addresses that are kept reserved while the region is in quarantine. */
	u64 reserved_start, reserved_size;
	/* True if the pages are the program's own, which it may go on using after the free. */
	bool in_place;
	/* True for registered memory, unless another registration or XNACK could reach the same
	 * bytes. */
	bool only_registration;
	/* True if the region is known to hold small blocks of the kernels' heap. */
	atomic_bool is_slab;
	/* For memory that is freed in a stream's order, the latest work that has used it. */
	struct clock *users;
	/* The work that is ordered before the free. */
	struct clock freed_after;
	struct stack_trace freed_at;
	/* host_access.c has this for the host's memory. */
	struct watch *watch;
};

INLINE bool region_on_host(const struct region *region)
{
	return region->allocation.kind >= FEMUR_TOOL_PINNED_MEMORY;
}

/*
 * Returns whether the region lies in pages that are not its own alone. They may stay mapped after a
 * free, or be mapped again.
 */
INLINE bool region_borrows_pages(const struct region *region)
{
	const enum femur_tool_memory kind = region->allocation.kind;

	return kind == FEMUR_TOOL_VIRTUAL_MEMORY || kind == FEMUR_TOOL_VARIABLE ||
	       kind >= FEMUR_TOOL_REGISTERED_MEMORY;
}

/*
 * Makes a region that is not yet listed. With `padded`, the rest of its pages counts as out of
 * bounds, as far as no other region lies there.
 */
struct region *region_create(u64 base, u64 size, enum femur_tool_memory kind, const char *name,
			     bool padded);
/* Lists the region. If it overlaps a live one in borrowed pages, neither is checked any more. */
void region_insert(struct region *region);
/* Returns the region of the allocation that starts there and has not been freed, or NULL. */
struct region *region_live_at(const void *base);
void region_free(struct region *region, const struct femur_tool_stream *stream);
/* Frees each region that has a byte in the range. `forgets` also takes it off the list. */
void region_free_range(u64 start, u64 size, bool forgets);
/* These two take the events memory_export and memory_reuse. */
void region_share(const void *base);
void region_reuse(const void *base);

/* Returns the region in whose pages the address lies, or NULL. */
struct region *region_find(u64 address);
/* Returns the region that is closest to the address, or NULL if none is near. */
struct region *region_near(u64 address);
/* This is the work of check_keeps_addresses. */
bool region_keeps_addresses(u64 start, u64 size);

/*
 * These add lines to a report that say where the bytes lie relative to the allocation, and where
 * the program made the allocation.
 */
void allocation_report(const struct allocation *allocation, u64 address, u64 size);
void region_report(const struct region *region, u64 address, u64 size);
void region_report_leaks(void);

#endif
