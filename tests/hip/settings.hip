/* The programs that settings.sh runs under AMD's variables, and the flags that change nothing. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "../memory/support.h"

__global__ void store_late(volatile int *word, int value)
{
	for (volatile int i = 0; i < 100000; i++) {
	}
	*word = value;
}

__global__ void wait_for(int *gate)
{
	while (!__hip_atomic_load(gate, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM))
		__builtin_amdgcn_s_sleep(10);
}

static size_t number(const char *variable)
{
	EXPECT(getenv(variable));
	return strtoul(getenv(variable) ?: "", nullptr, 0);
}

static char *device_memory(size_t size)
{
	char *memory;

	OK(hipMalloc(&memory, size));
	return memory;
}

static hipGraphExec_t graph_that_stores(int *word, int value)
{
	hipStream_t stream;
	hipGraph_t graph;
	hipGraphExec_t exec;

	OK(hipStreamCreate(&stream));
	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	store_late<<<1, 1, 0, stream>>>(word, value);
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiateWithFlags(&exec, graph, 0));
	return exec;
}

CASE(when_named, a_launch_returns_when_its_kernel_has_ended)
{
	int *word = shared<int>(), value = 3;
	void *arguments[] = { &word, &value };

	for (int i = 1; i < value; i++) {
		store_late<<<1, 1>>>(word, i);
		EQUAL(*word, i);
	}
	OK(hipLaunchCooperativeKernel((void *)store_late, 1, 1, arguments, 0, nullptr));
	EQUAL(*word, 3);
	OK(hipGraphLaunch(graph_that_stores(word, 4), nullptr));
	EQUAL(*word, 4);
	store_late<<<1, 1>>>(nullptr, 5);
	GIVES(hipErrorIllegalAddress, hipGetLastError());
}

CASE(when_named, a_launch_starts_when_earlier_work_has_ended)
{
	int *word = shared<int>(), *gate = shared<int>();

	store_late<<<1, 1>>>(word, 1);
	wait_for<<<1, 1>>>(gate);
	EQUAL(*word, 1);
	*gate = 1;
}

CASE(when_named, copies_and_fills_wait_for_their_stream)
{
	int *word = shared<int>();
	char *memory = device_memory(page);

	store_late<<<1, 1>>>(word, 1);
	OK(hipMemcpyAsync(memory, memory + 8, 8, hipMemcpyDeviceToDevice, nullptr));
	EQUAL(*word, 1);
	store_late<<<1, 1>>>(word, 2);
	OK(hipMemsetAsync(memory, 0, 8, nullptr));
	EQUAL(*word, 2);
}

CASE(when_named, some_of_everything)
{
	char *memory = device_memory(page);

	OK(hipMemset(memory, 0, page));
	stamp(memory, 1);
	EXPECT(is_stamped(memory, 1));
	GIVES(hipErrorInvalidDevice, hipSetDevice(9));
}

static uint32_t mask_of(hipStream_t stream)
{
	uint32_t mask = 0;

	OK(hipExtStreamGetCUMask(stream, 1, &mask));
	return mask;
}

CASE(when_named, the_mask_is_0x36)
{
	const uint32_t wanted = 0x0f, outside = 0x09;
	hipStream_t narrowed, overruled;

	EQUAL(attribute(hipDeviceAttributeMultiprocessorCount), 4);
	OK(hipExtStreamCreateWithCUMask(&narrowed, 1, &wanted));
	OK(hipExtStreamCreateWithCUMask(&overruled, 1, &outside));
	EQUAL(mask_of(nullptr), 0x36);
	EQUAL(mask_of(narrowed), 0x06);
	EQUAL(mask_of(overruled), 0x36);
}

/* These three copy BYTES bytes. The caller looks at what the software GPU has recorded. */

CASE(when_named, pinned_upload)
{
	const size_t size = number("BYTES");

	OK(hipMemcpy(device_memory(size), shared<char>(size), size, hipMemcpyHostToDevice));
}

CASE(when_named, pageable_upload)
{
	const std::vector<char> source(number("BYTES"), 1);

	OK(hipMemcpy(device_memory(source.size()), source.data(), source.size(),
		     hipMemcpyHostToDevice));
}

CASE(when_named, upload_of_a_mapped_file)
{
	const size_t size = number("BYTES");
	const int file = fileno(tmpfile());

	EQUAL(ftruncate(file, size), 0);
	OK(hipMemcpy(device_memory(size), mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0),
		     size, hipMemcpyHostToDevice));
}

CASE(when_named, print_the_mapping_of_managed_memory)
{
	char *memory, command[128];

	OK(hipMallocManaged(&memory, number("BYTES")));
	snprintf(command, sizeof(command), "sed -n '/^%zx-/,/^VmFlags/p' /proc/%d/smaps",
		 (size_t)memory, getpid());
	EQUAL(system(command), 0);
}

CASE(when_named, peer_copy)
{
	const size_t size = number("BYTES");
	const char *source = device_memory(size);

	OK(hipSetDevice(1));
	OK(hipMemcpyPeer(device_memory(size), 1, source, 0, size));
	OK(hipDeviceSynchronize());
}

/* Prints the total and the free GiB, the largest block in GiB, and how many blocks of 1 GiB fit. */
CASE(when_named, print_memory)
{
	constexpr size_t gibibyte = 1 << 30;
	size_t available, total, largest = 16, count = 0;
	void *memory;

	OK(hipMemGetInfo(&available, &total));
	while (hipMalloc(&memory, largest * gibibyte - 256 * mebibyte))
		largest--;
	OK(hipFree(memory));
	while (!hipMallocAsync(&memory, gibibyte - 16 * mebibyte, nullptr))
		count++;
	printf("%zu %zu %zu %zu\n", total / gibibyte, (available + gibibyte / 2) / gibibyte,
	       largest, count);
}

CASE(when_named, pools_and_virtual_memory_are_not_offered)
{
	EQUAL(attribute(hipDeviceAttributeMemoryPoolsSupported), 0);
#if HIP_VERSION_MAJOR >= 6
	EQUAL(attribute(hipDeviceAttributeVirtualMemoryManagementSupported), 0);
#endif
}

/* Prints whether the thread slept in a wait of 100 ms. */
CASE(when_named, print_whether_a_wait_sleeps)
{
	rusage before, after;

	stamp(device_memory(page), 0);
	OK(hipStreamAddCallback(
		nullptr, [](hipStream_t, hipError_t, void *) { usleep(100000); }, nullptr, 0));
	getrusage(RUSAGE_THREAD, &before);
	OK(hipDeviceSynchronize());
	getrusage(RUSAGE_THREAD, &after);
	puts(after.ru_nvcsw > before.ru_nvcsw ? "slept" : "polled");
}

/* A kernel sees a store of the host while it runs only if the memory is coherent. */
static void expect_coherent_on_every_device(int *memory)
{
	int count = 0, *for_gpu;

	OK(hipGetDeviceCount(&count));
	for (int device = count; device--;) {
		*memory = 0;
		OK(hipSetDevice(device));
		OK(hipHostGetDevicePointer((void **)&for_gpu, memory, 0));
		wait_for<<<1, 1>>>(for_gpu);
		usleep(2000);
		__atomic_store_n(memory, 1, __ATOMIC_RELEASE);
		OK(hipDeviceSynchronize());
	}
}

/* AMD's older headers lack these. */
#ifndef hipHostMallocUncached
#define hipHostMallocUncached 0x10000000
#endif
#ifndef hipExtHostRegisterUncached
#define hipExtHostRegisterUncached 0x80000000
#endif
#ifndef hipHostRegisterReadOnly
#define hipHostRegisterReadOnly 8
#endif

CASE(on_femur, pinned_memory_is_portable_mapped_and_coherent_whatever_the_flags)
{
	int *memory;

	for (unsigned flags : std::initializer_list<unsigned>{
		     hipHostMallocDefault, hipHostMallocPortable, hipHostMallocMapped,
		     hipHostMallocWriteCombined, hipHostMallocCoherent, hipHostMallocNumaUser,
		     hipHostMallocUncached }) {
		OK(hipHostMalloc(&memory, page, flags));
		expect_coherent_on_every_device(memory);
		OK(hipHostFree(memory));
	}
	for (unsigned other :
	     std::initializer_list<unsigned>{ hipHostMallocCoherent, hipHostMallocNonCoherent })
		GIVES(hipErrorInvalidValue,
		      hipHostMalloc(&memory, page, hipHostMallocUncached | other));
}

CASE(on_femur, registered_memory_is_portable_mapped_and_coherent_whatever_the_flags)
{
	alignas(page) static int memory[page / sizeof(int)];

	for (unsigned flags : std::initializer_list<unsigned>{
		     hipHostRegisterDefault, hipHostRegisterPortable, hipHostRegisterMapped,
		     hipHostRegisterIoMemory, hipHostRegisterReadOnly,
		     hipExtHostRegisterUncached }) {
		OK(hipHostRegister(memory, page, flags));
		expect_coherent_on_every_device(memory);
		OK(hipHostUnregister(memory));
	}
}

CASE(on_femur, managed_memory_is_open_to_all_however_it_is_attached)
{
	int *memory;

	for (unsigned flags : { hipMemAttachGlobal, hipMemAttachHost }) {
		OK(hipMallocManaged(&memory, page, flags));
		expect_coherent_on_every_device(memory);
		OK(hipFree(memory));
	}
}

CASE(on_femur, every_event_makes_a_kernels_stores_visible_to_the_host)
{
	int *word, value = 0;
	hipEvent_t event;

	OK(hipHostMalloc(&word, page, hipHostMallocNonCoherent));
	for (unsigned flags : { 0u, hipEventReleaseToDevice + 0u, hipEventReleaseToSystem + 0u }) {
		OK(hipEventCreateWithFlags(&event, flags));
		store_late<<<1, 1>>>(word, ++value);
		OK(hipEventRecord(event, nullptr));
		OK(hipEventSynchronize(event));
		EQUAL(*word, value);
	}
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
