/*
 * Launches a kernel in each situation that calls for another packet or fence. A launch has its
 * step's number for a first argument, and stdout says what each number stands for.
 */
#include <hip/hip_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) check(call, #call)
#define FIRST_STEP 0x5e9000000000u
#define LARGE (4 << 20)

/* NOLINTNEXTLINE(readability-redundant-declaration): AMD's header for it is C++. */
hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
				    uint32_t, size_t, hipStream_t, void **, void **, hipEvent_t,
				    hipEvent_t, uint32_t);

static uint64_t step = FIRST_STEP;
static float *out;
static char small = 3, large[96] = "a structure that is passed by value";
static short last = 5;
static void *arguments[] = { &step, &out, &small, large, &last };

/* The kernel that needs the most, of those that the GPU can run. */
static const char *demanding;
static hipModule_t modules[2];
static float *on_device[2], *pinned;
static hipStream_t streams[3];

static void check(hipError_t error, const char *call)
{
	if (error == hipSuccess)
		return;
	fprintf(stderr, "%s from %s\n", hipGetErrorName(error), call);
	_Exit(EXIT_FAILURE);
}

static hipFunction_t begin(const char *kernel, const char *name)
{
	hipFunction_t function;
	int device;

	OK(hipGetDevice(&device));
	OK(hipModuleGetFunction(&function, modules[device], kernel));
	printf("%lx %s %s %p\n", ++step, name, kernel, (void *)out);
	return function;
}

static void launch(const char *name, hipStream_t stream)
{
	OK(hipModuleLaunchKernel(begin("plain", name), 7, 1, 1, 64, 1, 1, 0, stream, arguments,
				 NULL));
}

static void settle(void)
{
	for (int device = 1; device >= 0; device--) {
		OK(hipSetDevice(device));
		OK(hipDeviceSynchronize());
	}
	out = on_device[0];
	/* Whatever a runtime does for its first kernel after a wait is done for this one. */
	launch("after-a-wait", streams[0]);
}

static void shapes(void)
{
	OK(hipModuleLaunchKernel(begin("plain", "three-dimensions"), 5, 3, 2, 8, 4, 2, 1000,
				 streams[0], arguments, NULL));
	OK(hipModuleLaunchKernel(begin(demanding, "with-services"), 2, 2, 1, 32, 2, 1, 0,
				 streams[0], arguments, NULL));
	launch("on-the-null-stream", NULL);
#if HIP_VERSION_MAJOR >= 6
	int cooperative;

	settle();
	OK(hipExtModuleLaunchKernel(begin("plain", "partial-blocks"), 100, 9, 1, 64, 2, 1, 0,
				    streams[0], arguments, NULL, NULL, NULL, 0));
	OK(hipExtModuleLaunchKernel(begin("plain", "in-any-order"), 64, 1, 1, 64, 1, 1, 0,
				    streams[0], arguments, NULL, NULL, NULL, 1));
	OK(hipDeviceGetAttribute(&cooperative, hipDeviceAttributeCooperativeLaunch, 0));
	if (cooperative)
		OK(hipModuleLaunchCooperativeKernel(begin(demanding, "cooperative"), 2, 1, 1, 64, 1,
						    1, 0, streams[0], arguments));
#endif
}

static void around_copy(const char *before, const char *after, void *to, const void *from)
{
	settle();
	launch(before, streams[0]);
	OK(hipMemcpyAsync(to, from, LARGE, hipMemcpyDefault, streams[0]));
	launch(after, streams[0]);
}

static void around_event(const char *before, const char *after, int device, hipStream_t other)
{
	hipEvent_t event;

	settle();
	OK(hipEventCreate(&event));
	launch(before, streams[0]);
	OK(hipEventRecord(event, streams[0]));
	OK(hipSetDevice(device));
	OK(hipStreamWaitEvent(other, event, 0));
	out = on_device[device];
	launch(after, other);
}

static void do_nothing(hipStream_t stream, hipError_t error, void *data)
{
}

static void fences(void)
{
	void *pageable = calloc(1, LARGE);

	settle();
	launch("between-kernels", streams[0]);
	launch("before-a-wait", streams[0]);
	around_copy("before-an-upload", "after-an-upload", out, pinned);
	around_copy("before-a-download", "after-a-download", pinned, out);
	around_copy("before-a-pageable-upload", "after-a-pageable-upload", out, pageable);
	around_copy("before-a-pageable-download", "after-a-pageable-download", pageable, out);
	around_copy("before-a-copy-to-a-peer", "after-a-copy-to-a-peer", on_device[1], out);
	around_copy("before-a-copy-from-a-peer", "after-a-copy-from-a-peer", out, on_device[1]);
	around_event("before-another-stream", "after-another-stream", 0, streams[2]);
	around_event("before-another-device", "after-another-device", 1, streams[1]);

	settle();
	launch("before-a-callback", streams[0]);
	OK(hipStreamAddCallback(streams[0], do_nothing, NULL, 0));
	launch("after-a-callback", streams[0]);

	settle();
	out = pinned;
	launch("with-host-memory", streams[0]);
	launch("again-with-host-memory", streams[0]);
	settle();
	free(pageable);
}

static void graph(void)
{
#if HIP_VERSION_MAJOR >= 6
	hipGraphExec_t exec;
	hipGraph_t graph;

	OK(hipStreamBeginCapture(streams[0], hipStreamCaptureModeGlobal));
	launch("first-in-a-graph", streams[0]);
	launch("inside-a-graph", streams[0]);
	launch("last-in-a-graph", streams[0]);
	OK(hipStreamEndCapture(streams[0], &graph));
	OK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	OK(hipGraphLaunch(exec, streams[0]));
#endif
}

int main(int count, char **words)
{
	demanding = words[2];
	for (int device = 1; device >= 0; device--) {
		OK(hipSetDevice(device));
		OK(hipModuleLoad(&modules[device], words[1]));
		OK(hipMalloc((void **)&on_device[device], LARGE));
		OK(hipStreamCreate(&streams[device]));
	}
	OK(hipStreamCreate(&streams[2]));
	OK(hipHostMalloc((void **)&pinned, LARGE, 0));
	out = on_device[0];
	launch("first", streams[0]);
	shapes();
	fences();
	graph();
	OK(hipDeviceSynchronize());
	/* AMD's 7.2 can corrupt the heap as it exits. */
	_Exit(fflush(stdout));
}
