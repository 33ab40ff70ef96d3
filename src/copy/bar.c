#include "copy/bar.h"

#include "memory/map.h"

/* Up to this size, clr has uploaded in the same way (rocblit.cpp, writeBuffer). */
#define MAX_BYTES KIB(8)

/* Tools time a copy on the GPU, and the checker follows only what the GPU writes. */
bool femur_upload_through_bar(const struct femur_device *device, void *to, const void *from,
			      size_t size, struct femur_stream *after)
{
	if (!size || size > MAX_BYTES || !femur_bar_is_writable(device) || femur_any_tool() ||
	    femur_device_fault(device))
		return false;

	const struct femur_allocation *block = femur_map_find(to), *source = femur_map_find(from);

	if (!block || block->device != device || block->kind != FEMUR_MEMORY_DEVICE ||
	    block->owner != FEMUR_OWNER_RUNTIME || !femur_allocation_holds(block, to, size) ||
	    source || (after && !femur_sync_point_passed(femur_stream_tail(after))))
		return false;
	memcpy(to, from, size);
	femur_bar_flush((char *)to + size - 1, ((const char *)from)[size - 1]);
	femur_note_foreign_writes();
	return true;
}
