/* C++ in regions that one thread runs, so that every compiler can build it. */
#include <omp.h>

#include "../harness.h"

template <typename T> struct span {
	T *items;
	int count;

	T sum()
	{
		T total = 0;

#pragma omp target map(to : items[:count]) map(tofrom : total)
		for (int i = 0; i < count; i++)
			total += omp_is_initial_device() ? 0 : items[i];
		return total;
	}
};

CASE(everywhere, a_method_maps_the_section_behind_a_member)
{
	double values[] = { 1, 2, 4 };

	EXPECT(span<double>{ values, 3 }.sum() == 7);
}

CASE(everywhere, a_struct_and_its_section_are_mapped_together)
{
	int values[] = { 1, 2, 4 };
	span<int> view = { values, 3 }, &alias = view;

#pragma omp target map(alias, alias.items [0:3])
	alias.items[--alias.count] += omp_is_initial_device() ? 0 : alias.items[0];
	EXPECT(values[2] == 5 && view.count == 2 && view.items == values);
}

#if defined(__clang__) && __clang_major__ >= 23
#pragma omp begin declare target
extern "C" uint32_t launch_environment_word(int index);
#pragma omp end declare target
#ifndef __AMDGPU__
extern "C" uint32_t launch_environment_word(int)
{
	return 0;
}
#endif

/* The sixth word is the size of a team's dynamic memory, and the seventh says what stands in. */
CASE(everywhere, dynamic_memory_that_does_not_fit_gets_the_stand_in_that_was_asked_for)
{
	uint32_t size, kind;

#pragma omp target dyn_groupprivate(fallback(abort) : 4000) map(from : size, kind)
	size = launch_environment_word(5), kind = launch_environment_word(6) & 0xff;
	EXPECT(size == 4000 && kind == 0);
#pragma omp target dyn_groupprivate(fallback(null) : 100000) map(from : size, kind)
	size = launch_environment_word(5), kind = launch_environment_word(6) & 0xff;
	EXPECT(size == 0 && kind == 1);
#pragma omp target dyn_groupprivate(fallback(default_mem) : 100000) map(from : size, kind)
	{
		volatile char *memory = (char *)((uintptr_t)launch_environment_word(3) << 32 |
						 launch_environment_word(2));

		memory[99999] = launch_environment_word(6);
		size = launch_environment_word(5), kind = memory[99999];
	}
	EXPECT(size == 100000 && kind == 2);
}
#endif

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
