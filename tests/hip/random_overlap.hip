/*
 * Random programs of every kind of work, some of which are gates that stay shut. Each piece of work
 * raises a flag. All that depends on no shut gate must finish, and nothing else may. Expects two
 * GPUs.
 */
#include <chrono>
#include <random>

#include <unistd.h>

#include "harness.h"

/* The library of ROCm 5.2 lacks it, and that of Femur does not. */
#pragma weak hipLaunchHostFunc

/* A set of pieces of work, with a bit for each. */
typedef uint64_t set;

constexpr int most_pieces = 64;
/* Each flag starts a region of its own, so that it can be the target of a large copy. */
constexpr size_t region_ints = 1 << 18, region_bytes = region_ints * sizeof(int);

enum kind {
	kernel,
	cooperative_kernel,
	host_function,
	fill,
	value_write,
	pinned_copy,
	pageable_copy,
	peer_copy,
	pool_memory,
	host_gate,
	value_gate,
	kernel_gate,
};

static int *flags, *gates, *early, *ones;
static char *device, *other_device;
static std::vector<int> pageable_ones(region_ints, 1);

__host__ __device__ static void run_piece(int *all_flags, int index, set before, int *too_early)
{
	for (int i = 0; i < most_pieces; i++) {
		if (before >> i & 1 &&
		    !__atomic_load_n(&all_flags[i * region_ints], __ATOMIC_ACQUIRE))
			*too_early = 1;
	}
	__atomic_store_n(&all_flags[index * region_ints], 1, __ATOMIC_RELEASE);
}

__global__ void piece_kernel(int *all_flags, int index, set before, int *too_early, int *gate)
{
	while (gate && !__atomic_load_n(gate, __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(10);
	run_piece(all_flags, index, before, too_early);
}

static struct piece {
	int index;
	set before;
	int *gate;
} pieces[most_pieces];

static void piece_on_host(void *data)
{
	const piece &it = *static_cast<piece *>(data);

	while (it.gate && !__atomic_load_n(it.gate, __ATOMIC_ACQUIRE))
		usleep(200);
	run_piece(flags, it.index, it.before, early);
}

struct lane {
	hipStream_t stream;
	set before;
};

struct program {
	std::mt19937 random;
	bool spins, branches;
	int count;
	set shut;
	std::vector<hipEvent_t> events;
	std::vector<hipGraphExec_t> graphs;

	size_t below(size_t limit)
	{
		return random() % limit;
	}

	void follow(lane &follower, const lane &leader)
	{
		OK(hipEventCreateWithFlags(&events.emplace_back(),
					   below(2) ? hipEventDisableTiming : 0));
		OK(hipEventRecord(events.back(), leader.stream));
		OK(hipStreamWaitEvent(follower.stream, events.back(), 0));
		follower.before |= leader.before;
	}

	void submit(kind what, piece &it, hipStream_t stream)
	{
		static const size_t sizes[] = { 4, 20000, 128 << 10, region_bytes };
		const size_t bytes = sizes[below(4)];
		char *near = device + it.index * region_bytes,
		     *far = other_device + it.index * region_bytes;
		int *flag = &flags[it.index * region_ints], *none = nullptr;
		void *arguments[] = { &flags, &it.index, &it.before, &early,
				      what == kernel_gate ? &it.gate : &none };
		void *pooled;

		if (what == value_gate)
			OK(hipStreamWaitValue32(stream, it.gate, 1, hipStreamWaitValueEq));
		switch (what) {
		case cooperative_kernel:
			return OK(hipLaunchCooperativeKernel((void *)piece_kernel, 1, 1, arguments,
							     0, stream));
		case host_function:
		case host_gate:
			return OK(hipLaunchHostFunc(stream, piece_on_host, &it));
		case fill:
			return OK(hipMemsetD32Async(flag, 1, bytes / 4, stream));
		case value_write:
			return OK(hipStreamWriteValue32(stream, flag, 1, 0));
		case pinned_copy:
		case pageable_copy:
			OK(hipMemcpyAsync(near, what == pinned_copy ? ones : pageable_ones.data(),
					  bytes, hipMemcpyDefault, stream));
			return OK(hipMemcpyAsync(flag, near, bytes, hipMemcpyDefault, stream));
		case peer_copy:
			OK(hipMemcpyAsync(near, ones, bytes, hipMemcpyDefault, stream));
			OK(hipMemcpyAsync(far, near, bytes, hipMemcpyDefault, stream));
			return OK(hipMemcpyAsync(flag, far, bytes, hipMemcpyDefault, stream));
		case pool_memory:
			OK(hipMallocAsync(&pooled, bytes, stream));
			OK(hipMemcpyAsync(pooled, ones, bytes, hipMemcpyDefault, stream));
			OK(hipMemcpyAsync(flag, pooled, 4, hipMemcpyDefault, stream));
			return OK(hipFreeAsync(pooled, stream));
		default:
			return OK(
				hipLaunchKernel((void *)piece_kernel, 1, 1, arguments, 0, stream));
		}
	}

	void add_piece(lane &on)
	{
		const bool is_gate = !below(6);
		const kind what = static_cast<kind>(is_gate ? host_gate + below(2 + spins)
							    : below(host_gate));
		piece &it = pieces[count] = { count, on.before, is_gate ? &gates[count] : nullptr };

		submit(what, it, on.stream);
		shut |= set{ is_gate } << count;
		on.before |= set{ 1 } << count++;
	}

	void add_step(std::vector<lane> &lanes)
	{
		lane &one = lanes[below(lanes.size())], &other = lanes[below(lanes.size())];

		if (!below(4) && &one != &other)
			follow(one, other);
		else
			add_piece(one);
	}

	void add_graph(lane &on)
	{
		std::vector<lane> lanes(branches ? 3 : 1, lane{ nullptr, on.before });
		hipGraph_t graph;

		for (lane &each : lanes)
			OK(hipStreamCreateWithFlags(&each.stream, hipStreamNonBlocking));
		OK(hipStreamBeginCapture(lanes[0].stream, hipStreamCaptureModeRelaxed));
		for (size_t i = 1; i < lanes.size(); i++)
			follow(lanes[i], lanes[0]);
		for (int steps = 0; steps < 10 && count < most_pieces; steps++)
			add_step(lanes);
		for (size_t i = 1; i < lanes.size(); i++)
			follow(lanes[0], lanes[i]);
		OK(hipStreamEndCapture(lanes[0].stream, &graph));
		OK(hipGraphInstantiateWithFlags(&graphs.emplace_back(), graph, 0));
		OK(hipGraphLaunch(graphs.back(), on.stream));
		OK(hipGraphDestroy(graph));
		on.before = lanes[0].before;
		for (lane &each : lanes)
			OK(hipStreamDestroy(each.stream));
	}

	bool is_held(int index) const
	{
		return (pieces[index].before | set{ 1 } << index) & shut;
	}

	void expect_progress(const std::vector<lane> &lanes) const
	{
		const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);

		for (int i = 0; i < count; i++) {
			while (!is_held(i) &&
			       !__atomic_load_n(&flags[i * region_ints], __ATOMIC_ACQUIRE)) {
				EXPECT(std::chrono::steady_clock::now() < deadline);
				usleep(100);
			}
		}
		for (const lane &each : lanes) {
			if (each.before & shut)
				GIVES(hipErrorNotReady, hipStreamQuery(each.stream));
			else
				OK(hipStreamSynchronize(each.stream));
		}
		for (int i = 0; i < count; i++)
			EXPECT(!is_held(i) || !flags[i * region_ints]);
		EQUAL(*early, 0);
	}

	void run(size_t stream_count)
	{
		std::vector<lane> lanes(stream_count);

		for (lane &each : lanes)
			OK(hipStreamCreateWithFlags(&each.stream, hipStreamNonBlocking));
		while (count < most_pieces) {
			if (below(20))
				add_step(lanes);
			else
				add_graph(lanes[below(lanes.size())]);
		}
		for (expect_progress(lanes); shut;) {
			const int gate = static_cast<int>(below(most_pieces));

			if (!(shut >> gate & 1))
				continue;
			__atomic_store_n(&gates[gate], 1, __ATOMIC_RELEASE);
			shut &= ~(set{ 1 } << gate);
			expect_progress(lanes);
		}
		for (hipEvent_t event : events)
			OK(hipEventDestroy(event));
		for (hipGraphExec_t graph : graphs)
			OK(hipGraphExecDestroy(graph));
		for (lane &each : lanes)
			OK(hipStreamDestroy(each.stream));
	}
};

static void set_up()
{
	hipMemPool_t pool;
	int off = 0;

	flags = shared<int>(most_pieces * region_ints);
	gates = shared<int>(most_pieces);
	early = shared<int>();
	ones = shared<int>(region_ints);
	std::fill_n(ones, region_ints, 1);
	OK(hipSetDevice(1));
	OK(hipMalloc(&other_device, most_pieces * region_bytes));
	OK(hipSetDevice(0));
	OK(hipMalloc(&device, most_pieces * region_bytes));
	/* With this attribute, the program would be asking for dependences between streams. */
	OK(hipDeviceGetDefaultMemPool(&pool, 0));
	OK(hipMemPoolSetAttribute(pool, hipMemPoolReuseAllowInternalDependencies, &off));
}

/* OVERLAP_SEEDS sets how many programs each case runs. */
static void run_programs(size_t streams, bool spins, bool branches)
{
	const char *asked = getenv("OVERLAP_SEEDS");

	if (!flags)
		set_up();
	for (long seed = 1; seed <= (asked ? strtol(asked, nullptr, 10) : 6); seed++) {
		fprintf(stderr, "seed %ld\n", seed);
		for (int i = 0; i < most_pieces; i++)
			flags[i * region_ints] = gates[i] = 0;
		program{ std::mt19937(seed), spins, branches }.run(streams);
	}
}

/* A kernel that spins keeps its queue, so these programs have no more streams than there are
 * queues. */
CASE(on_femur, with_spinning_kernels)
{
	run_programs(4, true, false);
}

CASE(when_named, with_a_queue_for_every_branch)
{
	run_programs(8, true, true);
}

CASE(on_femur, with_many_streams_that_wait_for_the_host)
{
	run_programs(40, false, true);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
