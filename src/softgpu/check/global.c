/* Accesses to global memory, by waves and by copy engines: bounds, lifetime, order and marks. */
#include <inttypes.h>

#include "check.h"
#include "guard.h"
#include "shadow.h"
#include "softgpu/wave/vreg.h"

/* One instruction's, or one copy's, in one region. */
struct visit {
	struct region *region;
	struct work *work;
	/* An atomic counts as a read, since two of them do not race. */
	bool writes;
	const char *name;
	u64 bytes;
	/* Without a wave, it is a copy engine's. */
	struct wave *wave;
	const struct inst *inst;
	u32 lane;
	u32 *calm;
	u64 address; /* That lane's. */
};

static const char to_host[] = "reaches the host";

static struct culprit culprit_of(const struct visit *visit)
{
	if (visit->wave)
		return shadow_culprit(visit->wave, visit->inst, visit->lane);
	return (struct culprit){ .name = "a copy", .trace = &visit->work->trace };
}

static __attribute__((cold)) void report_access(const struct visit *visit, const char *kind,
						u64 address, const struct work *rival,
						const char *deed)
{
	const struct culprit culprit = culprit_of(visit);

	if (!report_begin(kind, &culprit))
		return;
	report_deed(visit->name, visit->bytes);
	if (rival) {
		report_text(" on ");
		work_report_stream(visit->work);
	}
	report_culprit(&culprit);
	if (rival)
		work_report(rival, deed);
	region_report(visit->region, address, visit->bytes);
	report_end();
}

/* False, after a report, if the GPU cannot reach the address. */
static bool check_reach(struct visit *visit, struct tlb *tlb, u64 address, enum access access)
{
	const struct region *region = visit->region;
	const struct work *work = visit->work;
	const char *kind = "invalid access";

	if (!(region && region->gone) && vm_find(tlb, address, access)) {
		/* The memory is still there for work that its stream had before the free. */
		if (region && region->freed && work_unordered(work->id, &region->freed_after))
			report_access(visit, "use after free", address, NULL, NULL);
		return true;
	}
	if (region && region->freed)
		kind = "use after free";
	else if (!region && (visit->region = region_near(address)))
		kind = "out of bounds";
	report_access(visit, kind, address, NULL, NULL);
	return false;
}

/* A run of lanes is stamped as one, so the lane that reaches the address may be a later one. */
static void report_race(struct visit visit, u64 address, const struct work *rival, const char *deed)
{
	if (visit.wave && address > visit.address)
		visit.lane += (address - visit.address) / visit.bytes;
	report_access(&visit, "missing synchronization", address, rival, deed);
}

static __attribute__((noinline)) void suspect(const struct visit *visit, u64 cell, u32 stamp,
					      const char *deed)
{
	const struct work *work = visit->work;
	const struct work *rival = work_unordered(stamp >> STAMP_SHIFT, &work->clock);

	/* Threads may submit in another order than they were given their ids in. */
	if (rival && work_unordered(work->id, &rival->clock))
		report_race(*visit, visit->region->start + cell * 4 + __builtin_ctz(stamp), rival,
			    deed);
	*visit->calm = stamp >> STAMP_SHIFT;
}

INLINE bool is_strange(u32 stamp, u32 id, u32 horizon, u32 calm)
{
	u32 other = stamp >> STAMP_SHIFT;

	return (other > horizon) & (other != id) & (other != calm);
}

INLINE void stamp_cell(const struct visit *visit, u64 cell, u32 bytes, u32 id, u32 horizon)
{
	u32 *writer = &visit->region->writers[cell], *reader = &visit->region->readers[cell];
	u32 *own = visit->writes ? writer : reader, stamp = id << STAMP_SHIFT | bytes;

	/* This work has been here before. */
	if ((*own | bytes) == *own && *own >> STAMP_SHIFT == id)
		return;
	if (is_strange(*writer, id, horizon, *visit->calm) && *writer & bytes)
		suspect(visit, cell, *writer, "written");
	if (visit->writes && is_strange(*reader, id, horizon, *visit->calm) && *reader & bytes)
		suspect(visit, cell, *reader, "read");
	*own = *own >> STAMP_SHIFT == id ? *own | bytes : stamp;
}

/* Stamps whole dwords, unless one needs a closer look. */
INLINE bool stamp_quickly(const struct visit *visit, u64 first, u64 count, u32 id, u32 horizon)
{
	u32 *writers = visit->region->writers + first, *readers = visit->region->readers + first;
	u32 *own = visit->writes ? writers : readers, stamp = id << STAMP_SHIFT | STAMP_BYTES;
	const u32 *second = visit->writes ? readers : writers, calm = *visit->calm;
	u32 strange = 0, differs = 0;

#pragma omp simd reduction(| : strange, differs)
	for (u64 i = 0; i < count; i++) {
		strange |= is_strange(writers[i], id, horizon, calm) |
			   is_strange(second[i], id, horizon, calm);
		differs |= own[i] ^ stamp;
	}
	if (strange)
		return false;
	for (u64 i = 0; i < count && differs; i++)
		own[i] = stamp;
	return true;
}

INLINE void stamp_bytes(const struct visit *visit, u64 address, u64 size, u32 id)
{
	const u64 offset = address - visit->region->start;
	const u32 horizon = visit->work->horizon;

	if (region_on_host(visit->region))
		guard_note(visit->region, address, size, id, visit->writes);
	if (size >= 32 && (offset | size) % 4 == 0 &&
	    stamp_quickly(visit, offset / 4, size / 4, id, horizon))
		return;
	for (u64 cell = offset / 4; cell <= (offset + size - 1) / 4; cell++)
		stamp_cell(visit, cell,
			   (offset | size) % 4 ? bytes_in_dword(cell, offset, size) : STAMP_BYTES,
			   id, horizon);
}

/* 0 if its order is not checked. */
INLINE u32 id_of(const struct work *work)
{
	return work->synchronizes ? 0 : work->id;
}

INLINE u16 *marks_of(const struct region *region)
{
	return region && !region->shared ? region->marks : NULL;
}

/* Defines the bytes if they are stored. Says whether they are all defined. */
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

/* The lanes whose bytes come right before those of the next. */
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

/* The lanes lie within the region's pages. */
INLINE void visit_lanes(struct visit *visit, const struct transfer *transfer, u64 lanes)
{
	const struct region *region = visit->region;
	const u32 id = id_of(visit->work), bytes = visit->bytes;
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
		visit->address = last = address[lane];
		visit->lane = lane;
		if (id)
			stamp_bytes(visit, last, (u64)count * bytes, id);
		if (marks && plain)
			plain = define_or_test(marks, last - region->start, (u64)count * bytes,
					       visit->writes);
	}
	if (marks && !plain)
		marks_move(transfer, lanes, marks, region->start, region);
}
CLONE_FOR_SIMD(visit_lanes, (struct visit * visit, const struct transfer *transfer, u64 lanes),
	       (visit, transfer, lanes))

static void check_store_to_host(const struct transfer *transfer, u64 lanes)
{
	for (u32 i = 0; i * sizeof(u32) < transfer->inst->opcode->bytes; i++) {
		const struct undefined *undefined = &transfer->wave->shadow->undefined;
		u64 spoilt = lanes & undefined->lanes[transfer->data + i];
		u16 mark = undefined->vector_marks[transfer->data + i];

		if (spoilt && mark_is_computed(mark))
			taint_use(transfer->wave, transfer->inst, __builtin_ctzll(spoilt), mark,
				  to_host);
	}
}

/* The lanes whose bytes all lie from start to end. */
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

/* Checks the lanes that lie in the same piece of memory as the first, and returns them; or 0. */
static u64 screen_piece(struct visit *visit, const struct transfer *transfer, u64 lanes)
{
	const enum access access = has(transfer->inst, LOADS) ? ACCESS_READ : ACCESS_WRITE;
	const u64 address = transfer->address[visit->lane];
	struct region *region = visit->region = region_find(address);
	const struct range *range;
	u64 served, strays;

	if (!check_reach(visit, transfer->wave->tlb, address, access))
		return 0;
	range = vm_find(transfer->wave->tlb, address, access);
	if (!region) {
		served = BEST(lanes_within)(transfer, range->start, range->start + range->size);
		served = (served & lanes) | 1ull << visit->lane;
	} else {
		const struct identity *identity = &region->identity;

		served = lanes & BEST(lanes_within)(transfer, identity->base,
						    identity->base + identity->size);
		if (!flag(served, visit->lane)) {
			report_access(visit, "out of bounds", address, NULL, NULL);
			strays = BEST(lanes_within)(transfer, region->start, region->end) & ~served;
			return flag(strays, visit->lane) ? strays & lanes : 0;
		}
		BEST(visit_lanes)(visit, transfer, served);
	}
	if (access == ACCESS_WRITE && !range->home && shadow_stored(transfer))
		check_store_to_host(transfer, served);
	return served;
}

u64 global_screen(const struct transfer *transfer, u64 lanes)
{
	const struct inst *inst = transfer->inst;
	struct crew *crew = transfer->wave->shadow->crew;
	struct visit visit = { .work = crew->work,
			       .writes = has(inst, STORES),
			       .name = access_name(inst),
			       .bytes = inst->opcode->bytes,
			       .wave = transfer->wave,
			       .inst = inst,
			       .calm = &crew->calm };
	u64 skipped = 0;

	/* That is scratch memory, which has had its turn. */
	if (transfer->stride != sizeof(u32))
		return lanes;
	crew->active = true;
	if (inst->coherent && inst->opcode->kind != KIND_ATOMIC && !crew->work->synchronizes)
		crew->work->synchronizes = true;
	for (u64 left = lanes; left;) {
		u32 lane = visit.lane = __builtin_ctzll(left);
		u64 served = screen_piece(&visit, transfer, left);

		skipped |= (u64)!served << lane;
		left &= ~(served | 1ull << lane);
	}
	if (skipped)
		transfer_skip(transfer, skipped);
	return lanes & ~skipped;
}

/* A compiler widens scalar loads, so the dwords past the end matter only if they are used. */
static void mark_scalars(const struct visit *visit, u64 address)
{
	const struct region *region = visit->region;
	const u64 end = region->identity.base + region->identity.size;
	const u16 *marks = marks_of(region);
	struct shadow *shadow = visit->wave->shadow;

	for (u32 i = 0; i < visit->bytes / 4; i++) {
		u64 at = address + i * sizeof(u32);
		u16 mark = at >= end ? MARK_UNWRITTEN
			   : marks   ? marks[(at - region->start) / 4]
				     : MARK_DEFINED;

		if (mark == MARK_UNWRITTEN && visit->work->kind == FEMUR_CHECKED_KERNEL)
			mark = origin_mark(
				&(struct origin){ at >= end ? BEYOND_ALLOCATION : UNWRITTEN_MEMORY,
						  culprit_of(visit), at, 4, 0, region->identity });
		if (mark < MARK_FIRST_ORIGIN)
			continue;
		visit->wave->tainted = true;
		shadow->undefined.bits[visit->inst->dst + i] = UINT32_MAX;
		shadow->undefined.scalar_marks[visit->inst->dst + i] = mark;
	}
}

bool global_screen_scalar(struct wave *wave, const struct inst *inst, u64 address, u32 bytes)
{
	struct crew *crew = wave->shadow->crew;
	const u64 exec = wave_exec(wave);
	struct region *region = region_find(address);
	struct visit visit = { region,	    crew->work, false, "a read",
			       bytes,	    wave,	inst,  exec ? __builtin_ctzll(exec) : 0,
			       &crew->calm, address };
	u64 end;

	crew->active = true;
	/* It runs even where no thread does, and then its address may be anything. */
	if (!bytes || (!exec && vm_find(wave->tlb, address, ACCESS_READ)))
		return true;
	if (!check_reach(&visit, wave->tlb, address, ACCESS_READ))
		return false;
	if (!region)
		return true;
	end = region->identity.base + region->identity.size;
	if (address >= end || address + 4 <= region->identity.base ||
	    address + bytes > region->end) {
		report_access(&visit, "out of bounds", address, NULL, NULL);
		return address + bytes <= region->end;
	}
	if (id_of(crew->work))
		stamp_bytes(&visit, address, MIN(bytes, end - address), crew->work->id);
	mark_scalars(&visit, address);
	return true;
}

static void copy_marks(const struct visit *reader, const struct visit *writer, u64 to, u64 from,
		       bool reaches_host)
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
			const struct culprit culprit = culprit_of(reader);

			origin_report(mark, to_host, &culprit);
			return;
		}
	}
}

/* The copy that this engine is making. */
static _Thread_local struct work *copying;
static _Thread_local bool copy_ends;

/* The runtime has checked the bounds of what it knows. */
static bool check_end(struct visit *visit, struct tlb *tlb, u64 address)
{
	if (!check_reach(visit, tlb, address, visit->writes ? ACCESS_WRITE : ACCESS_READ))
		return false;
	if (visit->region && address + visit->bytes > visit->region->end)
		visit->region = NULL;
	if (visit->region && id_of(visit->work))
		stamp_bytes(visit, address, visit->bytes, visit->work->id);
	return true;
}

bool check_begin_copy(struct tlb *tlb, u64 to, u64 from, u64 size)
{
	struct work *work = copying = work_of_transfer(to, from, size, &copy_ends);
	u32 calm = 0;
	struct visit reader = { region_find(from), work, false, "a read", size, .calm = &calm };
	struct visit writer = { region_find(to), work, true, "a write", size, .calm = &calm };

	guard_lift();
	if (!check_end(&reader, tlb, from) || !check_end(&writer, tlb, to))
		return false;
	copy_marks(&reader, &writer, to, from, !vm_find(tlb, to, ACCESS_WRITE)->home);
	return true;
}

void check_end_copy(void)
{
	guard_restore(copying, copy_ends);
}
