/* The registers and the memory that gdb sees in a wave, through its lane in focus. */
#ifndef FEMUR_CLI_DEBUG_VIEW_H
#define FEMUR_CLI_DEBUG_VIEW_H

#include <stdio.h>

#include "softgpu/debug/wire.h"

enum {
	MAX_REGISTER_BYTES = 512
};

/* Writes the list of registers (the GDB manual, "Target Descriptions"). */
void view_describe_target(FILE *out);

/* Returns the size of the register, or 0 if there is none. A wave of all zeros stands for no wave.
 */
size_t view_read_register(const struct debug_wave *wave, u64 number,
			  u8 out[static MAX_REGISTER_BYTES]);
bool view_write_register(const struct debug_wave *wave, u64 number, const u8 *bytes, size_t size);

bool view_read_memory(const struct debug_wave *wave, u64 address, void *out, size_t size);

#endif
