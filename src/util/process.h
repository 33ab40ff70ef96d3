/* An identifier that tells this process from the others with which it shares memory. */
#ifndef FEMUR_UTIL_PROCESS_H
#define FEMUR_UTIL_PROCESS_H

#include <stdint.h>

/* Returns a number other than 0. It is random, because process ids repeat between containers. */
uint32_t femur_process_number(void);

#endif
