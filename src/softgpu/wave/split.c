#include "split.h"

#include "opcodes.h"

/* Narrows an operation on pairs of registers down to one of its two results. */
static void take_half(struct inst *inst, int half)
{
	inst->dst += half;
	for (int i = 0; i < 3; i++) {
		struct operand *source = &inst->src[i];
		bool upper = source->modifiers[half].sel == SEL_NEXT_DWORD;

		source->wide = false;
		source->reg += upper && source->kind != OPERAND_STATUS;
		source->constant >>= upper ? 32 : 0;
		source->modifiers[0] = source->modifiers[half];
		source->modifiers[0].sel = SEL_DWORD;
	}
	if (inst->id == OP_v_pk_mov_b32) {
		inst->src[0] = inst->src[half];
		inst->src[1] = (struct operand){ 0 };
	}
}

static bool reads_result_of(const struct inst *reader, const struct inst *writer)
{
	for (int i = 0; i < 3; i++) {
		if (reader->src[i].kind == OPERAND_VGPR && reader->src[i].reg == writer->dst)
			return true;
	}
	return false;
}

static struct inst move_from_spare(const struct inst *writer)
{
	struct inst move = *writer;

	move.id = OP_v_mov_b32;
	move.encoding = ENC_VOP1;
	move.opcode = &opcodes[move.id];
	move.clamp = false;
	move.src[0] = (struct operand){ .kind = OPERAND_VGPR, .type = TYPE_u32, .reg = REG_TEMP };
	move.src[0].modifiers[0].sel = SEL_DWORD;
	move.src[1] = move.src[2] = (struct operand){ 0 };
	return move;
}

/* Both operations must see their sources as they were before either wrote. */
u32 inst_split(struct inst steps[static MAX_MICRO_OPS], u32 count)
{
	if (has(&steps[0], PACKED) && !type_is_16_bit(steps[0].opcode->dst_type)) {
		steps[1] = steps[0];
		take_half(&steps[0], 0);
		take_half(&steps[1], 1);
	} else if (steps[0].encoding != ENC_VOPD) {
		return count;
	}
	if (!steps[0].name)
		return 1;
	if (!reads_result_of(&steps[1], &steps[0]))
		return 2;
	if (reads_result_of(&steps[0], &steps[1])) {
		steps[2] = move_from_spare(&steps[0]);
		steps[0].dst = REG_TEMP;
		return 3;
	}
	steps[2] = steps[0];
	steps[0] = steps[1];
	steps[1] = steps[2];
	return 2;
}
