#include "thread.h"

#include <stdlib.h>

#include "softgpu/host.h"
#include "softgpu/wave/decode.h"

/* The frame pointer (AMDGPUUsage, "Non-Kernel Functions"). */
enum {
	REG_FRAME = 33
};

static struct thread_group *_Atomic groups;

struct thread_group *thread_group_of(const struct group *group)
{
	struct thread_group *threads = groups;

	while (threads && threads->group != group)
		threads = threads->next;
	if (threads)
		return threads;
	threads = host_allocate_small(sizeof(*threads));
	threads->group = group;
	threads->next = groups;
	groups = threads;
	return threads;
}

void thread_group_start(struct thread_group *threads, struct dispatch *dispatch, u32 first_id)
{
	const struct group *group = threads->group;

	threads->launch = dispatch->launch;
	threads->placement = launch_place(group->launch, group->index, group->slot);
	threads->code_is_known = false;
	for (u32 i = 0; i < group->wave_count; i++) {
		struct thread *thread = &threads->threads[i];

		*thread = (struct thread){ .id = first_id + i,
					   .wave = (struct wave *)&group->waves[i],
					   .group = threads,
					   .active = wave_exec(&group->waves[i]),
					   .calls = thread->calls,
					   .call_room = thread->call_room };
	}
	threads->dispatch = dispatch;
}

void thread_end_dispatch(const struct dispatch *dispatch)
{
	for (struct thread_group *threads = groups; threads; threads = threads->next)
		atomic_compare_exchange_strong(&threads->dispatch,
					       &(const struct dispatch *){ dispatch }, NULL);
}

bool thread_is_live(const struct thread *thread)
{
	return thread->group->dispatch && (thread->wave->state != WAVE_ENDED || thread->running_at);
}

struct thread *thread_from(u32 id)
{
	struct thread *least = NULL;

	for (struct thread_group *threads = groups; threads; threads = threads->next) {
		for (u32 i = 0; i < threads->placement.wave_count; i++) {
			struct thread *thread = &threads->threads[i];

			if (thread->id >= id && (!least || thread->id < least->id) &&
			    thread_is_live(thread))
				least = thread;
		}
	}
	return least;
}

int thread_lane_of(const struct thread *thread, const u32 block[3], const u32 item[3])
{
	const struct placement *at = &thread->group->placement;
	const u32 number = (item[2] * at->size[1] + item[1]) * at->size[0] + item[0];

	if (memcmp(at->id, block, sizeof(at->id)) != 0 ||
	    number / thread->wave->width != thread->wave->index)
		return -1;
	return (int)(number % thread->wave->width);
}

/*
 * Where the stack is reached by buffer instructions, the frame pointer counts the bytes of all
 * lanes (AMDGPUUsage, "Stack Pointer").
 */
static u64 frame_of(const struct wave *wave)
{
	const bool scaled = wave->family == FAMILY_CDNA2 || wave->family == FAMILY_RDNA2;

	return SCRATCH_APERTURE + wave->s[REG_FRAME] / (scaled ? wave->width : 1);
}

static void push_call(struct thread *thread, u64 return_address)
{
	if (thread->call_depth == thread->call_room) {
		thread->call_room = 2 * thread->call_room + 8;
		thread->calls =
			reallocarray(thread->calls, thread->call_room, sizeof(*thread->calls));
		if (!thread->calls)
			host_abort("out of host memory");
	}
	thread->calls[thread->call_depth++] =
		(struct debug_call){ return_address, frame_of(thread->wave) };
}

/* Compilers emit no rules for unwinding, so calls are recorded as they happen. */
static void follow(struct thread *thread, const struct inst *inst)
{
	switch (inst->id) {
	case OP_s_swappc_b64:
	case OP_s_call_b64:
		push_call(thread, thread->running_at + inst->size);
		break;
	case OP_s_setpc_b64:
		if (thread->call_depth &&
		    thread->calls[thread->call_depth - 1].return_address == thread->wave->pc)
			thread->call_depth--;
		break;
	case OP_s_or_saveexec_b32:
	case OP_s_or_saveexec_b64:
	case OP_s_xor_saveexec_b32:
	case OP_s_xor_saveexec_b64:
		thread->spills = inst->src[0].kind == OPERAND_CONSTANT;
		break;
	default:
		thread->spills &= inst->dst != REG_EXEC;
	}
}

/* The scalar ALU's encodings, and no others, have these two top bits. */
static bool is_scalar(u32 word)
{
	return field(word, 31, 30) == 2;
}

void thread_step(struct thread *thread, struct interpreter *interpreter)
{
	struct wave *wave = thread->wave;
	const u32 *word = vm_translate(wave->tlb, wave->pc & ~3ull, sizeof(u32), ACCESS_EXECUTE);
	const u32 words[INST_WORDS] = { word ? *word : 0 };

	thread->running_at = wave->pc;
	code_run(&interpreter->code, wave, 1);
	if (is_scalar(words[0])) {
		struct inst inst[2];

		inst_decode(inst, wave->family, words);
		follow(thread, inst);
	}
	if (!thread->spills)
		thread->active = wave_exec(wave);
	thread->has_stopped = false;
}

void thread_describe(const struct thread *thread, struct debug_wave *out)
{
	const struct wave *wave = thread->wave;
	const struct placement *at = &thread->group->placement;
	const u32 *size = at->size, first = wave->index * wave->width, item = first + thread->lane;
	const u64 lanes =
		ALL_LANES >> (LANES - MIN(size[0] * size[1] * size[2] - first, wave->width));

	*out = (struct debug_wave){
		.id = thread->id,
		.gpu = thread->group->launch.gpu->index,
		.index = wave->index,
		.width = wave->width,
		.lane = thread->lane,
		.thread = { item % size[0], item / size[0] % size[1], item / size[0] / size[1] },
		.block = { at->id[0], at->id[1], at->id[2] },
		.call_depth = thread->call_depth,
		.m0 = wave->s[REG_M0],
		.scc = wave->scc,
		.at_barrier = wave->state == WAVE_AT_BARRIER,
		.pc = thread->running_at ?: wave->pc,
		.frame = frame_of(wave),
		.lanes = lanes,
		.active = thread->active & lanes,
		.exec = wave_exec(wave),
		.vcc = wave_vcc(wave),
	};
}

static u8 *byte_of(void *base, u64 size, u64 offset)
{
	return offset < size ? (u8 *)base + offset : NULL;
}

/* Scratch memory interleaves the stacks of a wave's lanes, a dword each. */
static u8 *find_flat(const struct thread *thread, struct tlb *tlb, u64 address, enum access access)
{
	const struct launch *launch = &thread->group->launch;
	const struct wave *wave = thread->wave;
	const u64 offset = address - SCRATCH_APERTURE;

	if (address - LDS_APERTURE < APERTURE_SIZE)
		return byte_of(wave->lds, wave->lds_size, address - LDS_APERTURE);
	if (offset < launch->scratch.bytes_per_wave / wave->width)
		address =
			launch->scratch.address +
			launch_scratch_offset(launch, thread->group->placement.slot, wave->index) +
			(offset / 4 * wave->width + thread->lane) * 4 + offset % 4;
	return vm_translate(tlb, address, 1, access);
}

bool thread_access(const struct thread *thread, struct tlb *tlb, enum debug_space space,
		   u64 address, u8 *byte, enum access access)
{
	struct wave *wave = thread->wave;
	u8 *found;

	if (space == DEBUG_FLAT)
		found = find_flat(thread, tlb, address, access);
	else if (space == DEBUG_SCALAR_REGISTERS)
		found = byte_of(wave->s, SCALAR_REGS * sizeof(u32), address);
	else if (space == DEBUG_VECTOR_REGISTERS)
		found = byte_of(wave->v, VECTOR_REGS * sizeof(vreg), address);
	else
		found = byte_of(thread->calls, thread->call_depth * sizeof(*thread->calls),
				address);
	if (found && access == ACCESS_WRITE)
		*found = *byte;
	else if (found)
		*byte = *found;
	return found;
}
