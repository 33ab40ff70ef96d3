/* Tells the encodings apart, and decodes the scalar ones. */
#include <stdio.h>

#include "decoder.h"
#include "opcodes.h"
#include "softgpu/machine.h"

/* The inline float constants: 0.5, 1, 2 and 4, each followed by its negative, and 1 / (2 pi). */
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

bool decode_opcode(struct decoder *decoder, enum encoding encoding, u32 number)
{
	const struct mnemonic *mnemonic = mnemonic_find(decoder->family, encoding, number);
	struct inst *inst = decoder->inst;

	inst->encoding = encoding;
	inst->name = mnemonic ? mnemonic->name : NULL;
	inst->id = mnemonic ? mnemonic->id : OP_COUNT;
	inst->opcode = &opcodes[inst->id];
	for (int i = 0; i < 3; i++) {
		struct operand *source = &inst->src[i];

		source->type = inst->opcode->src_types[i];
		source->wide = type_is_64_bit(source->type) || source->type == TYPE_mask;
		source->modifiers[0].part = PART_DWORD;
	}
	return inst->id != OP_COUNT;
}

/* RDNA has NULL after M0, and RDNA 3 has the two the other way round. */
u32 decode_scalar_register(const struct decoder *decoder, u32 code)
{
	u32 null = decoder->family == FAMILY_RDNA3 ? REG_M0 : REG_M0 + 1;

	code %= SCALAR_REGS;
	if (code == null)
		return REG_DISCARD;
	return code == (null ^ 1) ? REG_M0 : code;
}

static u64 real_constant(u32 code, const struct operand *operand)
{
	u32 index = code - SRC_HALF;

	if (type_is_64_bit(operand->type))
		return real_constants[index].twice;
	if (operand->type == TYPE_f16 || operand->type == TYPE_f16x2 ||
	    operand->modifiers[0].widen_half)
		return real_constants[index].half;
	return real_constants[index].single >> (operand->type == TYPE_bf16x2 ? 16 : 0);
}

static u64 aperture_constant(u32 code)
{
	u32 index = code - SRC_SHARED_BASE;

	return (index < 2 ? LDS_APERTURE : SCRATCH_APERTURE) + (index % 2 ? APERTURE_SIZE - 1 : 0);
}

/* A literal has 32 bits, which are the high half of an f64 and the low half of an integer. */
static u64 literal_constant(u32 literal, enum type type)
{
	if (type == TYPE_f64)
		return join(0, literal);
	return type == TYPE_i64 ? (u64)(i32)literal : literal;
}

void decode_operand(struct decoder *decoder, struct operand *operand, u32 code)
{
	struct inst *inst = decoder->inst;

	if (operand->type == TYPE_none)
		return;
	if (code >= SRC_VGPR) {
		set_register(operand, OPERAND_VGPR,
			     code - SRC_VGPR + (has(inst, FROM_AGPR) ? FIRST_AGPR : 0));
	} else if (code < SCALAR_REGS) {
		set_register(operand, OPERAND_SGPR, decode_scalar_register(decoder, code));
		if (operand->reg == REG_DISCARD)
			set_constant(operand, 0);
	} else if (code < SRC_MINUS_ONE) {
		set_constant(operand, code - SRC_ZERO);
	} else if (code <= SRC_MINUS_16) {
		set_constant(operand, ~(u64)(code - SRC_MINUS_ONE));
	} else if (code >= SRC_SHARED_BASE && code <= SRC_PRIVATE_LIMIT) {
		set_constant(operand, aperture_constant(code));
	} else if (code >= SRC_HALF && code <= SRC_ONE_OVER_TWO_PI) {
		set_constant(operand, real_constant(code, operand));
	} else if (code >= REG_VCCZ && code <= REG_SCC) {
		set_register(operand, OPERAND_STATUS, code);
	} else if (code == SRC_LITERAL && decoder->literal) {
		set_constant(operand,
			     literal_constant(decoder->words[decoder->literal], operand->type));
		inst->size = (decoder->literal + 1) * sizeof(u32);
	} else {
		inst->obstacle = "that kind of operand";
	}
}

static void decode_sop(struct decoder *decoder, enum encoding encoding, u32 number)
{
	u32 word = decoder->words[0], a = field(word, 7, 0), b = field(word, 15, 8);
	u32 immediate = field(word, 15, 0);
	struct inst *inst = decoder->inst;

	if (!decode_opcode(decoder, encoding, number))
		return;
	inst->dst = decode_scalar_register(decoder, field(word, 22, 16));
	if (encoding == ENC_SOP1)
		b = REG_EXEC;
	if (encoding == ENC_SOPK)
		a = has(inst, CONSTANT_A) ? SRC_LITERAL : field(word, 22, 16);

	/* A 16-bit source is an immediate. */
	if (type_is_16_bit(inst->src[0].type))
		set_constant(&inst->src[0], encoding == ENC_SOPP ? immediate : a);
	else
		decode_operand(decoder, &inst->src[0], a);
	if (type_is_16_bit(inst->src[1].type))
		set_constant(&inst->src[1], encoding == ENC_SOPK ? immediate : b);
	else
		decode_operand(decoder, &inst->src[1], b);
}

static void decode_scalar(struct decoder *decoder)
{
	u32 word = decoder->words[0], number = field(word, 29, 23);

	if (number == 0x7f)
		decode_sop(decoder, ENC_SOPP, field(word, 22, 16));
	else if (number == 0x7e)
		decode_sop(decoder, ENC_SOPC, field(word, 22, 16));
	else if (number == 0x7d)
		decode_sop(decoder, ENC_SOP1, field(word, 15, 8));
	else if (number >= 0x60)
		decode_sop(decoder, ENC_SOPK, number - 0x60);
	else
		decode_sop(decoder, ENC_SOP2, number);
}

/* Returns NULL if the family has no such encoding, or has it for graphics only. */
static decode_function *long_encoding(enum softgpu_family family, u32 word)
{
	bool rdna = is_rdna(family);

	switch (field(word, 29, 26)) {
	case 0x0:
		return rdna ? NULL : decode_smem;
	case 0x2:
		return family == FAMILY_RDNA3 ? decode_vopd : NULL;
	case 0x3:
		return rdna && !field(word, 25, 24) ? decode_vop3p : NULL;
	case 0x4:
		return rdna ? NULL : field(word, 25, 23) == 7 ? decode_vop3p : decode_vop3;
	case 0x5:
		return rdna ? decode_vop3 : NULL;
	case 0x6:
		return decode_ds;
	case 0x7:
		return decode_flat;
	case 0x8:
		return decode_mubuf;
	case 0xa:
		return decode_mtbuf;
	case 0xc:
		return decode_mimg;
	case 0xd:
		return rdna ? decode_smem : NULL;
	default:
		return NULL;
	}
}

u32 inst_decode(struct inst inst[static 2], enum softgpu_family family,
		const u32 words[static INST_WORDS])
{
	struct decoder decoder = { inst, family, words, 1 };
	decode_function *decode = flag(words[0], 31) ? decode_scalar : decode_short_vector;

	*inst = (struct inst){ .size = 4, .id = OP_COUNT, .opcode = &opcodes[OP_COUNT] };
	if (field(words[0], 31, 30) == 3) {
		decode = long_encoding(family, words[0]);
		decoder.literal = 0;
		inst->size = 8;
	}
	if (decode)
		decode(&decoder);
	if (!inst->name)
		set_constant(&inst->src[0], words[0]);
	return inst->name && inst->encoding == ENC_VOPD ? 2 : 1;
}

void inst_name(const struct inst *inst, char name[static INST_NAME_SIZE])
{
	static const char spaces[][8] = {
		[SPACE_FLAT] = "flat",
		[SPACE_SCRATCH] = "scratch",
		[SPACE_GLOBAL] = "global",
		[SPACE_BUFFER] = "buffer",
	};

	if (!inst->name)
		snprintf(name, INST_NAME_SIZE, "0x%08x", (u32)inst->src[0].constant);
	else if (inst->encoding == ENC_VMEM)
		snprintf(name, INST_NAME_SIZE, "%s_%s", spaces[inst->space], inst->name);
	else if (inst->encoding == ENC_VOPC && inst->writes_exec)
		snprintf(name, INST_NAME_SIZE, "v_cmpx_%s", inst->name + sizeof("v_cmp"));
	else
		snprintf(name, INST_NAME_SIZE, "%s", inst->name);
}
