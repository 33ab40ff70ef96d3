/* The runtime inside a process that starts, ends and is interrupted in awkward ways. */
#include <atomic>
#include <csignal>
#include <dirent.h>
#include <malloc.h>
#include <sys/time.h>
#include <thread>
#include <unistd.h>

#include "../hip/harness.h"

__global__ void add(int *total, int amount)
{
	atomicAdd(total, amount);
}

__global__ void await(volatile int *gate)
{
	while (!*gate)
		__builtin_amdgcn_s_sleep(1);
}

static void work_on(hipStream_t stream)
{
	int *total, result = 0;

	OK(hipMalloc(&total, sizeof(*total)));
	OK(hipMemsetAsync(total, 0, sizeof(*total), stream));
	add<<<2, 3, 0, stream>>>(total, 7);
	OK(hipMemcpyAsync(&result, total, sizeof(result), hipMemcpyDeviceToHost, stream));
	OK(hipStreamSynchronize(stream));
	OK(hipFree(total));
	EXPECT(result == 42);
}

/* The compiler registers a file's kernels after its constructors have run, so these launch none. */
static struct global {
	char *memory = nullptr;

	global()
	{
		if (!getenv("GLOBAL"))
			return;
		OK(hipMalloc(&memory, 100));
		OK(hipMemset(memory, 5, 100));
	}
	~global()
	{
		char last = 0;

		if (!memory)
			return;
		OK(hipMemcpy(&last, memory + 99, 1, hipMemcpyDeviceToHost));
		OK(hipFree(memory));
		printf("the destructor read %d\n", last);
	}
} global;

CASE(when_named, plain_work)
{
	work_on(nullptr);
}

static size_t entries_of(const char *path)
{
	DIR *folder = opendir(path);
	size_t count = 0;

	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

CASE(on_femur, threads_that_end_leave_nothing_behind)
{
	const auto run = [](int count) {
		while (count--)
			std::thread(work_on, hipStreamPerThread).join();
	};

	run(100);

	const size_t files = entries_of("/proc/self/fd"), heap = mallinfo2().uordblks;

	run(500);
	EXPECT(entries_of("/proc/self/fd") == files);
	/* Less than the smallest block of malloc's for each thread. */
	EXPECT(mallinfo2().uordblks < heap + 500 * 32);
}

static std::atomic<int> alarms;
static int *alarm_gate;

CASE(on_femur, a_signal_does_not_end_a_wait)
{
	struct sigaction action = {};
	itimerval often = { { 0, 1000 }, { 0, 1000 } }, never = {};
	hipEvent_t event;

	alarm_gate = shared<int>();
	action.sa_handler = [](int) { *alarm_gate = ++alarms >= 30; };
	EXPECT(!sigaction(SIGALRM, &action, nullptr));
	OK(hipEventCreateWithFlags(&event, hipEventBlockingSync));
	for (bool asleep : { false, true }) {
		*alarm_gate = alarms = 0;
		await<<<1, 1>>>(alarm_gate);
		OK(hipEventRecord(event));
		EXPECT(!setitimer(ITIMER_REAL, &often, nullptr));
		OK(asleep ? hipEventSynchronize(event) : hipDeviceSynchronize());
		EXPECT(alarms >= 30);
		work_on(nullptr);
		EXPECT(!setitimer(ITIMER_REAL, &never, nullptr));
	}
}

CASE(on_femur, a_reset_waits_for_its_device_and_spares_another)
{
	std::atomic<bool> done(false);
	std::thread neighbour([&] {
		OK(hipSetDevice(1));
		do
			work_on(hipStreamPerThread);
		while (!done);
	});

	for (int round = 0; round < 20; round++) {
		hipStream_t stream;
		int *total;

		OK(hipMalloc(&total, sizeof(*total)));
		OK(hipStreamCreate(&stream));
		for (int i = 0; i < 50; i++)
			add<<<1, 64, 0, stream>>>(total, 1);
		OK(hipDeviceReset());
		EXPECT(hipStreamQuery(stream) && hipFree(total));
		work_on(hipStreamPerThread);
	}
	done = true;
	neighbour.join();
}

CASE(when_named, exit_while_a_kernel_runs_without_end)
{
	await<<<1, 1>>>(shared<int>());
	OK(hipStreamAddCallback(
		nullptr, [](hipStream_t, hipError_t, void *) { abort(); }, nullptr, 0));
	exit(33);
}

CASE(when_named, exit_from_one_thread_while_others_work)
{
	static std::atomic<int> rounds;

	for (int i = 0; i < 3; i++) {
		std::thread([] {
			for (;; rounds++)
				work_on(hipStreamPerThread);
		}).detach();
	}
	std::thread([] {
		while (rounds < 30)
			usleep(1000);
		exit(33);
	}).detach();
	pause();
}

CASE(when_named, exit_from_a_host_function)
{
	OK(hipStreamAddCallback(
		nullptr, [](hipStream_t, hipError_t, void *) { exit(33); }, nullptr, 0));
	OK(hipDeviceSynchronize());
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
