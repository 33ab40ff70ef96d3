/* Cases that need a process to themselves. process.sh checks what they print. */
#include <cassert>
#include <filesystem>
#include <fstream>
#include <iterator>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static thread_local long allocations;

/* If a sanitizer is loaded, the heap is its own. */
#define COUNTED(name, parameters, arguments) \
	extern "C" void *__libc_##name parameters; \
	extern "C" __attribute__((weak)) void *__interceptor_##name parameters; \
	extern "C" __host__ void *name parameters noexcept \
	{ \
		allocations++; \
		return (__interceptor_##name ?: __libc_##name)arguments; \
	}
#ifndef __HIP_DEVICE_COMPILE__
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *old, size_t size), (old, size))
#endif

__global__ void store(int *out, int value)
{
	*out = value;
}

__global__ void insist(int value)
{
	assert(value == 1);
}

static void launch_batch(hipStream_t stream)
{
	for (int i = 0; i < 500; i++)
		store<<<1, 1, 0, stream>>>(nullptr, i);
}

/* Under --no-exec. While the selector is set, any system call of this thread kills the process. */
CASE(when_named, steady_launches_need_no_allocation_and_no_system_call)
{
	static volatile char selector = SYSCALL_DISPATCH_FILTER_ALLOW;
	hipStream_t streams[2] = {};

	if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &selector))
		puts("this kernel cannot trap system calls, so only allocations are checked");
	OK(hipStreamCreateWithFlags(&streams[1], hipStreamNonBlocking));
	for (int round = 0; round < 100; round++) {
		const bool warm = round >= 50;
		const long before = allocations;

		selector = warm ? SYSCALL_DISPATCH_FILTER_BLOCK : SYSCALL_DISPATCH_FILTER_ALLOW;
		launch_batch(streams[round % 2]);
		selector = SYSCALL_DISPATCH_FILTER_ALLOW;
		EXPECT(round ? !warm || allocations == before : allocations > before);
		OK(hipGetLastError());
		OK(hipDeviceSynchronize());
	}
}

CASE(when_named, no_gpu)
{
	int count = 1;
	void *memory;

	GIVES(hipErrorNoDevice, hipGetDeviceCount(&count));
	EXPECT(count == 0);
	GIVES(hipErrorNoDevice, hipMalloc(&memory, 1));
	store<<<1, 1>>>(nullptr, 0);
	GIVES(hipErrorNoDevice, hipGetLastError());
}

CASE(when_named, list_devices)
{
	char address[16];

	for (int device = 0; hipDeviceGetPCIBusId(address, sizeof(address), device) == hipSuccess;
	     device++)
		printf("%s ", address);
	puts("end");
}

CASE(when_named, wild_address)
{
	store<<<1, 1>>>(reinterpret_cast<int *>(0x12345000), 0);
	GIVES(hipErrorIllegalAddress, hipDeviceSynchronize());
	GIVES(hipErrorIllegalAddress, hipStreamQuery(nullptr));
	store<<<1, 1>>>(nullptr, 0);
	GIVES(hipErrorIllegalAddress, hipGetLastError());
}

CASE(when_named, failed_assertion)
{
	insist<<<1, 1>>>(2);
	GIVES(hipErrorAssert, hipDeviceSynchronize());
}

static void store_works()
{
	int *out = shared<int>();

	store<<<1, 1>>>(out, 7);
	OK(hipDeviceSynchronize());
	EXPECT(*out == 7);
}

static void in_child(void (*work)())
{
	int status;

	if (!fork()) {
		work();
		exit(EXIT_SUCCESS);
	}
	EXPECT(wait(&status) > 0 && status == 0);
}

CASE(when_named, forks)
{
	in_child(store_works);
	store_works();
	in_child([] { GIVES(hipErrorNotInitialized, hipDeviceSynchronize()); });
	store_works();
}

/* Registered before HIP starts, so it runs after the runtime's own exit handler. */
CASE(when_named, work_at_exit)
{
	atexit([] {
		store_works();
		OK(hipHostFree(shared<int>()));
		puts("worked at exit");
	});
	store_works();
}

/* The state of each of the runtime's threads, and how often it has been scheduled. */
static std::vector<std::string> runs_of_threads()
{
	std::vector<std::string> lines;

	for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
		std::ifstream comm(task.path() / "comm"), status(task.path() / "status");
		std::string line;

		comm >> line;
		if (line.rfind("femur-", 0) || line == "femur-softgpu")
			continue;
		lines.emplace_back();
		while (getline(status, line)) {
			if (!line.rfind("State", 0) || line.find("ctxt_switches") != line.npos)
				lines.back() += line;
		}
	}
	return lines;
}

/* The assertion starts the thread that serves kernels, and the callback another. */
CASE(when_named, no_thread_wakes_while_the_program_is_idle)
{
	std::vector<std::string> before, after;

	insist<<<1, 1>>>(1);
	OK(hipStreamAddCallback(
		nullptr, [](hipStream_t, hipError_t, void *) {}, nullptr, 0));
	OK(hipDeviceSynchronize());
	/* On a busy machine they may take a while to get to sleep. */
	for (int tries = 0; !tries || before != after; tries++) {
		EXPECT(tries < 20);
		before = runs_of_threads();
		usleep(300000);
		after = runs_of_threads();
	}
	EXPECT(after.size() == 2);
	for (const std::string &thread : after)
		EXPECT(thread.find("sleeping") != thread.npos);
}

CASE(when_named, stub)
{
	GIVES(hipErrorNotSupported, hipDestroyExternalSemaphore(nullptr));
	GIVES(hipErrorNotSupported, hipDestroyExternalSemaphore(nullptr));
	GIVES(hipErrorNotSupported, hipGetLastError());
}

static std::string read_module()
{
	std::ifstream file(getenv("MODULE"), std::ios::binary);

	return { std::istreambuf_iterator<char>(file), {} };
}

CASE(when_named, module_from_a_buffer_that_is_then_overwritten)
{
	std::string image = read_module();
	int *x = shared<int>(2), *y = x + 1, *coefficients;
	struct {
		int *x, *y;
		unsigned int count;
	} arguments = { x, y, 1 };
	size_t size = sizeof(arguments);
	void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
			  &size, HIP_LAUNCH_PARAM_END };
	hipFunction_t function;
	hipModule_t module;

	OK(hipModuleLoadData(&module, image.data()));
	std::fill(image.begin(), image.end(), 0);
	GIVES(hipErrorNotFound, hipModuleGetFunction(&function, module, "coefficients"));
	OK(hipModuleGetFunction(&function, module, "polynomial"));
	OK(hipModuleGetGlobal(reinterpret_cast<void **>(&coefficients), nullptr, module,
			      "coefficients"));
	OK(hipMemsetD32(coefficients, 1, 3));
	*x = 10;
	OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
	OK(hipModuleUnload(module));
	EXPECT(*y == 111);
	GIVES(hipErrorInvalidHandle,
	      hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
}

/* Each piece ends where readable memory does, and is also tried as a file. */
CASE(when_named, truncated_modules)
{
	const std::string image = read_module();
	const char *path = getenv("SCRATCH_FILE");
	const size_t room = (image.size() / 4096 + 1) * 4096;
	char *memory = static_cast<char *>(mmap(nullptr, room + 4096, PROT_READ | PROT_WRITE,
						MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	hipModule_t module;

	EXPECT(!mprotect(memory + room, 4096, PROT_NONE));
	for (size_t size = 0; size + 8 < image.size(); size += size < 200 ? 1 : 37) {
		memcpy(memory + room - size, image.data(), size);
		GIVES(hipErrorInvalidImage, hipModuleLoadData(&module, memory + room - size));
		std::ofstream(path, std::ios::binary).write(image.data(), size);
		GIVES(hipErrorInvalidImage, hipModuleLoad(&module, path));
	}
}

CASE(when_named, foreign_module)
{
	hipModule_t module;

	GIVES(hipErrorNoBinaryForGpu, hipModuleLoad(&module, getenv("MODULE")));
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
