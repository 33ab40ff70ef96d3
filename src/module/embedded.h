/* Kernels that are built for every target, and carried compressed in one of Femur's own files. */
#ifndef FEMUR_MODULE_EMBEDDED_H
#define FEMUR_MODULE_EMBEDDED_H

#include "module/bundle.h"

struct femur_embedded {
	const char *target, *start, *end;
	size_t offset, size; /* These locate the image in the decompressed pack. */
};

/*
 * Images for similar targets differ little, so the build compresses several together into a pack.
 * It writes a line IMAGE(pack, "target", "file", offset, size) for each target. With IMAGE defined
 * as FEMUR_EMBED, the line embeds the pack's file. With FEMUR_EMBEDDED, it is a row of a table.
 */
#define FEMUR_EMBED(id, target, file, offset, size) \
	__asm__(".ifndef " #id "_end\n.pushsection .rodata\n" #id ": .incbin \"" file "\"\n" #id \
		"_end:\n.popsection\n.endif"); \
	extern const char id[] __attribute__((visibility("hidden"))); \
	extern const char id##_end[] __attribute__((visibility("hidden")));
#define FEMUR_EMBEDDED(id, target, file, offset, size) { target, id, id##_end, offset, size },

/* Returns the image that fits the target best, or NULL. */
FEMUR_API const struct femur_embedded *femur_embedded_choose(const struct femur_embedded *images,
							     size_t count, const char *target);
/*
 * Decompresses the image's code object, which the caller frees. The data is NULL if memory ran out.
 */
FEMUR_API struct femur_bytes femur_embedded_expand(const struct femur_embedded *image);

#endif
