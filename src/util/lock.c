#include "util/lock.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/backoff.h"

#define LONGEST_SLEEP_NS 20000

/* A long wait ends up sleeping, so that a holder of lower priority gets the CPU too. */
void femur_spin_lock_slowly(struct femur_spinlock *lock)
{
	struct femur_backoff backoff = { .longest_sleep_ns = LONGEST_SLEEP_NS };

	while (atomic_load_explicit(&lock->taken, memory_order_relaxed) ||
	       atomic_exchange_explicit(&lock->taken, true, memory_order_acquire))
		femur_backoff_pause(&backoff);
}

#ifdef FEMUR_CHECK_LOCKS
/* How many locks of each rank this thread holds, and how many of them all are spinlocks. */
static _Thread_local unsigned held[FEMUR_RANK_OPENMP_BINARIES + 1], spinlocks;

void femur_track_lock(enum femur_lock_rank rank, bool spins, bool waits)
{
	for (unsigned other = 0; waits && other <= rank; other++) {
		if (held[other] && !(other == rank && rank == FEMUR_RANK_QUEUE)) {
			fprintf(stderr, "femur: a lock of rank %u is taken under one of rank %u\n",
				rank, other);
			abort();
		}
	}
	held[rank]++;
	spinlocks += spins;
}

void femur_track_unlock(enum femur_lock_rank rank, bool spins)
{
	held[rank]--;
	spinlocks -= spins;
}

void femur_assert_no_spinlock(const char *action)
{
	if (spinlocks) {
		fprintf(stderr, "femur: a thread that holds a spinlock %s\n", action);
		abort();
	}
}
#endif
