/* The tables in which device code looks up the function behind a pointer from the host. */
#ifndef FEMUR_OMP_GCC_INDIRECT_H
#define FEMUR_OMP_GCC_INDIRECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Makes the hash table that GCC 16 reads, or else the list that older releases read. The caller
 * frees it. Returns NULL if memory ran out.
 */
void *gcc_indirect_table(const uint64_t *on_host, const uint64_t *on_device, size_t count,
			 bool hashed, size_t *out_bytes);

#endif
