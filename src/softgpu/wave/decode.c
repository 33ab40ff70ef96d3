/* Field positions are those of the ISA's chapter "Microcode Formats". */
#include "decode.h"

#include <stdio.h>

#include "softgpu/machine.h"

static const struct opcode opcodes[OP_COUNT] = {
#define ROW(encoding, number, name) { #name, PLAIN, KIND_LACKING, 0, TYPE_none, { TYPE_none } },
#define SCALAR(encoding, number, name, traits, d, a, b, ...) \
	{ #name, traits, KIND_SCALAR, 0, TYPE_##d, { TYPE_##a, TYPE_##b } },
#define VECTOR(encoding, number, name, traits, d, a, b, c, ...) \
	{ #name, traits, KIND_VECTOR, 0, TYPE_##d, { TYPE_##a, TYPE_##b, TYPE_##c } },
#define WAVE(encoding, number, name, traits, d, a, b, ...) \
	{ #name, traits, KIND_WAVE, 0, TYPE_##d, { TYPE_##a, TYPE_##b } },
#define MEMORY(encoding, number, name, traits, bytes) \
	{ #name, traits, KIND_MEMORY, bytes, TYPE_none, { TYPE_none } },
#define ATOMIC(encoding, number, name, traits, type, ...) \
	{ #name, traits, KIND_ATOMIC, sizeof(type), TYPE_none, { TYPE_none } },
#include "isa_rows.h"
};

/* Values of a source field that are not registers. */
enum {
	SRC_ZERO = 128,
	SRC_MINUS_ONE = 193,
	SRC_MINUS_16 = 208,
	SRC_SHARED_BASE = 235,
	SRC_PRIVATE_LIMIT = 238,
	SRC_HALF = 240,
	SRC_ONE_OVER_TWO_PI = 248,
	SRC_SDWA = 249,
	SRC_DPP = 250,
	SRC_LITERAL = 255,
	SRC_VGPR = 256,
};

/* Where VOP3's opcodes for the instructions of the short encodings begin. */
enum {
	VOP3_OF_VOP2 = 256,
	VOP3_OF_VOP1 = 320,
	VOP3_ONLY = 448
};

/* 0.5, 1, 2 and 4, each followed by its negative, and then 1 / (2 pi). */
static const struct {
	u16 half;
	u32 single;
	u64 twice;
} real_constants[] = {
	{ 0x3800, 0x3f000000, 0x3fe0000000000000 }, { 0xb800, 0xbf000000, 0xbfe0000000000000 },
	{ 0x3c00, 0x3f800000, 0x3ff0000000000000 }, { 0xbc00, 0xbf800000, 0xbff0000000000000 },
	{ 0x4000, 0x40000000, 0x4000000000000000 }, { 0xc000, 0xc0000000, 0xc000000000000000 },
	{ 0x4400, 0x40800000, 0x4010000000000000 }, { 0xc400, 0xc0800000, 0xc010000000000000 },
	{ 0x3118, 0x3e22f983, 0x3fc45f306dc9c882 },
};

static const struct modifiers unmodified = { .part = PART_DWORD };

struct words {
	u32 first;
	u32 second;
};

static enum opcode_id find_row(enum encoding encoding, u32 number)
{
	switch (encoding << 10 | number) {
#define ROW(encoding, number, name) \
	case ENC_##encoding << 10 | (number): \
		return OP_##name;
#include "isa_rows.h"
	default:
		return OP_COUNT;
	}
}

/* Whether there is an opcode whose operands are worth decoding. */
static bool look_up(struct inst *inst, enum encoding encoding, u32 number)
{
	inst->encoding = encoding;
	inst->id = find_row(encoding, number);
	inst->opcode = inst->id == OP_COUNT ? NULL : &opcodes[inst->id];
	return inst->opcode && inst->opcode->kind != KIND_LACKING;
}

/* One bit of the opcode turns v_cmp into v_cmpx; the class tests use another than the rest. */
static bool look_up_comparison(struct inst *inst, u32 number)
{
	u32 exec_bit = number < 32 ? 1 : 16;

	inst->writes_exec = number & exec_bit;
	return look_up(inst, ENC_VOPC, number & ~exec_bit);
}

static bool has(const struct inst *inst, u32 traits)
{
	return inst->opcode->traits & traits;
}

static void set_register(struct operand *operand, enum operand_kind kind, u32 reg)
{
	operand->kind = kind;
	operand->reg = reg;
}

static void set_constant(struct operand *operand, u64 value)
{
	operand->kind = OPERAND_CONSTANT;
	operand->constant = value;
}

static u64 real_constant(u32 code, enum type type)
{
	u32 index = code - SRC_HALF;

	if (type_is_64_bit(type))
		return real_constants[index].twice;
	return type == TYPE_f16 ? real_constants[index].half : real_constants[index].single;
}

static u64 aperture_constant(u32 code)
{
	u32 index = code - SRC_SHARED_BASE;

	return (index < 2 ? LDS_APERTURE : SCRATCH_APERTURE) + (index % 2 ? APERTURE_SIZE - 1 : 0);
}

/* A literal has 32 bits. They are the top of an f64, and the bottom of an integer. */
static u64 literal_constant(u32 literal, enum type type)
{
	if (type == TYPE_f64)
		return join(0, literal);
	return type == TYPE_i64 ? (u64)(i32)literal : literal;
}

/* The literal is NULL in encodings whose second word is taken. */
static void decode_operand(struct inst *inst, struct operand *operand, u32 code, const u32 *literal)
{
	if (operand->type == TYPE_none)
		return;
	if (code >= SRC_VGPR) {
		set_register(operand, OPERAND_VGPR,
			     code - SRC_VGPR + (has(inst, FROM_AGPR) ? FIRST_AGPR : 0));
	} else if (code < SCALAR_REGS) {
		set_register(operand, OPERAND_SGPR, code);
	} else if (code < SRC_MINUS_ONE) {
		set_constant(operand, code - SRC_ZERO);
	} else if (code <= SRC_MINUS_16) {
		set_constant(operand, ~(u64)(code - SRC_MINUS_ONE));
	} else if (code >= SRC_SHARED_BASE && code <= SRC_PRIVATE_LIMIT) {
		set_constant(operand, aperture_constant(code));
	} else if (code >= SRC_HALF && code <= SRC_ONE_OVER_TWO_PI) {
		set_constant(operand,
			     real_constant(code, operand->modifiers[0].widen_half ? TYPE_f16
										  : operand->type));
	} else if (code >= REG_VCCZ && code <= REG_SCC) {
		set_register(operand, OPERAND_STATUS, code);
	} else if (code == SRC_LITERAL && literal) {
		set_constant(operand, literal_constant(*literal, operand->type));
		inst->size = 8;
	} else {
		inst->obstacle = "that kind of operand";
	}
}

static void type_sources(struct inst *inst)
{
	for (int i = 0; i < 3; i++) {
		struct operand *source = &inst->src[i];

		source->type = inst->opcode->src_types[i];
		source->wide = type_is_64_bit(source->type) || source->type == TYPE_mask;
		source->modifiers[0] = unmodified;
	}
}

static void decode_sop(struct inst *inst, struct words words, enum encoding encoding, u32 number)
{
	u32 a = field(words.first, 7, 0), b = field(words.first, 15, 8);

	if (!look_up(inst, encoding, number))
		return;
	type_sources(inst);
	inst->dst = field(words.first, 22, 16);
	if (encoding == ENC_SOP1)
		b = REG_EXEC;
	if (encoding == ENC_SOPK)
		a = has(inst, CONSTANT_A) ? SRC_LITERAL : inst->dst;

	/* A 16-bit source is an immediate. */
	if (type_is_16_bit(inst->src[0].type))
		set_constant(&inst->src[0], field(words.first, 15, 0));
	else
		decode_operand(inst, &inst->src[0], a, &words.second);
	if (type_is_16_bit(inst->src[1].type))
		set_constant(&inst->src[1], encoding == ENC_SOPK ? field(words.first, 15, 0) : b);
	else
		decode_operand(inst, &inst->src[1], b, &words.second);
}

static void decode_smem(struct inst *inst, struct words words)
{
	bool immediate = flag(words.first, 17);

	if (!look_up(inst, ENC_SMEM, field(words.first, 25, 18)))
		return;
	inst->dst = field(words.first, 12, 6);
	inst->base = 2 * field(words.first, 5, 0);
	inst->offset = immediate ? signed_field(words.second, 20, 0) : 0;
	if (flag(words.first, 14))
		set_register(&inst->scalar_offset, OPERAND_SGPR, field(words.second, 31, 25));
	else if (!immediate)
		set_register(&inst->scalar_offset, OPERAND_SGPR, field(words.second, 6, 0));
}

/* What all the vector ALU's encodings start from. */
static void begin_vector(struct inst *inst, u32 dst)
{
	type_sources(inst);
	inst->dst = dst + (has(inst, TO_AGPR) ? FIRST_AGPR : 0);
	inst->mask_dst = REG_VCC;
	inst->dst_part = PART_DWORD;
	if (has(inst, TO_SGPR))
		inst->dst %= SCALAR_REGS;
	for (int i = 0; i < 3 && has(inst, PACKED); i++) {
		inst->src[i].wide = !type_is_16_bit(inst->src[i].type);
		inst->src[i].modifiers[1].part = PART_WORD_1;
	}
}

static void write_half(struct inst *inst, bool high)
{
	inst->dst_part = high ? PART_WORD_1 : PART_WORD_0;
	inst->dst_rest = REST_PRESERVED;
}

static void decode_sdwa(struct inst *inst, u32 word, u32 codes[2])
{
	codes[0] = SRC_VGPR + field(word, 7, 0);
	for (int i = 0; i < 2; i++) {
		u32 bits = field(word, 23 + 8 * i, 16 + 8 * i);

		inst->src[i].modifiers[0] = (struct modifiers){
			.part = field(bits, 2, 0),
			.sign_extend = flag(bits, 3),
			.neg = flag(bits, 4),
			.abs = flag(bits, 5),
		};
		if (flag(bits, 7))
			codes[i] -= SRC_VGPR;
		if (field(bits, 2, 0) > PART_DWORD || inst->src[i].wide || has(inst, PACKED))
			inst->obstacle = "that SDWA selection";
	}
	if (inst->encoding == ENC_VOPC) {
		if (flag(word, 15))
			inst->mask_dst = field(word, 14, 8);
		return;
	}
	inst->dst_part = field(word, 10, 8);
	inst->dst_rest = field(word, 12, 11);
	inst->clamp = flag(word, 13);
	inst->output_scale = field(word, 15, 14);
	if (inst->dst_part > PART_DWORD || inst->dst_rest > REST_PRESERVED)
		inst->obstacle = "that SDWA selection";
}

static void decode_dpp(struct inst *inst, u32 word, u32 codes[2])
{
	codes[0] = SRC_VGPR + field(word, 7, 0);
	inst->dpp = true;
	inst->dpp_control = field(word, 16, 8);
	inst->dpp_zero_if_invalid = flag(word, 19);
	inst->dpp_enables = field(word, 31, 24);
	for (int i = 0; i < 2; i++) {
		inst->src[i].modifiers[0].neg = flag(word, 20 + 2 * i);
		inst->src[i].modifiers[0].abs = flag(word, 21 + 2 * i);
	}
}

/* VOP1, VOP2 and VOPC. The caller has looked up the opcode. */
static void decode_short_vector(struct inst *inst, struct words words)
{
	u32 dst = field(words.first, 24, 17);
	u32 codes[3] = { field(words.first, 8, 0), SRC_VGPR + field(words.first, 16, 9), REG_VCC };
	const u32 *literal = &words.second;

	begin_vector(inst, dst);
	if (codes[0] == SRC_SDWA || codes[0] == SRC_DPP) {
		(codes[0] == SRC_SDWA ? decode_sdwa : decode_dpp)(inst, words.second, codes);
		literal = NULL;
		inst->size = 8;
		if (inst->opcode->kind == KIND_WAVE)
			inst->obstacle = "SDWA or DPP";
	}
	if (has(inst, ACCUMULATES))
		codes[2] = SRC_VGPR + dst;
	if (has(inst, CONSTANT_C))
		codes[2] = SRC_LITERAL;
	if (has(inst, CONSTANT_B)) {
		codes[2] = codes[1];
		codes[1] = SRC_LITERAL;
	}
	for (int i = 0; i < 3; i++)
		decode_operand(inst, &inst->src[i], codes[i], literal);
}

static void decode_long_sources(struct inst *inst, u32 word)
{
	for (int i = 0; i < 3; i++) {
		bool is_dst = i == 2 && has(inst, ACCUMULATES);

		decode_operand(inst, &inst->src[i],
			       is_dst ? SRC_VGPR + (u32)inst->dst : field(word, 9 * i + 8, 9 * i),
			       NULL);
	}
}

static bool look_up_vop3(struct inst *inst, u32 number)
{
	if (number >= VOP3_ONLY)
		return look_up(inst, ENC_VOP3, number);
	if (number >= VOP3_OF_VOP1)
		return look_up(inst, ENC_VOP1, number - VOP3_OF_VOP1);
	if (number >= VOP3_OF_VOP2)
		return look_up(inst, ENC_VOP2, number - VOP3_OF_VOP2);
	return look_up_comparison(inst, number);
}

static void decode_vop3(struct inst *inst, struct words words)
{
	u32 abs = field(words.first, 10, 8), select = field(words.first, 14, 11);

	if (!look_up_vop3(inst, field(words.first, 25, 16)))
		return;
	begin_vector(inst, field(words.first, 7, 0));
	inst->clamp = flag(words.first, 15);
	inst->output_scale = field(words.second, 28, 27);
	if (inst->opcode->dst_type == TYPE_mask)
		inst->mask_dst = field(words.first, 6, 0);
	if (has(inst, CARRIES)) {
		inst->mask_dst = field(words.first, 14, 8);
		abs = 0;
		select = 0;
	}
	for (int i = 0; i < 3; i++) {
		inst->src[i].modifiers[0].abs = flag(abs, i);
		inst->src[i].modifiers[0].neg = flag(words.second, 29 + i);
		if (flag(select, i) && type_is_16_bit(inst->src[i].type))
			inst->src[i].modifiers[0].part = PART_WORD_1;
	}
	if (has(inst, HALVES) && type_is_16_bit(inst->opcode->dst_type))
		write_half(inst, flag(select, 3));
	if (select && !has(inst, HALVES))
		inst->obstacle = "op_sel";
	decode_long_sources(inst, words.second);
}

static struct modifiers packed_modifiers(const struct operand *source, bool high, bool neg)
{
	enum part upper = source->wide ? PART_NEXT_DWORD : PART_WORD_1;

	return (struct modifiers){ .part = high ? upper : PART_DWORD, .neg = neg };
}

static void decode_vop3p(struct inst *inst, struct words words)
{
	u32 select = field(words.first, 13, 11);
	u32 select_high = field(words.second, 28, 27) | flag(words.first, 14) << 2;
	u32 neg = field(words.second, 31, 29), neg_high = field(words.first, 10, 8);

	if (!look_up(inst, ENC_VOP3P, field(words.first, 22, 16)))
		return;
	begin_vector(inst, field(words.first, 7, 0));
	inst->clamp = flag(words.first, 15);
	/* This one takes its upper result from the second source, as OP_SEL directs. */
	if (inst->id == OP_v_pk_mov_b32)
		select_high = select;

	for (int i = 0; i < 3; i++) {
		struct operand *source = &inst->src[i];

		if (has(inst, PACKED)) {
			source->modifiers[0] =
				packed_modifiers(source, flag(select, i), flag(neg, i));
			source->modifiers[1] =
				packed_modifiers(source, flag(select_high, i), flag(neg_high, i));
		} else if (has(inst, MIXED)) {
			source->modifiers[0] = packed_modifiers(
				source, flag(select & select_high, i), flag(neg, i));
			source->modifiers[0].widen_half = flag(select_high, i);
			source->modifiers[0].abs = flag(neg_high, i);
		} else if (!has(inst, FROM_AGPR | TO_AGPR) &&
			   (select || neg || neg_high || field(select_high, 1, 0) != 3)) {
			inst->obstacle = "op_sel or neg";
		}
	}
	if (has(inst, LOW_HALF | HIGH_HALF))
		write_half(inst, has(inst, HIGH_HALF));
	decode_long_sources(inst, words.second);
}

static void decode_ds(struct inst *inst, struct words words)
{
	u32 file = flag(words.first, 25) ? FIRST_AGPR : 0;

	if (!look_up(inst, ENC_DS, field(words.first, 24, 17)))
		return;
	inst->offset = field(words.first, 15, 0);
	inst->dst = file + field(words.second, 31, 24);
	set_register(&inst->src[0], OPERAND_VGPR,
		     (has(inst, GLOBAL) ? file : 0) + field(words.second, 7, 0));
	set_register(&inst->src[1], OPERAND_VGPR, file + field(words.second, 15, 8));
	set_register(&inst->src[2], OPERAND_VGPR, file + field(words.second, 23, 16));
	if (flag(words.first, 16) && !has(inst, GLOBAL))
		inst->obstacle = "gds";
}

/* What FLAT and MUBUF have in the same places. */
static void decode_vector_memory(struct inst *inst, struct words words, u32 dst)
{
	u32 file = flag(words.second, 23) ? FIRST_AGPR : 0;
	u32 data = file + field(words.second, 15, 8);

	inst->dst = file + dst;
	set_register(&inst->src[0], OPERAND_VGPR, field(words.second, 7, 0));
	set_register(&inst->src[1], OPERAND_VGPR, data);
	set_register(&inst->src[2], OPERAND_VGPR, data + inst->opcode->bytes / sizeof(u32));
}

static void decode_flat(struct inst *inst, struct words words)
{
	inst->space = field(words.first, 15, 14);
	if (inst->space == SPACE_BUFFER || !look_up(inst, ENC_VMEM, field(words.first, 24, 18)))
		return;
	decode_vector_memory(inst, words, field(words.second, 31, 24));
	inst->coherent = flag(words.first, 16);
	if (inst->space == SPACE_FLAT) {
		inst->offset = field(words.first, 11, 0);
		inst->base = NO_BASE;
	} else {
		inst->offset = signed_field(words.first, 12, 0);
		inst->base = field(words.second, 22, 16);
	}
	if (flag(words.first, 13))
		inst->obstacle = "lds";
}

static void decode_mubuf(struct inst *inst, struct words words)
{
	u32 number = field(words.first, 24, 18);

	inst->space = SPACE_BUFFER;
	if (!look_up(inst, find_row(ENC_MUBUF, number) == OP_COUNT ? ENC_VMEM : ENC_MUBUF, number))
		return;
	decode_vector_memory(inst, words, field(words.second, 15, 8));
	inst->offset = field(words.first, 11, 0);
	inst->offset_in_vgpr = flag(words.first, 12);
	inst->indexed = flag(words.first, 13);
	inst->coherent = flag(words.first, 14);
	inst->base = 4 * field(words.second, 20, 16);
	/* The formatted opcodes come in fours, for one component and up. */
	inst->components = (2 << number % 4) - 1;
	inst->scalar_offset.type = TYPE_u32;
	decode_operand(inst, &inst->scalar_offset, field(words.second, 31, 24), NULL);
	if (flag(words.first, 16))
		inst->obstacle = "lds";
}

static void decode_mimg(struct inst *inst, struct words words)
{
	if (!look_up(inst, ENC_MIMG, field(words.first, 24, 18)))
		return;
	inst->dst = (flag(words.first, 16) ? FIRST_AGPR : 0) + field(words.second, 15, 8);
	set_register(&inst->src[0], OPERAND_VGPR, field(words.second, 7, 0));
	inst->base = 4 * field(words.second, 20, 16);
	inst->sampler = 4 * field(words.second, 25, 21);
	inst->components = field(words.first, 11, 8);
	inst->unnormalized = flag(words.first, 12);
	inst->layered = flag(words.first, 14);
	if (flag(words.first, 15) || flag(words.first, 17) || flag(words.second, 31))
		inst->obstacle = "a16, d16 or lwe";
}

static void decode_vector(struct inst *inst, struct words words)
{
	u32 number = field(words.first, 30, 25);
	bool found;

	if (number == 0x3f)
		found = look_up(inst, ENC_VOP1, field(words.first, 16, 9));
	else if (number == 0x3e)
		found = look_up_comparison(inst, field(words.first, 24, 17));
	else
		found = look_up(inst, ENC_VOP2, number);
	if (found)
		decode_short_vector(inst, words);
}

static void decode_scalar(struct inst *inst, struct words words)
{
	u32 number = field(words.first, 29, 23);

	if (number == 0x7f)
		decode_sop(inst, words, ENC_SOPP, field(words.first, 22, 16));
	else if (number == 0x7e)
		decode_sop(inst, words, ENC_SOPC, field(words.first, 22, 16));
	else if (number == 0x7d)
		decode_sop(inst, words, ENC_SOP1, field(words.first, 15, 8));
	else if (number >= 0x60)
		decode_sop(inst, words, ENC_SOPK, number - 0x60);
	else
		decode_sop(inst, words, ENC_SOP2, number);
}

static void decode_two_words(struct inst *inst, struct words words)
{
	inst->size = 8;
	switch (field(words.first, 29, 26)) {
	case 0x0:
		decode_smem(inst, words);
		break;
	case 0x4:
		(field(words.first, 25, 23) == 7 ? decode_vop3p : decode_vop3)(inst, words);
		break;
	case 0x6:
		decode_ds(inst, words);
		break;
	case 0x7:
		decode_flat(inst, words);
		break;
	case 0x8:
		decode_mubuf(inst, words);
		break;
	case 0xa:
		look_up(inst, ENC_MTBUF, field(words.first, 18, 15));
		break;
	case 0xc:
		decode_mimg(inst, words);
		break;
	default:
		break;
	}
}

void inst_decode(struct inst *inst, u32 first, u32 second)
{
	const struct words words = { first, second };

	*inst = (struct inst){ .size = 4 };
	if (!flag(first, 31))
		decode_vector(inst, words);
	else if (!flag(first, 30))
		decode_scalar(inst, words);
	else
		decode_two_words(inst, words);
	if (!inst->opcode)
		set_constant(&inst->src[0], first);
}

void inst_name(const struct inst *inst, char name[static INST_NAME_SIZE])
{
	static const char spaces[][8] = {
		[SPACE_FLAT] = "flat",
		[SPACE_SCRATCH] = "scratch",
		[SPACE_GLOBAL] = "global",
		[SPACE_BUFFER] = "buffer",
	};

	if (!inst->opcode)
		snprintf(name, INST_NAME_SIZE, "0x%08x", (u32)inst->src[0].constant);
	else if (inst->encoding == ENC_VMEM)
		snprintf(name, INST_NAME_SIZE, "%s_%s", spaces[inst->space], inst->opcode->name);
	else if (inst->encoding == ENC_VOPC && inst->writes_exec)
		snprintf(name, INST_NAME_SIZE, "v_cmpx_%s", inst->opcode->name + sizeof("v_cmp"));
	else
		snprintf(name, INST_NAME_SIZE, "%s", inst->opcode->name);
}
