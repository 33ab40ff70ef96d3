#include "decoder.h"

#include "opcodes.h"
#include "softgpu/machine.h"

/* The inline float constants: 0.5, 1, 2 and 4, each followed by its negative, and 1 / (2 pi). */
static const struct {
	u16 half;
	u32 single;
	u64 f64_bits;
} float_constants[] = {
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
		source->modifiers[0].sel = SEL_DWORD;
	}
	return inst->id != OP_COUNT;
}

/* RDNA 2 has NULL after M0, and later families have the two the other way round. */
u32 decode_scalar_register(const struct decoder *decoder, u32 code)
{
	u32 null = decoder->family >= FAMILY_RDNA3 ? REG_M0 : REG_M0 + 1;

	code %= SCALAR_REGS;
	if (code == null)
		return REG_NULL;
	return code == (null ^ 1) ? REG_M0 : code;
}

static u64 float_constant(u32 code, const struct operand *operand)
{
	u32 index = code - SRC_HALF;

	if (type_is_64_bit(operand->type))
		return float_constants[index].f64_bits;
	if (operand->type == TYPE_f16 || operand->type == TYPE_f16x2 ||
	    operand->modifiers[0].widen_half)
		return float_constants[index].half;
	return float_constants[index].single >>
	       (operand->type == TYPE_bf16 || operand->type == TYPE_bf16x2 ? 16 : 0);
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

/* Captures from gfx1100 and gfx1201 show where a dot product has an inline constant in both halves.
 */
static bool repeats_constants(const struct decoder *decoder, const struct operand *operand)
{
	return is_rdna(decoder->family) &&
	       (operand->type == TYPE_bf16x2 ||
		(operand->type == TYPE_f16x2 && decoder->inst->encoding == ENC_VOPD));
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
		if (operand->reg == REG_NULL)
			set_constant(operand, 0);
	} else if (code < SRC_MINUS_ONE) {
		set_constant(operand, code - SRC_ZERO);
	} else if (code <= SRC_MINUS_16) {
		set_constant(operand, ~(u64)(code - SRC_MINUS_ONE));
	} else if (code >= SRC_SHARED_BASE && code <= SRC_PRIVATE_LIMIT) {
		set_constant(operand, aperture_constant(code));
	} else if (code >= SRC_HALF && code <= SRC_ONE_OVER_TWO_PI) {
		set_constant(operand, float_constant(code, operand));
	} else if (code >= REG_VCCZ && code <= REG_SCC) {
		set_register(operand, OPERAND_STATUS, code);
	} else if (code == SRC_LITERAL && decoder->literal) {
		set_constant(operand,
			     literal_constant(decoder->words[decoder->literal], operand->type));
		inst->size = (decoder->literal + 1) * sizeof(u32);
	} else {
		inst->unsupported = "that kind of operand";
	}
	if ((code <= SRC_MINUS_16 || code >= SRC_HALF) && code != SRC_LITERAL &&
	    operand->kind == OPERAND_CONSTANT && repeats_constants(decoder, operand))
		operand->constant = (u16)operand->constant * 0x10001u;
}
