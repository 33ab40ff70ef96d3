/*
 * The part of the audit library that says when a program's GPU work bypasses Femur. Every runtime
 * needs a queue from ROCr for that, whereas many libraries ask ROCr only about the machine. So the
 * calls of hsa_queue_create from outside Femur's core pass through here.
 */
#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

#define QUEUE_PARAMETERS \
	uint64_t agent, uint32_t size, uint32_t type, void *callback, void *data, \
		uint32_t private_bytes, uint32_t group_bytes, void *out_queue

static int (*_Atomic create_queue)(QUEUE_PARAMETERS);

static const char *reason_for(const char *library)
{
	static const struct {
		const char *pattern, *reason;
	} reasons[] = {
		{ "libgomp-plugin-gcn*", "Femur serves the shared libgomp of GCC 14 and later" },
		{ "libomptarget*", "Femur serves libomptarget from LLVM 19 to 24" },
		{ "libamdhip64*", "Femur serves only libamdhip64.so.5, .6 and .7" },
		{ "libamdocl*", "Femur has no OpenCL" },
	};

	for (size_t i = 0; i < sizeof(reasons) / sizeof(*reasons); i++) {
		if (!fnmatch(reasons[i].pattern, library, 0))
			return reasons[i].reason;
	}
	return "it is no runtime that Femur takes the place of";
}

/* A tool may wrap the function, and then passes on the calls of Femur's core too. */
static bool may_be_femurs(const Dl_info *caller)
{
	return !strncmp(basename(caller->dli_fname), "libfemur", strlen("libfemur")) ||
	       (caller->dli_sname && !strcmp(caller->dli_sname, "hsa_queue_create"));
}

static int create_queue_and_tell(QUEUE_PARAMETERS)
{
	static atomic_flag told = ATOMIC_FLAG_INIT;
	Dl_info caller;

	if (dladdr(__builtin_return_address(0), &caller) && !may_be_femurs(&caller) &&
	    !atomic_flag_test_and_set(&told))
		dprintf(STDERR_FILENO, "femur: the GPU work of %s does not run on Femur: %s\n",
			basename(caller.dli_fname), reason_for(basename(caller.dli_fname)));
	return create_queue(agent, size, type, callback, data, private_bytes, group_bytes,
			    out_queue);
}

static bool is_named(const struct link_map *object, const char *prefix)
{
	return !strncmp(basename(object->l_name), prefix, strlen(prefix));
}

EXPORT unsigned int la_objopen(struct link_map *object, Lmid_t namespace, uintptr_t *cookie)
{
	(void)namespace, (void)cookie;
	return is_named(object, "libhsa-runtime64") ? LA_FLG_BINDTO
	       : is_named(object, "libfemur")	    ? 0
						    : LA_FLG_BINDFROM;
}

/* For dlsym, the loader calls this if either object has its flag. A cookie is a link map. */
EXPORT uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned int index, uintptr_t *user,
			      uintptr_t *owner, unsigned int *flags, const char *name)
{
	(void)index, (void)flags;
	if (strcmp(name, "hsa_queue_create") != 0 || is_named((void *)*user, "libfemur") ||
	    !is_named((void *)*owner, "libhsa-runtime64"))
		return symbol->st_value;

	/* A process may have two copies of ROCr, and then only the first is watched. */
	int (*const wanted)(QUEUE_PARAMETERS) = (void *)symbol->st_value;
	int (*known)(QUEUE_PARAMETERS) = NULL;

	return atomic_compare_exchange_strong(&create_queue, &known, wanted) || known == wanted
		       ? (uintptr_t)create_queue_and_tell
		       : symbol->st_value;
}
