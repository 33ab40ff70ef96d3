/* RCCL's all-reduce of 4 KiB between two GPUs, both driven by one thread. */
#include <rccl/rccl.h>

#include "../examples/check.h"
#include "measure.h"

enum {
	RANKS = 2,
	COUNT = 1024,
};

static ncclComm_t communicators[RANKS];
static hipStream_t streams[RANKS];
static float *values[RANKS];

static void all_reduce(void)
{
	ncclResult_t error = ncclGroupStart();

	for (int i = 0; i < RANKS && !error; i++)
		error = ncclAllReduce(values[i], values[i], COUNT, ncclFloat, ncclSum,
				      communicators[i], streams[i]);
	if (error || ncclGroupEnd())
		exit(EXIT_FAILURE);
}

static void settle(void)
{
	for (int i = 0; i < RANKS; i++)
		CHECK(hipStreamSynchronize(streams[i]));
}

int main(void)
{
	int gpus;

	CHECK(hipGetDeviceCount(&gpus));
	if (gpus < RANKS)
		return EXIT_SUCCESS;
	for (int i = 0; i < RANKS; i++) {
		CHECK(hipSetDevice(i));
		CHECK(hipStreamCreate(&streams[i]));
		CHECK(hipMalloc((void **)&values[i], COUNT * sizeof(float)));
	}
	if (ncclCommInitAll(communicators, RANKS, NULL))
		return EXIT_FAILURE;
	MEASURE("HIP calls of an RCCL all-reduce", 16, all_reduce(), settle());
	_Exit(fflush(stdout) != 0);
}
