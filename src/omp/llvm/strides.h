/*
 * The sections with strides that `target update` takes. Clang passes less than it should for some
 * of them, and before LLVM 23 for many. With -g, the text of a list item tells what is missing.
 */
#ifndef FEMUR_OMP_LLVM_STRIDES_H
#define FEMUR_OMP_LLVM_STRIDES_H

#include "omp/llvm/abi.h"

#define MAX_SECTION_DIMENSIONS 16

struct section {
	uintptr_t first; /* This is the address of its first element. */
	size_t element_bytes;
	int dimension_count;
	const struct dimension *dimensions; /* Their offsets are part of `first`. */
};

/* Reads the list item, which has MAP_STRIDED. It ends the program if the compiler left too much
 * out.
 */
struct section offload_section_read(const struct source_location *where,
				    const struct clauses *clauses, int count, int index);

/* Ends the program if the name of an item without MAP_STRIDED shows a stride. */
void offload_refuse_lost_stride(const struct source_location *where, const char *name);

#endif
