#include "profile.h"

/*
 * Compute units are few because programs size their grids by them, and a cooperative grid must be
 * resident all at once.
 */
#define COMMON .compute_units = 8, .lds_bytes = 64 << 10, .vram_bytes = 16ull << 30
#define CDNA \
	COMMON, .family_id = 141, .wave_size = 64, .simds_per_cu = 4, .waves_per_simd = 8, \
		.registers_per_simd = 512 * 64
#define RDNA COMMON, .wave_size = 32, .simds_per_cu = 2, .waves_per_simd = 16

const struct softgpu_profile softgpu_profiles[] = {
	{
		.name = "gfx90a",
		.family = FAMILY_CDNA2,
		.target_version = 90010,
		.device_id = 0x740f,
		.firmware_version = 78,
		CDNA,
	},
	{
		.name = "gfx942",
		.family = FAMILY_CDNA3,
		.target_version = 90402,
		.device_id = 0x74a1,
		.firmware_version = 150,
		CDNA,
	},
	{
		.name = "gfx1030",
		.family = FAMILY_RDNA2,
		.target_version = 100300,
		.device_id = 0x73bf,
		.family_id = 143,
		.firmware_version = 118,
		.registers_per_simd = 1024 * 32,
		RDNA,
	},
	{
		.name = "gfx1100",
		.family = FAMILY_RDNA3,
		.target_version = 110000,
		.device_id = 0x744c,
		.family_id = 145,
		.firmware_version = 2150,
		.registers_per_simd = 1536 * 32,
		RDNA,
	},
};

const size_t softgpu_profile_count = sizeof(softgpu_profiles) / sizeof(softgpu_profiles[0]);
