/* Reports a broken rule of strict mode, and ends the program. */
#ifndef SOFTGPU_STRICT_RULE_H
#define SOFTGPU_STRICT_RULE_H

#include "softgpu/machine.h"

/*
 * Identifies a packet in a report. For a copy engine, its number is its byte offset in the queue.
 */
struct packet_ref {
	const struct gpu *gpu;
	u32 queue;
	u64 packet;
	/* This is 0 unless the packet is a dispatch. */
	u64 kernel_object;
};

#define PACKET_REF_FORMAT "packet %" PRIu64 " of queue %u on GPU %u"
#define PACKET_REF_FIELDS(packet_ref) \
	(packet_ref)->packet, (packet_ref)->queue, (packet_ref)->gpu->index

/* Something that has made no progress for this long counts as stuck, even on a busy host. */
#define RULE_TIMEOUT_NS 3000000000u

/* The packet that the GPU is working on. */
extern struct packet_ref current_packet;

/* Reports that current_packet has broken the rule with this name, and ends the process. */
_Noreturn void rule_broken(const char *rule, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Like rule_broken, for a rule that a thread of the program has broken. */
_Noreturn void rule_broken_by_host(const char *rule, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
