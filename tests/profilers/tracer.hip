/*
 * A tracer on the interface that roctracer uses, and a program that uses every family of the API.
 * It prints each call with its arguments, and the kinds of work that the call gave the GPU.
 */
#include <atomic>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <unistd.h>

#include "../hip/harness.h"

/* AMD's header prints arguments through these. Addresses differ from run to run. */
namespace roctracer::hip_support::detail
{
template <typename T> void operator<<(std::ostream &out, const T &value)
{
	if constexpr (std::is_same_v<T, dim3>)
		out.operator<<(value.x).put('x').operator<<(value.y).put('x').operator<<(value.z);
	else if constexpr (std::is_pointer_v<T>)
		std::operator<<(out, value ? "address" : "NULL");
	else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>)
		out.operator<<(static_cast<double>(value));
	else
		std::operator<<(out, "{}");
}
} // namespace roctracer::hip_support::detail

#if __has_include(<hip/amd_detail/hip_api_trace.hpp>)
#define HIP_PROF_HIP_API_STRING 1
#include <hip/amd_detail/hip_prof_str.h>

#include <hsa/hsa.h>

struct traced_call {
	hip_api_data_t data;
	uint64_t for_tracer[2];
	void (*enter)(hip_api_id_t, traced_call *), (*exit)(hip_api_id_t, traced_call *);
};

struct activity {
	uint32_t domain, command, operation;
	uint64_t correlation, begin_ns, end_ns;
	int driver_node;
	uint64_t queue;
	union {
		size_t bytes;
		const char *kernel;
	};
};

struct call {
	std::string text;
	uint64_t begin_ns;
	bool ended;
	std::multiset<std::string> work;
};

static std::mutex lock;
static std::map<uint64_t, call> calls;
static uint64_t latest_end_ns;
static bool leaves_inside_a_call;

#define FIND(type, name) find<type>(#name)

template <typename T> T *find(const char *name)
{
	return reinterpret_cast<T *>(dlsym(RTLD_DEFAULT, name));
}

static void attach(int (*tracer)(uint32_t, uint32_t, void *))
{
	FIND(void(decltype(tracer)), hipRegisterTracerCallback)(tracer);
}

/* roctracer takes its own times from this clock. */
static uint64_t now_ns()
{
	const auto get = find<decltype(hsa_system_get_info)>("hsa_system_get_info");
	uint64_t ticks = 0, frequency = 1;

	get(HSA_SYSTEM_INFO_TIMESTAMP, &ticks);
	get(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency);
	return ticks * (1000000000 / frequency);
}

/* What a pointer points to is mostly a result, and is not shown. */
static void on_enter(hip_api_id_t id, traced_call *traced)
{
	const std::lock_guard<std::mutex> guard(lock);
	hip_api_data_t *data = &traced->data;
	char *text = const_cast<char *>(hipApiString(id, data));

	calls[data->correlation_id] = { text, now_ns() };
	free(text);
	if (leaves_inside_a_call)
		attach(nullptr);
}

static void on_exit(hip_api_id_t, traced_call *traced)
{
	const std::lock_guard<std::mutex> guard(lock);

	calls[traced->data.correlation_id].ended = true;
}

static void on_work(uint32_t operation, const activity &work)
{
	const std::lock_guard<std::mutex> guard(lock);
	const auto found = calls.find(work.correlation);
	const uint64_t slack_ns = 5000000;
	std::string text = FIND(const char *(unsigned), hipGetCmdName)(work.command);

	if (found == calls.end())
		return;
	EQUAL(work.operation, operation);
	if (operation == 2)
		text = "barrier";
	else if (operation == 0 && work.command != 0x1207)
		text = std::string("kernel ") + work.kernel;
	else
		text += " of " + std::to_string(work.bytes);
	found->second.work.insert(text + " on node " + std::to_string(work.driver_node));
	EXPECT(work.begin_ns + slack_ns > found->second.begin_ns && work.begin_ns <= work.end_ns);
	latest_end_ns = std::max(latest_end_ns, work.end_ns - slack_ns);
}

static int tracer(uint32_t domain, uint32_t operation, void *data)
{
	static std::atomic<uint64_t> last_correlation;
	auto *traced = static_cast<traced_call *>(data);

	if (data && domain == 3) {
		*traced = { { ++last_correlation }, {}, on_enter, on_exit };
	} else if (reinterpret_cast<uintptr_t>(data) > 1) {
		/* With 1, AMD's runtime only says that a record will follow. */
		EQUAL(domain, 2);
		on_work(operation, *static_cast<activity *>(data));
	}
	return 0;
}

__device__ int variable[4];

extern "C" __global__ void first(int *values)
{
	values[threadIdx.x] += variable[0];
}

extern "C" __global__ void second(int *values)
{
	values[threadIdx.x] *= 2;
}

static hipGraphExec_t capture_three_kernels(hipStream_t stream, int *values)
{
	hipGraphExec_t exec;
	hipGraph_t graph;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	first<<<1, 64, 0, stream>>>(values);
	second<<<1, 64, 0, stream>>>(values);
	first<<<1, 64, 0, stream>>>(values);
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
	OK(hipGraphDestroy(graph));
	return exec;
}

static void use_devices_and_contexts()
{
	hipDeviceProp_t properties;
	hipCtx_t context;
	size_t size;
	int number;

	OK(hipGetDeviceCount(&number));
	OK(hipSetDevice(0));
	OK(hipGetDeviceProperties(&properties, 1));
	OK(hipDeviceGetAttribute(&number, hipDeviceAttributeWarpSize, 1));
	OK(hipDeviceGetLimit(&size, hipLimitStackSize));
	OK(hipDeviceCanAccessPeer(&number, 0, 1));
	OK(hipCtxGetCurrent(&context));
	GIVES(hipErrorInvalidDevice, hipSetDevice(9));
	GIVES(hipErrorInvalidDevice, hipGetLastError());
}

static void use_memory(hipStream_t stream, int *values)
{
	const size_t size = 1 << 20;
	std::vector<char> pageable(size);
	hipPointerAttribute_t attributes;
	void *pinned, *managed, *pooled, *other;
	hipMemPool_t pool;

	OK(hipHostMalloc(&pinned, size, hipHostMallocPortable));
	OK(hipMallocManaged(&managed, 4096));
	OK(hipMemAdvise(managed, 4096, hipMemAdviseSetReadMostly, 0));
	OK(hipMalloc(&other, size));
	OK(hipPointerGetAttributes(&attributes, other));
	OK(hipMemsetAsync(values, 7, 4096, stream));
	OK(hipMemcpyAsync(other, pinned, size, hipMemcpyHostToDevice, stream));
	OK(hipMemcpyAsync(pinned, other, size / 2, hipMemcpyDeviceToHost, stream));
	OK(hipMemcpyAsync(other, values, 2048, hipMemcpyDeviceToDevice, stream));
	OK(hipMemcpy2DAsync(other, 512, values, 256, 128, 4, hipMemcpyDeviceToDevice, stream));
	OK(hipStreamSynchronize(stream));
	OK(hipMemcpy(other, pageable.data(), size, hipMemcpyHostToDevice));
	OK(hipMemcpy(pageable.data(), other, size, hipMemcpyDeviceToHost));
	OK(hipMemcpyToSymbol(HIP_SYMBOL(variable), pageable.data(), 8, 4));
	OK(hipDeviceGetDefaultMemPool(&pool, 0));
	OK(hipMallocAsync(&pooled, 1000, stream));
	OK(hipFreeAsync(pooled, stream));
	OK(hipFree(other));
	OK(hipFree(managed));
	OK(hipHostFree(pinned));
}

static void use_kernels_and_textures(hipStream_t stream, int *values)
{
	const hipChannelFormatDesc format = hipCreateChannelDesc<int>();
	hipResourceDesc resource = {};
	hipTextureDesc sampling = {};
	hipTextureObject_t texture;
	hipFuncAttributes attributes;
	hipFunction_t function;
	void *arguments[] = { &values };
	int blocks;

	first<<<dim3(2, 3), 64, 128, stream>>>(values);
	OK(hipFuncGetAttributes(&attributes, (const void *)second));
	OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, second, 64, 0));
	OK(hipGetFuncBySymbol(&function, (const void *)second));
	OK(hipModuleLaunchKernel(function, 1, 2, 3, 64, 1, 1, 0, stream, arguments, nullptr));
	EXPECT(!strcmp(hipKernelNameRef(function), "second"));
	EXPECT(!strcmp(hipKernelNameRefByPtr((const void *)first, stream), "first"));
	resource.resType = hipResourceTypeLinear;
	resource.res.linear = { values, format, 4096 };
	OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
	OK(hipDestroyTextureObject(texture));
}

/* AMD's runtime hands over the last records from a thread of its own. */
static void finish()
{
	OK(hipDeviceSynchronize());
	usleep(200000);
	attach(nullptr);
	EXPECT(latest_end_ns < now_ns());
}

CASE(when_named, every_family)
{
	hipStream_t stream;
	hipEvent_t event;
	int *values;

	OK(hipInit(0));
	attach(tracer);
	use_devices_and_contexts();
	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	OK(hipEventCreateWithFlags(&event, hipEventBlockingSync));
	OK(hipMalloc(&values, 4096));
	use_memory(stream, values);
	use_kernels_and_textures(stream, values);
	OK(hipEventRecord(event, stream));
	OK(hipEventSynchronize(event));

	hipGraphExec_t exec = capture_three_kernels(stream, values);

	OK(hipGraphLaunch(exec, stream));
	OK(hipStreamSynchronize(stream));
	OK(hipGraphExecDestroy(exec));
	finish();
	for (const auto &[correlation, call] : calls) {
		EXPECT(call.ended);
		printf("%s\n", call.text.c_str());
		for (const std::string &work : call.work)
			printf("%s: %s\n", call.text.substr(0, call.text.find('(')).c_str(),
			       work.c_str());
	}
}

/* PyTorch's profiler watches a few steps in the middle of a run. */
CASE(on_femur, a_tracer_that_comes_and_goes_sees_the_kernels_of_an_older_graph)
{
	int *values = shared<int>(64);
	hipStream_t stream;

	OK(hipStreamCreate(&stream));

	hipGraphExec_t exec = capture_three_kernels(stream, values);

	for (int round = 0; round < 2; round++) {
		calls.clear();
		OK(hipGraphLaunch(exec, stream));
		attach(tracer);
		OK(hipGraphLaunch(exec, stream));
		finish();
		OK(hipGraphLaunch(exec, stream));
		EQUAL(calls.size(), 2);
		EQUAL(calls.begin()->second.work.size(), 3);
	}
}

CASE(on_femur, a_wait_for_an_event_is_a_barrier)
{
	hipStream_t streams[2];
	hipEvent_t event;

	for (hipStream_t &stream : streams)
		OK(hipStreamCreate(&stream));
	OK(hipEventCreate(&event));
	OK(hipLaunchHostFunc(
		streams[0], [](void *) { usleep(300000); }, nullptr));
	OK(hipEventRecord(event, streams[0]));
	calls.clear();
	attach(tracer);
	OK(hipStreamWaitEvent(streams[1], event, 0));
	finish();
	EQUAL(calls.begin()->second.work.count("barrier on node 1"), 1);
}

CASE(on_femur, a_tracer_that_leaves_during_a_call_still_sees_its_end)
{
	calls.clear();
	leaves_inside_a_call = true;
	attach(tracer);
	OK(hipDeviceSynchronize());
	OK(hipDeviceSynchronize());
	leaves_inside_a_call = false;
	EXPECT(calls.size() == 1 && calls.begin()->second.ended);
}
#endif

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
