#include "image/array.h"

FEMUR_DEFINE_HANDLES(femur_arrays, struct femur_array);
