/*
 * The encodings of the memory instructions, but for images. TFE has no effect, since it reports on
 * pages that are not resident, and KFD maps none as such.
 */
#include <string.h>

#include "decoder.h"
#include "opcodes.h"

/*
 * The first bit is GLC, or SC0 on gfx942. The second is SC1 there and DLC on gfx1030, which an
 * access needs too if it is to reach L2 (AMDGPUUsage, "Memory Model").
 */
static void set_scope(struct decoder *decoder, bool first, bool second)
{
	struct inst *inst = decoder->inst;

	inst->returns = first && inst->opcode->kind == KIND_ATOMIC;
	inst->system_wide = first && second;
	inst->group_wide = first;
	if (is_cdna3_or_4(decoder->family))
		inst->coherent = second;
	else
		inst->coherent = first && (second || decoder->family != FAMILY_RDNA2);
}

/* RDNA 4 names the scope. An atomic's cache hint says whether it returns the old value. */
static void set_rdna4_scope(struct inst *inst, u32 word)
{
	enum {
		SCOPE_DEVICE = 2,
		SCOPE_SYSTEM
	};

	inst->returns = flag(word, 20) && inst->opcode->kind == KIND_ATOMIC;
	inst->coherent = field(word, 19, 18) >= SCOPE_DEVICE;
	inst->system_wide = field(word, 19, 18) == SCOPE_SYSTEM;
	inst->group_wide = field(word, 19, 18);
}

void decode_smem(struct decoder *decoder)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	bool rdna = is_rdna(decoder->family), immediate = rdna || flag(first, 17);
	const bool rdna4 = decoder->family == FAMILY_RDNA4;
	struct inst *inst = decoder->inst;

	if (!decode_opcode(decoder, ENC_SMEM, rdna4 ? field(first, 18, 13) : field(first, 25, 18)))
		return;
	inst->space = strstr(inst->name, "buffer")    ? SPACE_BUFFER
		      : strstr(inst->name, "scratch") ? SPACE_SCRATCH
						      : SPACE_GLOBAL;
	inst->returns = flag(first, 16) && inst->opcode->kind == KIND_ATOMIC;
	/* What runs as a lane's access has its data in the temporary registers. */
	inst->src[1].reg = REG_TEMP;
	inst->src[2].reg = REG_TEMP + inst->opcode->bytes / sizeof(u32);
	inst->dst = decode_scalar_register(decoder, field(first, 12, 6));
	inst->base = 2 * field(first, 5, 0);
	inst->offset = immediate ? signed_field(second, rdna4 ? 23 : 20, 0) : 0;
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
	case FAMILY_CDNA4:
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
	inst->to_lds = has(inst, TO_LDS) || (flag(first, 13) && (decoder->family == FAMILY_CDNA2 ||
								 decoder->family == FAMILY_RDNA2));
	if (inst->to_lds && (!has(inst, LOADS) || inst->space == SPACE_FLAT))
		inst->unsupported = "lds";
}

/* What RDNA 4's flat and buffer encodings have in the same places. */
static void decode_long_memory(struct decoder *decoder, u32 data)
{
	const u32 second = decoder->words[1], third = decoder->words[2];
	struct inst *inst = decoder->inst;

	inst->dst = field(second, 7, 0);
	inst->offset = signed_field(third, 31, 8);
	set_register(&inst->src[0], OPERAND_VGPR, field(third, 7, 0));
	set_register(&inst->src[1], OPERAND_VGPR, data);
	set_register(&inst->src[2], OPERAND_VGPR, data + inst->opcode->bytes / sizeof(u32));
	set_rdna4_scope(inst, second);
}

void decode_vflat(struct decoder *decoder)
{
	const u32 first = decoder->words[0], second = decoder->words[1];
	const u32 base = decode_scalar_register(decoder, field(first, 6, 0));
	struct inst *inst = decoder->inst;

	inst->size = 12;
	inst->space = field(first, 25, 24);
	if (inst->space == SPACE_BUFFER || !decode_opcode(decoder, ENC_VMEM, field(first, 21, 14)))
		return;
	decode_long_memory(decoder, field(second, 30, 23));
	inst->base = base == REG_NULL || inst->space == SPACE_FLAT ? NO_BASE : base;
	inst->offset_in_vgpr = inst->space != SPACE_SCRATCH || flag(second, 17);
}

/* Most of a buffer's opcodes are those of the other address spaces. */
static bool decode_buffer_opcode(struct decoder *decoder, enum encoding encoding, u32 number)
{
	struct inst *inst = decoder->inst;

	if (encoding == ENC_MUBUF && !mnemonic_find(decoder->family, ENC_MUBUF, number))
		encoding = ENC_VMEM;
	inst->space = SPACE_BUFFER;
	if (!decode_opcode(decoder, encoding, number))
		return false;
	/* The formatted opcodes come in fours, for one component and up. From 8, they are d16. */
	inst->components = has(inst, HIGH_HALF | TO_LDS) ? 1 : (2 << number % 4) - 1;
	if (inst->opcode->kind == KIND_WAVE && number >= 8 && !has(inst, TO_LDS) &&
	    inst->id != OP_buffer_store_lds_dword)
		inst->src[1].type = TYPE_f16x2;
	inst->scalar_offset.type = TYPE_u32;
	return true;
}

/* What MUBUF and MTBUF have in the same places. */
static void decode_buffer(struct decoder *decoder, enum encoding encoding, u32 number)
{
	u32 first = decoder->words[0], second = decoder->words[1];
	struct inst *inst = decoder->inst;

	if (!decode_buffer_opcode(decoder, encoding, number))
		return;
	decode_vector_memory(decoder, field(second, 15, 8));
	set_scope(decoder, flag(first, 14), encoding == ENC_MUBUF && flag(first, 15));
	inst->offset = field(first, 11, 0);
	inst->offset_in_vgpr = is_rdna3(decoder) ? flag(second, 22) : flag(first, 12);
	inst->indexed = is_rdna3(decoder) ? flag(second, 23) : flag(first, 13);
	inst->to_lds = has(inst, TO_LDS) ||
		       (encoding == ENC_MUBUF && !is_rdna3(decoder) && flag(first, 16));
	inst->base = 4 * field(second, 20, 16);
	inst->format = field(first, 25, 19);
	decode_operand(decoder, &inst->scalar_offset, field(second, 31, 24));
	/* In this one store, the bit stands for the other direction. */
	if (inst->id == OP_buffer_store_lds_dword)
		inst->to_lds = false;
	if (inst->to_lds &&
	    (!has(inst, LOADS) || (inst->opcode->kind != KIND_MEMORY &&
				   (inst->components != 1 || inst->src[1].type == TYPE_f16x2))))
		inst->unsupported = "lds";
}

void decode_mubuf(struct decoder *decoder)
{
	decode_buffer(decoder, ENC_MUBUF,
		      field(decoder->words[0], is_rdna(decoder->family) ? 25 : 24, 18));
}

void decode_mtbuf(struct decoder *decoder)
{
	u32 first = decoder->words[0];

	decode_buffer(decoder, ENC_MTBUF,
		      decoder->family == FAMILY_RDNA2
			      ? field(first, 18, 16) | flag(decoder->words[1], 21) << 3
			      : field(first, 18, 15));
}

/* The typed opcodes are the upper half. */
void decode_vbuffer(struct decoder *decoder)
{
	const u32 first = decoder->words[0], second = decoder->words[1];
	struct inst *inst = decoder->inst;

	inst->size = 12;
	if (!decode_buffer_opcode(decoder, flag(first, 21) ? ENC_MTBUF : ENC_MUBUF,
				  field(first, 20, 14)))
		return;
	decode_long_memory(decoder, field(second, 7, 0));
	inst->offset_in_vgpr = flag(second, 30);
	inst->indexed = flag(second, 31);
	inst->base = field(second, 15, 9);
	inst->format = field(second, 29, 23);
	decode_operand(decoder, &inst->scalar_offset, field(first, 6, 0));
}
