/*
 * Every function is called with each of its handles wrong in turn: destroyed, of another kind, and
 * no handle at all. Its other handles are live, its pointers lead to zeros, and its numbers are 1.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hip/hip_runtime_api.h>

#define MODULE "tests/module/module.co"
#define MAKE(call) \
	if (call) \
	abort()
#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

struct handles {
	hipStream_t stream;
	hipEvent_t event;
	hipGraph_t graph;
	hipGraphNode_t node;
	hipGraphExec_t exec;
	hipUserObject_t object;
	hipModule_t module;
	hipFunction_t function;
	hipLibrary_t library;
	hipKernel_t kernel;
	hipArray_t array;
	hipMipmappedArray_t mipmap;
	hipMemPool_t pool;
	hipTextureObject_t texture;
	hipExecutionCtx_t context;
};

#define KIND(type, field) \
	{ \
#type " ", offsetof(struct handles, field) \
	}
static const struct {
	const char *type;
	size_t offset;
} kinds[] = {
	KIND(hipStream_t, stream),	   KIND(hipEvent_t, event),
	KIND(hipGraph_t, graph),	   KIND(hipGraphNode_t, node),
	KIND(hipGraphExec_t, exec),	   KIND(hipUserObject_t, object),
	KIND(hipModule_t, module),	   KIND(hipFunction_t, function),
	KIND(hipLibrary_t, library),	   KIND(hipKernel_t, kernel),
	KIND(hipArray_t, array),	   KIND(hipArray_const_t, array),
	KIND(hipMipmappedArray_t, mipmap), KIND(hipMipmappedArray_const_t, mipmap),
	KIND(hipExecutionCtx_t, context),  KIND(hipMemPool_t, pool),
	KIND(hipTextureObject_t, texture),
};

enum wrong {
	DESTROYED,
	OF_ANOTHER_KIND,
	INSIDE_A_LIVE_ONE,
	WILD,
	WAYS
};

static struct handles live, dead;
static enum wrong way;
/* Of the function's handles: the one to get wrong, and how many it has had so far. */
static int victim, filled;
static const char *victim_name;

static void ignore(void *data)
{
}

static void make(struct handles *out)
{
	const hipChannelFormatDesc format = { 32, 0, 0, 0, hipChannelFormatKindFloat };
	const hipMemPoolProps pool = { .allocType = hipMemAllocationTypePinned,
				       .location.type = hipMemLocationTypeDevice };

	hipDevResourceDesc_t descriptor;
	hipDevResource units;

	MAKE(hipDeviceGetDevResource(0, &units, hipDevResourceTypeSm));
	MAKE(hipDevResourceGenerateDesc(&descriptor, &units, 1));
	MAKE(hipGreenCtxCreate(&out->context, descriptor, 0, 0));
	MAKE(hipStreamCreate(&out->stream));
	MAKE(hipEventCreate(&out->event));
	MAKE(hipGraphCreate(&out->graph, 0));
	MAKE(hipGraphAddEmptyNode(&out->node, out->graph, NULL, 0));
	MAKE(hipGraphInstantiate(&out->exec, out->graph, NULL, NULL, 0));
	MAKE(hipUserObjectCreate(&out->object, out, ignore, 1, hipUserObjectNoDestructorSync));
	MAKE(hipModuleLoad(&out->module, MODULE));
	MAKE(hipModuleGetFunction(&out->function, out->module, "note_call"));
	MAKE(hipLibraryLoadFromFile(&out->library, MODULE, NULL, NULL, 0, NULL, NULL, 0));
	MAKE(hipLibraryGetKernel(&out->kernel, out->library, "note_call"));
	MAKE(hipMallocArray(&out->array, &format, 64, 64, 0));
	MAKE(hipMallocMipmappedArray(&out->mipmap, &format, (hipExtent){ 64, 64, 0 }, 2, 0));
	MAKE(hipMemPoolCreate(&out->pool, &pool));
	MAKE(hipCreateTextureObject(&out->texture,
				    &(hipResourceDesc){ .resType = hipResourceTypeArray,
							.res.array.array = out->array },
				    &(hipTextureDesc){ 0 }, NULL));
}

static void destroy(const struct handles *all)
{
	MAKE(hipDestroyTextureObject(all->texture) || hipStreamDestroy(all->stream) ||
	     hipEventDestroy(all->event) || hipGraphExecDestroy(all->exec) ||
	     hipGraphDestroy(all->graph) || hipUserObjectRelease(all->object, 1) ||
	     hipModuleUnload(all->module) || hipLibraryUnload(all->library) ||
	     hipFreeArray(all->array) || hipFreeMipmappedArray(all->mipmap) ||
	     hipMemPoolDestroy(all->pool) || hipExecutionCtxDestroy(all->context));
}

static char *handle_at(const struct handles *all, size_t offset)
{
	return *(char *const *)((const char *)all + offset);
}

static char *wrong_handle(size_t offset)
{
	if (way == DESTROYED)
		return handle_at(&dead, offset);
	if (way == OF_ANOTHER_KIND)
		return offset ? (char *)live.stream : (char *)live.event;
	return way == WILD ? (char *)0x12345678 : handle_at(&live, offset) + 8;
}

static void fill(void *value, size_t size, bool is_pointer, const char *declaration)
{
	static _Alignas(16) char zeros[16][4096];
	static unsigned next;
	char *pointer = memset(zeros[next++ % COUNT_OF(zeros)], 0, sizeof(*zeros));

	for (size_t i = 0; i < COUNT_OF(kinds) && !strchr(declaration, '*'); i++) {
		if (strncmp(declaration, kinds[i].type, strlen(kinds[i].type)) != 0)
			continue;
		pointer = handle_at(&live, kinds[i].offset);
		if (filled++ == victim) {
			pointer = wrong_handle(kinds[i].offset);
			victim_name = declaration;
		}
	}
	if (is_pointer) {
		memcpy(value, &pointer, size);
		return;
	}
	memset(value, 0, size);
	*(char *)value = !strstr(declaration, "flags") && !strstr(declaration, "device");
}

/* A function is not called unless one of its handles is wrong. */
#define POINTER_CLASS 5
/* The comma expression removes `const` from the type. */
#define ARGUMENT(type, name) \
	__typeof__((void)0, (type){ 0 }) name; \
	fill(&name, sizeof(name), __builtin_classify_type(name) == POINTER_CLASS, #type " " #name);
#define CALL(name, slot, id, declarations, names, text, members, arguments, ...) \
	static hipError_t try_##name(void) \
	{ \
		arguments return filled > victim ? name names : hipSuccess; \
	}
#include "hip/calls7.inc"

static const struct {
	const char *name;
	hipError_t (*run)(void);
} tries[] = {
#define CALL(name, ...) { #name, try_##name },
#include "hip/calls7.inc"
};

/* AMD's tests demand success for an unknown user object, and only the launch uses that stream. */
static bool may_accept(const char *function, const char *declaration)
{
	return strstr(declaration, "hipUserObject_t") || !strcmp(function, "hipConfigureCall") ||
	       !strcmp(function, "__hipPushCallConfiguration");
}

int main(void)
{
	int calls = 0, accepted = 0;

	make(&live);
	make(&dead);
	destroy(&dead);
	for (size_t i = 0; i < COUNT_OF(tries); i++) {
		for (int step = 0;; step++, calls++) {
			victim = step / WAYS;
			way = step % WAYS;
			filled = 0;

			hipError_t error = tries[i].run();

			if (filled <= victim)
				break;
			if (error || may_accept(tries[i].name, victim_name))
				continue;
			printf("%s takes a wrong %s (way %d)\n", tries[i].name, victim_name, way);
			accepted++;
		}
	}
	printf("%d calls\n", calls);
	destroy(&live);
	return accepted != 0;
}
