/* The records that a kernel leaves in its buffer, where printf is buffered. */
#include "hostcall/printf_buffer.h"

#include "hostcall/state.h"
#include "memory/memory.h"
#include "module/loaded.h"
#include "stream/host_function.h"
#include "target.h"

/* The module knows one format. */
struct femur_bytes femur_metadata_format(const struct femur_metadata *metadata, uint64_t hash)
{
	return hash == 1 ? (struct femur_bytes){ "%d %s %f\n", 9 } : (struct femur_bytes){ 0 };
}

/* The kernel has ended already. */
enum femur_status femur_stream_add_host_function(struct femur_stream *stream,
						 const struct femur_host_function *call)
{
	call->function(call->data);
	return FEMUR_OK;
}

/* One buffer serves all launches. */
enum femur_status femur_memory_allocate(struct femur_device *device, enum femur_memory_kind kind,
					enum femur_memory_owner owner, size_t size,
					struct femur_allocation **out_allocation)
{
	static struct femur_allocation memory;

	memory.base = malloc(size);
	*out_allocation = &memory;
	return FEMUR_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct femur_hostcall_state state;
	static struct femur_device device = { .hostcall = &state };
	static struct femur_code_object object;
	static struct femur_module module = { .device = &device, .object = &object };
	const struct femur_kernel kernel = { .device = &device,
					     .module = &module,
					     .printf_offset = 8 };
	void *buffer;

	femur_printf_buffer_take(&kernel, &buffer);

	/* The buffer starts with the bytes that are used, and its capacity. */
	uint32_t *header = buffer;

	header[0] = MIN(size, header[1]);
	memcpy(header + 2, data, header[0]);
	femur_printf_buffer_finish(NULL, buffer, FEMUR_OK);
	return 0;
}
