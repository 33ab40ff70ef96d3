/*
 * Compiles a kernel with AMD's hiprtc, and runs it. The code is kept in the file that SCRATCH_FILE
 * names, so that one runtime can compile it and another run it.
 */
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include "../harness.h"

/* This takes the results of both HIP and hiprtc. */
#define OK(call) EQUAL(call, 0)

/* By the Itanium C++ ABI. */
#define LOWERED "_Z6tripleIiEvPT_"

static char code[1 << 20];

/* With no target given, the compiler asks the runtime for the current device's. */
static hiprtcProgram compile(const char *option)
{
	static const char source[] = "#warning as expected\n"
				     "template <class T> __global__ void triple(T *x) { *x *= 3; }";
	hiprtcProgram program;
	const char *name;
	size_t size;

	OK(hiprtcCreateProgram(&program, source, "triple.hip", 0, NULL, NULL));
	OK(hiprtcAddNameExpression(program, "triple<int>"));
	OK(hiprtcCompileProgram(program, 1, &option));
	OK(hiprtcGetLoweredName(program, "triple<int>", &name));
	EXPECT(!strcmp(name, LOWERED));
	OK(hiprtcGetProgramLogSize(program, &size));
	EXPECT(size < sizeof(code));
	OK(hiprtcGetProgramLog(program, code));
	EXPECT(memmem(code, size, "as expected", strlen("as expected")) != NULL);
	return program;
}

static size_t make_code(void)
{
	hiprtcProgram program = compile("-O2");
	size_t size;

	OK(hiprtcGetCodeSize(program, &size));
	EXPECT(size < sizeof(code));
	OK(hiprtcGetCode(program, code));
	OK(hiprtcDestroyProgram(&program));
	return size;
}

static void run(const char *path, const void *image)
{
	hipFunction_t triple;
	hipModule_t module;
	int *value;

	OK(hipHostMalloc((void **)&value, sizeof(*value), 0));
	*value = 14;
	OK(path ? hipModuleLoad(&module, path) : hipModuleLoadData(&module, image));
	OK(hipModuleGetFunction(&triple, module, LOWERED));
	OK(hipModuleLaunchKernel(triple, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){ &value }, NULL));
	OK(hipDeviceSynchronize());
	EXPECT(*value == 42);
}

static void save(const char *path, size_t size)
{
	FILE *file = fopen(path, "w");

	EXPECT(file && fwrite(code, 1, size, file) == size && !fclose(file));
}

static const char *scratch_file(void)
{
	const char *path = getenv("SCRATCH_FILE");

	EXPECT(path);
	return path;
}

static void check_compiler_version(void)
{
	int major = 0, minor;

	puts(hiprtcGetErrorString(HIPRTC_ERROR_COMPILATION));
	OK(hiprtcVersion(&major, &minor));
	EXPECT(major > 0);
}

CASE(when_named, compile_and_run)
{
	check_compiler_version();
	save(scratch_file(), make_code());
	run(NULL, code);
}

CASE(when_named, run_saved_code)
{
	run(scratch_file(), NULL);
}

#ifdef HIPRTC_JIT_INPUT_LLVM_BITCODE
/* One input comes from memory and one from the file, for each linker. */
CASE(when_named, link_and_run)
{
	check_compiler_version();

	const char *path = scratch_file();
	const hipJitInputType type = HIPRTC_JIT_INPUT_LLVM_BITCODE;
	hiprtcProgram program = compile("-fgpu-rdc");
	size_t size, image_size;
	void *image;

	OK(hiprtcGetBitcodeSize(program, &size));
	EXPECT(size < sizeof(code));
	OK(hiprtcGetBitcode(program, code));
	save(path, size);
	for (int from_file = 0; from_file < 2; from_file++) {
		hiprtcLinkState older;
		hipLinkState_t newer;

		OK(hiprtcLinkCreate(0, NULL, NULL, &older));
		OK(from_file ? hiprtcLinkAddFile(older, type, path, 0, NULL, NULL)
			     : hiprtcLinkAddData(older, type, code, size, "part", 0, NULL, NULL));
		OK(hiprtcLinkComplete(older, &image, &image_size));
		run(NULL, image);
		OK(hiprtcLinkDestroy(older));

		OK(hipLinkCreate(0, NULL, NULL, &newer));
		OK(from_file ? hipLinkAddFile(newer, type, path, 0, NULL, NULL)
			     : hipLinkAddData(newer, type, code, size, "part", 0, NULL, NULL));
		OK(hipLinkComplete(newer, &image, &image_size));
		run(NULL, image);
		OK(hipLinkDestroy(newer));
	}
}
#endif

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
