/*
 * Copies and fills on a GPU for which Femur has no built-in kernels, because the clang that built
 * it did not know that GPU. The host hands ROCr one row at a time, which is slow but always works.
 * Neither end is pageable, and the device reaches both. `pattern` is as in kernel.h.
 */
#ifndef FEMUR_COPY_BY_ROWS_H
#define FEMUR_COPY_BY_ROWS_H

#include "copy/pitched.h"

/* Starts at once, and is complete on return. */
enum femur_status femur_copy_by_rows(const struct femur_copy *copy, const uint32_t *pattern,
				     struct femur_device *device);

#endif
