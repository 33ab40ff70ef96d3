/* What the parts of the decoder share. Field positions are from each ISA's "Microcode Formats". */
#ifndef SOFTGPU_WAVE_DECODER_H
#define SOFTGPU_WAVE_DECODER_H

#include "inst.h"

struct decoder {
	struct inst *inst;
	enum softgpu_family family;
	const u32 *words;
	/* The index of the word that holds a literal, or 0 if the encoding allows none. */
	u32 literal;
};

/* Values of a source field that are not registers. */
enum {
	SRC_ZERO = 128,
	SRC_MINUS_ONE = 193,
	SRC_MINUS_16 = 208,
	SRC_DPP8 = 233,
	SRC_DPP8_FETCHING_INACTIVE = 234,
	SRC_SHARED_BASE = 235,
	SRC_PRIVATE_LIMIT = 238,
	SRC_HALF = 240,
	SRC_ONE_OVER_TWO_PI = 248,
	SRC_SDWA = 249,
	SRC_DPP = 250,
	SRC_LITERAL = 255,
	SRC_VGPR = 256,
};

INLINE void set_register(struct operand *operand, enum operand_kind kind, u32 reg)
{
	operand->kind = kind;
	operand->reg = reg;
}

INLINE void set_constant(struct operand *operand, u64 value)
{
	operand->kind = OPERAND_CONSTANT;
	operand->constant = value;
}

INLINE bool is_rdna3(const struct decoder *decoder)
{
	return decoder->family == FAMILY_RDNA3 || decoder->family == FAMILY_RDNA3_5;
}

/* On CDNA, a bit moves a memory instruction's data to the accumulation registers. */
INLINE u32 register_file(const struct decoder *decoder, bool bit)
{
	return bit && !is_rdna(decoder->family) ? FIRST_AGPR : 0;
}

/* Looks up an opcode and sets the operand types. Returns false if the opcode cannot run. */
bool decode_opcode(struct decoder *decoder, enum encoding encoding, u32 number);

/* Maps the code of a scalar register to its index in struct wave. */
u32 decode_scalar_register(const struct decoder *decoder, u32 code);

void decode_operand(struct decoder *decoder, struct operand *operand, u32 code);

typedef void decode_function(struct decoder *decoder);

decode_function decode_short_vector, decode_vop3, decode_vop3p, decode_vopd;
decode_function decode_smem, decode_ds, decode_flat, decode_mubuf, decode_mtbuf, decode_mimg;
/* RDNA 4's encodings of 12 bytes. */
decode_function decode_vflat, decode_vbuffer, decode_vimage;

/* Decodes the sources of a vector row, some of which its traits may imply. */
void decode_vector_sources(struct decoder *decoder, u32 codes[3], u32 dst_code);

#endif
