#include "registers.h"

#include "emit_uniform.h"

/* An address is no vector, and neither is the uniform operand of these two. */
static bool uses_vector(const struct node *node, int operand)
{
	return node->in[operand] && !ir_is_address(node->in[operand]) &&
	       !reads_from_memory(node, operand) && node->op != IR_LANE_BITS &&
	       node->op != IR_BROADCAST_64;
}

void registers_begin_loop(struct registers *registers, struct emitter *emitter, u32 first, u32 end)
{
	const struct ir *ir = emitter->ir;

	registers->emitter = emitter;
	registers->bytes = ir->chunk_lanes * sizeof(u32);
	registers->allocatable =
		(registers->bytes == 64 ? UINT32_MAX : UINT16_MAX) & ~(1u << SCRATCH_VECTOR);
	memset(registers->holders, 0, sizeof(registers->holders));
	memset(registers->numbers, 0, ir->node_count);
	memset(registers->is_overwritten, 0, ir->node_count);
	memset(registers->next_uses, 0, ir->node_count * sizeof(u16));
	for (u32 step = end; step-- > first;) {
		const struct node *node = emitter->schedule->steps[step];

		for (int i = 0; i < 3; i++) {
			if (uses_vector(node, i))
				registers->later_uses[step][i] =
					registers->next_uses[node->in[i]->id];
		}
		for (int i = 0; i < 3; i++) {
			if (uses_vector(node, i))
				registers->next_uses[node->in[i]->id] = step + 1;
		}
	}
}

void registers_begin_step(struct registers *registers, u32 step)
{
	const struct node *node = registers->emitter->schedule->steps[step];

	registers->pinned = 0;
	for (int i = 0; i < 3; i++) {
		if (!uses_vector(node, i))
			continue;
		registers->next_uses[node->in[i]->id] = registers->later_uses[step][i];
		if (is_in_register(registers, node->in[i]))
			registers->pinned |= 1u << (registers->numbers[node->in[i]->id] - 1);
	}
}

static void unassign(struct registers *registers, u32 number)
{
	registers->numbers[registers->holders[number]->id] = 0;
	registers->holders[number] = NULL;
	registers->pinned &= ~(1u << number);
}

void release(struct registers *registers, const struct node *node)
{
	if (node && is_in_register(registers, node) && !is_used_later(registers, node))
		unassign(registers, registers->numbers[node->id] - 1);
}

void registers_end_step(struct registers *registers, u32 step)
{
	const struct node *node = registers->emitter->schedule->steps[step];

	for (int i = 0; i < 3; i++)
		release(registers, node->in[i]);
	release(registers, node);
}

struct x86_operand vector_constant(const struct registers *registers, u32 word)
{
	u32 words[16];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = word;
	return x86_memory(DATA_POINTER,
			  arena_constant(registers->emitter->arena, words, ARRAY_SIZE(words)),
			  registers->bytes);
}

/* Returns memory that has the value's present chunk, or NO_OPERAND. */
static struct x86_operand memory_of(struct registers *registers, const struct node *node)
{
	struct emitter *emitter = registers->emitter;

	if (node->op == IR_CONSTANT)
		return vector_constant(registers, node->ones);
	if (node->op == IR_TABLE || (node->op == IR_VGPR && !registers->is_overwritten[node->id]))
		return chunk_at(registers, lanes_of(emitter, node));
	return node->varying ? emitter->places[node->id] : NO_OPERAND;
}

static u32 free_register(const struct registers *registers)
{
	FOR_LANES_IN (number, registers->allocatable) {
		if (!registers->holders[number])
			return number;
	}
	return MAX_VECTORS;
}

static u32 evict(struct registers *registers)
{
	struct emitter *emitter = registers->emitter;
	const u32 candidates = registers->allocatable & ~registers->pinned;
	u32 number = __builtin_ctz(candidates);
	const struct node *victim;

	FOR_LANES_IN (other, candidates) {
		if (registers->next_uses[registers->holders[other]->id] >
		    registers->next_uses[registers->holders[number]->id])
			number = other;
	}
	victim = registers->holders[number];
	if (victim->varying && !memory_of(registers, victim).kind) {
		emitter->places[victim->id] = frame_slot(emitter, registers->bytes);
		EMIT(&emitter->as, VMOVUPS, emitter->places[victim->id], vector(registers, number));
	}
	unassign(registers, number);
	return number;
}

static u32 assign(struct registers *registers, const struct node *node, u32 number)
{
	registers->holders[number] = node;
	registers->numbers[node->id] = number + 1;
	registers->pinned |= 1u << number;
	return number;
}

u32 allocate(struct registers *registers, const struct node *node)
{
	const u32 number = free_register(registers);

	return assign(registers, node, number == MAX_VECTORS ? evict(registers) : number);
}

void hand_over(struct registers *registers, const struct node *operand, const struct node *result)
{
	const u32 number = registers->numbers[operand->id] - 1;

	unassign(registers, number);
	assign(registers, result, number);
}

u32 in_register(struct registers *registers, const struct node *node)
{
	struct emitter *emitter = registers->emitter;
	struct x86_operand to;

	if (!is_in_register(registers, node)) {
		to = vector(registers, allocate(registers, node));
		if (node->varying || node->op == IR_CONSTANT)
			EMIT(&emitter->as, VMOVUPS, to, memory_of(registers, node));
		else
			EMIT(&emitter->as, VBROADCASTSS, to, place_of(emitter, node));
	}
	return registers->numbers[node->id] - 1;
}

struct x86_operand in_place(struct registers *registers, const struct node *node)
{
	const bool is_worth_holding = node->op != IR_CONSTANT && is_used_later(registers, node) &&
				      free_register(registers) != MAX_VECTORS;

	if (is_in_register(registers, node) || is_worth_holding ||
	    (!node->varying && node->op != IR_CONSTANT))
		return vector(registers, in_register(registers, node));
	return memory_of(registers, node);
}
