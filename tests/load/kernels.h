/* The kernels of the soak and of the halo exchange, for hosts in C. */
#ifndef TESTS_LOAD_KERNELS_H
#define TESTS_LOAD_KERNELS_H

#include <stdint.h>

#include <hip/hip_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A word that shows whether any step was lost, repeated or out of turn. */
#define STIR(word, key) ((word)*UINT64_C(0x9e3779b97f4a7c15) + (key))

struct chain {
	uint64_t word;
	/* Where the last step ran, and how often the next had its arguments lower in that ring. */
	uint64_t queue, arguments, wraps;
};

/* Stirs the key into the chain's word, and with it *more, unless that is NULL. */
void launch_stir(struct chain *chain, uint64_t key, const uint64_t *more, hipStream_t stream);

/* Each row is a ring of this many cells. */
#define COLUMNS 96

/* A cell's next value, from its own and its four neighbours'. Each has a weight of its own. */
#define RELAX(row, column) \
	((row)[column] + 3 * (row)[(column)-COLUMNS] + 5 * (row)[(column) + COLUMNS] + \
	 7 * (row)[((column) + 1) % COLUMNS] + 11 * (row)[((column) + COLUMNS - 1) % COLUMNS])

/* It also reads the row before and the row after. */
void launch_relax(uint32_t *to, const uint32_t *from, int rows, hipStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
