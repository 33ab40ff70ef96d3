/*
 * Finds races in global memory, both within a kernel and between pieces of work.
 *
 * Within a kernel, barriers order the waves of a workgroup, and flags order anything else. Flags
 * are followed with Lamport's clocks. A workgroup's time advances whenever its stores are known to
 * be complete. Each store and atomic carries its time, and a workgroup that reads it as a flag has
 * `seen` that time. It is then taken to follow every access of an earlier time. That includes all
 * that it really follows, so no race is made up, and it needs no vector for each workgroup.
 */
#include <inttypes.h>

#include "shadow.h"
#include "softgpu/wave/vreg.h"
#include "totals.h"

enum {
	/* Only this many records are kept. An older access counts as ordered. */
	RECORDS = 1 << 18,
	RECORD_MASK = (1 << RECORD_BITS) - 1,
	/* A worker takes this many at once, so that workers seldom write the same cache line. */
	RECORD_BATCH = 64
};

/* A workgroup that has seen this time may follow anything. */
#define ANY_TIME UINT32_MAX

struct record {
	_Atomic u32 number;
	u32 work, group, pc, time, phase, wave;
	/* True from the check of a store until it has been made. */
	atomic_bool storing;
};

static struct record records[RECORDS];
static _Atomic u64 records_taken = RECORD_BATCH;
static _Thread_local u64 next_record __attribute__((tls_model("initial-exec")));

static u64 cell_with_class(u64 cell, enum access_class class)
{
	return (cell & ~(7ull << RECORD_BITS)) | (u64) class << RECORD_BITS;
}

static u64 cell_with_bytes(u64 cell, u32 bytes)
{
	return (cell & ~((u64)ALL_BYTES << 32)) | (u64)bytes << 32;
}

static struct group_shadow *group_of(const struct checked_access *checked)
{
	return checked->wave->shadow->group_shadow;
}

void race_begin_dispatch(struct dispatch_shadow *dispatch_shadow)
{
	dispatch_shadow->first_record = records_taken;
}

void race_begin_group(struct group_shadow *group_shadow)
{
	group_shadow->order = (struct group_order){ .time = 1,
						    .first_record = next_record,
						    .first_of_phase = next_record };
}

void race_advance_time(struct group_shadow *group_shadow)
{
	group_shadow->order.time += group_shadow->order.time != ANY_TIME;
}

void race_pass_barrier(struct group_shadow *group_shadow)
{
	race_advance_time(group_shadow);
	group_shadow->order.first_of_phase = next_record;
}

void race_fence(struct group_shadow *group_shadow)
{
	race_advance_time(group_shadow);
	group_shadow->order.fenced = true;
	if (!group_shadow->work->fenced)
		group_shadow->work->fenced = group_shadow->work->uses_flags = true;
}

void race_exempt_phase(struct group_shadow *group_shadow)
{
	race_advance_time(group_shadow);
	if (group_shadow->exempt_phase != group_shadow->phase &&
	    group_shadow->group->wave_count > 1)
		totals_switch_off(CHECK_RACES_IN_BLOCK);
	group_shadow->exempt_phase = group_shadow->phase;
}

static void raise_to(_Atomic u32 *time, u32 least)
{
	for (u32 old = *time; old < least && !atomic_compare_exchange_weak(time, &old, least);)
		continue;
}

static void see(struct group_shadow *group_shadow, u32 time)
{
	group_shadow->order.seen = MAX(group_shadow->order.seen, time);
	group_shadow->order.time = MAX(group_shadow->order.time, time);
}

void race_arrive_in_grid(struct group_shadow *group_shadow)
{
	race_advance_time(group_shadow);
	raise_to(&group_shadow->dispatch_shadow->time_elsewhere, group_shadow->order.time);
}

void race_leave_grid_barrier(struct group_shadow *group_shadow)
{
	see(group_shadow, group_shadow->dispatch_shadow->time_elsewhere);
}

/* An instruction keeps its record for as long as nothing in that would change. */
static u32 record_access(const struct checked_access *checked)
{
	struct shadow *shadow = checked->wave->shadow;
	struct group_shadow *group_shadow = shadow->group_shadow;
	const u32 pc = checked->wave->pc - checked->inst->size;
	u64 *known = &shadow->records[pc / 8 % ARRAY_SIZE(shadow->records)];
	struct record *record = &records[*known % RECORDS];

	if (records_taken - *known > RECORDS / 2 || record->pc != pc ||
	    record->time != group_shadow->order.time || record->phase != group_shadow->phase ||
	    record->group != (u32)group_shadow->group->index || record->work != checked->work->id) {
		if (next_record % RECORD_BATCH == 0 || records_taken - next_record > RECORDS / 2)
			next_record = atomic_fetch_add(&records_taken, RECORD_BATCH);
		*known = next_record++;
		record = &records[*known % RECORDS];
		atomic_store_explicit(&record->number, UINT32_MAX, memory_order_relaxed);
		atomic_thread_fence(memory_order_release);
		record->work = checked->work->id;
		record->group = group_shadow->group->index;
		record->pc = pc;
		record->time = group_shadow->order.time;
		record->phase = group_shadow->phase;
		record->wave = shadow->index;
		atomic_store_explicit(&record->number, *known & RECORD_MASK, memory_order_release);
	}
	atomic_store_explicit(&record->storing, checked->writes, memory_order_relaxed);
	group_shadow->storing = checked->writes ? &record->storing : NULL;
	return *known & RECORD_MASK;
}

/* Copies the record of a cell of this same kernel. Returns false if it is no longer known. */
static bool recall(const struct group_shadow *group_shadow, u64 cell, struct record *out)
{
	const struct record *record = &records[cell % RECORDS];

	if (records_taken - group_shadow->dispatch_shadow->first_record > RECORD_MASK - RECORDS) {
		totals_switch_off(CHECK_RACES_IN_KERNEL);
		return false;
	}
	memcpy(out, record, sizeof(*out));
	atomic_thread_fence(memory_order_acquire);
	return record->number == (cell & RECORD_MASK) && out->work == cell_work(cell);
}

/* Returns whether the first lane's atomic leaves the memory as it is. */
static bool only_polls(const struct checked_access *checked)
{
	const struct inst *inst = checked->inst;
	const vreg *v = checked->wave->v;
	const u32 data = v[checked->transfer->data][checked->lane];
	const u32 present = *(const u32 *)(checked->address + checked->range->to_host);

	if (!returns_data(inst) || checked->bytes != sizeof(u32))
		return false;
	if (inst->id == OP_atomic_cmpswap)
		return data == present || v[inst->src[2].reg][checked->lane] != present;
	if (inst->id == OP_atomic_swap)
		return data == present;
	return !data && (inst->id == OP_atomic_add || inst->id == OP_atomic_or);
}

/* No cache holds fine-grained memory, so a kernel may poll that with any load. */
static enum access_class class_of(const struct checked_access *checked)
{
	u32 traits;

	if (!checked->inst || checked->work->kind != FEMUR_TOOL_KERNEL)
		return CLASS_PLAIN;
	traits = checked->inst->notes.traits;
	if (checked->inst->opcode->kind == KIND_ATOMIC)
		return traits & NOTE_ACCUMULATES ? CLASS_SUM : CLASS_ATOMIC;
	if (traits & NOTE_FLAG ||
	    (!checked->range->coarse && checked->range->home && checked->work->uses_flags))
		return CLASS_FLAG;
	return CLASS_PLAIN;
}

void race_begin(struct checked_access *checked)
{
	struct work *work = checked->work;
	const enum access_class class = class_of(checked);
	const bool recorded = checked->wave && work->kind == FEMUR_TOOL_KERNEL &&
			      (checked->writes || class == CLASS_PLAIN);

	if (class == CLASS_FLAG && !work->uses_flags)
		work->uses_flags = true;
	/* The host or another process may be waiting for this store. */
	if (checked->writes && work->uses_flags &&
	    (region_on_host(checked->region) || checked->region->shared))
		work_publish(work);
	raise_to(checked->writes ? &checked->region->latest_writer
				 : &checked->region->latest_reader,
		 work->id);
	checked->cell = cell_with_class((u64)work->id << 36 | (u64)ALL_BYTES << 32, class) |
			(recorded ? record_access(checked) : 0);
	checked->harmless[0] = checked->harmless[1] = checked->cell;
}

void race_check_unknown(struct checked_access *checked)
{
	const enum access_class class = class_of(checked);
	struct group_shadow *group_shadow = group_of(checked);

	if (checked->writes)
		raise_to(&group_shadow->dispatch_shadow->time_elsewhere, group_shadow->order.time);
	if (class == CLASS_FLAG && !checked->work->uses_flags)
		checked->work->uses_flags = true;
	if (class == CLASS_FLAG && checked->writes)
		work_publish(checked->work);
	group_shadow->read_flag_elsewhere |= class != CLASS_PLAIN && returns_data(checked->inst);
}

/* The atomics on one address pass on each other's times, so those are kept apart from the cells. */
static _Atomic u32 *time_of_atomics(const struct group_shadow *group_shadow, const u64 *cell)
{
	struct dispatch_shadow *dispatch_shadow = group_shadow->dispatch_shadow;

	return &dispatch_shadow->times_of_atomics[(u64)cell * 0x9e3779b97f4a7c15 >> 56];
}

/* Returns the time that a write has left in a flag. For one of other work, orders that work first.
 */
static u32 time_of_flag(const struct group_shadow *group_shadow, u64 cell)
{
	const struct work *other;
	struct record record;

	if (cell_work(cell) == group_shadow->work->id) {
		if (cell_class(cell) == CLASS_SUM || cell_class(cell) == CLASS_ATOMIC)
			return 0;
		return recall(group_shadow, cell, &record) ? record.time : ANY_TIME;
	}
	if (cell_work(cell) <= group_shadow->work->ordered_up_to)
		return 0;
	other = work_concurrent(cell_work(cell), group_shadow->work);
	if (other)
		work_publish(other);
	return ANY_TIME;
}

static void read_flags(struct group_shadow *group_shadow, const struct flag_run *run)
{
	struct work *work = group_shadow->work;
	u64 last = 0;

	for (const u64 *place = run->cells; place < run->cells + run->count; place++) {
		const u64 cell = __atomic_load_n(place, __ATOMIC_ACQUIRE);

		if (cell != last)
			see(group_shadow, time_of_flag(group_shadow, last = cell));
		if (group_shadow->dispatch_shadow->has_atomics)
			see(group_shadow, *time_of_atomics(group_shadow, place));
	}
	if (run->from_outside) {
		work_follow_outside(work);
		see(group_shadow, ANY_TIME);
	}
}

/* Another worker may set a flag between the check of a load and the load, so this comes after it.
 */
void race_finish(struct group_shadow *group_shadow)
{
	if (group_shadow->storing)
		atomic_store_explicit(group_shadow->storing, false, memory_order_release);
	for (u32 i = 0; i < group_shadow->flag_run_count; i++)
		read_flags(group_shadow, &group_shadow->flag_runs[i]);
	if (group_shadow->read_flag_elsewhere) {
		work_follow_outside(group_shadow->work);
		see(group_shadow, group_shadow->dispatch_shadow->time_elsewhere);
	}
	group_shadow->storing = NULL;
	group_shadow->flag_run_count = 0;
	group_shadow->read_flag_elsewhere = false;
}

/* The earlier of two accesses to a dword. */
struct earlier {
	u64 cell;
	bool wrote;
	u64 address;
};

/* Returns the access as that of the lane of the run which has touched the address. */
static struct checked_access at_lane(const struct checked_access *checked, u64 address)
{
	struct checked_access one = *checked;

	if (one.transfer && address > one.address)
		one.lane += (address - one.address) / one.bytes;
	return one;
}

static bool conflicts_with_work(const struct checked_access *checked, const struct earlier *earlier,
				const struct work *other)
{
	const enum access_class own = cell_class(checked->cell), theirs = cell_class(earlier->cell);

	if (own == CLASS_FLAG || theirs == CLASS_FLAG)
		return false;
	/* A plain read in a kernel may be a part of an atomic update. */
	if (own == CLASS_ATOMIC)
		return earlier->wrote ? theirs < CLASS_SUM : other->kind != FEMUR_TOOL_KERNEL;
	if (theirs == CLASS_ATOMIC)
		return own == CLASS_PLAIN && !other->fenced &&
		       (checked->writes || checked->work->kind != FEMUR_TOOL_KERNEL);
	return own == CLASS_PLAIN || theirs != CLASS_SUM;
}

/* Returns whether the earlier access, by other work, is harmless wherever it was made. */
static bool judge_other_work(const struct checked_access *checked, const struct earlier *earlier)
{
	const struct work *other = work_concurrent(cell_work(earlier->cell), checked->work);
	const enum access_class own = cell_class(checked->cell);
	struct checked_access one;

	if (other && other->fenced && earlier->wrote && (own == CLASS_SUM || own == CLASS_ATOMIC)) {
		work_publish(other);
		return true;
	}
	if (!other || !conflicts_with_work(checked, earlier, other))
		return true;
	one = at_lane(checked, earlier->address);
	global_report(&one, "missing synchronization", earlier->address, other,
		      earlier->wrote ? "written" : "read");
	return false;
}

static void report_in_kernel(const struct checked_access *checked, const struct earlier *earlier,
			     const struct record *record, const char *kind, const char *lack)
{
	const u32 width = checked->wave->width;
	const struct placement at =
		launch_place(group_of(checked)->group->launch, record->group, 0);
	struct location location = shadow_location(checked->wave, checked->inst,
						   at_lane(checked, earlier->address).lane);

	location.access = NULL;
	if (!report_begin(kind, &location))
		return;
	report_access_size(checked->name, checked->bytes);
	report_location(&location);
	report_text("\n  %s, it was %s at ", lack, earlier->wrote ? "written" : "read");
	report_pc(location.pc + (i32)(record->pc - (u32)location.pc));
	report_text(", in block (%u, %u, %u), by one of threads %u to %u", at.id[0], at.id[1],
		    at.id[2], record->wave * width, (record->wave + 1) * width - 1);
	region_report(checked->region, earlier->address, checked->bytes);
	report_end();
}

/* Returns whether the store leaves those bytes of the dword as they are. */
static bool changes_nothing(const struct checked_access *checked, u64 dword, u32 bytes)
{
	FOR_LANES_IN (i, bytes) {
		const u64 offset = dword + i - checked->address;

		if (stored_byte(checked->transfer, checked->lane + offset / checked->bytes,
				offset % checked->bytes) !=
		    *(const u8 *)(dword + i + checked->range->to_host))
			return false;
	}
	return true;
}

enum verdict {
	HARMLESS,
	/* It is harmless here, because the store writes the value that is there already. */
	SAME_VALUE,
	UNSURE
};

static bool conflict_in_kernel(enum access_class own, enum access_class theirs, bool writes)
{
	if (own > CLASS_SUM || theirs > CLASS_SUM || (own == CLASS_SUM && theirs == CLASS_SUM))
		return false;
	return writes || theirs != CLASS_SAME_VALUE;
}

/*
 * For a plain read, a store is complete only at the time after its own. Such a read also needs a
 * fence in its own workgroup, or it may find an old value in a cache. A write needs neither, since
 * it may be to the flag itself.
 */
static enum verdict judge_own_kernel(const struct checked_access *checked,
				     const struct earlier *earlier, u32 bytes)
{
	const enum access_class own = cell_class(checked->cell), theirs = cell_class(earlier->cell);
	const char *kind = "global race", *lack = "with no barrier between";
	const struct group_shadow *group_shadow;
	struct record record;
	u32 seen;

	if (checked->work->kind != FEMUR_TOOL_KERNEL ||
	    !conflict_in_kernel(own, theirs, checked->writes))
		return HARMLESS;
	group_shadow = group_of(checked);
	seen = group_shadow->order.seen;
	if (seen == ANY_TIME || !recall(group_shadow, earlier->cell, &record))
		return HARMLESS;
	if (record.group == (u32)group_shadow->group->index) {
		if (record.wave == checked->wave->shadow->index || seen >= record.time ||
		    record.phase != group_shadow->phase ||
		    group_shadow->exempt_phase == group_shadow->phase)
			return HARMLESS;
	} else if (seen < record.time) {
		lack = "with nothing to order the two";
	} else if (!checked->writes && seen == record.time && theirs != CLASS_SUM) {
		kind = "missing fence";
		lack = "with no fence before the flag was set";
	} else if (!checked->writes && !group_shadow->order.fenced && checked->range->coarse) {
		kind = "missing fence";
		lack = "with no fence in this block after the flag was read";
	} else {
		return HARMLESS;
	}
	/* The other worker may not have stored its value yet. */
	if (checked->writes && own == CLASS_PLAIN && theirs != CLASS_SUM &&
	    (record.storing || changes_nothing(checked, earlier->address & ~3ull, bytes)))
		return SAME_VALUE;
	report_in_kernel(checked, earlier, &record, kind, lack);
	return UNSURE;
}

/* Returns whether the access is a store of the same value as the one before it. */
static __attribute__((noinline)) bool judge(struct checked_access *checked, u64 index, u32 bytes,
					    u64 cell, bool wrote)
{
	const u32 both = bytes & cell_bytes(cell);
	const struct earlier earlier = {
		cell, wrote, checked->region->origin + 4 * index + __builtin_ctz(both)
	};
	const enum verdict verdict = cell_work(cell) == checked->work->id
					     ? judge_own_kernel(checked, &earlier, both)
				     : judge_other_work(checked, &earlier) ? HARMLESS
									   : UNSURE;

	if (verdict == HARMLESS)
		checked->harmless[wrote] = cell;
	return verdict == SAME_VALUE;
}

INLINE bool needs_judging(u64 cell, u64 harmless, u64 ordered_up_to)
{
	return (cell >> 36 > ordered_up_to) & (cell != harmless);
}

INLINE bool judge_if_needed(struct checked_access *checked, u64 index, u32 bytes, u64 cell,
			    bool wrote)
{
	return needs_judging(cell, checked->harmless[wrote], checked->work->ordered_up_to) &&
	       cell_bytes(cell) & bytes && judge(checked, index, bytes, cell, wrote);
}

/*
 * A dword has room for one reader. The first is kept, since in a race it is usually a later reader
 * that goes on to write. Only one that this workgroup is known to follow is replaced.
 */
struct replacement {
	u32 newest, first, count, most_age;
};

INLINE struct replacement replacement_for(const struct checked_access *checked)
{
	const struct group_order *order;

	if (!checked->wave || checked->work->kind != FEMUR_TOOL_KERNEL)
		return (struct replacement){ 0 };
	order = &group_of(checked)->order;
	return (struct replacement){ records_taken, order->first_record,
				     order->first_of_phase - order->first_record,
				     order->seen ? 0 : RECORDS / 2 };
}

INLINE bool keeps_reader(u64 old, u64 cell, struct replacement rule)
{
	return ((old | (cell & (u64)ALL_BYTES << 32)) >> 32 == old >> 32) &
	       (old >> 36 == cell >> 36) & (((rule.newest - old) & RECORD_MASK) < rule.most_age) &
	       (((old - rule.first) & RECORD_MASK) >= rule.count);
}

/*
 * An atomic takes over the time of the store that it replaces, which may have been an unlock. A sum
 * leaves the kernel's first write in place, since that is the likeliest to be another workgroup's.
 */
static void stamp_atomic(struct checked_access *checked, u64 index, u32 bytes)
{
	struct group_shadow *group_shadow = group_of(checked);
	u64 *place = &checked->region->writers[index], old = *place;
	_Atomic u32 *time = time_of_atomics(group_shadow, place);

	judge_if_needed(checked, index, bytes, old, true);
	judge_if_needed(checked, index, bytes, checked->region->readers[index], false);
	if (cell_class(checked->cell) == CLASS_SUM && cell_work(old) == checked->work->id &&
	    cell_class(old) <= CLASS_SUM)
		return;
	do {
		if (cell_work(old) == checked->work->id)
			raise_to(time, time_of_flag(group_shadow, old));
	} while (old != checked->cell &&
		 !__atomic_compare_exchange_n(place, &old, checked->cell, false, __ATOMIC_RELEASE,
					      __ATOMIC_RELAXED));
}

INLINE void stamp(struct checked_access *checked, u64 index, u32 bytes, struct replacement rule)
{
	const struct region *region = checked->region;
	u64 *place = checked->writes ? &region->writers[index] : &region->readers[index];
	const u64 old = *place;
	u64 cell = cell_with_bytes(checked->cell, bytes);

	if (region->latest_writer > checked->work->ordered_up_to &&
	    judge_if_needed(checked, index, bytes, region->writers[index], true))
		cell = cell_with_class(cell, CLASS_SAME_VALUE);
	if (checked->writes)
		judge_if_needed(checked, index, bytes, region->readers[index], false);
	else if (keeps_reader(old, cell, rule))
		return;
	*place = cell_with_bytes(old, 0) == cell_with_bytes(cell, 0) ? cell | old : cell;
}

/* Most arrays are only read or only written by a kernel, which spares the look at their cells. */
INLINE bool any_needs_judging(const struct checked_access *checked, u64 first, u64 count,
			      bool wrote)
{
	const struct region *region = checked->region;
	const u64 *cells = (wrote ? region->writers : region->readers) + first;
	const u64 harmless = checked->harmless[wrote], ordered_up_to = checked->work->ordered_up_to;
	u64 any = 0;

	if ((wrote ? region->latest_writer : region->latest_reader) <= ordered_up_to)
		return false;
#pragma omp simd reduction(| : any)
	for (u64 i = 0; i < count; i++)
		any |= needs_judging(cells[i], harmless, ordered_up_to);
	return any;
}

/* Stamps whole dwords at once. If one needs judging, it stamps none and returns false. */
INLINE bool stamp_quickly(const struct checked_access *checked, u64 first, u64 count,
			  struct replacement rule)
{
	u64 *own = (checked->writes ? checked->region->writers : checked->region->readers) + first;
	const u64 cell = checked->cell;

	if (any_needs_judging(checked, first, count, true) ||
	    (checked->writes && any_needs_judging(checked, first, count, false)))
		return false;
	/* The next wave is likely to go on from here, and the host's prefetcher stops at a page. */
	for (u64 i = 0; i < count && count >= 32; i += 8)
		__builtin_prefetch(own + count + i, true);
	if (checked->writes) {
		for (u64 i = 0; i < count; i++)
			own[i] = cell;
		return true;
	}
#pragma omp simd
	for (u64 i = 0; i < count; i++) {
		if (!keeps_reader(own[i], cell, rule))
			own[i] = cell;
	}
	return true;
}

/* After a dword has been judged, those that follow it usually have the same cells. */
INLINE void stamp_run(struct checked_access *checked, u64 offset, u64 size)
{
	enum {
		LEAST_QUICK = 4,
		MOST_QUICK = 1024
	};
	const struct replacement rule = replacement_for(checked);
	const u64 whole_end = (offset + size) / 4;
	u64 index = offset / 4;

	if (offset % 4) {
		stamp(checked, index, bytes_in_dword(index, offset, size), rule);
		index++;
	}
	for (u64 count; index < whole_end; index += count) {
		count = MIN(whole_end - index, MOST_QUICK);
		if (count >= LEAST_QUICK && stamp_quickly(checked, index, count, rule))
			continue;
		stamp(checked, index, ALL_BYTES, rule);
		if (count > LEAST_QUICK && stamp_quickly(checked, index + 1, count - 1, rule))
			continue;
		for (u64 i = index + 1; i < index + count; i++)
			stamp(checked, i, ALL_BYTES, rule);
	}
	if (index * 4 < offset + size)
		stamp(checked, index, bytes_in_dword(index, offset, size), rule);
}
CLONE_FOR_SIMD(stamp_run, (struct checked_access * checked, u64 offset, u64 size),
	       (checked, offset, size))

static void check_synchronizing(struct checked_access *checked, u64 offset, u64 size)
{
	struct group_shadow *group_shadow = group_of(checked);
	const struct region *region = checked->region;
	const u64 first = offset / 4, count = DIV_ROUND_UP(offset + size, 4) - first;
	const bool atomic = checked->inst->opcode->kind == KIND_ATOMIC;
	const bool polls = !atomic || (size == checked->bytes && only_polls(checked));

	if (returns_data(checked->inst) && group_shadow->flag_run_count < LANES)
		group_shadow->flag_runs[group_shadow->flag_run_count++] = (struct flag_run){
			&region->writers[first], count,
			polls &&
				(region->shared || (region_on_host(region) &&
						    (!atomic || cell_work(region->writers[first]) !=
									checked->work->id)))
		};
	if (!atomic)
		return;
	if (!group_shadow->dispatch_shadow->has_atomics)
		group_shadow->dispatch_shadow->has_atomics = true;
	for (u64 index = first; index < first + count; index++) {
		raise_to(time_of_atomics(group_shadow, &region->writers[index]),
			 group_shadow->order.time);
		if (!polls)
			stamp_atomic(checked, index, ALL_BYTES);
	}
}

void race_check(struct checked_access *checked, u64 size)
{
	const enum access_class class = cell_class(checked->cell);
	const u64 offset = checked->address - checked->region->origin;

	if (class == CLASS_PLAIN || (class == CLASS_FLAG && checked->writes)) {
		if (!checked->inst || !(checked->inst->notes.traits & NOTE_GUESSES))
			BEST(stamp_run)(checked, offset, size);
	} else {
		check_synchronizing(checked, offset, size);
	}
}

/* Returns the address of this wave's own read of the lane's dword in this phase, or 0. */
static u64 own_read(const struct checked_access *checked, u32 lane)
{
	const struct group_shadow *group_shadow = group_of(checked);
	const struct region *region = checked->region;
	const u64 cell = region->readers[(checked->transfer->address[lane] - region->origin) / 4];
	struct record record;

	if (cell_work(cell) != checked->work->id || !recall(group_shadow, cell, &record) ||
	    record.group != (u32)group_shadow->group->index ||
	    record.phase != group_shadow->phase || record.wave != checked->wave->shadow->index)
		return 0;
	return checked->wave->pc + (i32)(record.pc - (u32)checked->wave->pc);
}

void race_compare_lanes(struct checked_access *checked, u64 lanes)
{
	const struct transfer *transfer = checked->transfer;
	struct collisions collisions;
	struct location location;
	u32 lane;

	if (cell_class(checked->cell) != CLASS_PLAIN || checked->work->kind != FEMUR_TOOL_KERNEL ||
	    !lanes_collide(transfer, lanes, &collisions))
		return;
	lane = __builtin_ctzll(collisions.differing ?: collisions.repeating);
	if (lanes_report_lost_update(transfer, lane, own_read(checked, lane),
				     checked->range->to_host, checked->region) ||
	    !collisions.differing)
		return;
	location = shadow_location(checked->wave, checked->inst, lane);
	location.access = NULL;
	if (!report_begin("global race", &location))
		return;
	report_access_size(checked->name, checked->bytes);
	report_location(&location);
	report_text("\n  another lane of the same wave writes another value there");
	region_report(checked->region, transfer->address[lane], checked->bytes);
	report_end();
}
