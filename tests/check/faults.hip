/*
 * Faulty and correct HIP programs for `femur check`, each of which runs in a process of its own. A
 * comment "NAME: KIND" marks each line on which that case must have a fault. A case without one
 * must have none.
 */
// clang-format off
#include "../hip/harness.h"

#include <hip/hip_cooperative_groups.h>

template <typename T = int> static T *blank(size_t count)
{
	T *memory;

	OK(hipMalloc(&memory, count * sizeof(T))); // leak: leak
	return memory;
}

template <typename T = int> static T *zeros(size_t count)
{
	T *memory = blank<T>(count);

	OK(hipMemset(memory, 0, count * sizeof(T)));
	OK(hipDeviceSynchronize());
	return memory;
}

static int *pinned(size_t count)
{
	int *memory;

	OK(hipHostMalloc(&memory, count * sizeof(int)));
	return (int *)memset(memory, 0, count * sizeof(int));
}

static hipStream_t stream(unsigned flags = hipStreamNonBlocking)
{
	hipStream_t made;

	OK(hipStreamCreateWithFlags(&made, flags));
	return made;
}

static void finish()
{
	OK(hipDeviceSynchronize());
}

static void fetch(const int *memory, size_t count)
{
	std::vector<int> copy(count);

	OK(hipMemcpy(copy.data(), memory, count * sizeof(int), hipMemcpyDeviceToHost));
}

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

/* Bounds and lifetime */

/* Most cases share these two. */
template <typename T> __global__ void put(T *out, int shift)
{
	out[(int)THREAD + shift] = 1; /* write_past_end: out of bounds, one_byte: out of bounds, before_start: out of bounds, past_whole_page: out of bounds, past_pooled: out of bounds, past_pinned: out of bounds, past_managed: out of bounds, in_graph: out of bounds, null_pointer: invalid access, pageable_pointer: invalid access, freed: use after free, freed_and_replaced: use after free, pooled_freed: use after free, freed_on_other_stream: use after free, two_writers: missing synchronization, write_after_read: missing synchronization, past_null_stream: missing synchronization */
}

__global__ void get(int *out, const int *in, int shift)
{
	int value = in[THREAD + shift]; /* read_past_end: out of bounds, straddle: out of bounds, read_after_write: missing synchronization, event_too_early: missing synchronization, after_fill: missing synchronization, after_dma: missing synchronization */

	out[THREAD] = value;
}

CASE(when_named, write_past_end)
{
	put<<<4, 256>>>(blank(1000), 0);
	finish();
}

CASE(when_named, read_past_end)
{
	get<<<1, 64>>>(blank(64), zeros(64), 1);
	finish();
}

CASE(when_named, one_byte)
{
	put<<<1, 102>>>(blank<char>(101), 0);
	finish();
}

CASE(when_named, straddle)
{
	get<<<1, 3>>>(blank(3), (int *)zeros<char>(11), 0);
	finish();
}

CASE(when_named, before_start)
{
	blank(1024);
	put<<<1, 64>>>(blank(1024), -1);
	finish();
}

CASE(when_named, past_whole_page)
{
	int *between[] = { blank(1024), blank(1024), blank(1024) };

	put<<<4, 256>>>(between[1], 1);
	finish();
}

CASE(when_named, past_pooled)
{
	int *first, *second;

	OK(hipMallocAsync((void **)&first, 256, 0));
	OK(hipMallocAsync((void **)&second, 256, 0));
	put<<<1, 65>>>(first, 0);
	finish();
}

CASE(when_named, past_pinned)
{
	put<<<1, 11>>>(pinned(10), 0);
	finish();
}

CASE(when_named, past_managed)
{
	int *memory;

	OK(hipMallocManaged(&memory, 40));
	put<<<1, 11>>>(memory, 0);
	finish();
}

CASE(when_named, in_graph)
{
	hipStream_t one = stream();
	int *memory = blank(10);
	hipGraphExec_t exec;
	hipGraph_t graph;

	OK(hipStreamBeginCapture(one, hipStreamCaptureModeGlobal));
	put<<<1, 11, 0, one>>>(memory, 0);
	OK(hipStreamEndCapture(one, &graph));
	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	OK(hipGraphLaunch(exec, one));
	finish();
}

__global__ void count_in(int *bins)
{
	atomicAdd(&bins[threadIdx.x], 1); // atomic_past_end: out of bounds, unzeroed_counter: unwritten memory
}

CASE(when_named, atomic_past_end)
{
	count_in<<<1, 17>>>(zeros(16));
	finish();
}

__global__ void broadcast(int *__restrict__ out, const int *__restrict__ in, int index)
{
	int value = in[index]; // uniform_past_end: out of bounds

	out[THREAD] = value;
}

CASE(when_named, uniform_past_end)
{
	broadcast<<<1, 64>>>(blank(64), zeros(8), 8);
	finish();
}

CASE(when_named, null_pointer)
{
	put<<<1, 1>>>((int *)nullptr, 0);
	finish();
}

CASE(when_named, pageable_pointer)
{
	static int pageable[4];

	put<<<1, 1>>>(pageable, 0);
	finish();
}

CASE(when_named, freed)
{
	int *memory = blank(64);

	OK(hipFree(memory));
	put<<<1, 64>>>(memory, 0);
	finish();
}

CASE(when_named, freed_and_replaced)
{
	int *memory = blank(64);

	OK(hipFree(memory));
	for (int i = 0; i < 100; i++)
		blank(64);
	put<<<1, 64>>>(memory, 0);
	finish();
}

CASE(when_named, pooled_freed)
{
	int *memory;

	OK(hipMallocAsync((void **)&memory, 256, 0));
	OK(hipFreeAsync(memory, 0));
	put<<<1, 64>>>(memory, 0);
	finish();
}

CASE(when_named, freed_on_other_stream)
{
	hipStream_t one = stream(), other = stream();
	int *memory;

	OK(hipMallocAsync((void **)&memory, 256, one));
	OK(hipStreamSynchronize(one));
	OK(hipFreeAsync(memory, one));
	put<<<1, 64, 0, other>>>(memory, 0);
	finish();
}

CASE(when_named, freed_in_order)
{
	for (int i = 0; i < 50; i++) {
		int *memory;

		OK(hipMallocAsync((void **)&memory, 4096, 0));
		put<<<4, 256>>>(memory, 0);
		OK(hipFreeAsync(memory, 0));
	}
	finish();
}

/* LDS and the stack */

__global__ void through_lds(int *out, int written, int read)
{
	extern __shared__ int tile[];

	if (threadIdx.x < written)
		tile[threadIdx.x] = 1; // lds_write_past_end: LDS overrun
	__syncthreads();

	int value = tile[threadIdx.x % read]; // lds_read_past_end: LDS overrun, lds_unwritten: unwritten LDS

	out[threadIdx.x] = value + 1;
}

CASE(when_named, lds_write_past_end)
{
	through_lds<<<1, 128, 100 * sizeof(int)>>>(blank(128), 101, 100);
	finish();
}

CASE(when_named, lds_read_past_end)
{
	int *out = blank(128);

	through_lds<<<1, 128, 100 * sizeof(int)>>>(out, 100, 101);
	fetch(out, 128);
}

CASE(when_named, lds_unwritten)
{
	int *out = blank(128);

	through_lds<<<1, 128, 128 * sizeof(int)>>>(out, 100, 128);
	fetch(out, 128);
}

CASE(when_named, lds_garbage_ignored)
{
	int *out = blank(128);

	through_lds<<<1, 128, 100 * sizeof(int)>>>(out, 90, 128);
	fetch(out, 90);
}

__global__ void on_stack(int *out, int index)
{
	volatile int local[100];

	local[index] = 1; // stack_array: stack overrun
	*out = local[0];
}

CASE(when_named, stack_array)
{
	on_stack<<<1, 1>>>(blank(1), 10000);
	finish();
}

/* One line, since the write that overruns may be any of its own. */
__device__ __noinline__ int descend(int n) { volatile int local[64]; local[n % 64] = n; return n ? descend(n - 1) + local[n % 64] : 0; } // deep_recursion: stack overrun

__global__ void recurse(int *out, int depth)
{
	*out = descend(depth);
}

CASE(when_named, deep_recursion)
{
	recurse<<<1, 1>>>(blank(1), 100000);
	finish();
}

CASE(when_named, shallow_recursion)
{
	recurse<<<2, 128>>>(blank(1), 1);
	finish();
}

/* Races and barriers */

__global__ void reverse(int *out)
{
	__shared__ int tile[128];

	tile[threadIdx.x] = threadIdx.x + 1;
	__syncthreads();
	out[threadIdx.x] = tile[127 - threadIdx.x]; // lds_reused_too_soon: LDS race
	tile[threadIdx.x] = 0;
	__syncthreads();
	out[threadIdx.x] += tile[5];
}

CASE(when_named, lds_reused_too_soon)
{
	reverse<<<1, 128>>>(blank(128));
	finish();
}

__global__ void from_first(int *out, int value)
{
	__shared__ volatile int shared;

	if (threadIdx.x == 0)
		shared = value;

	int seen = shared; // lds_read_after_write: LDS race

	out[threadIdx.x] = seen;
}

CASE(when_named, lds_read_after_write)
{
	from_first<<<1, 128>>>(blank(128), 7);
	finish();
}

__global__ void all_write(int *out, int step)
{
	__shared__ int shared;

	shared = threadIdx.x * step; // lds_two_writers: LDS race
	__syncthreads();
	*out = shared;
}

CASE(when_named, lds_two_writers)
{
	all_write<<<1, 128>>>(blank(1), 1);
	finish();
}

CASE(when_named, lds_same_value)
{
	all_write<<<1, 128>>>(blank(1), 0);
	finish();
}

__global__ void histogram(int *out, bool waits)
{
	__shared__ int bins[4];
	__shared__ char bytes[128];

	if (threadIdx.x < 4)
		bins[threadIdx.x] = 0;
	/* Neighbouring bytes belong to different waves. */
	bytes[threadIdx.x % 64 * 2 + threadIdx.x / 64] = threadIdx.x;
	if (waits)
		__syncthreads();
	atomicAdd(&bins[threadIdx.x % 4], 1); // lds_atomic_too_early: LDS race
	__syncthreads();
	out[threadIdx.x] = bins[threadIdx.x % 4] + bytes[threadIdx.x];
}

CASE(when_named, lds_atomic_too_early)
{
	histogram<<<1, 128>>>(blank(128), false);
	finish();
}

CASE(when_named, lds_atomics_and_bytes)
{
	int *out = blank(128);

	histogram<<<3, 128>>>(out, true);
	fetch(out, 128);
}

__global__ void skip_barrier(int *out, int limit)
{
	if (threadIdx.x < limit) {
		out[threadIdx.x] = 1;
		__syncthreads();
	}
	out[threadIdx.x + 128] = 2;
	__syncthreads(); // barrier_in_branch: barrier, barrier_in_some_waves: barrier
	out[threadIdx.x] = 3;
}

CASE(when_named, barrier_in_branch)
{
	skip_barrier<<<1, 32>>>(blank(256), 10);
	finish();
}

CASE(when_named, barrier_in_some_waves)
{
	skip_barrier<<<1, 128>>>(blank(256), 64);
	finish();
}

__global__ void return_early(int *out, int limit)
{
	if (threadIdx.x >= limit)
		return;
	out[threadIdx.x] = 1;
	__syncthreads();
	out[threadIdx.x] += out[0];
}

CASE(when_named, barrier_after_return)
{
	return_early<<<1, 256>>>(blank(70), 70);
	finish();
}

__global__ void wait_for_flag()
{
	__shared__ volatile int flag;

	flag = 0;
	__syncthreads();
	while (threadIdx.x >= 64 && !flag)
		continue;
	__syncthreads(); // barrier_and_spin: deadlock
	flag = 1;
}

CASE(when_named, barrier_and_spin)
{
	wait_for_flag<<<1, 128>>>();
	finish();
}

/* Memory that nothing wrote */

__global__ void branch_on(int *out, const int *in, int count)
{
	int value = in[THREAD]; // unwritten_branch: unwritten memory, half_copied: unwritten memory, copied_unwritten: unwritten memory

	if (THREAD < count && value > 0)
		atomicAdd(out, 1);
}

CASE(when_named, unwritten_branch)
{
	branch_on<<<1, 64>>>(zeros(1), blank(64), 64);
	finish();
}

static void copy_half(int used)
{
	std::vector<int> host(32768);
	int *in = blank(65536);

	OK(hipMemcpy(in, host.data(), host.size() * sizeof(int), hipMemcpyHostToDevice));
	branch_on<<<256, 256>>>(zeros(1), in, used);
	finish();
}

CASE(when_named, half_copied)
{
	copy_half(32769);
}

CASE(when_named, unwritten_but_masked)
{
	copy_half(32768);
}

CASE(when_named, copied_unwritten)
{
	int *in = zeros(64);

	OK(hipMemcpy(in, blank(64), 256, hipMemcpyDeviceToDevice));
	branch_on<<<1, 64>>>(zeros(1), in, 64);
	finish();
}

__global__ void gather(int *out, const int *indices)
{
	int index = indices[THREAD]; // unwritten_index: unwritten memory

	out[index] = 1;
}

CASE(when_named, unwritten_index)
{
	gather<<<1, 64>>>(blank(64), blank(64));
	finish();
}

__global__ void accumulate(float *sums)
{
	float sum = sums[THREAD]; // unwritten_sum: unwritten memory, unwritten_sum_by_dma: unwritten memory

	sums[THREAD] = sum + __shfl_down(sum, 1);
}

CASE(when_named, unwritten_sum)
{
	float *sums = blank<float>(64);

	accumulate<<<1, 64>>>(sums);
	fetch((int *)sums, 64);
}

CASE(when_named, unwritten_sum_by_dma)
{
	float *sums = blank<float>(65536);

	accumulate<<<1, 64>>>(sums);
	fetch((int *)sums, 65536);
}

CASE(when_named, unzeroed_counter)
{
	int *counter = blank(1);

	count_in<<<2, 1>>>(counter);
	fetch(counter, 1);
}

CASE(when_named, unwritten_only_moved)
{
	int *out = blank(64);

	get<<<1, 64>>>(out, blank(64), 0);
	fetch(out, 64);
	fetch(blank(65536), 65536);
}

/* Streams and the host */

CASE(when_named, two_writers)
{
	int *memory = blank(64);

	put<<<1, 64, 0, stream()>>>(memory, 0);
	put<<<1, 64, 0, stream()>>>(memory, 0);
	finish();
}

/* The GPU is idle afterwards, but the program has no way of knowing that. */
static void pause_for_gpu()
{
	timespec pause = { 0, 300000000 };

	nanosleep(&pause, nullptr);
}

CASE(when_named, read_after_write)
{
	int *memory = blank(64), *out = blank(64);

	put<<<1, 64, 0, stream()>>>(memory, 0);
	pause_for_gpu();
	get<<<1, 64, 0, stream()>>>(out, memory, 0);
	finish();
}

CASE(when_named, write_after_read)
{
	int *memory = zeros(64), *out = blank(64);

	get<<<1, 64, 0, stream()>>>(out, memory, 0);
	pause_for_gpu();
	put<<<1, 64, 0, stream()>>>(memory, 0);
	finish();
}

CASE(when_named, past_null_stream)
{
	int *memory = blank(64);

	put<<<1, 64>>>(memory, 0);
	put<<<1, 64, 0, stream()>>>(memory, 0);
	finish();
}

static void hand_over(bool records_first)
{
	hipStream_t one = stream(), other = stream();
	int *memory = blank(64), *out = blank(64);
	hipEvent_t event;

	OK(hipEventCreate(&event));
	if (records_first)
		OK(hipEventRecord(event, one));
	put<<<1, 64, 0, one>>>(memory, 0);
	if (!records_first)
		OK(hipEventRecord(event, one));
	pause_for_gpu();
	OK(hipStreamWaitEvent(other, event, 0));
	get<<<1, 64, 0, other>>>(out, memory, 0);
	finish();
}

CASE(when_named, event_too_early)
{
	hand_over(true);
}

CASE(when_named, event_in_time)
{
	hand_over(false);
}

CASE(when_named, after_fill)
{
	int *memory = blank(64), *out = blank(64);

	OK(hipMemsetAsync(memory, 0, 256, stream()));
	pause_for_gpu();
	get<<<1, 64, 0, stream()>>>(out, memory, 0);
	finish();
}

CASE(when_named, after_dma)
{
	int *memory = blank(65536), *out = blank(64);

	OK(hipMemcpyAsync(memory, pinned(65536), 65536 * 4, hipMemcpyHostToDevice, stream()));
	get<<<1, 64, 0, stream()>>>(out, memory, 60000);
	finish();
}

CASE(when_named, copy_too_early)
{
	int *memory = blank(64), *host = pinned(64);

	put<<<1, 64, 0, stream()>>>(memory, 0);
	OK(hipMemcpyAsync(host, memory, 256, hipMemcpyDeviceToHost, stream())); // copy_too_early: missing synchronization
	finish();
}

CASE(when_named, ordered_in_other_ways)
{
	hipStream_t blocking = stream(hipStreamDefault), one = stream(), other = stream();
	char *bytes = blank<char>(2);
	int *memory = blank(64);

	put<<<1, 64, 0, blocking>>>(memory, 0);
	put<<<1, 64>>>(memory, 0);
	put<<<1, 64, 0, blocking>>>(memory, 0);
	while (hipStreamQuery(blocking) != hipSuccess)
		continue;
	put<<<1, 64, 0, one>>>(memory, 0);
	OK(hipStreamSynchronize(one));
	put<<<1, 1, 0, one>>>(bytes, 0);
	put<<<1, 1, 0, other>>>(bytes, 1);
	count_in<<<1, 64, 0, one>>>(memory);
	count_in<<<1, 64, 0, other>>>(memory);
	finish();
}

CASE(when_named, host_reads_too_early)
{
	volatile int *memory;

	OK(hipMallocManaged((void **)&memory, 256));
	put<<<1, 64>>>((int *)memory, 0);
	(void)memory[63]; // host_reads_too_early: missing synchronization
	finish();
}

CASE(when_named, host_overwrites_input)
{
	int *host = pinned(65536);

	OK(hipMemcpyAsync(blank(65536), host, 65536 * 4, hipMemcpyHostToDevice, stream()));
	((volatile int *)host)[40000] = 1; // host_overwrites_input: missing synchronization
	finish();
}

CASE(when_named, host_keeps_to_its_part)
{
	volatile int *host = pinned(128);
	hipStream_t one = stream();

	put<<<1, 64, 0, one>>>((int *)host, 0);
	host[64] = 1;
	put<<<1, 64, 0, one>>>((int *)host, 0);
	OK(hipStreamAddCallback(
		one, [](hipStream_t, hipError_t, void *data) { EXPECT(*(int *)data == 1); },
		(void *)host, 0));
	put<<<1, 64, 0, one>>>((int *)host, 64);
	OK(hipStreamSynchronize(one));
	EXPECT(fwrite((void *)host, 1, 512, stdout) == 512);
}

CASE(when_named, host_reads_device)
{
	volatile int *memory = zeros(64);

	(void)memory[3]; // host_reads_device: host access
}

CASE(when_named, host_copies_to_device)
{
	static char text[1000];
	volatile size_t size = sizeof(text);
	char *memory = blank<char>(size);

	memcpy(memory, text, size); // host_copies_to_device: host access
	finish();
}

CASE(when_named, host_reads_freed)
{
	volatile int *memory = pinned(64);

	OK(hipHostFree((void *)memory));
	(void)memory[3]; // host_reads_freed: use after free
}

/* These two run with --leaks. */
CASE(when_named, leak)
{
	blank(100);
}

CASE(when_named, leak_mended_at_exit)
{
	static int *late;

	atexit([] { OK(hipFree(late)); });
	OK(hipFree(blank(100)));
	late = blank(100);
}

__global__ void meet(int *out, int blocks)
{
	if (blockIdx.x < blocks)
		cooperative_groups::this_grid().sync(); // grid_lacks_block: barrier
	out[THREAD] = 1;
}

static void meet_in_grid(int blocks)
{
	int *out = blank(128);
	void *arguments[] = { &out, &blocks };

	OK(hipLaunchCooperativeKernel((void *)meet, 2, 64, arguments, 0, 0));
	finish();
}

CASE(when_named, grid_meets)
{
	meet_in_grid(2);
}

CASE(when_named, grid_lacks_block)
{
	meet_in_grid(1);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
