/* The encodings of the vector ALU. */
#include <string.h>

#include "decoder.h"
#include "opcodes.h"

/* Where VOP3's opcodes for the instructions of the short encodings begin. */
enum {
	VOP3_OF_VOP2 = 256,
	VOP3_OF_VOP1_CDNA = 320,
	VOP3_OF_VOP1_RDNA = 384,
	/* RDNA 4's v_s_exp_f32 is the first of ten whose result is a scalar. */
	VOP3_TO_SCALAR = 640
};

/* From RDNA 3 on, in the short encodings this bit of a 16-bit operand's register picks the upper
 * half. */
enum {
	UPPER_HALF = 128
};

/* A v_cmpx lies a fixed distance above its v_cmp; CDNA's class tests have one of their own. */
static bool decode_comparison(struct decoder *decoder, u32 number)
{
	u32 distance = decoder->family >= FAMILY_RDNA3 ? 128 : 16;

	if (!is_rdna(decoder->family) && number < 32)
		distance = 1;
	decoder->inst->writes_exec =
		number >= distance && !mnemonic_find(decoder->family, ENC_VOPC, number);
	return decode_opcode(decoder, ENC_VOPC, number - decoder->inst->writes_exec * distance);
}

/* Sets the destination and the defaults that all vector encodings share. */
static void begin(struct decoder *decoder, u32 dst)
{
	struct inst *inst = decoder->inst;

	inst->dst = dst + (has(inst, TO_AGPR) ? FIRST_AGPR : 0);
	inst->mask_dst = REG_VCC;
	inst->dst_sel = SEL_DWORD;
	if (has(inst, TO_SGPR) || inst->to_scalar)
		inst->dst = decode_scalar_register(decoder, dst);
	for (int i = 0; i < 3; i++) {
		inst->src[i].modifiers[1].sel = SEL_WORD_1;
		if (has(inst, PACKED))
			inst->src[i].wide = !type_is_16_bit(inst->src[i].type);
	}
}

static void write_half(struct inst *inst, bool high)
{
	inst->dst_sel = high ? SEL_WORD_1 : SEL_WORD_0;
	inst->dst_unused = UNUSED_PRESERVE;
}

/* On CDNA, the older 16-bit instructions clear the upper half of their result instead. */
static bool keeps_other_half(const struct decoder *decoder)
{
	const struct inst *inst = decoder->inst;

	return type_is_16_bit(inst->opcode->dst_type) && !has(inst, PACKED) &&
	       (is_rdna(decoder->family) || has(inst, OP_SEL));
}

void decode_vector_sources(struct decoder *decoder, u32 codes[3], u32 dst_code)
{
	struct inst *inst = decoder->inst;

	if (has(inst, ACCUMULATES)) {
		codes[2] = dst_code;
		if (inst->dst_sel == SEL_WORD_1 && decoder->family >= FAMILY_RDNA3)
			inst->src[2].modifiers[0].sel = SEL_WORD_1;
	}
	if (has(inst, LITERAL_C))
		codes[2] = SRC_LITERAL;
	if (has(inst, LITERAL_B)) {
		codes[2] = codes[1];
		codes[1] = SRC_LITERAL;
		inst->src[2].modifiers[0] = inst->src[1].modifiers[0];
		inst->src[1].modifiers[0].sel = SEL_DWORD;
	}
	for (int i = 0; i < 3; i++)
		decode_operand(decoder, &inst->src[i], codes[i]);
}

static void finish(struct decoder *decoder, u32 codes[3])
{
	struct inst *inst = decoder->inst;

	decode_vector_sources(decoder, codes, SRC_VGPR + inst->dst);
	/* On RDNA, v_cmpx writes nothing but EXEC. */
	if (inst->writes_exec && is_rdna(decoder->family))
		inst->mask_dst = REG_EXEC;
	if (inst->dpp && inst->opcode->kind != KIND_VECTOR)
		inst->unsupported = "DPP";
}

/* Reads the SDWA or DPP word, which takes the place of a literal and names the first source. */
static u32 take_extension(struct decoder *decoder, u32 codes[3])
{
	u32 word = decoder->words[decoder->inst->size / sizeof(u32)];

	decoder->inst->size += sizeof(u32);
	decoder->literal = 0;
	codes[0] = SRC_VGPR + field(word, 7, 0);
	return word;
}

static void decode_sdwa(struct decoder *decoder, u32 codes[3])
{
	u32 word = take_extension(decoder, codes);
	struct inst *inst = decoder->inst;

	if (inst->opcode->kind == KIND_WAVE)
		inst->unsupported = "SDWA";
	for (int i = 0; i < 2; i++) {
		u32 bits = field(word, 23 + 8 * i, 16 + 8 * i);

		inst->src[i].modifiers[0] = (struct modifiers){
			.sel = field(bits, 2, 0),
			.sign_extend = flag(bits, 3),
			.neg = flag(bits, 4),
			.abs = flag(bits, 5),
		};
		if (flag(bits, 7))
			codes[i] -= SRC_VGPR;
		if (field(bits, 2, 0) > SEL_DWORD || inst->src[i].wide ||
		    has(inst, PACKED | FLOAT_DOT))
			inst->unsupported = "that SDWA selection";
	}
	if (inst->encoding == ENC_VOPC) {
		if (flag(word, 15))
			inst->mask_dst = decode_scalar_register(decoder, field(word, 14, 8));
		return;
	}
	inst->dst_sel = field(word, 10, 8);
	inst->dst_unused = field(word, 12, 11);
	inst->clamp = flag(word, 13);
	inst->omod = field(word, 15, 14);
	if (inst->dst_sel > SEL_DWORD || inst->dst_unused > UNUSED_PRESERVE)
		inst->unsupported = "that SDWA selection";
}

/* Does nothing unless the first source asks for DPP. */
static void decode_dpp(struct decoder *decoder, u32 codes[3])
{
	bool rdna = is_rdna(decoder->family), has_modifiers = decoder->inst->size == sizeof(u32);
	struct inst *inst = decoder->inst;
	u32 code = codes[0], word;

	if (rdna && (code == SRC_DPP8 || code == SRC_DPP8_FETCHING_INACTIVE)) {
		inst->dpp = DPP_8;
		inst->dpp_control = field(take_extension(decoder, codes), 31, 8);
		inst->fetch_inactive = code == SRC_DPP8_FETCHING_INACTIVE;
		inst->bound_ctrl = true;
		inst->dpp_masks = UINT8_MAX;
	}
	if (code != SRC_DPP)
		return;
	word = take_extension(decoder, codes);
	inst->dpp = DPP_16;
	inst->dpp_control = field(word, 16, 8);
	/* RDNA dropped row_bcast:15. tinygrad's tests of the hardware find row_share:0 there. */
	if (rdna && inst->dpp_control == 0x142)
		inst->dpp_control = 0x150;
	inst->fetch_inactive = rdna && flag(word, 18);
	inst->bound_ctrl = flag(word, 19);
	inst->dpp_masks = field(word, 31, 24);
	for (int i = 0; i < 2 && has_modifiers; i++) {
		inst->src[i].modifiers[0].neg = flag(word, 20 + 2 * i);
		inst->src[i].modifiers[0].abs = flag(word, 21 + 2 * i);
	}
}

static void pick_upper_halves(struct inst *inst, u32 codes[3])
{
	for (int i = 0; i < 2; i++) {
		if (type_is_16_bit(inst->src[i].type) && codes[i] >= SRC_VGPR + UPPER_HALF) {
			codes[i] -= UPPER_HALF;
			inst->src[i].modifiers[0].sel = SEL_WORD_1;
		}
	}
	if (inst->dst_sel == SEL_WORD_0 && inst->dst >= UPPER_HALF) {
		inst->dst -= UPPER_HALF;
		inst->dst_sel = SEL_WORD_1;
	}
}

/* VOP1, VOP2 and VOPC. */
void decode_short_vector(struct decoder *decoder)
{
	u32 word = decoder->words[0], number = field(word, 30, 25);
	u32 codes[3] = { field(word, 8, 0), SRC_VGPR + field(word, 16, 9), REG_VCC };
	struct inst *inst = decoder->inst;
	bool found;

	if (number == 0x3f)
		found = decode_opcode(decoder, ENC_VOP1, field(word, 16, 9));
	else if (number == 0x3e)
		found = decode_comparison(decoder, field(word, 24, 17));
	else
		found = decode_opcode(decoder, ENC_VOP2, number);
	if (!found)
		return;
	begin(decoder, field(word, 24, 17));
	if (keeps_other_half(decoder))
		write_half(inst, false);
	if (codes[0] == SRC_SDWA && decoder->family < FAMILY_RDNA3)
		decode_sdwa(decoder, codes);
	else
		decode_dpp(decoder, codes);
	if (decoder->family >= FAMILY_RDNA3 && !has(inst, PACKED))
		pick_upper_halves(inst, codes);
	finish(decoder, codes);
}

static void finish_long(struct decoder *decoder)
{
	u32 word = decoder->words[1];
	u32 codes[3] = { field(word, 8, 0), field(word, 17, 9), field(word, 26, 18) };

	decoder->literal = is_rdna(decoder->family) ? 2 : 0;
	if (decoder->family >= FAMILY_RDNA3)
		decode_dpp(decoder, codes);
	finish(decoder, codes);
}

static bool decode_vop3_opcode(struct decoder *decoder, u32 number)
{
	u32 of_vop1 = is_rdna(decoder->family) ? VOP3_OF_VOP1_RDNA : VOP3_OF_VOP1_CDNA;

	decoder->inst->to_scalar = decoder->family == FAMILY_RDNA4 && number - VOP3_TO_SCALAR < 10;
	if (mnemonic_find(decoder->family, ENC_VOP3, number))
		return decode_opcode(decoder, ENC_VOP3, number);
	if (number >= of_vop1)
		return decode_opcode(decoder, ENC_VOP1, number - of_vop1);
	if (number >= VOP3_OF_VOP2)
		return decode_opcode(decoder, ENC_VOP2, number - VOP3_OF_VOP2);
	return decode_comparison(decoder, number);
}

/* OP_SEL has a bit for each source, and then one for the result. */
static void select_parts(struct decoder *decoder, u32 select)
{
	struct inst *inst = decoder->inst;

	inst->op_sel = select;
	if (inst->opcode->kind == KIND_CONVERT)
		return;
	if (strncmp(inst->name, "v_permlane", strlen("v_permlane")) == 0) {
		inst->fetch_inactive = flag(select, 0);
		inst->bound_ctrl = flag(select, 1);
		return;
	}
	for (int i = 0; i < 3; i++) {
		if (flag(select, i) && type_is_16_bit(inst->src[i].type))
			inst->src[i].modifiers[0].sel = SEL_WORD_1;
	}
	if (keeps_other_half(decoder))
		write_half(inst, flag(select, 3));
	if (has(inst, TO_BYTE))
		inst->dst_sel = SEL_BYTE_0 + field(select, 3, 2);
	/* The two bits are in reverse order (RDNA 4's ISA, V_CVT_F32_FP8). */
	if (has(inst, FROM_BYTE) && select)
		inst->src[0].modifiers[0].sel = SEL_BYTE_0 + 2 * flag(select, 0) + flag(select, 1);
	if (select && !has(inst, OP_SEL) && !is_rdna(decoder->family) &&
	    inst->id != OP_v_cvt_f32_bf16)
		inst->unsupported = "op_sel";
}

void decode_vop3(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	struct inst *inst = decoder->inst;

	if (!decode_vop3_opcode(decoder, field(first, 25, 16)))
		return;
	begin(decoder, field(first, 7, 0));
	inst->clamp = flag(first, 15);
	if (has(inst, TRUTH_TABLE)) {
		inst->truth_table = field(second, 28, 27) << 6 | field(first, 10, 8) << 3 |
				    field(second, 31, 29);
		select_parts(decoder, field(first, 14, 11));
		return finish_long(decoder);
	}
	inst->omod = field(second, 28, 27);
	if (inst->opcode->dst_type == TYPE_mask)
		inst->mask_dst = decode_scalar_register(decoder, field(first, 6, 0));
	if (has(inst, CARRIES))
		inst->mask_dst = decode_scalar_register(decoder, field(first, 14, 8));
	else
		select_parts(decoder, field(first, 14, 11));
	for (int i = 0; i < 3; i++) {
		inst->src[i].modifiers[0].abs = flag(first, 8 + i) && !has(inst, CARRIES);
		inst->src[i].modifiers[0].neg = flag(second, 29 + i);
	}
	finish_long(decoder);
}

static struct modifiers packed_modifiers(const struct operand *source, bool high, bool neg)
{
	enum sel upper = source->wide ? SEL_NEXT_DWORD : SEL_WORD_1;

	return (struct modifiers){ .sel = high ? upper : SEL_DWORD, .neg = neg };
}

/* The fields of OP_SEL and NEG mean other things here, and any matrix can be in AGPRs. */
static void decode_mfma(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	const bool in_agprs[] = { flag(second, 27), flag(second, 28), flag(first, 15) };
	struct inst *inst = decoder->inst;

	inst->cbsz = field(first, 10, 8);
	inst->abid = field(first, 14, 11);
	inst->blgp = field(second, 31, 29);
	inst->dst += flag(first, 15) ? FIRST_AGPR : 0;
	finish_long(decoder);
	for (int i = 0; i < (has(inst, INDEXED) ? 2 : 3); i++)
		inst->src[i].reg += in_agprs[i] ? FIRST_AGPR : 0;
}

/* v_mfma_scale is a v_mfma_ld_scale_b32 and the product that uses those scales. */
static void decode_scaled_mfma(struct decoder *decoder)
{
	struct inst *inst = decoder->inst;

	finish_long(decoder);
	inst->dst = REG_TEMP;
	inst->size = 16;
	inst[1] = (struct inst){ .size = inst->size };
	decoder->words += 2;
	decoder->inst++;
	if (field(decoder->words[0], 31, 23) != field(decoder->words[-2], 31, 23) ||
	    !decode_opcode(decoder, ENC_VOP3P, field(decoder->words[0], 22, 16)) ||
	    (inst[1].id != OP_v_mfma_f32_16x16x128_f8f6f4 &&
	     inst[1].id != OP_v_mfma_f32_32x32x64_f8f6f4)) {
		inst->unsupported = "no product after it";
		decoder->inst--;
		return;
	}
	begin(decoder, field(decoder->words[0], 7, 0));
	decode_mfma(decoder);
}

void decode_vop3p(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	u32 select = field(first, 13, 11), select_high = field(second, 28, 27) | flag(first, 14)
											 << 2;
	u32 neg = field(second, 31, 29), neg_high = field(first, 10, 8);
	struct inst *inst = decoder->inst;

	if (!decode_opcode(decoder, ENC_VOP3P, field(first, 22, 16)))
		return;
	begin(decoder, field(first, 7, 0));
	if (inst->opcode->kind == KIND_MATRIX && !is_rdna(decoder->family)) {
		decode_mfma(decoder);
		return;
	}
	inst->op_sel = select;
	if (inst->id == OP_v_mfma_ld_scale_b32) {
		for (int i = 0; i < 2; i++)
			inst->src[i].modifiers[0].sel =
				SEL_BYTE_0 + flag(select, i) + 2 * flag(select_high, i);
		return decode_scaled_mfma(decoder);
	}
	inst->clamp = flag(first, 15);
	inst->signs = neg;
	/* This one takes its upper result from the second source, as OP_SEL directs. */
	if (inst->id == OP_v_pk_mov_b32)
		select_high = select;

	for (int i = 0; i < 3; i++) {
		struct operand *source = &inst->src[i];

		if (has(inst, PACKED) || source->type == TYPE_f16x2 ||
		    source->type == TYPE_bf16x2 || inst->opcode->kind == KIND_MATRIX) {
			source->modifiers[0] =
				packed_modifiers(source, flag(select, i), flag(neg, i));
			source->modifiers[1] =
				packed_modifiers(source, flag(select_high, i), flag(neg_high, i));
		} else if (has(inst, MIXED)) {
			source->modifiers[0] = packed_modifiers(
				source, flag(select & select_high, i), flag(neg, i));
			source->modifiers[0].widen_half = flag(select_high, i);
			source->modifiers[0].abs = flag(neg_high, i);
		} else if (source->type == TYPE_f32) {
			source->modifiers[0].neg = flag(neg, i);
			source->modifiers[0].abs = flag(neg_high, i);
		} else if (i < 2 && !has(inst, FROM_AGPR | TO_AGPR)) {
			source->modifiers[0] = packed_modifiers(source, flag(select, i), false);
			source->modifiers[1] =
				packed_modifiers(source, flag(select_high, i), false);
		}
	}
	if (has(inst, LOW_HALF | HIGH_HALF))
		write_half(inst, has(inst, HIGH_HALF));
	finish_long(decoder);
}

static bool decode_half_of_vopd(struct decoder *decoder, u32 number, u32 word, u32 dst)
{
	u32 codes[3] = { field(word, 8, 0), SRC_VGPR + field(word, 16, 9), REG_VCC };

	if (!decode_opcode(decoder, ENC_VOPD, number))
		return false;
	begin(decoder, dst);
	finish(decoder, codes);
	return true;
}

/* The two results go to an even and an odd register, so the second's lowest bit is implied. */
void decode_vopd(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1], dst = field(second, 31, 24);
	struct inst *inst = decoder->inst;

	decoder->literal = 2;
	inst[1] = inst[0];
	decode_half_of_vopd(decoder, field(first, 25, 22), first, dst);
	decoder->inst++;
	if (!decode_half_of_vopd(decoder, field(first, 21, 17), second,
				 field(second, 23, 17) << 1 | !(dst & 1)))
		inst[0] = inst[1];
	inst[0].size = inst[1].size = MAX(inst[0].size, inst[1].size);
}
