/* Each case must end the process. failures.sh checks how. */
#include "support.h"

#include <hsa/hsa_ext_amd.h>
#include <unistd.h>

namespace kernels
{
extern "C" {
__global__ void return_from_trap()
{
	asm volatile("s_rfe_b64 s[0:1]");
}

__global__ void run_nonsense()
{
	asm volatile(".long 0xffffffff");
}

__global__ void use_gds()
{
	asm volatile(".long 0xd81b0000, 0");
}

__global__ void jump(u64 target)
{
	asm volatile("s_setpc_b64 %0" ::"s"(target));
}

__global__ void increment(u32 *word)
{
	++*word;
}

__global__ void spin_on(volatile u32 *word, u32 *started)
{
	__atomic_store_n(started, 1, __ATOMIC_RELEASE);
	for (;;)
		++*word;
}

__global__ void trap()
{
	__builtin_trap();
}

__device__ __attribute__((noinline)) u32 descend(u32 depth)
{
	volatile u32 frame[256];

	frame[depth % 256] = depth;
	return depth ? descend(depth - 1) + frame[depth % 256] : 0;
}

__global__ void recurse(u32 *depth)
{
	*depth = descend(*depth);
}
}
} // namespace kernels

/* What the case goes on to touch. */
const void *culprit;

void touch(u32 *word)
{
	culprit = word;
	kernels::increment<<<1000, 256>>>(word);
}

CASE(when_named, return_from_trap)
{
	kernels::return_from_trap<<<1, 64>>>();
}

CASE(when_named, run_nonsense)
{
	kernels::run_nonsense<<<1, 64>>>();
}

CASE(when_named, use_gds)
{
	kernels::use_gds<<<1, 64>>>();
}

CASE(when_named, store_wildly)
{
	touch((u32 *)0x123456788);
}

CASE(when_named, jump_wildly)
{
	culprit = (void *)0x123456788;
	kernels::jump<<<1, 64>>>((u64)culprit);
}

/* Too large for ROCr to keep in its cache of blocks. */
CASE(when_named, read_freed)
{
	u32 *memory = on_device<u32>(16 << 20);

	touch(memory);
	finish();
	OK(hipFree(memory));
	touch(memory);
}

/* HIP's own calls would wait for the kernel. */
CASE(when_named, free_under_kernel)
{
	u32 *memory = on_device<u32>(16 << 20), *started = pinned<u32>();

	culprit = memory;
	kernels::spin_on<<<4, 64>>>(memory, started);
	while (!__atomic_load_n(started, __ATOMIC_ACQUIRE))
		continue;
	hsa_amd_memory_pool_free(memory);
}

CASE(when_named, read_pageable)
{
	static u32 word;

	touch(&word);
}

CASE(when_named, read_unshared_peer)
{
	u32 *memory = on_device<u32>(16 << 20);

	OK(hipSetDevice(1));
	touch(memory);
}

/* Deep enough to run through every other wave's scratch memory and off its end. */
CASE(when_named, overflow_stack)
{
	u32 *depth = pinned<u32>();

	*depth = 1 << 20;
	kernels::recurse<<<1, 1>>>(depth);
}

CASE(when_named, trap)
{
	kernels::trap<<<4, 256>>>();
}

/* ROCr and HIP word a fault differently in each version, so this prints the event itself. */
hsa_status_t report_fault(const hsa_amd_event_t *event, void *)
{
	const hsa_amd_gpu_memory_fault_info_t &fault = event->memory_fault;
	u32 node;

	hsa_agent_get_info(fault.agent, HSA_AGENT_INFO_NODE, &node);
	fprintf(stderr, "fault: node %u, reasons %#x, at %s page\n", node, fault.fault_reason_mask,
		fault.virtual_address == (u64)culprit / 4096 * 4096 ? "that" : "another");
	_exit(3);
}

int main(int argc, char **argv)
{
	EXPECT(hsa_init() == HSA_STATUS_SUCCESS);
	hsa_amd_register_system_event_handler(report_fault, nullptr);
	run_cases_and_exit(argc, argv);
}
