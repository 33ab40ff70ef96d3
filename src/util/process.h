/* What tells this process from others with which it shares memory. */
#ifndef FEMUR_UTIL_PROCESS_H
#define FEMUR_UTIL_PROCESS_H

#include <stdint.h>

/* Random, because process ids repeat between containers. Never 0. */
uint32_t femur_process_number(void);

#endif
