/* The models of GPU that can be imitated. */
#ifndef SOFTGPU_PROFILE_H
#define SOFTGPU_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each has an instruction set of its own. */
enum softgpu_family {
	FAMILY_CDNA2,
	FAMILY_CDNA3,
	FAMILY_CDNA4,
	FAMILY_RDNA2,
	FAMILY_RDNA3,
	FAMILY_RDNA3_5,
	FAMILY_RDNA4,
};

/* One model of GPU, as its driver describes it. */
struct softgpu_profile {
	const char *name;
	/* The generic target whose code it also runs, or NULL. */
	const char *generic;
	enum softgpu_family family;
	uint32_t target_version;
	uint32_t device_id;
	uint32_t family_id;
	uint32_t firmware_version;
	/* The size that the driver reports. On RDNA, each kernel chooses its own. */
	uint32_t wave_size;
	/* These two are totals over the XCCs, which are the dies of compute units. */
	uint32_t compute_units;
	uint32_t shader_engines;
	uint32_t xccs;
	uint32_t arrays_per_engine;
	uint32_t simds_per_cu;
	uint32_t waves_per_simd;
	/* The 32-bit vector registers of one SIMD, counting each lane's. */
	uint32_t registers_per_simd;
	uint32_t lds_bytes;
	/* A workgroup's LDS is a multiple of this. */
	uint32_t lds_granule;
	/* The copy engines for the host's link and for XGMI, and the queues that each one has. */
	uint32_t sdma_engines;
	uint32_t sdma_xgmi_engines;
	uint32_t sdma_queues;
	/* True for an APU, which is in one package with the host and shares its memory chips. */
	bool integrated;
	/* True if the host reaches the GPU's memory coherently, over XGMI. */
	bool coherent_host;
	uint64_t vram_bytes;
};

/* The first is the default. Where code would run on several, the earlier one is chosen. */
extern const struct softgpu_profile softgpu_profiles[];
extern const size_t softgpu_profile_count;

/* The data-centre families, which have ECC, XGMI and barriers that wait for a value. */
static inline bool softgpu_is_cdna(const struct softgpu_profile *profile)
{
	return profile->family <= FAMILY_CDNA4;
}

#endif
