/*
 * Packets follow the HSA Platform System Architecture Specification 1.2, section 2.9. The vendor
 * packets and the use of queue_inactive_signal follow amd_aql_queue.cpp in ROCr.
 */
#include "aql.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>

#include "diagnose.h"
#include "queue.h"
#include "softgpu/driver/event.h"
#include "softgpu/host.h"

/* What the packet processor asks of ROCr through queue_inactive_signal. */
enum {
	NOTICE_NEEDS_SCRATCH = 0x1,
	NOTICE_RETURNS_SCRATCH = 0x200
};

/* An error has one code for that signal, and another as an exception (EC_QUEUE_* in KFD). */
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
static const struct error wave_trapped = { 0x80000000, 1 };

enum {
	VENDOR_PM4 = 1,
	VENDOR_BARRIER_VALUE = 2
};
enum {
	PM4_ACQUIRE_MEM = 0x58
};

/* So that other queues get their turn. */
enum {
	PACKETS_PER_TURN = 1024
};

/* See rest_behind_producer. */
enum {
	STREAM_LENGTH = 16,
	REST_NS_PER_SLOT = 8,
	LONGEST_REST_NS = 8000
};

union packet {
	struct {
		u16 header;
		u8 vendor_format;
		u8 body[53];
		hsa_signal_t completion_signal;
	};
	hsa_kernel_dispatch_packet_t dispatch;
	/* The OR barrier has the same layout. */
	hsa_barrier_and_packet_t barrier;
	struct {
		u64 header;
		hsa_signal_t signal;
		i64 value;
		i64 mask;
		u32 condition;
	} barrier_value;
	struct {
		u32 header;
		u32 jump;
		u32 address_low;
		u32 address_high;
	} pm4;
};
_Static_assert(sizeof(union packet) == 64, "an AQL packet has 64 bytes");

/* One turn of one queue. */
struct turn {
	struct queue *queue;
	struct aql_state *aql;
	struct tlb *tlb;
	amd_queue_t *shared;
	union packet *ring;
	u64 slots;
};

static amd_signal_t *reach_signal(const struct turn *turn, hsa_signal_t signal)
{
	return queue_reach(turn->queue, turn->tlb, signal.handle, sizeof(amd_signal_t),
			   ACCESS_WRITE);
}

/* False if the queue has faulted. */
static bool load_signal(const struct turn *turn, hsa_signal_t handle, i64 *value)
{
	const amd_signal_t *signal = reach_signal(turn, handle);

	if (signal)
		*value = __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE);
	return signal != NULL;
}

/* Adds to a signal, and interrupts the host if the signal has a mailbox. */
static void add_to_signal(const struct turn *turn, amd_signal_t *signal, i64 amount)
{
	/* A waiter may destroy the signal as soon as its value changes. */
	u64 mailbox_address = signal->event_mailbox_ptr;
	u32 event = signal->event_id;
	u64 *mailbox;

	__atomic_fetch_add(&signal->value, amount, __ATOMIC_ACQ_REL);
	if (!mailbox_address)
		return;
	mailbox = queue_reach(turn->queue, turn->tlb, mailbox_address, sizeof(u64), ACCESS_WRITE);
	if (mailbox) {
		__atomic_store_n(mailbox, event, __ATOMIC_RELEASE);
		event_interrupt(event);
	}
}

static void publish_read_index(const struct turn *turn)
{
	__atomic_store_n(&turn->shared->read_dispatch_id, turn->queue->read, __ATOMIC_RELEASE);
}

/* ROCr looks for the packet in question at the read index. The signal rests at 0. */
static void notify_runtime(const struct turn *turn, i64 notice)
{
	amd_signal_t *signal = reach_signal(turn, turn->shared->queue_inactive_signal);

	publish_read_index(turn);
	if (signal)
		add_to_signal(turn, signal, notice);
}

/* Returns false, for a packet that does not complete. */
static bool reject(const struct turn *turn, const struct error *error)
{
	turn->queue->halted = true;
	if (!event_exceptions_enabled())
		notify_runtime(turn, error->notice);
	else if (!event_report_exception(turn->tlb, turn->queue->save_area_address,
					 error->exception))
		queue_fault(turn->queue, &turn->tlb->fault);
	return false;
}

static bool has_property(const struct turn *turn, u32 property)
{
	return __atomic_load_n(&turn->shared->queue_properties, __ATOMIC_ACQUIRE) & property;
}

static bool runtime_has_answered(const struct turn *turn)
{
	i64 notice;

	if (!load_signal(turn, turn->shared->queue_inactive_signal, &notice) || notice)
		return false;
	/* When it takes scratch back, ROCr clears the signal first and the property after. */
	return turn->aql->phase == AQL_NEEDS_SCRATCH ||
	       !has_property(turn, AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE);
}

/*
 * ROCr copies and fills with shaders of its own. They differ from anything a compiler makes in
 * having a header that is blank up to the entry offset, and their code straight after it.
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

static struct scratch current_scratch(const amd_queue_t *shared, const struct gpu *gpu)
{
	const u32 *descriptor = shared->scratch_resource_descriptor;
	unsigned int unit = gpu->profile->family == FAMILY_RDNA3 ? 256 : 1024;

	/* COMPUTE_TMPRING_SIZE holds a number of waves, and the units that each has. */
	return (struct scratch){
		.descriptor = { descriptor[0], descriptor[1], descriptor[2], descriptor[3] },
		.address = shared->scratch_backing_memory_location,
		.waves = field(shared->compute_tmpring_size, 11, 0),
		.bytes_per_wave = field(shared->compute_tmpring_size, 26, 12) * unit,
	};
}

static bool begin_dispatch(const struct turn *turn, const union packet *packet)
{
	struct queue *queue = turn->queue;
	struct launch *launch = &turn->aql->dispatch.launch;
	const struct error *error = check_dispatch(&packet->dispatch, queue->gpu);
	const struct kernel_descriptor *kernel;

	if (error)
		return reject(turn, error);
	kernel = queue_reach(queue, turn->tlb, packet->dispatch.kernel_object, sizeof(*kernel),
			     ACCESS_READ);
	if (!kernel)
		return false;
	if (machine.no_exec && !is_runtime_shader(kernel))
		return true;

	*launch = (struct launch){
		.gpu = queue->gpu,
		.kernel = *kernel,
		.packet = packet->dispatch,
		.packet_address = queue->ring_address + (packet - turn->ring) * sizeof(*packet),
		.packet_id = queue->read,
		.queue_address =
			queue->read_pointer_address - offsetof(amd_queue_t, read_dispatch_id),
		.scratch = current_scratch(turn->shared, queue->gpu),
		.gws = queue->gws,
		.units = queue->units,
	};
	if (launch_has_scratch(launch)) {
		turn->aql->phase = AQL_DISPATCHING;
		dispatch_submit(&turn->aql->dispatch);
	} else {
		turn->aql->phase = AQL_NEEDS_SCRATCH;
		notify_runtime(turn, NOTICE_NEEDS_SCRATCH);
	}
	return false;
}

static bool end_dispatch(const struct turn *turn)
{
	const struct dispatch *dispatch = &turn->aql->dispatch;

	if (!dispatch_is_over(dispatch))
		return false;
	turn->aql->phase = AQL_READY;
	switch (dispatch->stop.cause) {
	case STOP_NONE:
	case STOP_CANCELLED:
		break;
	case STOP_FAULT:
		queue_fault(turn->queue, &dispatch->stop.fault);
		return false;
	case STOP_TRAP:
		return reject(turn, &wave_trapped);
	case STOP_LACKING:
		turn->queue->halted = true;
		diagnose_and_abort(dispatch);
		return false;
	}
	if (dispatch->launch.packet.private_segment_size &&
	    has_property(turn, AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE)) {
		turn->aql->phase = AQL_RETURNS_SCRATCH;
		notify_runtime(turn, NOTICE_RETURNS_SCRATCH);
	}
	return true;
}

static bool barrier_is_open(const struct turn *turn, const union packet *packet, bool needs_all)
{
	unsigned int dependencies = 0, satisfied = 0;

	for (size_t i = 0; i < ARRAY_SIZE(packet->barrier.dep_signal); i++) {
		i64 value;

		if (!packet->barrier.dep_signal[i].handle)
			continue;
		if (!load_signal(turn, packet->barrier.dep_signal[i], &value))
			return false;
		dependencies++;
		satisfied += value == 0;
	}
	return satisfied == dependencies || (satisfied && !needs_all);
}

static bool value_barrier_is_open(const struct turn *turn, const union packet *packet)
{
	i64 value;

	if (!packet->barrier_value.signal.handle)
		return true;
	if (!load_signal(turn, packet->barrier_value.signal, &value))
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
		return reject(turn, &bad_vendor_packet);
	}
}

/* The one PM4 command that ROCr sends drops the instruction caches, after it has loaded code. */
static bool run_pm4(const struct turn *turn, const union packet *packet)
{
	u64 address = join(packet->pm4.address_low & ~3u, packet->pm4.address_high);
	const u32 *header = queue_reach(turn->queue, turn->tlb, address, sizeof(u32), ACCESS_READ);

	if (!header)
		return false;
	if (field(*header, 15, 8) != PM4_ACQUIRE_MEM)
		host_abort("PM4 command %#x is not implemented", field(*header, 15, 8));
	vm_invalidate_code();
	return true;
}

/* Whether the packet is complete. */
static bool run_packet(const struct turn *turn, const union packet *packet)
{
	u16 header;

	if (turn->aql->phase == AQL_DISPATCHING)
		return end_dispatch(turn);
	header = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE);
	if (field(header, 7, 0) == HSA_PACKET_TYPE_INVALID)
		return false;
	turn->aql->start_ticks = 0;
	if (packet->completion_signal.handle &&
	    has_property(turn, AMD_QUEUE_PROPERTIES_ENABLE_PROFILING))
		turn->aql->start_ticks = host_gpu_ticks();

	switch (field(header, 7, 0)) {
	case HSA_PACKET_TYPE_KERNEL_DISPATCH:
		return begin_dispatch(turn, packet);
	case HSA_PACKET_TYPE_BARRIER_AND:
		return barrier_is_open(turn, packet, true);
	case HSA_PACKET_TYPE_BARRIER_OR:
		return barrier_is_open(turn, packet, false);
	case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
		if (packet->vendor_format == VENDOR_PM4)
			return run_pm4(turn, packet);
		if (packet->vendor_format == VENDOR_BARRIER_VALUE)
			return value_barrier_is_open(turn, packet);
		return reject(turn, &bad_vendor_packet);
	default:
		return reject(turn, &bad_packet);
	}
}

/* Kernels read their own packet, so its slot is given back only now. */
static void retire(const struct turn *turn, union packet *packet)
{
	hsa_signal_t completion = packet->completion_signal;
	amd_signal_t *signal;

	__atomic_store_n(&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
	turn->queue->read++;
	turn->aql->unwatched++;
	if (!completion.handle)
		return;

	turn->aql->unwatched = 0;
	publish_read_index(turn);
	signal = reach_signal(turn, completion);
	if (!signal)
		return;
	if (turn->aql->start_ticks) {
		signal->start_ts = turn->aql->start_ticks;
		signal->end_ts = MAX(host_gpu_ticks(), turn->aql->start_ticks + 1);
	}
	add_to_signal(turn, signal, -1);
}

/*
 * Each look at the doorbell or the ring takes a cache line from the producer, a cost that real
 * hardware does not impose. So while packets that nobody waits for stream in, look rarely, though
 * often enough that the ring does not fill.
 */
static void rest_behind_producer(const struct turn *turn)
{
	if (machine.no_exec && turn->aql->unwatched >= STREAM_LENGTH)
		turn->queue->resting_until_ns =
			host_now_ns() + MIN(turn->slots * REST_NS_PER_SLOT, LONGEST_REST_NS);
}

bool aql_advance(struct queue *queue, struct tlb *tlb)
{
	u64 shared_address = queue->read_pointer_address - offsetof(amd_queue_t, read_dispatch_id);
	const struct turn turn = {
		.queue = queue,
		.aql = &queue->aql,
		.tlb = tlb,
		.shared =
			queue_reach(queue, tlb, shared_address, sizeof(amd_queue_t), ACCESS_WRITE),
		.ring = queue_reach(queue, tlb, queue->ring_address, queue->ring_size,
				    ACCESS_WRITE),
		.slots = queue->ring_size / sizeof(union packet),
	};
	const u64 first = queue->read, end = MIN(queue->write, first + PACKETS_PER_TURN);

	if (!turn.shared || !turn.ring)
		return false;
	while (queue->read < end && !queue->halted) {
		union packet *packet = &turn.ring[queue->read & (turn.slots - 1)];

		if (queue->aql.phase == AQL_NEEDS_SCRATCH ||
		    queue->aql.phase == AQL_RETURNS_SCRATCH) {
			if (!runtime_has_answered(&turn))
				break;
			queue->aql.phase = AQL_READY;
		}
		if (!run_packet(&turn, packet))
			break;
		retire(&turn, packet);
	}
	if (queue->read == first)
		return false;
	if (queue->aql.unwatched)
		publish_read_index(&turn);
	if (queue->read == queue->write)
		rest_behind_producer(&turn);
	return true;
}

void aql_cancel(struct aql_state *aql)
{
	if (aql->phase == AQL_DISPATCHING)
		dispatch_cancel(&aql->dispatch);
}
