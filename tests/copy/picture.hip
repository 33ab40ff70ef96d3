/* The module that arrays.c loads. */
#include <hip/hip_runtime.h>

texture<unsigned, hipTextureType2D, hipReadModeElementType> picture;

extern "C" __global__ void sample(unsigned *result, float x, float y)
{
	*result = tex2D(picture, x, y);
}
