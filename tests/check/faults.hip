/* Faulty and correct uses of memory and streams, for `femur check`. helpers.h explains the marks.
 */
// clang-format off
#include "helpers.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hip/hip_cooperative_groups.h>

/* Bounds and lifetime */

/* Most cases share these two. */
template <typename T> __global__ void put(T *out, int shift)
{
	out[(int)THREAD + shift] = 1; /* write_past_end: out of bounds, one_byte: out of bounds, before_start: out of bounds, past_whole_page: out of bounds, past_pooled: out of bounds, past_pinned: out of bounds, past_managed: out of bounds, in_graph: out of bounds, null_pointer: invalid access, pageable_pointer: invalid access, freed: use after free, freed_and_replaced: use after free, pooled_freed: use after free, freed_on_other_stream: use after free, two_writers: missing synchronization, write_after_read: missing synchronization, past_null_stream: missing synchronization, past_registered: out of bounds, unregistered: use after free, past_symbol: out of bounds, past_virtual: out of bounds, unmapped_virtual: use after free, nodes_unordered: missing synchronization, wide_graph_unordered: missing synchronization, node_after_free: use after free, freed_beside_node: use after free, symbol_after_reset: use after free, after_graph_freed: use after free */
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
	atomicAdd(&bins[threadIdx.x], 1); // atomic_past_end: out of bounds, wide_atomic_on_last: out of bounds, unzeroed_counter: unwritten memory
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
	out[threadIdx.x + limit] = out[0];
}

CASE(when_named, barrier_after_return)
{
	return_early<<<1, 256>>>(blank(140), 70);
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
	put<<<1, 64>>>((int *)memory, 0); // host_reads_too_early: missing synchronization
	(void)memory[63];
	finish();
}

CASE(when_named, host_overwrites_input)
{
	int *host = pinned(65536);

	OK(hipMemcpyAsync(blank(65536), host, 65536 * 4, hipMemcpyHostToDevice, stream())); // host_overwrites_input: missing synchronization
	((volatile int *)host)[40000] = 1;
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
	int *memory;

	OK(hipMalloc(&memory, 400)); // leak: leak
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

/* Accesses that come right up to the bounds */

RUN(up_to_end, put<<<4, 250>>>(blank(1000), 0))
RUN(read_up_to_end, get<<<1, 64>>>(blank(64), zeros(65), 1))
RUN(last_byte, put<<<1, 101>>>(blank<char>(101), 0))
RUN(from_start, put<<<1, 64>>>(blank(1024) + 1, -1))
RUN(whole_page, put<<<4, 256>>>(blank(1024), 0))
RUN(whole_pinned, put<<<1, 10>>>(pinned(10), 0))
RUN(whole_managed, put<<<1, 10>>>(managed(10), 0))
RUN(last_atomic, count_in<<<1, 16>>>(zeros(16)))
RUN(last_uniform, broadcast<<<1, 64>>>(blank(64), zeros(8), 7))
RUN(last_on_stack, on_stack<<<1, 1>>>(blank(1), 99))
RUN(whole_lds, int *out = blank(128); through_lds<<<1, 128, 100 * sizeof(int)>>>(out, 100, 100); fetch(out, 128))

__global__ void increment(int *values)
{
	values[THREAD] += 1; // read_and_write_past_end: out of bounds, read_and_write_past_end: out of bounds
}

RUN(read_and_write_past_end, increment<<<1, 11>>>(zeros(10)))
RUN(read_and_write_up_to_end, increment<<<1, 10>>>(zeros(10)))

template <typename T> __global__ void add_narrow(T *values, int index)
{
#if HIP_VERSION_MAJOR >= 6
	__atomic_fetch_add(&values[index], 1, __ATOMIC_RELAXED);
#else
	/* clang 15 has no such atomic, so programs write what later compilers make of it. */
	unsigned *word = (unsigned *)values + index * sizeof(T) / 4, old = *word, assumed;

	do
		old = atomicCAS(word, assumed = old, old + (1 << index * sizeof(T) % 4 * 8));
	while (old != assumed);
#endif
}

RUN(short_atomic_on_last, short *values = zeros<short>(5); add_narrow<<<2, 64>>>(values, 4); EQUAL(value_of(values + 4), 128))
RUN(byte_atomic_on_last, char *values = zeros<char>(5); add_narrow<<<1, 64>>>(values, 4); EQUAL(value_of(values + 4), 64))
RUN(wide_atomic_on_last, count_in<<<1, 3>>>((int *)zeros<short>(5)))

/* Variables, the kernels' heap, and registered and virtual memory */

__device__ int table[100], neighbor[100];
__constant__ int weights[16] = { 1 }, more_weights[16] = { 2 };
__managed__ int counts[10];

__global__ void fill_table()
{
	table[threadIdx.x] = neighbor[threadIdx.x % 100]; // past_variable: out of bounds
}

__global__ void weigh(int *out)
{
	int weight = weights[threadIdx.x]; // past_constant: out of bounds

	out[threadIdx.x] = weight + more_weights[threadIdx.x % 16];
}

__global__ void fill_counts()
{
	counts[threadIdx.x] = 1; // past_managed_variable: out of bounds
}

static int *address_of_table()
{
	int *address;

	OK(hipGetSymbolAddress((void **)&address, table));
	return address;
}

RUN(past_variable, fill_table<<<1, 101>>>())
RUN(whole_variable, fill_table<<<1, 100>>>())
RUN(past_constant, weigh<<<1, 17>>>(blank(17)))
RUN(whole_constant, weigh<<<1, 16>>>(blank(16)))
RUN(past_managed_variable, fill_counts<<<1, 11>>>())
RUN(whole_managed_variable, fill_counts<<<1, 10>>>(); finish(); EQUAL(counts[9], 1))
RUN(past_symbol, put<<<1, 64>>>(address_of_table(), 37))
RUN(whole_symbol, put<<<1, 64>>>(address_of_table(), 36))
RUN(symbol_after_reset, int *address = address_of_table(); OK(hipDeviceReset()); put<<<1, 64>>>(address, 0))
RUN(symbol_looked_up_again, address_of_table(); OK(hipDeviceReset()); put<<<1, 64>>>(address_of_table(), 0))
RUN(variable_copied, int values[100] = {}; OK(hipMemcpyToSymbol(neighbor, values, 400)); fill_table<<<1, 100>>>(); OK(hipMemcpyFromSymbol(values, table, 400)))

__global__ void use_heap(int *out, int count, int index, bool frees_first)
{
	volatile int *block = (int *)malloc(count * sizeof(int));

	block[0] = 1;
	if (frees_first)
		free((void *)block);
	block[index] = 2; // past_small_block: out of bounds, past_large_block: out of bounds, small_block_freed: use after free, large_block_freed: use after free
	if (!frees_first)
		free((void *)block);
	out[THREAD] = 1;
}

RUN(past_small_block, use_heap<<<1, 1>>>(blank(1), 16, 16, false))
RUN(past_large_block, use_heap<<<1, 1>>>(blank(1), 1001, 1001, false))
RUN(small_block_freed, use_heap<<<1, 1>>>(blank(1), 16, 3, true))
RUN(large_block_freed, use_heap<<<1, 1>>>(blank(1), 1001, 0, true))
RUN(whole_small_blocks, use_heap<<<3, 128>>>(blank(384), 16, 15, false))
RUN(whole_odd_blocks, use_heap<<<2, 64>>>(blank(128), 24, 23, false))
RUN(whole_large_block, use_heap<<<1, 2>>>(blank(2), 1001, 1000, false))
RUN(block_of_a_slabs_size, use_heap<<<1, 1>>>(blank(1), 1 << 19, 100000, false))

alignas(4096) static int pageable[2048];

static int *registered(int first, int count)
{
	int *address;

	OK(hipHostRegister(pageable + first, count * sizeof(int), hipHostRegisterDefault));
	OK(hipHostGetDevicePointer((void **)&address, pageable + first, 0));
	return address;
}

RUN(past_registered, put<<<1, 11>>>(registered(5, 10), 0))
RUN(whole_registered, put<<<1, 10>>>(registered(5, 10), 0))
RUN(registered_side_by_side, int *one = registered(0, 10), *other = registered(10, 10); put<<<1, 10>>>(one, 0); put<<<1, 10>>>(other, 0))
RUN(unregistered, int *memory = registered(0, 10); OK(hipHostUnregister(pageable)); put<<<1, 10>>>(memory, 0))
RUN(registered_twice, int *inner = registered(4, 10); (void)hipHostRegister(pageable, 400, 0); (void)hipHostUnregister(pageable); put<<<1, 10>>>(inner, 0))
RUN(registered_again, registered(0, 10); OK(hipHostUnregister(pageable)); put<<<1, 20>>>(registered(0, 20), 0))

#if HIP_VERSION_MAJOR >= 6
/* Reserves room for three pages, and maps the first few. */
static int *mapped(int pages)
{
	hipMemAllocationProp properties = {};
	hipMemGenericAllocationHandle_t handle;
	hipMemAccessDesc access = { { hipMemLocationTypeDevice, 0 }, hipMemAccessFlagsProtReadWrite };
	int *start;

	properties.type = hipMemAllocationTypePinned;
	properties.location = access.location;
	OK(hipMemAddressReserve((void **)&start, 3 * 4096, 0, nullptr, 0));
	for (int i = 0; i < pages; i++) {
		OK(hipMemCreate(&handle, 4096, &properties, 0));
		OK(hipMemMap(start + 1024 * i, 4096, 0, handle, 0));
	}
	OK(hipMemSetAccess(start, pages * 4096, &access, 1));
	return start;
}

RUN(past_virtual, put<<<4, 256>>>(mapped(1), 1))
RUN(across_mappings, put<<<4, 256>>>((int *)((char *)mapped(2) + 2), 1))
RUN(unmapped_virtual, int *memory = mapped(2); OK(hipMemUnmap(memory, 4096)); put<<<1, 64>>>(memory, 0))
RUN(still_mapped, int *memory = mapped(2); OK(hipMemUnmap(memory, 4096)); put<<<1, 64>>>(memory, 1024))
#endif

/* More unwritten data */

__global__ void twice(int *out, const int *in)
{
	int value = in[THREAD]; // unwritten_doubled: unwritten memory, unwritten_into_managed: unwritten memory, unwritten_managed: unwritten memory

	out[THREAD] = value * 2;
}

__global__ void tally(int *total)
{
	atomicAdd(total + threadIdx.x % 2, 1); // unzeroed_managed_counter: unwritten memory
}

struct padded {
	char letter;
	double number;
};

__global__ void make_padded(padded *out)
{
	out[THREAD].letter = 1;
	out[THREAD].number = 2;
}

__global__ void copy_padded(padded *out, const padded *in)
{
	out[THREAD] = in[THREAD];
}

RUN(unwritten_doubled, int *out = blank(64); twice<<<1, 64>>>(out, blank(64)); fetch(out, 64))
RUN(written_doubled, int *out = blank(64); twice<<<1, 64>>>(out, zeros(64)); fetch(out, 64))
RUN(doubled_but_not_fetched, int *out = zeros(128); twice<<<1, 64>>>(out, blank(64)); fetch(out + 64, 64))
RUN(unwritten_into_managed, twice<<<1, 64>>>(managed(64), blank(64)))
RUN(unwritten_managed, twice<<<1, 64>>>(managed(64), managed(64)))
RUN(managed_zeroed_by_host, twice<<<1, 64>>>(managed(64), (int *)memset(managed(64), 0, 256)))
RUN(managed_written_by_kernel, int *in = managed(64); put<<<1, 64>>>(in, 0); twice<<<1, 64>>>(managed(64), in))
RUN(managed_finished_by_host, int *in = managed(64); put<<<1, 32>>>(in, 0); finish(); memset(in + 32, 0, 128); twice<<<1, 64>>>(managed(64), in))
RUN(unzeroed_managed_counter, tally<<<1, 64>>>(managed(2)))
RUN(zeroed_managed_counter, int *total = managed(2); OK(hipMemset(total, 0, 8)); tally<<<1, 64>>>(total))
RUN(zeroed_counter, int *counter = zeros(1); count_in<<<2, 1>>>(counter); EQUAL(value_of(counter), 2))
RUN(written_branch, branch_on<<<1, 64>>>(zeros(1), zeros(64), 64))
RUN(written_sum, float *sums = zeros<float>(64); accumulate<<<1, 64>>>(sums); fetch((int *)sums, 64))
RUN(padding_copied, padded *in = blank<padded>(64); make_padded<<<1, 64>>>(in); copy_padded<<<1, 64>>>(managed<padded>(64), in))

/* Graphs */

static hipGraphNode_t add_put(hipGraph_t graph, int *out, hipGraphNode_t after = nullptr)
{
	int shift = 0;
	void *arguments[] = { &out, &shift };
	hipKernelNodeParams parameters = {};
	hipGraphNode_t node;

	parameters.func = (void *)put<int>;
	parameters.gridDim = 1;
	parameters.blockDim = 64;
	parameters.kernelParams = arguments;
	OK(hipGraphAddKernelNode(&node, graph, &after, !!after, &parameters));
	return node;
}

static hipGraph_t empty_graph()
{
	hipGraph_t graph;

	OK(hipGraphCreate(&graph, 0));
	return graph;
}

static void launch(hipGraph_t graph, int times = 1)
{
	hipGraphExec_t exec;

	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	while (times--)
		OK(hipGraphLaunch(exec, stream()));
}

/* Twelve chains of two nodes. The last chain writes the same memory as the chain `twin`. */
static void launch_wide(int twin)
{
	hipGraph_t graph = empty_graph();
	int *memory = blank(12 * 64);

	for (int i = 0; i < 12; i++) {
		int *out = memory + 64 * (i == 11 ? twin : i);

		add_put(graph, out, add_put(graph, out));
	}
	launch(graph);
}

RUN(nodes_unordered, hipGraph_t graph = empty_graph(); int *out = blank(64); add_put(graph, out); add_put(graph, out); launch(graph))
RUN(nodes_ordered, hipGraph_t graph = empty_graph(); int *out = blank(64); add_put(graph, out, add_put(graph, out)); launch(graph, 3))
RUN(nodes_apart, hipGraph_t graph = empty_graph(); add_put(graph, blank(64)); add_put(graph, blank(64)); launch(graph, 3))
RUN(wide_graph_unordered, launch_wide(3))
RUN(wide_graph_apart, launch_wide(11))

#if HIP_VERSION_MAJOR >= 6
enum order { USE_THEN_FREE, FREE_THEN_USE, USE_BESIDE_FREE };

static int *launch_with_memory(order order, int times = 1)
{
	hipGraph_t graph = empty_graph();
	hipMemAllocNodeParams parameters = {};
	hipGraphNode_t allocation, use = nullptr, release;

	parameters.poolProps.allocType = hipMemAllocationTypePinned;
	parameters.poolProps.location.type = hipMemLocationTypeDevice;
	parameters.bytesize = 256;
	OK(hipGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &parameters));
	if (order != FREE_THEN_USE)
		use = add_put(graph, (int *)parameters.dptr, allocation);
	OK(hipGraphAddMemFreeNode(&release, graph, order == USE_THEN_FREE ? &use : &allocation, 1, parameters.dptr));
	if (order == FREE_THEN_USE)
		add_put(graph, (int *)parameters.dptr, release);
	launch(graph, times);
	return (int *)parameters.dptr;
}

RUN(node_after_free, launch_with_memory(FREE_THEN_USE))
RUN(freed_beside_node, launch_with_memory(USE_BESIDE_FREE))
RUN(node_before_free, launch_with_memory(USE_THEN_FREE, 5))
RUN(after_graph_freed, int *memory = launch_with_memory(USE_THEN_FREE); finish(); put<<<1, 64>>>(memory, 0))
#endif

/* More streams */

CASE(when_named, freed_after_use_elsewhere)
{
	hipStream_t one = stream(), other = stream();
	int *memory;

	/* While there is pinned memory, the checker lets each launch end before it returns. */
	pinned(1);
	OK(hipMallocAsync((void **)&memory, 256, one));
	OK(hipStreamSynchronize(one));
	put<<<1, 64, 0, other>>>(memory, 0);
	OK(hipFreeAsync(memory, one)); // freed_after_use_elsewhere: use after free
	finish();
}

__global__ void put_after_fence(int *out)
{
	__threadfence();
	out[THREAD] = 1; // two_fenced_writers: missing synchronization
}

RUN(two_fenced_writers, int *out = blank(64); put_after_fence<<<1, 64, 0, stream()>>>(out); put_after_fence<<<1, 64, 0, stream()>>>(out))
RUN(fenced_writers_in_order, int *out = blank(64); put_after_fence<<<1, 64>>>(out); put_after_fence<<<1, 64>>>(out))
RUN(two_readers, int *in = zeros(64); get<<<1, 64, 0, stream()>>>(blank(64), in, 0); get<<<1, 64, 0, stream()>>>(blank(64), in, 0))
RUN(two_halves, int *out = blank(128); put<<<1, 64, 0, stream()>>>(out, 0); put<<<1, 64, 0, stream()>>>(out, 64))

static void copy_counts(bool waits)
{
	hipStream_t one = stream();
	int *bins = zeros(64), *host = pinned(64);

	count_in<<<1, 64, 0, one>>>(bins);
	OK(hipMemcpyAsync(host, bins, 256, hipMemcpyDeviceToHost, waits ? one : stream())); // counts_copied_too_early: missing synchronization
}

RUN(counts_copied_too_early, copy_counts(false))
RUN(counts_copied_in_time, copy_counts(true))

/* The host */

CASE(when_named, host_reads_and_exits)
{
	volatile int *host = pinned(65536);

	OK(hipMemcpyAsync((void *)host, zeros(65536), 65536 * 4, hipMemcpyDeviceToHost, stream())); // host_reads_and_exits: missing synchronization
	(void)host[30000];
}

CASE(when_named, host_overwrites_registered)
{
	get<<<1, 64>>>(blank(64), registered(3, 64), 0); // host_overwrites_registered: missing synchronization
	((volatile int *)pageable)[10] = 1;
	finish();
}

RUN(host_reads_in_time, int *memory = managed(64); put<<<1, 64>>>(memory, 0); finish(); EQUAL(memory[63], 1))
RUN(host_reads_input, volatile int *in = pinned(64); get<<<1, 64>>>(blank(64), (int *)in, 0); EQUAL(in[3], 0))
RUN(host_writes_beside_registered, put<<<1, 64>>>(registered(3, 64), 0); ((volatile int *)pageable)[2] = 1)

CASE(when_named, host_uses_other_pages)
{
	volatile int *memory = managed(1 << 17);

	put<<<256, 256>>>((int *)memory, 0);
	for (int i = 1 << 16; i < 1 << 17; i += 1024)
		memory[i] = memory[i] + 1;
	finish();
}

CASE(when_named, host_waits_for_event)
{
	int *memory = managed(64);
	hipEvent_t event;

	OK(hipEventCreate(&event));
	put<<<1, 64>>>(memory, 0);
	OK(hipEventRecord(event));
	put<<<1, 64>>>(managed(64), 0);
	OK(hipEventSynchronize(event));
	EQUAL(memory[0], 1);
	finish();
}

CASE(when_named, host_blocks_signals)
{
	volatile int *host = pinned(128);
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, nullptr);
	put<<<1, 64>>>((int *)host, 0);
	host[64] = 1;
	finish();
}

CASE(when_named, host_reads_file_into_pinned)
{
	int *host = pinned(128);

	put<<<1, 64>>>(host, 0);
	EQUAL(read(open("/dev/zero", O_RDONLY), host + 64, 256), 256);
	finish();
}

CASE(when_named, host_forks)
{
	int *memory = managed(64), status;

	put<<<1, 64>>>(memory, 0);
	finish();
	if (!fork())
		_exit(memory[5]++);
	wait(&status);
	EQUAL(WEXITSTATUS(status), 1);
	EQUAL(memory[5], 1);
}

__global__ void announce(int *data, volatile int *flag, bool fences)
{
	if (fences) {
		*data = 7;
		__threadfence_system();
	}
	*flag = 1;
}

RUN(host_polls_after_fence, volatile int *data = pinned(1), *flag = pinned(1); announce<<<1, 1>>>((int *)data, flag, true); while (!*flag) continue; EQUAL(*data, 7))
RUN(host_polls_volatile, volatile int *flag = pinned(1); announce<<<1, 1>>>(nullptr, flag, false); while (!*flag) continue)

CASE(when_named, many_allocations)
{
	for (int i = 0; i < 40000; i++)
		OK(hipMemset(blank(1), 0, 4));
	finish();
}

/* Calls that fail */

CASE(when_named, freed_twice)
{
	int *memory = blank(1);

	OK(hipFree(memory));
	(void)hipFree(memory); // freed_twice: failed call
	finish();
}

CASE(when_named, block_too_large)
{
	put<<<1, 2000>>>(blank(2000), 0); // block_too_large: failed call
	EXPECT(hipGetLastError());
}

CASE(when_named, copy_too_long)
{
	(void)hipMemcpy(blank(10), zeros(20), 80, hipMemcpyDeviceToDevice); // copy_too_long: failed call
	finish();
}

RUN(pointer_probed, hipPointerAttribute_t attributes; (void)hipPointerGetAttributes(&attributes, pageable); (void)hipGetLastError())
RUN(registration_probed, int *address; EXPECT(hipHostGetDevicePointer((void **)&address, pageable, 0)))

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
