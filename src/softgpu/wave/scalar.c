/* The scalar ALU and program control: a handler for each SCALAR row in isa/. */
#include <stdatomic.h>

#include "integer.h"
#include "softgpu/driver/event.h"
#include "softgpu/host.h"
#include "units.h"

/* The ids of hardware registers. Those from 20 up differ between gfx942 and RDNA. */
enum {
	HW_REG_MODE = 1,
	HW_REG_STATUS = 2,
	HW_REG_TRAP_STATUS = 3,
	HW_REG_HW_ID = 4,
	HW_REG_SH_MEM_BASES = 15,
	HW_REG_EXCEPTION_FLAGS = 18,
	HW_REG_TRAP_CONTROL = 19,
	HW_REG_XCC_ID = 20,
	HW_REG_FLAT_SCRATCH_LOW = 20,
	HW_REG_FLAT_SCRATCH_HIGH = 21,
	HW_REG_HW_ID1 = 23,
	HW_REG_SCHEDULING_MODE = 26,
	HW_REG_SHADER_CYCLES = 29,
	HW_REG_SHADER_CYCLES_HIGH = 30,
};
enum {
	MESSAGE_INTERRUPT = 1,
	MESSAGE_DEALLOC_VGPRS = 3,
	MESSAGE_GET_REALTIME = 131
};
/* AMDGPUUsage, "Trap Handler ABI". */
enum {
	TRAP_DEBUG = 3
};

INLINE bool test(struct wave *wave, bool condition)
{
	wave->scc = condition;
	return condition;
}

INLINE u32 carry_out(struct wave *wave, u64 exact)
{
	wave->scc = exact >> 32;
	return exact;
}

INLINE i32 overflow_out(struct wave *wave, i64 exact)
{
	wave->scc = exact != (i32)exact;
	return exact;
}

/* Sets EXEC and SCC, and returns the old EXEC. */
INLINE u64 swap_exec(struct wave *wave, u64 mask)
{
	u64 old = load_pair(&wave->s[REG_EXEC]);

	store_pair(&wave->s[REG_EXEC], mask);
	wave->scc = mask != 0;
	return old;
}

INLINE u32 swap_low_exec(struct wave *wave, u32 mask)
{
	u32 old = wave->s[REG_EXEC];

	wave->s[REG_EXEC] = mask;
	wave->scc = mask != 0;
	return old;
}

/* Jumps, and returns the address of the next instruction. */
INLINE u64 jump(struct wave *wave, u64 target)
{
	u64 next = wave->pc;

	wave->pc = target;
	return next;
}

INLINE void branch(struct wave *wave, i64 words, bool taken)
{
	if (taken)
		wave->pc += words * sizeof(u32);
}

INLINE u32 *relative(struct wave *wave, u32 reg)
{
	return &wave->s[(reg + wave->s[REG_M0]) % SCALAR_REGS];
}

/* There are no caches to maintain, but the host's cores must still order their accesses. */
INLINE void fence(void)
{
	atomic_thread_fence(memory_order_seq_cst);
}

INLINE void maintain(struct wave *wave, enum cache_request request)
{
	fence();
	if (wave->tlb->strict)
		wave->tlb->strict->maintain_caches(wave, request);
}

/* Only the system's scope reaches beyond the GPU. That of the agent reaches its other XCCs. */
static void write_back_in_scope(struct wave *wave, const struct inst *inst)
{
	if (inst->system_wide)
		maintain(wave, WRITE_BACK_L2);
	else if (inst->coherent)
		maintain(wave, WRITE_BACK_XCC);
	else
		fence();
}

static void invalidate_in_scope(struct wave *wave, const struct inst *inst)
{
	if (inst->system_wide)
		maintain(wave, INVALIDATE_L2);
	maintain(wave, INVALIDATE_L1);
}

/* RDNA 4 has a barrier for each workgroup, with the number -1. Others are for trap handlers. */
static bool signal_barrier(struct wave *wave, i32 number)
{
	const bool first = !wave->barrier->signalled;

	if (number != -1)
		return false;
	wave->barrier->signalled |= 1u << wave->index;
	return first;
}

static void wait_at_barrier(struct wave *wave, i32 number)
{
	if (number != -1)
		return;
	if (!flag(wave->barrier->passed, wave->index))
		wave->state = WAVE_AT_BARRIER;
	wave->barrier->passed &= ~(1u << wave->index);
}

static u32 barrier_state(const struct wave *wave, i32 number)
{
	return number == -1 ? count_ones(wave->barrier->signalled) << 16 |
				      wave->barrier->members << 4 | 1
			    : 0;
}

/* M0 has an index for the source in its low half, and one for the destination in its high half. */
static void move_with_two_indices(struct wave *wave, const struct inst *inst)
{
	const u32 m0 = wave->s[REG_M0];

	wave->s[(inst->dst + field(m0, 25, 16)) % SCALAR_REGS] =
		wave->s[(inst->src[0].reg + field(m0, 9, 0)) % SCALAR_REGS];
}

static void set_field(u32 *word, u32 low, u32 width, u32 value)
{
	u32 mask = ones(width) << low;

	*word = (*word & ~mask) | (value << low & mask);
}

static void set_mode(struct wave *wave, u32 low, u32 width, u32 value)
{
	u32 mode = wave->mode;

	set_field(&mode, low, width, value);
	wave_set_mode(wave, mode);
}

/* The smaller set of lanes goes first. The other waits on a stack in the scalar registers. */
static void fork_lanes(struct wave *wave, u64 condition, u64 target)
{
	const u64 taken = condition & wave_exec(wave), rest = ~condition & wave_exec(wave);
	const bool jumps = !rest || (taken && count_ones(taken) <= count_ones(rest));
	const u32 depth = wave->mode >> MODE_FORK_DEPTH;

	if (taken && rest) {
		store_pair(&wave->s[4 * depth], jumps ? rest : taken);
		store_pair(&wave->s[4 * depth + 2], jumps ? wave->pc : target);
		store_pair(&wave->s[REG_EXEC], jumps ? taken : rest);
		set_mode(wave, MODE_FORK_DEPTH, 3, depth + 1);
	}
	if (jumps)
		wave->pc = target;
}

static void join_lanes(struct wave *wave, u32 depth_before)
{
	const u32 depth = wave->mode >> MODE_FORK_DEPTH, top = (depth - 1) % 8;

	if (depth == depth_before)
		return;
	set_mode(wave, MODE_FORK_DEPTH, 3, top);
	store_pair(&wave->s[REG_EXEC], load_pair(&wave->s[4 * top]));
	wave->pc = load_pair(&wave->s[4 * top + 2]);
}

/*
 * A subvector loop runs once for each half of a wave64 that has active lanes. These two return the
 * mask of the other half, which waits in a register.
 */
static u32 begin_halves(struct wave *wave, u32 saved, i32 words)
{
	u32 *exec = &wave->s[REG_EXEC];

	branch(wave, words, !wave_exec(wave));
	if (!exec[0])
		return exec[1] ? 0 : saved;
	saved = exec[1];
	exec[1] = 0;
	return saved;
}

static u32 end_half(struct wave *wave, u32 saved, i32 words)
{
	u32 *exec = &wave->s[REG_EXEC], low = exec[0];

	if (exec[1]) {
		exec[0] = saved;
	} else if (saved) {
		store_pair(exec, join(0, saved));
		branch(wave, words, true);
		return low;
	}
	return saved;
}

static void start_indexing(struct wave *wave, u32 index, u32 operands)
{
	set_field(&wave->s[REG_M0], 0, 8, index);
	set_field(&wave->s[REG_M0], 12, 4, operands);
	set_mode(wave, MODE_GPR_INDEXING, 1, 1);
}

/* Returns the storage of a hardware register that can be written, or NULL. */
static u32 *stored_hardware_register(struct wave *wave, u32 id)
{
	if (is_rdna(wave->family) &&
	    (id == HW_REG_FLAT_SCRATCH_LOW || id == HW_REG_FLAT_SCRATCH_HIGH))
		return wave_flat_scratch(wave) + (id - HW_REG_FLAT_SCRATCH_LOW);
	if (wave->family == FAMILY_RDNA4 &&
	    (id == HW_REG_EXCEPTION_FLAGS || id == HW_REG_TRAP_CONTROL))
		return &wave->inert_registers[id - HW_REG_EXCEPTION_FLAGS];
	if (wave->family == FAMILY_RDNA4 ? id == HW_REG_SCHEDULING_MODE : id == HW_REG_TRAP_STATUS)
		return &wave->inert_registers[2];
	return id == HW_REG_MODE ? &wave->mode : NULL;
}

/* A selector holds the register, the lowest bit, and the width less one. */
static u32 get_hardware_register(struct wave *wave, const struct inst *inst, u32 selector)
{
	u32 id = field(selector, 5, 0), value = 0, *stored = stored_hardware_register(wave, id);
	const bool rdna = is_rdna(wave->family), rdna4 = wave->family == FAMILY_RDNA4;

	if (stored)
		value = *stored & ~(rdna4 && id == HW_REG_MODE ? 1u << MODE_NAN_CLAMPS_TO_ZERO : 0);
	else if (id == HW_REG_STATUS)
		value = (wave->scc && !rdna4) | !wave_exec(wave) << 9 | !wave_vcc(wave) << 10;
	else if (id == HW_REG_HW_ID || (rdna && id == HW_REG_HW_ID1))
		value = wave->hardware_id;
	else if (id == HW_REG_SH_MEM_BASES)
		value = pack(SCRATCH_APERTURE >> 48, LDS_APERTURE >> 48);
	else if (rdna && id == HW_REG_SHADER_CYCLES)
		value = host_shader_cycles() & ones(rdna4 ? 32 : 20);
	else if (rdna4 && id == HW_REG_SHADER_CYCLES_HIGH)
		value = host_shader_cycles() >> 32;
	else if (is_cdna3_or_4(wave->family) && id == HW_REG_XCC_ID)
		value = wave->xcc;
	else
		wave_unimplemented(wave, inst, "that hardware register");
	return value >> field(selector, 10, 6) & ones(field(selector, 15, 11) + 1);
}

static void set_hardware_register(struct wave *wave, const struct inst *inst, u32 selector,
				  u32 value)
{
	u32 *stored = stored_hardware_register(wave, field(selector, 5, 0));

	if (stored)
		set_field(stored, field(selector, 10, 6), field(selector, 15, 11) + 1, value);
	else
		wave_unimplemented(wave, inst, "that hardware register");
	wave_set_mode(wave, wave->mode);
}

static void send_message(struct wave *wave, const struct inst *inst, u32 message)
{
	if (field(message, 3, 0) == MESSAGE_INTERRUPT)
		event_interrupt(wave->s[REG_M0]);
	else if (wave->family < FAMILY_RDNA3 || message != MESSAGE_DEALLOC_VGPRS)
		wave_unimplemented(wave, inst, "that message");
}

static u64 send_message_returning(struct wave *wave, const struct inst *inst, u32 message)
{
	if (message != MESSAGE_GET_REALTIME)
		wave_unimplemented(wave, inst, "that message");
	return host_gpu_ticks();
}

/* s_sethalt stops the wave for good, since only a debugger could resume it. */
static void halt(struct wave *wave, const struct inst *inst, u32 request)
{
	if (flag(request, 0)) {
		wave->pc -= inst->size;
		wave->state = WAVE_ASLEEP;
	}
}

/* Does what ROCr's trap handler does when no debugger is attached. */
static void trap(struct wave *wave, u32 id)
{
	if (field(id, 7, 0) == TRAP_DEBUG)
		return;
	wave->state = WAVE_STOPPED;
	wave->stop->cause = STOP_TRAP;
}

INLINE void finish(struct wave *wave, const struct inst *inst, u64 traits, bool wide, u64 result)
{
	if (wide)
		store_pair(&wave->s[inst->dst], result);
	else
		wave->s[inst->dst] = result;
	if (traits & SETS_SCC)
		wave->scc = result != 0;
}

typedef u32 none;

#define SOURCE(type, name, index) \
	__attribute__((unused)) const type name = \
		TYPE_##type == TYPE_none ? 0 : wave_scalar(w, &in->src[index], sizeof(type) == 8)

#define RESULT(type, traits, expression) \
	__attribute__((unused)) const type d = load_pair(&w->s[in->dst]); \
	finish(w, in, traits, sizeof(type) == 8, (type)(expression))
#define RESULT_u32(...) RESULT(u32, __VA_ARGS__)
#define RESULT_i32(...) RESULT(i32, __VA_ARGS__)
#define RESULT_u64(...) RESULT(u64, __VA_ARGS__)
#define RESULT_i64(...) RESULT(i64, __VA_ARGS__)
#define RESULT_none(traits, expression) (void)(expression)

#define SCALAR(name, traits, D, A, B, expression) \
	static void name(struct wave *w, const struct inst *in) \
	{ \
		SOURCE(A, a, 0); \
		SOURCE(B, b, 1); \
		RESULT_##D(traits, expression); \
	}
#include "isa_rows.h"

static inst_handler *handler_of_row(const struct inst *inst)
{
	switch (inst->id) {
#define SCALAR(name, ...) \
	case OP_##name: \
		return name;
#include "isa_rows.h"
	default:
		return NULL;
	}
}

/* A wave that reads a clock again and again is waiting for time to pass. */
static void read_clock(struct wave *wave, const struct inst *inst)
{
	wave->polls++;
	handler_of_row(inst)(wave, inst);
}

inst_handler *scalar_handler(const struct inst *inst)
{
	switch (inst->id) {
	case OP_s_memtime:
	case OP_s_memrealtime:
	case OP_s_sendmsg_rtn_b32:
	case OP_s_sendmsg_rtn_b64:
	case OP_s_getreg_b32:
		return read_clock;
	default:
		return handler_of_row(inst);
	}
}
