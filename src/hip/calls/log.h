/* The tool behind FEMUR_LOG. It prints a line for each call that fails, with the likely cause. */
#ifndef FEMUR_HIP_CALLS_LOG_H
#define FEMUR_HIP_CALLS_LOG_H

#include "hip/entry.h"

/* Subscribes the tool, if the log is on, and otherwise unsubscribes it. */
void hip_log_subscribe(void);

#endif
