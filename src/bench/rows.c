/*
 * femur-bench-rows DESCRIPTOR LIBRARY...: measures every row on the first HIP library that opens,
 * and writes the report to that file. The calls are the same in ABIs 5 to 7.
 */
#include "bench/rows.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <hip/hip_runtime_api.h>

#include "selftest/kernels.h"
#include "util/clock.h"
#include "util/compiler.h"

#define FUNCTIONS(X) \
	X(hipRuntimeGetVersion) \
	X(hipGetErrorName) \
	X(hipModuleLoadData) \
	X(hipModuleGetFunction) \
	X(hipModuleLaunchKernel) \
	X(hipStreamCreate) \
	X(hipStreamDestroy) \
	X(hipStreamSynchronize) \
	X(hipStreamBeginCapture) \
	X(hipStreamEndCapture) \
	X(hipGraphGetNodes) \
	X(hipGraphInstantiate) \
	X(hipGraphLaunch) \
	X(hipEventCreate) \
	X(hipEventRecord) \
	X(hipMalloc) \
	X(hipFree) \
	X(hipMallocAsync) \
	X(hipFreeAsync) \
	X(hipHostMalloc) \
	X(hipMemcpyAsync) \
	X(hipMemsetAsync)

#define CALL(function, ...) check(hip.function(__VA_ARGS__), #function)

#define SMALL_BYTES KIB(4)
#define LARGE_BYTES MIB(64)
#define GRAPH_KERNELS 1000
#define FEWEST_BATCHES 5
#define MOST_BATCHES 51
#define ROW_NS (50 * NS_PER_MS)
/* A runtime that takes longer than this is taken to hang. */
#define MOST_SECONDS 100

static struct {
#define X(name) __typeof__(name) *name;
	FUNCTIONS(X)
#undef X
} hip;

static hipFunction_t kernel;
static hipStream_t stream;
static hipEvent_t event;
static hipGraphExec_t graph;
static struct counters *counters;
static void *device, *pinned, *pageable;

static void check(hipError_t error, const char *function)
{
	if (!error)
		return;
	fprintf(stderr, "femur: %s gave %s\n", function, hip.hipGetErrorName(error));
	_Exit(EXIT_FAILURE);
}

static void *find(void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (!function) {
		fprintf(stderr, "femur: %s\n", dlerror());
		_Exit(EXIT_FAILURE);
	}
	return function;
}

/* With no buffers, this kernel only counts that it ran. */
static void launch(void)
{
	static uint64_t none;

	CALL(hipModuleLaunchKernel, kernel, 1, 1, 1, 64, 1, 1, 0, stream,
	     (void *[]){ &counters, &none, &none, &none, &none, &none }, NULL);
}

static void synchronize(void)
{
	CALL(hipStreamSynchronize, stream);
}

static void copy(void *to, const void *from, size_t bytes)
{
	CALL(hipMemcpyAsync, to, from, bytes, hipMemcpyDefault, stream);
}

static void take_step(enum row row)
{
	hipStream_t other;
	void *block;

	switch (row) {
	case GRAPH:
		return CALL(hipGraphLaunch, graph, stream);
	case RECORD:
		return CALL(hipEventRecord, event, stream);
	case ALLOCATE:
		CALL(hipMalloc, &block, SMALL_BYTES);
		return CALL(hipFree, block);
	case ALLOCATE_IN_STREAM:
		CALL(hipMallocAsync, &block, SMALL_BYTES, stream);
		return CALL(hipFreeAsync, block, stream);
	case SMALL_COPY:
		return copy(device, pinned, SMALL_BYTES);
	case SMALL_FILL:
		return CALL(hipMemsetAsync, device, 1, SMALL_BYTES, stream);
	case STREAM:
		CALL(hipStreamCreate, &other);
		return CALL(hipStreamDestroy, other);
	case ROUND_TRIP:
		launch();
		return synchronize();
	case PINNED_UP:
	case PAGEABLE_UP:
		return copy(device, row == PINNED_UP ? pinned : pageable, LARGE_BYTES);
	case PINNED_DOWN:
	case PAGEABLE_DOWN:
		return copy(row == PINNED_DOWN ? pinned : pageable, device, LARGE_BYTES);
	default:
		return launch();
	}
}

/* A batch fits every runtime's rings and its stock of signals, so none is timed waiting for room.
 */
static int steps_in_batch(enum row row)
{
	if (row == LAUNCH || row == KERNEL_RATE)
		return 1024;
	return row == GRAPH || row >= PINNED_UP ? 1 : 32;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* The first batch warms up. A rate includes the wait for the GPU, and the other rows do not. */
static double measure(enum row row)
{
	const int steps = steps_in_batch(row);
	double samples[MOST_BATCHES + 1];
	uint64_t deadline = UINT64_MAX;
	int count = 0;

	while (count <= FEWEST_BATCHES || (count <= MOST_BATCHES && femur_now_ns() < deadline)) {
		const uint64_t start = femur_now_ns();

		for (int i = 0; i < steps; i++)
			take_step(row);
		if (row >= KERNEL_RATE)
			synchronize();
		samples[count++] = (double)(femur_now_ns() - start) / steps;
		synchronize();
		deadline = MIN(deadline, femur_now_ns() + ROW_NS);
	}
	qsort(samples + 1, count - 1, sizeof(*samples), compare);

	const double median = samples[1 + (count - 1) / 2];

	return row < KERNEL_RATE ? median : 1e9 * (row == KERNEL_RATE ? 1 : LARGE_BYTES) / median;
}

static double resident_bytes(void)
{
	FILE *file = fopen("/proc/self/statm", "re");
	char line[128] = "";

	if (file && !fgets(line, sizeof(line), file))
		*line = '\0';
	if (file)
		fclose(file);
	return strtod(line + strcspn(line, " "), NULL) * getpagesize();
}

static void run_first_kernel(const void *code_object)
{
	hipModule_t module;

	CALL(hipModuleLoadData, &module, code_object);
	CALL(hipModuleGetFunction, &kernel, module, "check_and_write");
	CALL(hipStreamCreate, &stream);
	CALL(hipMalloc, (void **)&counters, sizeof(*counters));
	launch();
	synchronize();
}

static void prepare_rows(void)
{
	hipGraph_t captured;
	size_t nodes;

	CALL(hipEventCreate, &event);
	CALL(hipMalloc, &device, LARGE_BYTES);
	CALL(hipHostMalloc, &pinned, LARGE_BYTES, 0);
	pageable = malloc(LARGE_BYTES);
	check(pageable ? hipSuccess : hipErrorOutOfMemory, "malloc");
	memset(pinned, 1, LARGE_BYTES);
	memset(pageable, 1, LARGE_BYTES);
	CALL(hipStreamBeginCapture, stream, hipStreamCaptureModeRelaxed);
	for (int i = 0; i < GRAPH_KERNELS; i++)
		launch();
	CALL(hipStreamEndCapture, stream, &captured);
	CALL(hipGraphGetNodes, captured, NULL, &nodes);
	/* AMD's HIP 5.2 does not capture a launch by module. */
	if (nodes == GRAPH_KERNELS)
		CALL(hipGraphInstantiate, &graph, captured, NULL, NULL, 0);
}

int main(int argc, char **argv)
{
	const int file = argc > 2 ? (int)strtol(argv[1], NULL, 10) : -1;
	struct report *report =
		mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	struct link_map *loaded;
	void *library = NULL;

	if (report == MAP_FAILED) {
		fputs("femur: this program is a part of femur bench\n", stderr);
		return EXIT_FAILURE;
	}
	alarm(MOST_SECONDS);
	for (int i = 2; !library && i < argc; i++)
		library = dlopen(argv[i], RTLD_LAZY);
	if (!library) {
		snprintf(report->library, sizeof(report->library), "%s", dlerror());
		return EXIT_NO_LIBRARY;
	}
#define X(name) hip.name = find(library, #name);
	FUNCTIONS(X)
#undef X
	run_first_kernel(report + 1);
	report->figures[START] = (double)femur_now_ns() - report->started_ns;
	report->figures[RESIDENT] = resident_bytes();
	prepare_rows();
	for (enum row row = LAUNCH; row < ROW_COUNT; row++)
		report->figures[row] = row != GRAPH || graph ? measure(row) : 0;
	CALL(hipRuntimeGetVersion, &report->version);
	if (dlinfo(library, RTLD_DI_LINKMAP, &loaded) || !realpath(loaded->l_name, report->library))
		strcpy(report->library, "an unknown file");
	/* Taking all that apart again would take AMD's runtime long. */
	_Exit(EXIT_SUCCESS);
}
