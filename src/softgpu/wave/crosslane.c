#include "crosslane.h"

#include "gws.h"
#include "image.h"
#include "units.h"

/* The values of DPP_CTRL (the ISA, "Microcode Formats"). Some add a count from 1 to 15. */
enum {
	DPP_ROW_SHL = 0x100,
	DPP_ROW_SHR = 0x110,
	DPP_ROW_ROR = 0x120,
	DPP_WAVE_SHL = 0x130,
	DPP_WAVE_ROL = 0x134,
	DPP_WAVE_SHR = 0x138,
	DPP_WAVE_ROR = 0x13c,
	DPP_ROW_MIRROR = 0x140,
	DPP_ROW_HALF_MIRROR = 0x141,
	DPP_ROW_BCAST_15 = 0x142,
	DPP_ROW_BCAST_31 = 0x143,
	DPP_ROW_NEWBCAST = 0x150,
};

enum {
	ROW_LANES = 16,
	NO_LANE = -1,
	UNKNOWN_CONTROL = -2
};

/* The lane that four 2-bit selectors pick within a lane's quad. */
static u32 quad_source(u32 selectors, u32 lane)
{
	return (lane & ~3u) | (selectors >> 2 * (lane % 4) & 3);
}

static int dpp_source(u32 control, int lane)
{
	int count = control % ROW_LANES, place = lane % ROW_LANES, start = lane - place;

	if (control < DPP_ROW_SHL)
		return quad_source(control, lane);
	switch (control - count) {
	case DPP_ROW_SHL:
		return place + count < ROW_LANES ? lane + count : NO_LANE;
	case DPP_ROW_SHR:
		return place >= count ? lane - count : NO_LANE;
	case DPP_ROW_ROR:
		return start + (place + ROW_LANES - count) % ROW_LANES;
	case DPP_ROW_NEWBCAST:
		return start + count;
	default:
		break;
	}
	switch (control) {
	case DPP_WAVE_SHL:
		return lane + 1 < LANES ? lane + 1 : NO_LANE;
	case DPP_WAVE_ROL:
		return (lane + 1) % LANES;
	case DPP_WAVE_SHR:
		return lane ? lane - 1 : NO_LANE;
	case DPP_WAVE_ROR:
		return (lane + LANES - 1) % LANES;
	case DPP_ROW_MIRROR:
		return lane ^ 15;
	case DPP_ROW_HALF_MIRROR:
		return lane ^ 7;
	case DPP_ROW_BCAST_15:
		return start ? start - 1 : NO_LANE;
	case DPP_ROW_BCAST_31:
		return lane > 31 ? 31 : NO_LANE;
	default:
		return UNKNOWN_CONTROL;
	}
}

bool dpp_is_known(u32 control)
{
	return dpp_source(control, 0) != UNKNOWN_CONTROL;
}

u64 dpp_apply(const struct inst *inst, u64 exec, const u32 *from, u32 *to)
{
	u64 written = 0;

	for (int lane = 0; lane < LANES; lane++) {
		int source = dpp_source(inst->dpp_control, lane);
		bool valid = source >= 0 && flag(exec, source);
		/* Four bits enable the banks of each row, and the four above them the rows. */
		bool enabled = flag(inst->dpp_enables, lane / 4 % 4) &&
			       flag(inst->dpp_enables, 4 + lane / ROW_LANES);

		to[lane] = valid ? from[source] : 0;
		written |= (u64)(enabled && (valid || inst->dpp_zero_if_invalid)) << lane;
	}
	return written & exec;
}

static u32 value_in_lane(struct wave *wave, const struct operand *operand, u32 lane)
{
	if (operand->kind == OPERAND_VGPR)
		return wave_vector(wave, operand->reg, true, INDEXES_SOURCE_0)[lane];
	return wave_scalar(wave, operand, false);
}

static u32 chosen_lane(const struct wave *wave, const struct inst *inst)
{
	return wave_scalar(wave, &inst->src[1], false) % LANES;
}

static void read_first_lane(struct wave *wave, const struct inst *inst)
{
	u64 exec = wave_exec(wave);

	wave->s[inst->dst] = value_in_lane(wave, &inst->src[0], exec ? __builtin_ctzll(exec) : 0);
}

static void read_lane(struct wave *wave, const struct inst *inst)
{
	wave->s[inst->dst] = value_in_lane(wave, &inst->src[0], chosen_lane(wave, inst));
}

static void write_lane(struct wave *wave, const struct inst *inst)
{
	u32 *target = wave_vector(wave, inst->dst, true, INDEXES_DESTINATION);

	target[chosen_lane(wave, inst)] = wave_scalar(wave, &inst->src[0], false);
}

static void swap_registers(struct wave *wave, const struct inst *inst)
{
	u32 *a = wave->v[inst->dst], *b = wave->v[inst->src[0].reg];

	FOR_LANES_IN (lane, wave_exec(wave)) {
		u32 saved = a[lane];

		a[lane] = b[lane];
		b[lane] = saved;
	}
}

/* A lane that is switched off gives 0 (the ISA, DS_BPERMUTE_B32 and DS_SWIZZLE_B32). */
static void gather(struct wave *wave, const struct inst *inst, u32 data, const row sources)
{
	u64 exec = wave_exec(wave);
	row offered = { 0 };

	FOR_LANES_IN (lane, exec)
		offered[lane] = wave->v[data][lane];
	FOR_LANES_IN (lane, exec)
		wave->v[inst->dst][lane] = offered[sources[lane]];
}

static u32 addressed_lane(const struct wave *wave, const struct inst *inst, u32 lane)
{
	return (wave->v[inst->src[0].reg][lane] + inst->offset) / sizeof(u32) % LANES;
}

static void pull_lanes(struct wave *wave, const struct inst *inst)
{
	row sources;

	FOR_ALL_LANES (lane)
		sources[lane] = addressed_lane(wave, inst, lane);
	gather(wave, inst, inst->src[1].reg, sources);
}

/* Where several lanes aim at one, the highest wins. */
static void push_lanes(struct wave *wave, const struct inst *inst)
{
	row received = { 0 };

	FOR_LANES_IN (lane, wave_exec(wave))
		received[addressed_lane(wave, inst, lane)] = wave->v[inst->src[1].reg][lane];
	FOR_LANES_IN (lane, wave_exec(wave))
		wave->v[inst->dst][lane] = received[lane];
}

static void swizzle_lanes(struct wave *wave, const struct inst *inst)
{
	u32 pattern = inst->offset;
	u32 keep = 32 | field(pattern, 4, 0), set = field(pattern, 9, 5);
	u32 invert = field(pattern, 14, 10);
	row sources;

	if (field(pattern, 15, 14) == 3) {
		wave_lacks(wave, inst, "a rotation or FFT pattern");
		return;
	}
	FOR_ALL_LANES (lane)
		sources[lane] = flag(pattern, 15) ? quad_source(pattern, lane)
						  : ((lane & keep) | set) ^ invert;
	gather(wave, inst, inst->src[0].reg, sources);
}

inst_handler *crosslane_handler(const struct inst *inst)
{
	switch (inst->id) {
#define WAVE(encoding, number, name, traits, d, a, b, handler) \
	case OP_##name: \
		return handler;
#include "isa_rows.h"
	default:
		return NULL;
	}
}
