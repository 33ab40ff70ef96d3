/* Copies and fills, against memcpy and memset on the host. Expects two GPUs. */
#include <random>
#include <thread>

#include "../hip/harness.h"

using bytes = std::vector<unsigned char>;

constexpr size_t capacity = 5 << 20;
/* On both sides of each size at which Femur changes its method. */
constexpr size_t sizes[] = { 1, 3, 17, 4099, 16384, 16385, 65535, 65536, (4 << 20) + 5 };

static std::mt19937 generator(7);

__device__ int table[4] = { 1, 2, 3, 4 };
__device__ int spare[2];
__constant__ int factor;

__global__ void scale_table()
{
	table[threadIdx.x] *= factor;
}

__global__ void add_one(int *value)
{
	++*value;
}

__global__ void store_when_open(volatile int *open, int *value)
{
	while (!*open)
		__builtin_amdgcn_s_sleep(100);
	*value = 5;
}

/* Some memory of one kind, and what it should hold. */
struct region {
	unsigned char *memory;
	bytes model = bytes(capacity);

	explicit region(void *memory) : memory(static_cast<unsigned char *>(memory))
	{
		for (size_t i = 0; i < capacity; i += 4)
			*reinterpret_cast<uint32_t *>(&model[i]) = generator();
		OK(hipMemcpy(memory, model.data(), capacity, hipMemcpyDefault));
	}

	void check(size_t size) const
	{
		bytes found(size);

		OK(hipMemcpy(found.data(), memory, size, hipMemcpyDefault));
		EXPECT(!memcmp(found.data(), model.data(), size));
	}
};

static void *on_device(int device)
{
	void *memory;

	OK(hipSetDevice(device));
	OK(hipMalloc(&memory, capacity));
	OK(hipSetDevice(0));
	return memory;
}

static void *registered()
{
	void *memory = malloc(capacity);

	OK(hipHostRegister(memory, capacity, hipHostRegisterDefault));
	return memory;
}

static std::vector<region> one_of_each_kind()
{
	return { region(malloc(capacity)), region(shared<char>(capacity)), region(registered()),
		 region(on_device(0)), region(on_device(1)) };
}

CASE(everywhere, every_direction_size_and_alignment_copies_just_its_bytes)
{
	std::vector<region> sources = one_of_each_kind(), targets = one_of_each_kind();
	hipStream_t stream;

	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	for (const region &from : sources) {
		for (region &to : targets) {
			for (size_t size : sizes) {
				/* Large copies by single bytes would take the software GPU long. */
				const size_t in = generator() % 32;
				const size_t out = size > 65536 ? in : generator() % 32;

				if (generator() % 2) {
					OK(hipMemcpy(to.memory + out, from.memory + in, size,
						     hipMemcpyDefault));
				} else {
					OK(hipMemcpyAsync(to.memory + out, from.memory + in, size,
							  hipMemcpyDefault, stream));
					OK(hipStreamSynchronize(stream));
				}
				memcpy(&to.model[out], &from.model[in], size);
				to.check(size + 64);
			}
		}
	}
}

CASE(on_femur, fills_of_every_width_write_just_their_elements)
{
	std::vector<region> targets = one_of_each_kind();

	GIVES(hipErrorInvalidValue, hipMemset(targets[0].memory, 0, 1));
	for (region *to = &targets[1]; to <= &targets.back(); to++) {
		for (size_t width : { 1, 2, 4 }) {
			for (size_t count : { 1, 2, 7, 1000, 70001 }) {
				const size_t offset = generator() % 32;
				const uint32_t value = generator();
				unsigned char *start = to->memory + offset;

				OK(width == 1	? hipMemset(start, value, count)
				   : width == 2 ? hipMemsetD16(start, value, count)
						: hipMemsetD32Async(start, value, count, nullptr));
				for (size_t i = 0; i < count; i++)
					memcpy(&to->model[offset + i * width], &value, width);
				to->check(count * width + 64);
			}
		}
	}
}

CASE(on_femur, a_pageable_source_may_change_as_soon_as_the_call_returns)
{
	char *device = static_cast<char *>(on_device(0));
	const size_t piece = capacity / 20;
	bytes source(piece), expected, found(capacity);

	for (size_t size : { size_t(100), piece }) {
		expected.clear();
		for (int i = 0; i < 20; i++) {
			std::fill(source.begin(), source.end(), i + 1);
			expected.insert(expected.end(), size, i + 1);
			OK(hipMemcpyAsync(device + i * size, source.data(), size,
					  hipMemcpyHostToDevice));
		}
		OK(hipMemcpy(found.data(), device, 20 * size, hipMemcpyDeviceToHost));
		EXPECT(!memcmp(found.data(), expected.data(), 20 * size));
	}
}

CASE(everywhere, each_device_has_its_own_variables)
{
	for (int device = 0; device < 2; device++) {
		const int chosen = 10 + device, last = 9;
		int found[4];
		void *address;

		OK(hipSetDevice(device));
		OK(hipMemcpyToSymbol(HIP_SYMBOL(factor), &chosen, sizeof(int)));
		OK(hipMemcpyToSymbolAsync(HIP_SYMBOL(table), &last, sizeof(int), 3 * sizeof(int),
					  hipMemcpyHostToDevice));
		scale_table<<<1, 4>>>();
		OK(hipGetSymbolAddress(&address, HIP_SYMBOL(table)));
		OK(hipMemcpy(found, address, sizeof(found), hipMemcpyDeviceToHost));
		EXPECT(found[0] == chosen && found[2] == 3 * chosen && found[3] == 9 * chosen);
	}
	OK(hipSetDevice(0));
}

CASE(on_femur, every_form_of_a_symbol_copy_moves_its_bytes)
{
	const void *symbol = HIP_SYMBOL(spare);
	const int values[] = { 5, 6 };
	int found[3] = {};

	OK(hipMemcpyToSymbol_spt(symbol, values, 4, 4, hipMemcpyHostToDevice));
	OK(hipMemcpyFromSymbol_spt(found, symbol, 4, 4, hipMemcpyDeviceToHost));
	OK(hipMemcpyFromSymbolAsync(found + 1, symbol, 4, 4, hipMemcpyDeviceToHost, nullptr));
#if HIP_VERSION_MAJOR >= 6
	OK(hipMemcpyToSymbolAsync_spt(symbol, values + 1, 4, 0, hipMemcpyDefault, nullptr));
	OK(hipMemcpyFromSymbolAsync_spt(found + 2, symbol, 4, 0, hipMemcpyDefault, nullptr));
#endif
	OK(hipDeviceSynchronize());
	EXPECT(found[0] == 5 && found[1] == 5 && found[2] == (HIP_VERSION_MAJOR >= 6 ? 6 : 0));
	GIVES(hipErrorInvalidValue, hipMemcpyToSymbol(symbol, values, 8, 4));
}

CASE(on_femur, a_variable_of_another_device_can_be_filled_and_copied)
{
	void *far, *near = on_device(0);
	int found = 0;

	OK(hipSetDevice(1));
	OK(hipGetSymbolAddress(&far, HIP_SYMBOL(table)));
	OK(hipSetDevice(0));
	OK(hipMemset(far, 5, sizeof(int)));
	OK(hipMemcpy(near, far, sizeof(int), hipMemcpyDeviceToDevice));
	OK(hipMemcpy(&found, near, sizeof(int), hipMemcpyDeviceToHost));
	EXPECT(found == 0x05050505);
}

CASE(everywhere, kernels_reach_registered_memory_and_old_and_new_memory_of_a_peer)
{
	int *host = static_cast<int *>(registered()), *old = static_cast<int *>(on_device(1));
	int *mapped, found;

	OK(hipDeviceEnablePeerAccess(1, 0));
	OK(hipHostGetDevicePointer(reinterpret_cast<void **>(&mapped), host, 0));
	for (int *memory : { mapped, old, static_cast<int *>(on_device(1)) }) {
		found = 41;
		OK(hipMemcpy(memory, &found, sizeof(int), hipMemcpyDefault));
		add_one<<<1, 1>>>(memory);
		OK(hipDeviceSynchronize());
		OK(hipMemcpy(&found, memory, sizeof(int), hipMemcpyDefault));
		EXPECT(found == 42);
	}
	EXPECT(*host == 42);
	OK(hipHostUnregister(host));
	GIVES(hipErrorHostMemoryNotRegistered, hipHostUnregister(host));
}

CASE(on_femur, a_peer_copy_keeps_order_with_both_devices_and_lets_the_host_go_on)
{
	int *far = static_cast<int *>(on_device(1)), *near = static_cast<int *>(on_device(0));
	int *open = shared<int>(), found;

	OK(hipSetDevice(1));
	store_when_open<<<1, 1>>>(open, far);
	OK(hipSetDevice(0));
	OK(hipMemcpyPeer(near, 0, far, 1, sizeof(int)));
	OK(hipMemcpyPeer(far + 1, 1, near, 0, sizeof(int)));
	GIVES(hipErrorNotReady, hipStreamQuery(nullptr));
	OK(hipSetDevice(1));
	add_one<<<1, 1>>>(far + 1);
	*open = 1;
	OK(hipMemcpy(&found, far + 1, sizeof(int), hipMemcpyDeviceToHost));
	EXPECT(found == 6);
	OK(hipSetDevice(0));
}

CASE(on_femur, a_copy_within_the_host_is_done_when_the_call_returns)
{
	int *pinned = shared<int>(2);

	for (hipMemcpyKind kind : { hipMemcpyHostToHost, hipMemcpyDefault }) {
		const int before = pinned[0];

		add_one<<<1, 1>>>(pinned);
		OK(hipMemcpyAsync(pinned + 1, pinned, sizeof(int), kind));
		EXPECT(pinned[1] == before + 1);
	}
}

__device__ int unnamed[2] = { 5, 6 };

__global__ void tell_address(int **address)
{
	*address = unnamed;
}

CASE(on_femur, a_variable_can_be_copied_and_filled_at_the_address_that_a_kernel_tells)
{
	int **address = shared<int *>(1), found[2];

	tell_address<<<1, 1>>>(address);
	OK(hipDeviceSynchronize());
	OK(hipMemset(*address, 0, sizeof(int)));
	OK(hipMemcpy(found, *address, sizeof(found), hipMemcpyDeviceToHost));
	EXPECT(found[0] == 0 && found[1] == 6);
}

CASE(on_femur, a_reset_frees_memory_and_restores_variables)
{
	void *memory = on_device(0);
	size_t before, after, total;
	int found[4];

	OK(hipMemGetInfo(&before, &total));
	OK(hipDeviceReset());
	OK(hipMemGetInfo(&after, &total));
	EXPECT(after >= before + capacity);
	GIVES(hipErrorInvalidValue, hipFree(memory));
	OK(hipMemcpyFromSymbol(found, HIP_SYMBOL(table), sizeof(found)));
	EQUAL(found[1], 2);
	/* The factor starts as 0. */
	scale_table<<<1, 4>>>();
	OK(hipMemcpyFromSymbol(found, HIP_SYMBOL(table), sizeof(found)));
	EQUAL(found[1], 0);
}

/* Large enough to be pinned in two pieces, and in each way in which pinning has to give way. */
CASE(on_femur, large_pageable_copies_arrive_whole_and_in_order)
{
	const size_t size = (66 << 20) + 5, part = 9 << 20;
	std::vector<unsigned char> source(size + 3), result(size + 1);
	unsigned char *device;

	for (size_t i = 0; i < source.size(); i++)
		source[i] = i % 251;
	OK(hipMalloc(&device, size));
	OK(hipMemsetAsync(device, 0xff, 4096, nullptr));
	OK(hipMemcpyAsync(device, &source[3], size, hipMemcpyHostToDevice, nullptr));
	OK(hipMemsetAsync(device + size - 1, 0xff, 1, nullptr));
	OK(hipMemcpy(&result[1], device, size, hipMemcpyDeviceToHost));
	EXPECT(!result[0] && !memcmp(&result[1], &source[3], size - 1) && result[size] == 0xff);

	const auto send = [&](size_t to, const unsigned char *from, size_t bytes) {
		OK(hipMemcpyWithStream(device + to, from, bytes, hipMemcpyHostToDevice,
				       hipStreamPerThread));
	};
	std::thread other(send, 0, source.data(), part);

	send(part, source.data(), part + 4096);
	other.join();
	OK(hipHostRegister(&source[1 << 20], 4096, 0));
	send(3 * part, source.data(), part);
	OK(hipHostUnregister(&source[1 << 20]));
	OK(hipMemcpy(result.data(), device, 4 * part, hipMemcpyDeviceToHost));
	for (size_t at : { 0, 1, 3 })
		EXPECT(!memcmp(&result[at * part], source.data(), part));
	OK(hipFree(device));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
