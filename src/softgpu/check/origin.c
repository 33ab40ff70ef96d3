#include "origin.h"

#include <inttypes.h>
#include <pthread.h>

#include "totals.h"

enum {
	MOST_ORIGINS = (UINT16_MAX + 1 - MARK_FIRST_ORIGIN) / 2,
	BUCKETS = 1 << 16
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct origin origins[MOST_ORIGINS];
static u32 count;
static u16 buckets[BUCKETS];

static struct origin *origin_of(u16 mark)
{
	return &origins[(mark - MARK_FIRST_ORIGIN) / 2];
}

u16 origin_mark(const struct origin *origin)
{
	u32 bucket = (origin->reader.pc * 0x9e3779b97f4a7c15 >> 48) + origin->kind;
	u16 mark;

	pthread_mutex_lock(&lock);
	while ((mark = buckets[bucket % BUCKETS]) &&
	       (origin_of(mark)->reader.pc != origin->reader.pc ||
		origin_of(mark)->kind != origin->kind))
		bucket++;
	if (!mark && count < MOST_ORIGINS)
		mark = buckets[bucket % BUCKETS] = MARK_FIRST_ORIGIN + 2 * count++;
	if (mark)
		*origin_of(mark) = *origin;
	pthread_mutex_unlock(&lock);
	if (!mark)
		totals_switch_off(CHECK_UNWRITTEN);
	return mark ? mark : MARK_DEFINED;
}

enum origin_kind origin_kind_of(u16 mark)
{
	return origin_of(mark)->kind;
}

static void report_race(const struct origin *origin, const struct location *reader)
{
	if (!report_begin("LDS race", &origin->reader))
		return;
	report_access_size("a write", origin->bytes);
	report_text(" at offset %" PRIu64, origin->address);
	report_location(&origin->reader);
	report_text("\n  with no barrier between, another wave wrote another value at ");
	report_pc(origin->other_pc);
	report_text("\n  the winner is read");
	report_location(reader);
	report_end();
}

void origin_report(u16 mark, const char *use, const struct location *user)
{
	static const char *const kinds[] = {
		[UNWRITTEN_MEMORY] = "unwritten memory", [UNWRITTEN_LDS] = "unwritten LDS",
		[BEYOND_ALLOCATION] = "out of bounds",	 [BEYOND_LDS] = "LDS overrun",
		[BEYOND_STACK] = "stack overrun",	 [COLLISION_IN_LDS] = "LDS race",
	};
	struct origin origin;

	if (mark < MARK_FIRST_ORIGIN)
		return;
	pthread_mutex_lock(&lock);
	origin = *origin_of(mark);
	pthread_mutex_unlock(&lock);
	if (origin.kind == RACE_IN_LDS)
		return report_race(&origin, user);
	if (!report_begin(kinds[origin.kind], &origin.reader))
		return;
	report_access_size(origin.kind == COLLISION_IN_LDS ? "a write" : "a read", origin.bytes);
	if (origin.kind == COLLISION_IN_LDS)
		report_text(" by lanes with the same address and different values, one of which %s",
			    use);
	else
		report_text(", whose value %s", use);
	report_location(&origin.reader);
	if (origin.kind == UNWRITTEN_MEMORY || origin.kind == BEYOND_ALLOCATION)
		allocation_report(&origin.allocation, origin.address, origin.bytes);
	else
		report_text("\n  it is at offset %" PRIu64 ", and the %s has %u bytes",
			    origin.address,
			    origin.kind == BEYOND_STACK ? "thread's stack" : "block's LDS",
			    origin.limit);
	report_text("\n  the value matters");
	report_location(user);
	report_end();
}
