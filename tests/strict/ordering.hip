/*
 * Each case needs one wait or fence of the runtime's that no other test would miss, as mutate.py
 * shows. Expects two GPUs.
 */
#include <chrono>
#include <thread>

#include "../memory/support.h"

static __global__ void store_when_told(volatile int *gate, int *to, int value)
{
	while (!*gate)
		__builtin_amdgcn_s_sleep(10);
	*to = value;
}

static hipStream_t new_stream(unsigned int flags = hipStreamNonBlocking)
{
	hipStream_t stream;

	OK(hipStreamCreateWithFlags(&stream, flags));
	return stream;
}

static int *on_device(size_t count = words)
{
	int *memory;

	OK(hipMalloc(&memory, count * sizeof(int)));
	return memory;
}

/* Stores a value so late that whatever wrongly does not wait for it comes first. */
static int *store_late(hipStream_t stream, int *to = shared<int>(), int value = 1)
{
	volatile int *gate = shared<int>();

	store_when_told<<<1, 1, 0, stream>>>(gate, to, value);
	OK(hipGetLastError());
	std::thread([gate] {
		std::this_thread::sleep_for(std::chrono::milliseconds(100));
		*gate = 1;
	}).detach();
	return to;
}

/* The call returns only after the work of an unrelated stream. */
#define WAITS_FOR_THE_DEVICE(...) \
	do { \
		const volatile int *done = store_late(new_stream()); \
\
		OK(__VA_ARGS__); \
		EXPECT(*done); \
	} while (0)

CASE(on_femur, unregistering_waits_for_the_device)
{
	static int registered[words];

	OK(hipHostRegister(registered, sizeof(registered), 0));
	WAITS_FOR_THE_DEVICE(hipHostUnregister(registered));
}

CASE(on_femur, unloading_a_module_waits_for_the_device)
{
	hipModule_t module;
	hipFunction_t function;

	OK(hipModuleLoad(&module, "tests/module/module.co"));
	OK(hipModuleGetFunction(&function, module, "add"));
	WAITS_FOR_THE_DEVICE(hipModuleUnload(module));
}

CASE(on_femur, a_blocking_free_of_pool_memory_waits_for_the_device)
{
	void *memory;

	OK(hipMallocAsync(&memory, page, nullptr));
	WAITS_FOR_THE_DEVICE(hipFree(memory));
}

CASE(on_femur, a_blocking_free_of_a_graphs_memory_waits_for_the_device)
{
	hipStream_t stream = new_stream();
	hipGraphExec_t exec;
	hipGraph_t graph;
	void *memory;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipMallocAsync(&memory, page, stream));
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	OK(hipGraphLaunch(exec, stream));
	WAITS_FOR_THE_DEVICE(hipFree(memory));
}

CASE(when_named, close_a_handle)
{
	partner parent;
	void *memory;

	OK(hipIpcOpenMemHandle(&memory, parent.receive<hipIpcMemHandle_t>(),
			       hipIpcMemLazyEnablePeerAccess));
	WAITS_FOR_THE_DEVICE(hipIpcCloseMemHandle(memory));
}

CASE(on_femur, closing_another_process_s_memory_waits_for_the_device)
{
	partner child("close_a_handle");
	hipIpcMemHandle_t handle;

	OK(hipIpcGetMemHandle(&handle, on_device()));
	child.send(handle);
}

#if HIP_VERSION_MAJOR >= 6
CASE(on_femur, unmapping_waits_for_the_device)
{
	const hipMemAccessDesc access = access_for(0);
	hipMemGenericAllocationHandle_t handle;
	hipMemAllocationProp properties = {};
	void *range;

	properties.type = hipMemAllocationTypePinned;
	properties.location = access.location;
	OK(hipMemCreate(&handle, 2 * mebibyte, &properties, 0));
	OK(hipMemAddressReserve(&range, 2 * mebibyte, 0, nullptr, 0));
	OK(hipMemMap(range, 2 * mebibyte, 0, handle, 0));
	OK(hipMemSetAccess(range, 2 * mebibyte, &access, 1));
	WAITS_FOR_THE_DEVICE(hipMemUnmap(range, 2 * mebibyte));
}
#endif

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
