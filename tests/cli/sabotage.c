/* Preloaded between Femur and ROCr, it is a GPU with the defect that SABOTAGE names. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hsa/hsa_ext_amd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

#define ON_ENGINE "hsa_amd_memory_async_copy_on_engine"

static hsa_queue_t *_Atomic queues[64];
static _Atomic unsigned queue_count;

static bool has(const char *defect)
{
	return !strcmp(getenv("SABOTAGE") ?: "", defect);
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
			      void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
			      uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **queue)
{
	hsa_status_t status = REAL(hsa_queue_create)(agent, size, type, callback, data,
						     private_bytes, group_bytes, queue);

	if (!status)
		queues[queue_count++] = *queue;
	return status;
}

static void weaken(_Atomic uint16_t *header, int shift, hsa_fence_scope_t scope)
{
	uint16_t old = *header;

	if ((old >> shift & 3) == scope)
		__atomic_compare_exchange_n((uint16_t *)header, &old, old - (1 << shift), false,
					    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value)
{
	for (hsa_queue_t *_Atomic *each = queues; *each; each++) {
		const hsa_queue_t *queue = *each;
		hsa_barrier_and_packet_t *ring = queue->base_address;
		void *header = &ring[value % queue->size];

		if (queue->doorbell_signal.handle != signal.handle)
			continue;
		if (has("agent-acquire"))
			weaken(header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
			       HSA_FENCE_SCOPE_AGENT);
		if (has("system-acquire"))
			weaken(header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
			       HSA_FENCE_SCOPE_SYSTEM);
		if (has("system-release"))
			weaken(header, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
			       HSA_FENCE_SCOPE_SYSTEM);
	}
	REAL(hsa_signal_store_screlease)(signal, value);
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t receiver, const void *from,
				       hsa_agent_t sender, size_t size, uint32_t count,
				       const hsa_signal_t *after, hsa_signal_t done)
{
	return REAL(hsa_amd_memory_async_copy)(to, receiver, from, sender,
					       size - (has("short-dma") && size > 4096), count,
					       after, done);
}

/* ROCr's header has this function from 5.7 on, with an enumeration for the engine. */
hsa_status_t copy_on_engine(void *to, hsa_agent_t receiver, const void *from, hsa_agent_t sender,
			    size_t size, uint32_t count, const hsa_signal_t *after,
			    hsa_signal_t done, uint32_t engine, bool force) __asm__(ON_ENGINE);

hsa_status_t copy_on_engine(void *to, hsa_agent_t receiver, const void *from, hsa_agent_t sender,
			    size_t size, uint32_t count, const hsa_signal_t *after,
			    hsa_signal_t done, uint32_t engine, bool force)
{
	return ((__typeof__(copy_on_engine) *)dlsym(RTLD_NEXT, ON_ENGINE))(
		to, receiver, from, sender, size - (has("short-dma") && size > 4096), count, after,
		done, engine, force);
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
						 hsa_amd_profiling_dispatch_time_t *time)
{
	hsa_status_t status = REAL(hsa_amd_profiling_get_dispatch_time)(agent, signal, time);

	if (has("slow-clock"))
		time->end /= 100;
	return status;
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
					     hsa_signal_value_t value, uint64_t ticks,
					     hsa_wait_state_t state)
{
	if (has("no-interrupts"))
		usleep(100000);
	return REAL(hsa_signal_wait_scacquire)(signal, condition, value, ticks, state);
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options)
{
	if (has("crash"))
		abort();
	while (has("hang") && !getenv("FEMUR_SAFE"))
		pause();
	return REAL(hsa_executable_freeze)(executable, options);
}
