/* The program's allocations, those lately freed among them, and what is known of each dword. */
#ifndef SOFTGPU_CHECK_REGION_H
#define SOFTGPU_CHECK_REGION_H

#include "work.h"

/* What a report says of an allocation. */
struct identity {
	u64 base, size;
	enum femur_checked_memory kind;
	char name[80];
	struct trace allocated;
};

/* An engine may use one that it has found, until it leaves its TLB. */
struct region {
	struct identity identity;
	/* The pages that it lies in. */
	u64 start, end;
	/* For each dword from the start. There are none once the pages are gone. */
	u16 *marks; /* See origin.h. NULL if the host can write the memory. */
	u32 *writers, *readers;
	atomic_bool shared, freed, gone;
	struct clock freed_after;
	struct trace freed_at;
	/* For memory of the host: see guard.c. */
	struct guarded_page *pages;
	struct region *next_touched;
	atomic_bool touched;
};

/* A cell of `writers` or `readers` holds the id of the latest work, and a bit for each byte. */
enum {
	STAMP_BYTES = 15,
	STAMP_SHIFT = 4
};

INLINE bool region_on_host(const struct region *region)
{
	return region->identity.kind >= FEMUR_CHECKED_PINNED;
}

/* The runtime's calls: see struct femur_checker. */
void region_allocate(const void *base, size_t size, enum femur_checked_memory kind,
		     const char *name);
void region_share(const void *base);
void region_free(const void *base, const struct femur_checked_stream *stream);

/* The region in whose pages the address lies, or NULL. */
struct region *region_find(u64 address);
/* The one that is closest to it, if any is near. */
struct region *region_near(u64 address);
bool region_any_on_host(void);

/* Lines that say where the bytes lie in or beside the allocation, and where that was made. */
void identity_report(const struct identity *identity, u64 address, u64 size);
void region_report(const struct region *region, u64 address, u64 size);
void region_report_leaks(void);

#endif
