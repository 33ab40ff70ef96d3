/* HIP's own profiler, and the switch of its log. The expected values are those of AMD's source. */
#include "after_7_2.h"

static const hipApiRecordExt *record_of(size_t number, const char *function)
{
	const hipApiRecordExt *const *chunks;
	size_t chunk_count, size, count;

	OK(hipProfilerGetRecordsExt(&chunks, &chunk_count, &size, &count));
	EXPECT(number < count && number / size < chunk_count);

	const hipApiRecordExt *record = &chunks[number / size][number % size];

	EXPECT(!strcmp(record->api_name, function) && record->chunk_id == number);
	EXPECT(record->start_ns && record->start_ns <= record->end_ns);
	return record;
}

CASE(on_femur, the_built_in_profiler_records_calls_with_their_work)
{
	hipStream_t stream = new_stream();
	uint64_t first, end;
	hipFunction_t function;
	hipGraphExec_t exec;
	hipKernel_t kernel;
	hipGraph_t graph;
	int *total, value = 3;
	void *arguments[] = { &(char){ 9 }, &total };
	const hipLibrary_t library = load_library(&kernel, "add");

	OK(hipKernelGetFunction(&function, kernel));
	OK(hipProfilerEnableExt(&first, 0));
	OK(hipProfilerEnableExt(NULL, 0));
	OK(hipMalloc((void **)&total, 12));
	OK(hipProfilerDisableExt(NULL));
	OK(hipMemcpyAsync(total, &value, 4, hipMemcpyDefault, stream));
	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
	OK(hipMemsetAsync(total + 1, 0, 8, stream));
	OK(hipModuleLaunchKernel(function, 1, 2, 3, 4, 5, 6, 0, stream, arguments, NULL));
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	OK(hipGraphLaunch(exec, stream));
	OK(hipProfilerDisableExt(&end));
	OK(hipGraphExecDestroy(exec));
	OK(hipGraphDestroy(graph));
	OK(hipLibraryUnload(library));
	EQUAL(end, first + 8);
	OK(hipProfilerDisableExt(&end));
	EQUAL(end, first + 8);

	const hipApiRecordExt *record = record_of(first, "hipMalloc");

	EXPECT(record->memory1 == total && record->size == 12 && !record->has_gpu_activity);
	record = record_of(first + 1, "hipMemcpyAsync");
	EXPECT(record->stream == stream && record->memory2 == &value && record->size == 4);
	EXPECT(record->gpu.op == HIP_OP_COPY_EXT &&
	       record->gpu.copy_kind == HIP_COPY_KIND_H2D_EXT && record->gpu.dst == total &&
	       !record->gpu.is_graph);
	EXPECT(!record_of(first + 4, "hipModuleLaunchKernel")->has_gpu_activity);

	record = record_of(first + 7, "hipGraphLaunch");
	EXPECT(record->memory1 == exec && record->gpu.gpu_op_count == 2);
	EXPECT(record->gpu.copy_kind == HIP_COPY_KIND_FILL_EXT && record->gpu.bytes == 8);

	const hipGpuActivityExt *work = record->gpu.next;

	EXPECT(work->op == HIP_OP_DISPATCH_EXT && work->is_graph && !work->next);
	EXPECT(!strcmp(work->kernel_name, "add") && work->grid_z == 3 && work->block_y == 5);
	EXPECT(work->kernel_args_size == 17 &&
	       !memcmp(work->kernel_args, "\1\0\0\0\11\10\0\0\0", 9) &&
	       !memcmp(work->kernel_args + 9, &total, sizeof(total)));
	EXPECT(record->gpu.begin_ns && record->gpu.end_ns <= work->begin_ns &&
	       work->begin_ns < work->end_ns);
}

static void take_chunk(const hipApiRecordExt *records, uint32_t count, uint32_t first, void *taken)
{
	EQUAL(first, *(size_t *)taken);
	for (uint32_t i = 0; i < count; i++)
		EXPECT(records[i].chunk_id == first + i &&
		       (!records[i].has_gpu_activity || records[i].gpu.end_ns));
	printf("%zu records\n", *(size_t *)taken += count);
}

CASE(when_named, a_callback_gets_each_chunk_once_its_work_has_ended)
{
	static size_t taken;
	hipStream_t stream = new_stream();
	atomic_int open = 0;
	void *memory;
	int device;

	OK(hipMalloc(&memory, 4));
	OK(hipProfilerRegisterChunkCallbackExt(take_chunk, &taken));
	OK(hipProfilerEnableExt(NULL, 0));
	OK(hipLaunchHostFunc(stream, wait_for_flag, &open));
	OK(hipMemsetAsync(memory, 0, 4, stream));
	for (int i = 0; i < 25000; i++)
		OK(hipGetDevice(&device));
	EQUAL(taken, 0);
	open = 1;
	OK(hipProfilerDisableExt(NULL));
	EXPECT(taken >= 20000 && taken < 25002);
}

CASE(when_named, the_log_is_turned_on_and_off)
{
	OK(hipExtSetLoggingParams(3, 0, 1));
	GIVES(hipErrorInvalidDevice, hipSetDevice(91));
	OK(hipExtEnableLogging());
	OK(hipSetDevice(0));
	GIVES(hipErrorInvalidDevice, hipSetDevice(92));
	OK(hipExtDisableLogging());
	GIVES(hipErrorInvalidDevice, hipSetDevice(93));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
