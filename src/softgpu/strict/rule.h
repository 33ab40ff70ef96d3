/* The rules of strict mode, and the end of a program that breaks one. */
#ifndef SOFTGPU_STRICT_RULE_H
#define SOFTGPU_STRICT_RULE_H

#include "softgpu/machine.h"

/* A packet, as a report names it. A copy engine's packets are numbered by their bytes. */
struct actor {
	const struct gpu *gpu;
	u32 queue;
	u64 packet;
	/* 0 unless it is a dispatch. */
	u64 kernel_object;
};

#define ACTOR_FORMAT "packet %" PRIu64 " of queue %u on GPU %u"
#define ACTOR_FIELDS(actor) (actor)->packet, (actor)->queue, (actor)->gpu->index

/* How long something must stand still to count as stuck, even on a busy host. */
#define RULE_PATIENCE_NS 3000000000u

/* The packet that the engine is working on. */
extern struct actor rule_actor;

/* Reports that rule_actor has broken the rule with this name, and ends the process. */
_Noreturn void rule_broken(const char *rule, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* The same, for what a thread of the program does. */
_Noreturn void rule_broken_by_host(const char *rule, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
