/* The OpenMP layer through the compiler's own calls. The mock's device memory is plain memory. */
#include <string.h>

#include "harness.h"
#include "omp/llvm/grid.h"
#include "omp/llvm/routines.h"

enum action {
	ENTER,
	EXIT,
	UPDATE
};

struct clause {
	void *base, *begin;
	int64_t size, type;
};

static void construct(enum action action, int count, struct clause *clauses)
{
	void *bases[4], *begins[4];
	int64_t sizes[4], types[4];

	for (int i = 0; i < count; i++) {
		bases[i] = clauses[i].base;
		begins[i] = clauses[i].begin;
		sizes[i] = clauses[i].size;
		types[i] = clauses[i].type;
	}
	(action == ENTER  ? __tgt_target_data_begin_mapper
	 : action == EXIT ? __tgt_target_data_end_mapper
			  : __tgt_target_data_update_mapper)(NULL, 0, count, bases, begins, sizes,
							     types, NULL, NULL);
	for (int i = 0; i < count; i++)
		clauses[i].base = bases[i];
}

#define CONSTRUCT(action, ...) \
	construct(action, COUNT_OF(((struct clause[]){ __VA_ARGS__ })), \
		  (struct clause[]){ __VA_ARGS__ })
#define WHOLE(variable, type) \
	{ \
		&(variable), &(variable), sizeof(variable), type \
	}

/* OpenMP 5.2, section 5.8.3, byte by byte. */
enum {
	BYTES = 96
};
static struct {
	unsigned char host[BYTES], device[BYTES];
	int start[BYTES]; /* Of the mapping that holds the byte, or -1. */
	int references[BYTES];
} model;

static void model_copy(int first, int size, bool to_device)
{
	for (int i = first; i < first + size; i++) {
		if (to_device)
			model.device[i] = model.host[i];
		else
			model.host[i] = model.device[i];
	}
}

static void model_construct(enum action action, int first, int size, int type)
{
	int start = model.start[first];
	bool fresh = start < 0 && action == ENTER;

	for (int i = first; fresh && i < first + size; i++)
		start = model.start[i] = first;
	if (start < 0)
		return;
	if (action != UPDATE)
		model.references[start] = action == ENTER     ? model.references[start] + 1
					  : type & MAP_DELETE ? 0
							      : model.references[start] - 1;

	bool copies = action == UPDATE || type & MAP_ALWAYS || fresh || !model.references[start];

	if (copies && type & (MAP_TO | MAP_FROM))
		model_copy(first, size, type & MAP_TO);
	for (int i = start; !model.references[start] && i < BYTES && model.start[i] == start; i++)
		model.start[i] = -1;
}

static bool is_within_one_mapping_or_none(int first, int size)
{
	for (int i = first; i < first + size; i++) {
		if (model.start[i] != model.start[first])
			return false;
	}
	return true;
}

static void random_constructs_agree_with_the_specification(void)
{
	static const int types[][4] = {
		[ENTER] = { 0, MAP_TO, MAP_TO, MAP_TO | MAP_ALWAYS },
		[EXIT] = { 0, MAP_FROM, MAP_FROM | MAP_ALWAYS, MAP_DELETE },
		[UPDATE] = { MAP_TO, MAP_TO, MAP_FROM, MAP_FROM },
	};
	static unsigned char host[BYTES];
	unsigned seed = 5;

	mock.polls_per_packet = 2;
	memset(model.start, -1, sizeof(model.start));
	for (int round = 0; round < 12000; round++) {
		int size = 1 + rand_r(&seed) % 8, first = rand_r(&seed) % (BYTES - size + 1);
		enum action action = rand_r(&seed) % 3;
		int type = types[action][rand_r(&seed) % 4];
		bool undefined = action == ENTER && !type && model.start[first] < 0;

		if (!is_within_one_mapping_or_none(first, size))
			continue;
		CONSTRUCT(action, { host, host + first, size, type });
		model_construct(action, first, size, type);

		/* Both sides write: to one byte, or to all of a device copy without a value. */
		unsigned char *device = omp_get_mapped_ptr(host + first, 0);

		for (int i = 0; device && i < (undefined ? size : 1); i++)
			device[i] = model.device[first + i] = rand_r(&seed);
		host[first + size - 1] = model.host[first + size - 1] = rand_r(&seed);

		assert_memory_equal(host, model.host, BYTES);
		for (int i = 0; i < BYTES; i++) {
			device = omp_get_mapped_ptr(host + i, 0);
			assert_int_equal(device != NULL, model.start[i] >= 0);
			assert_true(!device || *device == model.device[i]);
		}
	}
}

static void a_construct_counts_a_mapping_once_and_a_hold_survives_delete(void)
{
	int pair[2] = { 1, 2 };

	CONSTRUCT(ENTER, WHOLE(pair, 0), WHOLE(pair[1], MAP_TO));
	assert_int_equal(*(int *)omp_get_mapped_ptr(&pair[1], 0), 2);
	CONSTRUCT(ENTER, WHOLE(pair, MAP_HOLD));
	CONSTRUCT(EXIT, WHOLE(pair, MAP_DELETE));
	assert_true(omp_target_is_present(pair, 0));
	pair[1] = 0;
	CONSTRUCT(EXIT, WHOLE(pair[1], MAP_FROM | MAP_HOLD), WHOLE(pair, MAP_HOLD));
	assert_int_equal(pair[1], 2);
	assert_false(omp_target_is_present(pair, 0));
}

static void a_pointer_finds_its_section_from_the_base_on_and_otherwise_keeps_its_value(void)
{
	int array[10];
	struct clause before = { array, array, 0, MAP_RETURN_PARAMETER };
	struct clause behind = { array + 8, array + 8, 0, MAP_RETURN_PARAMETER };

	CONSTRUCT(ENTER, { array, array + 4, 4 * sizeof(int), 0 });
	construct(ENTER, 1, &before);
	construct(ENTER, 1, &behind);
	assert_ptr_equal(before.base, (int *)omp_get_mapped_ptr(array + 4, 0) - 4);
	assert_ptr_equal(behind.base, array + 8);
}

static void members_keep_their_alignment_and_attached_pointers_their_values(void)
{
	int target[2];
	_Alignas(16) struct {
		int unmapped, count, *pointer;
	} record = { 0, 1, target };
	const int64_t member = INT64_C(1) << 48;

	CONSTRUCT(ENTER, { &record, &record.count, 12, 0 },
		  { &record.pointer, target + 1, 4, member | MAP_POINTER_AND_OBJECT });

	int **copy = omp_get_mapped_ptr(&record.pointer, 0);

	assert_int_equal((uintptr_t)copy % 16, 8);
	CONSTRUCT(UPDATE, { &record, &record.count, 12, MAP_TO });
	assert_ptr_equal(*copy + 1, omp_get_mapped_ptr(target + 1, 0));
	CONSTRUCT(EXIT, { &record, &record.count, 12, MAP_FROM });
	assert_ptr_equal(record.pointer, target);

	/* The attachment ended with the mapping. */
	CONSTRUCT(ENTER, WHOLE(record, MAP_TO));
	assert_ptr_equal(*(int **)omp_get_mapped_ptr(&record.pointer, 0), target);
}

static const char region;
static struct image_description images[2];
static struct binary_description binary = { .images = images };

static void register_binary(const char *first_target, const char *second_target,
			    const void *entries, size_t entry_bytes)
{
	const char *targets[] = { first_target, second_target };

	for (; binary.image_count < 2 && targets[binary.image_count]; binary.image_count++) {
		size_t size;
		const char *code = read_code_object(targets[binary.image_count], &size);

		images[binary.image_count] = (struct image_description){ code, code + size };
	}
	binary.entries = entries;
	binary.entries_end = binary.entries + entry_bytes;
	__tgt_register_lib(&binary);
}

/* The built-in fill stands in for a kernel with three literal arguments. */
static int run_region_with(int device, uint32_t version, uint64_t flags, int64_t more_type)
{
	void *values[] = { (void *)11, (void *)12, (void *)13, NULL };
	int64_t sizes[] = { 8, 8, 8, 0 }, type = MAP_LITERAL | MAP_KERNEL_PARAMETER | more_type;
	struct kernel_arguments arguments = { version, version > 3 ? 4 : 3,
					      .clauses = { values, values, sizes,
							   (int64_t[]){ type, type, type, type } },
					      .flags = flags };

	return __tgt_target_kernel(NULL, device, -1, 0, &region, &arguments);
}

static int run_region(int device, uint32_t version)
{
	return run_region_with(device, version, 0, 0);
}

static const struct offload_entry old_entries[] = { { (void *)&region, "femur_fill" } };

static void gpus_without_an_image_are_left_out(void)
{
	register_binary("gfx942", "gfx1100", old_entries, sizeof(old_entries));
	assert_false(mock.started);
	assert_int_equal(omp_get_num_devices(), 2);
	assert_string_equal(offload_device_at(0)->gpu->info.name, "Desktop");
	assert_ok(run_region(DEFAULT_DEVICE, 3));
	assert_int_equal(mock.packets[mock.packet_count - 1].arguments[3], 13);
	assert_string_equal(errors_said(), "");
}

static void beside_hip_the_numbers_agree_and_each_knows_the_others_memory(void)
{
	static const struct versioned_entry entries[] = {
		{ 0, 1, 3, 0, (void *)images, "an entry of HIP's", 8 },
		{ 0, 1, 1, 0, (void *)&region, "femur_fill" },
	};
	hipPointerAttribute_t facts;
	size_t size;
	char *base;

	femur_machine.hip_is_loaded = true;
	register_binary("gfx942", NULL, entries, sizeof(entries));
	assert_int_equal(omp_get_num_devices(), 4);
	assert_ok(run_region(3, 3));
	assert_int_not_equal(run_region(0, 3), 0);
	assert_non_null(strstr(errors_said(), "code for gfx942, but device 0 needs gfx90a"));

	char *memory = omp_target_alloc(100, 2);

	assert_gives(size, 100, hipMemGetAddressRange((void **)&base, &size, memory + 99));
	assert_ptr_equal(base, memory);
	assert_gives(facts.device, 2, hipPointerGetAttributes(&facts, memory));
	assert_ok(hipHostMalloc((void **)&memory, 10, 0));
	assert_true(omp_target_is_accessible(memory, 10, 1));
	assert_false(omp_target_is_accessible(memory, 11, 1));
}

static void run_a_future_region(void)
{
	register_binary("gfx90a", NULL, old_entries, sizeof(old_entries));
	run_region(0, 6);
}

static void run_a_region_with_a_future_flag(void)
{
	register_binary("gfx90a", NULL, old_entries, sizeof(old_entries));
	run_region_with(0, 5, 0x100, 0);
}

static void run_a_region_with_a_future_map_type(void)
{
	register_binary("gfx90a", NULL, old_entries, sizeof(old_entries));
	run_region_with(0, 5, 0, 0x10000);
}

static void the_launch_environment_is_the_last_argument_from_version_4_on(void)
{
	register_binary("gfx90a", NULL, old_entries, sizeof(old_entries));
	for (uint32_t version = 3; version <= 5; version++) {
		assert_ok(run_region(0, version));

		const uint64_t *arguments = mock.packets[mock.packet_count - 1].arguments;

		assert_int_equal(arguments[version == 3 ? 0 : 3], UINT64_MAX);
		assert_int_equal(arguments[version == 3 ? 1 : 0], 11);
	}
}

/* OpenMP 6.0, section 7.9.6: only a construct that maps the pointer or its target anew attaches. */
static void an_attach_item_acts_only_if_either_end_is_new_or_always(void)
{
	static int first[4], second[4];
	static struct {
		int *address;
		long bound;
	} descriptor = { first, 4 };
	struct clause absent = { &first, &first, 0, MAP_RETURN_PARAMETER | MAP_NULL_IF_ABSENT };

	construct(ENTER, 1, &absent);
	assert_null(absent.base);
	CONSTRUCT(ENTER, { &descriptor, first + 1, sizeof(descriptor), MAP_ATTACH },
		  WHOLE(descriptor, MAP_TO), WHOLE(first, 0), WHOLE(second, 0));

	__typeof__(&descriptor) copy = omp_get_mapped_ptr(&descriptor, 0);

	assert_ptr_equal(copy->address, omp_get_mapped_ptr(first, 0));
	descriptor.address = second;
	descriptor.bound = 3;
	CONSTRUCT(ENTER, { &descriptor, second, sizeof(descriptor), MAP_ATTACH });
	assert_ptr_equal(copy->address, omp_get_mapped_ptr(first, 0));
	CONSTRUCT(ENTER, { &descriptor, second, sizeof(descriptor), MAP_ATTACH | MAP_ALWAYS });
	assert_ptr_equal(copy->address, omp_get_mapped_ptr(second, 0));
	assert_int_equal(copy->bound, 3);

	/* It holds no reference. */
	CONSTRUCT(EXIT, WHOLE(descriptor, MAP_FROM), { &descriptor, second, 16, MAP_ATTACH });
	assert_ptr_equal(descriptor.address, second);
	assert_false(omp_target_is_present(&descriptor, 0));
	assert_true(omp_target_is_present(second, 0));
}

static void the_variable_makes_every_attach_item_act(void)
{
	static int target, *pointer = &target;

	setenv("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS", "TRUE", 1);
	CONSTRUCT(ENTER, WHOLE(pointer, MAP_TO), WHOLE(target, 0));
	CONSTRUCT(ENTER, { &pointer, &target, sizeof(pointer), MAP_ATTACH });
	assert_ptr_equal(*(int **)omp_get_mapped_ptr(&pointer, 0), omp_get_mapped_ptr(&target, 0));
}

static int cells[6][10];

/* Returns a mask of the cells that the update brings from the device. */
static uint64_t cells_moved_by(const struct dimension *dimensions)
{
	uint64_t moved = 0;

	memset(cells, 1, sizeof(cells));
	CONSTRUCT(ENTER, WHOLE(cells, MAP_TO | MAP_ALWAYS));
	memset(cells, 0, sizeof(cells));
	CONSTRUCT(UPDATE, { cells, (void *)dimensions, 3, MAP_FROM | MAP_STRIDED });
	for (int i = 0; i < 60; i++)
		moved |= (uint64_t)(cells[i / 10][i % 10] != 0) << i;
	return moved;
}

/* This is cells[1:2:2][3:2:3] from clang 21, and also a section of an array of other rows. */
static void update_rows_of_unknown_size(void)
{
	cells_moved_by((struct dimension[]){ { 1, 2, 80 }, { 3, 2, 12 }, { 0, 1, 4 } });
}

static void sections_without_names_are_exact_or_refused(void)
{
	const uint64_t row = 1 << 3 | 1 << 6;

	assert_true(in_child(update_rows_of_unknown_size));
	/* These are the same from clang 23, and cells[1:2][3:2:3] from clang 21. */
	assert_int_equal(
		cells_moved_by((struct dimension[]){ { 40, 2, 80 }, { 12, 2, 12 }, { 0, 4, 1 } }),
		row << 10 | row << 30);
	assert_int_equal(
		cells_moved_by((struct dimension[]){ { 1, 2, 40 }, { 3, 2, 12 }, { 0, 1, 4 } }),
		row << 10 | row << 20);
}

static void interop_objects_of_llvm_22_and_unique_names_fit_their_devices(void)
{
	void *__tgt_interop_get(void *, int, int64_t, int, void *, const int *, void *);
	int __tgt_interop_release(void *, void *, const int *, void *);
	intptr_t omp_get_interop_int(void *, int, int *);
	const int implicit[] = { 0, 1, 0 }, explicit[] = { 0, 0, 0 }, device_number = -5;
	void *object = __tgt_interop_get(NULL, 1, 1, 0, NULL, explicit, NULL);

	assert_int_equal(omp_get_interop_int(object, device_number, NULL), 1);
	assert_ok(__tgt_interop_release(NULL, object, explicit, NULL));
	object = __tgt_interop_get(NULL, 1, 1, 0, NULL, implicit, NULL);
	assert_ptr_equal(__tgt_interop_get(NULL, 1, 1, 0, NULL, implicit, NULL), object);
	assert_ptr_not_equal(__tgt_interop_get(NULL, 1, 0, 0, NULL, implicit, NULL), object);
	for (int number = 0; number <= 2; number++)
		assert_int_equal(omp_get_device_from_uid(omp_get_uid_from_device(number)), number);
	assert_int_equal(omp_get_device_from_uid("none"), OMP_INVALID_DEVICE);
	assert_int_equal(omp_get_gprivate_limit(0, 0), 65536);
}

static void unknown_versions_are_refused_by_name(void)
{
	static const struct versioned_entry entries[] = { { 0, 2, 1, 0, (void *)&region, "" } };

	assert_true(in_child(run_a_future_region));
	assert_true(in_child(run_a_region_with_a_future_flag));
	assert_true(in_child(run_a_region_with_a_future_map_type));
	register_binary("gfx90a", NULL, entries, sizeof(entries));
	assert_non_null(strstr(errors_said(), "an offload entry has version 2"));
	assert_int_not_equal(run_region(0, 3), 0);
}

static const struct offload_entry shared_memory[] = {
	{ .name = "", .flags = ENTRY_REQUIRES, .data = REQUIRES_UNIFIED_SHARED_MEMORY },
};

static void a_gpu_that_cannot_meet_a_requirement_is_not_offered(void)
{
	register_binary("gfx90a", NULL, shared_memory, sizeof(shared_memory));
	assert_int_equal(omp_get_num_devices(), 0);
	assert_non_null(strstr(errors_said(), "unified_shared_memory"));
}

static void with_shared_memory_only_close_items_get_a_copy(void)
{
	int shared, close;

	mock.xnack = true;
	register_binary("gfx90a", NULL, shared_memory, sizeof(shared_memory));
	CONSTRUCT(ENTER, WHOLE(shared, MAP_PRESENT), WHOLE(close, MAP_CLOSE));
	assert_false(omp_target_is_present(&shared, 0));
	assert_true(omp_target_is_present(&close, 0));
}

static void with_zero_copy_a_mapping_is_the_hosts_own_storage(void)
{
	int value;

	mock.xnack = true;
	setenv("OMPX_APU_MAPS", "1", 1);
	CONSTRUCT(ENTER, WHOLE(value, MAP_TO));
	assert_ptr_equal(omp_get_mapped_ptr(&value, 0), &value);
	CONSTRUCT(EXIT, WHOLE(value, MAP_FROM));
	assert_int_equal(mock.packet_count, 0);
}

static void variables_reach_the_device_and_the_queues(void)
{
	setenv("LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", "2", 1);
	setenv("LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE", "512", 1);
	setenv("LIBOMPTARGET_AMDGPU_STREAM_BUSYWAIT", "7", 1);
	setenv("LIBOMPTARGET_STACK_SIZE", "20000", 1);
	setenv("LIBOMPTARGET_SHARED_MEMORY_SIZE", "96", 1);
	register_binary("gfx90a", NULL, old_entries, sizeof(old_entries));
	assert_ok(run_region(0, 3));
	assert_int_equal(mock.packets[mock.packet_count - 1].packet.dispatch.group_segment_size,
			 96);
	assert_int_equal(offload_settings.stack_bytes, 20000);
	assert_int_equal(femur_settings.queues_per_priority, 2);
	assert_int_equal(femur_settings.queue_packets, 512);
	assert_int_equal(femur_settings.active_wait_ns, 7000);
}

static void the_grid_follows_the_clauses_for_both_wave_sizes(void)
{
	static const struct {
		uint32_t wave, mode, max_threads, asked_teams, asked_threads, trips, teams, threads;
	} rows[] = {
		{ 64, MODE_GENERIC, 0, 3, 100, 0, 3, 164 },
		{ 32, MODE_GENERIC, 0, 3, 100, 0, 3, 132 },
		{ 32, MODE_GENERIC, 0, 3, 1000, 0, 3, 1024 },
		{ 64, MODE_GENERIC, 0, 0, UINT32_MAX, 7, 7, 1024 },
		{ 64, MODE_GENERIC_SPMD, 0, 0, 100, 0, 40, 100 },
		{ 64, MODE_SPMD, 128, 0, 0, 0, 40, 128 },
		{ 64, MODE_SPMD, 0, 0, 0, 1000000, 40, 256 },
		{ 64, MODE_SPMD, 0, 0, 0, 2000, 32, 64 },
		{ 64, MODE_SPMD, 0, 0, 500, 2001, 5, 500 },
		{ 64, MODE_SPMD, 0, UINT32_MAX, 1024, 0, (1 << 22) - 1, 1024 },
		{ 64, MODE_BARE, 0, 9, 17, 0, 9, 17 },
		{ 64, MODE_NO_LOOP, 0, 0, 0, 1000001, 3907, 256 },
		{ 64, MODE_NO_LOOP, 0, 2, 100, 1001, 11, 100 },
		{ 64, MODE_BIG_JUMP, 0, 0, 0, 1000000, 40, 256 },
		{ 64, MODE_CROSS_TEAM, 0, 99, 700, 1000000, 10, 512 },
	};

	offload_settings_read();
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		uint32_t teams[3], threads[3];

		offload_choose_grid(
			&(struct femur_device_info){ .wave_size = rows[i].wave,
						     .compute_units = 10 },
			&(struct kernel_environment){ .mode = rows[i].mode,
						      .max_threads = rows[i].max_threads },
			1024,
			&(struct kernel_arguments){ .teams = { rows[i].asked_teams },
						    .threads = { rows[i].asked_threads },
						    .trip_count = rows[i].trips },
			teams, threads);
		assert_int_equal(teams[0], rows[i].teams);
		assert_int_equal(threads[0], rows[i].threads);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(1, random_constructs_agree_with_the_specification),
		ON_GPUS(1, a_construct_counts_a_mapping_once_and_a_hold_survives_delete),
		ON_GPUS(1,
			a_pointer_finds_its_section_from_the_base_on_and_otherwise_keeps_its_value),
		ON_GPUS(1, members_keep_their_alignment_and_attached_pointers_their_values),
		ON_GPUS(4, gpus_without_an_image_are_left_out),
		ON_GPUS(4, beside_hip_the_numbers_agree_and_each_knows_the_others_memory),
		ON_GPUS(1, the_launch_environment_is_the_last_argument_from_version_4_on),
		ON_GPUS(1, an_attach_item_acts_only_if_either_end_is_new_or_always),
		ON_GPUS(1, the_variable_makes_every_attach_item_act),
		ON_GPUS(1, sections_without_names_are_exact_or_refused),
		ON_GPUS(2, interop_objects_of_llvm_22_and_unique_names_fit_their_devices),
		ON_GPUS(1, unknown_versions_are_refused_by_name),
		ON_GPUS(1, a_gpu_that_cannot_meet_a_requirement_is_not_offered),
		ON_GPUS(1, with_shared_memory_only_close_items_get_a_copy),
		ON_GPUS(1, with_zero_copy_a_mapping_is_the_hosts_own_storage),
		ON_GPUS(1, variables_reach_the_device_and_the_queues),
		ON_GPUS(0, the_grid_follows_the_clauses_for_both_wave_sizes),
	};

	return run_unit_tests(tests, COUNT_OF(tests), argc, argv);
}
