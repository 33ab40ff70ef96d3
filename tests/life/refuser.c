#include "refuser.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "hsa/table.h"

#define ARENA_BYTES ((size_t)1 << 32)
#define CALLED_BY(library) is_in(library, __builtin_return_address(0))
#define CALLED_BY_FEMUR (CALLED_BY("lib/femur/") && !CALLED_BY("softgpu"))

struct ledger *ledger;
const struct holding holdings[HOLDINGS] = {
	{ "malloc", "free" },
	{ "amd_memory_pool_allocate", "amd_memory_pool_free" },
	{ "amd_memory_lock_to_pool", "amd_memory_unlock" },
	{ "amd_ipc_memory_attach", "amd_ipc_memory_detach" },
	{ "amd_signal_create", "signal_destroy" },
	{ "amd_vmem_address_reserve_align", "amd_vmem_address_free" },
	{ "amd_vmem_handle_create", "amd_vmem_handle_release" },
	{ "amd_vmem_map", "amd_vmem_unmap" },
	{ "code_object_reader_create_from_memory", "code_object_reader_destroy" },
	{ "executable_create_alt", "executable_destroy" },
	{ "ext_image_create_with_layout", "ext_image_destroy" },
	{ "ext_sampler_create", "ext_sampler_destroy" },
	{ "queue_create", "queue_destroy" },
};

static _Thread_local long countdown;

void refuse_call(long number)
{
	countdown = number;
}

static bool refuses(const char *function)
{
	if (!countdown || --countdown)
		return false;
	ledger->refused = function;
	return true;
}

static bool is_in(const char *library, void *code)
{
	struct dl_find_object found;

	return !_dl_find_object(code, &found) && strstr(found.dlfo_link_map->l_name, library);
}

/* Those that give back, and those that have no status to return. */
static bool may_fail(const char *function)
{
	static const char *const words[] = { "destroy", "free",	   "unlock",	"unmap", "release",
					     "detach",	"relaxed", "scacquire", "string" };

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++) {
		if (strstr(function, words[i]))
			return false;
	}
	return true;
}

static void count(const char *function)
{
	/* A block and a signal are a fence. Those are kept for reuse, as many as timing needs. */
	ledger->held[0] -= !strcmp(function, "signal_create");
	for (int i = 0; i < HOLDINGS; i++)
		ledger->held[i] += !strcmp(function, holdings[i].takes) -
				   !strcmp(function, holdings[i].gives_back);
}

/* Each HSA function takes at most ten arguments, each of which is passed like an integer. */
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j
#define X(name, ...) \
	long stand_in_##name(PARAMETERS) __asm__("hsa_" #name); \
	long stand_in_##name(PARAMETERS) \
	{ \
		static long (*_Atomic real)(PARAMETERS); \
		long result; \
\
		if (!real) \
			real = dlsym(RTLD_NEXT, "hsa_" #name); \
		if (!real || (!CALLED_BY("libhsa-runtime") && may_fail(#name) && refuses(#name))) \
			return HSA_STATUS_ERROR_OUT_OF_RESOURCES; \
		result = real(a, b, c, d, e, f, g, h, i, j); \
		if (!(int)result) \
			count(#name); \
		return result; \
	}
FEMUR_HSA_FUNCTIONS(X)
FEMUR_HSA_NEWER_FUNCTIONS(X)

/* Femur's blocks are cut from here. None is used twice, and each has its size before it. */
static char *arena;
static _Atomic size_t arena_used;

static __attribute__((constructor)) void map_arena(void)
{
	ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static bool is_in_arena(const void *block)
{
	return arena && (uintptr_t)block - (uintptr_t)arena < ARENA_BYTES;
}

static void *take(size_t size, size_t alignment, int fill)
{
	char *block;

	if (refuses("malloc"))
		return NULL;
	block = arena + atomic_fetch_add(&arena_used, size + 2 * alignment) + alignment;
	block += -(uintptr_t)block % alignment;
	((size_t *)block)[-1] = size;
	count("malloc");
	return memset(block, fill, size);
}

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

void *malloc(size_t size)
{
	return arena && CALLED_BY_FEMUR ? take(size, 16, 0xcc) : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return arena && CALLED_BY_FEMUR ? take(count * size, 16, 0) : __libc_calloc(count, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return CALLED_BY_FEMUR ? take(size, alignment, 0xcc) : __libc_memalign(alignment, size);
}

/* The block is spoilt, so that a later use goes wrong. A second free finds no size. */
void free(void *block)
{
	if (!is_in_arena(block))
		return __libc_free(block);
	if (((size_t *)block)[-1] >= ARENA_BYTES)
		abort();
	memset((size_t *)block - 1, 0xdd, sizeof(size_t) + ((size_t *)block)[-1]);
	count("free");
}

static void *resize(void *old, size_t size, bool for_femur)
{
	void *block;

	if (old ? !is_in_arena(old) : !for_femur)
		return __libc_realloc(old, size);
	block = take(size, 16, 0xcc);
	if (block && old) {
		memcpy(block, old, MIN(size, ((size_t *)old)[-1]));
		free(old);
	}
	return block;
}

void *realloc(void *old, size_t size)
{
	return resize(old, size, arena && CALLED_BY_FEMUR);
}

void *reallocarray(void *old, size_t count, size_t size)
{
	return resize(old, count * size, CALLED_BY_FEMUR);
}
