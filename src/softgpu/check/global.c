/*
 * Checks the accesses of waves and copy engines to global memory: their bounds, the allocation's
 * lifetime, their order with other work, and whether the data is defined.
 */
#include <inttypes.h>

#include "check.h"
#include "guard.h"
#include "shadow.h"
#include "softgpu/wave/vreg.h"

/* The access that one instruction or one DMA copy makes to one region. */
struct checked_access {
	struct region *region;
	struct work *work;
	/* An atomic counts as a read, since two of them do not race. */
	bool writes;
	const char *name;
	u64 bytes;
	/* This is NULL for a copy engine's access. */
	struct wave *wave;
	const struct inst *inst;
	u32 lane;
	u32 *last_compared;
	/* The address that `lane` accesses. */
	u64 address;
};

static const char to_host[] = "reaches the host";

static struct location location_of(const struct checked_access *checked)
{
	if (checked->wave)
		return shadow_location(checked->wave, checked->inst, checked->lane);
	return (struct location){ .name = "a copy", .trace = &checked->work->trace };
}

static __attribute__((cold)) void report_access(const struct checked_access *checked,
						const char *kind, u64 address,
						const struct work *conflicting, const char *verb)
{
	const struct location location = location_of(checked);

	if (!report_begin(kind, &location))
		return;
	report_access_size(checked->name, checked->bytes);
	if (conflicting) {
		report_text(" on ");
		work_report_stream(checked->work);
	}
	report_location(&location);
	if (conflicting)
		work_report(conflicting, verb);
	region_report(checked->region, address, checked->bytes);
	report_end();
}

/* Checks that the GPU can reach the address. If it cannot, this reports that and returns false. */
static bool check_reachable(struct checked_access *checked, struct tlb *tlb, u64 address,
			    enum access access)
{
	const struct region *region = checked->region;
	const struct work *work = checked->work;
	const char *kind = "invalid access";

	if (!(region && region->unmapped) && vm_find(tlb, address, access)) {
		/*
		 * Memory that is freed in a stream's order is still valid for work that comes
		 * before the free.
		 */
		if (region && region->freed && work_unordered(work->id, &region->freed_after))
			report_access(checked, "use after free", address, NULL, NULL);
		return true;
	}
	if (region && region->freed)
		kind = "use after free";
	else if (!region && (checked->region = region_near(address)))
		kind = "out of bounds";
	report_access(checked, kind, address, NULL, NULL);
	return false;
}

/*
 * Lanes with consecutive addresses are stamped together, so this works out which of them hit the
 * address.
 */
static void report_race(struct checked_access checked, u64 address, const struct work *conflicting,
			const char *verb)
{
	if (checked.wave && address > checked.address)
		checked.lane += (address - checked.address) / checked.bytes;
	report_access(&checked, "missing synchronization", address, conflicting, verb);
}

/* Reports a race if the work in the stamp is not ordered with this access. */
static __attribute__((noinline)) void check_conflict(const struct checked_access *checked, u64 cell,
						     u32 stamp, const char *verb)
{
	const struct work *work = checked->work;
	const struct work *conflicting = work_unordered(stamp >> STAMP_SHIFT, &work->clock);

	/*
	 * Both directions are tested, since threads may submit work in another order than that of
	 * its ids.
	 */
	if (conflicting && work_unordered(work->id, &conflicting->clock))
		report_race(*checked, checked->region->start + cell * 4 + __builtin_ctz(stamp),
			    conflicting, verb);
	*checked->last_compared = stamp >> STAMP_SHIFT;
}

/* A quick test of whether the stamp belongs to other work that may be unordered with this work. */
INLINE bool may_conflict(u32 stamp, u32 id, u32 ordered_up_to, u32 last_compared)
{
	u32 other = stamp >> STAMP_SHIFT;

	return (other > ordered_up_to) & (other != id) & (other != last_compared);
}

INLINE void stamp_cell(const struct checked_access *checked, u64 cell, u32 bytes, u32 id,
		       u32 ordered_up_to)
{
	u32 *writer = &checked->region->writers[cell], *reader = &checked->region->readers[cell];
	u32 *own = checked->writes ? writer : reader, stamp = id << STAMP_SHIFT | bytes;

	/* This work has already stamped these bytes. */
	if ((*own | bytes) == *own && *own >> STAMP_SHIFT == id)
		return;
	if (may_conflict(*writer, id, ordered_up_to, *checked->last_compared) && *writer & bytes)
		check_conflict(checked, cell, *writer, "written");
	if (checked->writes && may_conflict(*reader, id, ordered_up_to, *checked->last_compared) &&
	    *reader & bytes)
		check_conflict(checked, cell, *reader, "read");
	*own = *own >> STAMP_SHIFT == id ? *own | bytes : stamp;
}

/* Stamps a run of whole dwords at once. If one may conflict, it stamps none and returns false. */
INLINE bool stamp_quickly(const struct checked_access *checked, u64 first, u64 count, u32 id,
			  u32 ordered_up_to)
{
	u32 *writers = checked->region->writers + first,
	    *readers = checked->region->readers + first;
	u32 *own = checked->writes ? writers : readers, stamp = id << STAMP_SHIFT | STAMP_BYTES;
	const u32 *second = checked->writes ? readers : writers,
		  last_compared = *checked->last_compared;
	u32 conflicts = 0, differs = 0;

#pragma omp simd reduction(| : conflicts, differs)
	for (u64 i = 0; i < count; i++) {
		conflicts |= may_conflict(writers[i], id, ordered_up_to, last_compared) |
			     may_conflict(second[i], id, ordered_up_to, last_compared);
		differs |= own[i] ^ stamp;
	}
	if (conflicts)
		return false;
	for (u64 i = 0; i < count && differs; i++)
		own[i] = stamp;
	return true;
}

INLINE void stamp_bytes(const struct checked_access *checked, u64 address, u64 size, u32 id)
{
	const u64 offset = address - checked->region->start;
	const u32 ordered_up_to = checked->work->ordered_up_to;

	if (region_on_host(checked->region))
		guard_note_access(checked->region, address, size, id, checked->writes);
	if (size >= 32 && (offset | size) % 4 == 0 &&
	    stamp_quickly(checked, offset / 4, size / 4, id, ordered_up_to))
		return;
	for (u64 cell = offset / 4; cell <= (offset + size - 1) / 4; cell++)
		stamp_cell(checked, cell,
			   (offset | size) % 4 ? bytes_in_dword(cell, offset, size) : STAMP_BYTES,
			   id, ordered_up_to);
}

/* Returns the work's id, or 0 if its order is not checked. */
INLINE u32 id_of(const struct work *work)
{
	return work->synchronizes ? 0 : work->id;
}

INLINE u16 *marks_of(const struct region *region)
{
	return region && !region->shared ? region->marks : NULL;
}

/*
 * Marks the bytes as defined if this is a store. Returns whether they are all defined afterwards.
 */
INLINE bool define_or_test(u16 *marks, u64 offset, u64 size, bool stores)
{
	const u64 first = offset / 4, end = (offset + size + 3) / 4;
	u16 differs = 0;

	if (end == first + 1) {
		differs = marks[first] ^ MARK_DEFINED;
	} else {
#pragma omp simd reduction(| : differs)
		for (u64 i = first; i < end; i++)
			differs |= marks[i] ^ MARK_DEFINED;
	}
	for (u64 i = first; i < end && stores && differs; i++)
		marks[i] = MARK_DEFINED;
	return stores || !differs;
}

/* Returns the lanes whose bytes come right before those of the next lane. */
INLINE u64 lanes_continued(const struct transfer *transfer, u32 bytes)
{
	const u32 width = transfer->wave->width;
	u64 next[LANES];

	if (transfer->consecutive)
		return ALL_LANES;
	memcpy(next, transfer->address + 1, sizeof(next) - sizeof(*next));
	next[width - 1] = 0;
	return LANES_WHERE(lane, width, transfer->address[lane] + bytes == next[lane]);
}

/* Stamps the accesses of lanes that lie within the region, and moves their marks. */
INLINE void record_lanes(struct checked_access *checked, const struct transfer *transfer, u64 lanes)
{
	const struct region *region = checked->region;
	const u32 id = id_of(checked->work), bytes = checked->bytes;
	const u64 *address = transfer->address;
	const u64 continued = lanes_continued(transfer, bytes) & lanes >> 1;
	u16 *marks = marks_of(region);
	bool plain = has(transfer->inst, LOADS) || !(lanes & shadow_stored(transfer));
	u64 last = 0;
	u32 last_count = 0;

	for (u64 left = lanes; left;) {
		const u32 lane = __builtin_ctzll(left);
		const u32 count = 1 + __builtin_ctzll(~(continued >> lane));

		left &= ~(ALL_LANES >> (LANES - count) << lane);
		if (address[lane] == last && count <= last_count)
			continue;
		last_count = count;
		checked->address = last = address[lane];
		checked->lane = lane;
		if (id)
			stamp_bytes(checked, last, (u64)count * bytes, id);
		if (marks && plain)
			plain = define_or_test(marks, last - region->start, (u64)count * bytes,
					       checked->writes);
	}
	if (marks && !plain)
		marks_move(transfer, lanes, marks, region->start, region);
}
CLONE_FOR_SIMD(record_lanes,
	       (struct checked_access * checked, const struct transfer *transfer, u64 lanes),
	       (checked, transfer, lanes))

static void check_store_to_host(const struct transfer *transfer, u64 lanes)
{
	for (u32 i = 0; i * sizeof(u32) < transfer->inst->opcode->bytes; i++) {
		const struct undefined *undefined = &transfer->wave->shadow->undefined;
		u64 undefined_lanes = lanes & undefined->lanes[transfer->data + i];
		u16 mark = undefined->vector_marks[transfer->data + i];

		if (undefined_lanes && mark_is_computed(mark))
			taint_use(transfer->wave, transfer->inst, __builtin_ctzll(undefined_lanes),
				  mark, to_host);
	}
}

/* Returns the lanes whose bytes all lie between `start` and `end`. */
INLINE u64 lanes_within(const struct transfer *transfer, u64 start, u64 end)
{
	const u64 bytes = transfer->inst->opcode->bytes, *address = transfer->address;
	const u64 room = end - start < bytes ? 0 : end - start - bytes + 1;
	const u32 width = transfer->wave->width;

	if (transfer->consecutive && address[0] - start < room && address[width - 1] - start < room)
		return ALL_LANES;
	return LANES_WHERE(lane, width, address[lane] - start < room);
}
CLONE_ALL(u64, return, lanes_within, (const struct transfer *transfer, u64 start, u64 end),
	  (transfer, start, end))

/*
 * Checks the lanes that lie in the same allocation or mapping as the first, and returns them.
 * Returns 0 if the first lane's access must be skipped.
 */
static u64 check_lanes_in_region(struct checked_access *checked, const struct transfer *transfer,
				 u64 lanes)
{
	const enum access access = has(transfer->inst, LOADS) ? ACCESS_READ : ACCESS_WRITE;
	const u64 address = transfer->address[checked->lane];
	struct region *region = checked->region = region_find(address);
	const struct range *range;
	u64 handled, out_of_bounds;

	if (!check_reachable(checked, transfer->wave->tlb, address, access))
		return 0;
	range = vm_find(transfer->wave->tlb, address, access);
	if (!region) {
		handled = BEST(lanes_within)(transfer, range->start, range->start + range->size);
		handled = (handled & lanes) | 1ull << checked->lane;
	} else {
		const struct allocation *allocation = &region->allocation;

		handled = lanes & BEST(lanes_within)(transfer, allocation->base,
						     allocation->base + allocation->size);
		if (!flag(handled, checked->lane)) {
			report_access(checked, "out of bounds", address, NULL, NULL);
			out_of_bounds =
				BEST(lanes_within)(transfer, region->start, region->end) & ~handled;
			return flag(out_of_bounds, checked->lane) ? out_of_bounds & lanes : 0;
		}
		BEST(record_lanes)(checked, transfer, handled);
	}
	if (access == ACCESS_WRITE && !range->home && shadow_stored(transfer))
		check_store_to_host(transfer, handled);
	return handled;
}

u64 global_check(const struct transfer *transfer, u64 lanes)
{
	const struct inst *inst = transfer->inst;
	struct group_shadow *group_shadow = transfer->wave->shadow->group_shadow;
	struct checked_access checked = { .work = group_shadow->work,
					  .writes = has(inst, STORES),
					  .name = access_name(inst),
					  .bytes = inst->opcode->bytes,
					  .wave = transfer->wave,
					  .inst = inst,
					  .last_compared = &group_shadow->last_compared };
	u64 skipped = 0;

	/* Such a stride means scratch memory, which stack.c has already checked. */
	if (transfer->stride != sizeof(u32))
		return lanes;
	group_shadow->active = true;
	if (inst->coherent && inst->opcode->kind != KIND_ATOMIC &&
	    !group_shadow->work->synchronizes)
		group_shadow->work->synchronizes = true;
	for (u64 left = lanes; left;) {
		u32 lane = checked.lane = __builtin_ctzll(left);
		u64 handled = check_lanes_in_region(&checked, transfer, left);

		skipped |= (u64)!handled << lane;
		left &= ~(handled | 1ull << lane);
	}
	if (skipped)
		transfer_skip(transfer, skipped);
	return lanes & ~skipped;
}

/*
 * Marks what a scalar load reads. A compiler widens such loads, so a dword past the end of the
 * allocation is only marked as undefined, and is reported if it is used.
 */
static void mark_scalars(const struct checked_access *checked, u64 address)
{
	const struct region *region = checked->region;
	const u64 end = region->allocation.base + region->allocation.size;
	const u16 *marks = marks_of(region);
	struct shadow *shadow = checked->wave->shadow;

	for (u32 i = 0; i < checked->bytes / 4; i++) {
		u64 at = address + i * sizeof(u32);
		u16 mark = at >= end ? MARK_UNWRITTEN
			   : marks   ? marks[(at - region->start) / 4]
				     : MARK_DEFINED;

		if (mark == MARK_UNWRITTEN && checked->work->kind == FEMUR_TOOL_KERNEL)
			mark = origin_mark(&(struct origin){
				at >= end ? BEYOND_ALLOCATION : UNWRITTEN_MEMORY,
				location_of(checked), at, 4, 0, region->allocation });
		if (mark < MARK_FIRST_ORIGIN)
			continue;
		checked->wave->tainted = true;
		shadow->undefined.bits[checked->inst->dst + i] = UINT32_MAX;
		shadow->undefined.scalar_marks[checked->inst->dst + i] = mark;
	}
}

bool global_check_scalar(struct wave *wave, const struct inst *inst, u64 address, u32 bytes)
{
	struct group_shadow *group_shadow = wave->shadow->group_shadow;
	const u64 exec = wave_exec(wave);
	struct region *region = region_find(address);
	struct checked_access checked = { region,
					  group_shadow->work,
					  false,
					  "a read",
					  bytes,
					  wave,
					  inst,
					  exec ? __builtin_ctzll(exec) : 0,
					  &group_shadow->last_compared,
					  address };
	u64 end;

	group_shadow->active = true;
	/* A scalar load runs even when no lane is active, and its address may then be anything. */
	if (!bytes || (!exec && vm_find(wave->tlb, address, ACCESS_READ)))
		return true;
	if (!check_reachable(&checked, wave->tlb, address, ACCESS_READ))
		return false;
	if (!region)
		return true;
	end = region->allocation.base + region->allocation.size;
	if (address >= end || address + 4 <= region->allocation.base ||
	    address + bytes > region->end) {
		report_access(&checked, "out of bounds", address, NULL, NULL);
		return address + bytes <= region->end;
	}
	if (id_of(group_shadow->work))
		stamp_bytes(&checked, address, MIN(bytes, end - address), group_shadow->work->id);
	mark_scalars(&checked, address);
	return true;
}

static void copy_marks(const struct checked_access *reader, const struct checked_access *writer,
		       u64 to, u64 from, bool reaches_host)
{
	const u16 *sources = marks_of(reader->region);
	u16 *targets = marks_of(writer->region);
	const u64 size = reader->bytes;

	if (targets)
		to -= writer->region->start;
	if (sources)
		from -= reader->region->start;
	if (!sources || define_or_test((u16 *)sources, from, size, false)) {
		if (targets)
			define_or_test(targets, to, size, true);
		return;
	}
	for (u64 done = 0, part; done < size; done += part) {
		u16 mark = sources[(from + done) / 4];

		part = MIN(size - done, 4 - (to + done) % 4);
		if (sources[(from + done + part - 1) / 4] == MARK_DEFINED)
			mark = MARK_DEFINED;
		if (targets) {
			marks_store(&targets[(to + done) / 4], mark, part == 4);
		} else if (reaches_host && mark_is_computed(mark)) {
			const struct location location = location_of(reader);

			origin_report(mark, to_host, &location);
			return;
		}
	}
}

/* The copy that this worker is making, and whether this is its last packet. */
static _Thread_local struct work *copying;
static _Thread_local bool copy_ends;

/*
 * Checks the source or the destination of a copy. The runtime has already checked the bounds of the
 * allocations that it knows.
 */
static bool check_copy_operand(struct checked_access *checked, struct tlb *tlb, u64 address)
{
	if (!check_reachable(checked, tlb, address, checked->writes ? ACCESS_WRITE : ACCESS_READ))
		return false;
	if (checked->region && address + checked->bytes > checked->region->end)
		checked->region = NULL;
	if (checked->region && id_of(checked->work))
		stamp_bytes(checked, address, checked->bytes, checked->work->id);
	return true;
}

bool check_begin_copy(struct tlb *tlb, u64 to, u64 from, u64 size)
{
	struct work *work = copying = work_of_transfer(to, from, size, &copy_ends);
	u32 last_compared = 0;
	struct checked_access reader = { region_find(from), work, false,
					 "a read",	    size, .last_compared = &last_compared };
	struct checked_access writer = { region_find(to), work, true,
					 "a write",	  size, .last_compared = &last_compared };

	guard_unprotect();
	if (!check_copy_operand(&reader, tlb, from) || !check_copy_operand(&writer, tlb, to))
		return false;
	copy_marks(&reader, &writer, to, from, !vm_find(tlb, to, ACCESS_WRITE)->home);
	return true;
}

void check_end_copy(void)
{
	guard_reprotect(copying, copy_ends);
}
