#include "poison.h"

#include "resources.h"
#include "softgpu/driver/buffer.h"

/* Repeated, this byte makes a huge float, a negative integer and an invalid address. */
enum {
	POISON = 0xfb
};

/*
 * A poisoned page takes host memory, so only the start of each buffer is poisoned. The first limit
 * holds until POISON_BUDGET bytes have been poisoned in all, and the second after that.
 */
enum {
	EARLY_LIMIT = 4 << 20,
	POISON_BUDGET = 256 << 20,
	LATE_LIMIT = 16 << 10
};

/* Every GPU family has the scalar registers s0 to s101. */
enum {
	PLAIN_SCALAR_REGISTERS = 102
};

void strict_poison_buffer(struct buffer *buffer)
{
	static _Atomic u64 poisoned;
	u64 size = MIN(buffer->size, poisoned < POISON_BUDGET ? EARLY_LIMIT : LATE_LIMIT);
	/*
	 * Host pages that ROCr has just allocated have the same address on the GPU, unlike those
	 * that the program registers. Fine-grained ones are not poisoned, because Linux does give
	 * zeros and AMD's runtime counts on that.
	 */
	bool fresh_on_host = buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR &&
			     !(buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_COHERENT) &&
			     buffer->offset == buffer->address;

	if (!(buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) && !fresh_on_host)
		return;
	poisoned += size;
	memset(buffer_view(buffer), POISON, size);
}

void poison_group(struct group *group)
{
	const struct launch *launch = group->launch;
	u32 registers = MIN(launch_registers(launch), ARRAY_SIZE(group->waves->v));

	memset(group->lds, POISON, launch->packet.group_segment_size);
	for (u32 i = 0; i < resources_waves_per_group(launch); i++) {
		memset(group->waves[i].s, POISON, PLAIN_SCALAR_REGISTERS * sizeof(u32));
		memset(group->waves[i].v, POISON, registers * sizeof(vreg));
	}
}
