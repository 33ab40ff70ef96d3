/* Finds a binary's code among the kpack archives, by the rules and variables of AMD's runtime. */
#ifndef FEMUR_MODULE_KPACK_SEARCH_H
#define FEMUR_MODULE_KPACK_SEARCH_H

#include "module/bundle.h"

/*
 * Returns a copy of the device's code for source file number `index` of the binary at `path`, which
 * has this marker. The caller frees it. A failure is explained on stderr, with the paths tried.
 */
FEMUR_API enum femur_status femur_kpack_find(struct femur_bytes marker, const char *path,
					     uint32_t index, const struct femur_device *device,
					     struct femur_bytes *out_code);

#endif
