#include "emit_loop.h"

#include "emit_memory.h"
#include "emit_uniform.h"
#include "emit_vector.h"

/* So many reductions of each kind are held in registers. The others are in the frame. */
enum {
	MAX_ACCUMULATORS = 7,
	MAX_BALLOTS = 2
};

struct loop {
	struct emitter *emitter;
	struct addresses addresses;
	/* The boolean that k1 has. */
	const struct node *in_mask;
	/* All IR_EXPECT_ZERO of a loop share one accumulator. */
	struct x86_operand mismatches;
	u32 accumulators, ballots;
	struct registers registers;
};

static struct x86_operand new_accumulator(struct loop *loop, u32 initial)
{
	struct registers *registers = &loop->registers;
	struct assembler *as = &loop->emitter->as;
	const u32 number =
		loop->accumulators < MAX_ACCUMULATORS ? loop->accumulators++ : SCRATCH_VECTOR;
	struct x86_operand place = vector(registers, number);

	registers->allocatable &= ~(1u << number);
	EMIT(as, VMOVUPS, place, vector_constant(registers, initial));
	if (number == SCRATCH_VECTOR) {
		place = frame_slot(loop->emitter, registers->bytes);
		EMIT(as, VMOVUPS, place, vector(registers, number));
	}
	return place;
}

/* Until the loop has ended, a reduction's place is its accumulator. */
static void begin_reduction(struct loop *loop, const struct node *node)
{
	struct x86_operand *place = &loop->emitter->places[node->id];

	if (node->op == IR_BALLOT) {
		*place = loop->ballots < MAX_BALLOTS ? R64(R10 + loop->ballots++)
						     : frame_slot(loop->emitter, sizeof(u64));
		EMIT(&loop->emitter->as, MOV, *place, x86_immediate(0));
	} else if (node->op != IR_EXPECT_ZERO) {
		*place = new_accumulator(loop, node->op == IR_LEAST ? INT32_MAX : 1u << 31);
	} else {
		if (!loop->mismatches.kind)
			loop->mismatches = new_accumulator(loop, 0);
		*place = loop->mismatches;
	}
}

static void need_mask(struct loop *loop, const struct node *boolean)
{
	struct registers *registers = &loop->registers;

	if (boolean && registers->bytes == 64 && loop->in_mask != boolean) {
		EMIT(&loop->emitter->as, VPMOVD2M, K1,
		     vector(registers, in_register(registers, boolean)));
		loop->in_mask = boolean;
	}
}

static ZydisMnemonic reducing_mnemonic(const struct node *node)
{
	return node->op == IR_LEAST	 ? ZYDIS_MNEMONIC_VPMINSD
	       : node->op == IR_GREATEST ? ZYDIS_MNEMONIC_VPMAXSD
					 : ZYDIS_MNEMONIC_VORPS;
}

static void emit_reduction(struct loop *loop, const struct node *node)
{
	const struct x86_operand place = loop->emitter->places[node->id];
	struct registers *registers = &loop->registers;
	struct assembler *as = &loop->emitter->as;
	const struct x86_operand value = vector(registers, in_register(registers, node->in[0]));
	const struct x86_operand to =
		place.kind == X86_REGISTER ? place : vector(registers, SCRATCH_VECTOR);

	if (node->op != IR_BALLOT) {
		EMIT_ANY(as, reducing_mnemonic(node), to, value, place);
		if (place.kind == X86_MEMORY)
			EMIT(as, VMOVUPS, place, to);
		return;
	}
	need_mask(loop, node->in[0]);
	if (registers->bytes == 64)
		EMIT(as, KMOVW, R32(RAX), K1);
	else
		EMIT(as, VMOVMSKPS, R32(RAX), value);
	EMIT(as, SHLX, R64(RAX), R64(RAX), R64(LANE));
	EMIT(as, OR, place, R64(RAX));
}

/* Halves the vector until one lane is left. After the loop, any vector register is free for that.
 */
static void reduce_lanes(struct loop *loop, const struct node *node, struct x86_operand to)
{
	const u32 value = SCRATCH_VECTOR, other = SCRATCH_VECTOR - 1;
	struct assembler *as = &loop->emitter->as;

	EMIT(as, VMOVUPS, vector(&loop->registers, value), loop->emitter->places[node->id]);
	for (u32 bytes = loop->registers.bytes / 2; bytes >= sizeof(u32); bytes /= 2) {
		const struct x86_operand lower = x86_vector(value, bytes),
					 upper = x86_vector(other, bytes);

		if (bytes < 16)
			EMIT(as, VPSRLDQ, upper, lower, x86_immediate(bytes));
		else
			EMIT_ANY(as,
				 bytes == 16 ? ZYDIS_MNEMONIC_VEXTRACTF128
					     : ZYDIS_MNEMONIC_VEXTRACTF64X4,
				 upper, x86_vector(value, 2 * bytes), x86_immediate(1));
		EMIT_ANY(as, reducing_mnemonic(node), lower, lower, upper);
	}
	EMIT(as, VMOVD, to, x86_vector(value, 16));
}

static void end_reduction(struct loop *loop, const struct node *node)
{
	struct x86_operand *place = &loop->emitter->places[node->id], slot = *place;

	if (node->op != IR_BALLOT) {
		slot = frame_slot(loop->emitter, sizeof(u32));
		reduce_lanes(loop, node, slot);
	} else if (place->kind == X86_REGISTER) {
		slot = frame_slot(loop->emitter, sizeof(u64));
		EMIT(&loop->emitter->as, MOV, slot, *place);
	}
	*place = x86_part(slot, 0, bytes_of_node(node));
}

static void check_mismatches(struct loop *loop)
{
	const struct x86_operand scratch = vector(&loop->registers, SCRATCH_VECTOR);
	const struct x86_operand all =
		loop->mismatches.kind == X86_REGISTER ? loop->mismatches : scratch;
	struct assembler *as = &loop->emitter->as;

	if (loop->mismatches.kind == X86_MEMORY)
		EMIT(as, VMOVUPS, scratch, loop->mismatches);
	if (loop->registers.bytes == 64) {
		EMIT(as, VPTESTMD, K1, all, all);
		EMIT(as, KORTESTW, K1, K1);
	} else {
		EMIT(as, VPTEST, all, all);
	}
	x86_jump(as, ZYDIS_MNEMONIC_JNZ, loop->emitter->failure);
}

static void emit_write(struct loop *loop, const struct node *write)
{
	struct registers *registers = &loop->registers;
	struct emitter *emitter = loop->emitter;
	const struct node *value = write->in[0], *old = write->replaced;
	const struct x86_operand home = chunk_at(registers, lanes_of(emitter, old));
	const struct x86_operand from = vector(registers, in_register(registers, value));

	if (is_used_later(registers, old))
		in_register(registers, old);
	registers->is_overwritten[old->id] = true;
	EMIT(&emitter->as, VMOVUPS, home, from);
	if (value->varying && value->op != IR_TABLE && !emitter->places[value->id].kind)
		emitter->places[value->id] = home;
}

static void emit_step(struct loop *loop, const struct node *node)
{
	struct registers *registers = &loop->registers;
	struct emitter *emitter = loop->emitter;

	if (ir_is_reduction(node))
		return emit_reduction(loop, node);
	if (node->op == IR_SET_VGPR)
		return emit_write(loop, node);
	if (node->op == IR_SELECT || node->op == IR_LOAD || node->op == IR_STORE)
		need_mask(loop, node->in[node->op == IR_SELECT ? 0 : node->op == IR_LOAD ? 1 : 2]);
	if (node->op == IR_STORE)
		return emit_store(registers, &loop->addresses, node);
	if (node->op == IR_LOAD)
		emit_load(registers, &loop->addresses, node);
	else
		emit_vector(registers, node);
	if (leaves_mask(node) || node->op == IR_COMPARE_F64)
		loop->in_mask = leaves_mask(node) ? node : NULL;
	if (emitter->schedule->plans[node->id].kept) {
		emitter->places[node->id] =
			chunk_at(registers, frame_slot(emitter, emitter->ir->width * sizeof(u32)));
		EMIT(&emitter->as, VMOVUPS, emitter->places[node->id],
		     vector(registers, in_register(registers, node)));
	}
}

void emit_loop(struct emitter *emitter, u32 first, u32 end)
{
	struct node *const *steps = emitter->schedule->steps;
	struct assembler *as = &emitter->as;
	struct loop loop;
	u32 top;

	memset(&loop, 0, offsetof(struct loop, registers));
	loop.emitter = emitter;
	free_rax(emitter);
	registers_begin_loop(&loop.registers, emitter, first, end);
	for (u32 i = first; i < end; i++) {
		if (ir_is_reduction(steps[i]))
			begin_reduction(&loop, steps[i]);
	}
	if (emitter->skips_chunks)
		EMIT(as, MOV, R32(LANE), R32(FIRST_LANE));
	else
		EMIT(as, XOR, R32(LANE), R32(LANE));
	top = as->size;
	for (u32 i = first; i < end; i++) {
		registers_begin_step(&loop.registers, i);
		emit_step(&loop, steps[i]);
		registers_end_step(&loop.registers, i);
	}
	EMIT(as, ADD, R32(LANE), x86_immediate(emitter->ir->chunk_lanes));
	EMIT(as, CMP, R32(LANE),
	     emitter->skips_chunks ? R32(END_LANE) : x86_immediate(emitter->ir->width));
	x86_jump(as, ZYDIS_MNEMONIC_JB, top);

	if (loop.mismatches.kind)
		check_mismatches(&loop);
	for (u32 i = first; i < end; i++) {
		if (ir_is_reduction(steps[i]) && steps[i]->op != IR_EXPECT_ZERO)
			end_reduction(&loop, steps[i]);
	}
}
