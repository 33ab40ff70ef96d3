/*
 * The built-in kernels. They use no library, and are OpenCL because every clang can compile that.
 */
#include "builtin_shape.h"

#define KERNEL kernel __attribute__((reqd_work_group_size(FEMUR_BUILTIN_BLOCK_THREADS, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))

typedef unsigned char uint8_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
typedef uint32_t wide __attribute__((ext_vector_type(FEMUR_BUILTIN_STEP_BYTES / 4)));
/* The compiler knows whether the target loads this in one instruction. */
typedef wide unaligned_wide __attribute__((aligned(1)));

/*
 * Does the share of a row that falls to thread `me` of `threads`. It stores `word` in the aligned
 * middle and `byte` at the two unaligned ends. Both expressions may use the offset `at`.
 */
#define OVER_ROW(word, byte) \
	do { \
		uint64_t lead = -to % sizeof(wide) < size ? -to % sizeof(wide) : size; \
		uint64_t end = size - (size - lead) % sizeof(wide), at; \
\
		for (at = lead + me * sizeof(wide); at < end; at += threads * sizeof(wide)) \
			*(global wide *)(to + at) = (word); \
		for (uint64_t i = me; (at = i < lead ? i : end + i - lead) < size; i += threads) \
			*(global uint8_t *)(to + at) = (byte); \
	} while (0)

INLINE void copy_row(uint64_t from, uint64_t to, uint64_t size, uint64_t me, uint64_t threads)
{
	OVER_ROW(*(global const unaligned_wide *)(from + at), *(global const uint8_t *)(from + at));
}

/* `pattern` is the row's first four bytes. */
INLINE void fill_row(uint32_t pattern, uint64_t to, uint64_t size, uint64_t me, uint64_t threads)
{
	uint32_t aligned = __builtin_rotateleft32(pattern, to % 4 * 8);

	OVER_ROW((wide)aligned, pattern >> at % 4 * 8);
}

INLINE uint64_t thread_in_row(uint32_t lane_bits)
{
	return (uint64_t)__builtin_amdgcn_workgroup_id_x() * FEMUR_BUILTIN_BLOCK_THREADS +
	       (__builtin_amdgcn_workitem_id_x() & ((1u << lane_bits) - 1));
}

KERNEL femur_copy(uint64_t from, uint64_t to, uint64_t size, uint64_t threads)
{
	copy_row(from, to, size, thread_in_row(FEMUR_BUILTIN_BLOCK_BITS), threads);
}

KERNEL femur_fill(uint64_t pattern, uint64_t to, uint64_t size, uint64_t threads)
{
	fill_row(pattern, to, size, thread_in_row(FEMUR_BUILTIN_BLOCK_BITS), threads);
}

/* A block covers several rows with 2^lane_bits threads each, so that no thread has to divide. */
#define BOX_ARGUMENTS \
	uint64_t to, uint64_t size, uint64_t threads, uint64_t lane_bits, uint64_t height, \
		uint64_t row_step, uint64_t depth, uint64_t slice_step, uint64_t to_row, \
		uint64_t to_slice
#define OVER_ROWS \
	for (uint64_t z = __builtin_amdgcn_workgroup_id_z(); z < depth; z += slice_step) \
		for (uint64_t y = \
			     (__builtin_amdgcn_workgroup_id_y() * FEMUR_BUILTIN_BLOCK_THREADS + \
			      __builtin_amdgcn_workitem_id_x()) >> \
			     lane_bits; \
		     y < height; y += row_step)

KERNEL femur_copy_box(uint64_t from, BOX_ARGUMENTS, uint64_t from_row, uint64_t from_slice)
{
	OVER_ROWS
	copy_row(from + z * from_slice + y * from_row, to + z * to_slice + y * to_row, size,
		 thread_in_row(lane_bits), threads);
}

KERNEL femur_fill_box(uint64_t pattern, BOX_ARGUMENTS)
{
	OVER_ROWS
	fill_row(pattern, to + z * to_slice + y * to_row, size, thread_in_row(lane_bits), threads);
}

INLINE uint64_t load_word(uint64_t address, uint32_t is_64)
{
	return is_64 ? __atomic_load_n((global uint64_t *)address, __ATOMIC_ACQUIRE)
		     : __atomic_load_n((global uint32_t *)address, __ATOMIC_ACQUIRE);
}

/* One thread stores a word or waits for one, at system scope. */
kernel void femur_value(uint64_t address, uint64_t value, uint64_t mask, uint32_t action,
			uint32_t is_64)
{
	global uint64_t *word64 = (global uint64_t *)address;
	global uint32_t *word32 = (global uint32_t *)address;

	if (action != FEMUR_BUILTIN_STORE) {
		while (!femur_builtin_condition_met(load_word(address, is_64), value, mask, action))
			__builtin_amdgcn_s_sleep(1);
	} else if (is_64) {
		__atomic_store_n(word64, value, __ATOMIC_RELEASE);
	} else {
		__atomic_store_n(word32, value, __ATOMIC_RELEASE);
	}
}

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

INLINE void poll_watch(global struct femur_watch *watch)
{
	const uint64_t ticket = LOAD(watch->ticket);

	if (ticket != LOAD(watch->met) && !(watch->gate && load_word(watch->gate, 1)) &&
	    femur_builtin_condition_met(load_word(watch->address, watch->is_64), watch->value,
					watch->mask, watch->action))
		__atomic_store_n(&watch->met, ticket, __ATOMIC_RELEASE);
}

/* Each thread polls one watch of every block. It pauses now and then, to leave others the link. */
kernel void femur_watch(uint64_t first_block, uint64_t run)
{
	while (LOAD(((global struct femur_watch_block *)first_block)->run) == run) {
		for (uint64_t at = first_block, count = 1; at; count++) {
			global struct femur_watch_block *block =
				(global struct femur_watch_block *)at;

			poll_watch(&block->watches[__builtin_amdgcn_workitem_id_x()]);
			at = LOAD(block->next);
			if (!at || count % 8 == 0)
				__builtin_amdgcn_s_sleep(1);
		}
	}
}

/*
 * One thread tells the global wave sync (GWS) how many blocks to wait for. Newer GPUs have no GWS.
 */
#if __has_builtin(__builtin_amdgcn_ds_gws_init)
kernel void femur_start_barrier(uint32_t others)
{
	__builtin_amdgcn_ds_gws_init(others, 0);
}
#endif
