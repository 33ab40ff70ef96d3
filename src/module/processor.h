/* The processors that a code object's ELF header can name (AMDGPUUsage, "EF_AMDGPU_MACH Values").
 */
#ifndef FEMUR_MODULE_PROCESSOR_H
#define FEMUR_MODULE_PROCESSOR_H

#include <stdint.h>

/* GCC's code names its target nowhere else. Returns NULL for a processor that GCC does not know. */
static inline const char *femur_processor_name(uint32_t elf_flags)
{
	static const char names[][16] = {
		[0x2c] = "gfx900",	    [0x2d] = "gfx902",	       [0x2e] = "gfx904",
		[0x2f] = "gfx906",	    [0x30] = "gfx908",	       [0x31] = "gfx909",
		[0x32] = "gfx90c",	    [0x36] = "gfx1030",	       [0x37] = "gfx1031",
		[0x38] = "gfx1032",	    [0x39] = "gfx1033",	       [0x3d] = "gfx1035",
		[0x3e] = "gfx1034",	    [0x3f] = "gfx90a",	       [0x41] = "gfx1100",
		[0x43] = "gfx1150",	    [0x44] = "gfx1103",	       [0x45] = "gfx1036",
		[0x46] = "gfx1101",	    [0x47] = "gfx1102",	       [0x4a] = "gfx1151",
		[0x4c] = "gfx942",	    [0x4f] = "gfx950",	       [0x51] = "gfx9-generic",
		[0x53] = "gfx10-3-generic", [0x54] = "gfx11-generic",  [0x55] = "gfx1152",
		[0x58] = "gfx1153",	    [0x5f] = "gfx9-4-generic",
	};
	const uint32_t number = elf_flags & 0xff;

	return number < sizeof(names) / sizeof(*names) && *names[number] ? names[number] : NULL;
}

#endif
