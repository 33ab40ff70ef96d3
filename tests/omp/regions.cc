/* Running target regions: geometry, asynchrony, and what the device library needs set up. */
#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../harness.h"

extern "C" {
void *llvm_omp_target_alloc_host(size_t size, int device);
void *__llvm_omp_indirect_call_lookup(void *host_function);
}

#pragma omp declare target
/* Constructed and destroyed on the device, where it can be told where to leave a mark. */
struct tracer {
	int value, *mark = nullptr;

	tracer() : value(omp_is_initial_device() ? 1 : 2)
	{
	}

	~tracer()
	{
		if (mark)
			*mark = value;
	}
} traced;

/* Out of line, so that the optimiser leaves its callers in generic mode. */
__attribute__((noinline, optnone)) static void count_in_parallel(int *threads)
{
#pragma omp parallel
#pragma omp atomic
	++*threads;
}
#pragma omp end declare target

int triple(int value)
{
	return 3 * value;
}
#pragma omp declare target to(triple) indirect

static int *shared_flags()
{
	return static_cast<int *>(memset(llvm_omp_target_alloc_host(64, 0), 0, 64));
}

CASE(everywhere, clauses_give_the_teams_and_threads)
{
	int teams = 0, threads = 0;

#pragma omp target teams num_teams(3) thread_limit(70) map(tofrom : teams, threads)
#pragma omp parallel
	{
#pragma omp atomic write
		teams = omp_get_num_teams();
#pragma omp atomic
		threads++;
	}
	EXPECT(teams == 3 && threads == 3 * 70);
}

CASE(everywhere, generic_mode_sets_a_wave_aside)
{
	volatile int limit = 100;
	int threads = 0;

#pragma omp target teams num_teams(1) thread_limit(limit) map(tofrom : threads)
	count_in_parallel(&threads);
	/* The device library rounds down to whole waves. */
	EXPECT(threads >= 64 && threads <= 100);
	limit = 5000;
	threads = 0;
#pragma omp target teams num_teams(1) thread_limit(limit) map(tofrom : threads)
	count_in_parallel(&threads);
	EXPECT(threads >= 64 && threads <= 1024 - 64);
}

CASE(everywhere, more_teams_than_reduction_slots_reduce)
{
	long sum = 0;

#pragma omp target teams distribute parallel for num_teams(1100) thread_limit(64) reduction(+ : sum)
	for (long i = 1; i <= 100000; i++)
		sum += i;
	EXPECT(sum == 5000050000);
}

CASE(everywhere, a_lambda_reaches_the_devices_copy_of_what_it_captures)
{
	int total = 1;
	auto add = [&total](int amount) { total += amount; };

#pragma omp target map(tofrom : total)
	add(41);
	EXPECT(total == 42);
}

CASE(everywhere, the_device_library_has_a_heap_shared_memory_and_indirect_calls)
{
	void *function = reinterpret_cast<void *>(triple);
	int found[4] = {};

/* NOLINTNEXTLINE(clang-diagnostic-extra-tokens): the last clause is newer than the linter. */
#pragma omp target map(from : found) is_device_ptr(function) ompx_dyn_cgroup_mem(4096)
	{
		volatile int *heap = static_cast<int *>(malloc(1 << 20));
		volatile int *team = static_cast<int *>(llvm_omp_target_dynamic_shared_alloc());

		found[0] = heap[(1 << 18) - 1] = 1, found[1] = team[1023] = 2;
		found[0] += heap[(1 << 18) - 1], found[1] += team[1023];
#ifdef __AMDGPU__
		found[2] = reinterpret_cast<int (*)(int)>(
			__llvm_omp_indirect_call_lookup(function))(5);
#else
		(void)function;
#endif
		found[3] = traced.value;
	}
	EXPECT(found[0] == 2 && found[1] == 4 && found[2] == 15 && found[3] == 2);
}

#pragma omp declare target
static void await_flag(int *flag)
{
	while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
		continue;
}
#pragma omp end declare target

/* Neither region can end before the other has started, nor before the host has gone on. */
CASE(on_femur, regions_with_nowait_overlap_the_host_and_each_other)
{
	int *flags = shared_flags(), results[2] = {}, sum = 0;

	for (int i = 0; i < 2; i++) {
#pragma omp target nowait is_device_ptr(flags) map(from : results[i]) depend(out : results[i])
		{
			__atomic_store_n(&flags[i], 1, __ATOMIC_RELEASE);
			await_flag(&flags[1 - i]);
			await_flag(&flags[2]);
			results[i] = 20 + i;
		}
	}
#pragma omp target nowait map(to : results) map(from : sum) depend(in : results[0], results[1])
	sum = results[0] + results[1];
	await_flag(&flags[0]);
	await_flag(&flags[1]);
	__atomic_store_n(&flags[2], 1, __ATOMIC_RELEASE);
#pragma omp taskwait
	EXPECT(sum == 41);
}

CASE(on_femur, an_interop_object_describes_hip)
{
	omp_interop_t object = omp_interop_none;
	int result;

#pragma omp interop init(target, targetsync : object) device(1)
	EXPECT(omp_get_interop_int(object, omp_ipr_fr_id, &result) == omp_ifr_hip && !result);
	EXPECT(omp_get_interop_int(object, omp_ipr_device_num, nullptr) == 1);
	EXPECT(!strcmp(omp_get_interop_str(object, omp_ipr_vendor_name, nullptr), "amd"));
	EXPECT(!strcmp(omp_get_interop_type_desc(object, omp_ipr_targetsync), "hipStream_t"));
	EXPECT(omp_get_interop_ptr(object, omp_ipr_targetsync, nullptr));
	EXPECT(!omp_get_interop_int(object, omp_ipr_targetsync, &result) &&
	       result == omp_irc_type_ptr);
	EXPECT(omp_get_interop_rc_desc(object, omp_irc_type_ptr));
#pragma omp interop use(object)
#pragma omp interop destroy(object)
	EXPECT(object == omp_interop_none);
}

CASE(when_named, where)
{
	int device = -1, teams = 0, threads = 0;

#pragma omp target teams map(from : device, teams, threads)
#pragma omp parallel
	if (!omp_get_team_num() && !omp_get_thread_num()) {
		device = omp_is_initial_device() ? -1 : omp_get_device_num();
		teams = omp_get_num_teams();
		threads = omp_get_num_threads();
	}
	printf("device %d of %d, %d teams of %d\n", device, omp_get_num_devices(), teams, threads);
}

CASE(when_named, where_before_and_after_a_choice)
{
	where();
	omp_set_default_device(1);
	where();
}

static int *destructor_mark;

/* Runs after every exit handler of the program, and so after the device's destructors. */
__attribute__((destructor(101))) static void report_mark()
{
	if (destructor_mark)
		printf("mark %d\n", *destructor_mark);
}

CASE(when_named, destructor)
{
	int *mark = destructor_mark = shared_flags();

#pragma omp target is_device_ptr(mark)
	traced.mark = mark;
}

CASE(when_named, child_exits)
{
	int status;

	clauses_give_the_teams_and_threads();
	if (!fork())
		exit(EXIT_SUCCESS);
	EXPECT(wait(&status) > 0 && status == 0);
}

static int pending_result;

/* The second task can start only after the exit has begun. */
CASE(when_named, pending_at_exit)
{
	atexit([] { printf("result %d\n", pending_result); });
#pragma omp target nowait map(tofrom : pending_result) depend(inout : pending_result)
	pending_result = 6;
#pragma omp target nowait map(tofrom : pending_result) depend(inout : pending_result)
	pending_result *= 7;
}

CASE(when_named, pending_at_exit_of_another_thread)
{
	pthread_t thread;
	auto leave = [](void *) -> void * {
		pending_at_exit();
		exit(EXIT_SUCCESS);
	};

	EXPECT(!pthread_create(&thread, nullptr, leave, nullptr));
	pause();
}

CASE(when_named, loop)
{
	int *sink = shared_flags();

#pragma omp target teams distribute parallel for is_device_ptr(sink)
	for (int i = 0; i < 4096; i++)
		if (!i)
			*sink = 1;
}

#ifdef __AMDGPU__
/* These are the device library's own variables (LLVM, offload/include/Shared/Environment.h). */
#pragma omp declare target
extern "C" __attribute__((address_space(4))) unsigned __omp_rtl_device_environment[1];
extern "C" size_t __omp_rtl_device_memory_pool[2];
#pragma omp end declare target
#endif

CASE(when_named, device_library)
{
	size_t found[2];

#pragma omp target map(from : found)
	{
		found[0] = found[1] = 0;
#ifdef __AMDGPU__
		found[0] = __omp_rtl_device_environment[0];
		found[1] = __omp_rtl_device_memory_pool[1];
#endif
	}
	printf("debug %zu, heap %zu\n", found[0], found[1]);
}

CASE(when_named, fault)
{
	int *wild = reinterpret_cast<int *>(0x12345000);

#pragma omp target is_device_ptr(wild)
	*wild = 1;
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
