/* The layouts here are fixed by the compiler (LLVM, AMDGPUEmitPrintf.cpp). */
#include "hostcall/printf_buffer.h"

#include <stdlib.h>
#include <string.h>

#include "hostcall/printf.h"
#include "hostcall/state.h"
#include "memory/memory.h"
#include "module/loaded.h"

#define BUFFER_BYTES MIB(4)

/* These decode the first word of a record. The size includes that word. */
#define TO_STDERR 1u
#define FORMAT_IS_HASHED 2u
#define RECORD_BYTES(control) ((control) >> 2)

struct femur_printf_buffer {
	uint32_t used, capacity;
	char records[];
};

enum femur_status femur_printf_buffer_take(const struct femur_kernel *kernel, void **out_buffer)
{
	*out_buffer = NULL;
	if (!kernel->printf_offset)
		return FEMUR_OK;

	struct femur_printf_buffer *buffer =
		atomic_exchange(&kernel->device->hostcall->cached_printf_buffer, NULL);

	/*
	 * Kernels reserve space with an atomic. On coarse-grained memory, that needs no PCIe
	 * atomics.
	 */
	if (!buffer) {
		struct femur_allocation *memory;
		enum femur_status status =
			femur_memory_allocate(kernel->device, FEMUR_MEMORY_HOST_COARSE,
					      FEMUR_OWNER_RUNTIME, BUFFER_BYTES, &memory);

		if (status)
			return status;
		buffer = (struct femur_printf_buffer *)memory->base;
	}
	*buffer = (struct femur_printf_buffer){ .capacity = BUFFER_BYTES - sizeof(*buffer) };
	*out_buffer = buffer;
	return FEMUR_OK;
}

/* Rebuilds the record as a hostcall message, which is aligned and has its format, and prints it. */
static void print_record(const struct femur_module *module, uint32_t control,
			 struct femur_bytes rest)
{
	struct femur_bytes format = { "", 0 };
	size_t format_words = 0;
	uint64_t hash;

	if (control & FORMAT_IS_HASHED) {
		if (rest.size < sizeof(hash))
			return;
		memcpy(&hash, rest.data, sizeof(hash));
		rest = (struct femur_bytes){ rest.data + sizeof(hash), rest.size - sizeof(hash) };
		format = femur_metadata_format(&module->object->metadata, hash);
		format_words = format.size / sizeof(uint64_t) + 1;
	}

	size_t count = format_words + DIVIDE_UP(rest.size, sizeof(uint64_t));
	uint64_t *words = format.data && count ? calloc(count, sizeof(*words)) : NULL;

	if (!words)
		return;
	memcpy(words, format.data, format.size);
	memcpy(words + format_words, rest.data, rest.size);
	femur_printf_format(control & TO_STDERR ? stderr : stdout, words, count);
	free(words);
}

/* A kernel that faulted may have left a record unwritten, so no size is trusted. */
static void print_records(const struct femur_module *module,
			  const struct femur_printf_buffer *buffer)
{
	size_t used = MIN(buffer->used, BUFFER_BYTES - sizeof(*buffer));
	uint32_t control;

	for (size_t at = 0; used - at >= sizeof(control); at += RECORD_BYTES(control)) {
		memcpy(&control, buffer->records + at, sizeof(control));
		if (RECORD_BYTES(control) < sizeof(control) || RECORD_BYTES(control) > used - at)
			return;
		print_record(module, control,
			     (struct femur_bytes){ buffer->records + at + sizeof(control),
						   RECORD_BYTES(control) - sizeof(control) });
	}
}

enum femur_status femur_printf_buffer_finish(struct femur_stream *stream,
					     const struct femur_kernel *kernel, void *buffer,
					     enum femur_status launched)
{
	enum femur_status status = FEMUR_OK;
	struct femur_fence *fence;

	if (!buffer)
		return launched;
	/*
	 * This waits after a failure too, because a launch of several packets may have published
	 * the kernel.
	 */
	status = femur_stream_fence(stream, &fence);
	if (!status)
		status = femur_fence_finish(fence, true);
	print_records(kernel->module, buffer);
	/*
	 * If the wait failed, the kernel may still be running, so its buffer is not reused or
	 * freed.
	 */
	if (!status)
		buffer = atomic_exchange(&kernel->device->hostcall->cached_printf_buffer, buffer);
	if (!status && buffer)
		femur_memory_discard(buffer, FEMUR_OWNER_RUNTIME);
	return launched ? launched : status;
}
