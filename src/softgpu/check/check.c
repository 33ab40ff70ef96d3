/* The checker's entry points for the runtime, the scheduler and the interpreter. */
#include "check.h"

#include <stdlib.h>
#include <unistd.h>

#include "guard.h"
#include "shadow.h"
#include "softgpu/driver/interpose.h"
#include "softgpu/host.h"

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

	if (group_shadow->work->kind != FEMUR_TOOL_KERNEL)
		return (struct location){ .name = work_name(group_shadow->work),
					  .trace = &group_shadow->work->trace };
	return (struct location){
		.kernel = launch->packet.kernel_object,
		.pc = wave->pc - (inst ? inst->size : 0),
		.block = { at.id[0], at.id[1], at.id[2] },
		.thread = { thread % at.size[0], thread / at.size[0] % at.size[1],
			    thread / at.size[0] / at.size[1] },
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
		break;
	case OP_s_sleep:
	case OP_s_sleep_var:
		group_shadow->exempt_phase = group_shadow->phase;
		break;
	default:
		group_shadow->active = true;
		if (inst->encoding >= ENC_VMEM && inst->to_lds)
			lds_define(wave, inst);
	}
	inst->unchecked(wave, inst);
}

/*
 * Runs a fence, and notes that the kernel may synchronize by itself. RDNA's invalidation of L0 does
 * not count, since every __syncthreads has one and it orders nothing beyond the workgroup.
 */
static void step_fence(struct wave *wave, const struct inst *inst)
{
	struct work *work = wave->shadow->group_shadow->work;

	if (!work->synchronizes &&
	    (wave->family == FAMILY_RDNA4 ? inst->coherent : !strstr(inst->name, "gl0")))
		work->synchronizes = true;
	inst->unchecked(wave, inst);
}

static inst_handler *choose_handler(struct inst *inst, const struct wave *wave, u64 pc)
{
	(void)wave, (void)pc;
	switch (inst->id) {
	case OP_buffer_wbl2:
	case OP_buffer_invl2:
	case OP_buffer_wbinvl1:
	case OP_buffer_wbl2_in_scope:
	case OP_buffer_inv:
	case OP_wbinv:
		return step_fence;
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

static void track_undefined(struct wave *wave, const struct inst *inst)
{
	if (inst->run != step_fence)
		taint_step(wave, inst);
}

static const struct checker_hooks instruction_hooks = { .choose_handler = choose_handler,
							.track_undefined = track_undefined,
							.check_global = global_check,
							.check_scalar = global_check_scalar,
							.check_lds = lds_check,
							.check_scratch = stack_check };

void check_begin_dispatch(struct dispatch *dispatch)
{
	struct work *work = work_of_dispatch((u64)dispatch->launch.packet.kernarg_address);

	dispatch->dispatch_shadow = host_allocate_small(sizeof(*dispatch->dispatch_shadow));
	dispatch->dispatch_shadow->work = work;
	dispatch->dispatch_shadow->fewest_passed = UINT32_MAX;
	work->kernel = dispatch->launch.packet.kernel_object;
	guard_unprotect();
}

void check_end_dispatch(struct dispatch *dispatch)
{
	guard_reprotect(dispatch->dispatch_shadow->work, true);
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
	group_shadow->last_compared = group_shadow->grid_barriers = group_shadow->waves_waiting =
		group_shadow->waves_ended = 0;
	group_shadow->barrier_pc = 0;
	group_shadow->active = true;
	lds_begin_group(group_shadow);
	wave_count = launch_place(group->launch, group->index, 0).wave_count;
	for (u32 i = 0; i < wave_count; i++)
		begin_wave(group_shadow, i);
}

static void allocate(const void *base, size_t size, enum femur_tool_memory kind, const char *name,
		     int device)
{
	struct region *region = region_allocate(base, size, kind, name);

	(void)device;
	if (region_on_host(region))
		guard_prepare(region);
}

static void release(const void *base, const struct femur_tool_stream *stream)
{
	struct region *region = region_free(base, stream);

	if (region && region_on_host(region))
		guard_forget(region);
}

static void end_work(void)
{
	const struct work *work = work_end();

	if (work)
		guard_wait_for_work(work);
}

static void await(const struct femur_tool_stream *stream, const void *point)
{
	work_await(stream, point);
	if (!stream)
		guard_after_host_wait();
}

static void finish_stream(const struct femur_tool_stream *stream)
{
	work_finish_stream(stream);
	guard_after_host_wait();
}

static void finish_device(int device)
{
	work_finish_device(device);
	guard_after_host_wait();
}

static void lose_order(void)
{
	work_lose_order();
	guard_after_host_wait();
}

EXPORT const struct femur_tool femur_softgpu_checker = {
	.needs_separate_allocations = true,
	.code_load = report_load_code,
	.code_unload = report_unload_code,
	.memory_allocate = allocate,
	.memory_export = region_share,
	.memory_free = release,
	.submit_begin = work_begin,
	.submit_end = end_work,
	.dispatch = work_add_dispatch,
	.dma_copy = work_add_transfer,
	.stream_record = work_record,
	.stream_await = await,
	.stream_finished = finish_stream,
	.device_finished = finish_device,
	.order_unknown = lose_order,
};

bool check_keeps_addresses(u64 start, u64 size)
{
	return region_keeps_addresses(start, size);
}

void check_start(void)
{
	/* The first stack trace loads the unwinder, which must not happen in a signal handler. */
	stack_trace_take(&(struct stack_trace){ 0 });
	owner = getpid();
	guard_start();
}

static void report_leaks(int status, void *unused)
{
	(void)status, (void)unused;
	if (owner == getpid())
		region_report_leaks();
}

/*
 * A function that is registered this early runs after the destructors of the program and its
 * libraries.
 */
__attribute__((constructor)) static void register_leak_report(void)
{
	if (getenv(FEMUR_CHECK_LEAKS_VARIABLE))
		on_exit(report_leaks, NULL);
}
