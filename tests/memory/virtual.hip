/* Reserved addresses, physical memory, and mappings of one into the other. */
#include "support.h"

using physical = hipMemGenericAllocationHandle_t;

constexpr size_t chunk = 2 * mebibyte;
constexpr auto by_descriptor = hipMemHandleTypePosixFileDescriptor;

static hipMemAllocationProp on_device(int device,
				      hipMemAllocationHandleType type = hipMemHandleTypeNone)
{
	hipMemAllocationProp properties{};

	properties.type = hipMemAllocationTypePinned;
	properties.location = { hipMemLocationTypeDevice, device };
	properties.requestedHandleType = type;
	return properties;
}

CASE(everywhere, what_was_never_reserved_cannot_be_freed)
{
	EXPECT(hipMemAddressFree(nullptr, chunk) != hipSuccess);
}

#if HIP_VERSION_MAJOR < 6
CASE(on_femur, hip_5_has_no_virtual_memory)
{
	const hipMemAllocationProp properties = on_device(0, by_descriptor);
	physical handle;
	void *range;

	GIVES(hipErrorNotSupported, hipMemCreate(&handle, chunk, &properties, 0));
	GIVES(hipErrorNotSupported, hipMemAddressReserve(&range, chunk, 0, nullptr, 0));
}
#else
static physical create(hipMemAllocationProp properties = on_device(0))
{
	physical handle;

	OK(hipMemCreate(&handle, chunk, &properties, 0));
	return handle;
}

static char *reserve(size_t size, size_t alignment = 0)
{
	void *range = nullptr;

	OK(hipMemAddressReserve(&range, size, alignment, nullptr, 0));
	return static_cast<char *>(range);
}

static void allow(void *start, size_t size, hipMemAccessDesc access = access_for(0))
{
	OK(hipMemSetAccess(start, size, &access, 1));
}

static char *map_alone(physical handle)
{
	char *range = reserve(chunk);

	OK(hipMemMap(range, chunk, 0, handle, 0));
	allow(range, chunk);
	return range;
}

static void unmap_and_free(void *range, size_t size = chunk)
{
	OK(hipMemUnmap(range, size));
	OK(hipMemAddressFree(range, size));
}

static unsigned long long access_of(int device, void *pointer)
{
	const hipMemLocation location = { hipMemLocationTypeDevice, device };
	unsigned long long flags = 99;

	OK(hipMemGetAccess(&flags, &location, pointer));
	return flags;
}

CASE(everywhere, physical_memory_keeps_its_data_between_mappings)
{
	hipMemAllocationProp properties = on_device(1);
	physical handle = create(properties), found;
	char *first = reserve(chunk), *second;
	size_t granule = 0;

	EXPECT(attribute(hipDeviceAttributeVirtualMemoryManagementSupported) == 1);
	OK(hipMemGetAllocationGranularity(&granule, &properties,
					  hipMemAllocationGranularityMinimum));
	EXPECT(granule == page);
	GIVES(HIP_VERSION_MAJOR >= 7 ? hipErrorInvalidValue : hipErrorOutOfMemory,
	      hipMemAddressReserve(reinterpret_cast<void **>(&second), page + 1, 0, nullptr, 0));
	properties = {};
	OK(hipMemGetAllocationPropertiesFromHandle(&properties, handle));
	EXPECT(properties.type == hipMemAllocationTypePinned && properties.location.id == 1);
	OK(hipMemMap(first, chunk, 0, handle, 0));
	EXPECT(access_of(0, first) == hipMemAccessFlagsProtNone);
	allow(first, chunk);
	allow(first, chunk, access_for(1, hipMemAccessFlagsProtRead));
	EXPECT(access_of(0, first + 1) == hipMemAccessFlagsProtReadWrite);
	EXPECT(access_of(1, first) == hipMemAccessFlagsProtRead);
	stamp(first, 1);
	OK(hipMemUnmap(first, chunk));
	second = map_alone(handle);
	EXPECT(is_stamped(second, 1));
	OK(hipMemRetainAllocationHandle(&found, second));
	EXPECT(found == handle);
	OK(hipMemRelease(handle));
	EXPECT(is_stamped(second, 1));
	unmap_and_free(second);
	OK(hipMemAddressFree(first, chunk));
}

/* As llama.cpp's pool does: each handle is released at once, and all is unmapped in one call. */
CASE(on_femur, adjacent_chunks_are_one_range)
{
	const size_t before = free_memory(), size = 3 * chunk;
	char *range = reserve(size + chunk, 64 * mebibyte);
	std::vector<char> out(size), back(size);

	EXPECT(reinterpret_cast<uintptr_t>(range) % (64 * mebibyte) == 0);
	for (char *at = range; at < range + size; at += chunk) {
		physical handle = create();

		OK(hipMemMap(at, chunk, 0, handle, 0));
		OK(hipMemRelease(handle));
	}
	EXPECT(free_memory() == before - size);
	allow(range, size);
	stamp(range + chunk - 8, 2);
	EXPECT(is_stamped(range + chunk - 8, 2));
	for (size_t i = 0; i < size; i++)
		out[i] = char(i % 251);
	OK(hipMemcpy(range, out.data(), size, hipMemcpyHostToDevice));
	OK(hipMemset(range + 2 * chunk - 5, 7, 10));
	memset(&out[2 * chunk - 5], 7, 10);
	OK(hipMemcpy(back.data(), range, size, hipMemcpyDeviceToHost));
	EXPECT(back == out);
	GIVES(hipErrorInvalidValue, hipMemset(range + size - 5, 7, 10));

	const size_t mapped = free_memory();

	GIVES(hipErrorInvalidValue, hipMemUnmap(range, size + chunk));
	OK(hipMemUnmap(range, size));
	EXPECT(free_memory() == mapped + size);
	OK(hipMemAddressFree(range, size + chunk));
}

CASE(on_femur, references_are_counted_and_misuse_changes_nothing)
{
	physical handle = create(), found;
	char *range = map_alone(handle), *twin = reserve(2 * chunk);
	hipMemAccessDesc access = access_for(0);
	int descriptor;

	GIVES(hipErrorInvalidValue, hipMemMap(range, chunk, 0, handle, 0));
	GIVES(hipErrorInvalidValue, hipMemMap(twin, 2 * chunk, 0, handle, 0));
	GIVES(hipErrorInvalidValue, hipMemMap(twin + 1, chunk, 0, handle, 0));
	GIVES(hipErrorInvalidValue, hipMemMap(twin, chunk, 0, reinterpret_cast<physical>(twin), 0));
	GIVES(hipErrorInvalidValue, hipMemSetAccess(range, chunk - page, &access, 1));
	GIVES(hipErrorInvalidValue, hipMemSetAccess(twin, chunk, &access, 1));
	GIVES(hipErrorInvalidValue, hipMemUnmap(range + page, chunk - page));
	GIVES(hipErrorInvalidValue, hipMemAddressFree(range, chunk));
	GIVES(hipErrorInvalidValue, hipFree(range));
	GIVES(hipErrorInvalidValue,
	      hipMemExportToShareableHandle(&descriptor, handle, by_descriptor, 0));

	OK(hipMemMap(twin, chunk, 0, handle, 0));
	GIVES(hipErrorInvalidValue, hipMemset(twin, 0, 4));
	allow(twin, chunk);
	stamp(range, 3);
	EXPECT(is_stamped(twin, 3));
	OK(hipMemRelease(handle));
	GIVES(hipErrorInvalidValue, hipMemRelease(handle));
	OK(hipMemRetainAllocationHandle(&found, twin + 5));
	unmap_and_free(range);
	OK(hipMemUnmap(twin, chunk));
	OK(hipMemAddressFree(twin, 2 * chunk));
	range = map_alone(found);
	EXPECT(is_stamped(range, 3));
	OK(hipMemRelease(found));
	unmap_and_free(range);
	GIVES(hipErrorInvalidValue, hipMemRelease(found));
}

CASE(when_named, importer)
{
	partner parent;
	int descriptor = parent.pass();
	physical handle;

	parent.meet();
#if HIP_VERSION_MAJOR >= 7
	OK(hipMemImportFromShareableHandle(
		&handle, reinterpret_cast<void *>(intptr_t{ descriptor }), by_descriptor));
#else
	OK(hipMemImportFromShareableHandle(&handle, &descriptor, by_descriptor));
#endif
	close(descriptor);

	char *range = map_alone(handle);

	EXPECT(is_stamped(range, 4));
	unmap_and_free(range);
	OK(hipMemRelease(handle));
}

CASE(everywhere, a_descriptor_carries_memory_to_another_process)
{
	partner child("importer");
	physical handle = create(on_device(0, by_descriptor));
	char *range = map_alone(handle);
	int descriptor = -1;

	OK(hipMemExportToShareableHandle(&descriptor, handle, by_descriptor, 0));
	child.pass(descriptor);
	stamp(range, 4);
	unmap_and_free(range);
	OK(hipMemRelease(handle));
	child.meet();
}

CASE(everywhere, a_dma_buf_is_imported_as_external_memory)
{
	physical handle = create(on_device(0, by_descriptor));
	char *range = map_alone(handle);
	hipExternalMemoryHandleDesc whole{};
	hipExternalMemoryBufferDesc part{};
	hipExternalMemory_t external;
	void *view;

	whole.type = hipExternalMemoryHandleTypeOpaqueFd;
	whole.size = chunk;
	OK(hipMemExportToShareableHandle(&whole.handle.fd, handle, by_descriptor, 0));
	OK(hipImportExternalMemory(&external, &whole));
	part.offset = page;
	part.size = chunk;
	GIVES(hipErrorInvalidValue, hipExternalMemoryGetMappedBuffer(&view, external, &part));
	part.size = page;
	OK(hipExternalMemoryGetMappedBuffer(&view, external, &part));
	stamp(view, 7);
	EXPECT(view != range + page && is_stamped(range + page, 7));
	OK(hipDestroyExternalMemory(external));
	EXPECT(is_stamped(view, 7));
	OK(hipFree(view));
	close(whole.handle.fd);
	unmap_and_free(range);
	OK(hipMemRelease(handle));
}
#endif

#if HIP_VERSION_MAJOR >= 7
CASE(on_femur, memory_that_was_exported_is_freed_with_its_last_reference)
{
	const size_t available = free_memory();

	for (int round = 0; round < 100; round++) {
		physical handle = create(on_device(0, by_descriptor));
		int descriptor = -1;

		OK(hipMemExportToShareableHandle(&descriptor, handle, by_descriptor, 0));
		EQUAL(close(descriptor), 0);
		OK(hipMemRelease(handle));
	}
	EQUAL(free_memory(), available);
}

CASE(on_femur, a_dma_buf_starts_where_the_range_does_or_is_refused)
{
	int descriptor = -1, large_bar;
	char *memory;

	OK(hipMalloc(&memory, chunk));
	GIVES(hipErrorInvalidValue,
	      hipMemGetHandleForAddressRange(&descriptor, memory + page, page,
					     hipMemRangeHandleTypeDmaBufFd, 0));
	OK(hipDeviceGetAttribute(&large_bar, hipDeviceAttributeIsLargeBar, 0));
	GIVES(large_bar ? hipSuccess : hipErrorNotSupported,
	      hipMemGetHandleForAddressRange(&descriptor, memory, page,
					     hipMemRangeHandleTypeDmaBufFd,
					     hipMemRangeFlagDmaBufMappingTypePcie));
	EXPECT(!large_bar || !close(descriptor));
	OK(hipFree(memory));
}

CASE(everywhere, an_allocation_is_exported_as_a_dma_buf)
{
	int descriptor = -1;
	physical handle;
	char *memory, *range;

	OK(hipMalloc(&memory, chunk));
	stamp(memory, 5);
	OK(hipMemGetHandleForAddressRange(&descriptor, memory, chunk, hipMemRangeHandleTypeDmaBufFd,
					  0));
	OK(hipMemImportFromShareableHandle(
		&handle, reinterpret_cast<void *>(intptr_t{ descriptor }), by_descriptor));
	close(descriptor);
	range = map_alone(handle);
	EXPECT(is_stamped(range, 5));
	unmap_and_free(range);
	OK(hipMemRelease(handle));
	OK(hipFree(memory));
}

CASE(everywhere, the_host_can_be_given_access)
{
	hipMemAllocationProp properties = on_device(0);

	properties.location.type = hipMemLocationTypeHost;

	physical handle = create(properties);
	char *range = map_alone(handle);

	allow(range, chunk, { properties.location, hipMemAccessFlagsProtReadWrite });
	stamp(range, 6);
	EXPECT(reinterpret_cast<int *>(range)[1] == 7);
	OK(hipMemGetAllocationPropertiesFromHandle(&properties, handle));
	EXPECT(properties.location.type == hipMemLocationTypeHost);
	unmap_and_free(range);
	OK(hipMemRelease(handle));
}
#endif

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
