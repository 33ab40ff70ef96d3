/*
 * Each subsystem is used on the real ROCr, with each of its HSA calls and allocations refused in
 * turn. A call that this makes fail must succeed when repeated, and no more may be held afterwards
 * than after a run with no failure.
 */
#include <err.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hip/hip_runtime_api.h>

#include "../harness.h"
#include "refuser.h"

#define MIB (1 << 20)

#define PERSIST(call) \
	do { \
		const bool before = !ledger->refused; \
		const int error = (call); \
\
		if (error) { \
			expect_true(before && ledger->refused, #call " fails only when refused", \
				    __FILE__, __LINE__); \
			expect_true(error == hipErrorOutOfMemory || \
					    strcmp(ledger->refused, "malloc") != 0, \
				    #call " is out of memory", __FILE__, __LINE__); \
			expect_true(!(call), #call " succeeds when repeated", __FILE__, __LINE__); \
		} \
	} while (0)
/* For OpenMP's routines, which give no reason. */
#define INSIST(succeeds) PERSIST((succeeds) ? hipSuccess : hipErrorOutOfMemory)

void *omp_target_alloc(size_t size, int device);
void omp_target_free(void *pointer, int device);
int omp_get_initial_device(void);
int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
		      int to_device, int from_device);
int omp_target_associate_ptr(const void *host, const void *storage, size_t size, size_t offset,
			     int device);
int omp_target_disassociate_ptr(const void *host, int device);

static const hipMemLocation on_device = { hipMemLocationTypeDevice, 0 };
static hipFunction_t add;
static hipStream_t stream;
/* In pinned memory. */
static int *total;
static char pageable[2 * MIB];
static long limits[HOLDINGS];

/* One way to use a subsystem, in which calls are refused. */
struct use {
	const char *name;
	void (*run)(void);
};

static void refuse_each_call(const struct use *use);

/* Defines a use, and a case of the same name that refuses each of its calls in turn. */
#define USE(name) \
	static void use_##name(void); \
	CASE(on_femur, name) \
	{ \
		refuse_each_call(&(struct use){ #name, use_##name }); \
	} \
	static void use_##name(void)

static hipError_t launch(hipFunction_t function, hipStream_t on, void **arguments)
{
	return hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, on, arguments, NULL);
}

static hipError_t add_one(int *place, hipStream_t on)
{
	return launch(add, on, (void *[]){ &(char){ 1 }, &place });
}

static void expect_total(int wanted)
{
	PERSIST(hipStreamSynchronize(stream));
	EXPECT(*total == wanted);
}

/* Sets the total to one more than 41, by way of that memory. */
static void pass_through(int *memory)
{
	PERSIST(hipMemsetD32Async(memory, 41, 1, stream));
	PERSIST(add_one(memory, stream));
	PERSIST(hipMemcpyAsync(total, memory, sizeof(int), hipMemcpyDefault, stream));
	expect_total(42);
}

static void double_total(void *unused)
{
	*total *= 2;
}

USE(streams)
{
	hipStream_t urgent, masked;
	hipEvent_t event;
	float milliseconds;

	PERSIST(hipStreamCreateWithPriority(&urgent, 0, -1));
	PERSIST(hipExtStreamCreateWithCUMask(&masked, 1, &(uint32_t){ 3 }));
	PERSIST(hipEventCreate(&event));
	PERSIST(add_one(total, urgent));
	PERSIST(hipEventRecord(event, urgent));
	PERSIST(hipStreamWaitEvent(masked, event, 0));
	PERSIST(hipLaunchHostFunc(masked, double_total, NULL));
	PERSIST(hipEventRecord(event, masked));
	PERSIST(hipStreamWaitEvent(stream, event, 0));
	PERSIST(add_one(total, stream));
	expect_total(3);
	PERSIST(hipEventElapsedTime(&milliseconds, event, event));
	PERSIST(hipEventDestroy(event));
	PERSIST(hipStreamDestroy(masked));
	PERSIST(hipStreamDestroy(urgent));
}

USE(waits_for_values)
{
	uint64_t *flag;

	PERSIST(hipExtMallocWithFlags((void **)&flag, sizeof(*flag), hipMallocSignalMemory));
	PERSIST(hipStreamWriteValue64(NULL, flag, 7, 0));
	PERSIST(hipStreamWaitValue64(stream, flag, 7, hipStreamWaitValueEq, UINT64_MAX));
	PERSIST(add_one(total, stream));
	expect_total(1);
	PERSIST(hipFree(flag));
}

USE(copies)
{
	char *near, *far;
	size_t pitch;

	PERSIST(hipMallocPitch((void **)&near, &pitch, 1000, 2100));
	PERSIST(hipSetDevice(1));
	PERSIST(hipMalloc((void **)&far, sizeof(pageable)));
	PERSIST(hipSetDevice(0));
	memset(pageable, 5, sizeof(pageable));
	PERSIST(hipMemcpy(near, pageable, sizeof(pageable), hipMemcpyDefault));
	PERSIST(hipMemset2D(near, pitch, 6, 10, 2));
	PERSIST(hipMemcpy2D(near + 20, pitch, pageable, 16, 10, 2, hipMemcpyDefault));
	/* If a refusal keeps the GPUs apart, the copy needs the thread that this one starts. */
	PERSIST(hipLaunchHostFunc(NULL, (hipHostFn_t)getpid, NULL));
	PERSIST(hipMemcpyPeer(far, 1, near, 0, sizeof(pageable)));
	PERSIST(hipDeviceEnablePeerAccess(1, 0));
	pass_through((int *)far + 100);
	PERSIST(hipDeviceDisablePeerAccess(1));
	PERSIST(hipMemcpy(pageable, far, sizeof(pageable), hipMemcpyDefault));
	EXPECT(pageable[pitch + 9] == 6 && pageable[pitch + 10] == 5);
	PERSIST(hipFree(far));
	PERSIST(hipFree(near));
}

USE(host_and_managed_memory)
{
	int *memory;

	PERSIST(hipHostRegister(pageable, 4096, 0));
	PERSIST(hipHostGetDevicePointer((void **)&memory, pageable, 0));
	pass_through(memory);
	PERSIST(hipHostUnregister(pageable));
	PERSIST(hipMallocManaged((void **)&memory, MIB, hipMemAttachGlobal));
	PERSIST(hipMemAdvise(memory, MIB, hipMemAdviseSetReadMostly, 0));
	PERSIST(hipMemPrefetchAsync(memory, MIB, 0, stream));
	pass_through(memory);
	PERSIST(hipFree(memory));
}

USE(pools)
{
	const hipMemPoolProps properties = { hipMemAllocationTypePinned, .location = on_device };
	hipMemPool_t pool;
	int *memory;

	PERSIST(hipMemPoolCreate(&pool, &properties));
	for (size_t size = 100; size < 100 * MIB; size *= 200) {
		PERSIST(hipMallocFromPoolAsync((void **)&memory, size, pool, stream));
		pass_through(memory);
		PERSIST(hipFreeAsync(memory, stream));
	}
	PERSIST(hipMemPoolDestroy(pool));
}

USE(virtual_memory)
{
	const hipMemAllocationProp properties = { hipMemAllocationTypePinned,
						  .location = on_device };
	const hipMemAccessDesc access = { on_device, hipMemAccessFlagsProtReadWrite };
	hipMemGenericAllocationHandle_t handle;
	int *memory, supported;

	PERSIST(hipDeviceGetAttribute(&supported,
				      hipDeviceAttributeVirtualMemoryManagementSupported, 0));
	if (!supported)
		return;
	PERSIST(hipMemCreate(&handle, 2 * MIB, &properties, 0));
	PERSIST(hipMemAddressReserve((void **)&memory, 2 * MIB, 0, NULL, 0));
	PERSIST(hipMemMap(memory, 2 * MIB, 0, handle, 0));
	PERSIST(hipMemSetAccess(memory, 2 * MIB, &access, 1));
	pass_through(memory);
	PERSIST(hipMemUnmap(memory, 2 * MIB));
	PERSIST(hipMemRelease(handle));
	PERSIST(hipMemAddressFree(memory, 2 * MIB));
}

USE(sharing)
{
	hipIpcEventHandle_t event_handle;
	hipIpcMemHandle_t handle;
	hipEvent_t event;
	void *memory;

	PERSIST(hipMalloc(&memory, 100));
	PERSIST(hipIpcGetMemHandle(&handle, memory));
	PERSIST(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
	PERSIST(hipIpcGetEventHandle(&event_handle, event));
	PERSIST(hipEventRecord(event, stream));
	PERSIST(hipEventSynchronize(event));
	PERSIST(hipEventDestroy(event));
	PERSIST(hipFree(memory));
}

USE(modules)
{
	hipFunction_t function;
	hipModule_t module;
	void *weights;

	PERSIST(hipModuleLoad(&module, "tests/module/module.co"));
	PERSIST(hipModuleGetGlobal(&weights, NULL, module, "weights"));
	PERSIST(hipMemcpy(total, (int *)weights + 1, sizeof(int), hipMemcpyDefault));
	expect_total(100);
	*total = 0;
	PERSIST(hipModuleGetFunction(&function, module, "meet"));
	PERSIST(hipModuleLaunchCooperativeKernel(function, 2, 1, 1, 1, 1, 1, 0, stream,
						 (void *[]){ &total, &(bool){ false } }));
	expect_total(2);
	PERSIST(hipModuleUnload(module));
}

USE(services)
{
	hipFunction_t function;
	hipModule_t module;

	PERSIST(hipModuleLoad(&module, "tests/life/services.co"));
	PERSIST(hipModuleGetFunction(&function, module, "serve"));
	PERSIST(launch(function, stream, (void *[]){ &total }));
	expect_total(1);
	PERSIST(hipModuleUnload(module));
}

/* A launch that fails may have started some of its nodes. */
static hipError_t launch_from_zero(hipGraphExec_t exec)
{
	PERSIST(hipStreamSynchronize(stream));
	*total = 0;
	return hipGraphLaunch(exec, stream);
}

USE(graphs)
{
	hipMemAllocNodeParams allocation = { { hipMemAllocationTypePinned, .location = on_device },
					     .bytesize = 100 };
	hipGraphExecUpdateResult result;
	hipGraph_t graph, child;
	hipGraphNode_t node;
	hipGraphExec_t exec;

	PERSIST(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	PERSIST(add_one(total, stream));
	PERSIST(hipLaunchHostFunc(stream, double_total, NULL));
	PERSIST(add_one(total, stream));
	PERSIST(hipStreamEndCapture(stream, &child));
	PERSIST(hipGraphInstantiate(&exec, child, NULL, NULL, 0));
	PERSIST(hipGraphExecUpdate(exec, child, &node, &result));
	PERSIST(hipGraphExecDestroy(exec));
	PERSIST(hipGraphCreate(&graph, 0));
	PERSIST(hipGraphAddMemAllocNode(&node, graph, NULL, 0, &allocation));
	PERSIST(hipGraphAddChildGraphNode(&node, graph, &(hipGraphNode_t){ node }, 1, child));
	PERSIST(hipGraphAddMemFreeNode(&node, graph, &(hipGraphNode_t){ node }, 1,
				       allocation.dptr));
	PERSIST(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	PERSIST(launch_from_zero(exec));
	expect_total(3);
	PERSIST(hipGraphExecDestroy(exec));
	PERSIST(hipGraphDestroy(graph));
	PERSIST(hipGraphDestroy(child));
}

USE(textures)
{
	const hipChannelFormatDesc format = { 32, 0, 0, 0, hipChannelFormatKindSigned };
	hipResourceDesc resource = { hipResourceTypeArray };
	hipMipmappedArray_t mipmap;
	hipTextureObject_t texture;
	hipSurfaceObject_t surface;
	hipArray_t array;

	PERSIST(hipMallocArray(&array, &format, 8, 8, hipArraySurfaceLoadStore));
	PERSIST(hipMemcpy2DToArray(array, 4, 1, &(int){ 9 }, 4, 4, 1, hipMemcpyDefault));
	PERSIST(hipMemcpy2DFromArray(total, 4, array, 4, 1, 4, 1, hipMemcpyDefault));
	expect_total(9);
	resource.res.array.array = array;
	PERSIST(hipCreateTextureObject(&texture, &resource, &(hipTextureDesc){ 0 }, NULL));
	PERSIST(hipCreateSurfaceObject(&surface, &resource));
	PERSIST(hipMallocMipmappedArray(&mipmap, &format, (hipExtent){ 8, 8, 0 }, 2, 0));
	PERSIST(hipFreeMipmappedArray(mipmap));
	PERSIST(hipDestroySurfaceObject(surface));
	PERSIST(hipDestroyTextureObject(texture));
	PERSIST(hipFreeArray(array));
}

/* A construct that fails ends the program, as OpenMP says, so these are the routines. */
USE(openmp)
{
	const int host = omp_get_initial_device();
	void *memory;

	INSIST(memory = omp_target_alloc(sizeof(int), 1));
	INSIST(!omp_target_associate_ptr(pageable, memory, sizeof(int), 0, 1));
	INSIST(!omp_target_memcpy(memory, &(int){ 8 }, sizeof(int), 0, 0, 1, host));
	INSIST(!omp_target_memcpy(total, memory, sizeof(int), 0, 0, host, 1));
	expect_total(8);
	INSIST(!omp_target_disassociate_ptr(pageable, 1));
	omp_target_free(memory, 1);
}

static void use_twice(const struct use *use, long number)
{
	hipModule_t module;

	alarm(60);
	PERSIST(hipModuleLoad(&module, "tests/module/module.co"));
	PERSIST(hipModuleGetFunction(&add, module, "add"));
	PERSIST(hipHostMalloc((void **)&total, 2 * sizeof(int), 0));
	PERSIST(hipStreamCreate(&stream));
	for (int round = 0; round < 2; round++) {
		*total = 0;
		refuse_call(round ? 0 : number);
		use->run();
	}
	for (int device = 1; device >= 0; device--)
		PERSIST(hipSetDevice(device) ?: hipDeviceReset());
}

/* The first holding of which there is more than a clean run has had, or HOLDINGS. */
static int find_excess(void)
{
	int i = 0;

	while (i < HOLDINGS && ledger->held[i] <= limits[i])
		i++;
	return i;
}

static void run_apart(const struct use *use, long number)
{
	int status;

	*ledger = (struct ledger){ 0 };
	fflush(stdout);
	if (!fork()) {
		use_twice(use, number);
		/* Femur's own threads give some things back a little later. */
		for (int i = 0; i < 100 && find_excess() < HOLDINGS; i++)
			usleep(1000);
		_exit(EXIT_SUCCESS);
	}
	wait(&status);
	if (status)
		errx(EXIT_FAILURE, "%s failed with call %ld refused: %s", use->name, number,
		     ledger->refused);
}

static void raise_limits(const struct use *use)
{
	run_apart(use, 0);
	for (int i = 0; i < HOLDINGS; i++)
		limits[i] = ledger->held[i] > limits[i] ? ledger->held[i] : limits[i];
}

/* Timing decides how many queues and waits are kept, but a leak is there in every try. */
static void refuse(const struct use *use, long number)
{
	run_apart(use, number);
	for (int tries = 1; find_excess() < HOLDINGS; tries++) {
		if (tries == 20)
			errx(EXIT_FAILURE, "%s lacks a call of %s with call %ld refused: %s",
			     use->name, holdings[find_excess()].gives_back, number,
			     ledger->refused);
		raise_limits(use);
		run_apart(use, number);
	}
}

static void refuse_each_call(const struct use *use)
{
	long number = 0;

	memset(limits, 0, sizeof(limits));
	raise_limits(use);
	do
		refuse(use, ++number);
	while (ledger->refused);
	printf("%s: %ld calls refused\n", use->name, number - 1);
	/* The last run has no call left to refuse, so a single run would mean that none was
	 * refused. */
	EXPECT(number > 1);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
