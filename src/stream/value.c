#include "stream/value.h"

#include "memory/memory.h"

enum femur_status femur_value_check(const struct femur_value *value)
{
	const struct femur_allocation *allocation = femur_map_find(value->address);
	const size_t size = value->wide ? sizeof(uint64_t) : sizeof(uint32_t);

	if (!allocation || (uintptr_t)value->address % size ||
	    (char *)value->address + size > allocation->base + allocation->size)
		return femur_fail(FEMUR_BAD_VALUE,
				  "%p is no aligned word of %zu bytes in device or pinned memory",
				  value->address, size);
	return FEMUR_OK;
}

enum femur_status femur_stream_values(struct femur_stream *stream,
				      const struct femur_values *values)
{
	(void)stream, (void)values;
	return FEMUR_UNSUPPORTED;
}
