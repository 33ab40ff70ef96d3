/*
 * A lock for short stretches of the hot paths. All zeros is unlocked. Nobody has to be woken, so
 * giving it back is a plain store, which unlike a mutex's does not wait for the stores before it.
 */
#ifndef FEMUR_UTIL_LOCK_H
#define FEMUR_UTIL_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

#include "util/compiler.h"

struct femur_lock {
	atomic_bool taken;
};

static inline bool femur_try_lock(struct femur_lock *lock)
{
	return !atomic_exchange_explicit(&lock->taken, true, memory_order_acquire);
}

FEMUR_API FEMUR_COLD void femur_lock_slowly(struct femur_lock *lock);

static inline void femur_lock(struct femur_lock *lock)
{
	if (unlikely(!femur_try_lock(lock)))
		femur_lock_slowly(lock);
}

static inline void femur_unlock(struct femur_lock *lock)
{
	atomic_store_explicit(&lock->taken, false, memory_order_release);
}

#endif
