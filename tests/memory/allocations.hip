/* Pitched, managed and special allocations, and what can be asked about a pointer. */
#include <set>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "support.h"

#pragma clang diagnostic ignored "-Wdeprecated-declarations"

static size_t size_of(void *pointer)
{
	size_t size = 0;

	OK(hipMemPtrGetInfo(pointer, &size));
	return size;
}

CASE(since_6, rows_are_padded_to_a_pitch)
{
	hipPitchedPtr box;
	size_t pitch;
	void *rows;

	OK(hipMallocPitch(&rows, &pitch, 257, 5));
	EXPECT(pitch == 512 && size_of(rows) == 5 * pitch);
	stamp(static_cast<char *>(rows) + 3 * pitch, 1);
	EXPECT(is_stamped(static_cast<char *>(rows) + 3 * pitch, 1));
	OK(hipFree(rows));
	OK(hipMemAllocPitch(&rows, &pitch, 256, 3, 16));
	EXPECT(pitch == 256 && size_of(rows) == 3 * pitch);
	OK(hipFree(rows));
	OK(hipMalloc3D(&box, make_hipExtent(10, 20, 30)));
	EXPECT(box.pitch == 256 && box.xsize == 10 && box.ysize == 20);
	EXPECT(size_of(box.ptr) == 256 * 20 * 30);
	OK(hipFree(box.ptr));

	OK(hipMallocPitch(&rows, &pitch, 0, 5));
	EXPECT(!rows);
	GIVES(hipErrorInvalidValue, hipMallocPitch(&rows, nullptr, 1, 1));
	GIVES(hipErrorInvalidValue, hipMallocPitch(&rows, &pitch, SIZE_MAX, 1));
	GIVES(hipErrorInvalidValue, hipMemAllocPitch(&rows, &pitch, 1, 1, 2));
	GIVES(hipErrorInvalidValue, hipMalloc3D(nullptr, make_hipExtent(1, 1, 1)));
}

CASE(on_femur, a_box_whose_size_wraps_is_too_large)
{
	hipPitchedPtr box;

	GIVES(hipErrorOutOfMemory, hipMalloc3D(&box, make_hipExtent(256, (1ul << 56) + 1, 1)));
	GIVES(hipErrorOutOfMemory, hipMalloc3D(&box, make_hipExtent(256, 1ul << 28, 1ul << 28)));
}

CASE(everywhere, signal_memory_is_one_word_that_both_sides_reach)
{
	void *word;

	GIVES(hipErrorInvalidValue, hipExtMallocWithFlags(&word, 4, hipMallocSignalMemory));
	OK(hipExtMallocWithFlags(&word, 8, hipMallocSignalMemory));
	count_from<<<1, 2>>>(static_cast<int *>(word), 7);
	OK(hipDeviceSynchronize());
	EXPECT(*static_cast<uint64_t *>(word) == (8ul << 32 | 7));
	OK(hipFree(word));
}

#if HIP_VERSION_MAJOR >= 6
CASE(everywhere, contiguous_memory_holds_data)
{
	void *memory;

	OK(hipExtMallocWithFlags(&memory, 4 * mebibyte, hipDeviceMallocContiguous));
	stamp(memory, 2);
	EXPECT(is_stamped(memory, 2));
	OK(hipFree(memory));
}
#endif

CASE(everywhere, managed_memory_has_one_address_for_all)
{
	hipPointerAttribute_t attributes;
	int *memory, last = 0;

	EXPECT(attribute(hipDeviceAttributeManagedMemory) == 1);
	OK(hipMallocManaged(&memory, mebibyte));
	stamp(memory, 3);
	EXPECT(memory[5] == 8);
	for (int i = 0; i < words; i++)
		memory[i]++;
	OK(hipSetDevice(1));
	EXPECT(is_stamped(memory, 4));
	OK(hipSetDevice(0));
	OK(hipMemset(memory, 1, mebibyte));
	OK(hipMemcpy(&last, &memory[mebibyte / 4 - 1], 4, hipMemcpyDefault));
	EXPECT(last == 0x01010101);
	OK(hipPointerGetAttributes(&attributes, memory + 1));
	EXPECT(attributes.isManaged && attributes.devicePointer == memory + 1 &&
	       attributes.hostPointer == memory + 1);
	OK(hipFree(memory));
	GIVES(hipErrorInvalidValue, hipMallocManaged(&memory, 4, hipMemAttachSingle));
}

static int range_has(hipMemRangeAttribute which, const void *start, size_t size)
{
	int value = 99;

	OK(hipMemRangeGetAttribute(&value, sizeof(value), which, start, size));
	return value;
}

CASE(since_6, advice_holds_page_by_page)
{
	char *memory;
	int devices[3];

	OK(hipMallocManaged(&memory, 3 * page));
	EXPECT(range_has(hipMemRangeAttributeReadMostly, memory, 3 * page) == 0);
	OK(hipMemAdvise(memory + page, 1, hipMemAdviseSetReadMostly, 0));
	EXPECT(range_has(hipMemRangeAttributeReadMostly, memory + page, page) == 1);
	EXPECT(range_has(hipMemRangeAttributeReadMostly, memory + page, 2 * page) == 0);
	OK(hipMemAdvise(memory, 3 * page, hipMemAdviseUnsetReadMostly, 0));
	EXPECT(range_has(hipMemRangeAttributeReadMostly, memory + page, page) == 0);

	OK(hipMemAdvise(memory, page, hipMemAdviseSetPreferredLocation, 1));
	OK(hipMemAdvise(memory + page, page, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
	EXPECT(range_has(hipMemRangeAttributePreferredLocation, memory, page) == 1);
	EXPECT(range_has(hipMemRangeAttributePreferredLocation, memory + page, 1) ==
	       hipCpuDeviceId);
	EXPECT(range_has(hipMemRangeAttributePreferredLocation, memory, page + 1) ==
	       hipInvalidDeviceId);
	OK(hipMemAdvise(memory, page, hipMemAdviseUnsetPreferredLocation, 1));
	EXPECT(range_has(hipMemRangeAttributePreferredLocation, memory, page) ==
	       hipInvalidDeviceId);

	OK(hipMemAdvise(memory, page, hipMemAdviseSetCoarseGrain, 0));
	EXPECT(range_has(hipMemRangeAttributeCoherencyMode, memory, page) ==
	       hipMemRangeCoherencyModeCoarseGrain);
	EXPECT(range_has(hipMemRangeAttributeCoherencyMode, memory, 2 * page) ==
	       hipMemRangeCoherencyModeIndeterminate);
	OK(hipMemAdvise(memory, page, hipMemAdviseUnsetCoarseGrain, 0));
	EXPECT(range_has(hipMemRangeAttributeCoherencyMode, memory, 2 * page) ==
	       hipMemRangeCoherencyModeFineGrain);

	OK(hipMemAdvise(memory, page, hipMemAdviseSetAccessedBy, 0));
	OK(hipMemAdvise(memory, page, hipMemAdviseSetAccessedBy, 1));
	OK(hipMemRangeGetAttribute(devices, sizeof(devices), hipMemRangeAttributeAccessedBy, memory,
				   page));
	EXPECT(devices[0] == 0 && devices[1] == 1 && devices[2] == hipInvalidDeviceId);
	OK(hipMemAdvise(memory, page, hipMemAdviseUnsetAccessedBy, 0));
	EXPECT(range_has(hipMemRangeAttributeAccessedBy, memory, page) == 1);
	stamp(memory, 4);

	GIVES(hipErrorInvalidValue,
	      hipMemAdvise(memory, 3 * page + 1, hipMemAdviseSetReadMostly, 0));
	GIVES(hipErrorInvalidValue, hipMemAdvise(memory, page, hipMemoryAdvise(7), 0));
	GIVES(hipErrorInvalidDevice, hipMemAdvise(memory, page, hipMemAdviseSetAccessedBy, 2));
	GIVES(hipErrorInvalidValue,
	      hipMemRangeGetAttribute(devices, 8, hipMemRangeAttributeReadMostly, memory, page));
	OK(hipFree(memory));
	GIVES(hipErrorInvalidValue, hipMemAdvise(memory, page, hipMemAdviseSetReadMostly, 0));
}

CASE(since_6, a_prefetch_is_remembered_and_keeps_the_data)
{
	hipMemRangeAttribute asked[] = { hipMemRangeAttributeReadMostly,
					 hipMemRangeAttributeLastPrefetchLocation };
	int answers[] = { 99, 99 };
	void *places[] = { &answers[0], &answers[1] };
	size_t sizes[] = { 4, 4 };
	hipStream_t stream;
	char *memory;

	OK(hipMallocManaged(&memory, 2 * page));
	OK(hipStreamCreate(&stream));
	EXPECT(range_has(hipMemRangeAttributeLastPrefetchLocation, memory, page) ==
	       hipInvalidDeviceId);
	count_from<<<1, words, 0, stream>>>(reinterpret_cast<int *>(memory), 5);
	OK(hipMemPrefetchAsync(memory, 2 * page, 1, stream));
	OK(hipMemPrefetchAsync(memory + page, page, hipCpuDeviceId, stream));
	OK(hipStreamAttachMemAsync(stream, reinterpret_cast<hipDeviceptr_t *>(memory), 0,
				   hipMemAttachSingle));
	OK(hipStreamSynchronize(stream));
	EXPECT(range_has(hipMemRangeAttributeLastPrefetchLocation, memory + page, page) ==
	       hipCpuDeviceId);
	EXPECT(range_has(hipMemRangeAttributeLastPrefetchLocation, memory, page) == 1);
	EXPECT(is_stamped(memory, 5));
#if HIP_VERSION_MAJOR != 6 /* AMD's 6 takes the first size for the number of attributes. */
	OK(hipMemRangeGetAttributes(places, sizes, asked, 2, memory, page));
	EXPECT(answers[0] == 0 && answers[1] == 1);
#endif
	GIVES(hipErrorInvalidValue,
	      hipMemRangeGetAttributes(places, sizes, asked, 0, memory, page));
	GIVES(hipErrorInvalidValue, hipMemPrefetchAsync(memory, 2 * page + 1, 0, stream));
	GIVES(hipErrorInvalidDevice, hipMemPrefetchAsync(memory, page, 2, stream));
	GIVES(hipErrorInvalidValue,
	      hipStreamAttachMemAsync(stream, reinterpret_cast<hipDeviceptr_t *>(memory), page,
				      hipMemAttachSingle));
	GIVES(hipErrorInvalidValue,
	      hipStreamAttachMemAsync(nullptr, reinterpret_cast<hipDeviceptr_t *>(memory), 0,
				      hipMemAttachSingle));
	OK(hipStreamDestroy(stream));
	OK(hipFree(memory));
}

#if HIP_VERSION_MAJOR >= 7
CASE(everywhere, advice_and_prefetch_take_a_location)
{
	char *memory;

	OK(hipMallocManaged(&memory, page));
	OK(hipMemAdvise_v2(memory, page, hipMemAdviseSetPreferredLocation,
			   { hipMemLocationTypeDevice, 1 }));
	EXPECT(range_has(hipMemRangeAttributePreferredLocation, memory, page) == 1);
	OK(hipMemPrefetchAsync_v2(memory, page, { hipMemLocationTypeHost, 0 }, 0, nullptr));
	OK(hipDeviceSynchronize());
	EXPECT(range_has(hipMemRangeAttributeLastPrefetchLocation, memory, page) == hipCpuDeviceId);
	OK(hipFree(memory));
}
#endif

CASE(since_6, advice_opens_ordinary_pages_to_a_device)
{
	void *memory =
		mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	OK(hipMemAdvise(memory, page, hipMemAdviseSetAccessedBy, 0));
	stamp(memory, 6);
	EXPECT(static_cast<int *>(memory)[1] == 7);
	munmap(memory, page);
}

CASE(on_femur, a_prefetch_of_memory_that_cannot_move_is_harmless)
{
	void *memory;

	OK(hipMalloc(&memory, page));
	stamp(memory, 7);
	OK(hipMemPrefetchAsync(memory, page, hipCpuDeviceId));
	EXPECT(is_stamped(memory, 7));
	EXPECT(range_has(hipMemRangeAttributeCoherencyMode, memory, page) ==
	       hipMemRangeCoherencyModeCoarseGrain);
	OK(hipFree(memory));
}

template <typename T> static T pointer_has(hipPointer_attribute which, void *pointer)
{
	T value{};

	OK(hipPointerGetAttribute(&value, which, pointer));
	return value;
}

CASE(on_femur, allocations_that_alternate_between_gpus_are_told_apart)
{
	std::set<uint32_t> ids;
	char *blocks[64];

	for (int i = 0; i < 64; i++) {
		OK(hipSetDevice(i % 2));
		OK(i % 4 < 2 ? hipMalloc(&blocks[i], 1000) : hipHostMalloc(&blocks[i], 1000));
	}
	for (int i = 0; i < 64; i++) {
		EQUAL(pointer_has<int>(HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, blocks[i] + 9), i % 2);
		ids.insert(pointer_has<uint32_t>(HIP_POINTER_ATTRIBUTE_BUFFER_ID, blocks[i]));
	}
	EQUAL(ids.size(), 64);
	/* These are pages of device 0, and device 1 is current. */
	GIVES(hipErrorHostMemoryAlreadyRegistered, hipHostRegister(blocks[2], 1000, 0));
	for (int i = 0; i < 64; i++)
		OK(i % 4 < 2 ? hipFree(blocks[i]) : hipHostFree(blocks[i]));
}

CASE(since_6, a_pointer_tells_of_its_allocation)
{
	char *device, *host = shared<char>(100), *managed;
	hipCtx_t context;

	OK(hipSetDevice(1));
	OK(hipMalloc(&device, 1000));
	OK(hipMallocManaged(&managed, 10));
	EXPECT(pointer_has<void *>(HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, device + 9) == device + 9);
	EXPECT(pointer_has<void *>(HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, device + 9) == device);
	EXPECT(pointer_has<size_t>(HIP_POINTER_ATTRIBUTE_RANGE_SIZE, device + 9) == 1000);
	EXPECT(pointer_has<int>(HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, device) == 1);
	EXPECT(pointer_has<int>(HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, device) == hipMemoryTypeDevice);
	EXPECT(pointer_has<int>(HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, host) == hipMemoryTypeHost);
	EXPECT(pointer_has<void *>(HIP_POINTER_ATTRIBUTE_HOST_POINTER, host + 1) == host + 1);
	OK(hipCtxGetCurrent(&context));
	EXPECT(pointer_has<hipCtx_t>(HIP_POINTER_ATTRIBUTE_CONTEXT, device) == context);
	EXPECT(pointer_has<bool>(HIP_POINTER_ATTRIBUTE_MAPPED, device));
	EXPECT(pointer_has<bool>(HIP_POINTER_ATTRIBUTE_IS_MANAGED, managed));
	EXPECT(!pointer_has<bool>(HIP_POINTER_ATTRIBUTE_IS_MANAGED, host));
	GIVES(hipErrorInvalidValue,
	      hipPointerGetAttribute(&host, HIP_POINTER_ATTRIBUTE_HOST_POINTER, device));

	hipPointer_attribute asked[] = { HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
					 HIP_POINTER_ATTRIBUTE_BUFFER_ID };
	int ordinal = 0;
	uint64_t id = 0;
	void *places[] = { &ordinal, &id };

	OK(hipDrvPointerGetAttributes(2, asked, places, device));
	EXPECT(ordinal == 1 &&
	       id == pointer_has<uint64_t>(HIP_POINTER_ATTRIBUTE_BUFFER_ID, device + 1));
	OK(hipFree(device));
	OK(hipMalloc(&device, 1000));
	EXPECT(id != pointer_has<uint64_t>(HIP_POINTER_ATTRIBUTE_BUFFER_ID, device));
#if HIP_VERSION_MAJOR >= 6
	const unsigned yes = 1;

	EXPECT(!pointer_has<bool>(HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
	OK(hipPointerSetAttribute(&yes, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
	EXPECT(pointer_has<bool>(HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
	GIVES(hipErrorInvalidDevicePointer,
	      hipPointerSetAttribute(&yes, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, &id));
#endif
	OK(hipFree(device));
	OK(hipFree(managed));
	OK(hipSetDevice(0));
}

CASE(since_6, a_foreign_pointer_is_unregistered_and_has_no_device_pointer)
{
	std::vector<char> heap(100);
	hipPointerAttribute_t attributes;

	GIVES(HIP_VERSION_MAJOR >= 7 ? hipSuccess : hipErrorInvalidValue,
	      hipPointerGetAttributes(&attributes, nullptr));
	for (void *pointer :
	     { static_cast<void *>(heap.data()), static_cast<void *>(&attributes) }) {
		void *device = pointer;
		size_t size;

#if HIP_VERSION_MAJOR >= 6
		OK(hipPointerGetAttributes(&attributes, pointer));
		EXPECT(attributes.type == hipMemoryTypeUnregistered);
#else
		GIVES(hipErrorInvalidValue, hipPointerGetAttributes(&attributes, pointer));
#endif
		GIVES(hipErrorInvalidValue,
		      hipPointerGetAttribute(&device, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER,
					     pointer));
		EXPECT(!device);
		GIVES(hipErrorInvalidValue, hipMemPtrGetInfo(pointer, &size));
	}
}

CASE(everywhere, the_older_names_give_pinned_memory_too)
{
	void *first, *second, *third;
	size_t size;

	OK(hipMallocHost(&first, page));
	OK(hipMemAllocHost(&second, page));
	OK(hipHostAlloc(&third, page, 0));
	for (void *memory : { first, second, third }) {
		stamp(memory, 12);
		EXPECT(static_cast<int *>(memory)[1] == 13);
		OK(hipFreeHost(memory));
		GIVES(hipErrorInvalidValue, hipMemPtrGetInfo(memory, &size));
	}
}

CASE(everywhere, registered_pages_are_reached_in_place)
{
	std::vector<int> pages(3 * words);
	int *host = &pages[1];
	void *device;

	OK(hipHostRegister(host, 2 * words * sizeof(int), hipHostRegisterMapped));
	OK(hipHostGetDevicePointer(&device, host + words, 0));
	stamp(device, 8);
	EXPECT(host[words - 1] == 0 && host[words] == 8);
	OK(hipHostUnregister(host));
	GIVES(hipErrorHostMemoryNotRegistered, hipHostUnregister(host));
}

CASE(on_femur, registrations_may_share_a_page_but_no_byte)
{
	std::vector<int> pages(8 * words);
	int *low = &pages[0], *high = &pages[words];
	auto reaches = [](int *host, int first) {
		void *device;

		OK(hipHostGetDevicePointer(&device, host, 0));
		stamp(device, first);
		return host[1] == first + 1;
	};

	OK(hipHostRegister(low, words * sizeof(int), 0));
	GIVES(hipErrorHostMemoryAlreadyRegistered, hipHostRegister(low, words * sizeof(int), 0));
	GIVES(hipErrorHostMemoryAlreadyRegistered, hipHostRegister(high - 1, page, 0));
	OK(hipHostRegister(high, page + 4, 0));
	EXPECT(reaches(high + 3 * words, 1));
	OK(hipHostUnregister(high));
	EXPECT(reaches(low, 2));
	OK(hipHostUnregister(low));
	GIVES(hipErrorHostMemoryNotRegistered, hipHostUnregister(low));
	GIVES(hipErrorHostMemoryAlreadyRegistered, hipHostRegister(shared<int>(), 4, 0));
}

CASE(when_named, registered_pages_that_are_gone_fault)
{
	char *host = static_cast<char *>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE,
					      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	void *device;

	OK(hipHostRegister(host, 2 * page, hipHostRegisterMapped));
	OK(hipHostGetDevicePointer(&device, host, 0));
	stamp(device, 9);
	/* As free() does it: past any preloaded munmap. */
	EXPECT(syscall(SYS_munmap, host + page, page) == 0);
	stamp(device, 10);
	count_from<<<1, words>>>(static_cast<int *>(device) + page / sizeof(int), 0);
	GIVES(hipErrorIllegalAddress, hipDeviceSynchronize());
}

static hipIpcMemHandle_t handle_of(void *pointer)
{
	hipIpcMemHandle_t handle;

	OK(hipIpcGetMemHandle(&handle, pointer));
	return handle;
}

static char *open_handle(hipIpcMemHandle_t handle)
{
	void *pointer = nullptr;

	OK(hipIpcOpenMemHandle(&pointer, handle, hipIpcMemLazyEnablePeerAccess));
	return static_cast<char *>(pointer);
}

CASE(when_named, importer)
{
	partner parent;
	char *small = open_handle(parent.receive<hipIpcMemHandle_t>());
	int word = 0;

	EXPECT(is_stamped(small, 10));
	stamp(small, 11);
	OK(hipSetDevice(1));

	char *large = open_handle(parent.receive<hipIpcMemHandle_t>());

	OK(hipMemcpy(&word, large + 3 * mebibyte + 4, 4, hipMemcpyDeviceToHost));
	EXPECT(word == 21);
	stamp(large, 22);
	parent.meet();
	parent.meet();
	EXPECT(is_stamped(large + 3 * mebibyte, 20));
	OK(hipIpcCloseMemHandle(large));
	OK(hipSetDevice(0));
	OK(hipIpcCloseMemHandle(small));
}

CASE(everywhere, another_process_shares_memory_until_both_let_go)
{
	partner child("importer");
	char *neighbour, *small, *large;

	OK(hipMalloc(&neighbour, page));
	OK(hipMalloc(&small, page));
	OK(hipMalloc(&large, 4 * mebibyte));
	stamp(small, 10);
	stamp(large + 3 * mebibyte, 20);
	child.send(handle_of(small));
	child.send(handle_of(large));
	child.meet();
	EXPECT(is_stamped(small, 11) && is_stamped(large, 22));
	for (char *memory : { neighbour, small, large })
		OK(hipFree(memory));
	child.meet();
}

CASE(when_named, careless_importer)
{
	partner parent;
	auto handle = parent.receive<hipIpcMemHandle_t>();
	char *memory = open_handle(handle),
	     *inner = open_handle(parent.receive<hipIpcMemHandle_t>());
	void *other;

	EXPECT(open_handle(handle) == memory && inner == memory && is_stamped(inner + page, 30));
	EXPECT(size_of(memory) == 3 * page - 1);
	GIVES(hipErrorInvalidValue, hipFree(memory));
	OK(hipIpcCloseMemHandle(inner));
	OK(hipIpcCloseMemHandle(memory));
	EXPECT(is_stamped(inner + page, 30));
	OK(hipIpcCloseMemHandle(memory));
	GIVES(hipErrorInvalidValue, hipIpcCloseMemHandle(memory));

	memory = open_handle(handle);
	OK(hipDeviceReset());
	GIVES(hipErrorInvalidValue, hipIpcCloseMemHandle(memory));
	GIVES(hipErrorInvalidValue, hipIpcOpenMemHandle(&other, handle, 2));
	GIVES(hipErrorInvalidValue, hipIpcOpenMemHandle(&other, {}, hipIpcMemLazyEnablePeerAccess));
	memset(&handle, 0x5a, sizeof(handle));
	GIVES(hipErrorInvalidValue,
	      hipIpcOpenMemHandle(&other, handle, hipIpcMemLazyEnablePeerAccess));
}

CASE(on_femur, openings_are_counted_and_bad_handles_refused)
{
	hipIpcMemHandle_t handle;
	char *memory;
	void *other;

	OK(hipMalloc(&memory, 3 * page - 1));
	stamp(memory + page, 30);
	{
		partner child("careless_importer");

		child.send(handle_of(memory));
		child.send(handle_of(memory + page));
	}
	GIVES(hipErrorInvalidContext,
	      hipIpcOpenMemHandle(&other, handle_of(memory), hipIpcMemLazyEnablePeerAccess));
	GIVES(hipErrorInvalidValue, hipIpcCloseMemHandle(memory));
	OK(hipFree(memory));
	GIVES(hipErrorInvalidValue, hipIpcGetMemHandle(&handle, memory));
}

CASE(on_femur, a_block_that_is_used_again_shows_nothing_of_its_last_life)
{
	for (bool on_host : { false, true }) {
		const auto allocate = [&](char **block, size_t size) {
			OK(on_host ? hipHostMalloc(block, size) : hipMalloc(block, size));
		};
		unsigned int first_id, second_id;
		char *first, *second;
		size_t size;

		allocate(&first, 5000);
		OK(hipMemset(first, 1, 5000));
		OK(hipPointerGetAttribute(&first_id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, first));
		OK(hipFree(first));
		GIVES(hipErrorInvalidValue, hipMemPtrGetInfo(first, &size));
		GIVES(hipErrorInvalidValue, hipMemset(first, 0, 1));
		GIVES(hipErrorInvalidValue, hipFree(first));
		allocate(&second, 8000);
		OK(hipPointerGetAttribute(&second_id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, second));
		OK(hipMemPtrGetInfo(second + 7999, &size));
		EXPECT(second == first && second_id != first_id && size == 8000);
		EXPECT(!on_host || std::count(second, second + size, 0) == 8000);
		OK(hipFree(second));
	}
}

CASE(on_femur, a_block_that_was_exported_is_not_kept_and_kept_ones_count_as_free)
{
	size_t before, after, total;
	hipIpcMemHandle_t handle;
	char *blocks[40], *again;

	OK(hipMemGetInfo(&before, &total));
	for (char *&block : blocks)
		OK(hipMalloc(&block, 1 << 20));
	OK(hipIpcGetMemHandle(&handle, blocks[39]));
	for (char *block : blocks)
		OK(hipFree(block));
	OK(hipMalloc(&again, 1 << 20));
	EXPECT(again == blocks[38]);
	OK(hipFree(again));
	OK(hipMemGetInfo(&after, &total));
	/* ROCr cuts 2 MiB in two, and calls neither half free while one at each end is kept. */
	EXPECT(after + 2 * mebibyte >= before);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
