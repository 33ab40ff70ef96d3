/*
 * The state and the helpers that a check uses on one device. Checks call Femur through HIP, as a
 * program would. Each check has a process of its own, so a failure just ends that process, and
 * nothing is freed.
 */
#ifndef FEMUR_SELFTEST_FIXTURE_H
#define FEMUR_SELFTEST_FIXTURE_H

#include <stdbool.h>

#include <hip/hip_runtime_api.h>

#include "module/bundle.h"
#include "selftest/kernels.h"

/* Two sizes of buffers, in words. Femur copies the first by a kernel, and the second by DMA. */
#define FEW_WORDS (4 * BLOCK_THREADS)
#define MANY_WORDS (256 * BLOCK_THREADS)

struct fixture {
	int device;
	hipDeviceProp_t properties;
	struct femur_bytes image;
	hipModule_t module;
	/* The stream that kernels and copies are submitted to. */
	hipStream_t stream;
	struct counters *counters;
	unsigned launches, rounds, last_key;
	/* The time after which the check starts no further round. */
	double end;
};

/*
 * Memory that holds the PATTERN of `key`, or will hold it once the work that is submitted so far
 * has run.
 */
struct buffer {
	unsigned *words;
	unsigned count, key;
};

/* Fails the check unless the HIP call succeeds. */
#define CALL(call) fixture_check_call(call, #call)

_Noreturn void fixture_fail(const char *format, ...) FEMUR_PRINTF(1);
void fixture_check_call(hipError_t error, const char *call);
double fixture_seconds(void);

/* Makes the device the current one, loads the kernels there, and creates a stream. */
void fixture_start(struct fixture *fixture, int device);
/*
 * Returns whether to run another round. That is true for the first few, and then for as long as the
 * check has time.
 */
bool fixture_round(struct fixture *fixture);
/* Spins until the stream's work has written the value. */
void fixture_await(const struct fixture *fixture, const unsigned *word, unsigned value);
/* Waits for the device, and fails unless each kernel ran once and found nothing wrong. */
void fixture_finish(struct fixture *fixture);

hipFunction_t fixture_kernel(const struct fixture *fixture, const char *name);
hipStream_t fixture_new_stream(void);
/*
 * Makes `stream` wait for the work that has been submitted to `leader`, which is a stream of
 * `device`.
 */
void fixture_order_after(hipStream_t stream, int device, hipStream_t leader);
/* These two return zeroed memory. */
void *fixture_device_memory(size_t bytes);
void *fixture_coherent_memory(size_t bytes);

/*
 * Launches a kernel by name. The last arguments are pointers to the kernel's arguments, from its
 * second on.
 */
#define LAUNCH(fixture, name, blocks, threads, ...) \
	fixture_launch(fixture, fixture_kernel(fixture, name), blocks, threads, 0, \
		       (void *[]){ &(fixture)->counters, __VA_ARGS__ })
void fixture_launch(struct fixture *fixture, hipFunction_t kernel, unsigned blocks,
		    unsigned threads, unsigned shared_bytes, void **arguments);

struct buffer fixture_device_buffer(unsigned count);
/* `flags` are those of hipHostMalloc. */
struct buffer fixture_host_buffer(unsigned count, unsigned flags);
/*
 * Submits a kernel that checks the pattern in one buffer and writes a new one to another. Either
 * may be NULL.
 */
void fixture_check_and_write(struct fixture *fixture, const struct buffer *from, struct buffer *to);
void fixture_copy(struct fixture *fixture, const struct buffer *from, struct buffer *to);
/* The host itself writes a new pattern, or checks the present one, without waiting for the GPU. */
void fixture_write(struct fixture *fixture, struct buffer *buffer);
void fixture_verify(const struct buffer *buffer);

#endif
