#include "poison.h"

#include "needs.h"
#include "softgpu/driver/buffer.h"
#include "strict.h"

/* Repeated, it is a huge float, a negative integer and no address. */
enum {
	POISON = 0xfb
};

/* A poisoned page takes host memory, so only the start of a buffer is, and less in the long run. */
enum {
	EARLY_SHARE = 4 << 20,
	EARLY_BYTES = 256 << 20,
	LATE_SHARE = 16 << 10
};

/* s0 to s101, which every family has. */
enum {
	PLAIN_SCALAR_REGISTERS = 102
};

void strict_poison_buffer(struct buffer *buffer)
{
	static _Atomic u64 poisoned;
	u64 size = MIN(buffer->size, poisoned < EARLY_BYTES ? EARLY_SHARE : LATE_SHARE);
	/*
	 * Pages that ROCr allocates keep their address, unlike registered ones. The fine-grained
	 * ones are spared: Linux does give zeros, and AMD's runtime counts on that.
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
	for (u32 i = 0; i < needs_waves_per_group(launch); i++) {
		memset(group->waves[i].s, POISON, PLAIN_SCALAR_REGISTERS * sizeof(u32));
		memset(group->waves[i].v, POISON, registers * sizeof(vreg));
	}
}
