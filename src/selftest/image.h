/* The self-test's kernels, which are built for every target. `femur bench` launches them too. */
#ifndef FEMUR_SELFTEST_IMAGE_H
#define FEMUR_SELFTEST_IMAGE_H

#include "module/bundle.h"

/* Returns the code object for a target. Its data is NULL if Femur's clang did not know the target.
 */
struct femur_bytes selftest_image(const char *target);

#endif
