/* "opencl FOLDER" times the kernels of FOLDER/kernels.h on the first OpenCL device. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <unistd.h>

#include "problems.h"

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void check(cl_int status)
{
	if (status == CL_SUCCESS)
		return;
	fprintf(stderr, "OpenCL gives the error %d\n", status);
	exit(1);
}

static void start(void)
{
	const char *source = "#include \"kernels.h\"";
	cl_platform_id platform;
	cl_device_id device;

	check(clGetPlatformIDs(1, &platform, NULL));
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = clCreateCommandQueue(context, device, 0, NULL);
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	check(clBuildProgram(program, 1, &device, "-I.", NULL, NULL));
}

static cl_mem give(cl_kernel kernel, int index, void *data, size_t bytes)
{
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, NULL);

	check(clSetKernelArg(kernel, index, sizeof(buffer), &buffer));
	return buffer;
}

static void launch(cl_kernel kernel, size_t x, size_t y)
{
	check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){ x, y },
				     (size_t[]){ y > 1 ? TILE : GROUP, y > 1 ? TILE : 1 }, 0, NULL,
				     NULL));
	check(clFinish(queue));
}

#define MEASURE_PROBLEM(name, function, type, size, inputs, results, x, y) \
	if (wanted(name)) { \
		cl_kernel kernel = clCreateKernel(program, #function, NULL); \
		type *data = calloc((inputs) + (results), sizeof(type)); \
		cl_mem buffers[3] = { give(kernel, 0, data, (results) * sizeof(type)) }; \
\
		for (int i = 0; i < 2; i++) { \
			FILL(type, data, inputs, i) \
			buffers[1 + i] = give(kernel, 1 + i, data, (inputs) * sizeof(type)); \
		} \
		check(clSetKernelArg(kernel, 3, sizeof(int), &(int){ size })); \
		ROW(name, launch(kernel, x, y), \
		    check(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, \
					      (results) * sizeof(type), data, 0, NULL, NULL)), \
		    data, results, 0); \
		for (int i = 0; i < 3; i++) \
			check(clReleaseMemObject(buffers[i])); \
		free(data); \
	}

int main(int argc, char **argv)
{
	if (argc != 2 || chdir(argv[1]))
		return 2;
	start();
	PROBLEMS(MEASURE_PROBLEM)
	return 0;
}
