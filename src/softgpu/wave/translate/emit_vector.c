#include "emit_vector.h"

#include "emit_uniform.h"

/* The host's instruction for an operation, and its form for AVX-512 or a constant count. */
static const struct host_op {
	u16 mnemonic, other;
	bool has_immediate;
} host_ops[IR_OP_COUNT] = {
#define PLAIN_OP(op, name) [IR_##op] = { ZYDIS_MNEMONIC_##name }
#define SHIFT_OP(op, by_lane, by_constant) \
	[IR_##op] = { ZYDIS_MNEMONIC_##by_lane, ZYDIS_MNEMONIC_##by_constant }
#define IMMEDIATE_OP(op, name, with_avx512) \
	[IR_##op] = { ZYDIS_MNEMONIC_##name, ZYDIS_MNEMONIC_##with_avx512, true }
	PLAIN_OP(ADD, VPADDD),
	PLAIN_OP(SUB, VPSUBD),
	PLAIN_OP(MUL, VPMULLD),
	PLAIN_OP(AND, VANDPS),
	PLAIN_OP(OR, VORPS),
	PLAIN_OP(XOR, VXORPS),
	PLAIN_OP(AND_NOT, VANDNPS),
	SHIFT_OP(SHL, VPSLLVD, VPSLLD),
	SHIFT_OP(SHR, VPSRLVD, VPSRLD),
	SHIFT_OP(SAR, VPSRAVD, VPSRAD),
	PLAIN_OP(MIN, VPMINSD),
	PLAIN_OP(MAX, VPMAXSD),
	PLAIN_OP(MIN_UNSIGNED, VPMINUD),
	PLAIN_OP(MAX_UNSIGNED, VPMAXUD),
	PLAIN_OP(EQUAL, VPCMPEQD),
	PLAIN_OP(GREATER, VPCMPGTD),
	PLAIN_OP(AT_MOST, VPCMPUD),
	PLAIN_OP(REORDER, VPERMPS),
	PLAIN_OP(ZIP_LOW, VUNPCKLPS),
	PLAIN_OP(ZIP_HIGH, VUNPCKHPS),
	IMMEDIATE_OP(SHUFFLE, VSHUFPS, VSHUFPS),
	PLAIN_OP(SHUFFLE_BYTES, VPSHUFB),
	PLAIN_OP(MUL_64, VPMULDQ),
	PLAIN_OP(MUL_64_UNSIGNED, VPMULUDQ),
	PLAIN_OP(SHL_64, VPSLLVQ),
	PLAIN_OP(SHR_64, VPSRLVQ),
	IMMEDIATE_OP(SHL_16, VPSLLW, VPSLLW),
	IMMEDIATE_OP(SHR_16, VPSRLW, VPSRLW),
	IMMEDIATE_OP(SAR_16, VPSRAW, VPSRAW),
	PLAIN_OP(DOT_16, VPMADDWD),
	PLAIN_OP(ADD_F32, VADDPS),
	PLAIN_OP(ADD_F64, VADDPD),
	PLAIN_OP(SUB_F32, VSUBPS),
	PLAIN_OP(SUB_F64, VSUBPD),
	PLAIN_OP(MUL_F32, VMULPS),
	PLAIN_OP(MUL_F64, VMULPD),
	PLAIN_OP(DIV_F32, VDIVPS),
	PLAIN_OP(DIV_F64, VDIVPD),
	PLAIN_OP(SQRT_F32, VSQRTPS),
	PLAIN_OP(SQRT_F64, VSQRTPD),
	IMMEDIATE_OP(ROUND_F32, VROUNDPS, VRNDSCALEPS),
	IMMEDIATE_OP(ROUND_F64, VROUNDPD, VRNDSCALEPD),
	IMMEDIATE_OP(COMPARE_F32, VCMPPS, VCMPPS),
	IMMEDIATE_OP(COMPARE_F64, VCMPPD, VCMPPD),
	PLAIN_OP(I32_TO_F32, VCVTDQ2PS),
	PLAIN_OP(F32_TO_I32, VCVTTPS2DQ),
	PLAIN_OP(F32_TO_F64, VCVTPS2PD),
	PLAIN_OP(I32_TO_F64, VCVTDQ2PD),
	PLAIN_OP(F64_TO_F32, VCVTPD2PS),
	PLAIN_OP(F64_TO_I32, VCVTTPD2DQ),
};

/* VPCMPUD's predicate for "less or equal". */
enum {
	UNSIGNED_AT_MOST = 2
};

static bool has_avx512(const struct registers *registers)
{
	return registers->bytes == 64;
}

static struct x86_operand half_vector(const struct registers *registers, u32 number)
{
	return x86_vector(number, registers->bytes / 2);
}

/* Returns the result's register, for code that has read all operands when it first writes it. */
static struct x86_operand result_of(struct registers *registers, const struct node *node)
{
	for (int i = 0; i < 3; i++)
		release(registers, node->in[i]);
	return vector(registers, allocate(registers, node));
}

static struct x86_operand immediate_of(const struct node *node)
{
	return host_ops[node->op].has_immediate ? x86_immediate(node->immediate.bits) : NO_OPERAND;
}

static void emit_unary(struct registers *registers, const struct node *node, ZydisMnemonic mnemonic,
		       struct x86_operand immediate)
{
	const struct x86_operand from = vector(registers, in_register(registers, node->in[0]));

	EMIT_ANY(&registers->emitter->as, mnemonic, result_of(registers, node), from, immediate);
}

static void emit_binary(struct registers *registers, const struct node *node)
{
	const bool swaps = ir_commutes(node->op) && !is_in_register(registers, node->in[0]) &&
			   (is_in_register(registers, node->in[1]) || !node->in[1]->varying) &&
			   node->in[1]->op != IR_CONSTANT;
	const struct x86_operand first = vector(registers, in_register(registers, node->in[swaps]));
	const struct x86_operand second = in_place(registers, node->in[!swaps]);
	const struct x86_operand scratch = vector(registers, SCRATCH_VECTOR),
				 to = result_of(registers, node);
	const ZydisMnemonic mnemonic = host_ops[node->op].mnemonic;
	struct assembler *as = &registers->emitter->as;

	if (has_avx512(registers) && (leaves_mask(node) || node->op == IR_COMPARE_F64)) {
		EMIT_ANY(as, mnemonic, K1, first, second,
			 node->op == IR_AT_MOST ? x86_immediate(UNSIGNED_AT_MOST)
						: immediate_of(node));
		EMIT_ANY(as,
			 node->op == IR_COMPARE_F64 ? ZYDIS_MNEMONIC_VPMOVM2Q
						    : ZYDIS_MNEMONIC_VPMOVM2D,
			 to, K1);
	} else if (node->op == IR_AT_MOST) {
		EMIT(as, VPMINUD, scratch, first, second);
		EMIT(as, VPCMPEQD, to, first, scratch);
	} else {
		EMIT_ANY(as, mnemonic, to, first, second, immediate_of(node));
	}
}

static void emit_select(struct registers *registers, const struct node *node)
{
	const struct x86_operand condition =
		has_avx512(registers) ? NO_OPERAND
				      : vector(registers, in_register(registers, node->in[0]));
	const struct x86_operand otherwise = vector(registers, in_register(registers, node->in[2]));
	const struct x86_operand chosen = in_place(registers, node->in[1]);
	struct x86_operand to = result_of(registers, node);

	to.masked = has_avx512(registers);
	EMIT_ANY(&registers->emitter->as,
		 to.masked ? ZYDIS_MNEMONIC_VBLENDMPS : ZYDIS_MNEMONIC_VBLENDVPS, to, otherwise,
		 chosen, condition);
}

/* The host overwrites the addend or the first factor. Either way, the factors keep their order. */
static void emit_fma(struct registers *registers, const struct node *node)
{
	static const ZydisMnemonic forms[2][2] = {
		{ ZYDIS_MNEMONIC_VFMADD231PS, ZYDIS_MNEMONIC_VFMADD231PD },
		{ ZYDIS_MNEMONIC_VFMADD132PS, ZYDIS_MNEMONIC_VFMADD132PD }
	};
	const bool into_factor =
		is_used_later(registers, node->in[2]) && !is_used_later(registers, node->in[0]);
	const struct node *target = node->in[into_factor ? 0 : 2];
	const u32 other = in_register(registers, node->in[into_factor ? 2 : 0]);
	u32 number = in_register(registers, target);
	const struct x86_operand second = in_place(registers, node->in[1]);

	if (is_used_later(registers, target)) {
		const struct x86_operand from = vector(registers, number);

		number = allocate(registers, node);
		EMIT(&registers->emitter->as, VMOVAPS, vector(registers, number), from);
	} else {
		hand_over(registers, target, node);
	}
	EMIT_ANY(&registers->emitter->as, forms[into_factor][node->op == IR_FMA_F64],
		 vector(registers, number), vector(registers, other), second);
}

static void extract_upper_half(struct registers *registers, u32 number)
{
	EMIT_ANY(&registers->emitter->as,
		 has_avx512(registers) ? ZYDIS_MNEMONIC_VEXTRACTF64X4 : ZYDIS_MNEMONIC_VEXTRACTF128,
		 half_vector(registers, SCRATCH_VECTOR), vector(registers, number),
		 x86_immediate(1));
}

/* These conversions read half a vector. */
static void emit_widening(struct registers *registers, const struct node *node)
{
	const struct x86_operand scratch = half_vector(registers, SCRATCH_VECTOR);
	const u32 number = in_register(registers, node->in[0]);
	struct assembler *as = &registers->emitter->as;

	if (node->op != IR_F16_TO_F32) {
		if (node->immediate.bits)
			extract_upper_half(registers, number);
		EMIT_ANY(as, host_ops[node->op].mnemonic, result_of(registers, node),
			 node->immediate.bits ? scratch : half_vector(registers, number));
		return;
	}
	if (has_avx512(registers)) {
		EMIT(as, VPMOVDW, scratch, vector(registers, number));
	} else {
		extract_upper_half(registers, number);
		EMIT(as, VPACKUSDW, scratch, half_vector(registers, number), scratch);
	}
	EMIT(as, VCVTPH2PS, result_of(registers, node), scratch);
}

/* These conversions write half a vector. */
static void emit_narrowing(struct registers *registers, const struct node *node)
{
	const struct x86_operand scratch = half_vector(registers, SCRATCH_VECTOR);
	const struct x86_operand first = vector(registers, in_register(registers, node->in[0]));
	struct assembler *as = &registers->emitter->as;
	struct x86_operand to;

	if (node->op == IR_F32_TO_F16) {
		EMIT(as, VCVTPS2PH, scratch, first, x86_immediate(0));
		EMIT(as, VPMOVZXWD, result_of(registers, node), scratch);
		return;
	}
	EMIT_ANY(as, host_ops[node->op].mnemonic, scratch,
		 vector(registers, in_register(registers, node->in[1])));
	to = result_of(registers, node);
	EMIT_ANY(as, host_ops[node->op].mnemonic,
		 half_vector(registers, in_register(registers, node)), first);
	EMIT_ANY(as,
		 has_avx512(registers) ? ZYDIS_MNEMONIC_VINSERTF64X4 : ZYDIS_MNEMONIC_VINSERTF128,
		 to, to, scratch, x86_immediate(1));
}

static void emit_lane_bits(struct registers *registers, const struct node *node)
{
	struct emitter *emitter = registers->emitter;
	const struct x86_operand mask =
		x86_part(place_of(emitter, node->in[0]), 0, registers->bytes / 32);
	const struct x86_operand to = result_of(registers, node);
	struct assembler *as = &emitter->as;
	struct x86_operand bits;

	EMIT(as, RORX, R32(RAX), R32(LANE), x86_immediate(3));
	if (has_avx512(registers)) {
		EMIT(as, KMOVW, K1, x86_indexed(mask, RAX, 1));
		EMIT(as, VPMOVM2D, to, K1);
		return;
	}
	bits = x86_memory(DATA_POINTER, arena_constant(emitter->arena, lane_bits, 8),
			  registers->bytes);
	EMIT(as, VPBROADCASTB, to, x86_indexed(mask, RAX, 1));
	EMIT(as, VANDPS, to, to, bits);
	EMIT(as, VPCMPEQD, to, to, bits);
}

static void emit_permute(struct registers *registers, const struct node *node)
{
	struct emitter *emitter = registers->emitter;
	const u32 sources = in_register(registers, node->in[1]),
		  span = node->immediate.reach * emitter->ir->chunk_lanes;
	struct x86_operand from =
		x86_part(lanes_of(emitter, node->in[0]), node->immediate.chunk * registers->bytes,
			 registers->bytes);

	if (span < emitter->ir->width) {
		EMIT(&emitter->as, VMOVD, R32(RAX), x86_vector(sources, 16));
		EMIT(&emitter->as, AND, R32(RAX), x86_immediate(LANES - span));
		from = x86_indexed(from, RAX, sizeof(u32));
	}
	EMIT(&emitter->as, VPERMPS, result_of(registers, node), vector(registers, sources), from);
}

static void emit_broadcast(struct registers *registers, const struct node *node)
{
	struct emitter *emitter = registers->emitter;
	struct x86_operand from;

	if (node->op == IR_CHUNK_FIRST)
		from = x86_vector(in_register(registers, node->in[0]), 16);
	else if (node->in[0]->op == IR_CONSTANT)
		from = x86_memory(
			DATA_POINTER,
			arena_constant(emitter->arena,
				       (u32[]){ node->in[0]->ones, node->in[0]->ones >> 32 }, 2),
			sizeof(u64));
	else
		from = place_of(emitter, node->in[0]);
	EMIT_ANY(&emitter->as,
		 node->op == IR_CHUNK_FIRST ? ZYDIS_MNEMONIC_VBROADCASTSS
					    : ZYDIS_MNEMONIC_VBROADCASTSD,
		 result_of(registers, node), from);
}

void emit_vector(struct registers *registers, const struct node *node)
{
	const struct host_op *op = &host_ops[node->op];

	switch (node->op) {
	case IR_SELECT:
		return emit_select(registers, node);
	case IR_FMA_F32:
	case IR_FMA_F64:
		return emit_fma(registers, node);
	case IR_F16_TO_F32:
	case IR_F32_TO_F64:
	case IR_I32_TO_F64:
		return emit_widening(registers, node);
	case IR_F32_TO_F16:
	case IR_F64_TO_F32:
	case IR_F64_TO_I32:
		return emit_narrowing(registers, node);
	case IR_LANE_BITS:
		return emit_lane_bits(registers, node);
	case IR_PERMUTE:
		return emit_permute(registers, node);
	case IR_CHUNK_FIRST:
	case IR_BROADCAST_64:
		return emit_broadcast(registers, node);
	case IR_KEEP:
		return emit_unary(registers, node, ZYDIS_MNEMONIC_VMOVAPS, NO_OPERAND);
	default:
		break;
	}
	if (!node->in[1])
		emit_unary(registers, node,
			   op->has_immediate && has_avx512(registers) ? op->other : op->mnemonic,
			   immediate_of(node));
	else if (node->op >= IR_SHL && node->op <= IR_SAR && node->in[1]->op == IR_CONSTANT)
		emit_unary(registers, node, op->other, x86_immediate(node->in[1]->ones));
	else
		emit_binary(registers, node);
}
