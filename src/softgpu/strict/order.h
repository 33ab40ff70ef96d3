/*
 * Checks that dispatches on one GPU are synchronized where they share memory. For one to see
 * another's non-atomic writes, something must order the two, and there must be a release after the
 * writer and an acquire before the reader (HSA System Architecture 1.2, sections 2.9.1 and 2.9.3).
 */
#ifndef SOFTGPU_STRICT_ORDER_H
#define SOFTGPU_STRICT_ORDER_H

#include "rule.h"
#include "softgpu/driver/vm.h"

/*
 * A task is what is remembered of a dispatch, also after it has ended. Its times are on a logical
 * clock that ticks at each launch and each completion.
 */
struct task {
	struct packet_ref packet_ref;
	u64 launched;
	/* This is 0 while the dispatch runs. */
	u64 finished;
	/* The dispatch may read the writes of all tasks that had finished by this time. */
	u64 visible_until;
	/* True once it has used atomics or fences, with which it may synchronize by itself. */
	bool synchronizes;
	/*
	 * The address in coarse-grained host memory that it polls, how often it has, and since
	 * when.
	 */
	u64 polled, polls, polling_since_ns;
};

/* The bytes of one page that one task has read and written. */
struct footprint;

/* Starts a task. The caller may use the pointer until order_finish. */
struct task *order_launch(const struct packet_ref *packet_ref);
void order_finish(struct task *task);

/* These record a packet's fences, if their scope is agent or system. */
void order_release(const struct gpu *gpu);
void order_acquire(const struct gpu *gpu);

/*
 * Checks a non-atomic access within a page against the footprints of other tasks there, and adds it
 * to the task's own footprint.
 */
void order_access(struct footprint **footprints, const struct task *task, u64 address, u32 size,
		  enum access access);
void order_forget(struct footprint **footprints);

#endif
