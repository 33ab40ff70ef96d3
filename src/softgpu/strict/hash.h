/* Fingerprints, which tell whether something has changed. */
#ifndef SOFTGPU_STRICT_HASH_H
#define SOFTGPU_STRICT_HASH_H

#include "softgpu/driver/vm.h"

/* FNV-1a, going on from `hash`. */
INLINE u64 hash_bytes(u64 hash, const void *bytes, u64 size)
{
	for (u64 i = 0; i < size; i++)
		hash = (hash ^ ((const u8 *)bytes)[i]) * 0x100000001b3;
	return hash;
}

/* 0 if not all of the bytes are mapped. */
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
