/* Prints "fact<TAB>answer" for all that a runtime says of its devices. Expects two GPUs. */
#include <cstdio>
#include <cstring>
#include <string>
#include <type_traits>

#include <dlfcn.h>
#include <hip/hip_runtime.h>

#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#pragma clang diagnostic ignored "-Wunused-result"
#pragma clang diagnostic ignored "-Wunused-value"

template <typename T> static std::string text(const T &value)
{
	if constexpr (std::is_same_v<T, hipError_t>)
		return hipGetErrorName(value);
	else if constexpr (std::is_convertible_v<T, const char *>)
		return value;
	else if constexpr (std::is_pointer_v<T>)
		return value ? "set" : "null";
	else if constexpr (std::is_array_v<T>) {
		std::string all;

		for (const auto &element : value)
			all += text(element) + " ";
		return all;
	} else if constexpr (std::is_class_v<T>)
		return text(reinterpret_cast<const unsigned char(&)[sizeof(T)]>(value));
	else
		return std::to_string(value);
}

static void show(const std::string &fact, const std::string &answer)
{
	printf("%s\t%s\n", fact.c_str(), answer.c_str());
}

#define CALL(...) show(#__VA_ARGS__, text(__VA_ARGS__))
/* What the call leaves in `result`, or else its error. */
#define RESULT(result, ...) \
	do { \
		hipError_t error = __VA_ARGS__; \
\
		show(#__VA_ARGS__, error ? text(error) : text(result)); \
	} while (0)

static int number, other;
static unsigned int bits, more_bits;
static size_t size;
static char buffer[256];

__device__ int variable[4];

__global__ void __launch_bounds__(128) bounded(int *)
{
}

static void properties(int device)
{
	hipDeviceProp_t p;

	hipGetDeviceProperties(&p, device);
#define FIELD(name) show("property " #name " " + text(device), text(p.name));
#include "properties.inc"
	for (int attribute = 0; attribute < 10030; attribute += attribute == 99 ? 9901 : 1) {
		long long wide = 0;
		hipError_t error = hipDeviceGetAttribute((int *)&wide,
							 (hipDeviceAttribute_t)attribute, device);
		bool pointer = attribute == hipDeviceAttributeHdpMemFlushCntl ||
			       attribute == hipDeviceAttributeHdpRegFlushCntl;
		std::string name = text(attribute);

#define ATTRIBUTE(word) \
	if (attribute == hipDeviceAttribute##word) \
		name = #word;
#include "attributes.inc"
		show("attribute " + name + " " + text(device), error	 ? text(error)
							       : pointer ? text((void *)wide)
									 : text(wide));
	}
}

static void devices()
{
	hipDeviceProp_t wanted = {};
	hipUUID uuid;

	CALL(hipInit(0));
	CALL(hipInit(1));
	RESULT(number, hipRuntimeGetVersion(&number));
	RESULT(number, hipDriverGetVersion(&number));
	CALL(hipRuntimeGetVersion(nullptr));
	RESULT(number, hipGetDeviceCount(&number));
	CALL(hipGetDeviceCount(nullptr));
	CALL(hipGetDevice(nullptr));
	CALL(hipSetDevice(-1));
	CALL(hipSetDevice(2));
	RESULT(number, (hipSetDevice(1), hipGetDevice(&number)));
	CALL(hipSetDevice(0));
	RESULT(number, hipDeviceGet(&number, 1));
	CALL(hipDeviceGet(&number, 2));
	CALL(hipDeviceGet(nullptr, 0));
	CALL(hipGetDeviceProperties(nullptr, 0));
	CALL(hipGetDeviceProperties(&wanted, 2));
	CALL(hipDeviceGetAttribute(nullptr, hipDeviceAttributeWarpSize, 0));
	CALL(hipDeviceGetAttribute(&number, hipDeviceAttributeWarpSize, 2));
	RESULT(buffer, hipDeviceGetName(buffer, 256, 1));
	RESULT(buffer, hipDeviceGetName(buffer, 4, 1));
	CALL(hipDeviceGetName(buffer, 0, 0));
	CALL(hipDeviceGetName(buffer, 256, 2));
	RESULT(uuid, hipDeviceGetUuid(&uuid, 1));
	CALL(hipDeviceGetUuid(nullptr, 0));
	RESULT(size, hipDeviceTotalMem(&size, 1));
	CALL(hipDeviceTotalMem(&size, 2));
	RESULT(number * 100 + other, hipDeviceComputeCapability(&number, &other, 0));
	CALL(hipDeviceComputeCapability(nullptr, &other, 0));
	CALL(hipDeviceGetPCIBusId(buffer, 12, 1));
	CALL(hipDeviceGetPCIBusId(nullptr, 13, 1));
	CALL(hipDeviceGetPCIBusId(buffer, 13, 2));
	RESULT(buffer, hipDeviceGetPCIBusId(buffer, 13, 1));
	RESULT(number, hipDeviceGetByPCIBusId(&number, buffer));
	RESULT(number, hipDeviceGetByPCIBusId(&number, buffer + strlen("0000:")));
	CALL(hipDeviceGetByPCIBusId(&number, "ffff:ff:1f.7"));
	CALL(hipDeviceGetByPCIBusId(&number, nullptr));
	wanted.major = 9;
	RESULT(number, hipChooseDevice(&number, &wanted));
	CALL(hipChooseDevice(nullptr, &wanted));
	RESULT(number * 100 + other, hipDeviceGetStreamPriorityRange(&number, &other));
#if HIP_VERSION_MAJOR >= 6
	int list[] = { 1, 0, 2 };

	CALL(hipSetValidDevices(list, 0));
	CALL(hipSetValidDevices(nullptr, 1));
	CALL(hipSetValidDevices(list, 3));
	CALL(hipSetValidDevices(list + 1, 2));
#endif
#if HIP_VERSION_MAJOR >= 7
	hipChannelFormatDesc format = hipCreateChannelDesc<float2>(), empty = {};

	RESULT(size, hipDeviceGetTexture1DLinearMaxWidth(&size, &format, 0));
	CALL(hipDeviceGetTexture1DLinearMaxWidth(&size, &empty, 0));
#endif
}

static void settings()
{
	hipFuncCache_t cache;
	hipSharedMemConfig banks;

	for (int limit : { 0, 1, 2, 3, 0x1000, 0x1001, 0x1002, 0x1003 }) {
		hipError_t error = hipDeviceGetLimit(&size, (hipLimit_t)limit);

		show("hipDeviceGetLimit " + text(limit), error ? text(error) : text(size));
	}
	CALL(hipDeviceGetLimit(nullptr, hipLimitMallocHeapSize));
#if HIP_VERSION_MAJOR >= 6
	RESULT(size,
	       (hipDeviceSetLimit(hipLimitStackSize, 2001), hipDeviceGetLimit(&size, hipLimitStackSize)));
	CALL(hipDeviceSetLimit(hipLimitStackSize, 131004));
	CALL(hipDeviceSetLimit(hipLimitStackSize, 131005));
	CALL(hipDeviceSetLimit(hipLimitStackSize, 1024));
	CALL(hipDeviceSetLimit(hipLimitMallocHeapSize, 1 << 24));
	CALL(hipDeviceSetLimit(hipLimitMallocHeapSize, 1ull << 50));
	CALL(hipDeviceSetLimit(hipLimitPrintfFifoSize, 1));
	CALL(hipDeviceSetLimit(hipLimitRange, 1));
#endif
	RESULT(cache, hipDeviceGetCacheConfig(&cache));
	CALL(hipDeviceGetCacheConfig(nullptr));
	CALL(hipDeviceSetCacheConfig(hipFuncCachePreferL1));
	RESULT(banks, hipDeviceGetSharedMemConfig(&banks));
	CALL(hipDeviceSetSharedMemConfig(hipSharedMemBankSizeEightByte));
	CALL(hipDeviceSetSharedMemConfig((hipSharedMemConfig)3));
	for (unsigned int flags : { 1, 2, 3, 4, 5, 8, 9, 0x10, 0x16, 0x20, 0 }) {
		hipError_t error = hipSetDeviceFlags(flags);

		hipGetDeviceFlags(&bits);
		show("hipSetDeviceFlags " + text(flags), error ? text(error) : text(bits));
	}
	CALL(hipGetDeviceFlags(nullptr));
}

static void peers()
{
	RESULT(number, hipDeviceCanAccessPeer(&number, 0, 1));
	RESULT(number, hipDeviceCanAccessPeer(&number, 1, 1));
	CALL(hipDeviceCanAccessPeer(&number, 0, 2));
	CALL(hipDeviceCanAccessPeer(nullptr, 0, 1));
	RESULT(number, hipDeviceGetP2PAttribute(&number, hipDevP2PAttrPerformanceRank, 0, 1));
	RESULT(number, hipDeviceGetP2PAttribute(&number, hipDevP2PAttrAccessSupported, 0, 1));
	RESULT(number, hipDeviceGetP2PAttribute(&number, hipDevP2PAttrNativeAtomicSupported, 0, 1));
	RESULT(number, hipDeviceGetP2PAttribute(&number, hipDevP2PAttrHipArrayAccessSupported, 0, 1));
	CALL(hipDeviceGetP2PAttribute(&number, hipDevP2PAttrAccessSupported, 1, 1));
	RESULT(bits * 100 + more_bits, hipExtGetLinkTypeAndHopCount(0, 1, &bits, &more_bits));
	CALL(hipExtGetLinkTypeAndHopCount(0, 0, &bits, &more_bits));
	CALL(hipExtGetLinkTypeAndHopCount(0, 2, &bits, &more_bits));
	CALL(hipDeviceEnablePeerAccess(0, 0));
	CALL(hipDeviceEnablePeerAccess(1, 1));
	CALL(hipDeviceEnablePeerAccess(1, 0));
	CALL((hipDeviceEnablePeerAccess(1, 0)));
	CALL(hipDeviceDisablePeerAccess(1));
	CALL((hipDeviceDisablePeerAccess(1)));
}

static void contexts()
{
	hipCtx_t first, second, popped;

	CALL(hipCtxPopCurrent(&popped));
	CALL(hipCtxCreate(&first, 0, 2));
	CALL(hipCtxCreate(&first, 0, 0));
	CALL(hipDevicePrimaryCtxRetain(&second, 1));
	RESULT(number, (hipCtxPushCurrent(second), hipCtxGetDevice(&number)));
	RESULT(popped == second, hipCtxGetCurrent(&popped));
	RESULT(popped == second, (hipCtxPopCurrent(&popped)));
	RESULT(number, (hipCtxSetCurrent(first), hipGetDevice(&number)));
	CALL(hipCtxPushCurrent(nullptr));
	CALL(hipCtxDestroy(first));
	CALL(hipCtxDestroy(nullptr));
	RESULT(bits, hipDevicePrimaryCtxGetState(0, &bits, &number));
	CALL(hipDevicePrimaryCtxGetState(2, &bits, &number));
	CALL(hipDevicePrimaryCtxSetFlags(0, 0));
	CALL(hipDevicePrimaryCtxRetain(nullptr, 0));
	CALL(hipDevicePrimaryCtxRelease(1));
	CALL(hipDevicePrimaryCtxRelease(2));
	CALL(hipDevicePrimaryCtxReset(1));
}

static void errors()
{
	for (int code = 0; code < 1100; code++) {
		const char *name = hipGetErrorName((hipError_t)code);

		show("error " + text(code),
		     name + (": " + text(hipGetErrorString((hipError_t)code))));
	}
	CALL((hipSetDevice(9), hipPeekAtLastError(), hipGetLastError()));
	CALL((hipSetDevice(9), hipGetLastError(), hipGetLastError()));
	CALL((hipSetDevice(9), hipSetDevice(0), hipGetLastError()));
#if HIP_VERSION_MAJOR >= 6
	const char *words;
	void *function;

	CALL((hipSetDevice(9), hipExtGetLastError()));
	CALL((hipSetDevice(9), hipSetDevice(0), hipExtGetLastError()));
	RESULT(words, hipDrvGetErrorString(hipErrorNotReady, &words));
	CALL(hipDrvGetErrorName((hipError_t)1000, &words));
	RESULT(function == dlsym(RTLD_DEFAULT, "hipMalloc"),
	       hipGetProcAddress("hipMalloc", &function, 600, 0, nullptr));
	RESULT(function == dlsym(RTLD_DEFAULT, "hipGetDevicePropertiesR0600"),
	       hipGetProcAddress("hipGetDeviceProperties", &function, 600, 0, nullptr));
	CALL(hipGetProcAddress("hipNothing", &function, 600, 0, nullptr));
#endif
#if HIP_VERSION_MAJOR >= 7
	RESULT(function == dlsym(RTLD_DEFAULT, "hipMemcpy_spt"),
	       hipGetDriverEntryPoint("hipMemcpy", &function, hipEnablePerThreadDefaultStream, nullptr));
	CALL(hipGetDriverEntryPoint("hipMemcpy", &function, 3, nullptr));
	CALL(hipGetDriverEntryPoint("", &function, 0, nullptr));
#endif
}

static void memory()
{
	char *device, *pinned;
	hipPointerAttribute_t facts;
	void *base;

	CALL(hipMalloc((void **)nullptr, 1));
	RESULT(base, hipMalloc(&base, 0));
	CALL(hipMalloc(&base, 1ull << 50));
	CALL(hipMalloc(&device, 100));
	CALL(hipHostMalloc(&base, 1, hipHostMallocCoherent | hipHostMallocNonCoherent));
	CALL(hipHostMalloc(&pinned, 100, hipHostMallocMapped));
	RESULT(bits, hipHostGetFlags(&bits, pinned));
	RESULT(base == pinned + 1, hipHostGetDevicePointer(&base, pinned + 1, 0));
	CALL(hipHostGetDevicePointer(&base, buffer, 0));
	RESULT(base == device && size == 100, hipMemGetAddressRange(&base, &size, device + 9));
	CALL(hipMemGetAddressRange(&base, &size, buffer));
	RESULT(*(int *)&facts, hipPointerGetAttributes(&facts, device));
	RESULT(*(int *)&facts, hipPointerGetAttributes(&facts, pinned));
	RESULT(*(int *)&facts + facts.device, hipPointerGetAttributes(&facts, buffer));
	CALL(hipMemcpy(device, buffer, 101, hipMemcpyHostToDevice));
	CALL(hipMemcpy(nullptr, buffer, 1, hipMemcpyHostToDevice));
	CALL(hipMemcpy(nullptr, nullptr, 0, hipMemcpyHostToDevice));
	CALL(hipMemcpy(buffer, buffer + 8, 1, hipMemcpyHostToDevice));
	CALL(hipMemcpy(device, buffer, 1, hipMemcpyDeviceToHost));
	CALL(hipMemcpy(device, buffer, 1, (hipMemcpyKind)7));
	CALL(hipMemset(device + 1, 0, 100));
	CALL(hipMemset(nullptr, 0, 1));
	CALL(hipMemset(buffer, 0, 1));
	RESULT(size, hipGetSymbolSize(&size, HIP_SYMBOL(variable)));
	CALL(hipGetSymbolSize(&size, (const void *)buffer));
	CALL(hipMemcpyToSymbol(HIP_SYMBOL(variable), buffer, 16, 1));
	CALL(hipMemcpyToSymbol(HIP_SYMBOL(variable), buffer, 1, 0, hipMemcpyDeviceToHost));
	CALL(hipHostUnregister(buffer));
	CALL(hipHostRegister(buffer, 0, 0));
	CALL(hipFree(nullptr));
	CALL(hipFree(buffer));
	CALL(hipHostFree(buffer));
	CALL(hipHostFree(pinned));
	CALL(hipFree(device));
	CALL((hipFree(device)));
}

static hipError_t launch(dim3 grid, dim3 block, size_t shared_bytes = 0)
{
	int *pointer = nullptr;
	void *arguments[] = { &pointer };

	return hipLaunchKernel((const void *)bounded, grid, block, arguments, shared_bytes,
			       nullptr);
}

static void work()
{
	hipEvent_t timed, untimed;
	hipStream_t stream;
	hipModule_t module;
	float time;

	CALL(launch(1, 128));
	CALL(launch(1, 129));
	CALL(launch(1, 1025));
	CALL(launch(1, 0));
	CALL(launch(0, 1));
	CALL(launch(1 << 26, 128));
	CALL(launch(1, 1, 65537));
	CALL(hipModuleLoad(&module, "/nonexistent"));
	CALL(hipModuleLoad(&module, nullptr));
	CALL(hipModuleLoadData(&module, nullptr));
	CALL(hipModuleUnload(nullptr));
	CALL(hipStreamCreateWithFlags(&stream, 2));
	CALL(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, -5));
	RESULT(number, hipStreamGetPriority(stream, &number));
	RESULT(bits, hipStreamGetFlags(stream, &bits));
	CALL(hipStreamQuery(stream));
	CALL(hipEventCreateWithFlags(&timed, hipEventInterprocess));
	CALL(hipEventCreateWithFlags(&timed, 0x100));
	CALL(hipEventCreate(&timed));
	CALL(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
	CALL(hipEventQuery(timed));
	CALL(hipEventSynchronize(timed));
	CALL(hipEventElapsedTime(&time, timed, timed));
	CALL(hipStreamWaitEvent(stream, timed, 0));
	CALL(hipStreamWaitEvent(stream, nullptr, 0));
	CALL(hipStreamGetFlags(nullptr, &bits));
	CALL(hipEventRecord(nullptr, stream));
	CALL((hipEventRecord(timed, stream), hipEventRecord(untimed, stream), hipDeviceSynchronize()));
	CALL(hipEventElapsedTime(&time, timed, untimed));
	CALL(hipEventElapsedTime(nullptr, timed, timed));
	CALL(hipEventDestroy(nullptr));
	CALL(hipStreamDestroy(nullptr));
	CALL(hipStreamDestroy(stream));
	CALL(hipDeviceReset());
}

int main()
{
	setvbuf(stdout, nullptr, _IOLBF, 0);
	properties(0);
	properties(1);
	devices();
	settings();
	peers();
	contexts();
	errors();
	memory();
	work();
}
