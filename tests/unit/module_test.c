/* Bundles, code objects, registration, and the small formats that programs hand over. */
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "harness.h"
#include "hip/compiler.h"
#include "hostcall/hostcall.h"
#include "hostcall/printf.h"
#include "module/module.h"
#include "module/occupancy.h"
#include "module/target.h"
#include "queue/ring.h"
#include "runtime/start.h"
#include "stream/stream.h"

static char bundle[1 << 16];
static size_t bundle_size;

static void put(const void *bytes, size_t size)
{
	memcpy(bundle + bundle_size, bytes, size);
	bundle_size += size;
}

/* As clang's documentation lays it out. An entry holds 8 bytes: its own index. */
static struct femur_bytes make_bundle(const char *const *targets, uint64_t count)
{
	bundle_size = 0;
	put("__CLANG_OFFLOAD_BUNDLE__", 24);
	put(&count, 8);
	for (uint64_t i = 0; i < count; i++) {
		char id[80];
		uint64_t length = sprintf(id, "hipv4-amdgcn-amd-amdhsa--%s", targets[i]);

		put((uint64_t[]){ 4096 + 8 * i, 8, length }, 24);
		put(id, length);
		memcpy(bundle + 4096 + 8 * i, &i, 8);
	}
	return (struct femur_bytes){ bundle, 4096 + 8 * count };
}

/* The index of the entry for a gfx90a:sramecc+:xnack-, or minus the status. */
static int select_from(struct femur_bytes image)
{
	static const struct femur_device device = { .info.target = "gfx90a:sramecc+:xnack-" };
	struct femur_bytes code;
	void *buffer;
	enum femur_status status = femur_bundle_select(image, &device, &code, &buffer);
	int index = status ? -(int)status : code.data[0];

	free(buffer);
	return index;
}

#define BUNDLE(...) \
	make_bundle((const char *[]){ __VA_ARGS__ }, COUNT_OF(((const char *[]){ __VA_ARGS__ })))

static void the_closest_target_wins(void)
{
	assert_int_equal(select_from(BUNDLE("gfx906", "gfx90a", "gfx90a:xnack-", "gfx90c")), 2);
	assert_int_equal(select_from(BUNDLE("gfx90a:xnack+", "gfx90a")), 1);
	assert_int_equal(select_from(BUNDLE("gfx90a:sramecc-:xnack-", "gfx9-generic")),
			 -FEMUR_NO_BINARY);
	assert_non_null(strstr(errors_said(), "for gfx90a:sramecc-:xnack-, gfx9-generic, but"));
	assert_in_range(femur_target_fit("gfx11-generic", "gfx1151"), 1,
			femur_target_fit("gfx1151", "gfx1151") - 1);
	assert_false(femur_target_fit("gfx10-3-generic", "gfx1010"));
}

static void compressed_bundles_open_and_absurd_ones_are_refused(void)
{
	struct femur_bytes plain = BUNDLE("gfx906", "gfx90a");
	char packed[8192] = "CCOB\3\0\1\0";
	uLongf length = sizeof(packed) - 24;

	memcpy(packed + 16, &plain.size, 8);
	ZSTD_compress(packed + 32, sizeof(packed) - 32, plain.data, plain.size, 1);
	assert_int_equal(select_from((struct femur_bytes){ packed, sizeof(packed) }), 1);
	assert_int_equal(select_from((struct femur_bytes){ packed, 50 }), -FEMUR_BAD_IMAGE);
	packed[16 + 5] = 1;
	assert_int_equal(select_from((struct femur_bytes){ packed, sizeof(packed) }),
			 -FEMUR_BAD_IMAGE);
	assert_non_null(strstr(errors_said(), "the limit is 16 GiB"));

	packed[4] = 2;
	packed[6] = 0;
	memcpy(packed + 12, &plain.size, 4);
	assert_ok(compress((Bytef *)packed + 24, &length, (const Bytef *)plain.data, plain.size));
	assert_int_equal(select_from((struct femur_bytes){ packed, sizeof(packed) }), 1);
}

static void a_damaged_code_object_loads_or_is_refused_and_leaks_nothing(void)
{
	unsigned seed = 1, refused = 0;
	size_t size;
	const char *sound = read_code_object("gfx90a", &size);
	/* The call is given no size, so all that is readable behind the image may belong to it. */
	char *image = mmap(NULL, size + MIB(1), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ok(mprotect(image, size, PROT_READ | PROT_WRITE));
	for (int round = 0; round < 3000; round++) {
		hipFunction_t function;
		hipModule_t module;

		memcpy(image, sound, size);
		for (int i = 0; i < 3; i++)
			image[rand_r(&seed) % size] = rand_r(&seed);
		if (hipModuleLoadData(&module, image)) {
			refused++;
			continue;
		}
		hipModuleGetFunction(&function, module, "femur_copy");
		assert_ok(hipModuleUnload(module));
	}
	assert_in_range(refused, 100, 2900);
	assert_int_equal(mock.executables, 0);
}

static void registering_only_records_and_code_loads_once_for_each_device(void)
{
	static const char stubs[5000], shadow;
	size_t size;
	struct hip_fat_binary wrapper = { HIP_FAT_BINARY_MAGIC, 1,
					  read_code_object("gfx90a", &size) };
	void *binary = __hipRegisterFatBinary(&wrapper), *address;
	void *arguments[] = { &size, &size, &size, &size };
	const dim3 one = { 1, 1, 1 };

	for (size_t i = 0; i < sizeof(stubs); i++)
		__hipRegisterFunction(binary, &stubs[i], "", i ? "femur_fill" : "missing");
	__hipRegisterVar(binary, &shadow, "", "variable");
	assert_false(mock.started);
	for (size_t i = 0; i < sizeof(stubs); i++)
		assert_int_equal(hipLaunchKernel(&stubs[i], one, one, arguments, 0, NULL),
				 i ? hipSuccess : hipErrorInvalidDeviceFunction);
	assert_int_equal(hipGetSymbolAddress(&address, &stubs[1]), hipErrorInvalidSymbol);
	assert_gives(mock.executables, 1, hipGetSymbolAddress(&address, &shadow));
	assert_int_equal(hipFree(address), hipErrorInvalidValue);

	assert_ok(hipSetDevice(1));
	for (int i = 1; i < 3; i++) {
		assert_int_equal(hipLaunchKernel(&stubs[i], one, one, arguments, 0, NULL),
				 hipErrorNoBinaryForGpu);
		assert_int_equal(strstr(errors_said(), "needs gfx1100") != NULL, i == 1);
	}
	__hipUnregisterFatBinary(binary);
	assert_int_equal(mock.executables, 0);
	assert_int_equal(hipGetSymbolAddress(&address, &shadow), hipErrorInvalidSymbol);
}

static void a_managed_variable_is_at_home_with_no_gpu_and_after_its_binary_goes(void)
{
	void *binary = __hipRegisterFatBinary(&(struct hip_fat_binary){ HIP_FAT_BINARY_MAGIC, 1 });
	int home = 5, *variable = NULL;

	__hipRegisterManagedVar(binary, (void **)&variable, &home, "variable", sizeof(home));
	assert_int_equal(variable == &home, !mock.gpu_count);
	++*variable;
	__hipUnregisterFatBinary(binary);
	assert_true(variable == &home && home == 6);
}

static hipError_t load_fill(int device, const char *target, hipFunction_t *out_function)
{
	hipModule_t module;
	size_t size;

	*out_function = NULL;
	assert_ok(hipSetDevice(device));

	hipError_t error = hipModuleLoadData(&module, read_code_object(target, &size));

	return error ? error : hipModuleGetFunction(out_function, module, "femur_fill");
}

static void generic_code_loads_on_its_family_only(void)
{
	hipFunction_t function;

	/* A clang before 19 has no generic targets. */
	if (access("src/module/builtin-gfx11-generic.co", R_OK)) {
		puts("left out: generic targets, which this clang lacks");
		return;
	}
	assert_ok(load_fill(1, "gfx11-generic", &function));
	assert_ok(load_fill(2, "gfx10-3-generic", &function));
	assert_int_equal(load_fill(2, "gfx10-1-generic", &function), hipErrorNoBinaryForGpu);
	assert_int_equal(load_fill(0, "gfx9-generic", &function), hipErrorNoBinaryForGpu);
}

static void a_hundred_thousand_loads_of_a_file_leave_nothing_behind(void)
{
	const int first_free_descriptor = dup(0);
	size_t before = 0;

	close(first_free_descriptor);
	for (int i = -2000; i < 100000; i++) {
		hipFunction_t function;
		hipModule_t module;

		if (!i)
			before = mallinfo2().uordblks;
		assert_ok(hipModuleLoad(&module, "src/module/builtin-gfx90a.co"));
		assert_ok(hipModuleGetFunction(&function, module, "femur_fill"));
		assert_ok(hipModuleUnload(module));
	}
	assert_in_range(mallinfo2().uordblks, 0, before + 4096);
	assert_int_equal(dup(0), first_free_descriptor);
	assert_int_equal(mock.executables, 0);
}

static uint64_t zero;
static void *zeros[] = { &zero, &zero, &zero, &zero };

/* The kernels among the packets from `first` on, and how many of them have the barrier bit. */
static int count_kernels(size_t first, int *out_ordered)
{
	int count = *out_ordered = 0;

	for (const struct mock_record *record = &mock.packets[first];
	     record < &mock.packets[mock.packet_count]; record++) {
		if (type_of(record) != HSA_PACKET_TYPE_KERNEL_DISPATCH)
			continue;
		count++;
		*out_ordered += record->packet.dispatch.header >> HSA_PACKET_HEADER_BARRIER & 1;
	}
	return count;
}

static void only_a_gpu_with_a_global_barrier_has_it_set_up(void)
{
	for (int device = 0; device < 4; device++) {
		const size_t first = mock.packet_count;
		hipFunction_t function;
		int ordered;

		assert_ok(load_fill(device, mock_gpus[device].isa, &function));
		assert_ok(hipModuleLaunchCooperativeKernel(function, 5, 1, 1, 1, 1, 1, 0, NULL,
							   zeros));
		assert_int_equal(count_kernels(first, &ordered), device % 2 ? 1 : 2);
	}
}

static void a_launch_in_any_order_alone_lacks_the_barrier_bit(void)
{
	hipFunction_t function;
	int ordered;

	assert_ok(load_fill(0, "gfx90a", &function));
	for (int i = 0; i < 3; i++)
		assert_ok(hipExtModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, zeros, NULL,
						   NULL, NULL, i == 1 ? hipExtAnyOrderLaunch : 0));
	assert_int_equal(count_kernels(0, &ordered), 3);
	assert_int_equal(ordered, 2);
}

static void a_gpu_without_atomics_says_that_it_joins_no_team_and_does_not(void)
{
	hipFunctionLaunchParams parts[2];
	int answer;

	for (int i = 0; i < 2; i++) {
		parts[i] = (hipFunctionLaunchParams){ NULL, 1, 1, 1, 1, 1, 1, 0, NULL, zeros };
		assert_ok(load_fill(i, mock_gpus[i].isa, &parts[i].function));
		assert_ok(hipStreamCreate(&parts[i].hStream));
		assert_gives(
			answer, 1,
			hipDeviceGetAttribute(&answer, hipDeviceAttributeCooperativeLaunch, i));
		assert_gives(answer, mock_gpus[i].host_atomics,
			     hipDeviceGetAttribute(
				     &answer, hipDeviceAttributeCooperativeMultiDeviceLaunch, i));
	}
	assert_int_equal(hipModuleLaunchCooperativeKernelMultiDevice(parts, 2, 0),
			 hipErrorNotSupported);
	assert_int_equal(count_kernels(0, &answer), 0);
}

/* The waves on each SIMD are those that clang prints as "Occupancy" for such a kernel. */
static void occupancy_follows_each_familys_registers(void)
{
	static const struct {
		int device, wave_size, registers, waves;
	} rows[] = {
		{ 0, 64, 72, 7 },  { 0, 64, 129, 3 }, { 3, 64, 200, 2 }, { 1, 32, 96, 16 },
		{ 1, 32, 97, 12 }, { 1, 64, 97, 7 },  { 2, 32, 65, 12 }, { 2, 64, 129, 3 },
	};

	assert_ok(femur_start());
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct femur_kernel kernel = { .device = femur_device_at(rows[i].device),
						     .max_block_threads = 1024,
						     .wave_size = rows[i].wave_size,
						     .vector_registers = rows[i].registers };

		assert_int_equal(femur_occupancy(&kernel, 1, 0), 4 * rows[i].waves);
	}
}

static void a_reset_by_the_driver_is_a_lasting_error(void)
{
	mock.stalled = true;
	assert_ok(launch_marked(NULL, 1));
	assert_ok(mock_raise_reset(0));
	assert_non_null(strstr(errors_said(), "device 0 was reset"));
	assert_int_equal(hipDeviceSynchronize(), hipErrorLaunchFailure);
}

static void a_fault_names_the_kernel_that_a_late_read_index_has_not_reached(void)
{
	hipFunction_t function;

	mock.stalled = true;
	assert_ok(load_fill(0, "gfx90a", &function));
	for (int blocks = 1; blocks <= 9; blocks++)
		assert_ok(hipModuleLaunchKernel(function, blocks, 1, 1, 1, 1, 1, 0, NULL, zeros,
						NULL));
	for (int i = 0; i < 6; i++)
		femur_device_at(0)->queue->queues[0]->queue.ring[i].header =
			HSA_PACKET_TYPE_INVALID;
	assert_ok(mock_raise_fault(0));

	const char *said = errors_said();

	assert_non_null(strstr(said, "with 6 x 1 x 1 threads"));
	assert_null(strstr(said, "with 1 x 1 x 1 threads"));
}

static void code_stays_loaded_if_a_fault_hides_whether_it_runs(void)
{
	hipModule_t module;
	size_t size;

	assert_ok(launch_marked(NULL, 1));
	assert_gives(mock.executables, 2,
		     hipModuleLoadData(&module, read_code_object("gfx90a", &size)));
	assert_ok(mock_raise_fault(0));
	assert_int_equal(hipModuleUnload(module), hipErrorIllegalAddress);
	assert_int_equal(mock.executables, 2);
}

static void a_fault_while_code_loads_ends_the_load(void)
{
	hipFunction_t function;

	assert_ok(launch_marked(NULL, 1));
	mock.faults_in_freeze = true;
	assert_int_equal(load_fill(0, "gfx90a", &function), hipErrorIllegalAddress);
	assert_int_equal(load_fill(0, "gfx90a", &function), hipErrorIllegalAddress);
}

static void add_up(uint64_t *results, const uint64_t *arguments)
{
	results[0] = arguments[0] + arguments[1];
}

/* This plays a wave, by the layout of the device library's hostcall_impl.cl. */
static void a_hostcall_is_served_though_its_interrupt_is_lost(void)
{
	struct femur_queue *queue;

	mock.loses_interrupts = true;
	assert_ok(femur_start());
	assert_ok(femur_stream_begin(femur_null_stream(femur_device_at(0)), 0, &queue));
	femur_queue_unlock(queue);
	assert_ok(femur_hostcall_prepare(queue, &(struct femur_kernel){ .needs_hostcall = true }));
	femur_queue_lock(queue);
	mock.stalled = true;
	assert_ok(femur_queue_append_fence(queue, NULL));
	femur_queue_expect_hostcalls(queue);
	femur_queue_unlock(queue);

	struct {
		struct {
			uint64_t next, lanes;
			_Atomic uint32_t service, control;
		} * requests;
		uint64_t (*slots)[64][8];
		_Atomic int64_t *doorbell;
		_Atomic uint64_t free_stack, ready_stack;
	} *buffer = femur_queue_hostcall_link(queue)->buffer;

	memcpy(buffer->slots[1][0], (uint64_t[]){ (uintptr_t)add_up, 40, 2 }, 24);
	buffer->requests[1].next = 0;
	buffer->requests[1].lanes = 1;
	buffer->requests[1].service = buffer->requests[1].control = 1;
	buffer->ready_stack = 1;
	++*buffer->doorbell;
	while (buffer->requests[1].control)
		usleep(1000);
	assert_int_equal(buffer->slots[1][0][0], 42);
}

static void assert_prints(const char *expected, const char *format, const uint64_t *words,
			  int count)
{
	uint64_t message[32] = { 0 };
	size_t length = strlen(format) / 8 + 1;
	char text[128] = "";
	FILE *stream = fmemopen(text, sizeof(text), "w");

	memcpy(message, format, strlen(format) + 1);
	for (int i = 0; i < count; i++)
		message[length++] = words[i];
	assert_int_equal(femur_printf_format(stream, message, length), strlen(expected));
	fclose(stream);
	assert_string_equal(text, expected);
}

static void printf_takes_only_the_arguments_that_were_sent(void)
{
	assert_prints("[  -1|ffffffffffffffff|0.50]", "[%*hd|%zx|%.*Lf]",
		      (uint64_t[]){ 4, 0xffff, UINT64_MAX, 2, 0x3fe0000000000000 }, 5);
	assert_prints("a7 b", "a%n%d b%d c", (uint64_t[]){ 8, 7 }, 2);
	assert_prints("x", "x%s", (uint64_t[]){ 0x6161616161616161 }, 1);
	assert_prints("x", "x%9$s", (uint64_t[]){ 0 }, 1);
	assert_prints("100% ", "100%% %", NULL, 0);
}

static void half_conversions_follow_ieee_754(void)
{
	for (uint32_t half = 0; half < 0x7c00; half++) {
		int exponent = half >> 10;
		float value =
			ldexpf((half & 0x3ff) + (exponent ? 0x400 : 0), MAX(exponent, 1) - 25);
		float middle = value + ldexpf(0.5f, MAX(exponent, 1) - 25);

		assert_true(__gnu_h2f_ieee(half | 0x8000) == -value);
		assert_int_equal(__gnu_f2h_ieee(-value), half | 0x8000);
		assert_int_equal(__gnu_f2h_ieee(middle), half + half % 2);
		assert_int_equal(__gnu_f2h_ieee(nextafterf(middle, 0)), half);
		assert_int_equal(__gnu_f2h_ieee(nextafterf(middle, INFINITY)), half + 1);
	}
	assert_true(isinf(__gnu_h2f_ieee(__gnu_f2h_ieee(1e9f))));
	assert_true(isnan(__gnu_h2f_ieee(__gnu_f2h_ieee(NAN))));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(0, the_closest_target_wins),
		ON_GPUS(0, compressed_bundles_open_and_absurd_ones_are_refused),
		ON_GPUS(1, a_damaged_code_object_loads_or_is_refused_and_leaks_nothing),
		ON_GPUS(4, registering_only_records_and_code_loads_once_for_each_device),
		ON_GPUS(0, a_managed_variable_is_at_home_with_no_gpu_and_after_its_binary_goes),
		ON_GPUS(1, a_managed_variable_is_at_home_with_no_gpu_and_after_its_binary_goes),
		ON_GPUS(3, generic_code_loads_on_its_family_only),
		ON_GPUS(1, a_hundred_thousand_loads_of_a_file_leave_nothing_behind),
		ON_GPUS(4, only_a_gpu_with_a_global_barrier_has_it_set_up),
		ON_GPUS(1, a_launch_in_any_order_alone_lacks_the_barrier_bit),
		ON_GPUS(2, a_gpu_without_atomics_says_that_it_joins_no_team_and_does_not),
		ON_GPUS(4, occupancy_follows_each_familys_registers),
		ON_GPUS(1, a_reset_by_the_driver_is_a_lasting_error),
		ON_GPUS(1, a_fault_names_the_kernel_that_a_late_read_index_has_not_reached),
		ON_GPUS(1, code_stays_loaded_if_a_fault_hides_whether_it_runs),
		ON_GPUS(1, a_fault_while_code_loads_ends_the_load),
		ON_GPUS(1, a_hostcall_is_served_though_its_interrupt_is_lost),
		ON_GPUS(0, printf_takes_only_the_arguments_that_were_sent),
		ON_GPUS(0, half_conversions_follow_ieee_754),
	};

	return run_unit_tests(tests, COUNT_OF(tests), argc, argv);
}
