/*
 * On a GPU with several XCCs, each has an L2 of its own. A plain store stays there until a release
 * at agent scope (AMDGPUUsage, "Memory Model GFX942"), so a workgroup on another XCC misses it.
 */
#ifndef SOFTGPU_STRICT_XCC_H
#define SOFTGPU_STRICT_XCC_H

#include "byte_set.h"

/* The bytes of one page that each XCC holds back. A set is empty unless its epoch is current. */
struct xcc_writes {
	u64 epochs[MAX_XCCS];
	struct byte_set bytes[MAX_XCCS];
};

/* Records a plain store within a page. It allocates *writes if that is NULL. */
void xcc_store(struct xcc_writes **writes, const struct gpu *gpu, u32 xcc, u64 address, u32 size);

/* Breaks a rule if another XCC holds back some of these bytes, which lie within a page. */
void xcc_check_load(const struct xcc_writes *writes, const struct gpu *gpu, u32 xcc, u64 address,
		    u32 size);

void xcc_write_back(const struct gpu *gpu, u32 xcc);
void xcc_write_back_all(const struct gpu *gpu);

#endif
