/*
 * An OMPT tool that prints what it is told. TOOL_MODE is "plain" or "emi" for those callbacks, or
 * "trace" for records in buffers. It prints no address, but checks that they fit together.
 */
#include <omp-tools.h>
#include <omp.h>

#include "../harness.h"

/* This is small, so that a few records fill it. */
#define BUFFER_BYTES (5 * sizeof(ompt_record_ompt_t) + 1)
#define FIND(name) ((name##_t)lookup(#name))

static const char *mode;
static ompt_function_lookup_t lookup;
static ompt_device_t *traced;
static ompt_id_t current_target, last_id = 1000;
static ompt_device_time_t started;
static double started_seconds;

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
		      ompt_data_t *task, ompt_id_t id, const void *caller)
{
	EXPECT(task && caller && (endpoint == ompt_scope_begin || id == current_target));
	current_target = endpoint == ompt_scope_begin ? id : 0;
	printf("target %d %s on %d\n", kind, endpoint == ompt_scope_begin ? "begins" : "ends",
	       device);
}

static void on_data(ompt_id_t target, ompt_id_t id, ompt_target_data_op_t kind, void *from,
		    int from_device, void *to, int to_device, size_t bytes, const void *caller)
{
	EXPECT(target == current_target && id && caller);
	printf("data %d from %d%s to %d%s, %zu bytes\n", kind, from_device, from ? "" : " (null)",
	       to_device, to ? "" : " (null)", bytes);
}

static void on_submit(ompt_id_t target, ompt_id_t id, unsigned teams)
{
	EXPECT(target == current_target && id);
	printf("submit %u teams\n", teams);
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
			  ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *data,
			  const void *caller)
{
	(void)target_task;
	if (endpoint == ompt_scope_begin)
		data->value = ++last_id;
	on_target(kind, endpoint, device, task, data->value, caller);
}

static void follow_step(ompt_scope_endpoint_t endpoint, ompt_id_t *id)
{
	if (endpoint == ompt_scope_begin)
		*id = ++last_id;
	EQUAL(*id, last_id);
	printf(endpoint == ompt_scope_begin ? "begin: " : "end: ");
}

static void on_data_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task, ompt_data_t *data,
			ompt_id_t *id, ompt_target_data_op_t kind, void *from, int from_device,
			void *to, int to_device, size_t bytes, const void *caller)
{
	(void)target_task;
	follow_step(endpoint, id);
	on_data(data->value, *id, kind, from, from_device, to, to_device, bytes, caller);
}

static void on_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *data, ompt_id_t *id,
			  unsigned teams)
{
	follow_step(endpoint, id);
	on_submit(data->value, *id, teams);
}

static void on_request(int device, ompt_buffer_t **buffer, size_t *bytes)
{
	(void)device;
	*buffer = malloc(*bytes = BUFFER_BYTES);
}

/* The GPU's clock is tied to the host's only to within some microseconds. */
static void check_times(ompt_device_time_t begin, ompt_device_time_t end)
{
	const double seconds = FIND(ompt_translate_time)(traced, end);

	EXPECT(started <= begin && begin <= end);
	EXPECT(started_seconds <= seconds && seconds <= omp_get_wtime() + 1e-3);
}

/* It prints a record as the plain callbacks do. */
static void print_record(const ompt_record_ompt_t *record)
{
	const ompt_record_target_t *target = &record->record.target;
	const ompt_record_target_data_op_t *data = &record->record.target_data_op;
	const ompt_record_target_kernel_t *kernel = &record->record.target_kernel;

	if (record->type == ompt_callback_target) {
		on_target(target->kind, target->endpoint, target->device_num, &(ompt_data_t){ 0 },
			  target->target_id, target->codeptr_ra);
	} else if (record->type == ompt_callback_target_data_op) {
		check_times(record->time, data->end_time);
		on_data(record->target_id, data->host_op_id, data->optype, data->src_addr,
			data->src_device_num, data->dest_addr, data->dest_device_num, data->bytes,
			data->codeptr_ra);
	} else {
		EXPECT(record->type == ompt_callback_target_submit && kernel->granted_num_teams);
		EXPECT(record->time < kernel->end_time);
		check_times(record->time, kernel->end_time);
		on_submit(record->target_id, kernel->host_op_id, kernel->requested_num_teams);
	}
}

static void on_complete(int device, ompt_buffer_t *buffer, size_t bytes,
			ompt_buffer_cursor_t cursor, int owned)
{
	EXPECT(!device && owned && bytes <= BUFFER_BYTES);
	for (bool more = bytes; more;) {
		EQUAL(FIND(ompt_get_record_type)(buffer, cursor), ompt_record_ompt);
		print_record(FIND(ompt_get_record_ompt)(buffer, cursor));
		more = FIND(ompt_advance_buffer_cursor)(traced, buffer, bytes, cursor, &cursor);
	}
	free(buffer);
}

static void on_device(int number, const char *type, ompt_device_t *device,
		      ompt_function_lookup_t device_lookup, const char *documentation)
{
	(void)documentation;
	printf("device %d is a %.6s\n", number, type);
	if (strcmp(mode, "trace") != 0)
		return;
	lookup = device_lookup;
	traced = device;
	started_seconds = omp_get_wtime() - 1e-3;
	started = FIND(ompt_get_device_time)(device);
	EQUAL(FIND(ompt_set_trace_ompt)(device, 1, ompt_callback_thread_begin), ompt_set_never);
	EQUAL(FIND(ompt_set_trace_ompt)(device, 1, 0), ompt_set_always);
	EXPECT(FIND(ompt_start_trace)(device, on_request, on_complete));
}

static void on_load(int number, const char *file, int64_t offset, void *address_in_file,
		    size_t bytes, void *host, void *device, uint64_t id)
{
	(void)file, (void)offset, (void)address_in_file, (void)device, (void)id;
	EXPECT(bytes > 4 && !memcmp(host, "\177ELF", 4));
	printf("device %d loads code\n", number);
}

static void on_device_end(int number)
{
	printf("device %d ends\n", number);
}

static int initialize(ompt_function_lookup_t host_lookup, int host, ompt_data_t *data)
{
	const ompt_set_callback_t set = (ompt_set_callback_t)host_lookup("ompt_set_callback");

	(void)host, (void)data;
#define SET(event, function) set(ompt_callback_##event, (ompt_callback_t)(function))
	SET(device_initialize, on_device);
	SET(device_load, on_load);
	SET(device_finalize, on_device_end);
	if (!strcmp(mode, "plain"))
		SET(target, on_target), SET(target_data_op, on_data), SET(target_submit, on_submit);
	if (!strcmp(mode, "emi"))
		SET(target_emi, on_target_emi), SET(target_data_op_emi, on_data_emi),
			SET(target_submit_emi, on_submit_emi);
	return 1;
}

static void finalize(ompt_data_t *data)
{
	(void)data;
	puts("the tool ends");
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
	static ompt_start_tool_result_t result = { initialize, finalize };

	(void)version, (void)runtime;
	mode = getenv("TOOL_MODE");
	return &result;
}
