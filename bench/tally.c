/*
 * Preloaded, for one of two jobs. Where the software GPU keeps a record of packets and driver
 * calls, it adds the marks between rows, each doorbell, and each heap allocation of the measured
 * thread. Otherwise it waits for the GPU after each doorbell and DMA copy, and says how long that
 * took, so that a runtime finds its work done and the software GPU's time can be taken off.
 */
#include "tally.h"

#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>

#include "real_dlsym.h"

enum {
	MOST_QUEUES = 64,
	SPINS = 2000,
	/* Work may be waiting for something that the runtime has yet to do. */
	MOST_YIELDS = 20000,
	MOST_YIELDS_FOR_COPY = 2000000,
};

static _Thread_local __attribute__((tls_model("initial-exec"))) bool counting, stalled;
static _Thread_local __attribute__((tls_model("initial-exec"))) uint64_t waited_ticks;
static int record = -1;
static struct {
	hsa_signal_t doorbell;
	hsa_signal_value_t value;
} kept[MOST_QUEUES];
static size_t kept_count;

static void note(const char *line)
{
	if (write(record, line, strlen(line)) < 0)
		abort();
}

int tally_counts(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = getenv("FEMUR_SOFT_RECORD") != NULL;
	return answer;
}

/* The time-stamp counter is the cheapest clock. Its rate comes from the time between two calls. */
double tally_waited(void)
{
	static double last_ns, last_ticks;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);

	const double ns = now.tv_sec * 1e9 + now.tv_nsec, ticks = __builtin_ia32_rdtsc();
	const double waited = waited_ticks * (ns - last_ns) / (ticks - last_ticks);

	last_ns = ns;
	last_ticks = ticks;
	waited_ticks = 0;
	return waited;
}

static void await(const volatile uint64_t *read_index, uint64_t index, hsa_signal_t completion)
{
	const amd_signal_t *signal = (const amd_signal_t *)completion.handle;

	for (int step = 0; step < SPINS + (read_index ? MOST_YIELDS : MOST_YIELDS_FOR_COPY) &&
			   ((read_index && *read_index <= index) || (signal && signal->value > 0));
	     step++) {
		if (step > SPINS)
			sched_yield();
	}
}

void tally_mark(const char *row, int steps)
{
	char line[256];

	counting = false;
	if (record < 0)
		record = open(getenv("FEMUR_SOFT_RECORD") ?: "", O_WRONLY | O_APPEND);
	snprintf(line, sizeof(line), "mark %d %s\n", steps, row);
	note(line);
	counting = steps;
}

static void *from_rocr(const char *name)
{
	const bool was_counting = counting;

	counting = false;

	void *function = real_dlsym(dlopen("libhsa-runtime64.so.1", RTLD_LAZY), name);

	counting = was_counting;
	return function;
}

static void really_store(hsa_signal_t signal, hsa_signal_value_t value)
{
	static __typeof__(really_store) *real;

	if (!real)
		real = from_rocr("hsa_signal_store_screlease");
	real(signal, value);
}

static void ring_and_wait(hsa_signal_t doorbell, hsa_signal_value_t index)
{
	really_store(doorbell, index);

	const uint64_t start = __builtin_ia32_rdtsc();
	const amd_queue_t *queue =
		(const amd_queue_t *)((amd_signal_t *)doorbell.handle)->queue_ptr;
	const hsa_barrier_and_packet_t *ring = queue->hsa_queue.base_address;

	await(&queue->read_dispatch_id, index,
	      ring[index % queue->hsa_queue.size].completion_signal);
	waited_ticks += __builtin_ia32_rdtsc() - start;
}

static hsa_status_t await_copy(hsa_status_t status, hsa_signal_t completion)
{
	const uint64_t start = __builtin_ia32_rdtsc();

	if (!status && !tally_counts())
		await(NULL, 0, completion);
	waited_ticks += __builtin_ia32_rdtsc() - start;
	return status;
}

#define WAIT_AFTER(name, parameters, ...) \
	hsa_status_t name parameters \
	{ \
		static __typeof__(name) *real; \
\
		if (!real) \
			real = from_rocr(#name); \
		return await_copy(real(__VA_ARGS__), completion); \
	}

WAIT_AFTER(hsa_amd_memory_async_copy,
	   (void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent, size_t size,
	    uint32_t count, const hsa_signal_t *after, hsa_signal_t completion),
	   to, to_agent, from, from_agent, size, count, after, completion)
WAIT_AFTER(hsa_amd_memory_async_copy_rect,
	   (const hsa_pitched_ptr_t *to, const hsa_dim3_t *to_offset, const hsa_pitched_ptr_t *from,
	    const hsa_dim3_t *from_offset, const hsa_dim3_t *range, hsa_agent_t agent,
	    hsa_amd_copy_direction_t direction, uint32_t count, const hsa_signal_t *after,
	    hsa_signal_t completion),
	   to, to_offset, from, from_offset, range, agent, direction, count, after, completion)
#if HSA_AMD_INTERFACE_VERSION_MINOR >= 2
WAIT_AFTER(hsa_amd_memory_async_copy_on_engine,
	   (void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent, size_t size,
	    uint32_t count, const hsa_signal_t *after, hsa_signal_t completion,
	    hsa_amd_sdma_engine_id_t engine, bool force),
	   to, to_agent, from, from_agent, size, count, after, completion, engine, force)
#endif

/*
 * GCC's plugin copies with hsa_memory_copy, in which ROCr's work cannot be told from its wait. So
 * this takes the same steps through ROCr's public functions (ROCr, Runtime::CopyMemory).
 */
static hsa_status_t copy_in_steps(void *to, const void *from, size_t size)
{
#define FIND(name) \
	static __typeof__(hsa_##name) *name; \
	name = name ?: (__typeof__(name))from_rocr("hsa_" #name)
	FIND(memory_copy);
	FIND(amd_pointer_info);
	FIND(amd_memory_lock);
	FIND(amd_memory_unlock);
	FIND(signal_create);
#undef FIND
	static _Thread_local hsa_signal_t done;
	void *ends[2] = { to, (void *)from };
	hsa_amd_pointer_info_t known[2] = { { sizeof(*known) }, { sizeof(*known) } };

	for (int i = 0; i < 2; i++)
		amd_pointer_info(ends[i], &known[i], NULL, NULL, NULL);

	const int host = known[1].type == HSA_EXT_POINTER_TYPE_UNKNOWN;
	void *const pageable = ends[host];
	hsa_agent_t gpu = known[!host].agentOwner;

	if (known[host].type != HSA_EXT_POINTER_TYPE_UNKNOWN ||
	    known[!host].type != HSA_EXT_POINTER_TYPE_HSA ||
	    (!done.handle && signal_create(0, 0, NULL, &done)) ||
	    amd_memory_lock(pageable, size, &gpu, 1, &ends[host]))
		return memory_copy(to, from, size);

	volatile int64_t *pending = &((amd_signal_t *)done.handle)->value;

	*pending = 1;

	const hsa_status_t status =
		hsa_amd_memory_async_copy(ends[0], gpu, ends[1], gpu, size, 0, NULL, done);

	while (!status && *pending > 0)
		sched_yield();
	amd_memory_unlock(pageable);
	return status;
}

static void store(hsa_signal_t signal, hsa_signal_value_t value)
{
	const bool doorbell = ((const amd_signal_t *)signal.handle)->kind < 0;
	size_t i = 0;

	if (doorbell && !tally_counts()) {
		ring_and_wait(signal, value);
		return;
	}
	if (doorbell && counting)
		note("doorbell\n");
	while (stalled && i < kept_count && kept[i].doorbell.handle != signal.handle)
		i++;
	if (!doorbell || !stalled || i == MOST_QUEUES) {
		really_store(signal, value);
		return;
	}
	kept[i].doorbell = signal;
	kept[i].value = value;
	kept_count += i == kept_count;
}

void tally_stall(void)
{
	stalled = true;
}

void tally_ring(void)
{
	for (stalled = false; kept_count; kept_count--)
		really_store(kept[kept_count - 1].doorbell, kept[kept_count - 1].value);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value)
{
	store(signal, value);
}

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value)
{
	store(signal, value);
}

/* LLVM's runtime and GCC's plugin find ROCr's functions with this. */
void *dlsym(void *library, const char *name)
{
	if (!strcmp(name, "hsa_signal_store_screlease") ||
	    !strcmp(name, "hsa_signal_store_release") || !strcmp(name, "hsa_signal_store_relaxed"))
		return store;
	if (!strcmp(name, "hsa_memory_copy"))
		return copy_in_steps;
	if (!strcmp(name, "hsa_amd_memory_async_copy"))
		return hsa_amd_memory_async_copy;
	return real_dlsym(library, name);
}

#define COUNT_ALLOCATION(name, real, parameters, ...) \
	void *real parameters; \
	void *name parameters \
	{ \
		if (counting) \
			note("allocation\n"); \
		return real(__VA_ARGS__); \
	}

COUNT_ALLOCATION(malloc, __libc_malloc, (size_t size), size)
COUNT_ALLOCATION(calloc, __libc_calloc, (size_t count, size_t size), count, size)
COUNT_ALLOCATION(realloc, __libc_realloc, (void *block, size_t size), block, size)
COUNT_ALLOCATION(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), alignment, size)
