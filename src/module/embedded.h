/* Kernels that are built for every target, and carried compressed in one of Femur's own files. */
#ifndef FEMUR_MODULE_EMBEDDED_H
#define FEMUR_MODULE_EMBEDDED_H

#include "module/bundle.h"

struct femur_embedded {
	const char *target, *start, *end;
};

/*
 * The build writes a line IMAGE(identifier, "target", "file") for each target. As the first of
 * these, IMAGE brings the file in; as the second, it is a row of a table.
 */
#define FEMUR_EMBED(id, target, file) \
	__asm__(".pushsection .rodata\n" #id ": .incbin \"" file "\"\n" #id "_end:\n.popsection"); \
	extern const char id[] __attribute__((visibility("hidden"))); \
	extern const char id##_end[] __attribute__((visibility("hidden")));
#define FEMUR_EMBEDDED(id, target, file) { target, id, id##_end },

/* The image that fits the target best, or NULL. */
FEMUR_API const struct femur_embedded *femur_embedded_choose(const struct femur_embedded *images,
							     size_t count, const char *target);
/* Its code object, which the caller frees. The data is NULL if memory ran out. */
FEMUR_API struct femur_bytes femur_embedded_expand(const struct femur_embedded *image);

#endif
