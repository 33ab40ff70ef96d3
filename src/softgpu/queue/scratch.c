#include "scratch.h"

enum {
	FIRMWARE_RECLAIMS = 1,
	ROCR_RECLAIMS = 2
};

/* The fields that amd_queue_v2_t adds, which ROCr 5's header lacks. */
struct queue_v2 {
	hsa_queue_t queue;
	u32 capabilities;
	u8 unchanged[140];
	u64 max_use_index;
	/* ROCr 6.4 and 7.2 never use the alternate scratch memory, which these bytes describe. */
	u8 alternate[64];
	struct {
		u64 main, alternate;
	} last_used_index[MAX_XCCS];
};
_Static_assert(offsetof(struct queue_v2, alternate) ==
			       offsetof(amd_queue_t, queue_inactive_signal) &&
		       offsetof(struct queue_v2, last_used_index) == sizeof(amd_queue_t),
	       "the layout is ROCr's");

void scratch_connect_queue(const struct gpu *gpu, amd_queue_t *shared)
{
	if (is_cdna3_or_4(gpu->profile->family))
		((struct queue_v2 *)shared)->capabilities |= FIRMWARE_RECLAIMS;
}

bool scratch_is_reclaimable(const amd_queue_t *shared)
{
	const u32 both = FIRMWARE_RECLAIMS | ROCR_RECLAIMS;

	return (((const struct queue_v2 *)shared)->capabilities & both) == both;
}

/*
 * COMPUTE_TMPRING_SIZE holds the size of a wave's memory, and the number of waves for each XCC or,
 * from RDNA 3 on, for each shader engine.
 */
struct scratch scratch_of_queue(const struct gpu *gpu, const amd_queue_t *shared)
{
	const u32 *descriptor = shared->scratch_resource_descriptor,
		  sizes = shared->compute_tmpring_size;
	const bool by_engine = gpu->profile->family >= FAMILY_RDNA3;

	return (struct scratch){
		.descriptor = { descriptor[0], descriptor[1], descriptor[2], descriptor[3] },
		.address = shared->scratch_backing_memory_location,
		.waves = field(sizes, 11, 0) *
			 (by_engine ? gpu->shader_engines : gpu->profile->xccs),
		.bytes_per_wave = field(sizes, 29, 12) * (by_engine ? 256 : 1024),
	};
}

bool scratch_claim(const struct gpu *gpu, amd_queue_t *shared, u64 id)
{
	struct queue_v2 *queue = (struct queue_v2 *)shared;

	if (!scratch_is_reclaimable(shared))
		return true;
	if (id > __atomic_load_n(&queue->max_use_index, __ATOMIC_ACQUIRE))
		return false;
	for (u32 xcc = 0; xcc < gpu->profile->xccs; xcc++)
		queue->last_used_index[xcc].main = id;
	return true;
}
