/*
 * The runtime's two kinds of lock, and the order in which a thread may take them. A build that is
 * configured with --enable-lock-checks aborts when a thread breaks that order.
 */
#ifndef FEMUR_UTIL_LOCK_H
#define FEMUR_UTIL_LOCK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "util/compiler.h"

/*
 * A thread that holds a lock may wait only for one that stands further up in this list. A lock that
 * is all zeros is an unlocked leaf: nothing else is taken while it is held.
 */
enum femur_lock_rank {
	FEMUR_RANK_LEAF,
	FEMUR_RANK_QUEUE, /* Two may be held: see stream/binding.c and queue/deferred.c. */
	FEMUR_RANK_PEER_MAPPING,
	FEMUR_RANK_ADDRESS_RANGES, /* Heaps, pinned pages, imported memory and virtual mappings. */
	FEMUR_RANK_QUEUE_SET,
	FEMUR_RANK_STREAM_ORDER,
	FEMUR_RANK_CACHE, /* Pools, graph memory, staging buffers and timed work. */
	FEMUR_RANK_MODULE,
	FEMUR_RANK_SETUP, /* Textures, built-in kernels and hostcall buffers. */
	FEMUR_RANK_LAUNCH_SEQUENCE,
	FEMUR_RANK_MULTI_DEVICE_LAUNCH,
	FEMUR_RANK_GRAPHS,
	FEMUR_RANK_EXECUTION_CONTEXTS,
	FEMUR_RANK_LOADER, /* Registered binaries and libraries. */
	FEMUR_RANK_EXECUTABLE_GRAPH,
	FEMUR_RANK_OPENMP_DEVICE, /* Mapping tables and RPC ports. */
	FEMUR_RANK_OPENMP_BINARIES,
};

/*
 * A lock for short critical sections on hot paths. No waiter has to be woken, so unlocking is a
 * plain store, which unlike a mutex's atomic instruction does not wait for earlier stores. Its
 * holder must not sleep, start a thread or allocate from ROCr's memory pools.
 */
struct femur_spinlock {
	atomic_bool taken;
	unsigned char rank;
};

struct femur_mutex {
	unsigned char rank;
	pthread_mutex_t mutex; /* In glibc, all zeros is an unlocked mutex. */
};

/* Initializes a lock of either kind. */
#define FEMUR_LOCK(name) \
	{ \
		.rank = FEMUR_RANK_##name \
	}

#ifdef FEMUR_CHECK_LOCKS
/* `waits` is false if the lock was only tried, which cannot deadlock. */
FEMUR_API void femur_track_lock(enum femur_lock_rank rank, bool spins, bool waits);
FEMUR_API void femur_track_unlock(enum femur_lock_rank rank, bool spins);
void femur_assert_no_spinlock(const char *action);
#else
#define femur_track_lock(rank, spins, waits) ((void)0)
#define femur_track_unlock(rank, spins) ((void)0)
#define femur_assert_no_spinlock(action) ((void)0)
#endif

static inline bool femur_spin_try_lock(struct femur_spinlock *lock)
{
	if (atomic_exchange_explicit(&lock->taken, true, memory_order_acquire))
		return false;
	femur_track_lock(lock->rank, true, false);
	return true;
}

FEMUR_API FEMUR_COLD void femur_spin_lock_slowly(struct femur_spinlock *lock);

static inline void femur_spin_lock(struct femur_spinlock *lock)
{
	femur_track_lock(lock->rank, true, true);
	if (unlikely(atomic_exchange_explicit(&lock->taken, true, memory_order_acquire)))
		femur_spin_lock_slowly(lock);
}

static inline void femur_spin_unlock(struct femur_spinlock *lock)
{
	femur_track_unlock(lock->rank, true);
	atomic_store_explicit(&lock->taken, false, memory_order_release);
}

static inline bool femur_mutex_try_lock(struct femur_mutex *lock)
{
	if (pthread_mutex_trylock(&lock->mutex))
		return false;
	femur_track_lock(lock->rank, false, false);
	return true;
}

static inline void femur_mutex_lock(struct femur_mutex *lock)
{
	femur_track_lock(lock->rank, false, true);
	pthread_mutex_lock(&lock->mutex);
}

static inline void femur_mutex_unlock(struct femur_mutex *lock)
{
	femur_track_unlock(lock->rank, false);
	pthread_mutex_unlock(&lock->mutex);
}

#endif
