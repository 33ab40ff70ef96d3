/* Kernels are registered as a compiler's constructors do it. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hip/compiler.h"
#include "scale.h"

typedef char name[16];

static const void *image_of(size_t count)
{
	char path[64];

	snprintf(path, sizeof(path), "bench/scale/kernels-%zu.co", count);

	const int file = open(path, O_RDONLY);
	const void *image = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ,
				 MAP_PRIVATE | MAP_POPULATE, file, 0);

	if (image == MAP_FAILED)
		abort();
	close(file);
	return image;
}

static void *register_binary(const void *image)
{
	return __hipRegisterFatBinary(&(struct hip_fat_binary){ HIP_FAT_BINARY_MAGIC, 1, image });
}

static void launch(const void *stub)
{
	const dim3 one = { 1, 1, 1 };

	CHECK(hipLaunchKernel(stub, one, one, (void *[]){ &stub }, 0, NULL));
}

const void *any_kernel(void)
{
	static const char stub;

	__hipRegisterFunction(register_binary(image_of(100)), &stub, "", "k0");
	launch(&stub);
	CHECK(hipDeviceSynchronize());
	return &stub;
}

/* A kernel's name lends it the address of its stub. */
static void use_kernels(size_t count, size_t per_binary)
{
	void **binaries = array_of(count / per_binary, sizeof(*binaries));
	name *names = array_of(count, sizeof(*names));
	const void *image = image_of(per_binary);

	for (size_t i = 0; i < count; i++)
		snprintf(names[i], sizeof(name), "k%u", (unsigned)(i % per_binary));
	any_kernel();
	step(NULL);
	for (size_t i = 0; i < count; i++) {
		if (i % per_binary == 0)
			binaries[i / per_binary] = register_binary(image);
		__hipRegisterFunction(binaries[i / per_binary], names[i], "", names[i]);
	}
	step("register");
	for (int again = 0; again < 2; again++) {
		for (size_t i = 0; i < count; i++)
			launch(names[i]);
		CHECK(hipDeviceSynchronize());
		step(again ? "launch each again" : "load, and launch each");
	}
	for (size_t i = count / per_binary; i--;)
		__hipUnregisterFatBinary(binaries[i]);
	step("unregister");
}

void kernels_in_one_binary(size_t count)
{
	use_kernels(count, count);
}

void kernels_in_binaries_of_100(size_t count)
{
	use_kernels(count, 100);
}
