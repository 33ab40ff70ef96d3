/* Kernels that are built for every target, and carried compressed in one of Femur's own files. */
#ifndef FEMUR_MODULE_EMBEDDED_H
#define FEMUR_MODULE_EMBEDDED_H

#include "module/bundle.h"

struct femur_embedded {
	const char *target, *start, *end;
	size_t offset, size; /* In the expanded pack. */
};

/*
 * The build writes a line IMAGE(pack, "target", "file", offset, size) for each target. A pack is a
 * few images compressed together, since they differ little. As the first of these, IMAGE brings its
 * file in; as the second, it is a row of a table.
 */
#define FEMUR_EMBED(id, target, file, offset, size) \
	__asm__(".ifndef " #id "_end\n.pushsection .rodata\n" #id ": .incbin \"" file "\"\n" #id \
		"_end:\n.popsection\n.endif"); \
	extern const char id[] __attribute__((visibility("hidden"))); \
	extern const char id##_end[] __attribute__((visibility("hidden")));
#define FEMUR_EMBEDDED(id, target, file, offset, size) { target, id, id##_end, offset, size },

/* The image that fits the target best, or NULL. */
FEMUR_API const struct femur_embedded *femur_embedded_choose(const struct femur_embedded *images,
							     size_t count, const char *target);
/* Its code object, which the caller frees. The data is NULL if memory ran out. */
FEMUR_API struct femur_bytes femur_embedded_expand(const struct femur_embedded *image);

#endif
