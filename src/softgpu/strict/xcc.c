#include "xcc.h"

#include <inttypes.h>

#include "rule.h"
#include "softgpu/host.h"

/* How often each L2 has been written back. */
static u64 epochs[SOFTGPU_MAX_GPUS][MAX_XCCS];

void xcc_store(struct xcc_writes **writes, const struct gpu *gpu, u32 xcc, u64 address, u32 size)
{
	if (!*writes)
		*writes = host_allocate_small(sizeof(**writes));
	if ((*writes)->epochs[xcc] != epochs[gpu->index][xcc])
		(*writes)->bytes[xcc] = (struct byte_set){ 0 };
	(*writes)->epochs[xcc] = epochs[gpu->index][xcc];
	byte_set_add(&(*writes)->bytes[xcc], address % PAGE_SIZE, address % PAGE_SIZE + size);
}

static int find_held(const struct xcc_writes *writes, const struct gpu *gpu, u32 xcc, u32 start,
		     u32 end)
{
	return writes->epochs[xcc] == epochs[gpu->index][xcc]
		       ? byte_set_find(&writes->bytes[xcc], start, end)
		       : -1;
}

void xcc_check_load(const struct xcc_writes *writes, const struct gpu *gpu, u32 xcc, u64 address,
		    u32 size)
{
	const u32 start = address % PAGE_SIZE;

	for (u32 other = 0; writes && other < gpu->profile->xccs; other++) {
		int at = other == xcc ? -1 : find_held(writes, gpu, other, start, start + size);

		/* Workgroups may all store one value, and each then reads its own. */
		if (at >= 0 && find_held(writes, gpu, xcc, at, at + 1) < 0)
			rule_broken(
				"other-xcc",
				"a workgroup on XCC %u reads %#" PRIx64
				", which is still in the L2 of XCC %u, since no fence at agent scope followed the store",
				xcc, address + at - start, other);
	}
}

void xcc_write_back(const struct gpu *gpu, u32 xcc)
{
	epochs[gpu->index][xcc]++;
}

void xcc_write_back_all(const struct gpu *gpu)
{
	for (u32 xcc = 0; xcc < gpu->profile->xccs; xcc++)
		xcc_write_back(gpu, xcc);
}
