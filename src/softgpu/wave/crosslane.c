#include "crosslane.h"

#include "bvh.h"
#include "gws.h"
#include "image.h"
#include "integer.h"
#include "matrix.h"
#include "units.h"
#include "vreg.h"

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
	DPP_ROW_SHARE = 0x150,
	DPP_ROW_XMASK = 0x160,
};

enum {
	ROW_LANES = 16,
	/* An offset so far from the start of any row that it is never a lane. */
	NO_LANE = -100,
	UNKNOWN_CONTROL = -101
};

/* Returns the lane that four 2-bit selectors pick within a lane's quad. */
INLINE u32 quad_source(u32 selectors, u32 lane)
{
	return (lane & ~3u) | (selectors >> 2 * (lane % 4) & 3);
}

/* Returns the lane that a position in a row reads, counted from the start of that row. */
static int dpp_source(u32 control, int place)
{
	int count = control % ROW_LANES;

	if (control < DPP_ROW_SHL)
		return quad_source(control, place);
	switch (control - count) {
	case DPP_ROW_SHL:
		return place + count < ROW_LANES ? place + count : NO_LANE;
	case DPP_ROW_SHR:
		return place >= count ? place - count : NO_LANE;
	case DPP_ROW_ROR:
		return (place + ROW_LANES - count) % ROW_LANES;
	case DPP_ROW_SHARE:
		return count;
	case DPP_ROW_XMASK:
		return place ^ count;
	default:
		break;
	}
	switch (control) {
	case DPP_WAVE_SHL:
	case DPP_WAVE_ROL:
		return place + 1;
	case DPP_WAVE_SHR:
	case DPP_WAVE_ROR:
		return place - 1;
	case DPP_ROW_MIRROR:
		return place ^ 15;
	case DPP_ROW_HALF_MIRROR:
		return place ^ 7;
	case DPP_ROW_BCAST_15:
	case DPP_ROW_BCAST_31:
		return -1;
	default:
		return UNKNOWN_CONTROL;
	}
}

bool dpp_prepare(struct inst *inst)
{
	u32 control = inst->dpp_control;
	bool of_eight = inst->dpp == DPP_8;

	for (int place = 0; place < ROW_LANES; place++)
		inst->dpp_pattern.offsets[place] =
			of_eight ? (place & 8) | (int)(control >> 3 * (place % 8) & 7)
				 : dpp_source(control, place);
	inst->dpp_pattern.origin =
		LANES - (!of_eight && control == DPP_ROW_BCAST_31 ? 32 : ROW_LANES);
	inst->dpp_pattern.wraps = !of_eight && (control == DPP_WAVE_ROL || control == DPP_WAVE_ROR);
	return inst->dpp_pattern.offsets[0] != UNKNOWN_CONTROL;
}

/*
 * Gives each lane the value of its source lane, or 0 if that source is out of range or not
 * readable. Returns the mask of lanes whose source was valid.
 */
INLINE u64 shuffle(u32 *to, const u32 *from, const u32 *sources, u64 readable, u32 width)
{
	vreg valid;

	FOR_WAVE_LANES (lane, width) {
		u32 source = sources[lane], word = source & 32 ? readable >> 32 : readable;

		valid[lane] = source < LANES ? -(word >> source % 32 & 1) : 0;
	}
	vreg_permute(to, from, sources, valid, width);
	return vreg_signs(valid, width);
}

/* Expands DPP's bank mask (the low four bits) and row mask (the next four) to a lane mask. */
INLINE u64 enabled_lanes(u32 enables)
{
	u64 banks = 0, rows = 0;

	for (u32 i = 0; i < 4; i++) {
		banks |= flag(enables, i) * 0xfull << 4 * i;
		rows |= (u64)flag(enables, 4 + i) << ROW_LANES * i;
	}
	return banks * rows;
}

INLINE u64 readable_lanes(const struct wave *wave, const struct inst *inst)
{
	return inst->fetch_inactive ? wave->lanes : wave_exec(wave);
}

INLINE u64 apply(const struct wave *wave, const struct inst *inst, const u32 *from, u32 *to)
{
	const u32 range = inst->dpp_pattern.wraps ? LANES - 1 : UINT32_MAX;
	u64 valid = 0;
	vreg sources;

	for (u32 start = 0; start < LANES; start += ROW_LANES) {
		for (u32 place = 0; place < ROW_LANES; place++)
			(sources + start)[place] = ((start & inst->dpp_pattern.origin) +
						    inst->dpp_pattern.offsets[place]) &
						   range;
	}
	for (int half = 0; half <= inst->src[0].wide; half++)
		valid = shuffle(to + half * LANES, from + half * LANES, sources,
				readable_lanes(wave, inst), wave->width);
	return wave_exec(wave) & enabled_lanes(inst->dpp_masks) &
	       (inst->bound_ctrl ? ALL_LANES : valid);
}
CLONE_ALL(u64, return, apply,
	  (const struct wave *wave, const struct inst *inst, const u32 *from, u32 *to),
	  (wave, inst, from, to))

u64 dpp_apply(const struct wave *wave, const struct inst *inst, const u32 *from, u32 *to)
{
	return BEST(apply)(wave, inst, from, to);
}

static u32 value_in_lane(struct wave *wave, const struct operand *operand, u32 lane)
{
	if (operand->kind == OPERAND_VGPR)
		return wave_vector(wave, operand->reg, true, INDEXES_SOURCE_0)[lane];
	return wave_scalar(wave, operand, false);
}

static u32 chosen_lane(const struct wave *wave, const struct inst *inst)
{
	return wave_scalar(wave, &inst->src[1], false) % wave->width;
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

/*
 * M0 is added to the number of the source, of the destination, or of both, or has a half for each.
 */
static u32 relative_register(const struct wave *wave, const struct inst *inst, bool is_target)
{
	const u32 m0 = wave->s[REG_M0], reg = is_target ? inst->dst : inst->src[0].reg;

	switch (inst->id) {
	case OP_v_movrelsd_2_b32:
	case OP_v_swaprel_b32:
		return reg + field(m0 >> 16 * is_target, 9, 0);
	case OP_v_movreld_b32:
		return reg + m0 * is_target;
	case OP_v_movrels_b32:
		return reg + m0 * !is_target;
	case OP_v_movrelsd_b32:
		return reg + m0;
	default:
		return reg;
	}
}

static void swap_registers(struct wave *wave, const struct inst *inst)
{
	const u32 a = relative_register(wave, inst, true), b = relative_register(wave, inst, false);

	FOR_LANES_IN (lane, MAX(a, b) < FIRST_AGPR ? wave_exec(wave) : 0) {
		u32 saved = wave->v[a][lane];

		wave->v[a][lane] = wave->v[b][lane];
		wave->v[b][lane] = saved;
	}
}

static void swap_halves_of_registers(struct wave *wave, const struct inst *inst)
{
	const u32 a_shift = inst->dst_sel == SEL_WORD_1 ? 16 : 0;
	const u32 b_shift = inst->src[0].modifiers[0].sel == SEL_WORD_1 ? 16 : 0;
	u32 *a = wave->v[inst->dst], *b = wave->v[inst->src[0].reg];

	FOR_LANES_IN (lane, wave_exec(wave)) {
		const u32 difference = (u16)(a[lane] >> a_shift ^ b[lane] >> b_shift);

		a[lane] ^= difference << a_shift;
		b[lane] ^= difference << b_shift;
	}
}

/* The odd rows of the destination, of 16 or 32 lanes, change places with the source's even rows. */
static void swap_rows(struct wave *wave, const struct inst *inst)
{
	const u32 row = inst->id == OP_v_permlane16_swap_b32 ? 16 : 32;
	u32 *odd = wave->v[inst->dst], *even = wave->v[inst->src[0].reg];
	vreg moved;

	for (u32 lane = 0; lane < LANES; lane++)
		moved[lane] = (lane & row ? even : odd)[lane ^ row];
	FOR_LANES_IN (lane, wave_exec(wave))
		(lane & row ? odd : even)[lane] = moved[lane];
}

/* v_mqsad_u32_u8 has four registers of sums, each for a window that starts one byte later. */
static void sum_wide_differences(struct wave *wave, const struct inst *inst)
{
	const struct operand *a = &inst->src[0];

	FOR_LANES_IN (lane, wave_exec(wave)) {
		const u64 bytes = a->kind == OPERAND_VGPR
					  ? join(wave->v[a->reg][lane], wave->v[a->reg + 1][lane])
					  : wave_scalar(wave, a, true);
		const u32 reference = value_in_lane(wave, &inst->src[1], lane);
		u64 sums[4];

		for (u32 i = 0; i < 4; i++)
			sums[i] = masked_differences(bytes >> 8 * i, reference) +
				  wave->v[inst->src[2].reg + i][lane];
		for (u32 i = 0; i < 4; i++)
			wave->v[inst->dst + i][lane] =
				inst->clamp ? MIN(sums[i], UINT32_MAX) : sums[i];
	}
}

static void move_relative(struct wave *wave, const struct inst *inst)
{
	const u32 source = relative_register(wave, inst, false),
		  target = relative_register(wave, inst, true);
	vreg value;

	/* Out of range, a source is the first register and a result is lost (the ISA). */
	if (inst->src[0].kind == OPERAND_VGPR)
		vreg_copy(value, wave->v[source < FIRST_AGPR ? source : 0], wave->width);
	else
		vreg_fill(value, wave_scalar(wave, &inst->src[0], false), wave->width);
	if (target < FIRST_AGPR)
		vreg_merge(wave->v[target], value, UINT32_MAX, wave_exec(wave), wave->width);
}

/*
 * v_permlane16: two scalars hold a 4-bit source lane for each lane of a row. v_permlanex16 reads
 * from the neighbouring row. In their _var forms, a vector register holds the source lanes.
 */
INLINE void permute_rows(struct wave *wave, const struct inst *inst)
{
	u32 low = wave_scalar(wave, &inst->src[1], false),
	    high = wave_scalar(wave, &inst->src[2], false);
	u32 cross = inst->id == OP_v_permlanex16_b32 || inst->id == OP_v_permlanex16_var_b32
			    ? ROW_LANES
			    : 0;
	const u32 *places = inst->src[1].kind == OPERAND_VGPR ? wave->v[inst->src[1].reg] : NULL;
	vreg sources, result;
	u64 valid;

	FOR_WAVE_LANES (lane, wave->width) {
		u32 own = lane_numbers[lane];

		sources[lane] = ((own & -ROW_LANES) ^ cross) |
				((own & 8 ? high : low) >> 4 * (own & 7) & 15);
	}
	for (u32 lane = 0; places && lane < wave->width; lane++)
		sources[lane] = (sources[lane] & -ROW_LANES) | places[lane] % ROW_LANES;
	valid = shuffle(result, wave->v[inst->src[0].reg], sources, readable_lanes(wave, inst),
			wave->width);
	vreg_merge(wave->v[inst->dst], result, UINT32_MAX,
		   wave_exec(wave) & (inst->bound_ctrl ? ALL_LANES : valid), wave->width);
}
CLONE_HANDLER(permute_rows)

/* v_permlane64 swaps the halves of a wave64, and does nothing in a wave32. */
static void swap_halves(struct wave *wave, const struct inst *inst)
{
	vreg swapped;

	for (u32 lane = 0; lane < LANES; lane++)
		swapped[lane] = wave->v[inst->src[0].reg][lane ^ 32];
	if (wave->width == LANES)
		vreg_merge(wave->v[inst->dst], swapped, UINT32_MAX, wave_exec(wave), LANES);
}

/* An inactive source lane gives 0 (the ISA, DS_BPERMUTE_B32 and DS_SWIZZLE_B32). */
INLINE void gather(struct wave *wave, const struct inst *inst, u32 data, const vreg sources)
{
	vreg result;

	shuffle(result, wave->v[data], sources,
		inst->id == OP_ds_bpermute_fi_b32 ? wave->lanes : wave_exec(wave), wave->width);
	vreg_merge(wave->v[inst->dst], result, UINT32_MAX, wave_exec(wave), wave->width);
}

INLINE void address_lanes(const struct wave *wave, const struct inst *inst, vreg lanes)
{
	const u32 reach = bpermute_range(wave), offset = inst->offset;
	const u32 *addresses = wave->v[inst->src[0].reg];

	FOR_WAVE_LANES (lane, wave->width)
		lanes[lane] =
			((addresses[lane] + offset) / 4 & reach) | (lane_numbers[lane] & ~reach);
}

INLINE void pull_lanes(struct wave *wave, const struct inst *inst)
{
	vreg sources;

	address_lanes(wave, inst, sources);
	gather(wave, inst, inst->src[1].reg, sources);
}
CLONE_HANDLER(pull_lanes)

/* If several lanes write to the same lane, the highest wins. */
static void push_lanes(struct wave *wave, const struct inst *inst)
{
	vreg targets = { 0 }, received = { 0 };

	address_lanes(wave, inst, targets);
	FOR_LANES_IN (lane, wave_exec(wave))
		received[targets[lane]] = wave->v[inst->src[1].reg][lane];
	vreg_merge(wave->v[inst->dst], received, UINT32_MAX, wave_exec(wave), wave->width);
}

/* The patterns from 0xc000 up rotate each 32 lanes, or reorder them for a Fourier transform. */
static u32 rotated_source(u32 pattern, u32 lane)
{
	const u32 fixed = field(pattern, 4, 0), count = field(pattern, 9, 5);
	const u32 moved = flag(pattern, 13)
				  ? reverse_bits(lane) >> 27 >> count_ones(fixed)
				  : (flag(pattern, 10) ? lane - count : lane + count) & ~fixed;

	return (lane & (32 | fixed)) | moved % 32;
}

INLINE void swizzle_lanes(struct wave *wave, const struct inst *inst)
{
	u32 pattern = inst->offset;
	u32 keep = 32 | field(pattern, 4, 0), set = field(pattern, 9, 5);
	u32 invert = field(pattern, 14, 10);
	vreg sources;

	FOR_ALL_LANES (lane)
		sources[lane] = flag(pattern, 15) ? quad_source(pattern, lane)
						  : ((lane & keep) | set) ^ invert;
	for (u32 lane = 0; field(pattern, 15, 14) == 3 && lane < wave->width; lane++)
		sources[lane] = rotated_source(pattern, lane);
	gather(wave, inst, inst->src[0].reg, sources);
}
CLONE_HANDLER(swizzle_lanes)

inst_handler *crosslane_handler(const struct inst *inst)
{
	switch (inst->id) {
#define WAVE(name, traits, d, a, b, c, handler) \
	case OP_##name: \
		return handler;
#include "isa_rows.h"
	default:
		return NULL;
	}
}
