/*
 * Checks the accesses of waves and copy engines to global memory: their bounds, the allocation's
 * lifetime, their order with other work, and whether the data is defined.
 */
#include <inttypes.h>

#include "check.h"
#include "host_access.h"
#include "shadow.h"
#include "softgpu/wave/vreg.h"

static struct location location_of(const struct checked_access *checked)
{
	if (checked->wave)
		return shadow_location(checked->wave, checked->inst, checked->lane);
	return (struct location){ .name = "a copy",
				  .trace = &checked->work->trace,
				  .access = checked->name };
}

void global_report(const struct checked_access *checked, const char *kind, u64 address,
		   const struct work *conflicting, const char *verb)
{
	const struct location location = location_of(checked);

	if (!report_begin(kind, &location))
		return;
	report_access_size(checked->name, checked->bytes);
	if (conflicting)
		work_report_stream(checked->work);
	report_location(&location);
	if (conflicting)
		work_report(conflicting, verb);
	region_report(checked->region, address, checked->bytes);
	report_end();
}

static void report_fault(const struct checked_access *checked, const char *kind)
{
	global_report(checked, kind, checked->address, NULL, NULL);
}

/*
 * Finds the region and the range of the address. If the GPU cannot reach it, this reports that and
 * returns false.
 */
static bool locate(struct checked_access *checked, struct tlb *tlb, enum access access)
{
	struct region *region = region_find(checked->address);
	const bool gone = region && region->unmapped;

	checked->region = region;
	checked->range = gone && !region_borrows_pages(region)
				 ? NULL
				 : vm_find(tlb, checked->address, access);
	if (!checked->range) {
		if (!region)
			checked->region = region_near(checked->address);
		report_fault(checked, region && region->freed	   ? "use after free"
				      : !region && checked->region ? "out of bounds"
								   : "invalid access");
		return false;
	}
	/*
	 * ROCr may leave pages open to the GPU after they are unregistered. Anything that it maps
	 * there anew is a buffer, and the runtime pins pages for a copy without telling us.
	 */
	if (gone && region->only_registration && checked->work->kind == FEMUR_TOOL_KERNEL &&
	    checked->address - region->allocation.base < region->allocation.size &&
	    !vm_overlaps_buffer(checked->address, 1))
		report_fault(checked, "use after free");
	if (gone)
		checked->region = NULL;
	/* Memory that is freed in a stream's order is still valid for work that comes before. */
	else if (region && region->freed && work_unordered(checked->work->id, &region->freed_after))
		report_fault(checked, "use after free");
	else if (region && region->users)
		region->users->after[checked->work->stream % CLOCK_STREAMS] = checked->work->id;
	return true;
}

/* Returns whether the region's cells are to be checked, having prepared for that. */
static bool begin_stamps(struct checked_access *checked)
{
	if (!checked->work->id || !checked->region || !checked->region->writers)
		return false;
	race_begin(checked);
	return true;
}

/* A kernel that uses flags may wait for the host to write managed memory. */
INLINE u16 *marks_of(const struct checked_access *checked)
{
	const struct region *region = checked->region;

	return region && !region->shared && !(region_on_host(region) && checked->work->uses_flags)
		       ? region->marks
		       : NULL;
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
	struct region *region = checked->region;
	const bool stamps = begin_stamps(checked);
	const u32 bytes = checked->bytes;
	const u64 *address = transfer->address;
	const u64 continued = lanes_continued(transfer, bytes) & lanes >> 1;
	u16 *marks = marks_of(checked);
	bool plain = has(transfer->inst, LOADS) || !(lanes & shadow_stored(transfer));
	u64 last = 0;
	u32 last_count = 0;

	if (stamps && checked->writes && !transfer->consecutive)
		race_compare_lanes(checked, lanes);
	else if (!stamps)
		race_check_unknown(checked);
	for (u64 left = lanes; left;) {
		const u32 lane = __builtin_ctzll(left);
		const u32 count = 1 + __builtin_ctzll(~(continued >> lane));

		left &= ~(ALL_LANES >> (LANES - count) << lane);
		if (address[lane] == last && count <= last_count)
			continue;
		last_count = count;
		checked->address = last = address[lane];
		checked->lane = lane;
		if (region->watch)
			host_note_access(region, last, (u64)count * bytes, checked->work);
		if (stamps)
			race_check(checked, (u64)count * bytes);
		if (marks && plain)
			plain = define_or_test(marks, last - region->origin, (u64)count * bytes,
					       has(transfer->inst, STORES));
	}
	if (marks && !plain)
		marks_move(transfer, lanes, marks, region->origin, region);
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
				  mark, REACHES_HOST);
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
 * Returns whether a correct program may make this access, though it does not lie wholly within the
 * region. Mappings of virtual memory may adjoin, and a compiler may widen a load of a variable.
 */
static bool may_overhang(const struct checked_access *checked)
{
	const struct allocation *allocation = &checked->region->allocation;
	const u64 address = checked->address;

	if (address >= allocation->base + allocation->size ||
	    address + checked->bytes <= allocation->base)
		return false;
	return allocation->kind == FEMUR_TOOL_VIRTUAL_MEMORY ||
	       (allocation->kind == FEMUR_TOOL_VARIABLE && !checked->writes) ||
	       (address % sizeof(u32) == 0 && may_be_widened(checked->inst));
}

/* Variables have no room between them, so this looks for lanes that run on from one into the next.
 */
static u64 lanes_running_out(const struct checked_access *checked, u64 inside, u64 lanes)
{
	const struct allocation *allocation = &checked->region->allocation;
	const u64 *address = checked->transfer->address, end = allocation->base + allocation->size;

	FOR_LANES_IN (lane, inside << 1 & lanes & ~inside) {
		if (address[lane] == end && address[lane - 1] + checked->bytes == end)
			return 1ull << lane;
	}
	return 0;
}

/* Checks the lanes that lie in the region of the first, and returns them like the next function. */
static u64 check_in_region(struct checked_access *checked, u64 lanes)
{
	const struct transfer *transfer = checked->transfer;
	struct region *region = checked->region;
	const struct allocation *allocation = &region->allocation;
	const u64 inside = lanes & BEST(lanes_within)(transfer, allocation->base,
						      allocation->base + allocation->size);
	u64 beyond;

	if (!flag(inside, checked->lane)) {
		if (region->watch)
			host_forget_accesses();
		if (may_overhang(checked))
			return 1ull << checked->lane;
		report_fault(checked, "out of bounds");
		beyond = BEST(lanes_within)(transfer, region->start, region->end) & ~inside;
		return flag(beyond, checked->lane) ? beyond & lanes : 0;
	}
	if (allocation->kind == FEMUR_TOOL_KERNEL_HEAP)
		slab_check(transfer, inside, region, checked->range->to_host);
	BEST(record_lanes)(checked, transfer, inside);
	if (allocation->kind == FEMUR_TOOL_VARIABLE &&
	    (beyond = lanes_running_out(checked, inside, lanes))) {
		checked->lane = __builtin_ctzll(beyond);
		checked->address = transfer->address[checked->lane];
		report_fault(checked, "out of bounds");
	}
	return inside;
}

/*
 * Checks the lanes that lie in the same allocation or mapping as the first, and returns them.
 * Returns 0 if the first lane's access must be skipped.
 */
static u64 check_from_first(struct checked_access *checked, u64 lanes)
{
	const struct transfer *transfer = checked->transfer;
	const struct range *range;
	u64 handled;

	checked->address = transfer->address[checked->lane];
	if (!locate(checked, checked->wave->tlb, checked->writes ? ACCESS_WRITE : ACCESS_READ))
		return 0;
	range = checked->range;
	if (checked->writes && !range->home && lanes & shadow_stored(transfer))
		check_store_to_host(transfer,
				    lanes & BEST(lanes_within)(transfer, range->start,
							       range->start + range->size));
	if (checked->region)
		return check_in_region(checked, lanes);
	race_check_unknown(checked);
	handled = BEST(lanes_within)(transfer, range->start, range->start + range->size);
	return (handled & lanes) | 1ull << checked->lane;
}

u64 global_check(const struct transfer *transfer, u64 lanes)
{
	const struct inst *inst = transfer->inst;
	struct group_shadow *group_shadow = transfer->wave->shadow->group_shadow;
	struct checked_access checked = { .work = group_shadow->work,
					  .writes = !has(inst, LOADS),
					  .name = access_name(inst),
					  .bytes = inst->opcode->bytes,
					  .wave = transfer->wave,
					  .inst = inst,
					  .transfer = transfer };
	u64 skipped = 0;

	/* Such a stride means scratch memory, which stack.c has already checked. */
	if (transfer->stride != sizeof(u32))
		return lanes;
	group_shadow->active = true;
	if ((inst->notes.traits & (NOTE_POLLS | NOTE_FLAG)) == NOTE_POLLS)
		race_exempt_phase(group_shadow);
	for (u64 left = lanes; left;) {
		u32 lane = checked.lane = __builtin_ctzll(left);
		u64 handled = check_from_first(&checked, left);

		skipped |= (u64)!handled << lane;
		left &= ~(handled | 1ull << lane);
	}
	if (skipped)
		transfer_skip(transfer, skipped);
	return lanes & ~skipped;
}

/*
 * Marks what a scalar load reads. A compiler widens such loads, so a dword past the end of the
 * allocation is only marked as undefined, and is reported if it is used. It may merge the loads of
 * two variables.
 */
static void mark_scalars(const struct checked_access *checked, u64 address)
{
	const struct region *region = checked->region;
	const u64 end = region->allocation.base + region->allocation.size;
	const u16 *marks = marks_of(checked);
	struct shadow *shadow = checked->wave->shadow;

	if (region->allocation.kind == FEMUR_TOOL_VARIABLE)
		return;
	for (u32 i = 0; i < checked->bytes / 4; i++) {
		u64 at = address + i * sizeof(u32);
		u16 mark = at >= end ? MARK_UNWRITTEN
			   : marks   ? marks[(at - region->origin) / 4]
				     : MARK_DEFINED;

		if (mark == MARK_UNWRITTEN && checked->work->kind == FEMUR_TOOL_KERNEL)
			mark = origin_mark(&(struct origin){
				at >= end ? BEYOND_ALLOCATION : UNWRITTEN_MEMORY,
				location_of(checked), at, 4, .allocation = region->allocation });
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
	struct checked_access checked = { .work = group_shadow->work,
					  .name = access_name(inst),
					  .bytes = bytes,
					  .wave = wave,
					  .inst = inst,
					  .lane = __builtin_ctzll(exec ?: 1),
					  .address = address };
	struct region *region;
	u64 end;

	group_shadow->active = true;
	/* A scalar load runs even when no lane is active, and its address may then be anything. */
	if (!bytes || (!exec && vm_find(wave->tlb, address, ACCESS_READ))) {
		if ((region = region_find(address)) && !region->unmapped && region->watch)
			host_forget_accesses();
		return true;
	}
	if (!locate(&checked, wave->tlb, ACCESS_READ))
		return false;
	if (!(region = checked.region))
		return true;
	end = region->allocation.base + region->allocation.size;
	if (address >= end || address + 4 <= region->allocation.base ||
	    (address + bytes > region->end && !region_borrows_pages(region))) {
		report_fault(&checked, "out of bounds");
		return address + bytes <= region->end;
	}
	if (region->watch)
		host_note_access(region, address, MIN(bytes, end - address), checked.work);
	if (begin_stamps(&checked))
		race_check(&checked, MIN(bytes, end - address));
	mark_scalars(&checked, address);
	return true;
}

static void copy_marks(const struct checked_access *reader, const struct checked_access *writer,
		       u64 to, u64 from, bool reaches_host)
{
	const u16 *sources = marks_of(reader);
	u16 *targets = marks_of(writer);
	const u64 size = reader->bytes;

	if (targets)
		to -= writer->region->origin;
	if (sources)
		from -= reader->region->origin;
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
		if (reaches_host && mark_is_computed(mark)) {
			const struct location location = location_of(reader);

			origin_report(mark, REACHES_HOST, &location);
			reaches_host = false;
		}
		if (targets)
			marks_store(&targets[(to + done) / 4], mark, part == 4);
	}
}

/* The copy that this worker is making, and whether this is its last packet. */
static _Thread_local struct work *copying;
static _Thread_local bool copy_ends;

/*
 * Checks the source or the destination of a copy. The runtime has already checked the bounds of the
 * allocations that it knows.
 */
static bool check_copy_operand(struct checked_access *checked, struct tlb *tlb)
{
	const struct allocation *allocation;

	if (!locate(checked, tlb, checked->writes ? ACCESS_WRITE : ACCESS_READ))
		return false;
	if (!checked->region)
		return true;
	allocation = &checked->region->allocation;
	if (checked->address < allocation->base ||
	    checked->address + checked->bytes > allocation->base + allocation->size)
		checked->region = NULL;
	if (checked->region && checked->region->watch)
		host_note_access(checked->region, checked->address, checked->bytes, checked->work);
	if (begin_stamps(checked))
		race_check(checked, checked->bytes);
	return true;
}

bool check_begin_copy(struct tlb *tlb, u64 to, u64 from, u64 size)
{
	struct work *work = copying = work_of_transfer(to, from, size, &copy_ends);
	struct checked_access reader = { NULL, work, false, "a read", size, .address = from };
	struct checked_access writer = { NULL, work, true, "a write", size, .address = to };
	bool valid;

	host_begin_gpu_work();
	valid = check_copy_operand(&reader, tlb);
	if (!check_copy_operand(&writer, tlb) || !valid)
		return false;
	copy_marks(&reader, &writer, to, from, !writer.range->home);
	return true;
}

void check_end_copy(void)
{
	host_end_gpu_work(copying, copy_ends);
}
