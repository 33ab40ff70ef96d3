/*
 * Which dispatches may see each other's plain accesses. Within one GPU that takes an order between
 * them, a release after the writer and an acquire before the reader (HSA System Architecture 1.2,
 * sections 2.9.1 and 2.9.3).
 */
#ifndef SOFTGPU_STRICT_ORDER_H
#define SOFTGPU_STRICT_ORDER_H

#include "rule.h"
#include "softgpu/driver/vm.h"

/* A dispatch. Its times are on a clock that counts events. */
struct task {
	struct actor actor;
	u64 launched;
	/* 0 while it runs. */
	u64 finished;
	/* It may read what was written by tasks that had finished by this time. */
	u64 sees;
	/* Whether it has used atomics or fences, with which it can keep an order of its own. */
	bool synchronizes;
	/* The coarse-grained word of the host's that it keeps reading: how often, and from when. */
	u64 polled, polls, polling_since_ns;
};

/* What one task has done to one page. */
struct footprint;

/* Valid until order_finish. */
struct task *order_launch(const struct actor *actor);
void order_finish(struct task *task);

/* A packet's fences, of agent scope or more. */
void order_release(const struct gpu *gpu);
void order_acquire(const struct gpu *gpu);

/* Checks a plain access within a page against that page's footprints, and adds it to them. */
void order_access(struct footprint **footprints, const struct task *task, u64 address, u32 size,
		  enum access access);
void order_forget(struct footprint **footprints);

#endif
