#include "lookout.h"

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

static struct lookout *lookouts;
static u64 zero_clock;
static struct zeroing {
	u64 signal, at;
} zeroings[REMEMBERED_SIGNALS];

static struct zeroing *zeroing_of(u64 signal)
{
	return &zeroings[signal / SIGNAL_SIZE % REMEMBERED_SIGNALS];
}

void lookout_note_zero(u64 signal)
{
	*zeroing_of(signal) = (struct zeroing){ signal, ++zero_clock };
}

static struct sighting *sighting_of(const struct lookout *lookout, u64 id)
{
	return &lookout->sightings[id % lookout->slots];
}

static u64 hash_arguments(const union packet *packet, struct tlb *tlb)
{
	struct kernel_descriptor kernel;

	if (packet_type(packet->header) != HSA_PACKET_TYPE_KERNEL_DISPATCH ||
	    !vm_read(tlb, packet->dispatch.kernel_object, &kernel, sizeof(kernel)))
		return 0;
	return hash_memory(tlb, (u64)packet->dispatch.kernarg_address, kernel.kernarg_size);
}

/* Which of a barrier's signals are 0, or absent. */
static u8 satisfied(const struct aql_context *turn, const union packet *packet)
{
	u8 set = 0;

	for (u32 i = 0; i < DEPENDENCIES; i++) {
		i64 value = 0;

		if (packet_type(packet->header) == HSA_PACKET_TYPE_BARRIER_AND &&
		    packet->barrier.dep_signal[i].handle)
			packet_load_signal(turn, packet->barrier.dep_signal[i], &value);
		set |= !value << i;
	}
	return set;
}

static void sight(struct lookout *lookout, const struct aql_context *turn)
{
	for (; lookout->sighted < turn->queue->read + turn->slots; lookout->sighted++) {
		const union packet *packet = packet_slot(turn, lookout->sighted);

		if (packet_type(__atomic_load_n(&packet->header, __ATOMIC_ACQUIRE)) ==
		    HSA_PACKET_TYPE_INVALID)
			return;
		rule_actor.packet = lookout->sighted;
		*sighting_of(lookout, lookout->sighted) = (struct sighting){
			.packet_hash = hash_bytes(1, packet, sizeof(*packet)),
			.arguments_hash = hash_arguments(packet, turn->tlb),
			.completion_signal = packet->completion_signal.handle,
			.seen_at = zero_clock,
			.satisfied = satisfied(turn, packet),
		};
	}
}

/* ROCr makes every queue one for several producers, which may ring any value (hsa_queue_t). */
static void answer_doorbell(const struct aql_context *turn)
{
	if (__atomic_exchange_n(turn->queue->doorbell, DOORBELL_UNWRITTEN, __ATOMIC_ACQUIRE) !=
	    DOORBELL_UNWRITTEN)
		turn->queue->write =
			__atomic_load_n(&turn->shared->write_dispatch_id, __ATOMIC_ACQUIRE);
}

/* Whether a condition has held for too long, at each call since the one that set `since`. */
static bool has_lasted(u64 *since_ns, bool condition)
{
	u64 now = condition ? host_now_ns() : 0;

	if (!condition || !*since_ns)
		*since_ns = now;
	return now - *since_ns > RULE_PATIENCE_NS;
}

void lookout_scan(struct lookout *lookout, const struct aql_context *turn)
{
	const struct queue *queue = turn->queue;

	if (!lookout->queue) {
		*lookout = (struct lookout){ lookouts, queue,
					     host_allocate(turn->slots * sizeof(struct sighting)),
					     .slots = turn->slots };
		lookouts = lookout;
	}
	sight(lookout, turn);
	rule_actor.packet = queue->read;
	answer_doorbell(turn);
	if (has_lasted(&lookout->unrung_since_ns,
		       queue->read < lookout->sighted && queue->read >= queue->write))
		rule_broken("doorbell", "its header is valid, and no doorbell has covered it");
}

void lookout_destroy(struct lookout *lookout)
{
	struct lookout **link = &lookouts;

	if (!lookout->queue)
		return;
	while (*link != lookout)
		link = &(*link)->next;
	*link = lookout->next;
	munmap(lookout->sightings, lookout->slots * sizeof(struct sighting));
}

void lookout_verify_arguments(const union packet *packet, struct tlb *tlb, u64 hash)
{
	if (hash && hash_arguments(packet, tlb) != hash)
		rule_broken("arguments-changed",
			    "its arguments at %p changed between its publication and its end",
			    packet->dispatch.kernarg_address);
}

u64 lookout_verify(const struct lookout *lookout, const struct aql_context *turn)
{
	const struct sighting *sighting = sighting_of(lookout, turn->queue->read);
	const union packet *packet = packet_slot(turn, turn->queue->read);

	if (hash_bytes(1, packet, sizeof(*packet)) != sighting->packet_hash)
		rule_broken("packet-changed",
			    "it changed after its header was valid: either the header was "
			    "written before the rest, or the ring was overrun");
	lookout_verify_arguments(packet, turn->tlb, sighting->arguments_hash);
	return sighting->arguments_hash;
}

/* The queue in which a packet that has not begun will complete the signal, or NULL. */
static const struct lookout *find_giver(u64 signal, u64 *out_id)
{
	for (const struct lookout *lookout = lookouts; lookout && signal; lookout = lookout->next) {
		for (*out_id = lookout->queue->read; *out_id < lookout->sighted; ++*out_id) {
			if (sighting_of(lookout, *out_id)->completion_signal == signal)
				return lookout;
		}
	}
	return NULL;
}

static void check_for_cycle(const struct lookout *first)
{
	const struct lookout *lookout = first;
	char chain[512];
	size_t length = 0;
	u64 id;

	while (length < sizeof(chain) && (lookout = find_giver(lookout->awaited_signal, &id))) {
		length += snprintf(chain + length, sizeof(chain) - length,
				   "waits for packet %" PRIu64
				   " of queue %u, behind packet %" PRIu64 ", which ",
				   id, lookout->queue->id, lookout->queue->read);
		if (lookout == first)
			rule_broken("deadlock", "it %sis itself", chain);
	}
}

void lookout_note_wait(struct lookout *lookout, const struct aql_context *turn, bool waits)
{
	const struct sighting *sighting = sighting_of(lookout, turn->queue->read);
	const union packet *packet = packet_slot(turn, turn->queue->read);
	u8 passed = waits ? satisfied(turn, packet) : UINT8_MAX;

	lookout->awaited_signal = 0;
	for (u32 i = 0; i < DEPENDENCIES; i++) {
		u64 signal = packet->barrier.dep_signal[i].handle;
		const struct zeroing *zeroing = zeroing_of(signal);

		if (flag(passed, i))
			continue;
		if (flag(sighting->satisfied, i) ||
		    (zeroing->signal == signal && zeroing->at > sighting->seen_at))
			rule_broken("signal-reset",
				    "its signal %#" PRIx64
				    " was 0, and was set again before this packet had looked",
				    signal);
		lookout->awaited_signal = signal;
	}
	if (has_lasted(&lookout->blocked_since_ns, waits)) {
		check_for_cycle(lookout);
		lookout->blocked_since_ns = 0;
	}
}
