#include "window.h"

#include "cache.h"
#include "needs.h"
#include "softgpu/driver/buffer.h"
#include "softgpu/host.h"
#include "softgpu/record.h"

enum {
	PACKETS_PER_TURN = 64,
	/* A later kernel may be waiting for an earlier one, so it runs alone for this long only. */
	HEAD_START_NS = NS_PER_MS
};

/* Kernels read their own packet, and its slot may hold another by then. */
static _Alignas(PAGE_SIZE) union packet copies[MAX_QUEUES][WINDOW_FLIGHTS];

void window_map_copies(void)
{
	static struct buffer buffer = { .size = sizeof(copies),
					.flags = KFD_IOC_ALLOC_MEM_FLAGS_COHERENT };

	buffer.address = buffer.offset = (u64)copies;
	for (unsigned int i = 0; i < machine.gpu_count; i++) {
		if (vm_map(&machine.gpus[i], &buffer))
			host_abort("out of host memory");
	}
}

static union packet *copy_of(const struct window *window, const struct aql_context *turn,
			     const struct flight *flight)
{
	return &copies[turn->queue->id][flight - window->flights];
}

static void acquire(const struct gpu *gpu, hsa_fence_scope_t scope)
{
	if (scope != HSA_FENCE_SCOPE_NONE)
		order_acquire(gpu);
	if (scope == HSA_FENCE_SCOPE_SYSTEM)
		cache_invalidate(gpu);
}

static void release(const struct gpu *gpu, hsa_fence_scope_t scope)
{
	if (scope != HSA_FENCE_SCOPE_NONE)
		order_release(gpu);
	if (scope == HSA_FENCE_SCOPE_SYSTEM)
		cache_write_back(gpu);
}

static void complete(struct window *window, const struct aql_context *turn,
		     const union packet *packet, u64 start_ticks)
{
	hsa_signal_t signal = packet->completion_signal;
	i64 value;

	if (record_is_on())
		packet_record(turn, packet, rule_actor.packet);
	pace_step(&window->pace, signal.handle);
	if (!signal.handle || !packet_load_signal(turn, signal, &value))
		return;
	if (value == 1)
		lookout_note_zero(signal.handle);
	packet_signal(turn, signal, start_ticks);
}

static void free_slot(const struct aql_context *turn)
{
	__atomic_store_n(&packet_slot(turn, turn->queue->read++)->header, HSA_PACKET_TYPE_INVALID,
			 __ATOMIC_RELAXED);
	packet_publish_read_index(turn);
}

static bool uses_scratch(const struct flight *flight)
{
	return flight->state != FLIGHT_SKIPPED &&
	       flight->dispatch.launch.packet.private_segment_size;
}

static bool land(struct window *window, const struct aql_context *turn, struct flight *flight)
{
	const union packet *packet = copy_of(window, turn, flight);
	struct dispatch *dispatch = &flight->dispatch;

	if (flight->state != FLIGHT_SKIPPED &&
	    (flight->state != FLIGHT_RUNNING || !dispatch_is_over(dispatch) ||
	     !packet_dispatch_succeeded(turn, dispatch)))
		return false;
	rule_actor = dispatch->task->actor;
	lookout_verify_arguments(packet, turn->tlb, flight->arguments_hash);
	if (uses_scratch(flight) && packet_must_return_scratch(turn, &dispatch->launch))
		packet_return_scratch(turn);
	order_finish(dispatch->task);
	release(turn->queue->gpu, packet_releases(packet->header));
	flight->state = FLIGHT_NONE;
	window->in_flight--;
	complete(window, turn, packet, flight->start_ticks);
	return true;
}

/* These three take the packet at the read index, and say whether they could. */

static bool launch(struct window *window, const struct aql_context *turn,
		   const union packet *packet, u64 arguments_hash)
{
	struct flight *flight = window->flights;
	struct dispatch *dispatch;
	enum dispatch_plan plan;

	while (flight->state != FLIGHT_NONE)
		flight++;
	dispatch = &flight->dispatch;
	plan = packet_plan_dispatch(turn, packet, &dispatch->launch);
	/* ROCr frees the old scratch memory when it is asked for more, or has some back. */
	if (plan == DISPATCH_NEEDS_SCRATCH && !window->in_flight)
		packet_ask_for_scratch(turn);
	if (plan == DISPATCH_NEEDS_SCRATCH || plan == DISPATCH_REFUSED ||
	    (plan == DISPATCH_RUNS && window->in_flight &&
	     packet_must_return_scratch(turn, &dispatch->launch)))
		return false;
	if (plan == DISPATCH_RUNS) {
		needs_check(&dispatch->launch, turn->tlb);
		dispatch->resident_cap = needs_resident_groups(&dispatch->launch);
	}
	acquire(turn->queue->gpu, packet_acquires(packet->header));
	*copy_of(window, turn, flight) = *packet;
	dispatch->launch.packet_address = (u64)copy_of(window, turn, flight);
	dispatch->task = order_launch(&rule_actor);
	flight->state = plan == DISPATCH_RUNS ? FLIGHT_WAITING : FLIGHT_SKIPPED;
	flight->arguments_hash = arguments_hash;
	flight->start_ticks = packet_start_ticks(turn, packet);
	window->in_flight++;
	free_slot(turn);
	return true;
}

static bool pass(struct window *window, const struct aql_context *turn, union packet packet)
{
	const struct gpu *gpu = turn->queue->gpu;
	bool vendor = packet_type(packet.header) == HSA_PACKET_TYPE_VENDOR_SPECIFIC, passed;
	u64 start_ticks = packet_start_ticks(turn, &packet);

	/* clr's rocsettings.cpp trusts it on these families alone. */
	if (vendor && packet.vendor_format == VENDOR_BARRIER_VALUE &&
	    !softgpu_is_cdna(gpu->profile))
		rule_broken("vendor-packet", "%s has no barrier that waits for a value",
			    gpu->profile->name);
	passed = packet_pass(turn, &packet);
	lookout_note_wait(&window->lookout, turn, !passed && !turn->queue->halted);
	if (!passed) {
		pace_block(&window->pace);
		return false;
	}
	/* ROCr's one command also writes back and invalidates L2 (InvalidateCodeCaches). */
	if (vendor && packet.vendor_format == VENDOR_PM4) {
		needs_forget_code(gpu);
		cache_write_back(gpu);
		cache_invalidate(gpu);
	}
	release(gpu, packet_releases(packet.header));
	acquire(gpu, packet_acquires(packet.header));
	free_slot(turn);
	complete(window, turn, &packet, start_ticks);
	return true;
}

static bool take(struct window *window, const struct aql_context *turn)
{
	const struct queue *queue = turn->queue;
	const union packet *packet = packet_slot(turn, queue->read);
	bool dispatches = packet_type(packet->header) == HSA_PACKET_TYPE_KERNEL_DISPATCH;
	u64 arguments_hash;

	if (queue->read >= MIN(queue->write, window->lookout.sighted) || queue->halted ||
	    window->in_flight >= (packet_has_barrier_bit(packet->header) ? 1 : WINDOW_FLIGHTS) ||
	    packet_awaits_runtime(turn) || !pace_allows(&window->pace))
		return false;
	rule_actor.packet = queue->read;
	rule_actor.kernel_object = dispatches ? packet->dispatch.kernel_object : 0;
	arguments_hash = lookout_verify(&window->lookout, turn);
	return dispatches ? launch(window, turn, packet, arguments_hash)
			  : pass(window, turn, *packet);
}

static u64 id_of(const struct flight *flight)
{
	return flight->dispatch.task->actor.packet;
}

/* Starts the youngest flight that waits. Says whether any waited. */
static bool start(struct window *window)
{
	struct flight *youngest = NULL;
	bool running = false, scratch_taken = false;

	for (struct flight *flight = window->flights; flight < window->flights + WINDOW_FLIGHTS;
	     flight++) {
		if (flight->state == FLIGHT_RUNNING) {
			running = true;
			scratch_taken |= uses_scratch(flight);
		} else if (flight->state == FLIGHT_WAITING &&
			   (!youngest || id_of(flight) > id_of(youngest))) {
			youngest = flight;
		}
	}
	if (!youngest || (scratch_taken && uses_scratch(youngest)) ||
	    (running && host_now_ns() - window->last_start_ns < HEAD_START_NS))
		return youngest;
	youngest->state = FLIGHT_RUNNING;
	window->last_start_ns = host_now_ns();
	dispatch_submit(&youngest->dispatch);
	return true;
}

bool window_advance(struct window *window, struct queue *queue, struct tlb *tlb)
{
	bool progress = false;
	struct aql_context turn;

	if (!packet_open_queue(queue, tlb, &turn))
		return false;
	lookout_scan(&window->lookout, &turn);
	for (u32 i = 0; i < WINDOW_FLIGHTS && !queue->halted; i++)
		progress |= land(window, &turn, &window->flights[i]);
	/* Those that wait go first, or a stream of packets would keep the oldest waiting. */
	if (queue->halted || start(window))
		return progress;
	for (u32 i = 0; i < PACKETS_PER_TURN && take(window, &turn); i++)
		progress = true;
	start(window);
	if (!window->in_flight && queue->read >= queue->write)
		pace_rest(&window->pace);
	return progress;
}

void window_cancel(struct window *window)
{
	for (u32 i = 0; i < WINDOW_FLIGHTS; i++) {
		if (window->flights[i].state == FLIGHT_RUNNING)
			dispatch_cancel(&window->flights[i].dispatch);
	}
}

void window_destroy(struct window *window)
{
	for (u32 i = 0; i < WINDOW_FLIGHTS; i++) {
		if (window->flights[i].state != FLIGHT_NONE)
			order_finish(window->flights[i].dispatch.task);
	}
	pace_rest(&window->pace);
	lookout_destroy(&window->lookout);
	*window = (struct window){ 0 };
}
