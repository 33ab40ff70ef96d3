/* Where the runtime, the scheduler and the waves come to the checker. */
#include "check.h"

#include <stdlib.h>
#include <unistd.h>

#include "guard.h"
#include "shadow.h"
#include "softgpu/driver/interpose.h"
#include "softgpu/host.h"

/* The process that has the GPU. A forked child has its list of allocations, and owns none. */
static pid_t owner;

struct culprit shadow_culprit(const struct wave *wave, const struct inst *inst, u32 lane)
{
	const struct crew *crew = wave->shadow->crew;
	const struct launch *launch = crew->group->launch;
	const struct placement at = launch_place(launch, crew->group->index, 0);
	const u32 thread = wave->shadow->index * wave->width + lane;

	if (crew->work->kind != FEMUR_CHECKED_KERNEL)
		return (struct culprit){ .name = work_name(crew->work),
					 .trace = &crew->work->trace };
	return (struct culprit){
		.kernel = launch->packet.kernel_object,
		.pc = wave->pc - (inst ? inst->size : 0),
		.block = { at.id[0], at.id[1], at.id[2] },
		.thread = { thread % at.size[0], thread / at.size[0] % at.size[1],
			    thread / at.size[0] / at.size[1] },
	};
}

/* For what orders waves, or lets them see something other than memory. */
static void step_with_care(struct wave *wave, const struct inst *inst)
{
	struct crew *crew = wave->shadow->crew;

	switch (inst->id) {
	case OP_s_barrier:
		barrier_arrive(wave, inst);
		break;
	case OP_s_endpgm:
		barrier_end_wave(wave, inst);
		break;
	case OP_ds_gws_barrier:
		barrier_arrive_in_grid(wave, inst);
		break;
	case OP_s_sleep:
		crew->exempt_phase = crew->phase;
		break;
	default:
		crew->active = true;
		if (inst->opcode->kind == KIND_MEMORY)
			lds_define(wave, inst);
	}
	inst->unchecked(wave, inst);
}

/* RDNA also drops its nearest cache at each __syncthreads, which orders nothing beyond a group. */
static void step_fence(struct wave *wave, const struct inst *inst)
{
	struct work *work = wave->shadow->crew->work;

	if (!work->synchronizes && !strstr(inst->name, "gl0"))
		work->synchronizes = true;
	inst->unchecked(wave, inst);
}

static inst_handler *choose_step(const struct inst *inst)
{
	switch (inst->id) {
	case OP_buffer_wbl2:
	case OP_buffer_invl2:
	case OP_buffer_wbinvl1:
	case OP_buffer_wbl2_in_scope:
	case OP_buffer_inv:
		return step_fence;
	case OP_s_barrier:
	case OP_s_endpgm:
	case OP_ds_gws_barrier:
	case OP_s_sleep:
	case OP_s_memtime:
	case OP_s_memrealtime:
	case OP_s_sendmsg_rtn_b32:
	case OP_s_sendmsg_rtn_b64:
		return step_with_care;
	default:
		if (inst->opcode->kind == KIND_WAVE && has(inst, LOADS | STORES))
			return step_with_care;
		if (inst->opcode->kind != KIND_MEMORY)
			return inst->unchecked;
		if (inst->encoding == ENC_DS)
			return lds_choose_step(inst);
		return inst->to_lds ? step_with_care : inst->slow_path;
	}
}

static void follow(struct wave *wave, const struct inst *inst)
{
	if (inst->run != step_fence)
		taint_step(wave, inst);
}

static const struct checker_hooks inspector = { .choose_handler = choose_step,
						.track_undefined = follow,
						.check_global = global_screen,
						.check_scalar = global_screen_scalar,
						.check_lds = lds_screen,
						.check_scratch = stack_screen };

void check_begin_dispatch(struct dispatch *dispatch)
{
	struct work *work = work_of_dispatch((u64)dispatch->launch.packet.kernarg_address);

	dispatch->inspection = host_allocate_small(sizeof(*dispatch->inspection));
	dispatch->inspection->work = work;
	dispatch->inspection->fewest_passed = UINT32_MAX;
	work->kernel = dispatch->launch.packet.kernel_object;
	guard_lift();
}

void check_end_dispatch(struct dispatch *dispatch)
{
	guard_restore(dispatch->inspection->work, true);
	free(dispatch->inspection);
}

static void begin_wave(struct crew *crew, u32 index)
{
	struct wave *wave = &crew->group->waves[index];
	struct shadow *shadow = wave->shadow = &crew->waves[index];

	if (wave->tainted)
		memset(&shadow->undefined, 0, sizeof(shadow->undefined));
	free(shadow->stack);
	shadow->stack = NULL;
	wave->tainted = false;
	shadow->barrier_pc = 0;
	shadow->crew = crew;
	shadow->index = index;
}

void check_enter_group(struct dispatch *dispatch, struct group *group, struct interpreter *core)
{
	const struct shadow *known = group->waves[0].shadow;
	struct crew *crew = known ? known->crew : host_allocate(sizeof(*crew));
	u32 wave_count;

	core->tlb.checker = &inspector;
	if (group->wave_count) {
		barrier_look_for_deadlock(crew);
		return;
	}
	crew->group = group;
	crew->inspection = dispatch->inspection;
	crew->work = dispatch->inspection->work;
	crew->calm = crew->grid_barriers = crew->waves_waiting = crew->waves_ended = 0;
	crew->barrier_pc = 0;
	crew->active = true;
	lds_begin_group(crew);
	wave_count = launch_place(group->launch, group->index, 0).wave_count;
	for (u32 i = 0; i < wave_count; i++)
		begin_wave(crew, i);
}

static void end_work(void)
{
	const struct work *work = work_end();

	if (work)
		guard_let_run(work);
}

static void await(const struct femur_checked_stream *stream, const void *point)
{
	work_await(stream, point);
	if (!stream)
		guard_review();
}

static void finish_stream(const struct femur_checked_stream *stream)
{
	work_finish_stream(stream);
	guard_review();
}

static void finish_device(int device)
{
	work_finish_device(device);
	guard_review();
}

static void lose_order(void)
{
	work_lose_order();
	guard_review();
}

EXPORT const struct femur_checker femur_softgpu_checker = {
	.load = report_load_code,
	.unload = report_unload_code,
	.allocate = region_allocate,
	.share = region_share,
	.free = region_free,
	.begin = work_begin,
	.end = end_work,
	.dispatch = work_add_dispatch,
	.transfer = work_add_transfer,
	.record = work_record,
	.await = await,
	.finish_stream = finish_stream,
	.finish_device = finish_device,
	.lose_order = lose_order,
};

void check_start(void)
{
	/* The first trace loads the unwinder, which a signal handler must not. */
	trace_take(&(struct trace){ 0 });
	owner = getpid();
	guard_start();
}

static void report_leaks(int status, void *unused)
{
	(void)status, (void)unused;
	if (owner == getpid())
		region_report_leaks();
}

/* What on_exit is given this early runs after the destructors of the program and its libraries. */
__attribute__((constructor)) static void watch_for_leaks(void)
{
	if (getenv(FEMUR_CHECK_LEAKS_VARIABLE))
		on_exit(report_leaks, NULL);
}
