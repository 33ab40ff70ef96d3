/* Faults of a whole device: a kernel's bad address, and a reset by the driver. */
#ifndef FEMUR_RUNTIME_FAULT_H
#define FEMUR_RUNTIME_FAULT_H

#include "util/status.h"

/* Makes such a fault a message and a lasting error, where ROCr would abort the process. */
enum femur_status femur_catch_faults(void);

#endif
