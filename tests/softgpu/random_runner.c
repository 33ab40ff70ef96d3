/*
 * "random_runner FIRST_SEED COUNT LIBRARY CODE_OBJECT..." runs what random_kernels.py wrote: on the
 * host from the library, and on the GPU from each code object. All must leave the same memory.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

#include "../../examples/check.h"

enum {
	THREADS = 100,
	WORDS = 8
};

struct memory {
	uint64_t own[THREADS * WORDS], totals[WORDS];
};

/* Small numbers, and those near a power of two, meet each other more often than random bits. */
static uint64_t draw(void)
{
	uint64_t bits = (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();

	switch (lrand48() % 4) {
	case 0:
		return (int64_t)bits >> lrand48() % 64;
	case 1:
		return (1ull << bits % 64) + lrand48() % 3 - 1;
	default:
		return bits;
	}
}

static int differs(void *library, hipModule_t module, struct memory *on_gpu, int seed)
{
	struct {
		uint64_t *own, *totals, uniform;
	} arguments = { on_gpu->own, on_gpu->totals, 0 };
	void (*on_host)(uint64_t *, uint64_t *, uint64_t);
	void *pointers[] = { &arguments.own, &arguments.totals, &arguments.uniform };
	struct memory wanted = { 0 };
	hipFunction_t kernel;
	char name[32];

	srand48(seed);
	for (int i = 0; i < THREADS * WORDS; i++)
		wanted.own[i] = draw();
	arguments.uniform = draw();
	*on_gpu = wanted;
	snprintf(name, sizeof(name), "kernel_%d", seed);
	CHECK(hipModuleGetFunction(&kernel, module, name));
	CHECK(hipModuleLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, NULL, pointers, NULL));
	*(void **)&on_host = dlsym(library, name);
	on_host(wanted.own, wanted.totals, arguments.uniform);
	CHECK(hipDeviceSynchronize());
	for (int i = 0; i < THREADS * WORDS; i++) {
		if (on_gpu->own[i] == wanted.own[i])
			continue;
		printf("%s: thread %d, word %d is %lx, not %lx\n", name, i / WORDS, i % WORDS,
		       on_gpu->own[i], wanted.own[i]);
		return 1;
	}
	if (memcmp(on_gpu->totals, wanted.totals, sizeof(wanted.totals)) == 0)
		return 0;
	printf("%s: the totals differ\n", name);
	return 1;
}

int main(int argc, char **argv)
{
	void *library = argc > 4 ? dlopen(argv[3], RTLD_NOW) : NULL;
	struct memory *on_gpu;
	int failed = 0;

	if (!library) {
		fprintf(stderr, "%s\n", argc > 4 ? dlerror() : "too few arguments");
		return 2;
	}
	CHECK(hipHostMalloc((void **)&on_gpu, sizeof(*on_gpu), 0));
	for (int i = 4, first = atoi(argv[1]), count = atoi(argv[2]); i < argc; i++) {
		hipModule_t module;
		int wrong = 0;

		CHECK(hipModuleLoad(&module, argv[i]));
		for (int seed = first; seed < first + count; seed++)
			wrong += differs(library, module, on_gpu, seed);
		printf("%s: %d of %d kernels from seed %d agree\n", argv[i], count - wrong, count,
		       first);
		failed |= wrong;
	}
	/* AMD's HIP 7.2 can corrupt the heap in its exit handlers. */
	fflush(stdout);
	_Exit(failed != 0);
}
