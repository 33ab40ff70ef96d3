/*
 * A decoded instruction. In this folder, "the ISA" is AMD's Instruction Set Architecture reference
 * guide for a family, MI200's unless another is named, and "AMDGPUUsage" is LLVM's guide to its
 * AMDGPU back end.
 */
#ifndef SOFTGPU_WAVE_INST_H
#define SOFTGPU_WAVE_INST_H

#include "softgpu/profile.h"
#include "softgpu/types.h"

struct wave;
struct inst;

typedef void inst_handler(struct wave *wave, const struct inst *inst);

/*
 * Computes a vector instruction for all lanes. A 64-bit operand is two consecutive registers, the
 * low one first, and a lane mask is a pair of words. The destination may overlap a source. Returns
 * the lane mask of a comparison or of a carry.
 */
typedef u64 lanes_function(u32 *dst, const u32 *a, const u32 *b, const u32 *c,
			   const struct wave *wave, const struct inst *inst);

enum encoding {
	ENC_SOP1,
	ENC_SOP2,
	ENC_SOPK,
	ENC_SOPC,
	ENC_SOPP,
	ENC_SMEM,
	ENC_VOP1,
	ENC_VOP2,
	ENC_VOPC,
	ENC_VOP3,
	ENC_VOP3P,
	ENC_VOPD,
	ENC_DS,
	/* What FLAT, GLOBAL, SCRATCH and MUBUF have in common. */
	ENC_VMEM,
	ENC_MUBUF,
	ENC_MTBUF,
	ENC_MIMG,
	ENCODING_COUNT
};

/* An operand's type. "mask" is one bit of scalar registers for each lane. */
enum type {
	TYPE_none,
	TYPE_mask,
	TYPE_u16,
	TYPE_i16,
	TYPE_bf16,
	TYPE_f16,
	/* Two 16-bit floats in one register, which the opcode's expression unpacks itself. */
	TYPE_f16x2,
	TYPE_bf16x2,
	TYPE_u32,
	TYPE_i32,
	TYPE_f32,
	TYPE_u64,
	TYPE_i64,
	TYPE_f64,
};

/* The properties of an opcode, apart from the types of its operands. */
enum trait {
	PLAIN = 0,

	/* Scalar: SCC tells whether the result is not 0. */
	SETS_SCC = 1ull << 0,
	/* A 32-bit constant follows the instruction, and is this source. */
	LITERAL_A = 1ull << 1,
	LITERAL_B = 1ull << 2,
	LITERAL_C = 1ull << 3,

	/* Vector: a second result, one bit for each lane, goes to VCC or to a chosen pair. */
	CARRIES = 1ull << 4,
	/* The destination is also the third source. */
	ACCUMULATES = 1ull << 5,
	/* With CLAMP, an integer result saturates. */
	SATURATES = 1ull << 6,
	/* OP_SEL picks the halves of 16-bit operands, and a result leaves the other half alone. */
	OP_SEL = 1ull << 7,
	/* The operation is done twice, on two 16-bit halves or on two registers. */
	PACKED = 1ull << 8,
	/* Each source is either f32 or a half that is widened to it. */
	MIXED = 1ull << 9,
	/* Denormals are seen as they are, whatever the mode. */
	NO_FLUSH = 1ull << 10,
	/* Denormals are flushed, whatever the mode. */
	FLUSHES = 1ull << 11,
	FROM_AGPR = 1ull << 12,
	TO_AGPR = 1ull << 13,
	/* The destination field names a scalar register. */
	TO_SGPR = 1ull << 14,

	/* Vector memory and LDS */
	LOADS = 1ull << 15,
	STORES = 1ull << 16,
	EXTENDS_SIGN = 1ull << 17,
	/* An LDS atomic that returns the old value. In other encodings, a modifier says so. */
	RETURNS = 1ull << 18,
	TWO_DATA = 1ull << 19,
	/* An LDS access to two elements, whose offsets count single elements or strides of 64. */
	PAIR = 1ull << 20,
	STRIDE_64 = 1ull << 21,
	/* What is loaded goes to LDS. In some encodings, a modifier says so. */
	TO_LDS = 1ull << 22,
	/* What is loaded is transposed among the lanes. */
	TRANSPOSES = 1ull << 23,
	/* M0 has a bit for each of up to 32 registers that are moved. */
	BLOCK = 1ull << 24,
	/* The wave makes one access, with the number of its active lanes as the data. */
	COUNTS_LANES = 1ull << 25,

	/* A 16-bit value lives in this half of its register. */
	LOW_HALF = 1ull << 26,
	HIGH_HALF = 1ull << 27,

	/* A GWS instruction: it has the GDS bit set, and its data in the address field. */
	GDS = 1ull << 28,
	/* An image's coordinates are followed by a mipmap level. */
	MIP = 1ull << 29,
	/* The address is the lane's number times 4, and does not come from a register. */
	ADDS_LANE = 1ull << 30,

	/* Vector: the rounding mode does not matter. */
	NEAREST = 1ull << 31,
	/* NEG says which sources are signed. */
	SIGNS = 1ull << 32,
	/* OP_SEL picks the byte that is written. */
	TO_BYTE = 1ull << 33,
	/* OP_SEL picks the byte that is read. */
	FROM_BYTE = 1ull << 34,
	/* The expression gives the low word of a 64-bit result, and sets the high one. */
	IN_WORDS = 1ull << 35,
	/* The fields of the modifiers hold a truth table. */
	TRUTH_TABLE = 1ull << 36,
	/* A dot product of floats. It has rules of its own for rounding and denormals. */
	FLOAT_DOT = 1ull << 37,

	/* Conversion: the exponent of the last source is a scale. */
	SCALED = 1ull << 38,
	/* The second source has random bits to round with. */
	STOCHASTIC = 1ull << 39,
	/* The values come from the first two sources in turn. */
	INTERLEAVES = 1ull << 40,

	/* Matrix: the third source says where the elements of a sparse matrix belong. */
	INDEXED = 1ull << 41,

	/* Image: the texel's bits are moved as they are in memory. */
	RAW = 1ull << 42,
};

/* One for each row in isa/. */
enum opcode_id {
#define ROW(name) OP_##name,
#include "isa_rows.h"
	OP_COUNT
};

enum opcode_kind {
	KIND_UNIMPLEMENTED,
	KIND_SCALAR,
	KIND_VECTOR,
	KIND_WAVE,
	KIND_MEMORY,
	KIND_ATOMIC,
	KIND_MATRIX,
	KIND_CONVERT
};

struct opcode {
	u64 traits;
	u8 kind;
	/* The bytes that a memory operation moves for each lane, or that a conversion gives. */
	u8 bytes;
	u8 dst_type;
	u8 src_types[3];
};

/* The special scalar registers, by their operand codes on CDNA (the ISA, "Scalar ALU Operands"). */
enum {
	REG_FLAT_SCRATCH = 102,
	REG_VCC = 106,
	REG_TTMP = 108,
	REG_M0 = 124,
	REG_EXEC = 126,
	SCALAR_REGS = 128,
	/* No operand can name these two: RDNA's FLAT_SCRATCH, and the target of writes to NULL. */
	REG_HIDDEN_SCRATCH = 144,
	REG_NULL = 146,
	REG_VCCZ = 251,
	REG_EXECZ = 252,
	REG_SCC = 253,
};

/* Accumulation registers are numbered after the ordinary ones. */
enum {
	FIRST_AGPR = 256,
	VECTOR_REGS = 512,
	/* The most registers that one operand can span. */
	MAX_OPERAND_REGS = 32,
	/* Temporaries that no operand can name: one for a result, and then two for each source. */
	REG_TEMP = VECTOR_REGS + MAX_OPERAND_REGS,
	TEMP_REGS = 7
};

enum operand_kind {
	OPERAND_NONE,
	OPERAND_VGPR,
	OPERAND_SGPR,
	OPERAND_CONSTANT,
	OPERAND_STATUS
};

/* Selects a part of a register. All but the last value are those of SDWA's SEL fields. */
enum sel {
	SEL_BYTE_0,
	SEL_WORD_0 = 4,
	SEL_WORD_1,
	SEL_DWORD,
	SEL_NEXT_DWORD,
};

INLINE u32 sel_width(enum sel part)
{
	return part < SEL_WORD_0 ? 8 : 16;
}

INLINE u32 sel_shift(enum sel part)
{
	return part < SEL_WORD_0 ? 8 * part : 16 * (part - SEL_WORD_0);
}

/* What becomes of the rest of a register when a part is written (SDWA's DST_UNUSED). */
enum dst_unused {
	UNUSED_PAD,
	UNUSED_SEXT,
	UNUSED_PRESERVE
};

struct modifiers {
	u8 sel : 4;
	bool sign_extend : 1;
	bool widen_half : 1;
	bool abs : 1;
	bool neg : 1;
};

/*
 * An operand's modifiers, compiled into one formula that applies to each of its words x:
 * (x << up >> down & keep | x << lift & keep_high) ^ invert
 */
struct adjustment {
	u32 keep;
	u32 keep_high;
	u32 invert;
	u8 up;
	u8 down;
	u8 lift;
	bool needed;
};

struct operand {
	u16 reg;
	u8 kind;
	u8 type;
	/* Whether it is a pair of registers. */
	bool wide;
	/* The second is for the upper half of a packed operand. */
	struct modifiers modifiers[2];
	union {
		u64 constant;
		u32 words[2];
	};
};

enum space {
	SPACE_FLAT,
	SPACE_SCRATCH,
	SPACE_GLOBAL,
	SPACE_BUFFER
};

enum dpp {
	DPP_NONE,
	DPP_16,
	DPP_8
};

/* A DPP control, compiled: a lane reads from lane (lane & origin) + offsets[lane % 16]. */
struct dpp_pattern {
	i8 offsets[16];
	u8 origin;
	bool wraps;
};

/* What the checker works out about an instruction as it is decoded. check/notes.h explains it. */
struct inst_notes {
	inst_handler *check;
	u32 masks[5];
	u16 registers[5];
	u8 limits[4];
	u16 traits;
};

/* The fields that the fast path of a vector instruction reads come first. */
struct inst {
	inst_handler *run;
	union {
		lanes_function *compute;
		/* For the fast path to LDS, the byte offset of each element. */
		u32 starts[2];
	};
	u16 dst;
	/* The scalar register that receives the lane mask of a comparison or a carry. */
	u8 mask_dst;
	/* A bit for each source that is not a plain vector register, and must be prepared. */
	u8 indirect;
	u16 id;
	u8 size;
	u8 encoding;
	/* Where the fast path finds each source: an offset in dwords from the start of the wave. */
	u16 operand_offsets[3];
	/* For a memory instruction, these are the address, the data and the second data. */
	struct operand src[3];
	const struct opcode *opcode;
	union {
		struct {
			struct adjustment adjustments[3];
			u8 dst_sel;
			u8 dst_unused;
			u8 omod;
			union {
				/* For the trait SIGNS, a bit for each source. */
				u8 signs;
				u8 truth_table;
			};
			/* The raw field, for instructions that give it another meaning. */
			u8 op_sel;
			bool clamp;
			bool writes_exec;
			/* The sources are scalars, and the result goes to an SGPR or to SCC. */
			bool to_scalar;
			u8 dpp;
			/* DPP's BOUND_CTRL and FI. v_permlane has the same two modifiers. */
			bool bound_ctrl;
			bool fetch_inactive;
			u8 dpp_masks;
			u32 dpp_control;
			struct dpp_pattern dpp_pattern;
			/* MFMA's CBSZ, ABID and BLGP. */
			u8 cbsz;
			u8 abid;
			u8 blgp;
		};
		struct {
			i32 offset;
			u8 space;
			/* The scalar base address or descriptor, or NO_BASE. */
			u8 base;
			/* Bypasses the caches before L2; on gfx942, system scope. */
			bool coherent;
			bool system_wide;
			/* Has at least the scope of the workgroup, where the family says so. */
			bool group_wide;
			/* Whether an atomic gives the old value. */
			bool returns;
			bool indexed;
			bool offset_in_vgpr;
			bool to_lds;
			/* The low 32 bits of the fast path's last address, for prefetching. */
			u32 last_address;
			/* The index of the TLB entry that the fast path last used. */
			u8 range_hint;
			/* A bit for each of the four components that a formatted access moves. */
			u8 components;
			/* The format of a typed buffer access, which replaces the descriptor's. */
			u8 format;
			u8 sampler;
			bool layered;
			bool unnormalized;
			/* With A16, each part of a ray's direction is followed by its inverse. */
			bool interleaved;
			/* An image's descriptor has four words instead of eight. */
			bool short_descriptor;
			/* A sample's address starts with an offset, or has a value to compare with.
			 */
			bool has_offset;
			bool compares;
			/* Where that value and the first coordinate are among the registers below.
			 */
			u8 compared;
			u8 first_coordinate;
			/* The registers of an image's address, or of a ray's operands. */
			u8 coordinates[12];
			struct operand scalar_offset;
		};
	};
	/* The mnemonic in this family, or NULL if the words are no instruction. */
	const char *name;
	/* NULL, or a description of the modifier that is not implemented. */
	const char *unsupported;
	/* If `run` is a fast path, the handler that it falls back on for all other cases. */
	inst_handler *slow_path;
	/* If the checker has replaced `run`, the original handler. */
	inst_handler *unchecked;
	struct inst_notes notes;
};

enum {
	NO_BASE = 0xff
};

INLINE bool is_rdna(enum softgpu_family family)
{
	return family >= FAMILY_RDNA2;
}

INLINE bool is_cdna3_or_4(enum softgpu_family family)
{
	return family == FAMILY_CDNA3 || family == FAMILY_CDNA4;
}

INLINE bool has(const struct inst *inst, u64 traits)
{
	return inst->opcode->traits & traits;
}

INLINE bool type_is_16_bit(enum type type)
{
	return type >= TYPE_u16 && type <= TYPE_f16;
}

INLINE bool type_is_64_bit(enum type type)
{
	return type >= TYPE_u64;
}

INLINE bool type_is_float(enum type type)
{
	return type == TYPE_f16 || type == TYPE_f32 || type == TYPE_f64;
}

#endif
