#include "omp/gcc/device.h"

struct gcc_device gcc_devices[FEMUR_MAX_DEVICES];
