/*
 * Packets follow the HSA Platform System Architecture Specification 1.2, section 2.9. The vendor
 * packets and the use of queue_inactive_signal follow amd_aql_queue.cpp in ROCr.
 */
#include "packet.h"

#include <hsa/amd_hsa_signal.h>

#include "diagnose.h"
#include "scratch.h"
#include "softgpu/driver/event.h"
#include "softgpu/host.h"

/* The requests that the packet processor makes of ROCr through queue_inactive_signal. */
enum {
	NOTICE_NEEDS_SCRATCH = 0x1,
	NOTICE_RETURNS_SCRATCH = 0x200,
	NOTICE_NEEDS_SCRATCH_FOR_WAVE_32 = 0x400
};

/* An error has one code for that signal, and another for delivery as an exception (EC_QUEUE_*). */
struct error {
	u32 notice;
	u32 exception;
};

static const struct error bad_dimensions = { 0x2, 16 };
static const struct error bad_lds_size = { 0x4, 17 };
static const struct error bad_code = { 0x8, 18 };
static const struct error bad_packet = { 0x20, 20 };
static const struct error group_too_large = { 0x40, 21 };
static const struct error bad_vendor_packet = { 0x100, 23 };
static const struct error illegal_instruction = { 0x40000000, 4 };
static const struct error wave_trapped = { 0x80000000, 1 };

enum {
	PM4_ACQUIRE_MEM = 0x58
};

bool packet_open_queue(struct queue *queue, struct tlb *tlb, struct aql_context *out)
{
	*out = (struct aql_context){
		.queue = queue,
		.aql = &queue->aql,
		.tlb = tlb,
		.shared = queue_translate(queue, tlb, queue_shared_address(queue),
					  sizeof(amd_queue_t), ACCESS_WRITE),
		.ring = queue_translate(queue, tlb, queue->ring_address, queue->ring_size,
					ACCESS_WRITE),
		.slots = queue->ring_size / sizeof(union packet),
	};
	return out->shared && out->ring;
}

static amd_signal_t *translate_signal(const struct aql_context *context, hsa_signal_t signal)
{
	return queue_translate(context->queue, context->tlb, signal.handle, sizeof(amd_signal_t),
			       ACCESS_WRITE);
}

bool packet_load_signal(const struct aql_context *context, hsa_signal_t handle, i64 *value)
{
	const amd_signal_t *signal = translate_signal(context, handle);

	if (signal)
		*value = __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE);
	return signal != NULL;
}

/* Adds to a signal, and interrupts the host if the signal has a mailbox. */
static void add_to_signal(const struct aql_context *context, amd_signal_t *signal, i64 amount)
{
	/* A waiter may destroy the signal as soon as its value changes. */
	u64 mailbox_address = signal->event_mailbox_ptr;
	u32 event = signal->event_id;
	u64 *mailbox;

	__atomic_fetch_add(&signal->value, amount, __ATOMIC_ACQ_REL);
	if (!mailbox_address)
		return;
	mailbox = queue_translate(context->queue, context->tlb, mailbox_address, sizeof(u64),
				  ACCESS_WRITE);
	if (mailbox) {
		__atomic_store_n(mailbox, event, __ATOMIC_RELEASE);
		event_interrupt(event);
	}
}

/* ROCr expects the packet that caused the notice at the read index. The signal is otherwise 0. */
static void notify_runtime(const struct aql_context *context, i64 notice)
{
	amd_signal_t *signal = translate_signal(context, context->shared->queue_inactive_signal);

	packet_publish_read_index(context);
	if (signal)
		add_to_signal(context, signal, notice);
}

/* Halts the queue with an error. Returns false, which tells that the packet did not complete. */
static bool reject(const struct aql_context *context, const struct error *error)
{
	context->queue->halted = true;
	if (!event_exceptions_enabled())
		notify_runtime(context, error->notice);
	else if (!event_report_exception(context->tlb, context->queue->save_area_address,
					 error->exception))
		queue_fault(context->queue, &context->tlb->fault);
	return false;
}

static bool has_property(const struct aql_context *context, u32 property)
{
	return __atomic_load_n(&context->shared->queue_properties, __ATOMIC_ACQUIRE) & property;
}

void packet_ask_for_scratch(const struct aql_context *context, const struct launch *launch)
{
	context->aql->phase = AQL_NEEDS_SCRATCH;
	notify_runtime(context, launch_wave_size(launch) == 32 ? NOTICE_NEEDS_SCRATCH_FOR_WAVE_32
							       : NOTICE_NEEDS_SCRATCH);
}

bool packet_must_return_scratch(const struct aql_context *context, const struct launch *launch)
{
	return launch->packet.private_segment_size &&
	       has_property(context, AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE);
}

void packet_return_scratch(const struct aql_context *context)
{
	context->aql->phase = AQL_RETURNS_SCRATCH;
	notify_runtime(context, NOTICE_RETURNS_SCRATCH);
}

bool packet_awaits_runtime(const struct aql_context *context)
{
	i64 notice;

	if (context->aql->phase != AQL_NEEDS_SCRATCH && context->aql->phase != AQL_RETURNS_SCRATCH)
		return false;
	if (!packet_load_signal(context, context->shared->queue_inactive_signal, &notice) || notice)
		return true;
	/* When it takes scratch back, ROCr clears the signal first and the property after. */
	if (context->aql->phase == AQL_RETURNS_SCRATCH &&
	    has_property(context, AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE))
		return true;
	context->aql->phase = AQL_READY;
	return false;
}

/*
 * ROCr copies and fills memory with shaders of its own. Unlike a compiled kernel, such a shader
 * declares no LDS and no arguments, and its code begins 256 bytes after its descriptor.
 */
static bool is_runtime_shader(const struct kernel_descriptor *kernel)
{
	return kernel->entry_offset == 256 && !kernel->group_segment_size && !kernel->kernarg_size;
}

static const struct error *check_dispatch(const hsa_kernel_dispatch_packet_t *packet,
					  const struct gpu *gpu)
{
	u64 items =
		(u64)packet->workgroup_size_x * packet->workgroup_size_y * packet->workgroup_size_z;

	if (!field(packet->setup, 1, 0) || !items)
		return &bad_dimensions;
	if (items > MAX_GROUP_SIZE)
		return &group_too_large;
	if (packet->group_segment_size > gpu->profile->lds_bytes)
		return &bad_lds_size;
	return packet->kernel_object ? NULL : &bad_code;
}

enum dispatch_plan packet_plan_dispatch(const struct aql_context *context,
					const union packet *packet, struct launch *out)
{
	struct queue *queue = context->queue;
	const struct error *error = check_dispatch(&packet->dispatch, queue->gpu);
	const struct kernel_descriptor *kernel;

	if (error) {
		reject(context, error);
		return DISPATCH_REFUSED;
	}
	kernel = queue_translate(queue, context->tlb, packet->dispatch.kernel_object,
				 sizeof(*kernel), ACCESS_READ);
	if (!kernel)
		return DISPATCH_REFUSED;
	if (machine.no_exec && !is_runtime_shader(kernel))
		return DISPATCH_SKIPPED;

	*out = (struct launch){
		.gpu = queue->gpu,
		.kernel = *kernel,
		.packet = packet->dispatch,
		.packet_address =
			queue->ring_address + queue->read % context->slots * sizeof(*packet),
		.packet_id = queue->read,
		.queue_address = queue_shared_address(queue),
		.scratch = scratch_of_queue(queue->gpu, context->shared),
		.gws = queue->gws,
		.cu_mask = queue->cu_mask,
	};
	if (!out->packet.private_segment_size)
		return DISPATCH_RUNS;
	return launch_has_scratch(out) && scratch_claim(queue->gpu, context->shared, queue->read)
		       ? DISPATCH_RUNS
		       : DISPATCH_NEEDS_SCRATCH;
}

bool packet_dispatch_succeeded(const struct aql_context *context, const struct dispatch *dispatch)
{
	switch (dispatch->stop.cause) {
	case STOP_NONE:
	case STOP_CANCELLED:
		break;
	case STOP_FAULT:
		queue_fault(context->queue, &dispatch->stop.fault);
		return false;
	case STOP_TRAP:
		return reject(context, &wave_trapped);
	case STOP_ILLEGAL:
		diagnose_instruction(dispatch);
		return reject(context, &illegal_instruction);
	}
	return true;
}

static bool barrier_is_open(const struct aql_context *context, const union packet *packet,
			    bool needs_all)
{
	unsigned int dependencies = 0, satisfied = 0;

	for (size_t i = 0; i < ARRAY_SIZE(packet->barrier.dep_signal); i++) {
		i64 value;

		if (!packet->barrier.dep_signal[i].handle)
			continue;
		if (!packet_load_signal(context, packet->barrier.dep_signal[i], &value))
			return false;
		dependencies++;
		satisfied += value == 0;
	}
	return satisfied == dependencies || (satisfied && !needs_all);
}

static bool value_barrier_is_open(const struct aql_context *context, const union packet *packet)
{
	i64 value;

	if (!packet->barrier_value.signal.handle)
		return true;
	if (!packet_load_signal(context, packet->barrier_value.signal, &value))
		return false;
	value &= packet->barrier_value.mask;
	switch (packet->barrier_value.condition) {
	case HSA_SIGNAL_CONDITION_EQ:
		return value == packet->barrier_value.value;
	case HSA_SIGNAL_CONDITION_NE:
		return value != packet->barrier_value.value;
	case HSA_SIGNAL_CONDITION_LT:
		return value < packet->barrier_value.value;
	case HSA_SIGNAL_CONDITION_GTE:
		return value >= packet->barrier_value.value;
	default:
		return reject(context, &bad_vendor_packet);
	}
}

/* ROCr sends one PM4 command: it invalidates the instruction caches after code is loaded. */
static bool run_pm4(const struct aql_context *context, const union packet *packet)
{
	u64 address = join(packet->pm4.address_low & ~3u, packet->pm4.address_high);
	const u32 *header =
		queue_translate(context->queue, context->tlb, address, sizeof(u32), ACCESS_READ);

	if (!header)
		return false;
	if (field(*header, 15, 8) != PM4_ACQUIRE_MEM)
		host_abort("PM4 command %#x is not implemented", field(*header, 15, 8));
	vm_invalidate_code();
	return true;
}

u64 packet_start_ticks(const struct aql_context *context, const union packet *packet)
{
	bool wanted = packet->completion_signal.handle &&
		      has_property(context, AMD_QUEUE_PROPERTIES_ENABLE_PROFILING);

	return wanted ? host_gpu_ticks() : 0;
}

bool packet_pass(const struct aql_context *context, const union packet *packet)
{
	switch (packet_type(packet->header)) {
	case HSA_PACKET_TYPE_BARRIER_AND:
		return barrier_is_open(context, packet, true);
	case HSA_PACKET_TYPE_BARRIER_OR:
		return barrier_is_open(context, packet, false);
	case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
		if (packet->vendor_format == VENDOR_PM4)
			return run_pm4(context, packet);
		if (packet->vendor_format == VENDOR_BARRIER_VALUE)
			return value_barrier_is_open(context, packet);
		return reject(context, &bad_vendor_packet);
	default:
		return reject(context, &bad_packet);
	}
}

void packet_signal(const struct aql_context *context, hsa_signal_t completion, u64 start_ticks)
{
	amd_signal_t *signal = translate_signal(context, completion);

	if (!signal)
		return;
	if (start_ticks) {
		signal->start_ts = start_ticks;
		signal->end_ts = MAX(host_gpu_ticks(), start_ticks + 1);
	}
	add_to_signal(context, signal, -1);
}
