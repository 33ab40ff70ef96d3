/*
 * What a check works with on one device. Checks use Femur as a program would, through HIP. Each
 * has a process of its own, so a failure ends that, and nothing is freed.
 */
#ifndef FEMUR_SELFTEST_RIG_H
#define FEMUR_SELFTEST_RIG_H

#include <stdbool.h>

#include <hip/hip_runtime_api.h>

#include "module/bundle.h"
#include "selftest/shape.h"

/* Sizes of buffers, in words: copies of the first are kernels, and those of the second DMA. */
#define FEW_WORDS (4 * BLOCK_THREADS)
#define MANY_WORDS (256 * BLOCK_THREADS)

struct rig {
	int device;
	hipDeviceProp_t properties;
	struct femur_bytes image;
	hipModule_t module;
	hipStream_t stream; /* Kernels go here. */
	struct tally *tally;
	unsigned launches, rounds, last_key;
	double end; /* Of its rounds. */
};

/* Memory that holds the pattern of `key`, or will by the time that work enqueued now runs. */
struct buffer {
	unsigned *words;
	unsigned count, key;
};

#define CALL(call) rig_insist(call, #call)

_Noreturn void rig_fail(const char *format, ...) FEMUR_PRINTF(1);
void rig_insist(hipError_t error, const char *call);
double rig_seconds(void);

/* Also makes the device the current one. */
void rig_start(struct rig *rig, int device);
/* True for the first few rounds, and then for as long as the check has time. */
bool rig_round(struct rig *rig);
/* Spins until the stream's work has written the value. */
void rig_await(const struct rig *rig, const unsigned *word, unsigned value);
/* Waits for the device, and fails unless each kernel ran once and found nothing wrong. */
void rig_settle(struct rig *rig);

hipFunction_t rig_kernel(const struct rig *rig, const char *name);
hipStream_t rig_new_stream(void);
/* Makes `stream` wait for the work that `leader`, of that device, has so far. */
void rig_follow(hipStream_t stream, int device, hipStream_t leader);
/* Zeroed. */
void *rig_device_memory(size_t bytes);
void *rig_coherent_memory(size_t bytes);

/* The arguments are pointers to those that follow the tally. */
#define LAUNCH(rig, name, blocks, threads, ...) \
	rig_launch(rig, rig_kernel(rig, name), blocks, threads, 0, \
		   (void *[]){ &(rig)->tally, __VA_ARGS__ })
void rig_launch(struct rig *rig, hipFunction_t kernel, unsigned blocks, unsigned threads,
		unsigned shared_bytes, void **arguments);

struct buffer rig_device_buffer(unsigned count);
/* `flags` are those of hipHostMalloc. */
struct buffer rig_host_buffer(unsigned count, unsigned flags);
/* Enqueues a kernel that checks one buffer and gives another a new pattern. Either may be NULL. */
void rig_relay(struct rig *rig, const struct buffer *from, struct buffer *to);
void rig_copy(struct rig *rig, const struct buffer *from, struct buffer *to);
/* The host does these two at once. */
void rig_write(struct rig *rig, struct buffer *buffer);
void rig_read(const struct buffer *buffer);

#endif
