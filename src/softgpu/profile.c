#include "profile.h"

#define COMMON .lds_bytes = 64 << 10, .lds_granule = 512, .vram_bytes = 16ull << 30, .xccs = 1
#define CDNA(generation) \
	COMMON, .family = FAMILY_CDNA##generation, .family_id = 141, .wave_size = 64, \
		.simds_per_cu = 4, .waves_per_simd = 8, .registers_per_simd = 512 * 64, \
		.arrays_per_engine = 1, .sdma_engines = 2, .sdma_queues = 8
#define RDNA(generation, generic_target, libdrm_family, firmware, queues) \
	COMMON, .family = FAMILY_RDNA##generation, .generic = generic_target, \
		.family_id = libdrm_family, .firmware_version = firmware, .sdma_queues = queues, \
		.wave_size = 32, .simds_per_cu = 2, .waves_per_simd = 16, .arrays_per_engine = 2, \
		.registers_per_simd = 1024 * 32

#define CDNA3 CDNA(3), .generic = "gfx9-4-generic", .xccs = 8, .sdma_xgmi_engines = 14
#define CDNA4 CDNA3, .family = FAMILY_CDNA4, .lds_bytes = 160 << 10, .lds_granule = 1280
#define RDNA2 RDNA(2, "gfx10-3-generic", 143, 118, 8)
#define RDNA3 RDNA(3, "gfx11-generic", 145, 2150, 6)
#define RDNA3_5 RDNA(3_5, "gfx11-generic", 150, 29, 6), .integrated = true
#define RDNA4 RDNA(4, "gfx12-generic", 152, 3250, 6), MORE_REGISTERS
#define MORE_REGISTERS .registers_per_simd = 1536 * 32
/* These keep libdrm's family of the other RDNA 2 GPUs, because ROCr's addrlib asserts on theirs. */
#define RDNA2_APU RDNA2, .integrated = true, .sdma_queues = 2

#define GPU(name_, version, id, cus, engines, ...) \
	{ \
		.name = #name_, .target_version = version, .device_id = id, .compute_units = cus, \
		.shader_engines = engines, __VA_ARGS__ \
	}

/* A row may override what its family sets. */
#pragma GCC diagnostic ignored "-Woverride-init"

/*
 * The columns are the name, gfx_target_version, the PCI id, the compute units and the shader
 * engines. The values for gfx942, gfx950 and gfx1201 are from dumps of the driver's topology.
 */
/* clang-format off */
const struct softgpu_profile softgpu_profiles[] = {
	GPU(gfx90a,   90010, 0x740f, 104,  8, CDNA(2), .firmware_version = 78, .sdma_xgmi_engines = 3),
	GPU(gfx942,   90402, 0x74a1, 304, 32, CDNA3, .firmware_version = 192),
	GPU(gfx1030, 100300, 0x73bf,  80,  4, RDNA2, .sdma_engines = 4),
	GPU(gfx1100, 110000, 0x744c,  96,  6, RDNA3, .sdma_engines = 2, MORE_REGISTERS),
	GPU(gfx1201, 120001, 0x7550,  64,  4, RDNA4, .sdma_engines = 2),
	GPU(gfx1151, 110501, 0x1586,  40,  2, RDNA3_5, .sdma_engines = 1, MORE_REGISTERS),
	GPU(gfx950,   90500, 0x75a0, 256, 32, CDNA4, .firmware_version = 36),
	GPU(gfx1031, 100301, 0x73df,  40,  2, RDNA2, .sdma_engines = 2),
	GPU(gfx1032, 100302, 0x73ff,  32,  2, RDNA2, .sdma_engines = 2),
	GPU(gfx1033, 100303, 0x163f,   8,  1, RDNA2_APU, .sdma_engines = 1),
	GPU(gfx1034, 100304, 0x743f,  16,  1, RDNA2, .sdma_engines = 1),
	GPU(gfx1035, 100305, 0x1681,  12,  1, RDNA2_APU, .sdma_engines = 1),
	GPU(gfx1036, 100306, 0x164e,   2,  1, RDNA2_APU, .sdma_engines = 1, .arrays_per_engine = 1),
	GPU(gfx1101, 110001, 0x747e,  60,  3, RDNA3, .sdma_engines = 2, MORE_REGISTERS),
	GPU(gfx1102, 110002, 0x7480,  32,  2, RDNA3, .sdma_engines = 2),
	GPU(gfx1103, 110003, 0x15bf,  12,  1, RDNA3, .sdma_engines = 1, .integrated = true, .family_id = 148),
	GPU(gfx1150, 110500, 0x150e,  16,  1, RDNA3_5, .sdma_engines = 1),
	GPU(gfx1152, 110502, 0x1114,   8,  1, RDNA3_5, .sdma_engines = 1),
	GPU(gfx1153, 110503, 0x1902,   4,  1, RDNA3_5, .sdma_engines = 1),
	GPU(gfx1200, 120000, 0x7590,  32,  2, RDNA4, .sdma_engines = 2),
	GPU(mi300a,   90402, 0x74a0, 228, 24, CDNA3, .firmware_version = 138, .xccs = 6, .sdma_xgmi_engines = 10,
	    .integrated = true, .coherent_host = true),
};
/* clang-format on */

const size_t softgpu_profile_count = sizeof(softgpu_profiles) / sizeof(softgpu_profiles[0]);
