/* Whole kernels: what a wave starts with, what it can reach, and whom it can wait for. */
#include "support.h"

#include <hip/hip_cooperative_groups.h>

#include <algorithm>
#include <numeric>
#include <vector>

__global__ void speak(double value)
{
	if (threadIdx.x == 65)
		printf("lane %d has %g and %s\n", (int)threadIdx.x, value, "text");
}

/* This is first, since HIP 5.2 stops listening to a stream's printf once another stream may print.
 */
CASE(everywhere, prints)
{
	speak<<<1, 128>>>(2.5);
}

__global__ void record_ids(u32 *ids)
{
	u32 x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
	u32 z = blockIdx.z * blockDim.z + threadIdx.z;

	ids[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] += x | y << 8 | z << 16;
}

CASE(everywhere, every_item_runs_once)
{
	constexpr u32 nx = 3 * 7, ny = 2 * 5, nz = 4 * 3;
	u32 *ids = pinned<u32>(nx * ny * nz + 1);

	record_ids<<<dim3(3, 2, 4), dim3(7, 5, 3)>>>(ids);
	finish();
	for (u32 i = 0; i < nx * ny * nz; i++)
		EXPECT(ids[i] == (i % nx | i / nx % ny << 8 | i / nx / ny << 16));
	EXPECT(ids[nx * ny * nz] == 0);
}

/* The first 64 threads end without coming to the barrier, and the next wave comes very late. */
template <class T> __global__ void reverse(const T *in, T *out)
{
	extern __shared__ __attribute__((aligned(16))) char lds[];
	u32 count = blockDim.x - 64, i = threadIdx.x - 64;

	if (threadIdx.x < 64)
		return;
	for (u32 delay = 0; i < warpSize && delay < 5000; delay++)
		asm volatile("s_nop 0" ::: "memory");
	((T *)lds)[i] = in[blockIdx.x * count + i];
	__syncthreads();
	out[blockIdx.x * count + i] = ((T *)lds)[count - 1 - i];
}

template <class T> void reverse_through_lds()
{
	constexpr u32 count = 1024 - 64, blocks = 3;
	u8 *in = pinned<u8>(blocks * count * sizeof(T));
	T *out = pinned<T>(blocks * count);

	for (u32 i = 0; i < blocks * count * sizeof(T); i++)
		in[i] = i * i / 7;
	reverse<<<blocks, 1024, count * sizeof(T)>>>((T *)in, out);
	finish();
	for (u32 i = 0; i < blocks * count; i++)
		EXPECT(!memcmp(&out[i], (T *)in + (i / count + 1) * count - 1 - i % count,
			       sizeof(T)));
}

template <int n, int alignment> struct alignas(alignment) words {
	u32 word[n];
};

CASE(everywhere, barriers_order_lds)
{
	reverse_through_lds<u8>();
	reverse_through_lds<u16>();
	reverse_through_lds<u32>();
	reverse_through_lds<u64>();
	reverse_through_lds<words<3, 4>>();
	reverse_through_lds<words<4, 8>>();
	reverse_through_lds<words<16, 16>>();
}

constexpr u32 SHUFFLED = 256;

template <class T> __global__ void shuffle(const T *in, T *out, const u32 *from, const u32 *to)
{
	__shared__ T tile[SHUFFLED];
	const u32 source = from[threadIdx.x], target = to[threadIdx.x];

	tile[target] = in[source];
	__syncthreads();
	out[target] = tile[source];
}

/* The first five are permutations. Each regular pattern is followed by one that nearly is. */
u32 pattern(int kind, u32 i)
{
	const u32 runs = i / 8 * 5 % 32 * 8 + i % 8;
	const u32 places[] = { i,
			       i ^ (i % 32 >= 30),
			       runs,
			       runs ^ (i % 64 / 2 == 22),
			       i * 37 % SHUFFLED,
			       255 - i / 8 * 3,
			       i / 8 + (i % 32 == 31),
			       i / 2 + 128,
			       i / 2 + (i % 32 == 13) * 8 };

	return places[kind];
}

template <class T> void shuffle_in_patterns()
{
	u32 *from = pinned<u32>(SHUFFLED), *to = pinned<u32>(SHUFFLED);
	T *in = pinned<T>(SHUFFLED), *out = pinned<T>(SHUFFLED), tile[SHUFFLED];

	std::iota((u32 *)in, (u32 *)(in + SHUFFLED), 0x7f800001);
	for (int kinds = 0; kinds < 9 * 5; kinds++) {
		for (u32 i = 0; i < SHUFFLED; i++) {
			from[i] = pattern(kinds / 5, i);
			to[i] = pattern(kinds % 5, i);
			tile[to[i]] = in[from[i]];
		}
		shuffle<<<1, SHUFFLED>>>(in, out, from, to);
		finish();
		for (u32 i = 0; i < SHUFFLED; i++)
			EXPECT(!memcmp(&out[to[i]], &tile[from[i]], sizeof(T)));
	}
}

/* The alignments choose between one wide element of LDS and a pair. */
CASE(everywhere, lanes_reach_memory_in_any_pattern)
{
	shuffle_in_patterns<words<1, 4>>();
	shuffle_in_patterns<words<2, 4>>();
	shuffle_in_patterns<words<2, 8>>();
	shuffle_in_patterns<words<3, 4>>();
	shuffle_in_patterns<words<4, 8>>();
	shuffle_in_patterns<words<4, 16>>();
}

struct tally {
	u32 sum, highest, bits, wrapped, swapped;
	i32 lowest;
	u64 wide;
	float real;
	double twice;
};

__device__ void count(tally *t, u32 i)
{
	u32 seen = 0;

	atomicAdd(&t->sum, i);
	atomicMax(&t->highest, i * 77 % 1000);
	atomicXor(&t->bits, i * i);
	atomicInc(&t->wrapped, 9);
	atomicMin(&t->lowest, 50 - (i32)i);
	atomicAdd(&t->wide, (u64)i << 30);
	atomicAdd(&t->real, 0.5f);
	atomicAdd(&t->twice, i);
	for (u32 found; (found = atomicCAS(&t->swapped, seen, seen + 3)) != seen;)
		seen = found;
}

__global__ void count_everywhere(tally *total, tally *of_block)
{
	__shared__ tally local;

	if (threadIdx.x == 0)
		local = {};
	__syncthreads();
	count(total, blockIdx.x * blockDim.x + threadIdx.x);
	count(&local, threadIdx.x);
	__syncthreads();
	if (threadIdx.x == 0)
		of_block[blockIdx.x] = local;
}

void expect_tally(const tally &t, u32 n)
{
	u32 highest = 0, bits = 0, sum = n * (n - 1) / 2;

	for (u32 i = 0; i < n; i++) {
		highest = std::max(highest, i * 77 % 1000);
		bits ^= i * i;
	}
	EXPECT(t.sum == sum && t.highest == highest && t.bits == bits && t.wrapped == n % 10);
	EXPECT(t.lowest == 51 - (i32)n && t.wide == (u64)sum << 30 && t.swapped == 3 * n);
	EXPECT(t.real == n / 2.0f && t.twice == sum);
}

CASE(everywhere, atomics_lose_nothing)
{
	constexpr u32 blocks = 21, threads = 133;
	/* Floating-point atomics need coarse-grained memory. */
	tally *tallies = pinned<tally>(blocks + 1, hipHostMallocNonCoherent);

	count_everywhere<<<blocks, threads>>>(tallies + blocks, tallies);
	finish();
	for (u32 i = 0; i <= blocks; i++)
		expect_tally(tallies[i], i < blocks ? threads : blocks * threads);
}

__device__ __attribute__((noinline)) void triple(u64 *value)
{
	*value *= 3;
}

__global__ void triple_anywhere(u64 *out)
{
	__shared__ u64 local[64];
	u64 own = 0x100000001 * threadIdx.x;
	u64 *place = threadIdx.x % 3 == 0   ? &own
		     : threadIdx.x % 3 == 1 ? &local[threadIdx.x]
					    : &out[threadIdx.x];

	*place = own;
	triple(place);
	out[threadIdx.x] = *place;
}

CASE(everywhere, one_access_reaches_three_memories)
{
	u64 *out = pinned<u64>(64);

	triple_anywhere<<<1, 64>>>(out);
	finish();
	for (u64 i = 0; i < 64; i++)
		EXPECT(out[i] == 0x300000003 * i);
}

__host__ __device__ __attribute__((noinline)) u32 fibonacci(u32 n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__host__ __device__ __attribute__((noinline)) u32 square(u32 n)
{
	return n * n;
}

__global__ void call_by_pointer(u32 *out)
{
	u32 (*volatile function)(u32) = threadIdx.x % 2 ? fibonacci : square;

	out[blockIdx.x * blockDim.x + threadIdx.x] = function(threadIdx.x % 6);
}

CASE(everywhere, calls_return)
{
	u32 *out = pinned<u32>(3 * 128);

	call_by_pointer<<<3, 128>>>(out);
	finish();
	for (u32 i = 0; i < 3 * 128; i++)
		EXPECT(out[i] == (i % 2 ? fibonacci : square)(i % 128 % 6));
}

template <u32 n> __global__ void keep_secrets(u32 *wrong, u32 step)
{
	u32 id = blockIdx.x * blockDim.x + threadIdx.x, secrets[n];

	for (u32 i = 0; i < n; i += step)
		secrets[i] = id * n + i;
	/* Lets the other groups in, so that many hold scratch memory at once. */
	__builtin_amdgcn_s_sleep(1);
	for (u32 i = 0; i < n; i += step) {
		if (secrets[i] != id * n + i)
			atomicAdd(wrong, 1);
	}
	atomicAdd(wrong + 1, 1);
}

/* ROCr keeps and grows a queue's small scratch area, and takes a large one back each time. */
CASE(everywhere, scratch_is_private)
{
	u32 *counts = pinned<u32>(2);

	for (int round = 0; round < 2; round++) {
		keep_secrets<64><<<300, 128>>>(counts, 7);
		keep_secrets<512><<<300, 128>>>(counts, 101);
		keep_secrets<8192><<<300, 128>>>(counts, 2047);
	}
	finish();
	EXPECT(counts[0] == 0 && counts[1] == 6 * 300 * 128);
}

__device__ void await(u32 *word, u32 value)
{
	while (__atomic_load_n(word, __ATOMIC_ACQUIRE) < value)
		continue;
}

/* The last wave of the last group must move first. */
__global__ void relay_backwards(u32 *baton)
{
	u32 waves = blockDim.x / 64;

	if (threadIdx.x % 64 == 0) {
		await(baton, (gridDim.x - blockIdx.x) * waves - 1 - threadIdx.x / 64);
		atomicAdd(baton, 1);
	}
}

__global__ void take_turns(u32 *baton, u32 first)
{
	for (u32 turn = first; turn < 9; turn += 3) {
		await(baton, turn);
		__atomic_store_n(baton, turn + 1, __ATOMIC_RELEASE);
	}
}

CASE(everywhere, waves_and_groups_wait_for_each_other)
{
	u32 *baton = pinned<u32>();

	relay_backwards<<<16, 128>>>(baton);
	finish();
	EXPECT(*baton == 32);
}

__global__ void wait_for_neighbour(u32 *runs)
{
	if (blockIdx.x % 1000 == 500)
		await(&runs[blockIdx.x + 3], 1);
	atomicAdd(&runs[blockIdx.x], 1);
}

/* Groups as short as these are handed out in batches. */
CASE(everywhere, short_groups_run_once_and_can_wait_for_later_ones)
{
	constexpr u32 groups = 20011;
	u32 *runs = pinned<u32>(groups + 1);

	wait_for_neighbour<<<groups, 1>>>(runs);
	finish();
	for (u32 i = 0; i <= groups; i++)
		EXPECT(runs[i] == (i < groups));
}

CASE(everywhere, streams_and_the_host_wait_for_each_other)
{
	u32 *baton = pinned<u32>();
	hipStream_t streams[2];

	for (hipStream_t &stream : streams)
		OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	take_turns<<<1, 1, 0, streams[0]>>>(baton, 1);
	take_turns<<<1, 1, 0, streams[1]>>>(baton, 0);
	for (u32 turn = 2; turn < 9; turn += 3) {
		while (__atomic_load_n(baton, __ATOMIC_ACQUIRE) < turn)
			continue;
		__atomic_store_n(baton, turn + 1, __ATOMIC_RELEASE);
	}
	finish();
	EXPECT(*baton == 9);
}

CASE(everywhere, copies_are_exact)
{
	constexpr size_t size = 9 << 20;
	std::vector<u8> source(size), wanted(size), got(size);
	u8 *first = on_device<u8>(size), *second = on_device<u8>(size);

	for (size_t i = 0; i < size; i++)
		source[i] = i * i >> 5;
	for (size_t length : { size_t(1), size_t(4099), size - 8 }) {
		OK(hipMemset(second, 0x5a, length + 8));
		OK(hipMemcpy(first + 1, source.data() + 2, length, hipMemcpyHostToDevice));
		OK(hipMemcpy(second + 3, first + 1, length, hipMemcpyDeviceToDevice));
		OK(hipMemcpy(got.data(), second, length + 8, hipMemcpyDeviceToHost));
		memset(wanted.data(), 0x5a, length + 8);
		memcpy(wanted.data() + 3, source.data() + 2, length);
		EXPECT(got == wanted);
	}
}

CASE(everywhere, rectangles_are_exact)
{
	constexpr size_t pitch = 512, rows = 37, width = 100;
	u8 *from = pinned<u8>(pitch * rows), *to = pinned<u8>(pitch * rows);
	u8 *middle = on_device<u8>(pitch * rows);

	for (size_t i = 0; i < pitch * rows; i++)
		from[i] = i % 251 + 1;
	OK(hipMemcpy2D(middle + 4, 256, from + 8, pitch, width, rows, hipMemcpyHostToDevice));
	OK(hipMemcpy2D(to, pitch, middle + 4, 256, width, rows, hipMemcpyDeviceToHost));
	for (size_t i = 0; i < pitch * rows; i++)
		EXPECT(to[i] == (i % pitch < width ? from[i + 8] : 0));
}

__global__ void double_all(u32 *values)
{
	values[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

/* The GPU sees registered memory at an address of its own. */
CASE(everywhere, registered_memory_is_shared)
{
	std::vector<u32> values(4096);
	u32 *for_gpu;

	std::iota(values.begin(), values.end(), 0);
	OK(hipHostRegister(values.data(), values.size() * sizeof(u32), hipHostRegisterMapped));
	OK(hipHostGetDevicePointer((void **)&for_gpu, values.data(), 0));
	double_all<<<16, 256>>>(for_gpu);
	finish();
	OK(hipHostUnregister(values.data()));
	for (u32 i = 0; i < values.size(); i++)
		EXPECT(values[i] == 2 * i);
}

#ifdef __OPTIMIZE__
constexpr u32 TRADES = 20000;
#else
constexpr u32 TRADES = 500;
#endif

/*
 * Odd groups store vectors whose elements are all equal, and even groups count those that they load
 * with unequal ones. Each lane's vector is 16 bytes times the spacing after that of the lane
 * before.
 */
template <int N, class Vector> __global__ void trade(Vector *vectors, u32 spacing, u32 *torn)
{
	Vector *own = vectors + threadIdx.x * spacing;
	u32 count = 0;

	for (u32 round = 0; round < TRADES; round++) {
		if (blockIdx.x % 2) {
			*own = round;
		} else {
			const Vector seen = *own;

			count += seen[0] != seen[N - 1];
		}
		asm volatile("" ::: "memory");
	}
	atomicAdd(torn, count);
}

template <int N> void trade_vectors()
{
	typedef u32 vector __attribute__((ext_vector_type(N)));
	vector *vectors = pinned<vector>(64 * 3);
	u32 *torn = pinned<u32>();

	for (u32 lanes : { 1, 64 }) {
		for (u32 spacing : { 0, 1, 3 })
			trade<N><<<4, lanes>>>(vectors, spacing, torn);
	}
	finish();
	EXPECT(*torn == 0);
}

/* rocPRIM's scans pass a flag and a value in one store, and count on its arriving whole. */
CASE(everywhere, aligned_accesses_are_single_copy_atomic)
{
	trade_vectors<2>();
	trade_vectors<3>();
	trade_vectors<4>();
}

/* In each round, every item takes the value that an item of the next group wrote in the last. */
__global__ void rotate_grid(u32 *values, u32 rounds)
{
	cooperative_groups::grid_group grid = cooperative_groups::this_grid();
	u32 me = blockIdx.x * blockDim.x + threadIdx.x;

	for (u32 round = 0; round < rounds; round++) {
		u32 taken = values[(me + blockDim.x) % (gridDim.x * blockDim.x)];

		grid.sync();
		values[me] = taken;
		grid.sync();
	}
}

CASE(everywhere, grids_meet_at_barriers)
{
	u32 *values = pinned<u32>(16 * 192), rounds = 3;
	void *arguments[] = { &values, &rounds };

	for (u32 groups : { 16, 1, 5 }) {
		std::iota(values, values + groups * 192, 0);
		OK(hipLaunchCooperativeKernel((void *)rotate_grid, groups, 192, arguments, 0, 0));
		finish();
		for (u32 i = 0; i < groups * 192; i++)
			EXPECT(values[i] == (i + rounds * 192) % (groups * 192));
	}
}

/* The last group lets the others through a semaphore, one at first and then the rest. */
__global__ void pass_semaphore(u32 *passed)
{
#if defined(__gfx90a__) || defined(__gfx1030__)
	if (blockIdx.x + 1 < gridDim.x) {
		__builtin_amdgcn_ds_gws_sema_p(5);
		atomicAdd(passed, 1);
		return;
	}
	for (u32 round = 0; round < 2; round++) {
		for (int i = 0; i < 100; i++)
			__builtin_amdgcn_s_sleep(1);
		passed[1 + round] = atomicAdd(passed, 0);
		if (round == 0)
			__builtin_amdgcn_ds_gws_sema_v(5);
		while (!atomicAdd(passed, 0))
			__builtin_amdgcn_s_sleep(1);
	}
	__builtin_amdgcn_ds_gws_sema_br(gridDim.x - 2, 5);
#endif
}

#if !defined(TARGET_gfx942) && !defined(TARGET_gfx950) && !defined(TARGET_gfx1100) && \
	!defined(TARGET_gfx1151) && !defined(TARGET_gfx1201)
CASE(everywhere, groups_wait_at_a_semaphore)
{
	u32 *passed = pinned<u32>(3);
	void *arguments[] = { &passed };

	OK(hipLaunchCooperativeKernel((void *)pass_semaphore, 5, 1, arguments, 0, 0));
	finish();
	EXPECT(passed[0] == 4 && passed[1] == 0 && passed[2] == 1);
}
#endif

/* CDNA has the compute unit in bits 8 to 11 of HW_ID. The sleep keeps several groups resident. */
__global__ void note_unit(u32 *units)
{
	u32 unit;

#if defined(__gfx942__) || defined(__gfx950__)
	/* Each of these GPUs' eight XCCs has one compute unit here. */
	asm volatile("s_sleep 1\n\ts_getreg_b32 %0, hwreg(HW_REG_XCC_ID, 0, 4)" : "=s"(unit));
#elif !defined(__GFX9__)
	/* HIP counts pairs of compute units here, and HW_ID1 has the pair from bit 10. */
	asm volatile("s_sleep 1\n\ts_getreg_b32 %0, hwreg(HW_REG_HW_ID1, 10, 4)" : "=s"(unit));
#else
	asm volatile("s_sleep 1\n\ts_getreg_b32 %0, hwreg(HW_REG_HW_ID, 8, 4)" : "=s"(unit));
#endif
	atomicOr(units, 1u << unit);
}

CASE(everywhere, masks_choose_compute_units)
{
	int count;

	OK(hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, 0));
	for (u32 pattern : { 0x01, 0xa4, 0xff }) {
		const u32 mask = pattern % (1 << count);
		u32 *units = pinned<u32>();
		hipStream_t stream;

		OK(hipExtStreamCreateWithCUMask(&stream, 1, &mask));
		note_unit<<<64, 1, 0, stream>>>(units);
		OK(hipStreamSynchronize(stream));
		OK(hipStreamDestroy(stream));
		EXPECT(*units == mask);
	}
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
