/*
 * Accesses to LDS: bounds, marks, and races between waves within a phase. The lanes of one wave run
 * in step, and so never race.
 */
#include <inttypes.h>

#include "shadow.h"
#include "softgpu/wave/fast_memory.h"
#include "softgpu/wave/vreg.h"

/* A cell's stamp holds, from the top, a phase, a wave, whether it was atomic, and the bytes. */
enum {
	STAMP_ATOMIC = 1 << 4,
	WAVE_SHIFT = 5,
	PHASE_SHIFT = 11,
	LAST_PHASE = (1 << (32 - PHASE_SHIFT)) - 1,
	/* In place of a wave. */
	SEVERAL = 63 << WAVE_SHIFT
};

static u32 cell_count(const struct crew *crew)
{
	return DIV_ROUND_UP(crew->group->launch->packet.group_segment_size, 4);
}

void lds_begin_phase(struct crew *crew)
{
	const u32 count = crew->lds_written && !crew->lds_defined ? cell_count(crew) : 0;
	u16 differs = 0;

	for (u32 i = 0; i < count; i++)
		differs |= crew->marks[i] ^ MARK_DEFINED;
	crew->lds_defined |= count && !differs;
	crew->lds_written = false;
	crew->deferred_count = 0;
	if (++crew->phase < LAST_PHASE)
		return;
	memset(crew->writers, 0, sizeof(crew->writers));
	memset(crew->readers, 0, sizeof(crew->readers));
	crew->phase = 1;
	crew->exempt_phase = 0;
}

void lds_begin_group(struct crew *crew)
{
	memset(crew->marks, MARK_UNWRITTEN, cell_count(crew) * sizeof(u16));
	crew->lds_defined = crew->lds_written = false;
	lds_begin_phase(crew);
}

void lds_define(const struct wave *wave, const struct inst *inst)
{
	FOR_LANES_IN (lane, wave_exec(wave)) {
		u32 cell = (field(wave->s[REG_M0], 15, 0) + inst->offset) / 4 + lane;

		wave->shadow->crew->marks[cell % LDS_DWORDS] = MARK_DEFINED;
	}
}

/* Whether it is of the same phase and another wave. */
INLINE bool is_foreign(u32 stamp, u32 own)
{
	return (stamp ^ own) - (1 << WAVE_SHIFT) < (1 << PHASE_SHIFT) - (1 << WAVE_SHIFT);
}

static bool changes_nothing(const struct transfer *transfer, u32 lane)
{
	const struct wave *wave = transfer->wave;
	u32 data[4];

	for (u32 i = 0; i < ARRAY_SIZE(data); i++)
		data[i] = wave->v[transfer->data + i][lane] >>
			  (has(transfer->inst, HIGH_HALF) ? 16 : 0);
	return !memcmp(data, wave->lds + transfer->address[lane], transfer->inst->opcode->bytes);
}

static __attribute__((noinline)) void report_race(const struct transfer *transfer, u32 lane,
						  const struct lds_cell *other, const char *deed)
{
	const struct inst *inst = transfer->inst;
	const struct culprit culprit = shadow_culprit(transfer->wave, inst, lane);
	const u32 first = field(other->stamp, PHASE_SHIFT - 1, WAVE_SHIFT) * transfer->wave->width;

	if (!report_begin("LDS race", &culprit))
		return;
	report_deed(access_name(inst), inst->opcode->bytes);
	report_text(" at offset %" PRIu64, transfer->address[lane]);
	report_culprit(&culprit);
	report_text("\n  with no barrier between, it was %s at ", deed);
	report_pc(culprit.pc + (i32)(other->pc - (u32)culprit.pc));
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

	if (is_foreign(reader->stamp, own.stamp) && both)
		reader->stamp = (own.stamp & ~STAMP_BYTES) | SEVERAL | both;
	else
		*reader = own;
}

INLINE void read_cell(const struct transfer *transfer, u32 lane, struct crew *crew, u32 cell,
		      struct lds_cell own)
{
	const struct lds_cell *writer = &crew->writers[cell];

	if (__builtin_expect(is_foreign(writer->stamp, own.stamp), false) &&
	    writer->stamp & own.stamp & STAMP_BYTES)
		report_race(transfer, lane, writer, "written");
	stamp_reader(&crew->readers[cell], own);
}

static void stamp_deferred(struct crew *crew)
{
	for (u32 i = 0; i < crew->deferred_count; i++) {
		const struct deferred_read *read = &crew->deferred[i];

		FOR_LANES_IN (lane, read->lanes) {
			const u32 address = read->address[lane];

			for (u32 cell = address / 4; cell <= (address + read->bytes - 1) / 4;
			     cell++)
				stamp_reader(&crew->readers[cell],
					     (struct lds_cell){
						     read->stamp | bytes_in_dword(cell, address,
										  read->bytes),
						     read->pc });
		}
	}
	crew->deferred_count = 0;
}

INLINE struct lds_cell cell_of(const struct wave *wave, const struct inst *inst)
{
	const struct shadow *shadow = wave->shadow;

	return (struct lds_cell){ shadow->crew->phase << PHASE_SHIFT | shadow->index << WAVE_SHIFT |
					  (inst->opcode->kind == KIND_ATOMIC ? STAMP_ATOMIC : 0),
				  wave->pc - inst->size };
}

/* Returns where the lanes' addresses are to be put. */
INLINE u16 *defer(const struct wave *wave, const struct inst *inst, u64 lanes)
{
	struct crew *crew = wave->shadow->crew;
	const struct lds_cell own = cell_of(wave, inst);
	struct deferred_read *read;

	if (crew->deferred_count == DEFERRED_READS)
		stamp_deferred(crew);
	read = &crew->deferred[crew->deferred_count++];
	read->lanes = lanes;
	read->stamp = own.stamp;
	read->pc = own.pc;
	read->bytes = inst->opcode->bytes;
	return read->address;
}

/* Waves that all store the same value, as to a flag, are in no doubt about the outcome. */
INLINE void write_cell(const struct transfer *transfer, u32 lane, struct crew *crew, u32 cell,
		       struct lds_cell own)
{
	struct lds_cell *writer = &crew->writers[cell], *reader = &crew->readers[cell];
	const bool atomic = own.stamp & STAMP_ATOMIC;
	const u32 bytes = own.stamp & STAMP_BYTES;
	const bool written = is_foreign(writer->stamp, own.stamp) && writer->stamp & bytes;
	const bool read = is_foreign(reader->stamp, own.stamp) && reader->stamp & bytes;

	if (__builtin_expect(written || read, false)) {
		if (!atomic && changes_nothing(transfer, lane)) {
			writer->stamp = 0;
			return;
		}
		if (written && !(atomic && writer->stamp & STAMP_ATOMIC))
			report_race(transfer, lane, writer, "written");
		else if (read)
			report_race(transfer, lane, reader, "read");
		else
			own.stamp |= SEVERAL;
	}
	/* A wave's plain store stays on record through its own atomics. */
	if ((writer->stamp ^ own.stamp) > (STAMP_ATOMIC | STAMP_BYTES))
		*writer = own;
	else if (atomic)
		writer->stamp |= bytes;
	else
		*writer = (struct lds_cell){ own.stamp | (writer->stamp & STAMP_BYTES), own.pc };
}

/* Says whether all that is loaded is defined. What is stored becomes so if `defines` says. */
INLINE bool visit_cells(const struct transfer *transfer, u64 lanes, bool loads, bool defines,
			bool races)
{
	const struct lds_cell blank = cell_of(transfer->wave, transfer->inst);
	const u32 bytes = transfer->inst->opcode->bytes;
	struct crew *crew = transfer->wave->shadow->crew;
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
				crew->marks[cell] = MARK_DEFINED;
			differs |= crew->marks[cell] ^ MARK_DEFINED;
			if (races)
				(loads ? read_cell : write_cell)(transfer, lane, crew, cell, own);
		}
	}
	return !differs;
}

/* Libraries read beyond their share on purpose, and ignore what they get. */
static void leave(const struct transfer *transfer, u64 lanes, u32 size)
{
	const u32 lane = __builtin_ctzll(lanes);
	struct culprit culprit;

	if (has(transfer->inst, LOADS)) {
		marks_originate(transfer, lanes,
				(struct origin){ .kind = BEYOND_LDS,
						 .address = transfer->address[lane],
						 .limit = size });
		return;
	}
	culprit = shadow_culprit(transfer->wave, transfer->inst, lane);
	if (!report_begin("LDS overrun", &culprit))
		return;
	report_deed(access_name(transfer->inst), transfer->inst->opcode->bytes);
	report_culprit(&culprit);
	report_text("\n  it is at offset %d, and the block's LDS has %u bytes",
		    (i32)transfer->address[lane], size);
	report_end();
}

/* A lock, as far as one can tell. */
static bool exchanges(const struct inst *inst)
{
	return inst->opcode->kind == KIND_ATOMIC && returns_data(inst) &&
	       (has(inst, TWO_DATA) || strstr(inst->name, "xchg") || strstr(inst->name, "swap"));
}

INLINE bool may_race(const struct crew *crew)
{
	return crew->group->wave_count > 1 && crew->exempt_phase != crew->phase;
}

INLINE void screen(const struct transfer *transfer, u64 lanes)
{
	const struct inst *inst = transfer->inst;
	struct crew *crew = transfer->wave->shadow->crew;
	const u32 size = crew->group->launch->packet.group_segment_size,
		  bytes = inst->opcode->bytes;
	const bool loads = has(inst, LOADS), clean = loads || !(lanes & shadow_stored(transfer));
	const u64 *address = transfer->address;
	/* A load may be wider than what is wanted of it. */
	const u32 limit =
		loads ? MIN(size, MAX_LDS_SIZE + 1 - bytes) : size + 1 - MIN(bytes, size + 1);
	u64 outside = lanes & LANES_WHERE(lane, transfer->wave->width, (u32)address[lane] >= limit);
	bool races, defined;

	if (outside)
		leave(transfer, outside, size);
	lanes &= ~outside;
	if (exchanges(inst))
		crew->exempt_phase = crew->phase;
	races = may_race(crew);
	crew->active |= !loads;
	if (!loads) {
		stamp_deferred(crew);
		crew->lds_written = true;
		crew->lds_defined &= clean;
		defined = visit_cells(transfer, lanes, false, clean && has(inst, STORES), races);
	} else if (races && crew->lds_written) {
		defined = visit_cells(transfer, lanes, true, false, true);
	} else {
		if (races) {
			u16 *deferred = defer(transfer->wave, inst, lanes);

			FOR_WAVE_LANES (lane, transfer->wave->width)
				deferred[lane] = address[lane];
		}
		defined = crew->lds_defined || visit_cells(transfer, lanes, true, false, false);
	}
	if (!defined || !clean)
		marks_move(transfer, lanes, crew->marks, 0, NULL);
}
CLONE_FOR_SIMD(screen, (const struct transfer *transfer, u64 lanes), (transfer, lanes))

void lds_screen(const struct transfer *transfer, u64 lanes)
{
	BEST(screen)(transfer, lanes);
}

/* A read of defined bytes in a phase that has not written only needs to be put on record. */
INLINE void step_read(struct wave *wave, const struct inst *inst)
{
	const struct crew *crew = wave->shadow->crew;
	const u32 size = crew->group->launch->packet.group_segment_size;
	const u32 starts[2] = { lds_offset(inst, 0), lds_offset(inst, 1) };
	const u32 end = MAX(starts[0], starts[1]) + inst->opcode->bytes;
	const u32 *offsets = wave->v[inst->src[0].reg];

	if (!wave_all_active(wave) || !crew->lds_defined || crew->lds_written || end > size ||
	    LANES_WHERE(lane, wave->width, offsets[lane] > size - end))
		return inst->slow_path(wave, inst);
	for (u32 part = 0; part <= has(inst, PAIR) && may_race(crew); part++) {
		u16 *deferred = defer(wave, inst, wave->lanes);

		FOR_WAVE_LANES (lane, wave->width)
			deferred[lane] = starts[part] + offsets[lane];
	}
	inst->unchecked(wave, inst);
}
CLONE_HANDLER(step_read)

inst_handler *lds_choose_step(const struct inst *inst)
{
	return has(inst, LOADS) && fast_path_applies(inst) ? BEST(step_read) : inst->slow_path;
}
