/* "candidates ARCH" prints machine code for llvm-mc: every opcode, with seeded random fields. */
#include "listing.h"

enum {
	TRIES_PER_OPCODE = 64,
	CDNA4 = 1 << FAMILY_CDNA4,
	CDNA = 1 << FAMILY_CDNA2 | 1 << FAMILY_CDNA3 | CDNA4,
	RDNA4 = 1 << FAMILY_RDNA4,
	FROM_RDNA3 = 1 << FAMILY_RDNA3 | 1 << FAMILY_RDNA3_5 | RDNA4,
	RDNA = 1 << FAMILY_RDNA2 | FROM_RDNA3,
	ALL = CDNA | RDNA,
	BEFORE_RDNA4 = ALL & ~RDNA4
};

/* Each encoding's fixed bits, how many there are, its opcode field, and who has it. */
static const struct format {
	u32 bits, fixed, opcode_low, opcodes, families;
} formats[] = {
	{ 0x80000000, 2, 23, 96, ALL },		  { 0xb0000000, 4, 23, 29, ALL },
	{ 0xbe800000, 9, 8, 256, ALL },		  { 0xbf000000, 9, 16, 128, ALL },
	{ 0xbf800000, 9, 16, 128, ALL },	  { 0x00000000, 1, 25, 62, ALL },
	{ 0x7e000000, 7, 9, 256, ALL },		  { 0x7c000000, 7, 17, 256, ALL },
	{ 0xc0000000, 6, 18, 256, CDNA },	  { 0xf4000000, 6, 18, 256, RDNA &BEFORE_RDNA4 },
	{ 0xd0000000, 6, 16, 896, CDNA },	  { 0xd4000000, 6, 16, 1024, RDNA },
	{ 0xd3800000, 9, 16, 128, CDNA },	  { 0xcc000000, 8, 16, 128, RDNA },
	{ 0xc8000000, 6, 17, 512, FROM_RDNA3 },	  { 0xd8000000, 6, 17, 256, CDNA },
	{ 0xd8000000, 6, 18, 256, RDNA },	  { 0xdc000000, 6, 18, 128, BEFORE_RDNA4 },
	{ 0xe0000000, 6, 18, 128, BEFORE_RDNA4 }, { 0xe8000000, 6, 15, 16, BEFORE_RDNA4 },
	{ 0xf0000000, 6, 18, 128, BEFORE_RDNA4 }, { 0xf4000000, 6, 13, 64, RDNA4 },
	{ 0xec000000, 10, 14, 128, RDNA4 },	  { 0xed000000, 10, 14, 128, RDNA4 },
	{ 0xee000000, 10, 14, 128, RDNA4 },	  { 0xc4000000, 6, 14, 256, RDNA4 },
	{ 0xd0000000, 6, 14, 256, RDNA4 },	  { 0xe4000000, 6, 14, 256, RDNA4 },
};

/* What some opcodes insist on: vector sources, gds, an image's mask, a segment, and so on. */
static const u32 hints[][2] = {
	{ 0, 0 },
	{ 0x4000, 0x18000100 },
	{ 0, 0x04020100 },
	{ 0x10000, 0 },
	{ 0x1100, 0 },
	{ 0x1300, 0 },
	{ 0, 0x100 },
	{ 0, 0x18000000 },
	{ 0x20000, 0 },
	{ 0x18000, 0 },
	{ 0x24000, 0 },
	{ 0x8000, 0 },
	{ 0x4000, 0x1c020100 },
	{ 0x4000, 0 },
	{ 0x80, 0 },
	{ 0x7e, 0x20100 },
	{ 0x7c, 0 },
	{ 0x7c, 0x100000 },
	{ 0x400001, 0 },
	{ 0x400001, 0x800000 },
	{ 0xc00000, 0 },
	{ 0x4000, 0x04020100 },
	{ 0x24000, 0x7c0000 },
	/* Ray tracing, with and without several names and A16. */
	{ 0x9f01, 0x10409 },
	{ 0x9f07, 0x10409 },
	{ 0x9f05, 0x40010409 },
	{ 0x8f80, 0x10409 },
	{ 0x8f81, 0x10409 },
	{ 0x18f81, 0x10409 },
	{ 0x3c00010, 0x11000804 },
	{ 0x3c00050, 0x804 },
};

/* First sources that bring another word: SDWA, DPP, DPP8 and a literal. Then a register. */
static const u32 first_sources[] = { 0xf9, 0xfa, 0xe9, 0xff, 0x100 };

static enum softgpu_family family;

/* Reserved bits must be clear, so most candidates have few bits set. */
static u32 sparse_bits(int thinning)
{
	u32 bits = mrand48();

	while (thinning--)
		bits &= mrand48();
	return bits;
}

/* Whether LLVM 19 or 22 would crash on it, or show what the hardware does not do. */
static bool trips_llvm(const struct inst *inst, const u32 *words, int try)
{
	/* LLVM 22 takes these for gfx9's v_fma_mix, which RDNA 4 has elsewhere. */
	if (family == FAMILY_RDNA4 && words[0] >> 18 == 0xd3a00000 >> 18)
		return true;
	if (!inst->name)
		return false;
	/* A literal that is cut off, as it is here if the instruction cannot run. */
	if (inst->id == OP_COUNT ? (u8)words[0] == 0xff || field(words[0], 15, 8) == 0xff
				 : family == FAMILY_CDNA4 && inst->unsupported)
		return true;
	/* A constant where an accumulation register or a matrix belongs. */
	if (has(inst, FROM_AGPR) && inst->src[0].kind != OPERAND_VGPR)
		return true;
	if (inst->opcode->kind == KIND_MATRIX && try >= (int)ARRAY_SIZE(hints))
		return inst->src[0].kind != OPERAND_VGPR || inst->src[1].kind != OPERAND_VGPR ||
		       inst->src[2].kind != OPERAND_VGPR;
	/* A literal for v_mov_b64, on which LLVM 21 and 22 crash. */
	if (inst->id == OP_v_mov_b64 && field(words[0], 8, 0) == 0xff)
		return true;
	/* A constant for a scalar destination. */
	if (inst->opcode->dst_type == TYPE_mask && flag(words[0], 31) && flag(words[0], 7))
		return true;
	if ((has(inst, TO_SGPR) || (inst->encoding == ENC_VOP3 && inst->to_scalar)) &&
	    flag(words[0], flag(words[0], 31) ? 7 : 24))
		return true;
	/* NULL for a base address, and a real constant for a 16-bit integer. */
	if (family >= FAMILY_RDNA3 && inst->base == REG_M0 &&
	    (inst->encoding == ENC_SMEM || inst->encoding >= ENC_VMEM))
		return true;
	if (family >= FAMILY_RDNA3 && inst->encoding == ENC_MIMG && inst->sampler == REG_M0)
		return true;
	for (int i = 0; i < 3; i++) {
		if ((inst->src[i].type == TYPE_u16 || inst->src[i].type == TYPE_i16) &&
		    field(inst->src[i].constant, 30, 23) - 124 < 6)
			return true;
	}
	/* The top bit of a flat offset. */
	return inst->encoding == ENC_VMEM && inst->space == SPACE_FLAT && family != FAMILY_RDNA4 &&
	       flag(words[0], family == FAMILY_RDNA2 ? 11 : 12);
}

static void print_candidate(const struct format *format, u32 opcode, int try)
{
	u32 opcode_mask = ((2u << (31 - __builtin_clz(format->opcodes - 1))) - 1)
			  << format->opcode_low;
	u32 free_bits = UINT32_MAX >> format->fixed & ~opcode_mask;
	u32 start = format->bits | opcode << format->opcode_low;
	u32 words[INST_WORDS] = { start | (sparse_bits(try % 4) & free_bits),
				  sparse_bits(try / 4 % 4), sparse_bits(1), sparse_bits(1),
				  sparse_bits(1) };
	u32 *source = !flag(start, 31)				   ? &words[0]
		      : start >> 26 == 0x35 || start >> 26 == 0x33 ? &words[1]
								   : NULL;
	struct inst inst[2];

	if (source && try >= TRIES_PER_OPCODE / 2)
		*source = (*source & ~0x1ffu) | first_sources[try % ARRAY_SIZE(first_sources)];
	if (try < (int)ARRAY_SIZE(hints)) {
		words[0] = start | (hints[try][0] & free_bits);
		words[1] = hints[try][1];
	}
	/* LLVM 19 crashes on SDWA's reserved selections. */
	if (field(words[0], 8, 0) == 0xf9 && !flag(words[0], 31))
		words[1] &= ~(1u << (8 + try % 3) | 1u << (16 + try / 3 % 3) |
			      1u << (24 + try / 9 % 3) | 1u << (11 + try % 2));
	/*
	 * v_mfma_ld_scale_b32 comes with one of the two products that follow it in the numbering.
	 */
	if (family == FAMILY_CDNA4 && start == 0xd3ac0000) {
		words[0] &= 0xffff1800;
		words[1] = (words[1] & 0x1803ffff) | (try % 2 ? 0x20100 : 0);
		words[2] = 0xd3ad0800 + (try % 2 << 16) + (words[2] & 0x83f0);
		words[3] = 0x04020100 | (words[3] & 0x7801c0e0);
	}
	/* LLVM crashes on RDNA 4's samples if a descriptor is not in ordinary scalar registers. */
	if (family == FAMILY_RDNA4 && start >> 26 == 0x39) {
		words[1] &= ~(7u << 15 | 7u << 29);
		words[2] *= try % 2 == 0;
	}
	inst_decode(inst, family, words);
	if (!trips_llvm(inst, words, try))
		print_for_llvm(words, inst->size);
}

int main(int argc, char **argv)
{
	family = family_named(argc > 1 ? argv[1] : NULL);
	srand48(1);
	for (const struct format *f = formats; f < formats + ARRAY_SIZE(formats); f++) {
		for (u32 opcode = 0; opcode < f->opcodes && flag(f->families, family); opcode++) {
			for (int try = 0; try < TRIES_PER_OPCODE; try++)
				print_candidate(f, opcode, try);
		}
	}
	return 0;
}
