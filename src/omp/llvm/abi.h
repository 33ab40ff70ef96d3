/*
 * The data and the calls that the compilers of LLVM 19 to 24 emit (LLVM,
 * offload/include/Shared/APITypes.h). The runtime goes by what it is given, not by its soname:
 *
 *   From  What differs                                        Where it is recognized
 *   20    Entries have a version.                             binaries.c, by their first bytes
 *   20    Calls to the host have opcodes of 32 bits.          image.c, by the client's symbol
 *   22    Pointers are attached by items of their own.        mapping.c, by MAP_ATTACH
 *   22    Loops may need a thread for each iteration.         grid.c, by the kernel's mode
 *   23    The launch environment moves and changes.           kernel.c, by the arguments' version
 *   23    Strided sections give their offsets in bytes.       strides.c, by their last dimension
 *   23    The client for calls to the host has a doorbell.    image.c, by its size
 *   AMD   Two more modes, and symbols for mode and threads.   kernel.c, by those symbols
 */
#ifndef FEMUR_OMP_LLVM_ABI_H
#define FEMUR_OMP_LLVM_ABI_H

#include <stddef.h>
#include <stdint.h>

#include "util/compiler.h"

#define DEFAULT_DEVICE (-1)

struct source_location {
	int32_t unused[4];
	const char *text; /* Its format is ";file;function;line;column;;". */
};

enum entry_flag {
	ENTRY_INDIRECT = 0x8,
	ENTRY_REQUIRES = 0x10,
	ENTRY_VTABLE = 0x20,
	KNOWN_ENTRY_FLAGS = 0x3f /* The lowest three only say which clause declared a variable. */
};
enum requirement {
	REQUIRES_REVERSE_OFFLOAD = 0x2,
	REQUIRES_UNIFIED_SHARED_MEMORY = 0x8,
	KNOWN_REQUIREMENTS = 0x1f /* Every GPU meets the other three. */
};

/* An entry names a variable, a requires directive or, with a size of 0, a kernel (clang 19). */
struct offload_entry {
	void *address;
	const char *name;
	size_t size;
	int32_t flags, data;
};

#define ENTRY_VERSION 1
#define ENTRY_KIND_OPENMP 1

/* From clang 20 on, an entry has this layout. */
struct versioned_entry {
	uint64_t zero;
	uint16_t version, kind;
	uint32_t flags;
	void *address;
	const char *name;
	uint64_t size, data;
	void *unused;
};

struct binary_description {
	int32_t image_count;
	const struct image_description {
		const char *start, *end;
		const void *unused[2];
	} * images;
	const char *entries, *entries_end;
};

#define MAP_TO 0x1
#define MAP_FROM 0x2
#define MAP_ALWAYS 0x4
#define MAP_DELETE 0x8
#define MAP_POINTER_AND_OBJECT 0x10
#define MAP_KERNEL_PARAMETER 0x20
#define MAP_RETURN_PARAMETER 0x40
#define MAP_PRIVATE 0x80
#define MAP_LITERAL 0x100
#define MAP_IMPLICIT 0x200
#define MAP_CLOSE 0x400
#define MAP_PRESENT 0x1000
#define MAP_HOLD 0x2000
/* The base is the address of a pointer or of a Fortran descriptor, and `begin` lies in its target.
 */
#define MAP_ATTACH 0x4000
#define MAP_NULL_IF_ABSENT 0x8000
#define MAP_STRIDED 0x100000000000
#define MAP_UNKNOWN_BITS (INT64_C(0xffffffff0800) & ~MAP_STRIDED)
/* Gives the index of the list item for the struct that this one is a member of, or -1. */
#define MAP_PARENT(type) ((int)((uint64_t)(type) >> 48) - 1)

/* The list items of a construct. */
struct clauses {
	void **bases, **begins;
	int64_t *sizes, *types;
	const char **names; /* The format of each is ";name;file;line;column;;". */
	void (**mappers)(void *list, void *base, void *begin, int64_t size, int64_t type,
			 const char *name);
};

/* A strided item's `begin` points to one of these for each dimension, and one for an element. */
struct dimension {
	uint64_t offset, count, stride_bytes;
};

enum kernel_flag {
	KERNEL_NOWAIT = 0x1,
	/* What a team gets if its dynamic memory does not fit: none of these means an error. */
	KERNEL_FALLBACK_NULL = 0x4,
	KERNEL_FALLBACK_GLOBAL = 0x8,
	KERNEL_COOPERATIVE = 0x10,
	KERNEL_STRICT_TEAMS = 0x40,
	KERNEL_STRICT_THREADS = 0x80,
	/* The bits 0x2 and 0x20 are for CUDA and HIP through this library. */
	KNOWN_KERNEL_FLAGS = 0xdd
};

struct kernel_arguments {
	uint32_t version, count;
	struct clauses clauses;
	uint64_t trip_count, flags;
	uint32_t teams[3], threads[3];
	uint32_t dynamic_shared_bytes;
};

_Static_assert(sizeof(struct kernel_arguments) == 104, "the compiler's layout");

#define DATA_PARAMETERS \
	const struct source_location *where, int64_t device, int32_t count, void **bases, \
		void **begins, int64_t *sizes, int64_t *types, const char **names, void *mappers

FEMUR_API void __tgt_register_lib(const struct binary_description *description);
FEMUR_API void __tgt_unregister_lib(const struct binary_description *description);
/* Returns 0 if the region ran on a device; otherwise the caller runs it on the host. */
FEMUR_API int __tgt_target_kernel(const struct source_location *where, int64_t device,
				  int32_t teams, int32_t threads, const void *region,
				  const struct kernel_arguments *arguments);
FEMUR_API void __tgt_target_data_begin_mapper(DATA_PARAMETERS);
FEMUR_API void __tgt_target_data_end_mapper(DATA_PARAMETERS);
FEMUR_API void __tgt_target_data_update_mapper(DATA_PARAMETERS);
FEMUR_API int64_t __tgt_mapper_num_components(void *list);
FEMUR_API void __tgt_push_mapper_component(void *list, void *base, void *begin, int64_t size,
					   int64_t type, const char *name);

#endif
