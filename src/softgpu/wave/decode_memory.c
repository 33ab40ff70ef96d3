/* The encodings of the memory instructions. */
#include "decoder.h"
#include "opcodes.h"

static bool is_rdna3(const struct decoder *decoder)
{
	return decoder->family == FAMILY_RDNA3;
}

/* On CDNA, a bit moves the data to the accumulation registers. */
static u32 register_file(const struct decoder *decoder, bool bit)
{
	return bit && !is_rdna(decoder->family) ? FIRST_AGPR : 0;
}

/*
 * The first bit is GLC, or SC0 on gfx942. The second is SC1 there and DLC on gfx1030, which an
 * access needs too if it is to reach L2 (AMDGPUUsage, "Memory Model").
 */
static void set_scope(struct decoder *decoder, bool first, bool second)
{
	struct inst *inst = decoder->inst;

	inst->returns = first && inst->opcode->kind == KIND_ATOMIC;
	inst->system_wide = first && second;
	if (decoder->family == FAMILY_CDNA3)
		inst->coherent = second;
	else
		inst->coherent = first && (second || decoder->family != FAMILY_RDNA2);
}

void decode_smem(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	bool rdna = is_rdna(decoder->family), immediate = rdna || flag(first, 17);
	struct inst *inst = decoder->inst;

	if (!decode_opcode(decoder, ENC_SMEM, field(first, 25, 18)))
		return;
	inst->dst = decode_scalar_register(decoder, field(first, 12, 6));
	inst->base = 2 * field(first, 5, 0);
	inst->offset = immediate ? signed_field(second, 20, 0) : 0;
	inst->scalar_offset.type = TYPE_u32;
	if (rdna || flag(first, 14))
		decode_operand(decoder, &inst->scalar_offset, field(second, 31, 25));
	else if (!immediate)
		decode_operand(decoder, &inst->scalar_offset, field(second, 6, 0));
}

void decode_ds(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	u32 file = register_file(decoder, flag(first, 25)), shift = is_rdna(decoder->family);
	struct inst *inst = decoder->inst;

	if (!decode_opcode(decoder, ENC_DS, field(first >> shift, 24, 17)))
		return;
	inst->offset = field(first, 15, 0);
	inst->dst = file + field(second, 31, 24);
	set_register(&inst->src[0], OPERAND_VGPR,
		     (has(inst, GDS) ? file : 0) + field(second, 7, 0));
	set_register(&inst->src[1], OPERAND_VGPR, file + field(second, 15, 8));
	set_register(&inst->src[2], OPERAND_VGPR, file + field(second, 23, 16));
	if (flag(first >> shift, 16) && !has(inst, GDS))
		inst->unsupported = "gds";
}

/* What FLAT and MUBUF have in the same places. */
static void decode_vector_memory(struct decoder *decoder, u32 dst)
{
	u32 second = decoder->words[1], file = register_file(decoder, flag(second, 23));
	u32 data = file + field(second, 15, 8);
	struct inst *inst = decoder->inst;

	inst->dst = file + dst;
	set_register(&inst->src[0], OPERAND_VGPR, field(second, 7, 0));
	set_register(&inst->src[1], OPERAND_VGPR, data);
	set_register(&inst->src[2], OPERAND_VGPR, data + inst->opcode->bytes / sizeof(u32));
}

/* Whether a scratch address has a part in a vector register. The later families have a bit. */
static bool scratch_uses_vgpr(const struct decoder *decoder, u32 base)
{
	switch (decoder->family) {
	case FAMILY_CDNA2:
		return base == REG_EXEC + 1;
	case FAMILY_CDNA3:
		return flag(decoder->words[0], 13);
	case FAMILY_RDNA2:
		return base == REG_NULL;
	default:
		return flag(decoder->words[1], 23);
	}
}

void decode_flat(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	u32 base = decode_scalar_register(decoder, field(second, 22, 16));
	u32 sign = decoder->family == FAMILY_RDNA2 ? 11 : 12;
	struct inst *inst = decoder->inst;

	inst->space = is_rdna3(decoder) ? field(first, 17, 16) : field(first, 15, 14);
	if (inst->space == SPACE_BUFFER || !decode_opcode(decoder, ENC_VMEM, field(first, 24, 18)))
		return;
	decode_vector_memory(decoder, field(second, 31, 24));
	set_scope(decoder, flag(first, is_rdna3(decoder) ? 14 : 16),
		  flag(first, is_rdna(decoder->family) ? 12 : 25));
	inst->offset = signed_field(first, sign, 0);
	inst->base = base == REG_EXEC + 1 || base == REG_NULL ? NO_BASE : base;
	inst->offset_in_vgpr = inst->space != SPACE_SCRATCH || scratch_uses_vgpr(decoder, base);
	if (inst->space == SPACE_FLAT) {
		inst->offset = field(first, sign - 1, 0);
		inst->base = NO_BASE;
	}
	if (flag(first, 13) && (decoder->family == FAMILY_CDNA2 || decoder->family == FAMILY_RDNA2))
		inst->unsupported = "lds";
}

void decode_mubuf(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	u32 number = field(first, is_rdna(decoder->family) ? 25 : 24, 18);
	bool own = mnemonic_find(decoder->family, ENC_MUBUF, number);
	struct inst *inst = decoder->inst;

	inst->space = SPACE_BUFFER;
	if (!decode_opcode(decoder, own ? ENC_MUBUF : ENC_VMEM, number))
		return;
	decode_vector_memory(decoder, field(second, 15, 8));
	set_scope(decoder, flag(first, 14), flag(first, 15));
	inst->offset = field(first, 11, 0);
	inst->offset_in_vgpr = is_rdna3(decoder) ? flag(second, 22) : flag(first, 12);
	inst->indexed = is_rdna3(decoder) ? flag(second, 23) : flag(first, 13);
	inst->to_lds = !is_rdna3(decoder) && flag(first, 16);
	inst->base = 4 * field(second, 20, 16);
	/* The formatted opcodes come in fours, for one component and up. From 8, they are d16. */
	inst->components = (2 << number % 4) - 1;
	if (inst->opcode->kind == KIND_WAVE && number >= 8)
		inst->src[1].type = TYPE_f16x2;
	inst->scalar_offset.type = TYPE_u32;
	decode_operand(decoder, &inst->scalar_offset, field(second, 31, 24));
	if (inst->to_lds && (own || !has(inst, LOADS) || inst->opcode->bytes > sizeof(u32)))
		inst->unsupported = "lds";
	if (is_rdna(decoder->family) && flag(second, is_rdna3(decoder) ? 21 : 23))
		inst->unsupported = "tfe";
}

void decode_mtbuf(struct decoder *decoder)
{
	u32 first = decoder->words[0];

	decode_opcode(decoder, ENC_MTBUF,
		      decoder->family == FAMILY_RDNA2
			      ? field(first, 18, 16) | flag(decoder->words[1], 21) << 3
			      : field(first, 18, 15));
}

/* RDNA's DIM field. The shapes that follow these have several samples. */
enum {
	DIM_1D,
	DIM_2D,
	DIM_3D,
	DIM_CUBE,
	DIM_1D_ARRAY,
	DIM_2D_ARRAY
};

/* RDNA can name each coordinate's register in further words, and says what shape it expects. */
static void decode_rdna_image(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	u32 more_words = is_rdna3(decoder) ? flag(first, 0) : field(first, 2, 1);
	u32 shape = is_rdna3(decoder) ? field(first, 4, 2) : field(first, 5, 3);
	struct inst *inst = decoder->inst;
	/* Gradients come first, and without mipmaps they do not matter. */
	u32 skipped =
		inst->id == OP_image_sample_d ? 2 * (shape == DIM_CUBE ? 2 : shape % 4 + 1) : 0;

	inst->size += more_words * sizeof(u32);
	inst->layered = shape >= DIM_CUBE;
	for (u32 i = 0; i < ARRAY_SIZE(inst->coordinates); i++) {
		/* The last register that is named holds the rest after it. */
		u32 named = MIN(skipped + i, 4 * more_words);
		const u8 *names = (const u8 *)&decoder->words[2];

		inst->coordinates[i] =
			(named ? names[named - 1] : field(second, 7, 0)) + skipped + i - named;
	}
	if (shape > DIM_2D_ARRAY)
		inst->unsupported = "several samples";
}

void decode_mimg(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	bool rdna3 = is_rdna3(decoder);
	u32 number = field(first, 24, 18) | (rdna3 ? flag(first, 25) : flag(first, 0)) << 7;
	struct inst *inst = decoder->inst;

	if (!decode_opcode(decoder, ENC_MIMG, number))
		return;
	inst->dst = register_file(decoder, flag(first, 16)) + field(second, 15, 8);
	set_register(&inst->src[0], OPERAND_VGPR, field(second, 7, 0));
	inst->base = 4 * field(second, 20, 16);
	inst->sampler = 4 * (rdna3 ? field(second, 30, 26) : field(second, 25, 21));
	inst->components = field(first, 11, 8);
	inst->unnormalized = flag(first, rdna3 ? 7 : 12);
	inst->layered = flag(first, 14);
	for (u32 i = 0; i < ARRAY_SIZE(inst->coordinates); i++)
		inst->coordinates[i] = field(second, 7, 0) + i;
	if (is_rdna(decoder->family))
		decode_rdna_image(decoder);
	if (rdna3 ? flag(first, 17) : flag(second, 31))
		inst->src[1].type = TYPE_f16x2;
	if (flag(first, 15) || (is_rdna(decoder->family) && flag(first, 16)) ||
	    (rdna3 ? field(second, 22, 21) : flag(first, 17) || flag(second, 30)))
		inst->unsupported = "a16, r128, tfe or lwe";
}
