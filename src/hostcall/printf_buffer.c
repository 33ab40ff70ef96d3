/* The layouts here are fixed by the compiler (LLVM, AMDGPUEmitPrintf.cpp). */
#include "hostcall/printf_buffer.h"

#include <stdlib.h>
#include <string.h>

#include "hostcall/printf.h"
#include "hostcall/state.h"
#include "memory/memory.h"
#include "module/loaded.h"
#include "stream/host_function.h"
#include "util/backoff.h"
#include "util/clock.h"

#define BUFFER_BYTES MIB(4)
#define MAX_BUFFERS_IN_USE 8
/* A kernel drops a record that does not fit, and leaves no sign of that. Few records are larger. */
#define USUAL_RECORD_BYTES KIB(1)

/* These decode the first word of a record. The size includes that word. */
#define TO_STDERR 1u
#define FORMAT_IS_HASHED 2u
#define RECORD_BYTES(control) ((control) >> 2)

struct femur_printf_buffer {
	uint32_t used, capacity;
	char records[];
};

/* The last bytes of a buffer are the host's. */
struct trailer {
	const struct femur_module *module;
};

#define CAPACITY (BUFFER_BYTES - sizeof(struct femur_printf_buffer) - sizeof(struct trailer))

static struct trailer *trailer_of(struct femur_printf_buffer *buffer)
{
	return (struct trailer *)(buffer->records + CAPACITY);
}

static void wait_for_turn(struct femur_hostcall_state *state)
{
	struct femur_backoff backoff = { .longest_sleep_ns = NS_PER_MS };

	for (;; femur_backoff_pause(&backoff)) {
		const uint64_t printed = state->printf_buffers_printed;

		femur_mutex_lock(&state->lock);

		const bool holds = femur_throttle_holds(&state->printf_throttle,
							state->printf_buffers_taken - printed,
							MAX_BUFFERS_IN_USE, printed);

		femur_mutex_unlock(&state->lock);
		if (!holds)
			return;
	}
}

enum femur_status femur_printf_buffer_take(const struct femur_kernel *kernel, void **out_buffer)
{
	*out_buffer = NULL;
	if (!kernel->printf_offset)
		return FEMUR_OK;
	wait_for_turn(kernel->device->hostcall);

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
	*buffer = (struct femur_printf_buffer){ .capacity = CAPACITY };
	trailer_of(buffer)->module = kernel->module;
	kernel->device->hostcall->printf_buffers_taken++;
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
	size_t used = MIN(buffer->used, CAPACITY);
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

static void print_and_release(void *data)
{
	struct femur_printf_buffer *buffer = data;
	const struct femur_module *module = trailer_of(buffer)->module;
	struct femur_hostcall_state *state = module->device->hostcall;

	print_records(module, buffer);
	if (buffer->used > CAPACITY - USUAL_RECORD_BYTES)
		femur_warn(
			"a kernel filled its buffer for printf, so some of its output may be missing");
	state->printf_buffers_printed++;
	/* After a fault, the kernel may still be running, so its buffer is not reused or freed. */
	if (!femur_device_fault(module->device) &&
	    (buffer = atomic_exchange(&state->cached_printf_buffer, buffer)))
		femur_memory_discard(buffer, FEMUR_OWNER_RUNTIME);
}

/* A launch of several packets may have published the kernel even though it failed. */
enum femur_status femur_printf_buffer_finish(struct femur_stream *stream, void *buffer,
					     enum femur_status launched)
{
	if (!buffer || !femur_stream_add_host_function(
			       stream, &(struct femur_host_function){ print_and_release, buffer }))
		return launched;

	const enum femur_status status = femur_stream_finish(stream, true);

	if (!status || status >= FEMUR_FAULT_ADDRESS)
		print_and_release(buffer);
	return launched ?: status;
}
