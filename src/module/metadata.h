/* A code object's MessagePack metadata (AMDGPUUsage, "Code Object V3 Metadata" and later). */
#ifndef FEMUR_MODULE_METADATA_H
#define FEMUR_MODULE_METADATA_H

#include "module/bundle.h"
#include "util/vector.h"

struct femur_kernel;

struct femur_metadata_entry {
	const char *name; /* The name has no terminating NUL. */
	size_t name_length;
	const struct msgpack_object *description;
	struct femur_kernel *kernel; /* The module creates this when it is first asked for. */
};

struct femur_metadata {
	struct msgpack_zone *zone; /* It holds the parsed ELF notes and their text. */
	struct femur_metadata_entry *entries;
	size_t count;
	FEMUR_VECTOR(const struct msgpack_object *) formats;
	char target[FEMUR_TARGET_BYTES]; /* It is empty for a code object of version 3. */
};

/* Adds the kernels of one ELF note, which is copied. `metadata` starts as all zeros. */
enum femur_status femur_metadata_add(struct femur_metadata *metadata, const char *note,
				     size_t size);
void femur_metadata_finish(struct femur_metadata *metadata);

struct femur_metadata_entry *femur_metadata_find(const struct femur_metadata *metadata,
						 const char *name);
/*
 * Finds the format string that a buffered printf names by its hash. The data is NULL if there is
 * none.
 */
struct femur_bytes femur_metadata_format(const struct femur_metadata *metadata, uint64_t hash);

/*
 * Fills in the kernel's limits and the steps that copy its arguments. *out_symbol is the name of
 * its descriptor. The caller frees that, kernel->steps and kernel->name, even after a failure.
 */
enum femur_status femur_metadata_describe(const struct femur_metadata_entry *entry,
					  struct femur_kernel *kernel, char **out_symbol);

#endif
