#include "graph/lock.h"

#include "stream/host_function.h"

static struct femur_mutex lock = FEMUR_LOCK(GRAPHS);
static _Thread_local unsigned depth __attribute__((tls_model("initial-exec")));
static struct femur_deferred_call *deferred_calls;
static uint64_t last_serial;

void femur_graphs_lock(void)
{
	if (!depth++)
		femur_mutex_lock(&lock);
}

void femur_graphs_unlock(void)
{
	if (--depth)
		return;

	struct femur_deferred_call *due = deferred_calls;

	deferred_calls = NULL;
	femur_mutex_unlock(&lock);
	while (due) {
		struct femur_deferred_call *call = due;

		due = call->next;
		call->run(call);
	}
}

void femur_graphs_defer(struct femur_deferred_call *call)
{
	call->next = deferred_calls;
	deferred_calls = call;
}

uint64_t femur_graphs_serial(void)
{
	return ++last_serial;
}

void femur_graphs_after(struct femur_fence *fence, void (*function)(void *data), void *data)
{
	const struct femur_host_function call = { .function = function, .data = data };

	if (femur_fence_poll(fence) != FEMUR_NOT_READY)
		function(data);
	else if (femur_fence_add_host_function(fence, &call))
		femur_log("what a running graph holds is lost, for want of memory to note it");
	femur_fence_release(fence);
}
