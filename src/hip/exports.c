/*
 * Two things follow here from the table of entry points: finding a function by name, and a stub for
 * each function that is not built, so that no call falls through to AMD's library.
 */
#include <string.h>

#include "hip/entry.h"

#define HIPRTC_ERROR_INTERNAL_ERROR 11
#define FIRST_VERSION_WITH_R0600 600

static FEMUR_COLD void warn_once(atomic_flag *warned, const char *name)
{
	if (!atomic_flag_test_and_set(warned))
		femur_warn("%s is not supported", name);
}

/* A stub ignores its arguments, so one prototype serves for all. */
#define STUB(function, name, result) \
	intptr_t function(void) __asm__("femur_" name); \
	intptr_t function(void) \
	{ \
		static atomic_flag warned = ATOMIC_FLAG_INIT; \
\
		warn_once(&warned, name); \
		return (intptr_t)(result); \
	}
#define DEFINE_yes(function, name)
#define DEFINE_error(function, name) STUB(function, name, hip_report(hipErrorNotSupported, name))
#define DEFINE_rtc(function, name) STUB(function, name, HIPRTC_ERROR_INTERNAL_ERROR)
#define DEFINE_zero(function, name) STUB(function, name, 0)
#define DEFINE_nothing(function, name) STUB(function, name, 0)
#define DEFINE_negative(function, name) STUB(function, name, -1)
#define DEFINE_text(function, name) STUB(function, name, "not supported")

/* The C names have a prefix, so that they do not clash with the real prototypes. */
#define ENTRY(name, status) \
	FEMUR_API intptr_t entry_##name(void) __asm__(#name); \
	DEFINE_##status(stub_##name, #name)
#include ABI_EXPORTS
#undef ENTRY

/*
 * A table of pointers would cost a relocation for each function at every start, and few programs
 * search by name. So the names are one string, and the addresses are cases of a switch.
 */
enum {
#define ENTRY(name, status) INDEX_##name,
#include ABI_EXPORTS
#undef ENTRY
};

static const char names[] =
#define ENTRY(name, status) #name "\0"
#include ABI_EXPORTS
#undef ENTRY
	;

static void *address_at(int index)
{
	switch (index) {
#define ENTRY(name, status) \
	case INDEX_##name: \
		return (void *)entry_##name;
#include ABI_EXPORTS
#undef ENTRY
	default:
		return NULL;
	}
}

static void *find(const char *symbol, const char *suffix)
{
	size_t length = strlen(symbol);
	int index = 0;

	for (const char *name = names; *name; name += strlen(name) + 1, index++) {
		if (!strncmp(name, symbol, length) && !strcmp(name + length, suffix))
			return address_at(index);
	}
	return NULL;
}

static hipError_t get_proc_address(const char *symbol, void **function, int version, uint64_t flags,
				   int *status)
{
	if (!symbol || !*symbol || !function || flags > hipEnablePerThreadDefaultStream)
		return hipErrorInvalidValue;
	*function = flags == hipEnablePerThreadDefaultStream ? find(symbol, "_spt") : NULL;
	if (!*function && version >= FIRST_VERSION_WITH_R0600)
		*function = find(symbol, "R0600");
	if (!*function)
		*function = find(symbol, "");
	/* hipDriverProcAddressQueryResult has the same values. */
	if (status)
		*status =
			*function ? hipDriverEntryPointSuccess : hipDriverEntryPointSymbolNotFound;
	return *function ? hipSuccess : hipErrorInvalidValue;
}

const char *hipApiName(uint32_t id)
{
	static const char by_id[] =
#include ABI_TRACE_NAMES
		;

	for (const char *name = by_id; name < by_id + sizeof(by_id); name += strlen(name) + 1) {
		if (!--id && *name)
			return name;
	}
	return "unknown";
}

hipError_t hipGetProcAddress(const char *symbol, void **function, int version, uint64_t flags,
			     hipDriverProcAddressQueryResult *status)
{
	return REPORT(get_proc_address(symbol, function, version, flags, (int *)status));
}

hipError_t hipGetProcAddress_spt(const char *symbol, void **function, int version, uint64_t flags,
				 hipDriverProcAddressQueryResult *status)
{
	return hipGetProcAddress(symbol, function, version,
				 flags ? flags : hipEnablePerThreadDefaultStream, status);
}

hipError_t hipGetDriverEntryPoint(const char *symbol, void **function, unsigned long long flags,
				  hipDriverEntryPointQueryResult *status)
{
	return REPORT(get_proc_address(symbol, function, ABI_VERSION, flags, (int *)status));
}

hipError_t hipGetDriverEntryPoint_spt(const char *symbol, void **function, unsigned long long flags,
				      hipDriverEntryPointQueryResult *status)
{
	return hipGetDriverEntryPoint(symbol, function,
				      flags ? flags : hipEnablePerThreadDefaultStream, status);
}
