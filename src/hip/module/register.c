/* The calls that the compiler puts into a program's constructors. They do not start the runtime. */
#include "hip/compiler.h"
#include "runtime/registry.h"

void *__hipRegisterFatBinary(const struct hip_fat_binary *wrapper)
{
	const bool in_kpack = wrapper->magic == HIP_KPACK_MAGIC;

	if ((wrapper->magic != HIP_FAT_BINARY_MAGIC && !in_kpack) || wrapper->version != 1) {
		femur_warn("a fat binary has magic %#x and version %u, which Femur does not know",
			   wrapper->magic, wrapper->version);
		return NULL;
	}
	return femur_binary_register(wrapper->image, in_kpack ? &wrapper->kpack_index : NULL);
}

void __hipUnregisterFatBinary(void *binary)
{
	if (binary)
		femur_binary_unregister(binary);
}

static void add(void *binary, const void *address, const char *name, bool is_kernel)
{
	if (binary && femur_binary_add(binary, address, name, is_kernel))
		femur_warn("no memory to register %s", name);
}

void __hipRegisterFunction(void *binary, const void *stub, const char *host_name, const char *name)
{
	(void)host_name;
	add(binary, stub, name, true);
}

void __hipRegisterVar(void *binary, const void *shadow, const char *host_name, const char *name)
{
	(void)host_name;
	add(binary, shadow, name, false);
}

void __hipRegisterManagedVar(void *binary, void **pointer, void *initial_value, const char *name,
			     size_t size)
{
	if (!binary)
		*pointer = initial_value;
	else if (femur_binary_add_managed(binary, pointer, initial_value, name, size))
		femur_warn("cannot make managed memory for %s", name);
}
