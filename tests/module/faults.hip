/* A fault lasts, so each case needs a process of its own. faults.sh checks what they print. */
#include <cassert>
#include <functional>
#include <thread>

#include <unistd.h>

#include "../hip/harness.h"

__global__ void store(int *out)
{
	*out = 1;
}

__global__ void store_when_told(volatile int *told, int *out)
{
	while (!*told)
		__builtin_amdgcn_s_sleep(1);
	*out = 1;
}

__global__ void insist(int value)
{
	printf("given %d\n", value);
	assert(value == 1);
}

__global__ void bystander()
{
}

static int *const nowhere = reinterpret_cast<int *>(0x12345000);

CASE(when_named, past_the_end)
{
	char *last = nullptr;

	/* Whatever lies above the topmost of these is further away than its end. */
	for (int i = 0; i < 2; i++) {
		char *memory;

		OK(hipMalloc(&memory, 4 << 20));
		last = std::max(last, memory);
	}
	printf("%p\n", last);
	for (int i = 0; i < 5; i++)
		bystander<<<1, 1>>>();
	OK(hipDeviceSynchronize());
	store<<<dim3(1, 2), 3>>>(reinterpret_cast<int *>(last + (4 << 20) + 4100));
	GIVES(hipErrorIllegalAddress, hipDeviceSynchronize());
}

CASE(when_named, memory_of_another_device)
{
	int *memory;

	OK(hipMalloc(&memory, 4 << 20));
	OK(hipSetDevice(1));
	store<<<1, 1>>>(memory + 2048);
	GIVES(hipErrorIllegalAddress, hipDeviceSynchronize());
}

CASE(when_named, assertion)
{
	insist<<<1, 1>>>(1);
	insist<<<1, 1>>>(2);
	GIVES(hipErrorAssert, hipDeviceSynchronize());
	GIVES(hipErrorAssert, hipDeviceSynchronize());
}

CASE(when_named, cooperative)
{
	int *out = nowhere;
	void *arguments[] = { &out };

	/* This may see the fault already. */
	(void)hipLaunchCooperativeKernel(store, 1, 1, arguments, 0, nullptr);
	GIVES(hipErrorIllegalAddress, hipDeviceSynchronize());
}

CASE(when_named, cooperative_assertion)
{
	int value = 2;
	void *arguments[] = { &value };

	(void)hipLaunchCooperativeKernel(insist, 2, 1, arguments, 0, nullptr);
	GIVES(hipErrorAssert, hipDeviceSynchronize());
	/* Time enough for a trap to end the process. */
	usleep(100000);
}

/* Each thread is waiting for the kernel, or for what comes behind it, when that faults. */
CASE(when_named, every_wait_ends)
{
	const size_t size = 32 << 20;
	std::vector<char> pageable(size);
	int *told = shared<int>();
	hipStream_t stream, other;
	char *memory, *spare;
	hipEvent_t event;

	OK(hipMalloc(&memory, size));
	OK(hipMalloc(&spare, 1));
	OK(hipStreamCreate(&stream));
	OK(hipEventCreateWithFlags(&event, hipEventBlockingSync));
	store_when_told<<<1, 1, 0, stream>>>(told, nowhere);
	OK(hipStreamAddCallback(
		stream, [](hipStream_t, hipError_t, void *) {}, nullptr, 0));
	OK(hipEventRecord(event, stream));
	OK(hipSetDevice(1));
	OK(hipStreamCreate(&other));
	OK(hipStreamWaitEvent(other, event, 0));
	OK(hipSetDevice(0));

	const std::function<hipError_t()> waits[] = {
		[&] { return hipDeviceSynchronize(); },
		[&] { return hipStreamSynchronize(stream); },
		[&] { return hipStreamSynchronize(other); },
		[&] { return hipEventSynchronize(event); },
		[&] { return hipMemcpy(memory, pageable.data(), size, hipMemcpyHostToDevice); },
		[&] { return hipMemcpy(pageable.data(), memory, size, hipMemcpyDeviceToHost); },
		[&] { return hipMemcpy(told, memory, 4, hipMemcpyDeviceToHost); },
		[&] { return hipFree(spare); },
		[&] {
			hipError_t error = hipSuccess;

			while (!error)
				error = hipLaunchKernel(reinterpret_cast<void *>(bystander), 1, 1,
							nullptr, 0, stream);
			return error;
		},
	};
	std::vector<std::thread> threads;

	for (const auto &wait : waits)
		threads.emplace_back([&] { GIVES(hipErrorIllegalAddress, wait()); });
	usleep(100000);
	__atomic_store_n(told, 1, __ATOMIC_RELEASE);
	for (std::thread &thread : threads)
		thread.join();
	for (const auto &wait : waits)
		EXPECT(wait() != hipSuccess);
	GIVES(hipErrorIllegalAddress, hipDeviceReset());
	GIVES(hipErrorIllegalAddress, hipEventQuery(event));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
