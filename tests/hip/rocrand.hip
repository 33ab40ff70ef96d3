/* Writes rocRAND's uniform and normal numbers to stdout, having checked their first two moments. */
#include <math.h>

#include <hip/hip_runtime.h>
#include <rocrand/rocrand.h>

#include "../../examples/check.h"

enum {
	COUNT = 100000
};

static bool draw(rocrand_generator generator, float *device, bool normal)
{
	static float numbers[COUNT];
	double sum = 0, squares = 0;

	if (normal ? rocrand_generate_normal(generator, device, COUNT, 0.5f, sqrtf(1 / 12.f))
		   : rocrand_generate_uniform(generator, device, COUNT))
		return false;
	CHECK(hipMemcpy(numbers, device, sizeof(numbers), hipMemcpyDeviceToHost));
	for (int i = 0; i < COUNT; i++) {
		sum += numbers[i];
		squares += numbers[i] * numbers[i];
	}
	return fabs(sum / COUNT - 0.5) < 0.005 && fabs(squares / COUNT - 1 / 3.) < 0.005 &&
	       fwrite(numbers, sizeof(numbers), 1, stdout) == 1;
}

int main()
{
	const rocrand_rng_type types[] = { ROCRAND_RNG_PSEUDO_PHILOX4_32_10,
					   ROCRAND_RNG_PSEUDO_MTGP32, ROCRAND_RNG_QUASI_SOBOL32 };
	float *device;

	CHECK(hipMalloc(&device, COUNT * sizeof(float)));
	for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++) {
		rocrand_generator generator;

		if (rocrand_create_generator(&generator, types[i]) ||
		    !draw(generator, device, false) || !draw(generator, device, true) ||
		    rocrand_destroy_generator(generator)) {
			fprintf(stderr, "generator %d failed\n", types[i]);
			return EXIT_FAILURE;
		}
	}
	return EXIT_SUCCESS;
}
