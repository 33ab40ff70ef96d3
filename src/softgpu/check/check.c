/* The checker's entry points for the scheduler and the interpreter. */
#include "check.h"

#include <stdlib.h>
#include <unistd.h>

#include "host_access.h"
#include "segfault.h"
#include "shadow.h"
#include "softgpu/host.h"
#include "totals.h"

enum {
	/* ROCr's own kernels, with which it copies, have their code after a header of this size. */
	ROCR_KERNEL_HEADER = 256,
	POLLS_PER_TURN = 8
};

/*
 * The process that has opened the GPU. A forked child inherits the allocations, and must not report
 * them as leaks.
 */
static pid_t owner;

struct location shadow_location(const struct wave *wave, const struct inst *inst, u32 lane)
{
	const struct group_shadow *group_shadow = wave->shadow->group_shadow;
	const struct launch *launch = group_shadow->group->launch;
	const struct placement at = launch_place(launch, group_shadow->group->index, 0);
	const u32 thread = wave->shadow->index * wave->width + lane;

	const char *access = inst && inst->opcode->bytes ? access_name(inst) : NULL;

	if (group_shadow->work->kind != FEMUR_TOOL_KERNEL)
		return (struct location){ .name = work_name(group_shadow->work),
					  .trace = &group_shadow->work->trace,
					  .access = access };
	return (struct location){
		.kernel = launch->packet.kernel_object,
		.pc = wave->pc - (inst ? inst->size : 0),
		.block = { at.id[0], at.id[1], at.id[2] },
		.thread = { thread % at.size[0], thread / at.size[0] % at.size[1],
			    thread / at.size[0] / at.size[1] },
		.access = access,
	};
}

/*
 * Runs an instruction that synchronizes waves, or that has an effect or an input which the checks
 * of memory accesses do not see.
 */
static void step_special(struct wave *wave, const struct inst *inst)
{
	struct group_shadow *group_shadow = wave->shadow->group_shadow;

	switch (inst->id) {
	case OP_s_barrier:
	case OP_s_barrier_signal:
	case OP_s_barrier_signal_isfirst:
		barrier_arrive(wave, inst);
		break;
	case OP_s_endpgm:
		barrier_end_wave(wave, inst);
		break;
	case OP_ds_gws_barrier:
		barrier_arrive_in_grid(wave, inst);
		inst->unchecked(wave, inst);
		if (!wave->awaits_gws)
			race_leave_grid_barrier(group_shadow);
		return;
	case OP_s_sleep:
	case OP_s_sleep_var:
		race_exempt_phase(group_shadow);
		break;
	default:
		group_shadow->active = true;
		if (inst->encoding >= ENC_VMEM && inst->to_lds)
			lds_define(wave, inst);
		else if (inst->opcode->kind == KIND_WAVE)
			host_forget_accesses();
	}
	inst->unchecked(wave, inst);
}

static void step_fence(struct wave *wave, const struct inst *inst)
{
	race_fence(wave->shadow->group_shadow);
	inst->unchecked(wave, inst);
}

static inst_handler *choose_check(const struct inst *inst)
{
	if (inst->notes.traits & (NOTE_WAITS | NOTE_FENCES))
		return inst->notes.traits & NOTE_WAITS ? waits_wait : step_fence;
	switch (inst->id) {
	case OP_s_barrier:
	case OP_s_barrier_signal:
	case OP_s_barrier_signal_isfirst:
	case OP_s_sleep_var:
	case OP_s_endpgm:
	case OP_ds_gws_barrier:
	case OP_s_sleep:
	case OP_s_memtime:
	case OP_s_memrealtime:
	case OP_s_sendmsg_rtn_b32:
	case OP_s_sendmsg_rtn_b64:
		return step_special;
	default:
		if (inst->opcode->kind == KIND_WAVE && has(inst, LOADS | STORES))
			return step_special;
		if (inst->opcode->kind != KIND_MEMORY)
			return inst->unchecked;
		if (inst->encoding == ENC_DS)
			return lds_choose_handler(inst);
		return inst->to_lds ? step_special : inst->slow_path;
	}
}

static void step_with_operands(struct wave *wave, const struct inst *inst)
{
	waits_check(wave, inst);
	inst->notes.check(wave, inst);
}

/*
 * Checking a wave that spins on a flag is costly, and gains nothing. So such a wave gives way to
 * the others, as if its loop had an s_sleep.
 */
static void yield_if_spinning(struct wave *wave)
{
	struct shadow *shadow = wave->shadow;
	const struct group_shadow *group_shadow = shadow->group_shadow;
	const u64 *flag = group_shadow->flag_run_count ? group_shadow->flag_runs[0].cells : NULL;

	shadow->polls = flag && flag == shadow->polled ? shadow->polls + 1 : 0;
	shadow->polled = flag;
	if (shadow->polls % POLLS_PER_TURN == POLLS_PER_TURN - 1 && wave->state == WAVE_RUNNING)
		wave->state = WAVE_ASLEEP;
}

static void step_counted(struct wave *wave, const struct inst *inst)
{
	waits_check(wave, inst);
	waits_issue(wave, inst);
	inst->notes.check(wave, inst);
	if (inst->encoding == ENC_DS)
		return;
	yield_if_spinning(wave);
	race_finish(wave->shadow->group_shadow);
}

static inst_handler *choose_handler(struct inst *inst, const struct wave *wave, u64 pc)
{
	notes_take(inst, wave, pc);
	inst->notes.check = choose_check(inst);
	if (inst->encoding == ENC_SMEM || inst->encoding >= ENC_DS)
		return step_counted;
	for (size_t i = 0; i < ARRAY_SIZE(inst->notes.masks); i++) {
		if (inst->notes.masks[i])
			return step_with_operands;
	}
	return inst->notes.check;
}

/* Waits and cache operations have no operands, whatever their encoding suggests. */
static void track_undefined(struct wave *wave, const struct inst *inst)
{
	if (inst->id != OP_s_nop &&
	    (inst->opcode->kind != KIND_SCALAR || inst->encoding < ENC_VMEM))
		taint_step(wave, inst);
}

static const struct checker_hooks instruction_hooks = { .choose_handler = choose_handler,
							.track_undefined = track_undefined,
							.check_global = global_check,
							.check_scalar = global_check_scalar,
							.check_lds = lds_check,
							.check_scratch = stack_check };

static void report_other_runtime(void)
{
	if (!report_begin(WIRE_NOT_CHECKED, &(struct location){ 0 }))
		return;
	report_text("kernels were launched through a runtime that is not Femur's,\n"
		    "  so their allocations and their order are unknown");
	report_end();
}

void check_begin_dispatch(struct dispatch *dispatch)
{
	struct work *work = work_of_dispatch((u64)dispatch->launch.packet.kernarg_address);

	dispatch->dispatch_shadow = host_allocate_small(sizeof(*dispatch->dispatch_shadow));
	dispatch->dispatch_shadow->work = work;
	dispatch->dispatch_shadow->fewest_passed = UINT32_MAX;
	work->kernel = dispatch->launch.packet.kernel_object;
	race_begin_dispatch(dispatch->dispatch_shadow);
	if (work->id && work->kind == FEMUR_TOOL_KERNEL)
		totals_count_kernel();
	if (!work->id && dispatch->launch.kernel.entry_offset != ROCR_KERNEL_HEADER)
		report_other_runtime();
	host_begin_gpu_work();
}

void check_end_dispatch(struct dispatch *dispatch)
{
	host_end_gpu_work(dispatch->dispatch_shadow->work, true);
	free(dispatch->dispatch_shadow);
}

static void begin_wave(struct group_shadow *group_shadow, u32 index)
{
	struct wave *wave = &group_shadow->group->waves[index];
	struct shadow *shadow = wave->shadow = &group_shadow->waves[index];

	if (wave->tainted)
		memset(&shadow->undefined, 0, sizeof(shadow->undefined));
	free(shadow->stack);
	shadow->stack = NULL;
	wave->tainted = false;
	shadow->barrier_pc = 0;
	shadow->group_shadow = group_shadow;
	shadow->index = index;
	waits_begin_wave(&shadow->scoreboard);
}

void check_enter_group(struct dispatch *dispatch, struct group *group,
		       struct interpreter *interpreter)
{
	const struct shadow *known = group->waves[0].shadow;
	struct group_shadow *group_shadow =
		known ? known->group_shadow : host_allocate(sizeof(*group_shadow));
	u32 wave_count;

	interpreter->tlb.checker = &instruction_hooks;
	if (group->wave_count) {
		barrier_look_for_deadlock(group_shadow);
		return;
	}
	group_shadow->group = group;
	group_shadow->dispatch_shadow = dispatch->dispatch_shadow;
	group_shadow->work = dispatch->dispatch_shadow->work;
	group_shadow->grid_barriers = group_shadow->waves_waiting = group_shadow->waves_ended = 0;
	group_shadow->barrier_pc = group_shadow->mismatch.other_pc = 0;
	group_shadow->active = true;
	race_begin_group(group_shadow);
	lds_begin_group(group_shadow);
	wave_count = launch_place(group->launch, group->index, 0).wave_count;
	for (u32 i = 0; i < wave_count; i++)
		begin_wave(group_shadow, i);
}

bool check_keeps_addresses(u64 start, u64 size)
{
	return region_keeps_addresses(start, size);
}

void check_start(void)
{
	owner = getpid();
	totals_open();
	host_access_start();
	segfault_start();
}

static void report_at_exit(int status, void *unused)
{
	(void)status, (void)unused;
	if (owner != getpid())
		return;
	host_finish();
	if (getenv(FEMUR_CHECK_LEAKS_VARIABLE))
		region_report_leaks();
}

/*
 * A function that is registered this early runs after the destructors of the program and its
 * libraries.
 */
__attribute__((constructor)) static void register_exit_report(void)
{
	if (getenv(FEMUR_CHECK_VARIABLE))
		on_exit(report_at_exit, NULL);
}
