#include "selftest/rig.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "module/embedded.h"

#define LEAST_ROUNDS 4
/* For all devices together. */
#define SECONDS_OF_ROUNDS 0.1

#define IMAGE FEMUR_EMBED
#include "selftest/kernels_images.inc"
#undef IMAGE

static const struct femur_embedded images[] = {
#define IMAGE FEMUR_EMBEDDED
#include "selftest/kernels_images.inc"
#undef IMAGE
};

void rig_fail(const char *format, ...)
{
	va_list arguments;
	int device = 0;

	hipGetDevice(&device);
	fprintf(stderr, "device %d: ", device);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	_Exit(EXIT_FAILURE);
}

void rig_insist(hipError_t error, const char *call)
{
	if (error)
		rig_fail("%.*s gave %s", (int)strcspn(call, "("), call, hipGetErrorName(error));
}

double rig_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void rig_start(struct rig *rig, int device)
{
	*rig = (struct rig){ .device = device };
	CALL(hipSetDevice(device));
	CALL(hipGetDeviceProperties(&rig->properties, device));

	const struct femur_embedded *image =
		femur_embedded_choose(images, COUNT_OF(images), rig->properties.gcnArchName);

	if (!image)
		rig_fail("Femur was built by a clang that does not know %s",
			 rig->properties.gcnArchName);
	rig->image = femur_embedded_expand(image);
	CALL(hipModuleLoadData(&rig->module, rig->image.data));
	rig->stream = rig_new_stream();
	rig->tally = rig_device_memory(sizeof(*rig->tally));
}

bool rig_round(struct rig *rig)
{
	int devices;

	CALL(hipGetDeviceCount(&devices));
	if (!rig->rounds)
		rig->end = rig_seconds() + SECONDS_OF_ROUNDS / devices;
	return ++rig->rounds <= LEAST_ROUNDS || rig_seconds() < rig->end;
}

void rig_await(const struct rig *rig, const unsigned *word, unsigned value)
{
	const double patience = rig_seconds() + SECONDS_OF_ROUNDS;

	while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != value) {
		/* A query adds a fence of its own, so it comes only once something seems wrong. */
		if (rig_seconds() > patience && hipStreamQuery(rig->stream) != hipErrorNotReady &&
		    __atomic_load_n(word, __ATOMIC_ACQUIRE) != value)
			rig_fail("the stream ended, and its word never reached the host");
		sched_yield();
	}
}

void rig_settle(struct rig *rig)
{
	struct tally tally = { 0 };

	CALL(hipSetDevice(rig->device));
	CALL(hipDeviceSynchronize());
	CALL(hipMemcpy(&tally, rig->tally, sizeof(tally), hipMemcpyDeviceToHost));
	if (tally.runs != rig->launches)
		rig_fail("%u kernels were launched, and %u ran", rig->launches, tally.runs);
	if (tally.errors)
		rig_fail("in %u kernels, %u threads read a wrong value", tally.runs, tally.errors);
}

hipFunction_t rig_kernel(const struct rig *rig, const char *name)
{
	hipFunction_t kernel;

	CALL(hipModuleGetFunction(&kernel, rig->module, name));
	return kernel;
}

hipStream_t rig_new_stream(void)
{
	hipStream_t stream;

	CALL(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	return stream;
}

void rig_follow(hipStream_t stream, int device, hipStream_t leader)
{
	hipEvent_t event;

	CALL(hipSetDevice(device));
	CALL(hipEventCreateWithFlags(&event, hipEventDisableTiming));
	CALL(hipEventRecord(event, leader));
	CALL(hipStreamWaitEvent(stream, event, 0));
	CALL(hipEventDestroy(event));
}

void *rig_device_memory(size_t bytes)
{
	void *memory;

	CALL(hipMalloc(&memory, bytes));
	CALL(hipMemset(memory, 0, bytes));
	CALL(hipDeviceSynchronize());
	return memory;
}

void *rig_coherent_memory(size_t bytes)
{
	void *memory;

	CALL(hipHostMalloc(&memory, bytes, hipHostMallocCoherent));
	return memset(memory, 0, bytes);
}

void rig_launch(struct rig *rig, hipFunction_t kernel, unsigned blocks, unsigned threads,
		unsigned shared_bytes, void **arguments)
{
	CALL(hipModuleLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared_bytes, rig->stream,
				   arguments, NULL));
	rig->launches++;
}

struct buffer rig_device_buffer(unsigned count)
{
	return (struct buffer){ rig_device_memory(count * sizeof(unsigned)), count, 0 };
}

struct buffer rig_host_buffer(unsigned count, unsigned flags)
{
	struct buffer buffer = { .count = count };

	CALL(hipHostMalloc((void **)&buffer.words, count * sizeof(unsigned), flags));
	return buffer;
}

/* Keys differ between devices too. */
static unsigned new_key(struct rig *rig)
{
	return ++rig->last_key * 64 + rig->device;
}

void rig_relay(struct rig *rig, const struct buffer *from, struct buffer *to)
{
	struct buffer none = { 0 }, source = from ? *from : none;
	unsigned count = to ? to->count : source.count;

	if (to)
		to->key = new_key(rig);
	else
		to = &none;
	LAUNCH(rig, "relay", count / BLOCK_THREADS, BLOCK_THREADS, &source.words, &to->words,
	       &source.key, &to->key, &count);
}

void rig_copy(struct rig *rig, const struct buffer *from, struct buffer *to)
{
	CALL(hipMemcpyAsync(to->words, from->words, to->count * sizeof(unsigned), hipMemcpyDefault,
			    rig->stream));
	to->key = from->key;
}

void rig_write(struct rig *rig, struct buffer *buffer)
{
	buffer->key = new_key(rig);
	for (unsigned i = 0; i < buffer->count; i++)
		buffer->words[i] = PATTERN(buffer->key, i);
}

void rig_read(const struct buffer *buffer)
{
	for (unsigned i = buffer->count; i--;) {
		if (buffer->words[i] != PATTERN(buffer->key, i))
			rig_fail("the host read %#x in word %u, and not %#x", buffer->words[i], i,
				 PATTERN(buffer->key, i));
	}
}
