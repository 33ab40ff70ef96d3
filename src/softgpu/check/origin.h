/*
 * Records where undefined values come from. Each dword of memory and each register has a 16-bit
 * mark. A mark is one of the constants below, or else the number of an origin. An origin describes
 * a read of something that was never written, and is reported only if the value comes to matter.
 */
#ifndef SOFTGPU_CHECK_ORIGIN_H
#define SOFTGPU_CHECK_ORIGIN_H

#include "region.h"

enum {
	/* This bit is set in an origin's mark once arithmetic has been done on the value. */
	MARK_COMPUTED = 1,
	MARK_UNWRITTEN = 0,
	MARK_DEFINED = 1,
	/*
	 * Marks unwritten data in the registers of the runtime's copy kernel. A copy does not count
	 * as a read, so the data is unwritten again once it is stored.
	 */
	MARK_IN_TRANSIT = 2,
	MARK_FIRST_ORIGIN = 4
};

enum origin_kind {
	UNWRITTEN_MEMORY,
	UNWRITTEN_LDS,
	BEYOND_ALLOCATION,
	BEYOND_LDS,
	BEYOND_STACK,
	/* This one is a write, by lanes of which an unspecified one wins. */
	COLLISION_IN_LDS,
	/* A write that races with another wave's. It is reported as soon as the value is read. */
	RACE_IN_LDS,
};

#define REACHES_HOST "reaches the host"

struct origin {
	enum origin_kind kind;
	struct location reader;
	u64 address, bytes;
	/* The size of the LDS or the stack, for a read of one of those. */
	u32 limit;
	/* The address of the other write, for a race. */
	u64 other_pc;
	/* The allocation, for a read of global memory. */
	struct allocation allocation;
};

INLINE bool mark_is_computed(u16 mark)
{
	return mark >= MARK_FIRST_ORIGIN && mark & MARK_COMPUTED;
}

/*
 * Records the read and returns its mark. An instruction has one origin of each kind, which
 * describes its latest such read. Returns MARK_DEFINED if the table of origins is full.
 */
u16 origin_mark(const struct origin *origin);
enum origin_kind origin_kind_of(u16 mark);
/* Reports the read that the mark stands for. `use` says how its value has come to matter. */
void origin_report(u16 mark, const char *use, const struct location *user);

#endif
