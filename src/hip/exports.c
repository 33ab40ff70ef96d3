/*
 * From the table of entry points: a stub for each that is not built, so that no call can fall
 * through into AMD's library, and the look-up by name.
 */
#include <string.h>

#include "hip/entry.h"

#define HIPRTC_ERROR_INTERNAL_ERROR 11
#define FIRST_VERSION_WITH_R0600 600

static FEMUR_COLD void name_once(atomic_flag *named, const char *name)
{
	if (!atomic_flag_test_and_set(named))
		femur_warn("%s is not supported", name);
}

/* A stub ignores its arguments, so one prototype serves for all. */
#define STUB(function, name, answer) \
	intptr_t function(void) \
	{ \
		static atomic_flag named = ATOMIC_FLAG_INIT; \
\
		name_once(&named, name); \
		return (intptr_t)(answer); \
	}
#define DEFINE_yes(function, name)
#define DEFINE_error(function, name) STUB(function, name, hip_report(hipErrorNotSupported, name))
#define DEFINE_rtc(function, name) STUB(function, name, HIPRTC_ERROR_INTERNAL_ERROR)
#define DEFINE_zero(function, name) STUB(function, name, 0)
#define DEFINE_nothing(function, name) STUB(function, name, 0)
#define DEFINE_negative(function, name) STUB(function, name, -1)
#define DEFINE_text(function, name) STUB(function, name, "not supported")

/* The C names have a prefix, to keep clear of the real prototypes. */
#define ENTRY(name, status) \
	FEMUR_API intptr_t entry_##name(void) __asm__(#name); \
	DEFINE_##status(entry_##name, #name)
#include ABI_EXPORTS
#undef ENTRY

/*
 * A table of pointers would need a relocation for each at every start, and few programs ask. So the
 * names are one string, and the addresses are cases of a switch.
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

static hipError_t look_up(const char *symbol, void **function, int version, uint64_t flags,
			  int *status)
{
	if (!symbol || !*symbol || !function || flags > hipEnablePerThreadDefaultStream)
		return hipErrorInvalidValue;
	*function = flags == hipEnablePerThreadDefaultStream ? find(symbol, "_spt") : NULL;
	if (!*function && version >= FIRST_VERSION_WITH_R0600)
		*function = find(symbol, "R0600");
	if (!*function)
		*function = find(symbol, "");
	/* Both kinds of query result have these values. */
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
	return REPORT(look_up(symbol, function, version, flags, (int *)status));
}

hipError_t hipGetDriverEntryPoint(const char *symbol, void **function, unsigned long long flags,
				  hipDriverEntryPointQueryResult *status)
{
	return REPORT(look_up(symbol, function, ABI_VERSION, flags, (int *)status));
}

hipError_t hipGetDriverEntryPoint_spt(const char *symbol, void **function, unsigned long long flags,
				      hipDriverEntryPointQueryResult *status)
{
	return hipGetDriverEntryPoint(symbol, function,
				      flags ? flags : hipEnablePerThreadDefaultStream, status);
}
