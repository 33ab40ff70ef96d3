#include "selftest/fixture.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "device/machine.h"
#include "selftest/image.h"

#define LEAST_ROUNDS 4
/* The time for one check's rounds, on all devices together. */
#define SECONDS_OF_ROUNDS 0.1

void fixture_fail(const char *format, ...)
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

void fixture_check_call(hipError_t error, const char *call)
{
	if (error)
		fixture_fail("%.*s gave %s", (int)strcspn(call, "("), call, hipGetErrorName(error));
}

double fixture_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void fixture_start(struct fixture *fixture, int device)
{
	static struct femur_bytes images[FEMUR_MAX_DEVICES];

	*fixture = (struct fixture){ .device = device };
	CALL(hipSetDevice(device));
	CALL(hipGetDeviceProperties(&fixture->properties, device));
	if (!images[device].data)
		images[device] = selftest_image(fixture->properties.gcnArchName);
	fixture->image = images[device];
	if (!fixture->image.data)
		fixture_fail("Femur was built by a clang that does not know %s",
			     fixture->properties.gcnArchName);
	CALL(hipModuleLoadData(&fixture->module, fixture->image.data));
	fixture->stream = fixture_new_stream();
	fixture->counters = fixture_device_memory(sizeof(*fixture->counters));
}

bool fixture_round(struct fixture *fixture)
{
	int devices;

	CALL(hipGetDeviceCount(&devices));
	if (!fixture->rounds)
		fixture->end = fixture_seconds() + SECONDS_OF_ROUNDS / devices;
	return ++fixture->rounds <= LEAST_ROUNDS || fixture_seconds() < fixture->end;
}

void fixture_await(const struct fixture *fixture, const unsigned *word, unsigned value)
{
	const double deadline = fixture_seconds() + SECONDS_OF_ROUNDS;

	while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != value) {
		/*
		 * hipStreamQuery adds a fence of its own, which could hide a fault. So it is called
		 * only after a timeout.
		 */
		if (fixture_seconds() > deadline &&
		    hipStreamQuery(fixture->stream) != hipErrorNotReady &&
		    __atomic_load_n(word, __ATOMIC_ACQUIRE) != value)
			fixture_fail("the stream ended, and its word never reached the host");
		sched_yield();
	}
}

void fixture_finish(struct fixture *fixture)
{
	struct counters counters = { 0 };

	CALL(hipSetDevice(fixture->device));
	CALL(hipDeviceSynchronize());
	CALL(hipMemcpy(&counters, fixture->counters, sizeof(counters), hipMemcpyDeviceToHost));
	if (counters.runs != fixture->launches)
		fixture_fail("%u kernels were launched, and %u ran", fixture->launches,
			     counters.runs);
	if (counters.errors)
		fixture_fail("in %u kernels, %u threads read a wrong value", counters.runs,
			     counters.errors);
}

hipFunction_t fixture_kernel(const struct fixture *fixture, const char *name)
{
	hipFunction_t kernel;

	CALL(hipModuleGetFunction(&kernel, fixture->module, name));
	return kernel;
}

hipStream_t fixture_new_stream(void)
{
	hipStream_t stream;

	CALL(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	return stream;
}

void fixture_order_after(hipStream_t stream, int device, hipStream_t leader)
{
	hipEvent_t event;

	CALL(hipSetDevice(device));
	CALL(hipEventCreateWithFlags(&event, hipEventDisableTiming));
	CALL(hipEventRecord(event, leader));
	CALL(hipStreamWaitEvent(stream, event, 0));
	CALL(hipEventDestroy(event));
}

void *fixture_device_memory(size_t bytes)
{
	void *memory;

	CALL(hipMalloc(&memory, bytes));
	CALL(hipMemset(memory, 0, bytes));
	CALL(hipDeviceSynchronize());
	return memory;
}

void *fixture_coherent_memory(size_t bytes)
{
	void *memory;

	CALL(hipHostMalloc(&memory, bytes, hipHostMallocCoherent));
	return memset(memory, 0, bytes);
}

void fixture_launch(struct fixture *fixture, hipFunction_t kernel, unsigned blocks,
		    unsigned threads, unsigned shared_bytes, void **arguments)
{
	CALL(hipModuleLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared_bytes, fixture->stream,
				   arguments, NULL));
	fixture->launches++;
}

struct buffer fixture_device_buffer(unsigned count)
{
	return (struct buffer){ fixture_device_memory(count * sizeof(unsigned)), count, 0 };
}

struct buffer fixture_host_buffer(unsigned count, unsigned flags)
{
	struct buffer buffer = { .count = count };

	CALL(hipHostMalloc((void **)&buffer.words, count * sizeof(unsigned), flags));
	return buffer;
}

/* Returns a key that no other pattern has, on this device or another. */
static unsigned new_key(struct fixture *fixture)
{
	return ++fixture->last_key * 64 + fixture->device;
}

void fixture_check_and_write(struct fixture *fixture, const struct buffer *from, struct buffer *to)
{
	struct buffer none = { 0 }, source = from ? *from : none;
	unsigned count = to ? to->count : source.count;

	if (to)
		to->key = new_key(fixture);
	else
		to = &none;
	LAUNCH(fixture, "check_and_write", count / BLOCK_THREADS, BLOCK_THREADS, &source.words,
	       &to->words, &source.key, &to->key, &count);
}

void fixture_copy(struct fixture *fixture, const struct buffer *from, struct buffer *to)
{
	CALL(hipMemcpyAsync(to->words, from->words, to->count * sizeof(unsigned), hipMemcpyDefault,
			    fixture->stream));
	to->key = from->key;
}

void fixture_write(struct fixture *fixture, struct buffer *buffer)
{
	buffer->key = new_key(fixture);
	for (unsigned i = 0; i < buffer->count; i++)
		buffer->words[i] = PATTERN(buffer->key, i);
}

void fixture_verify(const struct buffer *buffer)
{
	for (unsigned i = buffer->count; i--;) {
		if (buffer->words[i] != PATTERN(buffer->key, i))
			fixture_fail("the host read %#x in word %u, and not %#x", buffer->words[i],
				     i, PATTERN(buffer->key, i));
	}
}
