#include "util/lock.h"

#include <sched.h>
#include <time.h>

#define SPINS 100
#define YIELDS 20
#define NAP_NS 20000

/* In the end it sleeps, so that an owner of lower priority gets the CPU too. */
void femur_lock_slowly(struct femur_lock *lock)
{
	for (unsigned step = 0;
	     atomic_load_explicit(&lock->taken, memory_order_relaxed) || !femur_try_lock(lock);
	     step++) {
		if (step < SPINS)
			__builtin_ia32_pause();
		else if (step < SPINS + YIELDS)
			sched_yield();
		else
			nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	}
}
