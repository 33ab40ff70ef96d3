#include "omp/llvm/ompt.h"

#include "omp/llvm/libomp.h"
#include "omp/llvm/ompt_trace.h"

#define DATA_PARAMETER_LIST \
	int kind, const void *from, int from_device, const void *to, int to_device, size_t bytes, \
		const void *caller
#define DATA_ARGUMENTS(step) \
	activity_ompt_kind(step), (step)->from, (step)->from_device, (step)->to, \
		(step)->to_device, (step)->bytes, (step)->caller

typedef void *(*ompt_lookup)(const char *name);

/* Any of these may be NULL. Where a tool has set both forms of a callback, _emi wins. */
static struct {
	void (*device_initialize)(int number, const char *type, void *device, ompt_lookup lookup,
				  const char *documentation);
	void (*device_finalize)(int number);
	void (*device_load)(int number, const char *file, int64_t offset, void *address_in_file,
			    size_t bytes, const void *host, void *device, uint64_t id);
	void (*device_unload)(int number, uint64_t id);
	void (*target)(int kind, int endpoint, int number, uint64_t *task_data, uint64_t id,
		       const void *caller);
	void (*target_emi)(int kind, int endpoint, int number, uint64_t *task_data,
			   uint64_t *target_task_data, uint64_t *data, const void *caller);
	void (*target_data_op)(uint64_t target_id, uint64_t id, DATA_PARAMETER_LIST);
	void (*target_data_op_emi)(int endpoint, uint64_t *target_task_data, uint64_t *data,
				   uint64_t *id, DATA_PARAMETER_LIST);
	void (*target_submit)(uint64_t target_id, uint64_t id, unsigned teams);
	void (*target_submit_emi)(int endpoint, uint64_t *data, uint64_t *id, unsigned teams);
} tool;

static uint64_t *(*get_task_data)(void), *(*get_target_task_data)(void);
static ompt_lookup libomp_lookup;
static atomic_bool connected;
static _Atomic uint64_t last_id;

/* A tool may use the device from its callback, so the lock is recursive. */
static pthread_mutex_t device_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct offload_device *initialized[FEMUR_MAX_DEVICES];

static int on_initialize(ompt_lookup lookup, int host_number, void *data)
{
	(void)host_number, (void)data;
	libomp_lookup = lookup;
	get_task_data = lookup("ompt_get_task_data");
	get_target_task_data = lookup("ompt_get_target_task_data");
#define FIND(name) tool.name = lookup("ompt_callback_" #name)
	FIND(device_initialize);
	FIND(device_finalize);
	FIND(device_load);
	FIND(device_unload);
	FIND(target);
	FIND(target_emi);
	FIND(target_data_op);
	FIND(target_data_op_emi);
	FIND(target_submit);
	FIND(target_submit_emi);
#undef FIND
	connected = true;
	return true;
}

static void on_finalize(void *data)
{
	(void)data;
	connected = false;
}

bool offload_ompt_connect(void)
{
	/* This is an ompt_start_tool_result_t. */
	static struct {
		int (*initialize)(ompt_lookup lookup, int host_number, void *data);
		void (*finalize)(void *data);
		uint64_t data;
	} result = { on_initialize, on_finalize, 0 };

	offload_connect_to_tool(&result);
	return connected;
}

static void *device_lookup(const char *name)
{
	return offload_trace_function(name) ?: libomp_lookup(name);
}

/* Returns whether a tool is there to be told about the device. */
static bool announce(struct offload_device *device)
{
	if (!connected)
		return false;
	pthread_mutex_lock(&device_lock);
	if (!initialized[device->number]) {
		initialized[device->number] = device;
		if (tool.device_initialize)
			tool.device_initialize(device->number, device->gpu->info.target, device,
					       device_lookup, NULL);
	}
	pthread_mutex_unlock(&device_lock);
	return true;
}

void offload_ompt_finalize_devices(void)
{
	for (int number = 0; connected && number < FEMUR_MAX_DEVICES; number++) {
		if (!initialized[number])
			continue;
		offload_trace_stop(initialized[number]);
		if (tool.device_finalize)
			tool.device_finalize(number);
	}
	connected = false;
}

void offload_ompt_load(struct offload_device *device, const void *code, size_t size, uint64_t id)
{
	if (announce(device) && tool.device_load)
		tool.device_load(device->number, NULL, -1, (void *)UINTPTR_MAX, size, code,
				 (void *)UINTPTR_MAX, id);
}

void offload_ompt_unload(struct offload_device *device, uint64_t id)
{
	if (announce(device) && tool.device_unload)
		tool.device_unload(device->number, id);
}

/* With the _emi forms, the tool makes up the identifiers. */
static void report_construct(struct offload_activity *construct, enum ompt_endpoint endpoint)
{
	const int kind = activity_ompt_kind(construct), number = construct->device->number;

	if (endpoint == OMPT_BEGIN) {
		construct->task_data = get_task_data();
		construct->target_task_data = get_target_task_data();
		construct->id = tool.target_emi ? 0 : ++last_id;
	}
	if (tool.target_emi)
		tool.target_emi(kind, endpoint, number, construct->task_data,
				construct->target_task_data, &construct->id, construct->caller);
	else if (tool.target)
		tool.target(kind, endpoint, number, construct->task_data, construct->id,
			    construct->caller);
}

static void report_step(struct offload_activity *step, enum ompt_endpoint endpoint)
{
	const bool kernel = step->kind == ACTIVITY_KERNEL;
	/* Memory routines are called outside constructs. */
	static _Thread_local struct offload_activity no_construct;
	struct offload_activity *construct = step->construct ?: &no_construct;

	if (kernel && tool.target_submit_emi)
		return tool.target_submit_emi(endpoint, &construct->id, &step->id,
					      step->requested_teams);
	if (!kernel && tool.target_data_op_emi)
		return tool.target_data_op_emi(endpoint, construct->target_task_data,
					       &construct->id, &step->id, DATA_ARGUMENTS(step));
	if (endpoint != OMPT_BEGIN)
		return;
	step->id = ++last_id;
	if (kernel && tool.target_submit)
		tool.target_submit(construct->id, step->id, step->requested_teams);
	else if (!kernel && tool.target_data_op)
		tool.target_data_op(construct->id, step->id, DATA_ARGUMENTS(step));
}

static void report(struct offload_activity *activity, enum ompt_endpoint endpoint)
{
	if (announce(activity->device))
		(activity_is_construct(activity) ? report_construct : report_step)(activity,
										   endpoint);
}

void offload_ompt_begin(struct offload_activity *activity)
{
	report(activity, OMPT_BEGIN);
}

void offload_ompt_end(struct offload_activity *activity)
{
	report(activity, OMPT_END);
}
