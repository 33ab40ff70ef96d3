/*
 * The translator's intermediate representation: a graph of values in SSA form. A value is uniform,
 * which means the same in all lanes, or varying. Uniform values are computed once, in the host's
 * general registers. Varying ones are computed in a loop over the wave's chunks. A chunk is as many
 * lanes as one of the host's vectors holds. The constructors fold constants, and return the
 * existing node if there is an equal one.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_IR_H
#define SOFTGPU_WAVE_TRANSLATE_IR_H

#include "softgpu/wave/wave.h"

enum ir_op {
	IR_CONSTANT,
	/* A member of struct wave, and a vector register, as they were when the block began. */
	IR_FIELD,
	IR_VGPR,
	/* A constant for each lane. */
	IR_TABLE,

	/*
	 * Integers. A shift's count has 32 bits, and is less than the width of what is shifted. A
	 * comparison gives a boolean, which is a word of all zeros or all ones.
	 */
	IR_ADD,
	IR_SUB,
	IR_MUL,
	IR_AND,
	IR_OR,
	IR_XOR,
	/* The first operand is the one that is inverted. */
	IR_AND_NOT,
	IR_SHL,
	IR_SHR,
	IR_SAR,
	IR_MIN,
	IR_MAX,
	IR_MIN_UNSIGNED,
	IR_MAX_UNSIGNED,
	IR_EQUAL,
	/* The first compares signed numbers, and the second unsigned ones. */
	IR_GREATER,
	IR_AT_MOST,
	IR_SELECT,

	/* See wide.h. */
	IR_LOW,
	IR_HIGH,
	IR_JOIN,
	IR_ZERO_EXTEND,
	IR_SIGN_EXTEND,

	/* The results from here on are uniform. These three need a uniform operand of 64 bits. */
	IR_COUNT_ONES,
	IR_LEADING_ZEROS,
	IR_TRAILING_ZEROS,
	IR_LOAD_SCALAR,
	/* Copies 16 bytes in a single access, and gives a pointer to the copy. */
	IR_SNAPSHOT,
	/* The first operand, which may be used only once the second, a guard, has passed. */
	IR_AFTER,
	/* How far a pointer has moved since some runs ago. That is how far ahead its loop
	 * prefetches. */
	IR_MOVEMENT,
	/* One lane of a value. */
	IR_LANE,
	/* Reductions over the lanes. A ballot's bits for inactive lanes mean nothing. */
	IR_BALLOT,
	IR_LEAST,
	IR_GREATEST,

	/*
	 * Guards. All of them run before anything is written, so if one fails, the interpreter can
	 * run the block from its start. The first is a reduction.
	 */
	IR_EXPECT_ZERO,
	IR_EXPECT,
	/* For a start, a length and a limit: start + lowest >= 0, start + length + highest <=
	 * limit. */
	IR_EXPECT_WITHIN,
	/* The same for an address and a length, within one mapping. It gives the offset to the
	 * host. */
	IR_TRANSLATE,

	/* Effects. */
	IR_SET_FIELD,
	IR_SET_VGPR,
	/* Takes an address, the data, and a boolean if only some lanes store. */
	IR_STORE,

	/*
	 * The results from here on are varying. An address is a host pointer plus the lane's number
	 * times the stride; or plus the index of the chunk's first lane times the scale, and the
	 * stride from there on; or plus each lane's own index times the scale. The last operand of
	 * the first two may be an IR_MOVEMENT.
	 */
	IR_WAVE_ADDRESS,
	IR_CHUNK_ADDRESS,
	IR_LANE_ADDRESS,
	/* Takes an address, and a boolean if only some lanes load. */
	IR_LOAD,
	/* Makes a boolean of each lane's bit of a mask. */
	IR_LANE_BITS,
	/* The operand, for a user that reads it after its loop has ended. */
	IR_KEEP,
	/* Each lane reads the lane that the second operand names, of one chunk of the first. */
	IR_PERMUTE,
	/* The same within a chunk. Here the first operand names the lanes. */
	IR_REORDER,
	IR_CHUNK_FIRST,

	/*
	 * These are the host's instructions. Elements of 64 bits take two vectors: IR_ZIP_LOW and
	 * IR_ZIP_HIGH make those from the low and the high words, and IR_SHUFFLE takes them apart.
	 */
	IR_ZIP_LOW,
	IR_ZIP_HIGH,
	IR_SHUFFLE,
	IR_SHUFFLE_BYTES,
	IR_BROADCAST_64,
	IR_MUL_64,
	IR_MUL_64_UNSIGNED,
	IR_SHL_64,
	IR_SHR_64,
	IR_SHL_16,
	IR_SHR_16,
	IR_SAR_16,
	IR_DOT_16,
	/* Each operation on f32 is followed by the same one on f64. */
	IR_ADD_F32,
	IR_ADD_F64,
	IR_SUB_F32,
	IR_SUB_F64,
	IR_MUL_F32,
	IR_MUL_F64,
	IR_DIV_F32,
	IR_DIV_F64,
	IR_FMA_F32,
	IR_FMA_F64,
	IR_SQRT_F32,
	IR_SQRT_F64,
	IR_ROUND_F32,
	IR_ROUND_F64,
	IR_COMPARE_F32,
	IR_COMPARE_F64,
	IR_I32_TO_F32,
	IR_F32_TO_I32,
	IR_F16_TO_F32,
	IR_F32_TO_F16,
	/* The first two convert the half that the immediate names. The others fill one half from
	 * each. */
	IR_F32_TO_F64,
	IR_I32_TO_F64,
	IR_F64_TO_F32,
	IR_F64_TO_I32,
	IR_OP_COUNT
};

/* What an operation needs besides its operands. */
union ir_immediate {
	u64 bits;
	/* For a field, a load or a store. Lanes that move 8 or 16 bytes need several vectors. */
	struct {
		i32 offset;
		u8 bytes;
		u8 vector;
		/* The number of loops that must end between the block's main loop and this store.
		 */
		u16 pass;
	};
	struct {
		i32 stride;
		i32 scale;
	};
	/* For a permutation: all lanes of a chunk read within so many aligned chunks. This is one.
	 */
	struct {
		u32 reach;
		u32 chunk;
	};
};

struct node {
	u8 op;
	/* Whether it has 64 bits. No code is made for a wide, varying value, but only for its
	 * words. */
	bool wide;
	bool varying;
	bool boolean;
	/* Whether it is a lane mask that depends on a ballot. */
	bool from_ballot;
	/* Whether it is an f32 that is known not to be denormal. */
	bool flushed;
	u16 id;
	/* The next node of the same hash, or 0. */
	u16 next;
	struct node *in[3];
	union ir_immediate immediate;
	/* The bits that can be set. */
	u64 ones;
	/* A wide value's words, once they have been asked for, and the value whose high word this
	 * is. */
	struct node *low, *high, *whole;
	union {
		const u32 *table;
		/* For a carry, what was added. */
		struct node *addends[2];
		/* For IR_SET_VGPR, the register's old value. */
		struct node *replaced;
		/* For the two guards of a range, which grow as more accesses share them. */
		struct {
			i64 lowest, highest;
			unsigned int access;
		};
	};
};

enum {
	IR_MAX_NODES = 4096,
	IR_MAX_TABLES = 512,
	IR_BUCKETS = 2048
};

struct ir {
	/* The lanes of a wave, and those of a chunk. */
	u32 width;
	u32 chunk_lanes;
	/* If this is set, the nodes that were made since mean nothing. */
	bool overflowed;
	u32 node_count, root_count, table_count;
	u16 buckets[IR_BUCKETS];
	/* The guards and the effects, in the order in which they were made. */
	struct node *roots[IR_MAX_NODES];
	struct node nodes[IR_MAX_NODES];
	vreg tables[IR_MAX_TABLES];
};

void ir_reset(struct ir *ir, u32 width, u32 chunk_lanes);

/* Makes a node as it is described. Operands that the operation does not have are NULL. */
struct node *ir_node(struct ir *ir, enum ir_op op, struct node *a, struct node *b, struct node *c,
		     union ir_immediate immediate);

INLINE struct node *ir_pair(struct ir *ir, enum ir_op op, struct node *a, struct node *b, u64 bits)
{
	return ir_node(ir, op, a, b, NULL, (union ir_immediate){ bits });
}

struct node *ir_constant(struct ir *ir, u64 value, bool wide);
struct node *ir_table(struct ir *ir, const u32 values[LANES]);
struct node *ir_field(struct ir *ir, u32 offset, u32 bytes);

INLINE struct node *ir_word(struct ir *ir, u32 value)
{
	return ir_constant(ir, value, false);
}

INLINE u64 ir_all_bits(bool wide)
{
	return wide ? UINT64_MAX : UINT32_MAX;
}

INLINE bool ir_is(const struct node *node, u64 value)
{
	return node->op == IR_CONSTANT && node->immediate.bits == (value & ir_all_bits(node->wide));
}

INLINE bool ir_is_not(const struct node *node)
{
	return node->op == IR_XOR && ir_is(node->in[1], UINT64_MAX);
}

INLINE bool ir_is_comparison(const struct node *node)
{
	return node->op >= IR_EQUAL && node->op <= IR_AT_MOST;
}

INLINE bool ir_is_reduction(const struct node *node)
{
	return node->op >= IR_BALLOT && node->op <= IR_EXPECT_ZERO;
}

INLINE bool ir_is_address(const struct node *node)
{
	return node->op >= IR_WAVE_ADDRESS && node->op <= IR_LANE_ADDRESS;
}

INLINE bool ir_commutes(enum ir_op op)
{
	return op == IR_ADD || (op >= IR_MUL && op <= IR_XOR) || (op >= IR_MIN && op <= IR_EQUAL);
}

#endif
