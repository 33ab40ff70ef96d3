#include "omp/llvm/libomp.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
	double (*omp_get_wtime)(void);
	void (*ompt_libomp_connect)(void *start_result);
	void *ompt_start_tool;
	int32_t (*__kmpc_omp_taskwait)(const void *where, int32_t thread);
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

/*
 * A thread that enters libomp while another runs its destructor deadlocks with that one. So from
 * the start of the exit on, other threads take the default device from here.
 */
static struct {
	pthread_rwlock_t lock;
	atomic_bool begun;
	pthread_t thread;
	int default_device;
} exiting = { .lock = PTHREAD_RWLOCK_INITIALIZER };

/* This is how the C library supports C++'s thread_local. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *data, void *library);
extern void *__dso_handle;

/* This runs at first use, because libomp may be loaded after us, by a plugin of the program. */
static void find_libomp_once(void)
{
	/* The first name is Debian's, and the second LLVM's own and AMD's. */
	void *library = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD)
				?: dlopen("libomp.so", RTLD_LAZY | RTLD_NOLOAD);

#define FIND(name) \
	libomp.name = (__typeof__(libomp.name))dlsym(library ? library : RTLD_DEFAULT, #name)
	FIND(omp_get_default_device);
	FIND(omp_get_wtime);
	FIND(ompt_libomp_connect);
	FIND(ompt_start_tool);
	FIND(__kmpc_omp_taskwait);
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

static bool libomp_has_started(void)
{
	return libomp.__kmpc_global_num_threads && libomp.__kmpc_global_num_threads(NULL);
}

/*
 * Calling omp_get_default_device would start libomp, which is slow. As long as libomp knows of no
 * thread, the program cannot have called omp_set_default_device, and the answer is 0.
 */
int offload_default_device(void)
{
	find_libomp();
	if (!libomp.omp_get_default_device || (!environment_sets_device && !libomp_has_started()))
		return 0;
	pthread_rwlock_rdlock(&exiting.lock);

	const int device = exiting.begun && !pthread_equal(exiting.thread, pthread_self())
				   ? exiting.default_device
				   : libomp.omp_get_default_device();

	pthread_rwlock_unlock(&exiting.lock);
	return device;
}

double offload_wall_time(void)
{
	return libomp.omp_get_wtime();
}

static int add_name(struct dl_phdr_info *object, size_t size, void *names)
{
	(void)size;
	return !FEMUR_PUSH(*(FEMUR_VECTOR(const char *) *)names, object->dlpi_name);
}

/* libomp's own ompt_start_tool only looks for another in the libraries behind it. */
static bool process_has_tool(void)
{
	FEMUR_VECTOR(const char *) names = { 0 };
	bool found = getenv("OMP_TOOL_LIBRARIES");

	dl_iterate_phdr(add_name, &names);
	for (size_t i = 0; i < names.count && !found; i++) {
		void *object = dlopen(i ? names.items[i] : NULL, RTLD_LAZY | RTLD_NOLOAD);
		void *start = object ? dlsym(object, "ompt_start_tool") : NULL;

		found = start && start != libomp.ompt_start_tool;
		if (object)
			dlclose(object);
	}
	free(names.items);
	return found;
}

/* Connecting starts libomp, which is slow, so it is done only if there may be a tool. */
void offload_connect_to_tool(void *start_result)
{
	find_libomp();
	if (libomp.ompt_libomp_connect && !exiting.begun &&
	    (libomp_has_started() || process_has_tool()))
		libomp.ompt_libomp_connect(start_result);
}

bool offload_is_exiting(void)
{
	return exiting.begun;
}

/* OpenMP promises that tasks complete before the program ends, but libomp does not wait for them.
 */
void offload_begin_exit(void)
{
	if (exiting.begun)
		return;
	find_libomp();
	exiting.thread = pthread_self();
	if (!libomp_has_started()) {
		exiting.begun = true;
		return;
	}
	libomp.__kmpc_omp_taskwait(NULL, libomp.__kmpc_global_thread_num(NULL));
	exiting.default_device = libomp.omp_get_default_device();
	pthread_rwlock_wrlock(&exiting.lock);
	exiting.begun = true;
	pthread_rwlock_unlock(&exiting.lock);
}

static void on_exit_of_main_thread(void *unused)
{
	(void)unused;
	offload_begin_exit();
}

/* exit() runs its thread's destructors first, before any handler can free what a task uses. */
__attribute__((constructor)) static void watch_main_thread(void)
{
	if (gettid() == getpid())
		__cxa_thread_atexit_impl(on_exit_of_main_thread, NULL, &__dso_handle);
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
