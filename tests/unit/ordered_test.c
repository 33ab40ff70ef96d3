/* The ordered map, against arithmetic and a plain array. */
#include <stdlib.h>

#include "harness.h"
#include "util/ordered.h"

static void the_ordered_map_agrees_with_an_array_as_it_grows_and_shrinks(void)
{
	enum {
		KEYS = 3000
	};
	static bool present[KEYS + 1];
	static struct femur_ordered map;
	unsigned seed = 9;

	for (int round = 0; round < 200000; round++) {
		/* The first keys come in rising order, which splits leaves in another way. */
		uintptr_t key = 1 + (round < KEYS / 3 ? 2 * round : rand_r(&seed) % KEYS);
		uintptr_t below = rand_r(&seed) % KEYS;
		uintptr_t probe = below, above = probe + 1;

		if (round / 40000 % 2 == 0) {
			present[key] = femur_ordered_set_range(&map, key, key % 4, &present[key]);
		} else if (present[key]) {
			femur_ordered_remove(&map, key);
			present[key] = false;
		}
		while (below && !present[below])
			below--;
		while (above <= KEYS && !present[above])
			above++;
		assert_ptr_equal(femur_ordered_at_most(&map, probe).value,
				 below ? &present[below] : NULL);
		assert_int_equal(femur_ordered_covers(&map, probe), probe - below < below % 4);
		assert_int_equal(femur_ordered_above(&map, probe).key, above <= KEYS ? above : 0);
	}
}

/* A prime, so that any stride visits each key once; and enough for four levels. */
#define MANY 300007

static uintptr_t key_at(uintptr_t step, uintptr_t stride)
{
	return 1 + step * stride % MANY;
}

/* The map must hold the multiples of `gap` up to MANY, each as its own value. */
static void expect_multiples(const struct femur_ordered *map, uintptr_t gap)
{
	for (uintptr_t probe = 0; probe <= MANY; probe++) {
		const uintptr_t below = probe - probe % gap;

		assert_int_equal((uintptr_t)femur_ordered_at_most(map, probe).value, below);
		assert_int_equal(femur_ordered_above(map, probe).key,
				 below + gap <= MANY ? below + gap : 0);
	}
}

static void a_high_tree_keeps_its_order_whichever_way_keys_come_and_go(void)
{
	static const uintptr_t strides[] = { 1, MANY - 1, 7919 },
			       gaps[] = { 1, 100, 10000, 1000000 };
	struct femur_ordered map = { 0 };

	for (size_t i = 0; i < COUNT_OF(strides); i++) {
		for (uintptr_t step = 0; step < MANY; step++) {
			const uintptr_t key = key_at(step, strides[i]);

			assert_true(femur_ordered_set(&map, key, (void *)key));
		}
		assert_int_equal(map.height, 3);
		expect_multiples(&map, 1);
		for (size_t j = 1; j < COUNT_OF(gaps); j++) {
			for (uintptr_t step = 0; step < MANY; step++) {
				const uintptr_t key = key_at(step, strides[i]);

				if (key % gaps[j - 1] == 0 && key % gaps[j])
					femur_ordered_remove(&map, key);
			}
			expect_multiples(&map, gaps[j]);
		}
		assert_int_equal(map.height, 0);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ON_GPUS(0, the_ordered_map_agrees_with_an_array_as_it_grows_and_shrinks),
		ON_GPUS(0, a_high_tree_keeps_its_order_whichever_way_keys_come_and_go),
	};

	return run_unit_tests(tests, COUNT_OF(tests), argc, argv);
}
