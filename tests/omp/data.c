/* The device data environment, as OpenMP 5.2 defines it. Expects two GPUs. */
#include <omp.h>

#include "../harness.h"

#pragma omp declare target
int counter = 7, *global_pointer;
#pragma omp end declare target

int linked[3];
#pragma omp declare target link(linked)

CASE(everywhere, copies_happen_at_the_first_and_last_reference_or_always)
{
	int a[2] = { 1, 0 };

#pragma omp target enter data map(to : a)
	a[0] = 2;
#pragma omp target map(tofrom : a)
	a[1] = a[0];
	EXPECT(a[1] == 0);
#pragma omp target map(always, from : a [1:1])
	a[1] += 10;
	EXPECT(a[0] == 2 && a[1] == 11);
#pragma omp target enter data map(always, to : a [0:1])
#pragma omp target exit data map(from : a)
	EXPECT(omp_target_is_present(a, 0));
	a[0] = 0;
#pragma omp target exit data map(from : a)
	EXPECT(a[0] == 2 && !omp_target_is_present(a, 0));

#pragma omp target enter data map(to : a)
#pragma omp target enter data map(to : a)
#pragma omp target exit data map(delete : a)
	EXPECT(!omp_target_is_present(a, 0));
}

CASE(everywhere, a_section_of_no_length_does_nothing)
{
	int value = 5, *pointer = &value;
	volatile int length = 0;

#pragma omp target data map(always, to : pointer[:length])
	EXPECT(!omp_target_is_present(pointer, 0));
}

struct node {
	char tag;
	int count;
	double *values;
};

CASE(everywhere, members_map_alone_and_pointers_attach_and_come_back_unchanged)
{
	double values[4] = { 1, 2, 3, 4 };
	struct node node = { 't', 3, values };

#pragma omp target map(tofrom : node.count, node.values [1:3])
	node.values[node.count--] += node.values[1];
	EXPECT(node.count == 2 && node.values == values && values[3] == 6);

#pragma omp target data map(tofrom : node, node.values[:4])
	{
		node.count = 0;
#pragma omp target update to(node)
#pragma omp target
		node.values[node.count] = 9;
#pragma omp target update from(node)
		EXPECT(node.values == values);
	}
	EXPECT(node.values == values && values[0] == 9);
}

#pragma omp declare mapper(deep : struct node node) map(node, node.values[:node.count])

CASE(on_femur, a_mapper_applies_to_each_element)
{
	double first[2] = { 1, 2 }, second[1] = { 3 };
	struct node nodes[2] = { { 'a', 2, first }, { 'b', 1, second } };

#pragma omp target map(mapper(deep), tofrom : nodes[:2])
	nodes[1].values[0] += nodes[0].values[1] + nodes[0].tag++;
	EXPECT(second[0] == 5 + 'a' && nodes[0].tag == 'b' && nodes[1].values == second);
	EXPECT(!omp_target_is_present(first, 0) && !omp_target_is_present(nodes, 0));
}

CASE(everywhere, each_device_has_the_declared_variables)
{
	int values[2] = { 0 };

	global_pointer = values;
	for (int device = 0; device < 2; device++) {
		linked[2] = 100;
#pragma omp target device(device) map(tofrom : global_pointer[:2]) map(to : linked)
		global_pointer[device] = counter++ + linked[2] + omp_get_device_num();
	}
	EXPECT(values[0] == 107 && values[1] == 108 && global_pointer == values && counter == 7);
#pragma omp target update from(counter) device(1)
	EXPECT(counter == 8);
}

CASE(on_femur, a_strided_update_moves_only_its_elements)
{
	int grid[6][10] = { { 0 } };

#pragma omp target data map(alloc : grid)
	{
#pragma omp target
		for (int i = 0; i < 60; i++)
			grid[i / 10][i % 10] = 1;
#pragma omp target update from(grid [0:3:2] [3:3:3])
	}
	for (int i = 0; i < 60; i++)
		EXPECT(grid[i / 10][i % 10] == (i / 10 % 2 == 0 && i % 10 % 3 == 0 && i % 10));
}

static int cells[6][10];
static char letters[6][10];

/* Sets the host's arrays to 0 and the device's to 1. */
static void prepare_cells(void)
{
	memset(cells, 1, sizeof(cells));
	memset(letters, 1, sizeof(letters));
#pragma omp target enter data map(always, to : cells, letters)
	memset(cells, 0, sizeof(cells));
	memset(letters, 0, sizeof(letters));
}

static bool in_section(int index, int first, int count, int step)
{
	return index >= first && (index - first) % step == 0 && (index - first) / step < count;
}

CASE(on_femur, a_strided_update_may_start_anywhere_and_have_any_length)
{
	volatile int length = 3;

	prepare_cells();
#pragma omp target update from(cells [1:2:3] [2:length:3], letters [1:2:2] [3:3:2])
	for (int i = 0; i < 60; i++) {
		EQUAL(!!cells[i / 10][i % 10],
		      in_section(i / 10, 1, 2, 3) && in_section(i % 10, 2, 3, 3));
		EQUAL(letters[i / 10][i % 10],
		      in_section(i / 10, 1, 2, 2) && in_section(i % 10, 3, 3, 2));
	}
}

/* Each of the next two is either right or refused, as the compiler allows. */
CASE(when_named, stride_in_one_dimension)
{
	int *row = cells[0];

	prepare_cells();
#pragma omp target update from(row [2:4:3])
	for (int i = 0; i < 60; i++)
		EQUAL(!!row[i], in_section(i, 2, 4, 3));
}

CASE(when_named, stride_in_a_member)
{
	static struct {
		long before;
		int cells[6][10];
	} record;

	memset(&record, 1, sizeof(record));
#pragma omp target data map(to : record)
	{
		memset(&record, 0, sizeof(record));
#pragma omp target update from(record.cells [1:2:2] [2:3:2])
	}
	for (int i = 0; i < 60; i++)
		EQUAL(!!record.cells[i / 10][i % 10],
		      in_section(i / 10, 1, 2, 2) && in_section(i % 10, 2, 3, 2));
}

int ten(void)
{
	return 10;
}
#pragma omp declare target to(ten) indirect

CASE(everywhere, a_captured_pointer_to_an_indirect_function_calls_the_devices)
{
	int (*volatile chosen)(void) = ten, (*function)(void) = chosen, result = 0;

#pragma omp target map(from : result)
	result = function();
	EQUAL(result, 10);
}

CASE(everywhere, a_pointer_is_attached_when_its_target_arrives_later)
{
	double values[2] = { 1, 2 };
	struct node node = { 't', 2, values };

#pragma omp target enter data map(to : node)
#pragma omp target enter data map(to : node.values[:2])
#pragma omp target
	node.values[1] += node.count;
#pragma omp target exit data map(from : node.values[:2])
#pragma omp target exit data map(from : node)
	EXPECT(values[1] == 4 && node.values == values && !omp_target_is_present(&node, 0));
}

CASE(everywhere, device_addresses_can_be_taken_and_private_copies_stay_private)
{
	int a[300] = { [299] = 4 }, *pointer = a, sum = 0;

#pragma omp target data map(to : a) use_device_ptr(pointer)
	{
		EXPECT(pointer != a && pointer == omp_get_mapped_ptr(a, 0));
#pragma omp target data use_device_addr(a)
		EXPECT(&a[0] == pointer);
#pragma omp target is_device_ptr(pointer) firstprivate(a) map(from : sum)
		sum = pointer[299] + a[299]++;
	}
	EXPECT(sum == 8 && a[299] == 4);
}

/* LLVM's runtime packs those of up to 1 KiB into a buffer, which it may free before it is read. */
CASE(on_femur, small_private_copies_arrive_beside_large_ones)
{
	int large[300] = { [299] = 4 }, small[2] = { 1, 2 }, sum = 0;

#pragma omp target firstprivate(large, small) map(from : sum)
	sum = large[299]++ + small[1]++;
	EXPECT(sum == 6 && large[299] == 4 && small[1] == 2);
}

CASE(everywhere, memory_routines_copy_between_all_devices)
{
	const int host = omp_get_initial_device();
	int source[4][5], result[2][3], *first = omp_target_alloc(sizeof(source), 0);
	int *second = omp_target_alloc(sizeof(source), 1);
	const size_t volume[] = { 2, 2 }, inner[] = { 1, 2 }, corner[] = { 0, 1 };
	const size_t large[] = { 4, 5 }, little[] = { 2, 3 };

	for (int i = 0; i < 20; i++)
		source[i / 5][i % 5] = i;
	memset(result, 0, sizeof(result));
	EXPECT(host == 2 && !omp_target_alloc(0, 0));
	EXPECT(!omp_target_memcpy(first, source, sizeof(source), 0, 0, 0, host));
	EXPECT(omp_target_memset(second, 0xff, sizeof(source), 1) == second);
	EXPECT(!omp_target_memcpy(second, first, 13 * sizeof(int), 0, 0, 1, 0));
	EXPECT(!omp_target_memcpy_rect(result, second, sizeof(int), 2, volume, corner, inner,
				       little, large, host, 1));
	EXPECT(!memcmp(result, (int[]){ 0, 7, 8, 0, 12, -1 }, sizeof(result)));

	EXPECT(!omp_target_associate_ptr(result, first, sizeof(result), 10 * sizeof(int), 0));
#pragma omp target update from(result)
	EXPECT(result[1][2] == 15 && !omp_target_disassociate_ptr(result, 0));
	EXPECT(!omp_target_is_present(result, 0));
	omp_target_free(first, 0);
	omp_target_free(second, 1);
}

CASE(everywhere, asynchronous_routines_follow_their_depend_objects)
{
	const int host = omp_get_initial_device();
	int value = 0, found[2] = { 0 }, *device = omp_target_alloc(sizeof(found), 0);
	const size_t two = 2, zero = 0;
	omp_depend_t order;

#pragma omp depobj(order) depend(inout : value)
#pragma omp target nowait depend(out : value) map(from : value)
	value = 42;
	omp_target_memset_async(device, 1, sizeof(found), 0, 1, &order);
	EXPECT(!omp_target_memcpy_async(device, &value, sizeof(int), 0, 0, 0, host, 1, &order));
	EXPECT(!omp_target_memcpy_rect_async(found, device, sizeof(int), 1, &two, &zero, &zero,
					     &two, &two, host, 0, 1, &order));
#pragma omp taskwait
	EXPECT(found[0] == 42 && found[1] == 0x01010101);
}

CASE(everywhere, threads_share_mappings_without_seeing_them_half_made)
{
	static int table[20000];
	int wrong = 0;

	for (int i = 0; i < 20000; i++)
		table[i] = i;
#pragma omp parallel for num_threads(8) reduction(+ : wrong)
	for (int i = 0; i < 400; i++) {
		int found = 0;

#pragma omp target map(to : table) map(from : found)
		found = table[19999 - i];
		wrong += found != 19999 - i;
	}
	EXPECT(!wrong && !omp_target_is_present(table, 0));
}

/* The bytes that omp_target_alloc can give, in whole blocks of 2 MiB. */
static size_t room_on_the_device(void)
{
	static void *taken[4096];
	size_t count = 0, total = 0;

	for (size_t bytes = (size_t)1 << 40; bytes >= 2 << 20; bytes /= 2) {
		for (; (taken[count] = omp_target_alloc(bytes, 0)); total += bytes)
			EXPECT(++count < sizeof(taken) / sizeof(*taken));
	}
	while (count)
		omp_target_free(taken[--count], 0);
	return total;
}

CASE(on_femur, the_memory_of_ended_mappings_serves_any_allocation)
{
	enum {
		ROWS = 101,
		STAYS = 42,
		WORDS = 50000
	};
	static int rows[ROWS][WORDS];
	int found = 0;

#pragma omp target map(tofrom : found)
	found = 1;
	const size_t room = room_on_the_device();

	for (int round = 0; round < 2; round++) {
		rows[STAYS][WORDS - 1] = 7 + round;
		for (int i = 0; i < ROWS; i++) {
#pragma omp target enter data map(to : rows[i] [0:WORDS])
		}
		for (int i = 0; i < ROWS; i++) {
#pragma omp target exit data map(delete : rows[i] [0:WORDS]) if (i != STAYS)
		}
		EXPECT(room_on_the_device() >= room - (2 << 20));
		rows[STAYS][WORDS - 1] = 0;
#pragma omp target exit data map(from : rows[STAYS] [0:WORDS])
		EXPECT(rows[STAYS][WORDS - 1] == 7 + round);
		EXPECT(room_on_the_device() >= room);
	}
}

CASE(when_named, absent)
{
	int samples[8];

#pragma omp target map(present, to : samples)
	samples[0] = 0;
}

CASE(when_named, extended)
{
	int samples[8];

#pragma omp target enter data map(alloc : samples [0:4])
#pragma omp target enter data map(alloc : samples [2:4])
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
