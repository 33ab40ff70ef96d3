/* What a program gets with no setting at all. CUDA gives the same in each case that it can run. */
#include <csignal>

#include <spawn.h>
#include <sys/mman.h>

#include "../memory/support.h"

__device__ int counter = 7;
__constant__ int factor = 3;
__managed__ int managed[2] = { 5, 6 };

__global__ void bump()
{
	counter += factor;
}

__global__ void add_one(int *word)
{
	++*word;
}

__global__ void store_late(volatile int *word, int value)
{
	for (volatile int i = 0; i < 100000; i++) {
	}
	*word = value;
}

__global__ void take(size_t bytes, void **block)
{
	*block = malloc(bytes);
}

__global__ void give(void *block)
{
	free(block);
}

static void *taken(size_t bytes)
{
	static void *block;
	void **result;

	OK(hipMalloc(&result, sizeof(*result)));
	take<<<1, 1>>>(bytes, result);
	OK(hipMemcpy(&block, result, sizeof(block), hipMemcpyDeviceToHost));
	OK(hipFree(result));
	return block;
}

static size_t limit(hipLimit_t which)
{
	size_t value = 0;

	OK(hipDeviceGetLimit(&value, which));
	return value;
}

static int read_counter()
{
	int value = 0;

	OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(counter), sizeof(value)));
	return value;
}

/* Both parent and child choose their GPUs after they have used the variable. */
CASE(when_named, a_managed_variable_does_not_start_the_gpu)
{
	int *const early = &managed[1], count = 0, status = 0;

	EQUAL(managed[0], 5);
	*early = 10;

	const pid_t child = fork();

	setenv("HIP_VISIBLE_DEVICES", child ? "1" : "1,0", 1);
	OK(hipGetDeviceCount(&count));
	EQUAL(count, child ? 1 : 2);
	add_one<<<1, 1>>>(early);
	OK(hipDeviceSynchronize());
	EQUAL(managed[1], 11);
	EXPECT(!child || (waitpid(child, &status, 0) == child && status == 0));
}

CASE(on_femur, a_managed_variable_keeps_the_address_that_it_had_before_the_first_call)
{
	int *const early = &managed[0];
	hipPointerAttribute_t attributes;

	*early = 20;
	add_one<<<1, 1>>>(early);
	OK(hipDeviceSynchronize());
	EQUAL(managed[0], 21);
	OK(hipPointerGetAttributes(&attributes, early));
	EXPECT(attributes.isManaged);
}

CASE(on_femur, a_free_waits_for_every_gpu_that_can_reach_the_memory)
{
	using allocator = hipError_t (*)(int **);
	const allocator allocators[] = {
		[](int **memory) { return hipHostMalloc(memory, page); },
		[](int **memory) { return hipMallocManaged(memory, page); },
		[](int **memory) { return hipMalloc(memory, page); },
	};
	int *ended = shared<int>(), *memory = nullptr;

	OK(hipSetDevice(1));
	OK(hipDeviceEnablePeerAccess(0, 0));
	for (allocator allocate : allocators) {
		OK(hipSetDevice(0));
		OK(allocate(&memory));
		OK(hipSetDevice(1));
		*ended = 0;
		store_late<<<1, 1>>>(memory, 7);
		add_one<<<1, 1>>>(ended);
		OK(hipSetDevice(0));
		OK(hipFree(memory));
		EQUAL(*ended, 1);
	}
}

CASE(on_femur, a_reset_leaves_the_device_as_a_new_process_finds_it)
{
	const size_t stack = limit(hipLimitStackSize), heap = limit(hipLimitMallocHeapSize);
	const int hundred = 100;
	unsigned flags = 0;

	OK(hipSetDevice(1));
	bump<<<1, 1>>>();
	OK(hipSetDevice(0));
	bump<<<1, 1>>>();
	OK(hipDeviceReset());

	const size_t available = free_memory();

	for (int round = 0; round < 3; round++) {
		bump<<<1, 1>>>();
		EQUAL(read_counter(), 10);
		OK(hipMemcpyToSymbol(HIP_SYMBOL(factor), &hundred, sizeof(hundred)));
		OK(hipDeviceSetLimit(hipLimitStackSize, 4 * stack));
		OK(hipDeviceSetLimit(hipLimitMallocHeapSize, 64 * mebibyte));
		OK(hipSetDeviceFlags(hipDeviceScheduleBlockingSync));
		OK(hipDeviceEnablePeerAccess(1, 0));
		EXPECT(taken(40 * mebibyte) && taken(100));
		OK(hipDeviceReset());
		OK(hipGetDeviceFlags(&flags));
		EQUAL(flags & hipDeviceScheduleMask, hipDeviceScheduleAuto);
		EQUAL(limit(hipLimitStackSize), stack);
		EQUAL(limit(hipLimitMallocHeapSize), heap);
		EXPECT(free_memory() + 16 * mebibyte > available);
	}
	EQUAL(read_counter(), 7);
	OK(hipSetDevice(1));
	EQUAL(read_counter(), 10);
	OK(hipDeviceEnablePeerAccess(0, 0));
	OK(hipSetDevice(0));
}

CASE(on_femur, the_heap_keeps_to_a_limit_that_is_set_and_otherwise_grows)
{
	void *block = taken(64 * mebibyte);

	EXPECT(block);
	give<<<1, 1>>>(block);
	OK(hipDeviceSetLimit(hipLimitMallocHeapSize, 16 * mebibyte));
	for (size_t bytes = 16; bytes <= 3072; bytes += bytes / 4)
		EXPECT(taken(bytes));
	EXPECT(!taken(64 * mebibyte));
	EXPECT((block = taken(10 * mebibyte)));
	EXPECT(!taken(10 * mebibyte));
	give<<<1, 1>>>(block);
	EXPECT(taken(10 * mebibyte));
	OK(hipDeviceReset());
	EXPECT(taken(64 * mebibyte));
}

CASE(on_femur, a_grid_has_fewer_than_2_to_the_31_blocks)
{
	bump<<<(1u << 31) + 1, 1>>>();
	GIVES(hipErrorInvalidConfiguration, hipGetLastError());
}

CASE(on_femur, an_empty_allocation_in_a_stream_can_be_freed)
{
	void *memory = &memory;

	OK(hipMallocAsync(&memory, 0, nullptr));
	EXPECT(!memory);
	OK(hipFreeAsync(memory, nullptr));
}

static char *guarded;
static sigset_t mask_in_callback;

static void open_guarded_page(int)
{
	mprotect(guarded, page, PROT_READ | PROT_WRITE);
}

static void call_back(hipStreamCallback_t function)
{
	OK(hipStreamAddCallback(nullptr, function, nullptr, 0));
	OK(hipStreamSynchronize(nullptr));
}

CASE(everywhere, a_host_function_can_take_a_fault_that_the_program_handles)
{
	guarded = (char *)mmap(nullptr, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	const auto earlier = signal(SIGSEGV, open_guarded_page);

	call_back([](hipStream_t, hipError_t, void *) { *(volatile char *)guarded = 1; });
	EQUAL(*guarded, 1);
	signal(SIGSEGV, earlier);
}

CASE(everywhere, the_child_of_a_host_function_can_be_ended)
{
	static pid_t child;
	int status = 0;

	call_back([](hipStream_t, hipError_t, void *) {
		char *words[] = { (char *)"sleep", (char *)"60", nullptr }, *none[] = { nullptr };

		EQUAL(posix_spawnp(&child, *words, nullptr, nullptr, words, none), 0);
	});
	EQUAL(kill(child, SIGTERM), 0);
	EXPECT(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
}

/* A program that takes its signals with sigwait blocks them in every thread. */
CASE(on_femur, a_host_function_blocks_the_signals_that_its_submitter_blocks)
{
	sigset_t blocked, earlier;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &blocked, &earlier);
	call_back([](hipStream_t, hipError_t, void *) {
		pthread_sigmask(SIG_BLOCK, nullptr, &mask_in_callback);
	});
	pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
	EXPECT(sigismember(&mask_in_callback, SIGUSR1) && !sigismember(&mask_in_callback, SIGUSR2));
}

static double thread_seconds()
{
	timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec * 1e-9;
}

CASE(on_femur, a_long_wait_sleeps)
{
	const double before = thread_seconds();

	call_back([](hipStream_t, hipError_t, void *) { usleep(600000); });
	EXPECT(thread_seconds() - before < 0.1);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
