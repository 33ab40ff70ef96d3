#include "omp/libomp.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "util/vector.h"

/* This is libomp's kmp_task_t. */
struct task {
	void *shared;
	void *rest[4];
};

struct task_data {
	void (*function)(void *data);
	char data[];
};

/* These are all NULL in a process without libomp, which then has no tasks to wait for either. */
static struct {
	int (*omp_get_default_device)(void);
	int32_t (*__kmpc_global_num_threads)(const void *where);
	int32_t (*__kmpc_global_thread_num)(const void *where);
	struct task *(*__kmpc_omp_target_task_alloc)(const void *where, int32_t thread,
						     int32_t flags, size_t task_size,
						     size_t shared_size,
						     int32_t (*run)(int32_t, struct task *),
						     int64_t device);
	int32_t (*__kmpc_omp_task_with_deps)(const void *where, int32_t thread, struct task *task,
					     int32_t count, struct dependence *, int32_t, void *);
	void (*__kmpc_omp_wait_deps)(const void *where, int32_t thread, int32_t count,
				     struct dependence *, int32_t, void *);
} libomp;
static bool environment_sets_device;

/* This runs at first use, because libomp may be loaded after us, by a plugin of the program. */
static void find_libomp_once(void)
{
	void *library = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD);

#define FIND(name) \
	libomp.name = (__typeof__(libomp.name))dlsym(library ? library : RTLD_DEFAULT, #name)
	FIND(omp_get_default_device);
	FIND(__kmpc_global_num_threads);
	FIND(__kmpc_global_thread_num);
	FIND(__kmpc_omp_target_task_alloc);
	FIND(__kmpc_omp_task_with_deps);
	FIND(__kmpc_omp_wait_deps);
#undef FIND
	environment_sets_device = getenv("OMP_DEFAULT_DEVICE") || getenv("OMP_DISPLAY_ENV");
}

static void find_libomp(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_libomp_once);
}

/*
 * Calling omp_get_default_device would start libomp, which is slow. As long as libomp knows of no
 * thread, the program cannot have called omp_set_default_device, and the answer is 0.
 */
int offload_default_device(void)
{
	find_libomp();
	if (!environment_sets_device && libomp.__kmpc_global_num_threads &&
	    !libomp.__kmpc_global_num_threads(NULL))
		return 0;
	return libomp.omp_get_default_device ? libomp.omp_get_default_device() : 0;
}

void offload_wait_for_dependences(const struct source_location *where, int32_t thread,
				  int32_t count, struct dependence *dependences)
{
	find_libomp();
	if (count && libomp.__kmpc_omp_wait_deps)
		libomp.__kmpc_omp_wait_deps(where, thread, count, dependences, 0, NULL);
}

static int32_t run_task(int32_t thread, struct task *task)
{
	struct task_data *shared = task->shared;

	(void)thread;
	shared->function(shared->data);
	return 0;
}

bool offload_start_task(void (*function)(void *data), const void *data, size_t size,
			int object_count, struct dependence *const *objects)
{
	FEMUR_VECTOR(struct dependence) all = { 0 };
	bool complete = true;

	find_libomp();
	if (!libomp.__kmpc_omp_target_task_alloc) {
		function((void *)data);
		return true;
	}
	/* A depend object is an array, with its length in the entry before it. */
	for (int i = 0; i < object_count; i++) {
		for (intptr_t k = 0; k < objects[i][-1].address; k++)
			complete &= FEMUR_PUSH(all, objects[i][k]);
	}
	if (complete) {
		int32_t thread = libomp.__kmpc_global_thread_num(NULL);
		struct task *task = libomp.__kmpc_omp_target_task_alloc(
			NULL, thread, 0, sizeof(*task), sizeof(struct task_data) + size, run_task,
			DEFAULT_DEVICE);
		struct task_data *shared = task->shared;

		shared->function = function;
		memcpy(shared->data, data, size);
		libomp.__kmpc_omp_task_with_deps(NULL, thread, task, all.count, all.items, 0, NULL);
	}
	free(all.items);
	return complete;
}
