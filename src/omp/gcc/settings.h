/* The environment variables of GCC's plugin. They are constant once the devices have been counted.
 */
#ifndef FEMUR_OMP_GCC_SETTINGS_H
#define FEMUR_OMP_GCC_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern struct gcc_settings {
	bool debug, needs_gpu;
	uint32_t teams, threads; /* Unless it is 0, each replaces what the program asks for. */
	uint32_t arena_bytes, stack_bytes;
	long lds_bytes; /* If this is negative, the teams of a compute unit share all of its LDS. */
	size_t heap_bytes;
} gcc_settings;

void gcc_settings_read(void);

#endif
