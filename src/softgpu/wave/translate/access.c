#include "access.h"

#include <stdlib.h>

#include "address.h"

/* With these, IR_SHUFFLE picks the lower or the upper pairs of words of its two operands. */
enum {
	LOWER_PAIRS = 0x44,
	UPPER_PAIRS = 0xee
};

bool access_is_plain(const struct inst *inst)
{
	return inst->opcode->kind == KIND_MEMORY && !inst->coherent && !inst->to_lds &&
	       !has(inst, ADDS_LANE | TRANSPOSES | BLOCK | GDS) &&
	       (inst->encoding != ENC_SMEM ||
		(has(inst, LOADS) && inst->opcode->bytes >= sizeof(u32)));
}

/* Converts between four registers, and four vectors that hold the 16 bytes of every fourth lane. */
static void transpose(struct ir *ir, struct node *words[4])
{
	struct node *pairs[4];

	for (int i = 0; i < 4; i++)
		pairs[i] = ir_pair(ir, i % 2 ? IR_ZIP_HIGH : IR_ZIP_LOW, words[i & 2], words[i | 1],
				   0);
	for (int i = 0; i < 4; i++)
		words[i] = ir_pair(ir, IR_SHUFFLE, pairs[i / 2], pairs[i / 2 + 2],
				   i % 2 ? UPPER_PAIRS : LOWER_PAIRS);
}

/* Returns how many of a lane's remaining bytes the host moves at once. */
static u32 piece_bytes(const struct location *location, u32 left, bool loads)
{
	const struct node *address = location->address;

	if (!address->varying)
		return MIN(left, sizeof(u64));
	if (location->dword_step != sizeof(u32) || location->active)
		return MIN(left, sizeof(u32));
	/*
	 * Overlapping loads are cheaper one dword at a time. Where each lane's load begins within
	 * that of its neighbour, they cannot all be aligned, so none counts on being a single
	 * access.
	 */
	if (loads && address->op != IR_LANE_ADDRESS &&
	    (address->immediate.stride == sizeof(u32) ||
	     (!address->immediate.stride && !location->is_shared)))
		return MIN(left, sizeof(u32));
	return left == 12 ? 8 : left;
}

static void load_piece(struct ir *ir, const struct location *location, i32 offset, u32 bytes,
		       struct node **words)
{
	const enum ir_op op = location->address->varying ? IR_LOAD : IR_LOAD_SCALAR;

	for (u32 i = 0; i < (op == IR_LOAD ? DIV_ROUND_UP(bytes, sizeof(u32)) : 1); i++)
		words[i] = ir_node(
			ir, op, location->address, op == IR_LOAD ? location->active : NULL, NULL,
			(union ir_immediate){ .offset = offset, .bytes = bytes, .vector = i });
	if (bytes == 16) {
		transpose(ir, words);
	} else if (bytes == 8) {
		struct node *wide = op == IR_LOAD ? ir_unzip(ir, words[0], words[1]) : words[0];

		words[0] = ir_low(ir, wide);
		words[1] = ir_high(ir, wide);
	}
}

/* With ECC, a 16-bit load clears the other half, as in transfer.c. */
static struct node *place_small(struct block *block, const struct inst *inst, struct node *value)
{
	const u32 up = 32 - 8 * inst->opcode->bytes, shift = has(inst, HIGH_HALF) ? 16 : 0;
	const u32 part = (u32)UINT16_MAX << shift;
	struct ir *ir = &block->ir;

	if (has(inst, EXTENDS_SIGN))
		value = ir_with(ir, IR_SAR, ir_with(ir, IR_SHL, value, up), up);
	if (!has(inst, LOW_HALF | HIGH_HALF))
		return value;
	value = ir_with(ir, IR_AND, ir_with(ir, IR_SHL, value, shift), part);
	if (!is_rdna(block->copy.family))
		return value;
	return ir_binary(ir, IR_OR, value,
			 ir_with(ir, IR_AND, block_vector(block, inst->dst), ~part));
}

static void load(struct block *block, const struct inst *inst, const struct location *location,
		 u32 element)
{
	const u32 bytes = inst->opcode->bytes, dwords = DIV_ROUND_UP(bytes, sizeof(u32));
	struct node *words[16] = { NULL };
	struct location copy;

	if (location->is_shared && !location->address->varying && bytes == 16) {
		copy = (struct location){ .address = ir_pair(&block->ir, IR_SNAPSHOT,
							     location->address, NULL,
							     (u32)location->offsets[0]),
					  .dword_step = sizeof(u32) };
		location = &copy;
	}
	for (u32 done = 0, piece; done < bytes; done += piece) {
		piece = piece_bytes(location, bytes - done, true);
		load_piece(&block->ir, location,
			   location->offsets[element] + done / 4 * location->dword_step, piece,
			   words + done / 4);
	}
	for (u32 i = 0; i < dwords; i++) {
		if (inst->encoding == ENC_SMEM)
			block_set_scalar(block, inst->dst + i, words[i]);
		else
			block_set_vector(block, inst->dst + element * dwords + i,
					 bytes < sizeof(u32) ? place_small(block, inst, words[i])
							     : words[i]);
	}
}

/*
 * A loop makes all accesses of one chunk before those of the next. So two of them may share a loop
 * only if no lane touches with the one what another lane touches with the other.
 */
static bool may_overlap(const struct ir *ir, const struct footprint *a, const struct footprint *b)
{
	const i64 stride = labs(a->address->immediate.stride), length = (ir->width - 1) * stride;

	if (a->address != b->address || a->address->op != IR_WAVE_ADDRESS)
		return true;
	return MAX(a->end, b->end) - MIN(a->start, b->start) > stride &&
	       a->start < b->end + length && b->start < a->end + length;
}

/* Notes an access, and returns the first loop after the main one in which it can be made. */
static u32 add_footprint(struct block *block, const struct inst *inst, const struct node *address,
			 i32 offset, u32 bytes)
{
	struct footprint *own = &block->footprints[block->footprint_count++];

	*own = (struct footprint){ address,	      offset,
				   offset + bytes,    inst->encoding == ENC_DS,
				   has(inst, STORES), 0 };
	for (const struct footprint *other = block->footprints; own->stores && other < own;
	     other++) {
		if (other->in_lds == own->in_lds)
			own->pass =
				MAX(own->pass, other->pass + may_overlap(&block->ir, other, own));
	}
	return own->pass;
}

static void store(struct block *block, const struct inst *inst, const struct location *location,
		  u32 element)
{
	const u32 bytes = piece_bytes(location, inst->opcode->bytes, false);
	struct ir *ir = &block->ir;

	for (u32 done = 0; done < inst->opcode->bytes; done += bytes) {
		const i32 offset = location->offsets[element] + done / 4 * location->dword_step;
		const u32 pass = add_footprint(block, inst, location->address, offset, bytes);
		const u32 count = DIV_ROUND_UP(bytes, sizeof(u32));
		struct node *words[4] = { NULL }, *wide;

		for (u32 i = 0; i < count; i++)
			words[i] = block_vector(block, inst->src[1 + element].reg + done / 4 + i);
		if (has(inst, HIGH_HALF))
			words[0] = ir_with(ir, IR_SHR, words[0], 16);
		if (bytes == 16)
			transpose(ir, words);
		if (bytes == 8) {
			wide = ir_join(ir, words[0], words[1]);
			words[0] = ir_zip(ir, wide, 0);
			words[1] = ir_zip(ir, wide, 1);
		}
		for (u32 i = 0; i < count; i++)
			ir_node(ir, IR_STORE, location->address,
				pass ? ir_keep(ir, words[i]) : words[i], location->active,
				(union ir_immediate){ .offset = offset,
						      .bytes = bytes,
						      .vector = i,
						      .pass = pass });
	}
}

/*
 * Where lanes store to the same place, the last one must win. Wider stores are not made in the
 * order of the lanes, so they must not overlap.
 */
static bool can_store(const struct block *block, const struct inst *inst,
		      const struct location *location)
{
	const struct node *address = location->address;
	const u32 bytes = location->dword_step == sizeof(u32) ? inst->opcode->bytes : sizeof(u32);

	if (!address->varying || bytes == 12)
		return false;
	if (block->activity == SOME_ACTIVE)
		return location->active && bytes == sizeof(u32);
	return bytes <= sizeof(u32) ||
	       (address->op != IR_LANE_ADDRESS && (u32)abs(address->immediate.stride) >= bytes);
}

static bool follows_store(const struct block *block, const struct inst *inst)
{
	for (u32 i = 0; i < block->footprint_count; i++) {
		if (block->footprints[i].stores &&
		    block->footprints[i].in_lds == (inst->encoding == ENC_DS))
			return true;
	}
	return false;
}

enum lowering lower_access(struct block *block, struct entry *entry)
{
	const struct inst *inst = &entry->inst;
	struct location location;

	if (block->activity == NONE_ACTIVE && inst->encoding != ENC_SMEM)
		return LOWERED;
	if (block->footprint_count > MAX_BLOCK_ACCESSES - 8 ||
	    (has(inst, LOADS) && follows_store(block, inst)))
		return NEEDS_NEW_BLOCK;
	if (!locate(block, entry, &location) ||
	    (has(inst, STORES) && !can_store(block, inst, &location)))
		return NEEDS_HANDLER;
	/* The host has no single access of 12 bytes. */
	if (inst->opcode->bytes == 12 && location.is_shared &&
	    piece_bytes(&location, 12, has(inst, LOADS)) != sizeof(u32))
		return NEEDS_HANDLER;
	for (u32 element = 0; element <= has(inst, PAIR); element++) {
		if (has(inst, STORES)) {
			store(block, inst, &location, element);
			continue;
		}
		load(block, inst, &location, element);
		if (location.address->varying)
			add_footprint(block, inst, location.address, location.offsets[element],
				      (inst->opcode->bytes - 1) / 4 * location.dword_step +
					      MIN(inst->opcode->bytes, sizeof(u32)));
	}
	return LOWERED;
}
