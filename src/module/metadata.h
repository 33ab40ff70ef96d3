/* A code object's MessagePack metadata (AMDGPUUsage, "Code Object V3 Metadata" and later). */
#ifndef FEMUR_MODULE_METADATA_H
#define FEMUR_MODULE_METADATA_H

#include "module/bundle.h"
#include "util/vector.h"

struct femur_kernel;

struct femur_metadata_entry {
	const char *name; /* Not terminated. */
	size_t name_length;
	const struct msgpack_object *description;
	struct femur_kernel *kernel; /* The module's; NULL until first asked for. */
};

struct femur_metadata {
	struct msgpack_zone *zone; /* Holds the parsed notes and their text. */
	struct femur_metadata_entry *entries;
	size_t count;
	FEMUR_VECTOR(const struct msgpack_object *) formats;
	char target[FEMUR_TARGET_BYTES]; /* Empty in version 3. */
};

/* Adds the kernels of one note to metadata that started as all zeros. Keeps a copy of the note. */
enum femur_status femur_metadata_add(struct femur_metadata *metadata, const char *note,
				     size_t size);
void femur_metadata_finish(struct femur_metadata *metadata);

struct femur_metadata_entry *femur_metadata_find(const struct femur_metadata *metadata,
						 const char *name);
/* The format that a buffered printf gives by its hash. Its data is NULL if there is none. */
struct femur_bytes femur_metadata_format(const struct femur_metadata *metadata, uint64_t hash);

/*
 * Works out the kernel's limits and the recipe for its arguments. The caller frees kernel->steps,
 * kernel->name and *out_symbol, the name of its descriptor; on failure too.
 */
enum femur_status femur_metadata_describe(const struct femur_metadata_entry *entry,
					  struct femur_kernel *kernel, char **out_symbol);

#endif
