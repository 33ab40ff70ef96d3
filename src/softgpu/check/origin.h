/*
 * Where undefined values come from. Each dword of memory and each register has a mark, which is one
 * of those below or names an origin: a read of something that nothing wrote.
 */
#ifndef SOFTGPU_CHECK_ORIGIN_H
#define SOFTGPU_CHECK_ORIGIN_H

#include "region.h"

enum {
	/* Set in an origin's mark once arithmetic has been done on the value. */
	MARK_COMPUTED = 1,
	MARK_UNWRITTEN = 0,
	MARK_DEFINED = 1,
	/* In the registers of a copy, which is no read: it stores the value as unwritten. */
	MARK_IN_TRANSIT = 2,
	MARK_FIRST_ORIGIN = 4
};

enum origin_kind {
	UNWRITTEN_MEMORY,
	UNWRITTEN_LDS,
	BEYOND_ALLOCATION,
	BEYOND_LDS,
	BEYOND_STACK,
};

struct origin {
	enum origin_kind kind;
	struct culprit reader;
	u64 address, bytes;
	u32 limit;		  /* The size of the LDS or the stack. */
	struct identity identity; /* In global memory. */
};

INLINE bool mark_is_computed(u16 mark)
{
	return mark >= MARK_FIRST_ORIGIN && mark & MARK_COMPUTED;
}

/* The mark of the latest such read by that instruction. MARK_DEFINED if there are too many. */
u16 origin_mark(const struct origin *origin);
/* Reports the read, now that its value matters. */
void origin_report(u16 mark, const char *use, const struct culprit *user);

#endif
