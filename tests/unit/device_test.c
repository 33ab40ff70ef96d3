/* The device API, as HIP 7 documents it, on machines of 0, 1 and 4 unlike GPUs. */
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "harness.h"

static int number, other;
static unsigned int flags;
static size_t size;
static char text[256];

static int last_device(void)
{
	return mock.gpu_count - 1;
}

static void without_a_gpu_every_call_that_needs_one_says_so(void)
{
	hipDeviceProp_t properties = { 0 };
	hipDeviceProp_tR0000 old = { 0 };
	hipChannelFormatDesc format = { 8, 0, 0, 0, 0 };
	hipSharedMemConfig banks;
	hipFuncCache_t cache;
	hipCtx_t context;
	void *function;

	number = 9;

	const hipError_t results[] = {
		hipGetDeviceCount(&number),
		hipInit(0),
		hipGetDevice(&other),
		hipSetDevice(0),
		hipSetValidDevices(&other, 1),
		hipChooseDevice(&other, &properties),
		hipChooseDeviceR0000(&other, &old),
		hipGetDeviceProperties(&properties, 0),
		hipDeviceGetAttribute(&other, hipDeviceAttributeWarpSize, 0),
		hipDeviceGetPCIBusId(text, 13, 0),
		hipDeviceGetByPCIBusId(&other, "0000:c3:00.0"),
		hipDeviceGetLimit(&size, hipLimitStackSize),
		hipDeviceSetLimit(hipLimitStackSize, 16),
		hipDeviceGetCacheConfig(&cache),
		hipDeviceSetCacheConfig(hipFuncCachePreferL1),
		hipDeviceGetSharedMemConfig(&banks),
		hipDeviceSetSharedMemConfig(hipSharedMemBankSizeDefault),
		hipGetDeviceFlags(&flags),
		hipSetDeviceFlags(0),
		hipDeviceSynchronize(),
		hipDeviceReset(),
		hipDeviceGetTexture1DLinearMaxWidth(&size, &format, 0),
		hipCtxGetCurrent(&context),
	};

	for (size_t i = 0; i < COUNT_OF(results); i++)
		assert_int_equal(results[i], hipErrorNoDevice);
	assert_int_equal(number, 0);
	assert_gives(number, HIP_VERSION, hipRuntimeGetVersion(&number));
	assert_ok(hipGetDriverEntryPoint("hipMalloc", &function, 0, NULL));
}

static void counting_starts_hsa_and_nothing_else(void)
{
	assert_int_equal(hipGetDeviceCount(NULL), hipErrorInvalidValue);
	assert_false(mock.started);
	assert_gives(number, mock.gpu_count, hipGetDeviceCount(&number));
	assert_int_equal(mock.queues + mock.signals + mock.blocks + mock.executables, 0);
}

static void *check_a_new_thread(void *unused)
{
	assert_gives(number, 0, hipGetDevice(&number));
	assert_ok(hipGetLastError());
	return unused;
}

static void the_current_device_and_the_last_error_belong_to_the_thread(void)
{
	pthread_t thread;

	assert_int_equal(hipGetDevice(NULL), hipErrorInvalidValue);
	assert_ok(hipSetDevice(last_device()));
	assert_int_equal(hipSetDevice(-1), hipErrorInvalidDevice);
	assert_int_equal(hipSetDevice(mock.gpu_count), hipErrorInvalidDevice);
	assert_ok(pthread_create(&thread, NULL, check_a_new_thread, NULL));
	assert_ok(pthread_join(thread, NULL));
	assert_gives(number, last_device(), hipGetDevice(&number));
	assert_ok(hipExtGetLastError());
	assert_int_equal(hipPeekAtLastError(), hipErrorInvalidDevice);
	assert_int_equal(hipGetLastError(), hipErrorInvalidDevice);
	assert_ok(hipGetLastError());
}

static void valid_devices_count_until_the_thread_chooses(void)
{
	int list[5] = { last_device() }, bad = mock.gpu_count;
	void *memory;

	assert_ok(hipSetValidDevices(NULL, 0));
	assert_int_equal(hipSetValidDevices(NULL, 1), hipErrorInvalidValue);
	assert_int_equal(hipSetValidDevices(list, -1), hipErrorInvalidValue);
	assert_int_equal(hipSetValidDevices(list, mock.gpu_count + 1), hipErrorInvalidValue);
	assert_int_equal(hipSetValidDevices(&bad, 1), hipErrorInvalidDevice);
	assert_ok(hipSetValidDevices(list, mock.gpu_count));
	assert_gives(number, last_device(), hipGetDevice(&number));
	assert_gives(mock.last_host_node, mock_gpus[last_device()].host,
		     hipHostMalloc(&memory, 1, 0));
	assert_ok(hipSetDevice(0));
	assert_ok(hipSetValidDevices(list, 1));
	assert_gives(number, 0, hipGetDevice(&number));
}

#define assert_chosen(device, ...) \
	do { \
		assert_gives(number, (device) < mock.gpu_count ? (device) : 0, \
			     hipChooseDevice(&number, &(hipDeviceProp_t){ __VA_ARGS__ })); \
		assert_gives( \
			other, number, \
			hipChooseDeviceR0000(&other, &(hipDeviceProp_tR0000){ __VA_ARGS__ })); \
	} while (0)

static void the_first_device_that_has_enough_is_chosen(void)
{
	assert_int_equal(hipChooseDevice(NULL, &(hipDeviceProp_t){ 0 }), hipErrorInvalidValue);
	assert_int_equal(hipChooseDevice(&number, NULL), hipErrorInvalidValue);
	assert_int_equal(hipChooseDeviceR0000(&number, NULL), hipErrorInvalidValue);
	assert_chosen(0, .clockRate = 2400000);
	assert_chosen(1, .major = 10);
	assert_chosen(2, .major = 10, .minor = 1);
	assert_chosen(3, .totalGlobalMem = GIB(65));
	assert_chosen(3, .multiProcessorCount = 105);
	assert_chosen(3, .memoryBusWidth = 4097);
	assert_chosen(1, .regsPerBlock = 131073);
	/* Each of these rules out the one device that the other field leaves. */
	assert_chosen(0, .major = 11, .warpSize = 64);
	assert_chosen(0, .major = 11, .memoryClockRate = 1250001);
	assert_chosen(0, .major = 11, .l2CacheSize = 7 << 20);
	assert_chosen(0, .major = 11, .sharedMemPerBlock = 65537);
	assert_chosen(0, .major = 11, .maxSharedMemoryPerMultiProcessor = 65537);
	assert_chosen(0, .major = 11, .maxThreadsPerBlock = 1025);
	assert_chosen(0, .major = 11, .maxThreadsPerMultiProcessor = 2049);
	assert_chosen(0, .major = 10, .minor = 1, .totalConstMem = GIB(1) + 1);
}

/* What HIP's documentation makes of each of mock_gpus. */
static const struct {
	hipDeviceAttribute_t attribute;
	int values[4];
} known[] = {
	{ hipDeviceAttributeWarpSize, { 64, 32, 32, 64 } },
	{ hipDeviceAttributeComputeCapabilityMajor, { 9, 11, 10, 9 } },
	{ hipDeviceAttributeComputeCapabilityMinor, { 0, 0, 3, 4 } },
	{ hipDeviceAttributeMultiprocessorCount, { 104, 48, 6, 304 } },
	{ hipDeviceAttributePhysicalMultiProcessorCount, { 104, 48, 6, 304 } },
	{ hipDeviceAttributeMaxThreadsPerMultiProcessor, { 2048, 2048, 2048, 2048 } },
	{ hipDeviceAttributeMaxRegistersPerBlock, { 131072, 196608, 131072, 131072 } },
	{ hipDeviceAttributeMaxAvailableVgprsPerThread, { 512, 256, 256, 512 } },
	{ hipDeviceAttributeSharedMemPerBlockOptin, { 65536, 65536, 65536, 65536 } },
	{ hipDeviceAttributeSharedMemPerMultiprocessor, { 65536, 65536, 65536, 65536 } },
	{ hipDeviceAttributeTotalGlobalMem, { INT32_MAX, INT32_MAX, 1 << 30, INT32_MAX } },
	{ hipDeviceAttributeTotalConstantMemory, { INT32_MAX, INT32_MAX, 1 << 30, INT32_MAX } },
	{ hipDeviceAttributeMaxPitch, { INT32_MAX, INT32_MAX, 1 << 30, INT32_MAX } },
	{ hipDeviceAttributeClockRate, { 1700000, 2500000, 2200000, 2100000 } },
	{ hipDeviceAttributeWallClockRate, { 100000, 100000, 100000, 100000 } },
	{ hipDeviceAttributeIntegrated, { 0, 0, 1, 0 } },
	{ hipDeviceAttributeIsLargeBar, { 1, 0, 1, 1 } },
	{ hipDeviceAttributeHostNativeAtomicSupported, { 1, 0, 1, 1 } },
	{ hipDeviceAttributeHostNumaId, { 0, 1, 0, 1 } },
	{ hipDeviceAttributeNumberOfXccs, { 1, 1, 1, 8 } },
	{ hipDeviceAttributePciDomainId, { 0, 0, 0, 0x1a } },
	{ hipDeviceAttributePciBusId, { 0xc3, 3, 5, 0xc3 } },
	{ hipDeviceAttributePciDeviceId, { 0, 1, 0, 0 } },
	{ hipDeviceAttributePciChipId, { 0x740f, 0x744c, 0x1681, 0x74a1 } },
	{ hipDeviceAttributeMaxTexture2DHeight, { 0, 4096, 4096, 0 } },
	{ hipDeviceAttributeMaxTexture3DDepth, { 0, 512, 512, 0 } },
	{ hipDeviceAttributeHostRegisterSupported, { 1, 1, 1, 1 } },
	{ hipDeviceAttributeUnifiedAddressing, { 1, 1, 1, 1 } },
	{ hipDeviceAttributeDeviceOverlap, { 1, 1, 1, 1 } },
};

static void attributes_describe_each_device_and_are_read_once(void)
{
	uint32_t *control;

	assert_int_equal(hipDeviceGetAttribute(NULL, 0, 9), hipErrorInvalidValue);
	assert_int_equal(hipDeviceGetAttribute(&number, 9999, 9), hipErrorInvalidDevice);
	assert_int_equal(hipDeviceGetAttribute(&number, 9999, 0), hipErrorInvalidValue);
	for (int device = 0; device < mock.gpu_count; device++) {
		assert_ok(hipDeviceGetAttribute((int *)&control, hipDeviceAttributeHdpRegFlushCntl,
						device));
		assert_ptr_equal(control, &mock_hdp_registers[1]);

		long calls = mock.calls;

		for (size_t i = 0; i < COUNT_OF(known); i++)
			assert_gives(number, known[i].values[device],
				     hipDeviceGetAttribute(&number, known[i].attribute, device));
		assert_int_equal(mock.calls, calls);
	}
}

static void properties_agree_in_both_layouts_and_with_the_single_queries(void)
{
	for (int device = 0; device < mock.gpu_count; device++) {
		const struct mock_gpu *gpu = &mock_gpus[device];
		hipDeviceProp_tR0000 old;
		hipDeviceProp_t now;
		hipUUID uuid;
		unsigned node_mask;
		uint64_t luid;

		assert_ok(hipGetDeviceProperties(&now, device));
		assert_ok(hipGetDevicePropertiesR0000(&old, device));
		assert_ok(hipDeviceGetName(text, sizeof(text), device));
		assert_ok(hipDeviceGetUuid(&uuid, device));
		assert_string_equal(text, gpu->name);
		assert_string_equal(now.name, gpu->name);
		assert_string_equal(old.gcnArchName, gpu->isa);
		assert_memory_equal(&uuid, gpu->uuid + 4, strlen(gpu->uuid + 4));
		assert_memory_equal(&uuid, &now.uuid, sizeof(uuid));
		assert_ok(hipDeviceGetLuid((char *)&luid, &node_mask, device));
		assert_true(luid == gpu->location + 1 && node_mask &&
			    node_mask == now.luidDeviceNodeMask);
		assert_memory_equal(&luid, now.luid, sizeof(luid));
		assert_gives(size, gpu->memory_bytes, hipDeviceTotalMem(&size, device));
		assert_int_equal(old.totalGlobalMem, size);
		assert_int_equal(old.warpSize, gpu->wave_size);
		assert_int_equal(now.memoryClockRate, gpu->memory_clock_mhz * 1000);
		assert_gives(number * 100 + other, now.major * 100 + now.minor,
			     hipDeviceComputeCapability(&number, &other, device));
	}
}

static void an_old_rocr_leaves_defaults_for_what_it_cannot_say(void)
{
	mock.old_rocr = true;
	assert_gives(number, 1, hipDeviceGetAttribute(&number, hipDeviceAttributeNumberOfXccs, 3));
	assert_gives(size, 0, hipDeviceGetLimit(&size, hipExtLimitScratchCurrent));
}

static void a_bus_id_is_written_within_its_buffer(void)
{
	assert_int_equal(hipDeviceGetPCIBusId(NULL, 13, 9), hipErrorInvalidDevice);
	assert_int_equal(hipDeviceGetPCIBusId(NULL, 13, 0), hipErrorInvalidValue);
	for (int length = -1; length <= 13; length++) {
		memset(text, '#', sizeof(text));
		assert_int_equal(hipDeviceGetPCIBusId(text, length, 0),
				 length == 13 ? hipSuccess : hipErrorInvalidValue);
		assert_int_equal(text[MAX(length, 0)], '#');
		if (length > 0) {
			assert_int_equal(strlen(text), length - 1);
			assert_memory_equal(text, "0000:c3:00.0", length - 1);
		}
	}
}

static void a_bus_id_is_read_in_every_form_that_cuda_takes(void)
{
	static const struct {
		const char *text;
		int device;
	} ids[] = {
		{ "0000:c3:00.0", 0 },
		{ "0000:C3:00.0", 0 },
		{ "c3:00.0", 0 },
		{ "0000:c3:00", 0 },
		{ "00000000:c3:00.0", 0 },
		{ " 0:3:1.0\n", 1 },
		{ "05:00.1", 2 },
		{ "001A:c3:00.0", 3 },
		{ "0000:05:00", 9 },
		{ "0000:c3:00.0x", 9 },
		{ "0000:c3:00.0.0", 9 },
		{ "0000-c3-00-0", 9 },
		{ "c3:00", 9 },
		{ "", 9 },
		{ NULL, 9 },
	};

	assert_int_equal(hipDeviceGetByPCIBusId(NULL, ids[0].text), hipErrorInvalidValue);
	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		if (ids[i].device < mock.gpu_count)
			assert_gives(number, ids[i].device,
				     hipDeviceGetByPCIBusId(&number, ids[i].text));
		else
			assert_int_equal(hipDeviceGetByPCIBusId(&number, ids[i].text),
					 hipErrorInvalidValue);
	}
}

static void limits_belong_to_a_device_and_a_refused_value_changes_nothing(void)
{
	const size_t max_scratch = mock_gpus[last_device()].max_scratch_bytes;

	assert_int_equal(hipDeviceGetLimit(NULL, hipLimitStackSize), hipErrorInvalidValue);
	assert_int_equal(hipDeviceGetLimit(&size, hipLimitRange), hipErrorInvalidValue);
	assert_int_equal(hipDeviceSetLimit(hipLimitRange, 1), hipErrorInvalidValue);
	assert_int_equal(hipDeviceGetLimit(&size, hipLimitPrintfFifoSize),
			 hipErrorUnsupportedLimit);
	assert_int_equal(hipDeviceGetLimit(&size, -1), hipErrorUnsupportedLimit);
	assert_int_equal(hipDeviceSetLimit(-1, 1), hipErrorUnsupportedLimit);
	assert_int_equal(hipDeviceSetLimit(hipExtLimitScratchMax, 1), hipErrorUnsupportedLimit);

	assert_ok(hipSetDevice(last_device()));
	assert_ok(hipDeviceSetLimit(hipLimitStackSize, 4090));
	assert_ok(hipDeviceSetLimit(hipLimitMallocHeapSize, 12345));
	assert_ok(hipDeviceSetLimit(hipExtLimitScratchCurrent, max_scratch));
	assert_int_equal(hipDeviceSetLimit(hipLimitStackSize, 1 << 17), hipErrorInvalidValue);
	assert_int_equal(hipDeviceSetLimit(hipLimitMallocHeapSize, GIB(999)), hipErrorInvalidValue);
	assert_int_equal(hipDeviceSetLimit(hipExtLimitScratchCurrent, max_scratch + 1),
			 hipErrorInvalidValue);
	mock.fail_at = mock.calls + 1;
	assert_int_equal(hipDeviceSetLimit(hipExtLimitScratchCurrent, 0), hipErrorInvalidValue);
	assert_gives(size, 4096, hipDeviceGetLimit(&size, hipLimitStackSize));
	assert_gives(size, 12345, hipDeviceGetLimit(&size, hipLimitMallocHeapSize));
	assert_gives(size, 0, hipDeviceGetLimit(&size, hipExtLimitScratchMin));
	assert_gives(size, max_scratch, hipDeviceGetLimit(&size, hipExtLimitScratchMax));
	assert_gives(size, max_scratch, hipDeviceGetLimit(&size, hipExtLimitScratchCurrent));
	assert_ok(hipSetDevice(0));
	assert_gives(size, last_device() ? 1024 : 4096,
		     hipDeviceGetLimit(&size, hipLimitStackSize));
}

static void cache_and_bank_settings_are_checked_and_have_no_effect(void)
{
	hipSharedMemConfig banks;
	hipFuncCache_t cache;

	assert_ok(hipDeviceSetCacheConfig(hipFuncCachePreferEqual));
	assert_int_equal(hipDeviceSetCacheConfig(4), hipErrorInvalidValue);
	assert_gives(cache, hipFuncCachePreferNone, hipDeviceGetCacheConfig(&cache));
	assert_ok(hipDeviceSetSharedMemConfig(hipSharedMemBankSizeEightByte));
	assert_int_equal(hipDeviceSetSharedMemConfig(3), hipErrorInvalidValue);
	assert_gives(banks, hipSharedMemBankSizeFourByte, hipDeviceGetSharedMemConfig(&banks));
}

static bool keeps_cpu;

/* On a busy machine, a thread that really yields would make each short wait a long one. */
int sched_yield(void)
{
	return keeps_cpu ? 0 : (int)syscall(SYS_sched_yield);
}

static bool waits_asleep(unsigned int schedule)
{
	mock.sleeps = 0;
	mock.polls_per_packet = 1000;
	assert_ok(hipSetDeviceFlags(schedule | hipDeviceMapHost | hipDeviceLmemResizeToMax));
	assert_gives(flags, schedule, hipGetDeviceFlags(&flags));
	assert_ok(launch_marked(NULL, 1));
	keeps_cpu = true;
	assert_ok(hipDeviceSynchronize());
	keeps_cpu = false;
	return mock.sleeps;
}

static void flags_decide_how_the_host_waits(void)
{
	cpu_set_t cpus;

	assert_ok(sched_getaffinity(0, sizeof(cpus), &cpus));
	assert_int_equal(hipSetDeviceFlags(hipDeviceScheduleSpin | hipDeviceScheduleYield),
			 hipErrorInvalidValue);
	assert_int_equal(hipSetDeviceFlags(0x20), hipErrorInvalidValue);
	assert_int_equal(hipGetDeviceFlags(NULL), hipErrorInvalidValue);
	assert_false(waits_asleep(hipDeviceScheduleSpin));
	assert_false(waits_asleep(hipDeviceScheduleYield));
	assert_true(waits_asleep(hipDeviceScheduleBlockingSync));

	/* A thread that is preempted takes its wait for a long one, and those sleep. */
	bool asleep = true;

	for (int i = 0; i < 10 && asleep; i++)
		asleep = waits_asleep(hipDeviceScheduleAuto);
	assert_int_equal(asleep, mock.gpu_count >= CPU_COUNT(&cpus));
}

static void synchronizing_covers_every_stream_of_the_current_device(void)
{
	hipStream_t streams[6];

	mock.polls_per_packet = 10;
	assert_ok(hipSetDevice(last_device()));
	for (size_t i = 0; i < COUNT_OF(streams); i++) {
		assert_ok(hipStreamCreateWithFlags(&streams[i], i % 2));
		assert_ok(launch_marked(streams[i], i));
	}
	assert_ok(hipDeviceSynchronize());
	mock.stalled = true;
	for (size_t i = 0; i < COUNT_OF(streams); i++)
		assert_ok(hipStreamQuery(streams[i]));
}

static void a_reset_ends_the_objects_of_one_device_and_leaves_it_usable(void)
{
	void *memory[4] = { 0 };
	hipStream_t stream;
	hipEvent_t event;

	for (int device = 0; device < mock.gpu_count; device++) {
		assert_ok(hipSetDevice(device));
		assert_ok(hipMalloc(&memory[device], 100));
	}
	assert_ok(hipStreamCreate(&stream));
	assert_ok(hipEventCreate(&event));
	assert_ok(launch_marked(stream, 1));

	int blocks = mock.blocks;

	assert_gives(mock.blocks, blocks - 1, hipDeviceReset());
	assert_int_equal(hipStreamQuery(stream), hipErrorContextIsDestroyed);
	assert_int_equal(hipEventQuery(event), hipErrorInvalidHandle);
	for (int device = 0; device < mock.gpu_count; device++)
		assert_int_equal(hipFree(memory[device]),
				 device == last_device() ? hipErrorInvalidValue : hipSuccess);
	assert_ok(launch_marked(NULL, 2));
	assert_ok(hipDeviceSynchronize());
}

static void a_linear_texture_is_as_wide_as_its_format_allows(void)
{
	const hipChannelFormatDesc pair = { 32, 32, 0, 0, 0 }, empty = { 0 };

	assert_int_equal(hipDeviceGetTexture1DLinearMaxWidth(NULL, &pair, 0), hipErrorInvalidValue);
	assert_int_equal(hipDeviceGetTexture1DLinearMaxWidth(&size, NULL, 0), hipErrorInvalidValue);
	assert_int_equal(hipDeviceGetTexture1DLinearMaxWidth(&size, &empty, 0),
			 hipErrorInvalidValue);
	for (int device = 0; device < mock.gpu_count; device++) {
		assert_gives(size, mock_gpus[device].images ? (16 << 20) / 8 : 0,
			     hipDeviceGetTexture1DLinearMaxWidth(&size, &pair, device));
		assert_gives(number, mock_gpus[device].images ? 512 : 0,
			     hipDeviceGetAttribute(&number, hipDeviceAttributeMaxTexture3DDepth,
						   device));
	}
}

static void entry_points_are_found_by_name(void)
{
	hipDriverEntryPointQueryResult status;
	void *found;

	assert_int_equal(hipGetDriverEntryPoint(NULL, &found, 0, NULL), hipErrorInvalidValue);
	assert_int_equal(hipGetDriverEntryPoint("", &found, 0, NULL), hipErrorInvalidValue);
	assert_int_equal(hipGetDriverEntryPoint("hipFree", NULL, 0, NULL), hipErrorInvalidValue);
	assert_int_equal(hipGetDriverEntryPoint("hipFree", &found, 3, NULL), hipErrorInvalidValue);
	assert_int_equal(hipGetDriverEntryPoint("hipFre", &found, 0, &status),
			 hipErrorInvalidValue);
	assert_int_equal(status, hipDriverEntryPointSymbolNotFound);
	assert_gives(found, hipMemcpy, hipGetDriverEntryPoint("hipMemcpy", &found, 0, &status));
	assert_int_equal(status, hipDriverEntryPointSuccess);
	assert_gives(found, hipMemcpy_spt,
		     hipGetDriverEntryPoint_spt("hipMemcpy", &found, 0, NULL));
	assert_gives(found, hipMemcpy,
		     hipGetDriverEntryPoint_spt("hipMemcpy", &found, hipEnableLegacyStream, NULL));
	assert_gives(found, hipFree, hipGetDriverEntryPoint_spt("hipFree", &found, 0, NULL));
	assert_gives(found, hipChooseDeviceR0600,
		     hipGetProcAddress("hipChooseDevice", &found, 600, 0, NULL));
	assert_gives(found, hipChooseDeviceR0000,
		     hipGetProcAddress("hipChooseDevice", &found, 507, 0, NULL));
}

static void only_linked_devices_are_peers(void)
{
	uint32_t type, hops;

	for (int pair = 0; pair < 16; pair++)
		assert_gives(number, pair == 3 || pair == 12,
			     hipDeviceCanAccessPeer(&number, pair / 4, pair % 4));
	assert_gives(hops, 1, hipExtGetLinkTypeAndHopCount(0, 3, &type, &hops));
	assert_int_equal(type, HSA_AMD_LINK_INFO_TYPE_XGMI);
	assert_gives(number, 0,
		     hipDeviceGetP2PAttribute(&number, hipDevP2PAttrNativeAtomicSupported, 0, 1));
	assert_gives(number, 0,
		     hipDeviceGetP2PAttribute(&number, hipDevP2PAttrHipArrayAccessSupported, 0, 3));
	assert_int_equal(hipDeviceEnablePeerAccess(1, 0), hipErrorInvalidDevice);
	assert_ok(hipDeviceEnablePeerAccess(3, 0));
}

static void contexts_stack_and_stand_for_devices(void)
{
	hipCtx_t first, second, popped;
	hipSharedMemConfig banks;
	hipFuncCache_t cache;

	assert_gives(number, 0, hipDevicePrimaryCtxGetState(2, &flags, &number));
	assert_ok(hipCtxCreate(&first, hipDeviceScheduleYield | hipDeviceMapHost, 2));
	assert_gives(flags, hipDeviceScheduleYield | hipDeviceMapHost, hipCtxGetFlags(&flags));
	assert_ok(launch_marked(NULL, 1));
	assert_ok(hipCtxSynchronize());
	assert_gives(number, 1, hipDevicePrimaryCtxGetState(2, &flags, &number));
	assert_ok(hipDevicePrimaryCtxRetain(&second, 3));
	assert_ok(hipCtxPushCurrent(second));
	assert_gives(number, 3, hipGetDevice(&number));
	assert_int_equal(hipCtxEnablePeerAccess(first, 0), hipErrorInvalidDevice);
	assert_gives(popped, second, hipCtxPopCurrent(&popped));
	assert_gives(number, 2, hipCtxGetDevice(&number));
	assert_int_equal(hipCtxDisablePeerAccess(first), hipErrorInvalidDevice);
	assert_gives(flags, HIP_VERSION, hipCtxGetApiVersion(first, &flags));
	assert_ok(hipCtxSetCacheConfig(hipFuncCachePreferShared));
	assert_gives(cache, hipFuncCachePreferNone, hipCtxGetCacheConfig(&cache));
	assert_ok(hipCtxSetSharedMemConfig(hipSharedMemBankSizeEightByte));
	assert_gives(banks, hipSharedMemBankSizeFourByte, hipCtxGetSharedMemConfig(&banks));
	assert_int_equal(hipCtxSetCurrent((hipCtx_t)text), hipErrorInvalidContext);
	assert_ok(hipCtxDestroy(first));
	assert_int_equal(hipCtxPopCurrent(NULL), hipErrorInvalidContext);
}

static const struct visibility {
	const char *list, *names, *message;
} * visibility, visibilities[] = {
	{ "3,1", "BiggerDesktop", "" },
	{ " 2 , 0 ,", "LaptopBig", "" },
	{ "1,1,0", "DesktopBig", "" },
	{ "gpu-BBBB,GPU-aaab000000000002", "BiggerDesktop", "" },
	{ "0,-1,1", "Big", "" },
	{ "2,4,1", "Laptop", "\"4\" names no GPU" },
	{ "1,,2", "Desktop", "\"\" names no GPU" },
	{ "GPU-aaa", "", "hides every GPU" },
	{ "18446744073709551616", "", "hides every GPU" },
	{ "", "", "HIP_VISIBLE_DEVICES=\"\" hides every GPU" },
};

static void check_visibility(void)
{
	char names[256] = "";

	setenv("CUDA_VISIBLE_DEVICES", "0", 1);
	setenv("HIP_VISIBLE_DEVICES", visibility->list, 1);
	for (int i = 0; !hipDeviceGetName(names + strlen(names), 16, i); i++)
		continue;
	assert_string_equal(names, visibility->names);

	const char *said = errors_said();

	assert_true(*visibility->message ? strstr(said, visibility->message) != NULL : !*said);
}

static void a_list_of_visible_devices_orders_and_hides_them(void)
{
	for (visibility = visibilities; visibility < visibilities + COUNT_OF(visibilities);
	     visibility++)
		in_child(check_visibility);
}

static void a_host_node_out_of_reach_is_not_the_nearest(void)
{
	void *memory;

	mock.far_host_out_of_reach = true;
	for (int device = 0; device < mock.gpu_count; device++) {
		assert_ok(hipSetDevice(device));
		assert_gives(mock.last_host_node, mock_gpus[device].host,
			     hipHostMalloc(&memory, 1, 0));
	}
}

/* The flags are hsa_amd_memory_pool_flag_t's: 2 is contiguous and 8 uncached. */
static void a_gpu_with_only_a_coarse_pool_gives_other_memory_by_flags(void)
{
	void *memory;

	assert_gives(mock.last_pool_flags, 2,
		     hipExtMallocWithFlags(&memory, 1, hipDeviceMallocContiguous));
	assert_int_equal(hipExtMallocWithFlags(&memory, 1, hipDeviceMallocUncached),
			 hipErrorOutOfMemory);
	mock.rocr_7_2 = true;
	assert_gives(mock.last_pool_flags, 8,
		     hipExtMallocWithFlags(&memory, 1, hipDeviceMallocUncached));
	assert_gives(mock.last_pool_flags, 8,
		     hipExtMallocWithFlags(&memory, 1, hipDeviceMallocFinegrained));
	assert_gives(mock.last_pool_flags, 0, hipMalloc(&memory, 1));
}

static void uncached_host_memory_has_extended_scope(void)
{
	static char pages[3];
	void *memory;

	assert_gives(mock.last_pool_has_extended_scope, false,
		     hipHostMalloc(&memory, 1, hipHostMallocMapped));
	assert_gives(mock.last_pool_has_extended_scope, true,
		     hipHostMalloc(&memory, 1, hipHostMallocMapped | hipHostMallocUncached));
	assert_gives(mock.last_pool_has_extended_scope, false, hipHostRegister(&pages[0], 1, 0));
	assert_gives(mock.last_pool_has_extended_scope, true,
		     hipHostRegister(&pages[1], 1, hipExtHostRegisterUncached));
	mock.rocr_7_2 = true;
	assert_gives(mock.last_pool_flags, 8,
		     hipHostRegister(&pages[2], 1, hipHostRegisterIoMemory));
	assert_true(mock.last_pool_has_extended_scope);
}

/* Every machine has node 0. A container may forbid the call, and then no thread has a policy. */
static void host_memory_follows_the_threads_policy_if_asked_to(void)
{
	const unsigned long first_node = 1;
	void *memory;
	int device = 0;

	while (!mock_gpus[device].host)
		device++;
	assert_ok(hipSetDevice(device));
	assert_gives(mock.last_host_node, 1, hipHostMalloc(&memory, 1, hipHostMallocNumaUser));

	const bool has_policy = !syscall(SYS_set_mempolicy, MPOL_PREFERRED, &first_node, 64);

	assert_gives(mock.last_host_node, !has_policy,
		     hipHostMalloc(&memory, 1, hipHostMallocNumaUser));
	assert_gives(mock.last_host_node, 1, hipHostMalloc(&memory, 1, 0));
}

static void a_virtual_mapping_of_another_library_is_not_read_by_the_cpu(void)
{
	static const char theirs[] = "abc";

	mock.rocr_7_2 = true;
	mock.foreign = theirs;
	assert_gives(mock.dma_copies, 1, hipMemcpy(text, theirs, 4, hipMemcpyDefault));
}

/* A pinned copy is one piece, and a staged one has pieces of 2 MiB. */
static void an_apu_too_pins_a_large_copy_unless_it_is_of_a_file(void)
{
	static char source[8 << 20];
	const int file = memfd_create("weights", 0);
	void *memory, *mapped;

	assert_int_equal(ftruncate(file, sizeof(source)), 0);
	mapped = mmap(NULL, sizeof(source), PROT_READ, MAP_SHARED, file, 0);
	memset(source, 1, sizeof(source));
	for (int device = 0; device <= 2; device += 2) {
		assert_int_equal(hipSetDevice(device), hipSuccess);
		assert_int_equal(hipMalloc(&memory, sizeof(source)), hipSuccess);
		mock.dma_copies = 0;
		assert_gives(mock.dma_copies, 1,
			     hipMemcpy(memory, source, sizeof(source), hipMemcpyHostToDevice));
		mock.dma_copies = 0;
		assert_gives(mock.dma_copies, access("/proc/self/pagemap", R_OK) ? 1 : 4,
			     hipMemcpy(memory, mapped, sizeof(source), hipMemcpyHostToDevice));
	}
}

#define ON_ONE_AND_FOUR(test) ON_GPUS(1, test), ON_GPUS(4, test)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(1, uncached_host_memory_has_extended_scope),
		ON_GPUS(4, host_memory_follows_the_threads_policy_if_asked_to),
		ON_GPUS(0, without_a_gpu_every_call_that_needs_one_says_so),
		ON_ONE_AND_FOUR(counting_starts_hsa_and_nothing_else),
		ON_ONE_AND_FOUR(the_current_device_and_the_last_error_belong_to_the_thread),
		ON_ONE_AND_FOUR(valid_devices_count_until_the_thread_chooses),
		ON_ONE_AND_FOUR(the_first_device_that_has_enough_is_chosen),
		ON_ONE_AND_FOUR(attributes_describe_each_device_and_are_read_once),
		ON_ONE_AND_FOUR(properties_agree_in_both_layouts_and_with_the_single_queries),
		ON_ONE_AND_FOUR(a_bus_id_is_written_within_its_buffer),
		ON_ONE_AND_FOUR(a_bus_id_is_read_in_every_form_that_cuda_takes),
		ON_ONE_AND_FOUR(limits_belong_to_a_device_and_a_refused_value_changes_nothing),
		ON_ONE_AND_FOUR(cache_and_bank_settings_are_checked_and_have_no_effect),
		ON_ONE_AND_FOUR(flags_decide_how_the_host_waits),
		ON_ONE_AND_FOUR(synchronizing_covers_every_stream_of_the_current_device),
		ON_ONE_AND_FOUR(a_reset_ends_the_objects_of_one_device_and_leaves_it_usable),
		ON_ONE_AND_FOUR(a_linear_texture_is_as_wide_as_its_format_allows),
		ON_ONE_AND_FOUR(entry_points_are_found_by_name),
		ON_GPUS(4, an_old_rocr_leaves_defaults_for_what_it_cannot_say),
		ON_GPUS(4, a_host_node_out_of_reach_is_not_the_nearest),
		ON_GPUS(1, a_gpu_with_only_a_coarse_pool_gives_other_memory_by_flags),
		ON_GPUS(4, a_virtual_mapping_of_another_library_is_not_read_by_the_cpu),
		ON_GPUS(4, an_apu_too_pins_a_large_copy_unless_it_is_of_a_file),
		ON_GPUS(4, only_linked_devices_are_peers),
		ON_GPUS(4, contexts_stack_and_stand_for_devices),
		ON_GPUS(4, a_list_of_visible_devices_orders_and_hides_them),
	};

	return run_unit_tests(tests, COUNT_OF(tests), argc, argv);
}
