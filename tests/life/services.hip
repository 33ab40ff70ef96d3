/* A kernel that needs the host's services. */
#include <hip/hip_runtime.h>

extern "C" __global__ void serve(int *total)
{
	*total += printf("%s", "") >= 0;
}
