/* The records that a kernel leaves in its buffer, where printf is buffered. */
#include "hostcall/printf_buffer.h"
#include "module/loaded.h"
#include "target.h"

/* The module knows one format. */
struct femur_bytes femur_metadata_format(const struct femur_metadata *metadata, uint64_t hash)
{
	return hash == 1 ? (struct femur_bytes){ "%d %s %f\n", 9 } : (struct femur_bytes){ 0 };
}

/* The kernel has faulted: its records are printed, and the buffer stays ours. */
enum femur_status femur_stream_fence(struct femur_stream *stream, struct femur_fence **out_fence)
{
	return FEMUR_FAULT_ADDRESS;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct femur_code_object object;
	static struct femur_module module = { .object = &object };
	const uint32_t header[] = { size, size };
	char *buffer = malloc(sizeof(header) + size);

	memcpy(buffer, header, sizeof(header));
	memcpy(buffer + sizeof(header), data, size);
	femur_printf_buffer_finish(NULL, &(struct femur_kernel){ .module = &module }, buffer,
				   FEMUR_OK);
	free(buffer);
	return 0;
}
