/* Hashes, with which strict mode notices that a packet, its arguments or its code has changed. */
#ifndef SOFTGPU_STRICT_HASH_H
#define SOFTGPU_STRICT_HASH_H

#include "softgpu/driver/vm.h"

/* Adds the bytes to `hash`, by the FNV-1a algorithm. */
INLINE u64 hash_bytes(u64 hash, const void *bytes, u64 size)
{
	for (u64 i = 0; i < size; i++)
		hash = (hash ^ ((const u8 *)bytes)[i]) * 0x100000001b3;
	return hash;
}

/* Returns the hash of a range of GPU addresses. It is 0 only if the range is not fully mapped. */
static inline u64 hash_memory(struct tlb *tlb, u64 address, u64 size)
{
	u64 hash = 1;

	for (u64 done = 0, part; done < size; done += part) {
		const void *bytes;

		part = size - done;
		bytes = vm_translate_part(tlb, address + done, &part, ACCESS_READ);
		if (!bytes)
			return 0;
		hash = hash_bytes(hash, bytes, part);
	}
	return hash | 1;
}

#endif
