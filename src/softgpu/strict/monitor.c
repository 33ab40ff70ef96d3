#include "monitor.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "hash.h"
#include "rule.h"
#include "softgpu/host.h"

enum {
	REMEMBERED_SIGNALS = 4096,
	SIGNAL_SIZE = 64,
	DEPENDENCIES = 5
};

static struct packet_monitor *monitors;
static u64 zero_clock;
/*
 * When each signal last reached 0. This is a hash table in which a collision loses the older entry.
 */
static struct zero_time {
	u64 signal, at;
} zero_times[REMEMBERED_SIGNALS];

static struct zero_time *zero_time_of(u64 signal)
{
	return &zero_times[signal / SIGNAL_SIZE % REMEMBERED_SIGNALS];
}

void monitor_note_zero(u64 signal)
{
	*zero_time_of(signal) = (struct zero_time){ signal, ++zero_clock };
}

static struct packet_snapshot *snapshot_of(const struct packet_monitor *monitor, u64 id)
{
	return &monitor->snapshots[id % monitor->slots];
}

static u64 hash_arguments(const union packet *packet, struct tlb *tlb)
{
	struct kernel_descriptor kernel;

	if (packet_type(packet->header) != HSA_PACKET_TYPE_KERNEL_DISPATCH ||
	    !vm_read(tlb, packet->dispatch.kernel_object, &kernel, sizeof(kernel)))
		return 0;
	return hash_memory(tlb, (u64)packet->dispatch.kernarg_address, kernel.kernarg_size);
}

/* Returns a bit for each dependency of a barrier packet that is absent or whose signal is 0. */
static u8 satisfied(const struct aql_context *context, const union packet *packet)
{
	u8 set = 0;

	for (u32 i = 0; i < DEPENDENCIES; i++) {
		i64 value = 0;

		if (packet_type(packet->header) == HSA_PACKET_TYPE_BARRIER_AND &&
		    packet->barrier.dep_signal[i].handle)
			packet_load_signal(context, packet->barrier.dep_signal[i], &value);
		set |= !value << i;
	}
	return set;
}

static void take_snapshots(struct packet_monitor *monitor, const struct aql_context *context)
{
	for (; monitor->snapshot_end < context->queue->read + context->slots;
	     monitor->snapshot_end++) {
		const union packet *packet = packet_slot(context, monitor->snapshot_end);

		if (packet_type(__atomic_load_n(&packet->header, __ATOMIC_ACQUIRE)) ==
		    HSA_PACKET_TYPE_INVALID)
			return;
		current_packet.packet = monitor->snapshot_end;
		*snapshot_of(monitor, monitor->snapshot_end) = (struct packet_snapshot){
			.packet_hash = hash_bytes(1, packet, sizeof(*packet)),
			.arguments_hash = hash_arguments(packet, context->tlb),
			.completion_signal = packet->completion_signal.handle,
			.seen_at = zero_clock,
			.satisfied = satisfied(context, packet),
		};
	}
}

/*
 * The value that was written to the doorbell is ignored. ROCr creates every queue for several
 * producers, and those may ring with any value (hsa_queue_t).
 */
static void read_doorbell(const struct aql_context *context)
{
	if (__atomic_exchange_n(context->queue->doorbell, DOORBELL_UNWRITTEN, __ATOMIC_ACQUIRE) !=
	    DOORBELL_UNWRITTEN)
		context->queue->write =
			__atomic_load_n(&context->shared->write_dispatch_id, __ATOMIC_ACQUIRE);
}

/*
 * Returns whether the condition has been true at every call for longer than RULE_TIMEOUT_NS.
 * *since_ns keeps the time at which it became true.
 */
static bool has_timed_out(u64 *since_ns, bool condition)
{
	u64 now = condition ? host_now_ns() : 0;

	if (!condition || !*since_ns)
		*since_ns = now;
	return now - *since_ns > RULE_TIMEOUT_NS;
}

void monitor_scan(struct packet_monitor *monitor, const struct aql_context *context)
{
	const struct queue *queue = context->queue;

	if (!monitor->queue) {
		*monitor = (struct packet_monitor){ monitors, queue,
						    host_allocate(context->slots *
								  sizeof(struct packet_snapshot)),
						    .slots = context->slots };
		monitors = monitor;
	}
	take_snapshots(monitor, context);
	current_packet.packet = queue->read;
	read_doorbell(context);
	if (has_timed_out(&monitor->no_doorbell_since_ns,
			  queue->read < monitor->snapshot_end && queue->read >= queue->write))
		rule_broken("doorbell", "its header is valid, and no doorbell has covered it");
}

void monitor_destroy(struct packet_monitor *monitor)
{
	struct packet_monitor **link = &monitors;

	if (!monitor->queue)
		return;
	while (*link != monitor)
		link = &(*link)->next;
	*link = monitor->next;
	munmap(monitor->snapshots, monitor->slots * sizeof(struct packet_snapshot));
}

void monitor_verify_arguments(const union packet *packet, struct tlb *tlb, u64 hash)
{
	if (hash && hash_arguments(packet, tlb) != hash)
		rule_broken("arguments-changed",
			    "its arguments at %p changed between its publication and its end",
			    packet->dispatch.kernarg_address);
}

u64 monitor_verify(const struct packet_monitor *monitor, const struct aql_context *context)
{
	const struct packet_snapshot *snapshot = snapshot_of(monitor, context->queue->read);
	const union packet *packet = packet_slot(context, context->queue->read);

	if (hash_bytes(1, packet, sizeof(*packet)) != snapshot->packet_hash)
		rule_broken("packet-changed",
			    "it changed after its header was valid: either the header was "
			    "written before the rest, or the ring was overrun");
	monitor_verify_arguments(packet, context->tlb, snapshot->arguments_hash);
	return snapshot->arguments_hash;
}

/*
 * Finds the waiting packet that has this completion signal. Returns the monitor of its queue, or
 * NULL if there is no such packet.
 */
static const struct packet_monitor *find_signaller(u64 signal, u64 *out_id)
{
	for (const struct packet_monitor *monitor = monitors; monitor && signal;
	     monitor = monitor->next) {
		for (*out_id = monitor->queue->read; *out_id < monitor->snapshot_end; ++*out_id) {
			if (snapshot_of(monitor, *out_id)->completion_signal == signal)
				return monitor;
		}
	}
	return NULL;
}

static void check_for_cycle(const struct packet_monitor *first)
{
	const struct packet_monitor *monitor = first;
	char chain[512];
	size_t length = 0;
	u64 id;

	while (length < sizeof(chain) && (monitor = find_signaller(monitor->awaited_signal, &id))) {
		length += snprintf(chain + length, sizeof(chain) - length,
				   "waits for packet %" PRIu64
				   " of queue %u, behind packet %" PRIu64 ", which ",
				   id, monitor->queue->id, monitor->queue->read);
		if (monitor == first)
			rule_broken("deadlock", "it %sis itself", chain);
	}
}

void monitor_note_wait(struct packet_monitor *monitor, const struct aql_context *context,
		       bool waits)
{
	const struct packet_snapshot *snapshot = snapshot_of(monitor, context->queue->read);
	const union packet *packet = packet_slot(context, context->queue->read);
	u8 passed = waits ? satisfied(context, packet) : UINT8_MAX;

	monitor->awaited_signal = 0;
	for (u32 i = 0; i < DEPENDENCIES; i++) {
		u64 signal = packet->barrier.dep_signal[i].handle;
		const struct zero_time *zero_time = zero_time_of(signal);

		if (flag(passed, i))
			continue;
		if (flag(snapshot->satisfied, i) ||
		    (zero_time->signal == signal && zero_time->at > snapshot->seen_at))
			rule_broken("signal-reset",
				    "its signal %#" PRIx64
				    " was 0, and was set again before this packet had looked",
				    signal);
		monitor->awaited_signal = signal;
	}
	if (has_timed_out(&monitor->blocked_since_ns, waits)) {
		check_for_cycle(monitor);
		monitor->blocked_since_ns = 0;
	}
}
