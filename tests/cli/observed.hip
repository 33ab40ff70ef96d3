/* Known amounts of work for femur trace, and known mistakes for FEMUR_LOG. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "../hip/harness.h"

template <typename T> __global__ void scale(T *values, T factor)
{
	values[threadIdx.x] *= factor;
}

/* The test writes other bytes over this name. */
extern "C" __global__ void replace_this_name()
{
}

__global__ void await(volatile int *gate)
{
	while (!*gate)
		__builtin_amdgcn_s_sleep(1);
}

static void launch_on_a_new_stream(int *values, int count)
{
	hipStream_t stream;

	OK(hipStreamCreate(&stream));
	while (count--)
		scale<<<dim3(3, 2), 64, 128, stream>>>(values, 1);
	OK(hipStreamSynchronize(stream));
}

CASE(on_femur, work)
{
	static int pageable[1 << 16];
	int *values, *pinned = shared<int>(1 << 16);
	hipGraphExec_t exec;
	hipStream_t stream;
	hipGraph_t graph;

	OK(hipMalloc(&values, sizeof(pageable)));
	OK(hipMemcpy(values, pageable, sizeof(pageable), hipMemcpyHostToDevice));
	OK(hipMemcpy(pinned, values, sizeof(pageable), hipMemcpyDeviceToHost));
	OK(hipMemcpy(pinned, values, 0, hipMemcpyDeviceToHost));
	GIVES(hipErrorInvalidValue, hipMalloc(nullptr, 1));

	std::thread(launch_on_a_new_stream, values, 700).join();
	launch_on_a_new_stream(values, 300);

	OK(hipStreamCreate(&stream));
	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipMemsetAsync(values, 0, 256, stream));
	scale<<<1, 64, 0, stream>>>((float *)values, 2.0f);
	OK(hipMemcpyAsync(values + 64, values, 256, hipMemcpyDeviceToDevice, stream));
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	for (int i = 0; i < 5; i++)
		OK(hipGraphLaunch(exec, stream));
	OK(hipLaunchCooperativeKernel((const void *)replace_this_name, 1, 1, (void **)&values, 0,
				      stream));

	/* Neither waits for its last kernel, and the child must not write its parent's. */
	replace_this_name<<<1, 1>>>();
	if (!fork())
		exit(0);
	wait(nullptr);
}

CASE(when_named, a_kernel_of_50_ms_and_then_a_crash)
{
	int *gate = shared<int>();

	await<<<1, 1>>>(gate);
	usleep(50000);
	*gate = 1;
	OK(hipDeviceSynchronize());
	raise(SIGKILL);
}

CASE(when_named, a_kernel_without_end)
{
	await<<<1, 1>>>(shared<int>());
}

CASE(when_named, wastes)
{
	static int pageable[64];
	int *values, *kept[20], *pinned = shared<int>(64);

	for (int *&each : kept)
		OK(hipMalloc(&each, 1000));
	for (int i = 0; i < 20; i++) {
		OK(hipMalloc(&values, 5000)); /* allocates again */
		OK(hipMemcpy(values, pinned, 256, hipMemcpyHostToDevice));
		OK(hipMemcpy(values, pageable, 256, hipMemcpyHostToDevice)); /* copies pageable */
		scale<<<1, 64>>>(values, 1);
		OK(hipStreamSynchronize(nullptr)); /* waits for one */
		scale<<<1, 64>>>(values, 1);
		scale<<<1, 64>>>(values, 1);
		OK(hipDeviceSynchronize());
		OK(hipFree(values));
	}
}

/* Two kernels overlap for 100 ms, then the GPU rests for 300 ms. */
CASE(when_named, busy_for_a_quarter)
{
	int *gate = shared<int>();
	hipStream_t stream;

	for (int i = 0; i < 2; i++) {
		OK(hipStreamCreate(&stream));
		await<<<1, 1, 0, stream>>>(gate);
	}
	usleep(100000);
	*gate = 1;
	OK(hipDeviceSynchronize());
	usleep(300000);
	await<<<1, 1>>>(gate);
}

template <typename T> T *roctx(const char *name)
{
	return reinterpret_cast<T *>(dlsym(dlopen("libroctx64.so.4", RTLD_NOW), name));
}

CASE(when_named, ranges)
{
	const uint64_t id = roctx<uint64_t(const char *)>("roctxRangeStartA")("whole \"run\"");

	EQUAL(roctx<int(const char *)>("roctxRangePushA")("outer"), 0);
	EQUAL(roctx<int(const char *)>("roctxRangePushA")("inner"), 1);
	roctx<void(const char *)>("roctxMarkA")("here");
	for (int depth = 1; depth >= -1; depth--)
		EQUAL(roctx<int()>("roctxRangePop")(), depth);
	std::thread(roctx<void(uint64_t)>("roctxRangeStop"), id).join();
}

CASE(when_named, calls_until_standard_input_ends)
{
	int device;

	for (int i = 0; i < 100000; i++)
		OK(hipGetDevice(&device));
	EQUAL(getchar(), EOF);
}

CASE(when_named, mistakes)
{
	hipGraphNode_t node;
	hipModule_t module;
	hipGraph_t graph;
	unsigned flags;
	hipEvent_t event;

	GIVES(hipErrorInvalidValue, hipMalloc(nullptr, 16));
	GIVES(hipErrorInvalidValue, hipGetLastError());
	GIVES(hipErrorInvalidDevice, hipSetDevice(-7));
	OK(hipEventCreate(&event));
	OK(hipEventDestroy(event));
	EXPECT(hipEventRecord(event, nullptr));
	GIVES(hipErrorFileNotFound, hipModuleLoad(&module, "/no/100%s"));
	GIVES(hipErrorInvalidValue, hipHostGetFlags(&flags, &module));
	OK(hipGraphCreate(&graph, 0));
	OK(hipGraphAddEmptyNode(&node, graph, nullptr, 0));
	GIVES(hipErrorInvalidValue, hipGraphEventWaitNodeGetEvent(node, &event));
	replace_this_name<<<dim3(2, 3), 5000>>>();
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
