/*
 * A region is one of the program's allocations, with what is known of each of its dwords. Recently
 * freed allocations keep their regions.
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
	/* The bounds of the pages that the allocation lies in. */
	u64 start, end;
	/*
	 * The next three arrays have an entry for each dword from `start` on. They are freed once
	 * the pages are unmapped.
	 */
	/*
	 * origin.h explains marks. This is NULL if the host can write the memory, which we would
	 * not see.
	 */
	u16 *marks;
	u32 *writers, *readers;
	/* `shared` means that another process may write the memory. */
	atomic_bool shared, freed, unmapped;
	/* The work that is ordered before the free. */
	struct clock freed_after;
	struct stack_trace freed_at;
	/* guard.c uses these for pinned and managed memory. */
	struct guarded_page *pages;
	struct region *next_touched;
	atomic_bool touched;
};

/*
 * An entry of `writers` or `readers` is a stamp. It holds the id of the latest work that accessed
 * the dword, and below that a bit for each byte that the work accessed.
 */
enum {
	STAMP_BYTES = 15,
	STAMP_SHIFT = 4
};

INLINE bool region_on_host(const struct region *region)
{
	return region->allocation.kind >= FEMUR_TOOL_PINNED_MEMORY;
}

/* The runtime calls these three, through the checker's table in check.c. */
struct region *region_allocate(const void *base, size_t size, enum femur_tool_memory kind,
			       const char *name);
void region_share(const void *base);
/* Returns NULL if there is no such allocation, or if it was freed already. */
struct region *region_free(const void *base, const struct femur_tool_stream *stream);

/* Returns the region in whose pages the address lies, or NULL. */
struct region *region_find(u64 address);
/* Returns the region that is closest to the address, or NULL if none is near. */
struct region *region_near(u64 address);
bool region_any_on_host(void);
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
