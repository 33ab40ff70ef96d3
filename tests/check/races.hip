/* Races within a kernel and the correct code that they resemble. helpers.h explains the marks. */
// clang-format off
#include "helpers.h"

#include <hip/hip_cooperative_groups.h>

#define LOAD(pointer, order) __hip_atomic_load(pointer, __ATOMIC_##order, __HIP_MEMORY_SCOPE_AGENT)
#define STORE(pointer, value, order) __hip_atomic_store(pointer, value, __ATOMIC_##order, __HIP_MEMORY_SCOPE_AGENT)

/* Blocks and waves with nothing between them */

__global__ void first_of_block(int *out, int stride, int value)
{
	if (threadIdx.x == 0)
		out[blockIdx.x * stride] = blockIdx.x * value + 1; // blocks_write: global race, blocks_write_managed: global race
}

RUN(blocks_write, first_of_block<<<4, 64>>>(blank(4), 0, 1))
RUN(blocks_write_managed, first_of_block<<<4, 64>>>(managed(4), 0, 1))
RUN(blocks_write_apart, first_of_block<<<4, 64>>>(blank(4), 1, 1))
RUN(blocks_write_the_same, first_of_block<<<4000, 64>>>(blank(1), 0, 0))

template <bool atomic> __global__ void total(float *sum)
{
	if (threadIdx.x == 0 && atomic)
		atomicAdd(sum, 1.f);
	else if (threadIdx.x == 0)
		*sum += 1; // blocks_add: global race
}

RUN(blocks_add, total<false><<<8, 64>>>(zeros<float>(1)))
RUN(blocks_add_atomically, float *sum = zeros<float>(1); total<true><<<500, 64>>>(sum); EQUAL(value_of(sum), 500))

__global__ void smooth(int *out, const int *in, int shift)
{
	out[THREAD + 1] = in[THREAD + 1 + shift] + in[THREAD + 1] + 1; // stencil_reads_left: global race, stencil_reads_right: global race, stencil_in_one_block: global race
}

RUN(stencil_reads_left, int *values = zeros(130); smooth<<<4, 32>>>(values, values, -1))
RUN(stencil_reads_right, int *values = zeros(130); smooth<<<4, 32>>>(values, values, 1))
RUN(stencil_in_one_block, int *values = zeros(130); smooth<<<1, 128>>>(values, values, 1))
RUN(stencil_in_one_wave, int *values = zeros(34); smooth<<<1, 32>>>(values, values, 1))
RUN(stencil_out_of_place, smooth<<<4, 32>>>(blank(130), zeros(130), 1))
RUN(update_in_place, int *values = zeros(100002); smooth<<<400, 250>>>(values, values, 0))

__global__ void transpose(int *out, const int *in)
{
	out[threadIdx.x * 32 + blockIdx.x] = in[blockIdx.x * 32 + threadIdx.x] + 1; // transposed_in_place: global race
}

RUN(transposed_in_place, int *values = zeros(1024); transpose<<<32, 32>>>(values, values))
RUN(transposed_out_of_place, transpose<<<32, 32>>>(blank(1024), zeros(1024)))

template <bool waits> __global__ void exchange(int *out, int *scratch, int count)
{
	scratch[THREAD] = 1; if (waits) __syncthreads(); out[THREAD] = scratch[count - 1 - THREAD]; // waves_exchange: global race, barrier_between_blocks: global race
}

RUN(waves_exchange, exchange<false><<<1, 128>>>(blank(128), zeros(128), 128))
RUN(waves_exchange_at_barrier, exchange<true><<<1, 256>>>(blank(256), blank(256), 256))
RUN(barrier_between_blocks, exchange<true><<<2, 64>>>(blank(128), zeros(128), 128))

template <bool waits> __global__ void fold(int *values)
{
	for (unsigned half = blockDim.x; half; half /= 2) {
		if (threadIdx.x < half)
			values[threadIdx.x] += values[threadIdx.x + half] + 1; // tree_without_barrier: global race
		if (waits)
			__syncthreads();
	}
}

RUN(tree_without_barrier, fold<false><<<1, 128>>>(zeros(256)))
RUN(tree_with_barrier, fold<true><<<1, 256>>>(zeros(512)))

__global__ void interleave(char *bytes, int shift)
{
	bytes[threadIdx.x * 2 + blockIdx.x * shift] = blockIdx.x + 1; // bytes_overlap: global race
}

RUN(bytes_overlap, interleave<<<2, 64>>>(blank<char>(256), 2))
RUN(bytes_interleaved, interleave<<<2, 64>>>(blank<char>(256), 1))

__device__ int latest;

__global__ void note_block(int blocks)
{
	if (threadIdx.x == 0 && blockIdx.x < blocks)
		latest = blockIdx.x + 1; // blocks_write_variable: global race
}

RUN(blocks_write_variable, note_block<<<4, 64>>>(4))
RUN(one_block_writes_variable, note_block<<<4, 64>>>(1))

__global__ void after_fence(int *out, int stride)
{
	__threadfence();
	if (threadIdx.x == 0)
		out[blockIdx.x * stride] = blockIdx.x + 1; // fence_is_no_barrier: global race
}

RUN(fence_is_no_barrier, after_fence<<<4, 64>>>(blank(4), 0))
RUN(fence_and_no_sharing, after_fence<<<4, 64>>>(blank(4), 1))

/* Atomics beside plain accesses */

__global__ void clear_and_count(int *counter, bool waits)
{
	if (THREAD == 0)
		*counter = 0;
	if (waits)
		__syncthreads();
	atomicAdd(counter, 1); // cleared_in_kernel: global race, cleared_without_barrier: global race
}

RUN(cleared_in_kernel, clear_and_count<<<2, 64>>>(blank(1), true))
RUN(cleared_without_barrier, clear_and_count<<<1, 128>>>(blank(1), false))
RUN(cleared_before_barrier, clear_and_count<<<1, 128>>>(blank(1), true))

__global__ void count_and_read(int *out, int *counter)
{
	atomicAdd(counter, 1);
	__syncthreads();
	if (THREAD == gridDim.x * blockDim.x - 1) {
		int seen = *counter; // sum_read_too_early: global race

		*out = seen;
	}
}

__global__ void count_and_read_first(int *out, int *counter)
{
	if (blockIdx.x == 0 && threadIdx.x == 0)
		*out = *counter;
	if (blockIdx.x == 1)
		atomicAdd(counter, 1); // sum_read_beforehand: global race
}

RUN(sum_read_too_early, count_and_read<<<2, 64>>>(blank(1), zeros(1)))
RUN(sum_read_beforehand, count_and_read_first<<<2, 64>>>(blank(1), zeros(1)))
RUN(sum_read_after_barrier, count_and_read<<<1, 256>>>(blank(1), zeros(1)))

__global__ void maximum(int *best)
{
	if ((int)THREAD > *best)
		atomicMax(best, (int)THREAD);
}

__global__ void compact(int *out, int *count)
{
	if (THREAD % 3 == 0)
		out[atomicAdd(count, 1)] = THREAD;
}

__global__ void add_by_swap(unsigned long long *sum)
{
	unsigned long long old = *sum, assumed;

	do {
		assumed = old;
		old = atomicCAS(sum, assumed, assumed + 3);
	} while (old != assumed);
}

__global__ void take_tasks(int *out, int *next, int count)
{
	__shared__ int task;

	for (;;) {
		if (threadIdx.x == 0)
			task = atomicAdd(next, 1);
		__syncthreads();
		if (task >= count)
			return;
		out[task * blockDim.x + threadIdx.x] = task;
		__syncthreads();
	}
}

__global__ void insert(int *keys, int *values)
{
	int slot = THREAD * 7 % 64;

	while (atomicCAS(&keys[slot], 0, THREAD + 1))
		slot = (slot + 1) % 512;
	values[slot] = THREAD;
}

RUN(maximum_tested_first, maximum<<<8, 128>>>(zeros(1)))
RUN(compaction, compact<<<8, 128>>>(blank(342), zeros(1)))
RUN(loop_of_swaps, auto *sum = zeros<unsigned long long>(1); add_by_swap<<<4, 64>>>(sum); EQUAL(value_of(sum), 768))
RUN(queue_of_tasks, take_tasks<<<4, 128>>>(blank(128 * 50), zeros(1), 50))
RUN(hash_table, insert<<<4, 64>>>(zeros(512), blank(512)))

/* The lanes of one wave */

__global__ void bump(int *bins, int count)
{
	bins[threadIdx.x % count] += 1; // lanes_share_bins: lost update
}

__global__ void add_own(int *sum)
{
	*sum += threadIdx.x + 1; // lanes_add: lost update
}

__global__ void count_all(int *count)
{
	++*count; // lanes_count: lost update
}

__global__ void scatter(int *out, int count, int step)
{
	out[threadIdx.x % count] = threadIdx.x * step; // lanes_overwrite: global race
}

__global__ void set_once(int *flag)
{
	if (!*flag)
		*flag = 1;
}

RUN(lanes_share_bins, bump<<<1, 32>>>(zeros(32), 31))
RUN(lanes_have_own_bins, bump<<<1, 32>>>(zeros(32), 32))
RUN(lanes_add, add_own<<<1, 32>>>(zeros(1)))
RUN(one_lane_adds, add_own<<<1, 1>>>(zeros(1)))
RUN(lanes_count, count_all<<<1, 32>>>(zeros(1)))
RUN(lanes_overwrite, scatter<<<1, 32>>>(blank(32), 5, 1))
RUN(lanes_write_the_same, scatter<<<1, 32>>>(blank(32), 5, 0))
RUN(lanes_set_flag, set_once<<<1, 32>>>(zeros(1)))

template <bool atomic> __global__ void bump_in_lds(int *out, int count)
{
	__shared__ int bins[32];

	bins[threadIdx.x] = 0;
	__syncthreads();
	if (atomic)
		atomicAdd(&bins[threadIdx.x % count], 1);
	else
		bins[threadIdx.x % count] += 1; // lanes_share_lds_bins: lost update
	__syncthreads();
	out[threadIdx.x] = bins[threadIdx.x];
}

__global__ void scatter_in_lds(int *out, int count)
{
	__shared__ int slots[33];

	slots[threadIdx.x < 16 ? threadIdx.x : 16] = threadIdx.x; // lanes_overwrite_lds: LDS race
	__syncthreads();
	out[threadIdx.x] = slots[threadIdx.x % count];
}

RUN(lanes_share_lds_bins, bump_in_lds<false><<<1, 32>>>(blank(32), 4))
RUN(lanes_have_own_lds_bins, bump_in_lds<false><<<1, 32>>>(blank(32), 32))
RUN(lanes_share_lds_bins_atomically, bump_in_lds<true><<<1, 32>>>(blank(32), 4))
RUN(lanes_overwrite_lds, int *out = blank(32); scatter_in_lds<<<1, 32>>>(out, 17); fetch(out, 32))
RUN(waves_share_spare_slot, int *out = blank(256); scatter_in_lds<<<1, 256>>>(out, 16); fetch(out, 256))
RUN(lanes_share_spare_slot, int *out = blank(32); scatter_in_lds<<<1, 32>>>(out, 16); fetch(out, 32))

/* Flags and fences. The waiting block comes first, so that it does wait. */

enum fence { NO_FENCE, BLOCK_FENCE, DEVICE_FENCE };

template <fence scope> __device__ void make_fence()
{
	if (scope == BLOCK_FENCE)
		__threadfence_block();
	if (scope == DEVICE_FENCE)
		__threadfence();
}

template <fence before, fence after> __global__ void pass(int *out, int *data, int *flag)
{
	if (blockIdx.x == 1) {
		data[threadIdx.x] = 7;
		make_fence<before>();
		atomicExch(flag, 1);
		return;
	}
	while (!LOAD(flag, RELAXED))
		__builtin_amdgcn_s_sleep(1);
	make_fence<after>();

	int value = data[threadIdx.x]; // no_fences: missing fence, no_fence_before_flag: missing fence, no_fence_after_flag: missing fence, fences_of_block: missing fence

	out[threadIdx.x] = value;
}

#define PASS(before, after) pass<before, after><<<2, 32>>>(blank(32), zeros(32), zeros(1))
RUN(no_fences, PASS(NO_FENCE, NO_FENCE))
RUN(no_fence_before_flag, PASS(NO_FENCE, DEVICE_FENCE))
RUN(no_fence_after_flag, PASS(DEVICE_FENCE, NO_FENCE))
RUN(fences_of_block, PASS(BLOCK_FENCE, BLOCK_FENCE))
RUN(both_fences, PASS(DEVICE_FENCE, DEVICE_FENCE))

__global__ void release_and_acquire(int *out, int *data, int *flag, int late)
{
	if (blockIdx.x == 1) {
		data[0] = 7;
		STORE(flag, 1, RELEASE);
		data[late] = 8;
		return;
	}
	while (!LOAD(flag, ACQUIRE))
		__builtin_amdgcn_s_sleep(1);

	int value = data[threadIdx.x]; // written_after_release: missing fence

	*out = value;
}

RUN(written_after_release, release_and_acquire<<<2, 1>>>(blank(1), zeros(2), zeros(1), 0))
RUN(written_before_release, release_and_acquire<<<2, 1>>>(blank(1), zeros(2), zeros(1), 1))

__global__ void by_volatile_flag(int *out, int *data, volatile int *flag)
{
	if (blockIdx.x == 1) {
		data[threadIdx.x] = 7;
		__threadfence();
		__syncthreads();
		if (threadIdx.x == 0)
			*flag = 1;
		return;
	}
	while (threadIdx.x == 0 && !*flag)
		continue;
	__threadfence();
	__syncthreads();
	out[threadIdx.x] = data[blockDim.x - 1 - threadIdx.x];
}

RUN(volatile_flag, by_volatile_flag<<<2, 256>>>(blank(256), blank(256), zeros(1)))

/* The last block to finish adds up the others' results, and resets the counter. */
template <bool fences> __global__ void last_block(int *out, int *parts, unsigned *done)
{
	__shared__ bool is_last;

	if (threadIdx.x == 0) {
		parts[blockIdx.x] = 1;
		if (fences)
			__threadfence();
		is_last = atomicAdd(done, 1) == gridDim.x - 1;
	}
	__syncthreads();
	if (is_last && threadIdx.x < gridDim.x) {
		int part = parts[threadIdx.x]; // last_block_without_fence: missing fence

		atomicAdd(out, part);
		*done = 0;
	}
}

RUN(last_block_without_fence, last_block<false><<<100, 128>>>(zeros(1), blank(100), zeros<unsigned>(1)))
RUN(last_block_with_fence, int *out = zeros(1); last_block<true><<<100, 128>>>(out, blank(100), zeros<unsigned>(1)); EQUAL(value_of(out), 100))

template <bool fences, bool stores> __global__ void locked(int *sum, int *lock)
{
	if (threadIdx.x % 64)
		return;
	while (atomicCAS(lock, 0, 1))
		continue;
	if (fences)
		__threadfence();
	*sum += 1; // lock_without_fences: missing fence
	if (fences)
		__threadfence();
	if (stores)
		STORE(lock, 0, RELAXED);
	else
		atomicExch(lock, 0);
}

RUN(lock_without_fences, locked<false, false><<<4, 64>>>(zeros(1), zeros(1)))
RUN(spin_lock, int *sum = zeros(1); locked<true, false><<<300, 128>>>(sum, zeros(1)); EQUAL(value_of(sum), 600))
RUN(spin_lock_released_by_store, int *sum = zeros(1); locked<true, true><<<300, 128>>>(sum, zeros(1)); EQUAL(value_of(sum), 600))

__global__ void ticket_lock(int *sum, int *tickets, int *serving)
{
	const int ticket = atomicAdd(tickets, 1);

	while (LOAD(serving, ACQUIRE) != ticket)
		__builtin_amdgcn_s_sleep(1);
	*sum += 1;
	STORE(serving, ticket + 1, RELEASE);
}

RUN(lock_with_tickets, int *sum = zeros(1); ticket_lock<<<200, 1>>>(sum, zeros(1), zeros(1)); EQUAL(value_of(sum), 200))

/* A scan with decoupled look-back. A block's state is 1 once it has its part, and 2 its prefix. */
template <bool fences> __global__ void look_back(int *parts, int *prefixes, int *states)
{
	const int own = blockIdx.x;
	int sum = 1;

	parts[own] = 1;
	if (fences)
		__threadfence();
	atomicExch(&states[own], 1);
	for (int other = own - 1, state = 0; other >= 0 && state != 2; other--) {
		while (!(state = LOAD(&states[other], RELAXED)))
			__builtin_amdgcn_s_sleep(1);
		if (fences)
			__threadfence();
		sum += (state == 2 ? prefixes : parts)[other]; // look_back_without_fences: missing fence
	}
	prefixes[own] = sum;
	if (fences)
		__threadfence();
	atomicExch(&states[own], 2);
}

RUN(look_back_without_fences, look_back<false><<<4, 1>>>(blank(4), blank(4), zeros(4)))
RUN(look_back_scan, int *prefixes = blank(5000); look_back<true><<<5000, 1>>>(blank(5000), prefixes, zeros(5000)); EQUAL(value_of(prefixes + 4999), 5000))

/* The last block follows the first only through those between them. */
__global__ void relay(int *out, int *data, int *turn)
{
	while (LOAD(turn, ACQUIRE) != blockIdx.x)
		__builtin_amdgcn_s_sleep(1);
	if (blockIdx.x == 0)
		*data = 7;
	if (blockIdx.x == gridDim.x - 1)
		*out = *data;
	STORE(turn, (int)blockIdx.x + 1, RELEASE);
}

RUN(chain_of_flags, relay<<<8, 1>>>(blank(1), blank(1), zeros(1)))

template <bool own_barrier> __global__ void across_grid(int *out, int *data, int *arrived, bool again)
{
	const int count = gridDim.x * blockDim.x;

	data[THREAD] = 1;
	if (own_barrier) {
		__syncthreads();
		if (threadIdx.x == 0) {
			__threadfence();
			atomicAdd(arrived, 1);
			while (atomicAdd(arrived, 0) < gridDim.x)
				continue;
			__threadfence();
		}
		__syncthreads();
	} else {
		cooperative_groups::this_grid().sync();
	}
	out[THREAD] = data[count - 1 - THREAD]; if (again) data[THREAD] = 2; // grid_needs_second_barrier: global race
}

static void launch_across_grid(bool again)
{
	int *out = blank(256), *data = blank(256), *arrived = nullptr;
	void *arguments[] = { &out, &data, &arrived, &again };

	OK(hipLaunchCooperativeKernel((void *)across_grid<false>, 2, 128, arguments, 0, 0));
}

RUN(own_barrier_of_grid, across_grid<true><<<4, 128>>>(blank(512), blank(512), zeros(1), false))
RUN(barrier_of_grid, launch_across_grid(false))
RUN(grid_needs_second_barrier, launch_across_grid(true))

/* Flags between kernels */

__global__ void produce(int *data, int *flag)
{
	*data = 7;
	STORE(flag, 1, RELEASE);
}

__global__ void consume(int *out, const int *data, int *flag)
{
	while (flag && !LOAD(flag, ACQUIRE))
		__builtin_amdgcn_s_sleep(1);
	*out = *data;
}

CASE(when_named, flag_between_streams)
{
	int *data = blank(2), *flags = zeros(2), *out = blank(1);
	hipStream_t one = stream(), other = stream();

	produce<<<1, 1, 0, one>>>(data + 1, flags + 1);
	consume<<<1, 1, 0, other>>>(out, data, flags);
	consume<<<1, 1, 0, other>>>(out, data + 1, nullptr);
	produce<<<1, 1, 0, one>>>(data, flags);
	finish();
}

CASE(when_named, flag_from_host)
{
	int *data = managed(1), *flag = pinned(1), *out = managed(1);

	consume<<<1, 1>>>(out, data, flag);
	*data = 7;
	__atomic_store_n(flag, 1, __ATOMIC_RELEASE);
	finish();
	EQUAL(*out, 7);
}

/* The waves of one block */

__global__ void flag_in_lds(int *out, int *data)
{
	__shared__ int value;
	__shared__ volatile int ready;

	ready = 0;
	__syncthreads();
	if (threadIdx.x == 64) {
		value = *data = 7;
		__threadfence_block();
		ready = 1;
	} else if (threadIdx.x == 0) {
		while (!ready)
			continue;
		__threadfence_block();
		*out = value + *data;
	}
}

__global__ void all_set_then_read(int *out, int value)
{
	__shared__ volatile int shared;

	shared = value;
	out[threadIdx.x] = shared;
}

/* The compiler cannot merge these barriers, and each wave passes one of them. */
__global__ void two_barriers(int *out)
{
	__shared__ int shared;

	if (__builtin_amdgcn_readfirstlane(threadIdx.x) == 0) {
		shared = 7;
		__syncthreads();
		asm volatile("s_nop 0");
	} else {
		asm volatile("s_nop 1");
		__syncthreads();
		out[threadIdx.x] = shared;
	}
}

RUN(flag_between_waves, flag_in_lds<<<1, 128>>>(blank(1), blank(1)))
RUN(waves_set_the_same_in_lds, all_set_then_read<<<1, 256>>>(blank(256), 7))
RUN(waves_meet_at_different_barriers, two_barriers<<<1, 256>>>(blank(256)))

/* Waits for loads, in assembly */

#if defined(__GFX12__)
#define WAIT(count) "s_wait_loadcnt " #count "\n"
#define WAIT_FOR_LDS(count) "s_wait_dscnt " #count "\n"
#define WAIT_FOR_SCALARS(count) "s_wait_kmcnt " #count "\n"
#else
#define WAIT(count) "s_waitcnt vmcnt(" #count ")\n"
#define WAIT_FOR_LDS(count) "s_waitcnt lgkmcnt(" #count ")\n"
#define WAIT_FOR_SCALARS WAIT_FOR_LDS
#endif

/* Two loads into %1 and %2, then the wait, and then the use. */
#define KERNEL(name, first, second, kind, wait, use) \
	__global__ void name##_kernel(int *out, const int *in) \
	{ \
		__shared__ int tile[2]; \
		int result, one, other; \
		tile[threadIdx.x % 2] = 0; \
		__syncthreads(); \
		asm volatile(first "\n" second "\n" wait use "\n" WAIT(0) WAIT_FOR_LDS(0) WAIT_FOR_SCALARS(0) \
			     : "=&v"(result), "=&" kind(one), "=&" kind(other) \
			     : "v"(in), "v"(0), "s"(in) : "memory"); \
		out[threadIdx.x] = result + tile[0]; \
	} \
	RUN(name, name##_kernel<<<1, 32>>>(blank(32), zeros(2)))
#define GLOBAL(name, ...) KERNEL(name, "global_load_dword %1, %3, off", "global_load_dword %2, %3, off offset:4", "v", __VA_ARGS__)
#define LDS(name, ...) KERNEL(name, "ds_read_b32 %1, %4", "ds_read_b32 %2, %4 offset:4", "v", __VA_ARGS__)
#define SCALAR(name, ...) KERNEL(name, "s_load_dword %1, %5, 0", "s_load_dword %2, %5, 4", "s", __VA_ARGS__)

GLOBAL(load_not_awaited, "", "v_mov_b32 %0, %1") // load_not_awaited: missing wait
GLOBAL(load_awaited, WAIT(0), "v_mov_b32 %0, %2")
GLOBAL(second_load_in_flight, WAIT(1), "v_mov_b32 %0, %2") // second_load_in_flight: missing wait
GLOBAL(first_load_awaited, WAIT(1), "v_mov_b32 %0, %1")
GLOBAL(wrong_counter, WAIT_FOR_LDS(0), "v_mov_b32 %0, %1") // wrong_counter: missing wait
GLOBAL(load_overwritten, "", "v_mov_b32 %0, 0\nv_mov_b32 %1, 0") // load_overwritten: missing wait
GLOBAL(other_register_used, "", "v_mov_b32 %0, %4")
LDS(lds_load_in_flight, WAIT_FOR_LDS(1), "v_mov_b32 %0, %2") // lds_load_in_flight: missing wait
LDS(lds_load_awaited, WAIT_FOR_LDS(1), "v_mov_b32 %0, %1")
SCALAR(scalar_loads_unordered, WAIT_FOR_SCALARS(1), "v_mov_b32 %0, %1") // scalar_loads_unordered: missing wait
SCALAR(scalar_loads_awaited, WAIT_FOR_SCALARS(0), "v_mov_b32 %0, %1")

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
