/* Kernels that follow GCC's conventions (GCC, libgomp/config/gcn/libgomp-gcn.h), for libgomp.c. */
#include <stdint.h>

#ifdef __AMDGPU__
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected")))
#define EXPORTED __attribute__((visibility("protected")))
#define ENTRIES 1024

struct console {
	uint32_t result, reserved;
	struct {
		int written;
		char label[128];
		int type;
		int64_t words[16];
	} entries[ENTRIES];
	uint32_t consumed;
};

struct arguments {
	int **data;
	void *unused;
	struct console *console;
	int64_t *heap;
	char *arenas, *stacks;
	int arena_bytes, stack_bytes;
};

#define ARGUMENTS ((const struct arguments *)__builtin_amdgcn_kernarg_segment_ptr())

static int variable;
EXPORTED const void *table[] __asm__(".offload_var_table") = { &variable,
							       (void *)sizeof(variable) };

KERNEL void _init_array(void *unused)
{
	variable = 77;
}

KERNEL void describe(int **data)
{
	const uint32_t *packet = (const uint32_t *)__builtin_amdgcn_dispatch_ptr();
	const uint32_t teams = packet[3], threads = packet[5];
	int *facts = data[0];

	facts[0] = teams;
	facts[1] = threads;
	facts[2] = ARGUMENTS->arena_bytes;
	facts[3] = ARGUMENTS->stack_bytes;
	facts[4] = *ARGUMENTS->heap;
	facts[5] = variable;
	facts[6] = packet[7];
	ARGUMENTS->stacks[teams * threads * ARGUMENTS->stack_bytes - 1] = 1;
}

/* Prints "n" and a number, so many times. */
KERNEL void print(int **data)
{
	struct console *console = ARGUMENTS->console;

	for (int i = 0; !__builtin_amdgcn_workitem_id_y() && i < *data[0]; i++) {
		const uint32_t index = __atomic_fetch_add(&console->reserved, 1, __ATOMIC_ACQUIRE);

		while (index - __atomic_load_n(&console->consumed, __ATOMIC_ACQUIRE) >= ENTRIES)
			__builtin_amdgcn_s_sleep(64);
		console->entries[index % ENTRIES].label[0] = 'n';
		console->entries[index % ENTRIES].label[1] = '\0';
		console->entries[index % ENTRIES].type = 0;
		console->entries[index % ENTRIES].words[0] = i;
		__atomic_store_n(&console->entries[index % ENTRIES].written, 1, __ATOMIC_RELEASE);
	}
}

KERNEL void end(int **data)
{
	ARGUMENTS->console->result = 0xffff0000 | *data[0];
}
#endif
