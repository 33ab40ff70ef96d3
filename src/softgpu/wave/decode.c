/* Tells the encodings apart, and decodes the scalar ones. */
#include <stdio.h>
#include <string.h>

#include "decode.h"
#include "decoder.h"
#include "opcodes.h"

static void decode_scalar_float(struct decoder *decoder, u32 a, u32 b, u32 dst)
{
	struct inst *inst = decoder->inst;

	inst->to_scalar = true;
	if (strcmp(inst->name, "s_cvt_hi_f32_f16") == 0)
		inst->src[0].modifiers[0].sel = SEL_WORD_1;
	decode_vector_sources(decoder, (u32[]){ a, b, 0 }, dst);
}

static void decode_sop(struct decoder *decoder, enum encoding encoding, u32 number)
{
	u32 word = decoder->words[0], a = field(word, 7, 0), b = field(word, 15, 8);
	u32 immediate = field(word, 15, 0);
	struct inst *inst = decoder->inst;

	if (!decode_opcode(decoder, encoding, number))
		return;
	inst->dst = decode_scalar_register(decoder, field(word, 22, 16));
	if (inst->opcode->kind == KIND_VECTOR)
		return decode_scalar_float(decoder, a, b, field(word, 22, 16));
	if (encoding == ENC_SOP1)
		b = REG_EXEC;
	if (encoding == ENC_SOPK)
		a = has(inst, LITERAL_A) ? SRC_LITERAL : field(word, 22, 16);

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
	const bool rdna = is_rdna(family);
	const bool rdna4 = family == FAMILY_RDNA4;

	switch (field(word, 29, 26)) {
	case 0x0:
		return rdna ? NULL : decode_smem;
	case 0x1:
		return rdna4 ? decode_vbuffer : NULL;
	case 0x2:
		return family >= FAMILY_RDNA3 ? decode_vopd : NULL;
	case 0x3:
		return rdna && !field(word, 25, 24) ? decode_vop3p : NULL;
	case 0x4:
		if (rdna)
			return rdna4 ? decode_vimage : NULL;
		return field(word, 25, 23) == 7 ? decode_vop3p : decode_vop3;
	case 0x5:
		return rdna ? decode_vop3 : NULL;
	case 0x6:
		return decode_ds;
	case 0x7:
		return rdna4 ? NULL : decode_flat;
	case 0x8:
		return rdna4 ? NULL : decode_mubuf;
	case 0x9:
		return rdna4 ? decode_vimage : NULL;
	case 0xa:
		return rdna4 ? NULL : decode_mtbuf;
	case 0xb:
		return rdna4 ? decode_vflat : NULL;
	case 0xc:
		return rdna4 ? NULL : decode_mimg;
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
	return inst->name && decoder.inst != inst ? 2 : 1;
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
