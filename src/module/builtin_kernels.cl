/* Runs on the GPU, with no library. OpenCL is the dialect in which every clang marks a kernel. */
#include "builtin_shape.h"

#define KERNEL kernel __attribute__((reqd_work_group_size(FEMUR_BUILTIN_BLOCK_THREADS, 1, 1))) void

typedef unsigned char uint8_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
typedef uint32_t wide __attribute__((ext_vector_type(FEMUR_BUILTIN_STEP_BYTES / 4)));

static uint64_t thread_number(void)
{
	return (uint64_t)__builtin_amdgcn_workgroup_id_x() * FEMUR_BUILTIN_BLOCK_THREADS +
	       __builtin_amdgcn_workitem_id_x();
}

/* Runs `word` for each aligned word in the range, and `byte` for the ends; `at` is the offset. */
#define OVER_RANGE(type, word, byte) \
	do { \
		uint64_t lead = -to % sizeof(type) < size ? -to % sizeof(type) : size; \
		uint64_t end = size - (size - lead) % sizeof(type); \
		uint64_t me = thread_number(), at; \
\
		for (at = lead + me * sizeof(type); at < end; at += threads * sizeof(type)) \
			*(global type *)(to + at) = (word); \
		at = me < lead ? me : end + me - lead; \
		if (at < size) \
			*(global uint8_t *)(to + at) = (byte); \
	} while (0)

#define COPY_AS(type) \
	OVER_RANGE(type, *(global const type *)(from + at), *(global const uint8_t *)(from + at))

KERNEL femur_copy(uint64_t from, uint64_t to, uint64_t size, uint64_t threads)
{
	if ((from - to) % sizeof(wide) == 0)
		COPY_AS(wide);
	else if ((from - to) % sizeof(uint32_t) == 0)
		COPY_AS(uint32_t);
	else
		COPY_AS(uint8_t);
}

/* `pattern` is the content of each aligned 32-bit word. */
KERNEL femur_fill(uint64_t pattern, uint64_t to, uint64_t size, uint64_t threads)
{
	OVER_RANGE(wide, (wide)(uint32_t)pattern, pattern >> (to + at) % 4 * 8);
}
