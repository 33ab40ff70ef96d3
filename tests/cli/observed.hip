/* Known amounts of work for femur trace, and known mistakes for FEMUR_LOG. */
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
