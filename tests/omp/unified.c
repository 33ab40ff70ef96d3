/* Regions that work on the host's memory in place. With -DREQUIRES, the program asks for that. */
#include <omp.h>

#include "../harness.h"

#ifdef REQUIRES
#pragma omp requires unified_shared_memory
#endif

struct link {
	struct link *next;
	int value;
};

CASE(everywhere, a_region_follows_pointers_through_the_heap_the_stack_and_constants)
{
	static const struct link last = { NULL, 100 };
	struct link middle = { (struct link *)&last, 20 }, *first = malloc(sizeof(*first));
	int sum = 0;

	*first = (struct link){ &middle, 3 };
#pragma omp target map(sum)
	{
		for (const struct link *link = first; link; link = link->next)
			sum += omp_is_initial_device() ? 0 : link->value;
		first->next->value = 0;
	}
	EXPECT(sum == 123 && !middle.value);
	free(first);
}

CASE(everywhere, a_map_clause_makes_no_copy)
{
	int values[2] = { 1, 2 };
	uintptr_t place;

#pragma omp target map(to : values) map(from : place)
	{
		place = (uintptr_t)values;
		values[0] = 5;
	}
	EXPECT(place == (uintptr_t)values && values[0] == 5);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
