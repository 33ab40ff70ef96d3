/* A construct's clauses as a flat list of host ranges, with mappers and strides expanded. */
#ifndef FEMUR_OMP_LLVM_ITEMS_H
#define FEMUR_OMP_LLVM_ITEMS_H

#include "omp/llvm/abi.h"
#include "util/vector.h"

struct item {
	uintptr_t base, begin;
	size_t size;
	int64_t type;
	const char *name;
	size_t pointer_bytes; /* This is the size at `base` for MAP_ATTACH, whose `size` is 0. */
	void **result; /* Where use_device_ptr and use_device_addr want the device's address. */
};

typedef FEMUR_VECTOR(struct item) offload_items;

/* Appends the items that concern the device data environment. Calls the program's mappers. */
void offload_items_read(const struct source_location *where, const struct clauses *clauses,
			int count, offload_items *out_items);

#endif
