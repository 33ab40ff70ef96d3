/*
 * Checks accesses to LDS: their bounds, whether the data is defined, and races between waves. A
 * race is two accesses within one phase, which is the time between two barriers. The lanes of one
 * wave run in step, and so race only within one instruction.
 */
#include <inttypes.h>

#include "shadow.h"
#include "softgpu/wave/fast_memory.h"
#include "softgpu/wave/vreg.h"

/*
 * A stamp describes the latest access to a dword. From the top bit down, it holds the phase, the
 * wave, whether several waves have stored the same value, whether the access was atomic, and a bit
 * for each byte that was accessed.
 */
enum {
	STAMP_BYTES = ALL_BYTES,
	STAMP_ATOMIC = 1 << 4,
	STAMP_SAME_VALUE = 1 << 5,
	WAVE_SHIFT = 6,
	PHASE_SHIFT = 12,
	LAST_PHASE = (1 << (32 - PHASE_SHIFT)) - 1,
	/* This stands in the place of the wave when several waves have made the access. */
	SEVERAL = 63 << WAVE_SHIFT
};

static u32 cell_count(const struct group_shadow *group_shadow)
{
	return DIV_ROUND_UP(group_shadow->group->launch->packet.group_segment_size, 4);
}

void lds_begin_phase(struct group_shadow *group_shadow)
{
	const u32 count = group_shadow->lds_written && !group_shadow->lds_defined
				  ? cell_count(group_shadow)
				  : 0;
	u16 differs = 0;

	for (u32 i = 0; i < count; i++)
		differs |= group_shadow->marks[i] ^ MARK_DEFINED;
	group_shadow->lds_defined |= count && !differs;
	group_shadow->lds_written = false;
	group_shadow->deferred_count = 0;
	if (++group_shadow->phase < LAST_PHASE)
		return;
	memset(group_shadow->writers, 0, sizeof(group_shadow->writers));
	memset(group_shadow->readers, 0, sizeof(group_shadow->readers));
	group_shadow->phase = 1;
	group_shadow->exempt_phase = 0;
}

void lds_begin_group(struct group_shadow *group_shadow)
{
	memset(group_shadow->marks, MARK_UNWRITTEN, cell_count(group_shadow) * sizeof(u16));
	group_shadow->lds_defined = group_shadow->lds_written = false;
	lds_begin_phase(group_shadow);
}

void lds_define(const struct wave *wave, const struct inst *inst)
{
	FOR_LANES_IN (lane, wave_exec(wave)) {
		const u32 cell = lds_destination(wave, inst, lane) / 4;

		for (u32 i = 0; i * sizeof(u32) < MAX(inst->opcode->bytes, 1u); i++)
			wave->shadow->group_shadow->marks[(cell + i) % LDS_DWORDS] = MARK_DEFINED;
	}
}

/* Returns whether the stamp is from the same phase as `own`, but from another wave. */
INLINE bool is_from_other_wave(u32 stamp, u32 own)
{
	return (stamp ^ own) - (1 << WAVE_SHIFT) < (1 << PHASE_SHIFT) - (1 << WAVE_SHIFT);
}

static __attribute__((noinline)) void report_race(const struct transfer *transfer, u32 lane,
						  const struct lds_cell *other, const char *verb)
{
	const struct inst *inst = transfer->inst;
	struct location location = shadow_location(transfer->wave, inst, lane);
	const u32 first = field(other->stamp, PHASE_SHIFT - 1, WAVE_SHIFT) * transfer->wave->width;

	location.access = NULL;
	if (!report_begin("LDS race", &location))
		return;
	report_access_size(access_name(inst), inst->opcode->bytes);
	report_text(" at offset %" PRIu64, transfer->address[lane]);
	report_location(&location);
	report_text("\n  with no barrier between, it was %s at ", verb);
	report_pc(location.pc + (i32)(other->pc - (u32)location.pc));
	if ((other->stamp & SEVERAL) == SEVERAL)
		report_text(", by several waves");
	else
		report_text(", by one of threads %u to %u", first,
			    first + transfer->wave->width - 1);
	report_end();
}

INLINE void stamp_reader(struct lds_cell *reader, struct lds_cell own)
{
	const u32 both = reader->stamp & own.stamp & STAMP_BYTES;

	if (is_from_other_wave(reader->stamp, own.stamp) && both)
		reader->stamp = (own.stamp & ~STAMP_BYTES) | SEVERAL | both;
	else
		*reader = own;
}

INLINE void read_cell(const struct transfer *transfer, u32 lane, struct group_shadow *group_shadow,
		      u32 cell, struct lds_cell own)
{
	const struct lds_cell *writer = &group_shadow->writers[cell];

	if (__builtin_expect(is_from_other_wave(writer->stamp, own.stamp), false) &&
	    writer->stamp & own.stamp & STAMP_BYTES && !(writer->stamp & STAMP_SAME_VALUE))
		report_race(transfer, lane, writer, "written");
	stamp_reader(&group_shadow->readers[cell], own);
}

static void stamp_deferred(struct group_shadow *group_shadow)
{
	for (u32 i = 0; i < group_shadow->deferred_count; i++) {
		const struct deferred_read *read = &group_shadow->deferred[i];

		FOR_LANES_IN (lane, read->lanes) {
			const u32 address = read->address[lane];

			for (u32 cell = address / 4; cell <= (address + read->bytes - 1) / 4;
			     cell++)
				stamp_reader(&group_shadow->readers[cell],
					     (struct lds_cell){
						     read->stamp | bytes_in_dword(cell, address,
										  read->bytes),
						     read->pc });
		}
	}
	group_shadow->deferred_count = 0;
}

INLINE struct lds_cell cell_of(const struct wave *wave, const struct inst *inst)
{
	const struct shadow *shadow = wave->shadow;

	return (struct lds_cell){ shadow->group_shadow->phase << PHASE_SHIFT |
					  shadow->index << WAVE_SHIFT |
					  (inst->opcode->kind == KIND_ATOMIC ? STAMP_ATOMIC : 0),
				  wave->pc - inst->size };
}

/* Logs a read, to be stamped if this phase writes. Returns the array for the lanes' addresses. */
INLINE u32 *defer(const struct wave *wave, const struct inst *inst, u64 lanes)
{
	struct group_shadow *group_shadow = wave->shadow->group_shadow;
	const struct lds_cell own = cell_of(wave, inst);
	struct deferred_read *read;

	if (group_shadow->deferred_count == DEFERRED_READS)
		stamp_deferred(group_shadow);
	read = &group_shadow->deferred[group_shadow->deferred_count++];
	read->lanes = lanes;
	read->stamp = own.stamp;
	read->pc = own.pc;
	read->bytes = inst->opcode->bytes;
	return read->address;
}

INLINE void note_overwriting(struct group_shadow *group_shadow, u32 lane,
			     const struct lds_cell *writer)
{
	group_shadow->overwriting |= 1ull << lane;
	group_shadow->overwritten_pc = writer->pc;
}

/*
 * Checks and stamps a write to one dword. A write of the value that is already there is no race,
 * since waves often all store the same value to a flag.
 */
INLINE void write_cell(const struct transfer *transfer, u32 lane, struct group_shadow *group_shadow,
		       u32 cell, struct lds_cell own)
{
	struct lds_cell *writer = &group_shadow->writers[cell],
			*reader = &group_shadow->readers[cell];
	const bool atomic = own.stamp & STAMP_ATOMIC;
	const u32 bytes = own.stamp & STAMP_BYTES;
	const bool written = is_from_other_wave(writer->stamp, own.stamp) && writer->stamp & bytes;
	const bool read = is_from_other_wave(reader->stamp, own.stamp) && reader->stamp & bytes;

	if (__builtin_expect(written || read, false)) {
		if (!atomic && lane_changes_nothing(transfer, lane, (u64)transfer->wave->lds)) {
			writer->stamp |= STAMP_SAME_VALUE;
			return;
		}
		if (written && !read && !((own.stamp | writer->stamp) & STAMP_ATOMIC))
			note_overwriting(group_shadow, lane, writer);
		else if (written && !(atomic && writer->stamp & STAMP_ATOMIC))
			report_race(transfer, lane, writer, "written");
		else if (read)
			report_race(transfer, lane, reader, "read");
		else
			own.stamp |= SEVERAL;
	}
	/*
	 * The stamp of a wave's plain store is kept when the same wave goes on to use atomics
	 * there.
	 */
	if ((writer->stamp ^ own.stamp) > (STAMP_ATOMIC | STAMP_BYTES))
		*writer = own;
	else if (atomic)
		writer->stamp |= bytes;
	else
		*writer = (struct lds_cell){ own.stamp | (writer->stamp & STAMP_BYTES), own.pc };
}

/*
 * Goes over the dwords that the lanes access, and returns whether all are defined. With `defines`
 * it first marks them as defined, and with `races` it checks and stamps them.
 */
INLINE bool check_cells(const struct transfer *transfer, u64 lanes, bool loads, bool defines,
			bool races)
{
	const struct lds_cell blank = cell_of(transfer->wave, transfer->inst);
	const u32 bytes = transfer->inst->opcode->bytes;
	struct group_shadow *group_shadow = transfer->wave->shadow->group_shadow;
	u32 last = UINT32_MAX, differs = 0;

	FOR_LANES_IN (lane, lanes) {
		const u32 address = transfer->address[lane];

		if (address == last)
			continue;
		last = address;
		for (u32 cell = address / 4; cell <= (address + bytes - 1) / 4; cell++) {
			const struct lds_cell own = {
				blank.stamp | ((address | bytes) % 4
						       ? bytes_in_dword(cell, address, bytes)
						       : STAMP_BYTES),
				blank.pc
			};

			if (defines)
				group_shadow->marks[cell] = MARK_DEFINED;
			differs |= group_shadow->marks[cell] ^ MARK_DEFINED;
			if (races)
				(loads ? read_cell : write_cell)(transfer, lane, group_shadow, cell,
								 own);
		}
	}
	return !differs;
}

/*
 * Handles lanes that are beyond the workgroup's LDS. A read gives an undefined value and no report,
 * because libraries read there on purpose and ignore what they get.
 */
static void handle_overrun(const struct transfer *transfer, u64 lanes, u32 size)
{
	const u32 lane = __builtin_ctzll(lanes);
	struct location location;

	if (has(transfer->inst, LOADS)) {
		marks_load_undefined(transfer, lanes,
				     (struct origin){ .kind = BEYOND_LDS,
						      .address = transfer->address[lane],
						      .limit = size });
		return;
	}
	location = shadow_location(transfer->wave, transfer->inst, lane);
	if (!report_begin("LDS overrun", &location))
		return;
	report_access_size(access_name(transfer->inst), transfer->inst->opcode->bytes);
	report_location(&location);
	report_text("\n  it is at offset %d, and the block's LDS has %u bytes",
		    (i32)transfer->address[lane], size);
	report_end();
}

/* Returns whether the instruction is an atomic exchange, which is taken as a sign of a lock. */
static bool exchanges(const struct inst *inst)
{
	return inst->opcode->kind == KIND_ATOMIC && returns_data(inst) &&
	       (has(inst, TWO_DATA) || strstr(inst->name, "xchg") || strstr(inst->name, "swap"));
}

INLINE bool may_race(const struct group_shadow *group_shadow)
{
	return group_shadow->exempt_phase != group_shadow->phase;
}

/* Returns the address of this wave's own read of the lane's dword in this phase, or 0. */
static u64 own_read(const struct transfer *transfer, u32 lane)
{
	const struct wave *wave = transfer->wave;
	const struct lds_cell *reader =
		&wave->shadow->group_shadow->readers[transfer->address[lane] / 4];

	if ((reader->stamp ^ cell_of(wave, transfer->inst).stamp) >> WAVE_SHIFT)
		return 0;
	return wave->pc + (i32)(reader->pc - (u32)wave->pc);
}

/*
 * Libraries have threads store what they do not want in one spare place. So where stores of
 * different values race, the winner is only marked, and is reported if somebody uses it.
 */
static void mark_winners(const struct transfer *transfer, u64 lanes, enum origin_kind kind)
{
	const struct wave *wave = transfer->wave;
	struct group_shadow *group_shadow = wave->shadow->group_shadow;
	const u32 bytes = transfer->inst->opcode->bytes, first = __builtin_ctzll(lanes);
	struct origin origin = {
		.kind = kind,
		.reader = shadow_location(wave, transfer->inst, first),
		.address = transfer->address[first],
		.bytes = bytes,
		.limit = group_shadow->group->launch->packet.group_segment_size,
		.other_pc = wave->pc + (i32)(group_shadow->overwritten_pc - (u32)wave->pc),
	};
	u16 mark;

	origin.reader.access = NULL;
	mark = origin_mark(&origin) | MARK_COMPUTED;
	FOR_LANES_IN (lane, lanes) {
		for (u32 i = 0; i * sizeof(u32) < bytes; i++)
			group_shadow->marks[transfer->address[lane] / 4 + i] = mark;
	}
	group_shadow->lds_defined = false;
}

static void compare_stores(const struct transfer *transfer, u64 lanes)
{
	struct group_shadow *group_shadow = transfer->wave->shadow->group_shadow;
	struct collisions collisions;

	if (lanes_collide(transfer, lanes, &collisions)) {
		const u32 lane = __builtin_ctzll(collisions.differing ?: collisions.repeating);

		if (!lanes_report_lost_update(transfer, lane, own_read(transfer, lane),
					      (u64)transfer->wave->lds, NULL) &&
		    collisions.differing && transfer->inst->opcode->bytes >= sizeof(u32))
			mark_winners(transfer, collisions.differing, COLLISION_IN_LDS);
	}
	if (group_shadow->overwriting)
		mark_winners(transfer, group_shadow->overwriting, RACE_IN_LDS);
	group_shadow->overwriting = 0;
}

/*
 * The fast path for a store of whole dwords to one run of cells, which no other wave has touched in
 * this phase. Returns false if it does not apply.
 */
INLINE bool store_run(const struct transfer *transfer, u64 lanes)
{
	const struct wave *wave = transfer->wave;
	struct group_shadow *group_shadow = wave->shadow->group_shadow;
	const u32 bytes = transfer->inst->opcode->bytes, start = transfer->address[0];
	const u32 first = start / 4, end = first + wave->width * bytes / 4;
	struct lds_cell own = cell_of(wave, transfer->inst);
	u32 touched = 0;

	if (lanes != wave->lanes || (start | bytes) % 4 ||
	    LANES_WHERE(lane, wave->width, (u32)transfer->address[lane] != start + lane * bytes))
		return false;
#pragma omp simd reduction(| : touched)
	for (size_t i = first; i < end; i++)
		touched |= is_from_other_wave(group_shadow->writers[i].stamp, own.stamp) |
			   is_from_other_wave(group_shadow->readers[i].stamp, own.stamp);
	if (touched)
		return false;
	own.stamp |= STAMP_BYTES;
#pragma omp simd
	for (size_t i = first; i < end; i++) {
		group_shadow->writers[i].stamp = own.stamp;
		group_shadow->writers[i].pc = own.pc;
		group_shadow->marks[i] = MARK_DEFINED;
	}
	return true;
}

INLINE void check_access(const struct transfer *transfer, u64 lanes)
{
	const struct inst *inst = transfer->inst;
	struct group_shadow *group_shadow = transfer->wave->shadow->group_shadow;
	const u32 size = group_shadow->group->launch->packet.group_segment_size,
		  bytes = inst->opcode->bytes;
	const bool loads = has(inst, LOADS), clean = loads || !(lanes & shadow_stored(transfer));
	const u64 *address = transfer->address;
	/* A load may be wider than the data that is used, so only its start must be in bounds. */
	const u32 limit = loads || (size % 4 && may_be_widened(inst))
				  ? MIN(size, MAX_LDS_SIZE + 1 - bytes)
				  : size + 1 - MIN(bytes, size + 1);
	u64 outside = lanes & LANES_WHERE(lane, transfer->wave->width, (u32)address[lane] >= limit);
	bool races, defined;

	if (outside)
		handle_overrun(transfer, outside, size);
	lanes &= ~outside;
	if (inst->notes.traits & NOTE_POLLS || exchanges(inst))
		race_exempt_phase(group_shadow);
	races = may_race(group_shadow);
	group_shadow->active |= !loads;
	if (!loads) {
		stamp_deferred(group_shadow);
		group_shadow->lds_written = true;
		group_shadow->lds_defined &= clean;
		if (clean && has(inst, STORES) && store_run(transfer, lanes))
			return;
		defined = check_cells(transfer, lanes, false, clean && has(inst, STORES), races);
	} else if (races && group_shadow->lds_written) {
		defined = check_cells(transfer, lanes, true, false, true);
	} else {
		if (races) {
			u32 *deferred = defer(transfer->wave, inst, lanes);

			FOR_WAVE_LANES (lane, transfer->wave->width)
				deferred[lane] = address[lane];
		}
		defined = group_shadow->lds_defined ||
			  check_cells(transfer, lanes, true, false, false);
	}
	if (!defined || !clean)
		marks_move(transfer, lanes, group_shadow->marks, 0, NULL);
	if (races && has(inst, STORES))
		compare_stores(transfer, lanes);
}
CLONE_FOR_SIMD(check_access, (const struct transfer *transfer, u64 lanes), (transfer, lanes))

void lds_check(const struct transfer *transfer, u64 lanes)
{
	BEST(check_access)(transfer, lanes);
}

/*
 * The fast path for a read. If all of LDS is defined and this phase has not written, the read only
 * needs to be logged.
 */
INLINE void step_read(struct wave *wave, const struct inst *inst)
{
	const struct group_shadow *group_shadow = wave->shadow->group_shadow;
	const u32 size = group_shadow->group->launch->packet.group_segment_size;
	const u32 starts[2] = { lds_offset(inst, 0), lds_offset(inst, 1) };
	const u32 end = MAX(starts[0], starts[1]) + inst->opcode->bytes;
	const u32 *offsets = wave->v[inst->src[0].reg];

	if (!wave_all_active(wave) || !group_shadow->lds_defined || group_shadow->lds_written ||
	    end > size || LANES_WHERE(lane, wave->width, offsets[lane] > size - end))
		return inst->slow_path(wave, inst);
	for (u32 part = 0; part <= has(inst, PAIR) && may_race(group_shadow); part++) {
		u32 *deferred = defer(wave, inst, wave->lanes);

		FOR_WAVE_LANES (lane, wave->width)
			deferred[lane] = starts[part] + offsets[lane];
	}
	inst->unchecked(wave, inst);
}
CLONE_HANDLER(step_read)

inst_handler *lds_choose_handler(const struct inst *inst)
{
	return has(inst, LOADS) && fast_path_applies(inst) && !(inst->notes.traits & NOTE_POLLS)
		       ? BEST(step_read)
		       : inst->slow_path;
}
