#include <hip/hip_runtime.h>

#include "kernels.h"

__global__ void stir(chain *chain, uint64_t key, const uint64_t *more)
{
#ifdef __HIP_DEVICE_COMPILE__
	const auto queue = (uint64_t)__builtin_amdgcn_queue_ptr();
	const auto arguments = (uint64_t)__builtin_amdgcn_kernarg_segment_ptr();

	/* A graph has arguments of its own, and its kernels come with a key of 0. */
	if (key) {
		chain->wraps += queue == chain->queue && arguments < chain->arguments;
		chain->queue = queue;
		chain->arguments = arguments;
	}
#endif
	chain->word = STIR(chain->word, key + (more ? *more : 0));
}

void launch_stir(chain *chain, uint64_t key, const uint64_t *more, hipStream_t stream)
{
	stir<<<1, 1, 0, stream>>>(chain, key, more);
}

__global__ void relax(uint32_t *to, const uint32_t *from)
{
	const int start = blockIdx.x * COLUMNS, column = threadIdx.x;

	to[start + column] = RELAX(from + start, column);
}

void launch_relax(uint32_t *to, const uint32_t *from, int rows, hipStream_t stream)
{
	relax<<<rows, COLUMNS, 0, stream>>>(to, from);
}
