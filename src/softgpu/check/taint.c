/*
 * Tracks undefined values through vector instructions. A result that may be partly defined, as
 * after bits are packed or masked, counts as defined. So a fault may be missed, but none is made
 * up.
 */
#include "shadow.h"
#include "softgpu/wave/crosslane.h"
#include "softgpu/wave/element.h"
#include "softgpu/wave/vreg.h"

/* The lanes of a value that are undefined, and the mark of their origin. */
struct taint {
	u64 lanes;
	u16 mark;
};

/* How an instruction passes undefined values from its sources to its result. */
enum flow {
	/* The result is undefined if any source is. */
	FLOW_COMPUTES,
	/* The same, but the bits are only moved, which does not count as computing with them. */
	FLOW_MOVES,
	/* It moves the bits like FLOW_MOVES, and is a multiplication or a division. */
	FLOW_SCALES,
	/* The result is undefined only if all sources are. */
	FLOW_PACKS,
	/* The result is undefined if the condition or the chosen source is. */
	FLOW_SELECTS,
};

static struct taint either(struct taint a, struct taint b)
{
	return (struct taint){ a.lanes | b.lanes, a.lanes ? a.mark : b.mark };
}

static struct taint only(struct taint taint, u64 lanes)
{
	return (struct taint){ taint.lanes & lanes, taint.mark };
}

static struct taint computed(struct taint taint)
{
	taint.mark |= taint.mark >= MARK_FIRST_ORIGIN ? MARK_COMPUTED : 0;
	return taint;
}

static struct taint of_vector(const struct wave *wave, u32 reg)
{
	const struct undefined *undefined = &wave->shadow->undefined;

	return (struct taint){ undefined->lanes[reg], undefined->vector_marks[reg] };
}

static struct taint of_scalar(const struct wave *wave, u32 reg)
{
	const struct undefined *undefined = &wave->shadow->undefined;

	return (struct taint){ undefined->bits[reg] == UINT32_MAX ? ALL_LANES : 0,
			       undefined->scalar_marks[reg] };
}

static void set_vector(struct wave *wave, u32 reg, u64 written, struct taint taint)
{
	wave->shadow->undefined.lanes[reg] &= ~written;
	shadow_taint(wave, reg, taint.lanes & written, taint.mark);
}

static void set_mask(struct wave *wave, u32 reg, struct taint taint)
{
	struct undefined *undefined = &wave->shadow->undefined;

	for (u32 i = 0; i < wave->width / 32; i++) {
		undefined->bits[reg + i] = taint.lanes >> 32 * i;
		undefined->scalar_marks[reg + i] = taint.mark;
	}
}

static u32 indexed(struct wave *wave, u32 reg, u32 operand_bit)
{
	return (vreg *)wave_vector(wave, reg, true, operand_bit) - wave->v;
}

/* Returns the taint of a source operand. `half` chooses a register of a 64-bit operand. */
static struct taint of_source(struct wave *wave, const struct inst *inst, int index, u32 half)
{
	const struct operand *source = &inst->src[index];
	const struct undefined *undefined = &wave->shadow->undefined;
	const u32 reg = source->reg + (source->wide ? half : 0);

	if (source->kind == OPERAND_VGPR)
		return of_vector(wave, indexed(wave, reg, INDEXES_SOURCE_0 + index));
	if (source->kind != OPERAND_SGPR)
		return (struct taint){ 0 };
	if (source->type != TYPE_mask)
		return of_scalar(wave, reg);
	return (struct taint){
		load_pair(&undefined->bits[source->reg]) & wave->lanes,
		undefined->scalar_marks[source->reg + !undefined->bits[source->reg]]
	};
}

void taint_use(const struct wave *wave, const struct inst *inst, u32 lane, u16 mark,
	       const char *use)
{
	const struct location user = shadow_location(wave, inst, lane);

	origin_report(mark, use, &user);
}

void taint_check_exec(struct wave *wave, const struct inst *inst)
{
	struct undefined *undefined = &wave->shadow->undefined;
	u64 lanes = load_pair(&undefined->bits[REG_EXEC]) & wave->lanes;

	if (lanes)
		taint_use(wave, inst, __builtin_ctzll(lanes),
			  undefined->scalar_marks[REG_EXEC + !(u32)lanes], "decides a branch");
	store_pair(&undefined->bits[REG_EXEC], 0);
}

/*
 * An AND with a mask of the lowest bits extracts a field. With any other operand it may clear the
 * undefined part.
 */
static bool picks_field(const struct operand *operand)
{
	u32 bits = operand->constant;

	return operand->kind == OPERAND_CONSTANT && bits && bits < 1 << 24 && !(bits & (bits + 1));
}

static enum flow flow_of(const struct inst *inst)
{
	switch (inst->id) {
	case OP_v_cndmask_b32:
	case OP_v_cndmask_b16:
		return FLOW_SELECTS;
	case OP_v_and_b32:
		return picks_field(&inst->src[0]) ? FLOW_MOVES : FLOW_PACKS;
	case OP_v_or_b32:
	case OP_v_or3_b32:
	case OP_v_and_b16:
	case OP_v_or_b16:
	case OP_v_and_or_b32:
	case OP_v_lshl_or_b32:
	case OP_v_bfi_b32:
	case OP_v_bitop3_b16:
	case OP_v_bitop3_b32:
	case OP_v_cvt_pk_f16_f32:
	case OP_v_cvt_pk_bf16_f32:
	case OP_v_perm_b32:
	case OP_v_alignbit_b32:
	case OP_v_alignbyte_b32:
	case OP_v_pack_b32_f16:
	case OP_v_cvt_pkrtz_f16_f32:
	case OP_v_cvt_pk_u8_f32:
		return FLOW_PACKS;
	case OP_v_mov_b16:
	case OP_v_mov_b32:
	case OP_v_mov_b64:
	case OP_v_pk_mov_b32:
	case OP_v_accvgpr_mov_b32:
	case OP_v_accvgpr_read_b32:
	case OP_v_accvgpr_write_b32:
	case OP_v_bfe_u32:
	case OP_v_bfe_i32:
		return FLOW_MOVES;
	case OP_v_lshlrev_b16:
	case OP_v_lshrrev_b16:
	case OP_v_lshlrev_b32:
	case OP_v_lshrrev_b32:
	case OP_v_lshlrev_b64:
	case OP_v_lshrrev_b64:
		return shifts_whole_bytes(&inst->src[0]) ? FLOW_MOVES : FLOW_SCALES;
	default:
		return FLOW_COMPUTES;
	}
}

static void spread(u32 *to, u64 lanes)
{
	FOR_ALL_LANES (lane)
		to[lane] = -(u32)flag(lanes, lane);
}

/*
 * Moves the taint of the first source between lanes, as DPP moves its data. Returns the lanes that
 * are written.
 */
static u64 follow_dpp(struct wave *wave, const struct inst *inst, struct taint halves[2])
{
	vreg from[2], to[2] = { 0 };
	u64 written;

	spread(from[0], halves[0].lanes);
	spread(from[1], halves[1].lanes);
	written = dpp_apply(wave, inst, (u32 *)from, (u32 *)to);
	for (int half = 0; half < 2; half++)
		halves[half].lanes = vreg_signs(to[inst->src[0].wide ? half : 0], wave->width);
	return written;
}

/*
 * Works out the taint of the result. If a compiler needs only the lower half of a 64-bit integer
 * result, it may leave anything in the upper halves of the sources, so those do not taint it.
 */
static void combine(const struct wave *wave, const struct inst *inst, struct taint sources[3][2],
		    struct taint result[2])
{
	const enum flow flow = flow_of(inst);
	const bool by_halves =
		inst->opcode->dst_type == TYPE_u64 || inst->opcode->dst_type == TYPE_i64;

	if (flow == FLOW_SELECTS) {
		u64 second = wave_scalar(wave, &inst->src[2], true);

		result[0] = either(computed(sources[2][0]), either(only(sources[0][0], ~second),
								   only(sources[1][0], second)));
		return;
	}
	if (flow == FLOW_PACKS) {
		result[0] = sources[0][0];
		for (int i = 1; i < 3 && inst->src[i].kind != OPERAND_NONE; i++)
			result[0].lanes &= sources[i][0].lanes;
		return;
	}
	for (int i = 0; i < 3; i++) {
		result[0] = either(result[0], sources[i][0]);
		result[1] = either(result[1], sources[i][1]);
	}
	if (flow == FLOW_SCALES) {
		result[0] = computed(result[0]);
		result[1] = computed(result[1]);
	}
	if (flow != FLOW_COMPUTES && by_halves && inst->id != OP_v_mov_b64) {
		result[0].lanes = result[1].lanes &= result[0].lanes;
	} else if (flow == FLOW_COMPUTES) {
		result[1] = computed(either(result[0], result[1]));
		result[0] = by_halves ? computed(result[0]) : result[1];
	}
}

static void step_vector(struct wave *wave, const struct inst *inst)
{
	const enum type type = inst->opcode->dst_type;
	const u32 dst = indexed(wave, inst->dst, INDEXES_DESTINATION);
	struct taint sources[3][2], result[2] = { 0 };
	u64 written = wave_exec(wave), any = 0;

	for (int i = 0; i < 3; i++) {
		sources[i][0] = of_source(wave, inst, i, 0);
		sources[i][1] = inst->src[i].wide ? of_source(wave, inst, i, 1) : sources[i][0];
		any |= sources[i][0].lanes | sources[i][1].lanes;
	}
	if (inst->dpp && (any || of_vector(wave, dst).lanes))
		written = follow_dpp(wave, inst, sources[0]);
	if (any)
		combine(wave, inst, sources, result);
	if (type == TYPE_mask || has(inst, CARRIES))
		set_mask(wave, inst->mask_dst, only(result[0], written));
	if (inst->writes_exec) {
		set_mask(wave, REG_EXEC, only(result[0], written));
		taint_check_exec(wave, inst);
	}
	if (type == TYPE_mask)
		return;
	if (inst->dst_sel != SEL_DWORD && inst->dst_unused == UNUSED_PRESERVE)
		result[0].lanes &= of_vector(wave, dst).lanes;
	set_vector(wave, dst, written, result[0]);
	if (type_is_64_bit(type))
		set_vector(wave, dst + 1, written, result[1]);
}

static void define_registers(struct wave *wave, u32 first, u32 count, u64 lanes)
{
	for (u32 reg = first; reg < first + count; reg++)
		wave->shadow->undefined.lanes[reg] &= ~lanes;
}

/*
 * Follows a shuffle by running it on temporary registers that hold the lanes' taint in place of
 * data.
 */
static void follow_shuffle(struct wave *wave, const struct inst *inst, int data)
{
	struct taint taint = of_vector(wave, inst->src[data].reg), old = of_vector(wave, inst->dst);
	struct inst model = *inst;

	if (!taint.lanes && !old.lanes)
		return;
	model.src[data].reg = REG_TEMP + 1;
	model.dst = REG_TEMP + 2;
	spread(wave->v[model.src[data].reg], taint.lanes);
	spread(wave->v[model.dst], old.lanes);
	inst->unchecked(wave, &model);
	set_vector(wave, inst->dst, wave->lanes,
		   (struct taint){ vreg_signs(wave->v[model.dst], wave->width),
				   either(taint, old).mark });
}

static void read_lane(struct wave *wave, const struct inst *inst, u32 lane)
{
	struct taint taint = of_source(wave, inst, 0, 0);

	wave->shadow->undefined.bits[inst->dst] = -(u32)flag(taint.lanes, lane % wave->width);
	wave->shadow->undefined.scalar_marks[inst->dst] = taint.mark;
}

static void step_across_lanes(struct wave *wave, const struct inst *inst)
{
	const u64 exec = wave_exec(wave);
	const u32 m0 = wave->s[REG_M0];
	struct taint taint;

	switch (inst->id) {
	case OP_v_readfirstlane_b32:
		return read_lane(wave, inst, exec ? __builtin_ctzll(exec) : 0);
	case OP_v_readlane_b32:
		return read_lane(wave, inst, wave_scalar(wave, &inst->src[1], false));
	case OP_v_writelane_b32:
		return set_vector(wave, inst->dst,
				  1ull << wave_scalar(wave, &inst->src[1], false) % wave->width,
				  of_source(wave, inst, 0, 0));
	case OP_v_swap_b32:
		taint = of_vector(wave, inst->dst);
		set_vector(wave, inst->dst, exec, of_vector(wave, inst->src[0].reg));
		return set_vector(wave, inst->src[0].reg, exec, taint);
	case OP_v_swap_b16:
	case OP_v_permlane16_swap_b32:
	case OP_v_permlane32_swap_b32:
		define_registers(wave, inst->src[0].reg, 1, exec);
		return define_registers(wave, inst->dst, 1, exec);
	case OP_v_movrels_b32:
		return define_registers(wave, inst->dst, 1, exec);
	case OP_v_swaprel_b32:
		define_registers(wave, (inst->src[0].reg + field(m0, 9, 0)) % VECTOR_REGS, 1, exec);
		__attribute__((fallthrough));
	case OP_v_movrelsd_2_b32:
		return define_registers(wave, (inst->dst + field(m0, 25, 16)) % VECTOR_REGS, 1,
					exec);
	case OP_v_movreld_b32:
	case OP_v_movrelsd_b32:
		return define_registers(wave, (inst->dst + m0) % VECTOR_REGS, 1, exec);
	case OP_ds_permute_b32:
	case OP_ds_bpermute_b32:
	case OP_ds_bpermute_fi_b32:
		return follow_shuffle(wave, inst, 1);
	case OP_ds_swizzle_b32:
	case OP_v_permlane16_b32:
	case OP_v_permlanex16_b32:
	case OP_v_permlane16_var_b32:
	case OP_v_permlanex16_var_b32:
	case OP_v_permlane64_b32:
		return follow_shuffle(wave, inst, 0);
	case OP_image_bvh_dual_intersect_ray:
	case OP_image_bvh8_intersect_ray:
		return define_registers(wave, inst->dst, 10, exec);
	case OP_ds_bvh_stack_rtn_b32:
	case OP_ds_bvh_stack_push8_pop1_rtn_b32:
	case OP_ds_bvh_stack_push8_pop2_rtn_b64:
		return define_registers(wave, inst->dst,
					1 + (inst->id == OP_ds_bvh_stack_push8_pop2_rtn_b64), exec);
	case OP_image_gather4_lz:
	case OP_v_mqsad_u32_u8:
		return define_registers(wave, inst->dst, 4, exec);
	default:
		if (has(inst, LOADS))
			define_registers(wave, inst->dst, __builtin_popcount(inst->components),
					 exec);
	}
}

/*
 * Returns the taint of a memory instruction's address. A load from LDS or the stack is exempt: it
 * cannot fault, so a compiler may move it ahead of the test of its index.
 */
static struct taint of_address(struct wave *wave, const struct inst *inst)
{
	const u32 reg = inst->src[0].reg;

	if (inst->encoding == ENC_SMEM)
		return of_scalar(wave, inst->base);
	if (has(inst, ADDS_LANE | COUNTS_LANES))
		return (struct taint){ 0 };
	if (inst->encoding == ENC_DS || inst->space == SPACE_SCRATCH ||
	    inst->space == SPACE_BUFFER) {
		bool uses_register = inst->encoding == ENC_DS || inst->offset_in_vgpr;

		return only(of_vector(wave, reg),
			    uses_register && !has(inst, LOADS) ? ALL_LANES : 0);
	}
	return either(of_vector(wave, reg), inst->base == NO_BASE ? of_vector(wave, reg + 1)
								  : of_scalar(wave, inst->base));
}

/*
 * Checks the address, and marks what is loaded as defined. The check of the access itself runs
 * later, and marks the lanes that are not.
 */
static void step_memory(struct wave *wave, const struct inst *inst)
{
	const struct taint address = only(of_address(wave, inst), wave_exec(wave));
	const u32 dwords = DIV_ROUND_UP(inst->opcode->bytes, 4) * (has(inst, PAIR) ? 2 : 1);

	if (address.lanes)
		taint_use(wave, inst, __builtin_ctzll(address.lanes), address.mark,
			  "goes into an address");
	/* The data that some of these pass through the temporaries counts as defined. */
	define_registers(wave, REG_TEMP, TEMP_REGS, ALL_LANES);
	if (!returns_data(inst) || inst->to_lds)
		return;
	if (inst->encoding == ENC_SMEM) {
		memset(&wave->shadow->undefined.bits[inst->dst], 0, dwords * sizeof(u32));
		return;
	}
	FOR_LANES_IN (i, has(inst, BLOCK) ? wave->s[REG_M0] : 1)
		define_registers(wave, inst->dst + i, dwords, wave_exec(wave));
}

static u32 matrix_dwords(enum opcode_id id)
{
	static const u16 dwords[OP_COUNT] = {
#define MATRIX(name, layout, d, a, b, size, depth, blocks) \
	[OP_##name] = (size) * (size) * (blocks) * (#layout[0] == 'M' ? 32 : BITS_##d) / 32,
#include "softgpu/wave/isa_rows.h"
	};

	return dwords[id];
}

void taint_step(struct wave *wave, const struct inst *inst)
{
	switch (inst->opcode->kind) {
	case KIND_VECTOR:
		return inst->to_scalar ? taint_step_scalar(wave, inst) : step_vector(wave, inst);
	case KIND_CONVERT:
		return define_registers(wave, inst->dst, DIV_ROUND_UP(inst->opcode->bytes, 4),
					wave_exec(wave));
	case KIND_SCALAR:
		return taint_step_scalar(wave, inst);
	case KIND_WAVE:
		return step_across_lanes(wave, inst);
	case KIND_MATRIX:
		return define_registers(wave, inst->dst, matrix_dwords(inst->id) / wave->width,
					ALL_LANES);
	default:
		return step_memory(wave, inst);
	}
}
