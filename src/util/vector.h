/* A growing array. It starts as all zeros, and its owner frees `items`. */
#ifndef FEMUR_UTIL_VECTOR_H
#define FEMUR_UTIL_VECTOR_H

#include <stdbool.h>
#include <stdlib.h>

#define FEMUR_VECTOR(type) \
	struct { \
		type *items; \
		size_t count, capacity; \
	}

static inline bool femur_vector_grow(void *items, size_t *capacity, size_t item_size)
{
	void *more = reallocarray(*(void **)items, 2 * *capacity + 8, item_size);

	if (!more)
		return false;
	*(void **)items = more;
	*capacity = 2 * *capacity + 8;
	return true;
}

/* Makes room for `wanted` items, which is at most one more than fit. False if memory ran out. */
#define FEMUR_RESERVE(vector, wanted) \
	((wanted) <= (vector).capacity || \
	 femur_vector_grow(&(vector).items, &(vector).capacity, sizeof(*(vector).items)))

/* Appends the value, and evaluates to false if memory ran out. */
#define FEMUR_PUSH(vector, ...) \
	(FEMUR_RESERVE(vector, (vector).count + 1) && \
	 ((vector).items[(vector).count++] = (__VA_ARGS__), true))

#endif
