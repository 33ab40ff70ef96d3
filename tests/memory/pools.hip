/* Allocation in stream order. */
#include <random>
#include <thread>

#include "support.h"

constexpr auto by_descriptor = hipMemHandleTypePosixFileDescriptor;
constexpr size_t large = 4 * mebibyte;

static hipMemPoolProps on_device(int device, hipMemAllocationHandleType type = hipMemHandleTypeNone)
{
	hipMemPoolProps properties{};

	properties.allocType = hipMemAllocationTypePinned;
	properties.handleTypes = type;
	properties.location = { hipMemLocationTypeDevice, device };
	return properties;
}

struct pool {
	hipMemPool_t handle;

	explicit pool(hipMemPoolProps properties = on_device(0))
	{
		OK(hipMemPoolCreate(&handle, &properties));
	}

	~pool()
	{
		OK(hipMemPoolDestroy(handle));
	}

	char *take(size_t size, hipStream_t stream = nullptr) const
	{
		void *memory = nullptr;

		OK(hipMallocFromPoolAsync(&memory, size, handle, stream));
		return static_cast<char *>(memory);
	}

	uint64_t operator[](hipMemPoolAttr which) const
	{
		uint64_t value = 0;

		OK(hipMemPoolGetAttribute(handle, which, &value));
		return value;
	}

	void set(hipMemPoolAttr which, uint64_t value) const
	{
		OK(hipMemPoolSetAttribute(handle, which, &value));
	}
};

static __global__ void wait_for(volatile int *flag)
{
	while (!*flag)
		__builtin_amdgcn_s_sleep(127);
}

/* A stream whose work can be held back. */
struct lane {
	hipStream_t stream;
	volatile int *flag = shared<int>();

	lane()
	{
		OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	}

	~lane()
	{
		finish();
		OK(hipStreamDestroy(stream));
	}

	operator hipStream_t() const
	{
		return stream;
	}

	void hold() const
	{
		*flag = 0;
		wait_for<<<1, 1, 0, stream>>>(flag);
	}

	void finish() const
	{
		*flag = 1;
		OK(hipStreamSynchronize(stream));
	}

	/* Returns a large block that held work is still to stamp, and that is freed after that. */
	char *leave_pending(const pool &pool, int first = 0) const
	{
		char *memory = pool.take(large, stream);

		hold();
		count_from<<<1, words, 0, stream>>>(reinterpret_cast<int *>(memory), first);
		OK(hipFreeAsync(memory, stream));
		return memory;
	}
};

CASE(everywhere, a_null_pool_is_refused)
{
	GIVES(hipErrorInvalidValue, hipMemPoolTrimTo(nullptr, 0));
	GIVES(hipErrorInvalidValue, hipMemPoolDestroy(nullptr));
}

CASE(since_6, memory_lasts_from_allocation_to_free_in_stream_order)
{
	const lane lane;
	int *seen = shared<int>(words);
	void *memory;

	OK(hipMallocAsync(&memory, page, lane));
	count_from<<<1, words, 0, lane>>>(static_cast<int *>(memory), 6);
	copy_words<<<1, words, 0, lane>>>(seen, static_cast<int *>(memory));
	OK(hipFreeAsync(memory, lane));
	lane.finish();
	EXPECT(seen[words - 1] == 5 + words);
}

CASE(since_6, a_device_allocates_from_its_current_pool)
{
	hipMemPool_t original, current;
	void *memory;

	EXPECT(attribute(hipDeviceAttributeMemoryPoolsSupported) == 1);
	OK(hipDeviceGetDefaultMemPool(&original, 0));
	GIVES(hipErrorInvalidValue, hipMemPoolDestroy(original));
	{
		const pool pool;

		GIVES(hipErrorInvalidDevice, hipDeviceSetMemPool(1, pool.handle));
		OK(hipDeviceSetMemPool(0, pool.handle));
		OK(hipDeviceGetMemPool(&current, 0));
		EXPECT(current == pool.handle);
		OK(hipMallocAsync(&memory, page, nullptr));
		EXPECT(pool[hipMemPoolAttrUsedMemCurrent] == page);
	}
	OK(hipDeviceGetMemPool(&current, 0));
	EXPECT(current == original);
	stamp(memory, 1);
	EXPECT(is_stamped(memory, 1));
	OK(hipFreeAsync(memory, nullptr));
	OK(hipDeviceSynchronize());
	OK(hipMallocAsync(&memory, 0, nullptr));
	EXPECT(!memory);
}

/* AMD's answer varies from run to run. */
CASE(on_femur, memory_that_outlives_its_pool_is_freed_once)
{
	char *memory = pool().take(page);

	OK(hipFreeAsync(memory, nullptr));
	OK(hipDeviceSynchronize());
	GIVES(hipErrorInvalidValue, hipFreeAsync(memory, nullptr));
}

CASE(since_6, only_the_same_stream_reuses_memory_that_is_in_use)
{
	const pool pool;
	const lane first, second;
	char *pending = first.leave_pending(pool), *other = pool.take(large, second);

	EXPECT(other != pending && pool.take(large, first) == pending);
	first.finish();
	OK(hipFreeAsync(pending, first));
	OK(hipFreeAsync(other, second));
}

CASE(on_femur, waiting_for_an_event_passes_on_what_was_freed_before_it)
{
	for (bool follows : { true, false }) {
		const pool pool;
		const lane first, second;
		hipEvent_t event;

		OK(hipEventCreate(&event));
		pool.set(hipMemPoolReuseFollowEventDependencies, follows);

		char *before = first.leave_pending(pool), *got;

		OK(hipEventRecord(event, first));
		OK(hipStreamWaitEvent(second, event, 0));
		got = pool.take(large, second);
		EXPECT((got == before) == follows);
		OK(hipFreeAsync(got, second));
		first.finish();
		OK(hipEventDestroy(event));
	}
}

CASE(on_femur, a_free_that_turns_out_to_be_past_serves_any_stream)
{
	for (bool polls : { true, false }) {
		const pool pool;
		const lane first, second;
		volatile int *passed = shared<int>(words);

		pool.set(hipMemPoolReuseAllowOpportunistic, polls);
		EXPECT(pool[hipMemPoolReuseAllowOpportunistic] == polls);

		char *freed = first.leave_pending(pool), *got;

		count_from<<<1, 1, 0, first>>>(const_cast<int *>(passed), 1);
		for (*first.flag = 1; !*passed;)
			usleep(1000);
		got = pool.take(large, second);
		EXPECT((got == freed) == polls);
		OK(hipFreeAsync(got, second));
	}
}

#if HIP_VERSION_MAJOR >= 6
CASE(on_femur, a_full_pool_makes_one_stream_wait_for_another)
{
	hipMemPoolProps properties = on_device(0);
	void *none;

	properties.maxSize = large;

	const pool pool(properties);
	const lane first, second;
	char *memory = first.leave_pending(pool, 1);

	EXPECT(pool.take(large, second) == memory);
	count_from<<<1, words, 0, second>>>(reinterpret_cast<int *>(memory), 2);
	GIVES(hipErrorNotReady, hipStreamQuery(second));
	GIVES(hipErrorOutOfMemory, hipMallocFromPoolAsync(&none, 1, pool.handle, second));
	first.finish();
	second.finish();
	EXPECT(is_stamped(memory, 2) && pool[hipMemPoolAttrReservedMemHigh] == large);
	OK(hipFree(memory));
}
#endif

CASE(on_femur, a_pool_keeps_up_to_its_threshold_and_what_is_in_use)
{
	const pool pool;
	const lane lane;
	uint64_t one = 1;

	pool.set(hipMemPoolAttrReleaseThreshold, large);
	lane.leave_pending(pool);
	EXPECT(pool[hipMemPoolAttrUsedMemCurrent] == 0 && pool[hipMemPoolAttrUsedMemHigh] == large);
	OK(hipMemPoolTrimTo(pool.handle, 0));
	lane.finish();
	OK(hipMemPoolTrimTo(pool.handle, large));
	EXPECT(pool[hipMemPoolAttrReservedMemCurrent] == large);
	OK(hipMemPoolTrimTo(pool.handle, 0));
	EXPECT(!pool[hipMemPoolAttrReservedMemCurrent] &&
	       pool[hipMemPoolAttrReservedMemHigh] == large);
	pool.set(hipMemPoolAttrUsedMemHigh, 0);
	EXPECT(pool[hipMemPoolAttrUsedMemHigh] == 0);
	GIVES(hipErrorInvalidValue,
	      hipMemPoolSetAttribute(pool.handle, hipMemPoolAttrUsedMemHigh, &one));
	GIVES(hipErrorInvalidValue,
	      hipMemPoolSetAttribute(pool.handle, hipMemPoolAttrUsedMemCurrent, &one));
	GIVES(hipErrorInvalidValue, hipMemPoolGetAttribute(pool.handle, hipMemPoolAttr(0), &one));
}

#if HIP_VERSION_MAJOR >= 7
CASE(on_femur, a_plain_free_does_not_wait_but_outlasts_a_blocking_fill)
{
	const pool pool;
	volatile int *flag = shared<int>();
	char *memory = pool.take(large);

	OK(hipMemset(memory, 1, page));
	wait_for<<<1, 1>>>(flag);
	OK(hipMemset(memory, 2, page));
	OK(hipFree(memory));
	OK(hipMemPoolTrimTo(pool.handle, 0));
	EXPECT(pool[hipMemPoolAttrReservedMemCurrent] == large);
	*flag = 1;
	OK(hipDeviceSynchronize());
	EXPECT(!pool[hipMemPoolAttrReservedMemCurrent]);
}
#endif

CASE(on_femur, each_of_a_hundred_thousand_allocations_is_found)
{
	const pool pool;
	std::vector<char *> all(100000);

	for (size_t i = 0; i < all.size(); i++)
		all[i] = pool.take(1 + i % 300);
	std::shuffle(all.begin(), all.end(), std::mt19937(2));
	for (char *memory : all) {
		void *start = nullptr;

		OK(hipPointerGetAttribute(&start, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, memory));
		EXPECT(start == memory);
		OK(hipFreeAsync(memory, nullptr));
	}
	OK(hipDeviceSynchronize());
	EXPECT(!pool[hipMemPoolAttrReservedMemCurrent]);
}

CASE(on_femur, every_kind_of_wait_releases_memory)
{
	const pool pool;
	hipEvent_t event;

	OK(hipEventCreate(&event));
	for (int kind = 0; kind < 3; kind++) {
		OK(hipFreeAsync(pool.take(page), nullptr));
		OK(hipEventRecord(event));
		EXPECT(pool[hipMemPoolAttrReservedMemCurrent]);
		OK(!kind       ? hipStreamSynchronize(nullptr)
		   : kind == 1 ? hipEventSynchronize(event)
			       : hipDeviceSynchronize());
		EXPECT(!pool[hipMemPoolAttrReservedMemCurrent]);
	}
	OK(hipEventDestroy(event));
}

CASE(on_femur, running_out_changes_nothing_and_empties_the_pools)
{
	const pool pool;
	const size_t most = free_memory() / 4 * 3;
	void *memory, *more;

	OK(hipMalloc(&memory, most));

	const size_t left = free_memory();

	GIVES(hipErrorOutOfMemory, hipMallocAsync(&more, most, nullptr));
	GIVES(hipErrorOutOfMemory, hipMallocAsync(&more, SIZE_MAX, nullptr));
	EXPECT(free_memory() == left);
	OK(hipFree(memory));

	pool.set(hipMemPoolAttrReleaseThreshold, UINT64_MAX);
	OK(hipFreeAsync(pool.take(most), nullptr));
	OK(hipMallocAsync(&memory, most, nullptr));
	OK(hipFreeAsync(memory, nullptr));
	OK(hipMalloc(&memory, most));
	OK(hipFree(memory));
}

CASE(on_femur, graphs_and_pools_give_up_what_they_keep_for_each_other)
{
	const size_t size = 48 << 20;
	const pool pool;
	hipStream_t stream;
	std::vector<void *> ballast;
	hipGraph_t graph;
	void *memory;

	/* Where ROCr has virtual memory, a graph gets its pages only when it is launched. */
	const auto run_a_graph_that_allocates = [&] {
		hipGraphExec_t exec;

		OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
		OK(hipMallocAsync(&memory, size, stream));
		OK(hipFreeAsync(memory, stream));
		OK(hipStreamEndCapture(stream, &graph));
		OK(hipGraphInstantiateWithFlags(&exec, graph, 0));
		OK(hipGraphLaunch(exec, stream));
		OK(hipStreamSynchronize(stream));
		return exec;
	};
	const auto destroy = [&](hipGraphExec_t exec) {
		OK(hipGraphExecDestroy(exec));
		OK(hipGraphDestroy(graph));
	};

	OK(hipStreamCreate(&stream));
	pool.set(hipMemPoolAttrReleaseThreshold, UINT64_MAX);

	void *room;

	OK(hipMalloc(&room, size + size / 4));
	for (size_t bytes = free_memory(); bytes > size / 8; bytes /= 2) {
		while (!hipMalloc(&memory, bytes))
			ballast.push_back(memory);
	}
	OK(hipFree(room));
	destroy(run_a_graph_that_allocates());
	OK(hipFreeAsync(pool.take(size), stream));
	destroy(run_a_graph_that_allocates());
	OK(hipMalloc(&memory, size));
	ballast.push_back(memory);
	for (void *each : ballast)
		OK(hipFree(each));
	OK(hipStreamDestroy(stream));
}

/* More than the end of the device's memory that is too small for a block of ROCr's. */
__device__ int table[large / sizeof(int)];

__global__ void look_up(int *word)
{
	*word = table[*word] + 7;
}

/* It cannot be undone, so the cases that do this each have a process of their own. */
static void leave_room_only_in(const pool &pool)
{
	void *kept = pool.take(4 * large), *ballast;

	pool.set(hipMemPoolAttrReleaseThreshold, UINT64_MAX);
	for (size_t bytes = free_memory(); bytes >= page; bytes /= 2) {
		while (!hipMalloc(&ballast, bytes))
			continue;
	}
	GIVES(hipErrorOutOfMemory, hipGetLastError());
	OK(hipFreeAsync(kept, nullptr));
}

CASE(when_named, a_pool_makes_room_for_code)
{
	const pool pool;
	int *word = shared<int>();

	OK(hipMemsetD32(word, 5, 1));
	leave_room_only_in(pool);
	look_up<<<1, 1>>>(word);
	OK(hipGetLastError());
	OK(hipDeviceSynchronize());
	EXPECT(*word == 7);
}

__global__ void allocate(void **out, size_t size)
{
	*out = size ? malloc(size) : nullptr;
}

CASE(when_named, a_pool_makes_room_for_a_kernels_malloc)
{
	const pool pool;
	void **memory = shared<void *>();

	allocate<<<1, 1>>>(memory, 0);
	leave_room_only_in(pool);
	OK(hipDeviceSynchronize());
	allocate<<<1, 1>>>(memory, large);
	OK(hipDeviceSynchronize());
	EXPECT(*memory);
}

CASE(since_6, a_pool_lets_a_peer_in)
{
	const pool pool;
	hipMemAccessDesc access = access_for(1);
	hipMemAccessFlags flags;
	char *before = pool.take(page), *after;

	OK(hipMemPoolGetAccess(&flags, pool.handle, &access.location));
	EXPECT(flags == hipMemAccessFlagsProtNone);
	OK(hipMemPoolSetAccess(pool.handle, &access, 1));
	OK(hipMemPoolGetAccess(&flags, pool.handle, &access.location));
	EXPECT(flags == hipMemAccessFlagsProtReadWrite);
	after = pool.take(large);
	OK(hipDeviceSynchronize());
	for (char *memory : { before, after }) {
		OK(hipSetDevice(1));
		stamp(memory, 3);
		OK(hipSetDevice(0));
		EXPECT(is_stamped(memory, 3));
		OK(hipFree(memory));
	}
	access = access_for(0, hipMemAccessFlagsProtNone);
	GIVES(hipErrorInvalidDevice, hipMemPoolSetAccess(pool.handle, &access, 1));
}

/* Counts the words that do not hold `expected`, at the start, the middle and the end of a block. */
static __global__ void check_and_mark(int *block, size_t count, int expected, int mark, int *errors)
{
	int &word = block[(count - 1) * threadIdx.x / 2];

	if (expected && word != expected)
		atomicAdd(errors, 1);
	word = mark;
}

static void use_at_random(const pool &pool, int seed)
{
	struct block {
		char *base;
		size_t size;
		int lane, mark;
	};
	const lane lanes[3];
	std::mt19937 random(seed);
	std::vector<block> live;
	int *errors = shared<int>();
	size_t used = 0;
	auto visit = [&](const block &block, int expected, int mark) {
		check_and_mark<<<1, 3, 0, lanes[block.lane]>>>(reinterpret_cast<int *>(block.base),
							       block.size / 4, expected, mark,
							       errors);
	};

	for (int step = 1; step <= 1500 || !live.empty(); step++) {
		if (step <= 1500 && random() % 40 >= live.size()) {
			block fresh = { nullptr, 12 + random() % (1 << random() % 23),
					int(random() % 3), seed << 16 | step };
			void *base;
			size_t size;

			fresh.base = pool.take(fresh.size, lanes[fresh.lane]);
			OK(hipMemGetAddressRange(&base, &size, fresh.base + fresh.size - 1));
			EXPECT(base == fresh.base && size == fresh.size &&
			       uintptr_t(base) % 256 == 0);
			visit(fresh, 0, fresh.mark);
			live.push_back(fresh);
			used += fresh.size;
		} else {
			std::swap(live[random() % live.size()], live.back());
			visit(live.back(), live.back().mark, -1);
			OK(hipFreeAsync(live.back().base, lanes[live.back().lane]));
			used -= live.back().size;
			live.pop_back();
		}
		if (random() % 50 == 0)
			lanes[random() % 3].finish();
		EXPECT(pool[hipMemPoolAttrUsedMemCurrent] >= used);
	}
	OK(hipDeviceSynchronize());
	EXPECT(!*errors);
}

CASE(on_femur, random_use_by_two_threads_never_shares_a_byte)
{
	const pool pool;
	std::thread other(use_at_random, std::cref(pool), 1);

	use_at_random(pool, 2);
	other.join();
	EXPECT(!pool[hipMemPoolAttrUsedMemCurrent] && !pool[hipMemPoolAttrReservedMemCurrent]);
}

CASE(when_named, importer)
{
	partner parent;
	const intptr_t descriptor = parent.pass();
	auto data = parent.receive<hipMemPoolPtrExportData>();
	hipMemLocation peer = access_for(1).location;
	hipMemAccessFlags flags;
	hipMemPool_t pool;
	void *memory;

	OK(hipMemPoolImportFromShareableHandle(&pool, reinterpret_cast<void *>(descriptor),
					       by_descriptor, 0));
	OK(hipMemPoolImportPointer(&memory, pool, &data));
	OK(hipMemPoolGetAccess(&flags, pool, &peer));
	EXPECT(flags == hipMemAccessFlagsProtReadWrite && is_stamped(memory, 4));
	OK(hipSetDevice(1));
	stamp(memory, 5);
	OK(hipFreeAsync(memory, nullptr));
	GIVES(hipErrorInvalidValue, hipFree(memory));
	OK(hipMemPoolDestroy(pool));
	GIVES(hipErrorInvalidValue,
	      hipMemPoolImportFromShareableHandle(&pool, reinterpret_cast<void *>(STDERR_FILENO),
						  by_descriptor, 0));
}

CASE(on_femur, another_process_imports_a_pool_and_a_pointer)
{
	const pool closed, open(on_device(0, by_descriptor));
	char *neighbour = open.take(page), *memory = open.take(page);
	hipMemPoolPtrExportData data;
	const hipMemAccessDesc access = access_for(1);
	int descriptor;

	OK(hipMemPoolSetAccess(open.handle, &access, 1));
	GIVES(hipErrorInvalidValue,
	      hipMemPoolExportToShareableHandle(&descriptor, closed.handle, by_descriptor, 0));
	OK(hipMemPoolExportToShareableHandle(&descriptor, open.handle, by_descriptor, 0));
	OK(hipMemPoolExportPointer(&data, memory));
	stamp(memory, 4);
	{
		partner child("importer");

		child.pass(descriptor);
		child.send(data);
	}
	EXPECT(is_stamped(memory, 5));
	OK(hipFree(memory));
	OK(hipFree(neighbour));
}

CASE(on_femur, a_reset_empties_the_default_pool_and_destroys_the_others)
{
	const hipMemPoolProps properties = on_device(1);
	hipMemPool_t created, original;
	uint64_t reserved = 1;
	void *first, *second;

	OK(hipSetDevice(1));
	OK(hipMemPoolCreate(&created, &properties));
	OK(hipMallocFromPoolAsync(&first, page, created, nullptr));
	OK(hipMallocAsync(&second, page, nullptr));
	OK(hipDeviceSetMemPool(1, created));
	OK(hipDeviceReset());
	GIVES(hipErrorInvalidValue, hipFree(first));
	GIVES(hipErrorInvalidValue, hipFree(second));
	GIVES(hipErrorInvalidValue, hipMemPoolTrimTo(created, 0));
	OK(hipDeviceGetMemPool(&original, 1));
	OK(hipMemPoolGetAttribute(original, hipMemPoolAttrReservedMemCurrent, &reserved));
	EXPECT(!reserved);
	OK(hipSetDevice(0));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
