/*
 * The self-test's kernels, which use no library. The first argument of each points to the counters.
 */
#include "kernels.h"

#define INLINE static inline __attribute__((always_inline))
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#define THREAD __builtin_amdgcn_workitem_id_x()
#define LOAD(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define STORE(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
/*
 * The addition is relaxed, so that it has no effect on the caches which could hide a missing fence.
 */
#define COUNT(word) __atomic_fetch_add(word, 1, __ATOMIC_RELAXED)

typedef unsigned long uint64_t;

INLINE void finish(global struct counters *counters, bool wrong)
{
	if (wrong)
		COUNT(&counters->errors);
	if (!BLOCK && !THREAD)
		COUNT(&counters->runs);
}

INLINE void block_barrier(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/*
 * Checks the pattern in one buffer and writes a new one to another. Either address may be 0. It
 * reads backwards, so that each word comes from another block, and through both the vector and the
 * scalar cache.
 */
kernel void check_and_write(global struct counters *counters, uint64_t from, uint64_t to,
			    unsigned from_key, unsigned to_key, unsigned words)
{
	unsigned first = words - 1 - BLOCK * BLOCK_THREADS, mine = BLOCK * BLOCK_THREADS + THREAD;
	bool wrong = false;

	if (from) {
		wrong |= ((global unsigned *)from)[first - THREAD] !=
			 PATTERN(from_key, first - THREAD);
		wrong |= ((constant unsigned *)from)[first] != PATTERN(from_key, first);
	}
	if (to)
		((global unsigned *)to)[mine] = PATTERN(to_key, mine);
	finish(counters, wrong);
}

/*
 * Checks that its arguments agree with each other. Those of an earlier launch would too, so it also
 * counts how often each index is seen, which the host checks.
 */
kernel void check_arguments(global struct counters *counters, global unsigned *uses, unsigned index,
			    struct argument_words given)
{
	unsigned differences = 0;

#pragma unroll
	for (unsigned i = 0; i < ARGUMENT_WORDS; i++)
		differences |= given.words[i] ^ PATTERN(index, i);
	uses[index]++;
	finish(counters, differences);
}

/* Waits for the host to open the gate, but for at most so many sleeps of a few microseconds. */
kernel void wait_for_host(global struct counters *counters, global struct gate *gate,
			  unsigned sleeps)
{
	STORE(&gate->reached, 1);
	while (sleeps-- && !LOAD(&gate->open))
		__builtin_amdgcn_s_sleep(127);
	finish(counters, false);
}

kernel void increment(global struct counters *counters, global unsigned *word)
{
	for (unsigned i = 0; i < INCREMENTS; i++)
		COUNT(word);
	finish(counters, false);
}

kernel void stamp(global struct counters *counters, global unsigned *word)
{
	*word = STAMP;
	finish(counters, false);
}

#define STACK_KERNEL(name, words) \
	kernel void name(global struct counters *counters, unsigned key) \
	{ \
		volatile unsigned stack[words]; \
		unsigned mine = key + BLOCK * BLOCK_THREADS + THREAD; \
		bool wrong = false; \
\
		for (unsigned i = key % 4; i < words; i += words / 8) \
			stack[i] = PATTERN(mine, i); \
		block_barrier(); \
		for (unsigned i = key % 4; i < words; i += words / 8) \
			wrong |= stack[i] != PATTERN(mine, i); \
		finish(counters, wrong); \
	}

STACK_KERNEL(small_stack, 64)
/*
 * This needs more scratch memory than ROCr lets a queue keep between kernels, on any GPU of 8
 * compute units or more.
 */
STACK_KERNEL(large_stack, 3072)

/*
 * Dynamic shared memory starts at address 0. That must come as an argument, since the compiler
 * takes a constant 0 for a null pointer.
 */
kernel __attribute__((amdgpu_flat_work_group_size(1, LARGEST_BLOCK_THREADS))) void
use_shared_memory(global struct counters *counters, unsigned start, unsigned words, unsigned key)
{
	local unsigned *shared = (local unsigned *)start;
	bool wrong = false;

	for (unsigned i = THREAD; i < words; i += LARGEST_BLOCK_THREADS)
		shared[i] = PATTERN(key + BLOCK, i);
	block_barrier();
	for (unsigned i = THREAD; i < words; i += LARGEST_BLOCK_THREADS)
		wrong |= shared[words - 1 - i] != PATTERN(key + BLOCK, words - 1 - i);
	finish(counters, wrong);
}

/*
 * This ends only if all blocks run at once. They then also pass the GPU's global barrier, if it has
 * one.
 */
kernel void wait_for_grid(global struct counters *counters, global unsigned *arrivals,
			  unsigned blocks, __attribute__((unused)) unsigned has_barrier)
{
	bool wrong = false;

	if (!THREAD) {
		COUNT(&arrivals[0]);
		while (LOAD(&arrivals[0]) < blocks)
			__builtin_amdgcn_s_sleep(8);
#if __has_builtin(__builtin_amdgcn_ds_gws_barrier)
		if (has_barrier) {
			COUNT(&arrivals[1]);
			__builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
			__builtin_amdgcn_ds_gws_barrier(blocks - 1, 0);
			wrong = LOAD(&arrivals[1]) != blocks;
		}
#endif
	}
	block_barrier();
	finish(counters, wrong);
}

/* The layouts of ROCm's device library (ockl, hostcall_impl.cl) and of amd_signal_t. */
struct request {
	uint64_t next, active_lanes;
	unsigned service, control;
};

struct signal {
	uint64_t kind, value;
	global uint64_t *mailbox;
	unsigned event;
};

struct hostcall_buffer {
	global struct request *requests;
	global uint64_t (*slots)[64][8];
	global struct signal *doorbell;
	uint64_t free_stack, ready_stack, index_mask;
};

/*
 * The index of the hostcall buffer among the hidden arguments, counted in pointers (AMDGPUUsage).
 */
#if FEMUR_CODE_VERSION < 5
#define HOSTCALL_ARGUMENT 3
#else
#define HOSTCALL_ARGUMENT 10
#endif
#define SERVICE_FUNCTION_CALL 1
#define MESSAGE_INTERRUPT 1
#define EXCHANGE(word, old, new) \
	__atomic_compare_exchange_n(word, old, new, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

INLINE void push(global uint64_t *stack, global struct request *request, uint64_t ticket)
{
	uint64_t top = LOAD(stack);

	do
		request->next = top;
	while (!EXCHANGE(stack, &top, ticket));
}

INLINE void ring(global struct signal *signal)
{
	__atomic_fetch_add(&signal->value, 1, __ATOMIC_RELEASE);
	if (signal->mailbox) {
		STORE(signal->mailbox, signal->event);
		__builtin_amdgcn_s_sendmsg(MESSAGE_INTERRUPT,
					   __builtin_amdgcn_readfirstlane(signal->event) & 0xff);
	}
}

/* Each block of one thread has the host work out PATTERN(key, block). */
kernel void call_host(global struct counters *counters, uint64_t function, unsigned key)
{
	global struct hostcall_buffer *buffer = (global struct hostcall_buffer *)((
		constant uint64_t *)__builtin_amdgcn_implicitarg_ptr())[HOSTCALL_ARGUMENT];
	uint64_t mask = buffer->index_mask, ticket = LOAD(&buffer->free_stack);

	while (!EXCHANGE(&buffer->free_stack, &ticket, LOAD(&buffer->requests[ticket & mask].next)))
		continue;

	global struct request *request = &buffer->requests[ticket & mask];
	global uint64_t *slot = buffer->slots[ticket & mask][0];

	*request = (struct request){ 0, 1, SERVICE_FUNCTION_CALL, 1 };
	slot[0] = function;
	slot[1] = key;
	slot[2] = BLOCK;
	push(&buffer->ready_stack, request, ticket);
	ring(buffer->doorbell);
	while (LOAD(&request->control))
		__builtin_amdgcn_s_sleep(8);
	finish(counters, slot[0] != PATTERN(key, BLOCK));
	push(&buffer->free_stack, request, ticket + mask + 1);
}
