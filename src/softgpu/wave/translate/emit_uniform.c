#include "emit_uniform.h"

static const ZydisMnemonic mnemonics[] = {
	[IR_ADD] = ZYDIS_MNEMONIC_ADD,
	[IR_SUB] = ZYDIS_MNEMONIC_SUB,
	[IR_MUL] = ZYDIS_MNEMONIC_IMUL,
	[IR_AND] = ZYDIS_MNEMONIC_AND,
	[IR_OR] = ZYDIS_MNEMONIC_OR,
	[IR_XOR] = ZYDIS_MNEMONIC_XOR,
	[IR_AND_NOT] = ZYDIS_MNEMONIC_AND,
	[IR_SHL] = ZYDIS_MNEMONIC_SHL,
	[IR_SHR] = ZYDIS_MNEMONIC_SHR,
	[IR_SAR] = ZYDIS_MNEMONIC_SAR,
	[IR_MIN] = ZYDIS_MNEMONIC_CMOVNLE,
	[IR_MAX] = ZYDIS_MNEMONIC_CMOVL,
	[IR_MIN_UNSIGNED] = ZYDIS_MNEMONIC_CMOVNBE,
	[IR_MAX_UNSIGNED] = ZYDIS_MNEMONIC_CMOVB,
	[IR_COUNT_ONES] = ZYDIS_MNEMONIC_POPCNT,
	[IR_LEADING_ZEROS] = ZYDIS_MNEMONIC_BSR,
	[IR_TRAILING_ZEROS] = ZYDIS_MNEMONIC_TZCNT,
};

/* For IR_EQUAL and the comparisons after it: what acts if it is false, and if it is true. */
#define CONDITION(name) \
	{ \
		ZYDIS_MNEMONIC_J##name, ZYDIS_MNEMONIC_SET##name, ZYDIS_MNEMONIC_CMOV##name \
	}
static const struct condition {
	ZydisMnemonic jump, set, move;
} conditions[][2] = {
	{ CONDITION(NZ), CONDITION(Z) },
	{ CONDITION(LE), CONDITION(NLE) },
	{ CONDITION(NBE), CONDITION(BE) },
};

static void save_rax(struct emitter *emitter)
{
	const struct node *node = emitter->in_rax;

	if (!emitter->unsaved)
		return;
	emitter->unsaved = false;
	emitter->places[node->id] = frame_slot(emitter, bytes_of_node(node));
	EMIT(&emitter->as, MOV, emitter->places[node->id], x86_gpr(RAX, bytes_of_node(node)));
}

void free_rax(struct emitter *emitter)
{
	save_rax(emitter);
	emitter->in_rax = NULL;
}

struct x86_operand place_of(struct emitter *emitter, const struct node *node)
{
	struct x86_operand whole;

	switch (node->op) {
	case IR_CONSTANT:
		return x86_immediate(node->wide ? (i64)node->ones : (i32)node->ones);
	case IR_AFTER:
		return place_of(emitter, node->in[0]);
	case IR_LOW:
	case IR_HIGH:
		whole = place_of(emitter, node->in[0]);
		return x86_part(whole, node->op == IR_HIGH ? sizeof(u32) : 0, sizeof(u32));
	default:
		if (node == emitter->in_rax)
			save_rax(emitter);
		return emitter->places[node->id];
	}
}

struct x86_operand lanes_of(struct emitter *emitter, const struct node *node)
{
	struct x86_operand *place = &emitter->places[node->id];

	if (node->op == IR_VGPR)
		return x86_memory(WAVE_POINTER, vreg_offset(node->immediate.bits) * sizeof(u32),
				  sizeof(u32));
	if (node->op == IR_TABLE && !place->kind)
		*place = x86_memory(DATA_POINTER,
				    arena_constant(emitter->arena, node->table, LANES), 0);
	return x86_memory(place->reg, place->value, sizeof(u32));
}

/* After this, the caller may change the register. */
static struct x86_operand load(struct emitter *emitter, enum gpr gpr, const struct node *node)
{
	const struct x86_operand reg = x86_gpr(gpr, bytes_of_node(node));

	if (gpr == RAX && node == emitter->in_rax) {
		emitter->unsaved &= emitter->schedule->plans[node->id].uses > 1;
		free_rax(emitter);
		return reg;
	}
	if (gpr == RAX)
		free_rax(emitter);
	EMIT(&emitter->as, MOV, reg, place_of(emitter, node));
	return reg;
}

/* Returns an operand for an instruction that takes immediates of only 32 bits. It may be RCX. */
static struct x86_operand second_operand(struct emitter *emitter, const struct node *node)
{
	const struct x86_operand place = place_of(emitter, node);

	return place.kind == X86_IMMEDIATE && place.value != (i32)place.value
		       ? load(emitter, RCX, node)
		       : place;
}

static const struct condition *compare(struct emitter *emitter, const struct node *comparison,
				       bool wanted)
{
	const struct x86_operand first = load(emitter, RAX, comparison->in[0]);

	EMIT(&emitter->as, CMP, first, second_operand(emitter, comparison->in[1]));
	return &conditions[comparison->op - IR_EQUAL][wanted];
}

static const struct condition *test(struct emitter *emitter, struct node *boolean, bool wanted)
{
	const struct node *comparison = comparison_in(boolean);

	if (comparison)
		return compare(emitter, comparison, wanted == (comparison == boolean));
	load(emitter, RAX, boolean);
	EMIT(&emitter->as, TEST, R32(RAX), R32(RAX));
	return &conditions[0][!wanted];
}

ZydisMnemonic emit_test(struct emitter *emitter, struct node *condition, bool wanted)
{
	return test(emitter, condition, wanted)->jump;
}

static void emit_arithmetic(struct emitter *emitter, const struct node *node)
{
	const bool swaps = ir_commutes(node->op) && node->in[1] == emitter->in_rax;
	const struct x86_operand rax = load(emitter, RAX, node->in[swaps]);
	const struct node *second = node->in[!swaps];
	struct x86_operand operand = second_operand(emitter, second);
	struct assembler *as = &emitter->as;

	if (node->op == IR_AND_NOT)
		EMIT(as, NOT, rax);
	if (node->op >= IR_SHL && node->op <= IR_SAR && operand.kind != X86_IMMEDIATE) {
		load(emitter, RCX, second);
		operand = x86_gpr(RCX, 1);
	}
	if (node->op >= IR_MIN) {
		operand = load(emitter, RCX, second);
		EMIT(as, CMP, rax, operand);
	}
	if (node->op == IR_MUL && operand.kind == X86_IMMEDIATE)
		EMIT(as, IMUL, rax, rax, operand);
	else
		EMIT_ANY(as, mnemonics[node->op], rax, operand);
}

static void emit_select(struct emitter *emitter, const struct node *node)
{
	const struct condition *condition = test(emitter, node->in[0], true);
	const struct x86_operand rax = load(emitter, RAX, node->in[2]);

	EMIT_ANY(&emitter->as, condition->move, rax, load(emitter, RCX, node->in[1]));
}

static void emit_load(struct emitter *emitter, struct x86_operand memory)
{
	if (memory.bytes < sizeof(u32))
		EMIT(&emitter->as, MOVZX, R32(RAX), memory);
	else
		EMIT(&emitter->as, MOV, x86_gpr(RAX, memory.bytes), memory);
}

static void emit_lane(struct emitter *emitter, const struct node *node)
{
	const struct x86_operand lanes = lanes_of(emitter, node->in[0]);

	if (node->in[1]->op == IR_CONSTANT) {
		free_rax(emitter);
		emit_load(emitter, x86_part(lanes, node->in[1]->ones * sizeof(u32), sizeof(u32)));
	} else {
		load(emitter, RAX, node->in[1]);
		emit_load(emitter, x86_indexed(lanes, RAX, sizeof(u32)));
	}
}

static void add_constant(struct assembler *as, enum gpr gpr, i64 constant)
{
	if (constant)
		EMIT(as, ADD, R64(gpr), x86_immediate(constant));
}

/* Adds the length of a guard's range, which is its second operand and its constant part. */
static void add_length(struct emitter *emitter, const struct node *node)
{
	const struct node *length = node->in[1];
	const i64 fixed = node->highest - node->lowest;

	if (length->op == IR_CONSTANT && length->ones + fixed <= INT32_MAX) {
		EMIT(&emitter->as, ADD, R64(RAX), x86_immediate(length->ones + fixed));
		return;
	}
	load(emitter, RCX, length);
	add_constant(&emitter->as, RCX, fixed);
	EMIT(&emitter->as, ADD, R64(RAX), R64(RCX));
}

static void emit_within(struct emitter *emitter, const struct node *node)
{
	struct assembler *as = &emitter->as;

	load(emitter, RAX, node->in[0]);
	EMIT(as, ADD, R64(RAX), x86_immediate(node->lowest));
	x86_jump(as, ZYDIS_MNEMONIC_JS, emitter->failure);
	add_length(emitter, node);
	EMIT(as, CMP, R64(RAX), second_operand(emitter, node->in[2]));
	x86_jump(as, ZYDIS_MNEMONIC_JNLE, emitter->failure);
}

#define IN_RANGE(member) \
	x86_memory(RDX, offsetof(struct range, member), sizeof(((struct range *)0)->member))

/* Each guard remembers which entry of the TLB served it last. */
static void emit_translate(struct emitter *emitter, const struct node *node)
{
	struct miss *miss = &emitter->misses[emitter->miss_count++];
	struct assembler *as = &emitter->as;
	const struct range *first = emitter->tlb->ranges;

	miss->node = node;
	miss->slot = arena_allocate(emitter->arena, sizeof(first));
	memcpy(emitter->arena->data + miss->slot, &first, sizeof(first));
	save_rax(emitter);
	load(emitter, RAX, node->in[0]);
	EMIT(as, MOV, R64(RDX), x86_memory(DATA_POINTER, miss->slot, sizeof(first)));
	add_constant(as, RAX, node->lowest);
	EMIT(as, SUB, R64(RAX), IN_RANGE(start));
	add_length(emitter, node);
	miss->jumps[0] = x86_jump(as, ZYDIS_MNEMONIC_JB, 0);
	EMIT(as, CMP, R64(RAX), IN_RANGE(size));
	miss->jumps[1] = x86_jump(as, ZYDIS_MNEMONIC_JNBE, 0);
	EMIT(as, TEST, IN_RANGE(allowed),
	     x86_immediate(node->access & ACCESS_WRITE ? ACCESS_WRITE : ACCESS_READ));
	miss->jumps[2] = miss->resume = x86_jump(as, ZYDIS_MNEMONIC_JZ, 0);
	EMIT(as, MOV, R64(RAX), IN_RANGE(to_host));
}

/* Whatever may be written may be read too. */
static const struct range *find_range(struct wave *wave, u64 address, u64 length,
				      enum access access)
{
	const struct range *range =
		address < LDS_APERTURE ? vm_find(wave->tlb, address, access) : NULL;

	return range && length <= range->start + range->size - address ? range : NULL;
}

void emit_misses(struct emitter *emitter)
{
	struct assembler *as = &emitter->as;

	for (const struct miss *miss = emitter->misses;
	     miss < emitter->misses + emitter->miss_count; miss++) {
		const struct node *node = miss->node;

		for (size_t i = 0; i < ARRAY_SIZE(miss->jumps); i++)
			x86_land(as, miss->jumps[i]);
		EMIT(as, MOV, R64(RDI), R64(WAVE_POINTER));
		load(emitter, RSI, node->in[0]);
		add_constant(as, RSI, node->lowest);
		load(emitter, RDX, node->in[1]);
		add_constant(as, RDX, node->highest - node->lowest);
		EMIT(as, MOV, R32(RCX),
		     x86_immediate(node->access & ACCESS_WRITE ? ACCESS_WRITE : ACCESS_READ));
		EMIT(as, MOV, R64(RAX), x86_immediate((i64)find_range));
		EMIT(as, VZEROUPPER, NO_OPERAND);
		EMIT(as, CALL, R64(RAX));
		EMIT(as, TEST, R64(RAX), R64(RAX));
		x86_jump(as, ZYDIS_MNEMONIC_JZ, emitter->failure);
		EMIT(as, MOV, x86_memory(DATA_POINTER, miss->slot, sizeof(u64)), R64(RAX));
		EMIT(as, MOV, R64(RDX), R64(RAX));
		x86_jump(as, ZYDIS_MNEMONIC_JMP, miss->resume);
	}
}

/*
 * The waves of a group take turns at an instruction, so the pointer is compared with that of a
 * number of runs ago which most groups' sizes divide.
 */
static void emit_movement(struct emitter *emitter, const struct node *node)
{
	enum {
		HISTORY = 8
	};
	const u32 history = arena_allocate(emitter->arena, HISTORY * sizeof(u64));
	const struct x86_operand earlier =
		x86_indexed(x86_memory(DATA_POINTER, history, sizeof(u64)), RCX, sizeof(u64));
	struct assembler *as = &emitter->as;

	load(emitter, RAX, node->in[0]);
	EMIT(as, MOV, R32(RCX), emitter->runs);
	EMIT(as, AND, R32(RCX), x86_immediate(HISTORY - 1));
	EMIT(as, MOV, R64(RDX), earlier);
	EMIT(as, MOV, earlier, R64(RAX));
	EMIT(as, SUB, R64(RAX), R64(RDX));
}

static void emit_snapshot(struct emitter *emitter, const struct node *node)
{
	const struct x86_operand copy = frame_slot(emitter, 16), xmm = x86_vector(0, 16);

	load(emitter, RAX, node->in[0]);
	EMIT(&emitter->as, VMOVUPS, xmm, x86_memory(RAX, node->immediate.offset, 16));
	EMIT(&emitter->as, VMOVUPS, copy, xmm);
	EMIT(&emitter->as, LEA, R64(RAX), x86_part(copy, 0, sizeof(u64)));
}

/* Leaves the value in RAX. */
static void compute(struct emitter *emitter, const struct node *node)
{
	struct assembler *as = &emitter->as;

	switch (node->op) {
	case IR_FIELD:
		free_rax(emitter);
		return emit_load(emitter, x86_memory(WAVE_POINTER, node->immediate.offset,
						     node->immediate.bytes));
	case IR_EQUAL:
	case IR_GREATER:
	case IR_AT_MOST:
		EMIT_ANY(as, compare(emitter, node, true)->set, x86_gpr(RAX, 1));
		EMIT(as, MOVZX, R32(RAX), x86_gpr(RAX, 1));
		return EMIT(as, NEG, R32(RAX));
	case IR_SELECT:
		return emit_select(emitter, node);
	case IR_JOIN:
		load(emitter, RAX, node->in[1]);
		load(emitter, RCX, node->in[0]);
		EMIT(as, SHL, R64(RAX), x86_immediate(32));
		return EMIT(as, OR, R64(RAX), R64(RCX));
	case IR_ZERO_EXTEND:
		load(emitter, RAX, node->in[0]);
		return;
	case IR_SIGN_EXTEND:
		return EMIT(as, MOVSXD, R64(RAX), load(emitter, RAX, node->in[0]));
	case IR_COUNT_ONES:
	case IR_LEADING_ZEROS:
	case IR_TRAILING_ZEROS:
		EMIT_ANY(as, mnemonics[node->op], R64(RAX), load(emitter, RAX, node->in[0]));
		if (node->op == IR_LEADING_ZEROS)
			EMIT(as, XOR, R32(RAX), x86_immediate(63));
		return;
	case IR_LOAD_SCALAR:
		load(emitter, RAX, node->in[0]);
		return emit_load(emitter,
				 x86_memory(RAX, node->immediate.offset, node->immediate.bytes));
	case IR_SNAPSHOT:
		return emit_snapshot(emitter, node);
	case IR_MOVEMENT:
		return emit_movement(emitter, node);
	case IR_LANE:
		return emit_lane(emitter, node);
	case IR_TRANSLATE:
		return emit_translate(emitter, node);
	default:
		return emit_arithmetic(emitter, node);
	}
}

void emit_uniform(struct emitter *emitter, const struct node *node)
{
	if (node->op == IR_EXPECT) {
		x86_jump(&emitter->as, emit_test(emitter, node->in[0], false), emitter->failure);
	} else if (node->op == IR_EXPECT_WITHIN) {
		emit_within(emitter, node);
	} else if (node->op == IR_FIELD && node->immediate.bytes >= sizeof(u32)) {
		emitter->places[node->id] =
			x86_memory(WAVE_POINTER, node->immediate.offset, node->immediate.bytes);
	} else {
		compute(emitter, node);
		emitter->in_rax = node;
		emitter->unsaved = true;
	}
}

/* A value that is still in another field is copied first, since that field may be written too. */
void emit_field_writes(struct emitter *emitter)
{
	struct x86_operand sources[REG_NULL + MAX_OPERAND_REGS];
	struct assembler *as = &emitter->as;

	free_rax(emitter);
	for (int writes = 0; writes < 2; writes++) {
		struct x86_operand *source = sources;

		for (u32 i = 0; i < emitter->ir->root_count; i++) {
			const struct node *root = emitter->ir->roots[i];
			const u32 bytes = root->immediate.bytes;
			struct x86_operand to = x86_memory(WAVE_POINTER, root->immediate.offset,
							   bytes),
					   from;

			if (root->op != IR_SET_FIELD)
				continue;
			from = writes ? *source : place_of(emitter, root->in[0]);
			if (!writes && (from.kind != X86_MEMORY || from.reg != WAVE_POINTER)) {
				*source++ = from;
				continue;
			}
			if (!writes)
				to = *source = frame_slot(emitter, bytes_of_node(root->in[0]));
			if (from.kind == X86_MEMORY || from.value != (i32)from.value) {
				EMIT(as, MOV, x86_gpr(RAX, bytes_of_node(root->in[0])), from);
				from = x86_gpr(RAX, to.bytes);
			}
			EMIT(as, MOV, to, from);
			source++;
		}
	}
}
