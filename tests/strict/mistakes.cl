/* The kernels of mistakes.c. Each takes the same two arguments. */
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;

#define KERNEL(name) kernel void name(global uint32_t *to, uint64_t what)
#define SLEEPS_BEFORE_GIVING_UP 2000

KERNEL(store)
{
	*to = what;
}

KERNEL(copy)
{
	*to = *(global uint32_t *)what;
}

KERNEL(store_when_told)
{
	while (!*(volatile global uint32_t *)what)
		__builtin_amdgcn_s_sleep(1);
	*to = 1;
}

KERNEL(add_integer)
{
	__atomic_fetch_add(to, 1, __ATOMIC_RELAXED);
}

KERNEL(add_float)
{
	__asm__ volatile("global_atomic_add_f32 %0, %1, off" : : "v"(to), "v"(1.0f) : "memory");
}

/* Unless `what` is set, these two give what they find. */
KERNEL(read_lds)
{
	volatile local uint32_t words[64];

	if (what)
		words[5] = 0;
	*to = words[5]; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
}

KERNEL(read_register)
{
	uint32_t found;

	__asm__ volatile("v_mov_b32 %0, v12" : "=v"(found) : : "v12");
	*to = what ? 0 : found;
}

KERNEL(write_lds)
{
	volatile local uint32_t words[64];

	words[what] = 1;
	*to = words[what];
}

KERNEL(write_stack)
{
	volatile uint32_t words[64];

	words[what] = 1;
	*to = words[what];
}

/* The first group hands a word to the second, which leaves it in flags[2]. flags[1] asks for a
 * release. */
KERNEL(hand_on)
{
	global uint32_t *flags = (global uint32_t *)what;

	if (__builtin_amdgcn_workgroup_id_x() == 0) {
		*to = 1;
		if (flags[1])
			__builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
		__atomic_store_n(flags, 1, __ATOMIC_RELAXED);
		return;
	}
	while (!__atomic_load_n(flags, __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(1);
	flags[2] = *to;
}

/* to[0] counts the groups that have come, and to[1] those that met all `what` of them. */
KERNEL(meet)
{
	__atomic_fetch_add(to, 1, __ATOMIC_RELAXED);
	for (int i = 0; i < SLEEPS_BEFORE_GIVING_UP; i++) {
		if (__atomic_load_n(to, __ATOMIC_RELAXED) == what) {
			__atomic_fetch_add(to + 1, 1, __ATOMIC_RELAXED);
			return;
		}
		__builtin_amdgcn_s_sleep(1);
	}
}
