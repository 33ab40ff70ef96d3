#include "emit.h"

#include "emit_loop.h"
#include "emit_uniform.h"

/* With the budget's address, they keep the stack aligned for calls. */
static const enum gpr saved[] = { RBX, RBP, R12, R13, R14, R15, RCX };

/* Each block has these ways back to C before its entry. The first returns the site in RAX. */
struct exits {
	u32 at_site, at_pc;
};

u32 emit_gate(struct assembler *as)
{
	u32 way_back;

	for (size_t i = 0; i < ARRAY_SIZE(saved); i++)
		EMIT(as, PUSH, R64(saved[i]));
	EMIT(as, MOV, R64(WAVE_POINTER), R64(RDI));
	EMIT(as, MOV, R64(DATA_POINTER), R64(RSI));
	EMIT(as, MOV, R64(BUDGET), x86_memory(RCX, 0, sizeof(i64)));
	EMIT(as, MOV, R64(RAX), R64(RDX));
	EMIT(as, JMP, R64(R8));

	way_back = as->size;
	for (size_t i = ARRAY_SIZE(saved); i--;) {
		EMIT(as, POP, R64(saved[i]));
		if (saved[i] == RCX)
			EMIT(as, MOV, x86_memory(RCX, 0, sizeof(i64)), R64(BUDGET));
	}
	EMIT(as, VZEROUPPER, NO_OPERAND);
	EMIT(as, RET, NO_OPERAND);
	return way_back;
}

static struct x86_operand in_data(const struct emitter *emitter, const void *pointer, u32 bytes)
{
	return x86_memory(DATA_POINTER, (const u8 *)pointer - emitter->arena->data, bytes);
}

static struct exits emit_exits(struct emitter *emitter, const struct site *site)
{
	const struct x86_operand way_back = x86_memory(DATA_POINTER, 0, sizeof(u64));
	struct assembler *as = &emitter->as;
	struct exits exits = { .at_pc = as->size };

	EMIT(as, XOR, R32(RAX), R32(RAX));
	exits.at_site = as->size;
	EMIT(as, JMP, way_back);
	emitter->failure = as->size;
	EMIT(as, LEA, R64(RAX), in_data(emitter, (const u8 *)site + GUARD_FAILED, sizeof(u64)));
	EMIT(as, JMP, way_back);
	return exits;
}

static struct x86_operand exec_in_wave(const struct emitter *emitter)
{
	return x86_part(IN_WAVE(s[REG_EXEC]), 0, emitter->ir->width / 8);
}

/* Loops leave out the chunks before the first active lane and after the last. */
static void find_active_chunks(struct emitter *emitter)
{
	const struct x86_operand exec = exec_in_wave(emitter);
	struct assembler *as = &emitter->as;

	EMIT(as, TZCNT, x86_gpr(FIRST_LANE, exec.bytes), exec);
	EMIT(as, AND, R32(FIRST_LANE), x86_immediate(-(i64)emitter->ir->chunk_lanes));
	EMIT(as, BSR, x86_gpr(END_LANE, exec.bytes), exec);
	EMIT(as, INC, R32(END_LANE));
}

static void emit_values(struct emitter *emitter, const struct block *block)
{
	const struct schedule *schedule = emitter->schedule;

	for (u32 i = 0, first = 0; i < schedule->section_count; first = schedule->ends[i++]) {
		for (u32 step = first; i % 2 == 0 && step < schedule->ends[i]; step++)
			emit_uniform(emitter, schedule->steps[step]);
		if (i % 2 == 0 || first == schedule->ends[i])
			continue;
		if (block->activity == SOME_ACTIVE && !block->needs_all_chunks &&
		    !emitter->skips_chunks) {
			emitter->skips_chunks = true;
			find_active_chunks(emitter);
		}
		emit_loop(emitter, first, schedule->ends[i]);
	}
}

static void set_pc(struct assembler *as, u64 pc)
{
	EMIT(as, MOV, R64(RAX), x86_immediate(pc));
	EMIT(as, MOV, IN_WAVE(pc), R64(RAX));
}

/* Arithmetic cannot stop a wave, and only scalar instructions can jump. */
static void emit_call(struct assembler *as, const struct entry *entry, struct exits exits)
{
	const enum opcode_kind kind =
		entry->inst.unsupported ? KIND_UNIMPLEMENTED : entry->inst.opcode->kind;

	if (kind != KIND_VECTOR)
		set_pc(as, entry->end);
	EMIT(as, MOV, R64(RDI), R64(WAVE_POINTER));
	EMIT(as, MOV, R64(RSI), x86_immediate((i64)&entry->inst));
	EMIT(as, CALL, x86_memory(RSI, offsetof(struct inst, run), sizeof(u64)));
	if (kind == KIND_VECTOR)
		return;
	EMIT(as, CMP, IN_WAVE(state), x86_immediate(WAVE_RUNNING));
	x86_jump(as, ZYDIS_MNEMONIC_JNZ, exits.at_pc);
	if (kind == KIND_MEMORY || kind == KIND_ATOMIC)
		return;
	EMIT(as, MOV, R64(RAX), x86_immediate(entry->end));
	EMIT(as, CMP, IN_WAVE(pc), R64(RAX));
	x86_jump(as, ZYDIS_MNEMONIC_JNZ, exits.at_pc);
}

static void jump_to_block(struct assembler *as, enum activity activity)
{
	EMIT(as, JMP,
	     x86_memory(RAX, offsetof(struct site, code[0]) + activity * sizeof(u64), sizeof(u64)));
}

/* The activity is ACTIVITY_COUNT if it is not known. Every loop has a jump that leads back. */
static void emit_jump(struct emitter *emitter, struct successor to, enum activity activity,
		      bool leads_back, struct exits exits)
{
	struct assembler *as = &emitter->as;

	if (!to.site) {
		set_pc(as, to.pc);
		x86_jump(as, ZYDIS_MNEMONIC_JMP, exits.at_pc);
		return;
	}
	EMIT(as, LEA, R64(RAX), in_data(emitter, to.site, sizeof(u64)));
	if (leads_back) {
		EMIT(as, TEST, R64(BUDGET), R64(BUDGET));
		x86_jump(as, ZYDIS_MNEMONIC_JLE, exits.at_site);
	}
	for (int all = 1; activity == ACTIVITY_COUNT && all >= 0; all--) {
		u32 other;

		EMIT(as, CMP, exec_in_wave(emitter), x86_immediate(-all));
		other = x86_jump(as, ZYDIS_MNEMONIC_JNZ, 0);
		jump_to_block(as, all ? ALL_ACTIVE : NONE_ACTIVE);
		x86_land(as, other);
	}
	jump_to_block(as, activity == ACTIVITY_COUNT ? SOME_ACTIVE : activity);
}

static bool branches_if_none_active(struct block *block)
{
	const struct node *taken = block->taken;

	return taken->op == IR_EQUAL && taken->in[0] == block_mask(block, REG_EXEC) &&
	       ir_is(taken->in[1], 0);
}

static void emit_ending(struct emitter *emitter, struct block *block, const struct outline *outline,
			struct exits exits)
{
	const bool same_exec = !outline->call_count && block_keeps_exec(block);
	const enum activity activity = same_exec ? block->activity : ACTIVITY_COUNT;
	const bool may_branch = block->taken && !ir_is(block->taken, 0);
	const bool must_branch = may_branch && block->taken->op == IR_CONSTANT;
	const ZydisMnemonic untaken =
		may_branch && !must_branch ? emit_test(emitter, block->taken, false) : 0;
	struct assembler *as = &emitter->as;
	u32 jump = 0;

	emit_field_writes(emitter);
	EMIT(as, LEA, R64(BUDGET), x86_memory(BUDGET, -(i64)outline->weight, sizeof(u64)));
	if (outline->call_count)
		EMIT(as, VZEROUPPER, NO_OPERAND);
	for (u32 i = 0; i < outline->call_count; i++)
		emit_call(as, outline->calls[i], exits);
	if (outline->state != WAVE_RUNNING)
		EMIT(as, MOV, IN_WAVE(state), x86_immediate(outline->state));
	if (untaken)
		jump = x86_jump(as, untaken, 0);
	if (may_branch)
		emit_jump(emitter, outline->target,
			  branches_if_none_active(block) ? NONE_ACTIVE : activity,
			  block->distance < 0, exits);
	if (untaken)
		x86_land(as, jump);
	if (!must_branch)
		emit_jump(emitter, outline->next, activity, false, exits);
}

u32 emit_block(struct emitter *emitter, struct block *block, const struct outline *outline)
{
	struct exits exits;
	u32 entry;

	emitter->ir = &block->ir;
	emitter->tlb = block->original->tlb;
	emitter->skips_chunks = emitter->unsaved = false;
	emitter->in_rax = NULL;
	emitter->miss_count = 0;
	emitter->frame_size = sizeof(u64);
	memset(emitter->places, 0, block->ir.node_count * sizeof(*emitter->places));

	exits = emit_exits(emitter, outline->site);
	entry = emitter->as.size;
	emitter->runs = in_data(emitter, &outline->site->runs[block->activity], sizeof(u32));
	EMIT(&emitter->as, INC, emitter->runs);
	emit_values(emitter, block);
	emit_ending(emitter, block, outline, exits);
	emit_misses(emitter);
	return entry;
}
