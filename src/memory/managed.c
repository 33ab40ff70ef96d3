#include "memory/managed.h"

#include <sys/mman.h>

#include "device/machine.h"

#define HUGE_PAGE_BYTES MIB(2)

char *femur_managed_map_pages(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return NULL;
	/* ROCr gives this advice for its own managed memory too. */
	if (size >= HUGE_PAGE_BYTES)
		madvise(pages, size, MADV_HUGEPAGE);
	return pages;
}

static enum femur_status open_to_gpus(char *pages, size_t size)
{
	hsa_amd_svm_attribute_pair_t access[FEMUR_MAX_DEVICES];

	for (int i = 0; i < femur_machine.device_count; i++)
		access[i] = (hsa_amd_svm_attribute_pair_t){ HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE,
							    femur_machine.agents[i].handle };
	return FEMUR_HSA(amd_svm_attributes_set, pages, size, access, femur_machine.device_count);
}

enum femur_status femur_managed_adopt(char *pages, size_t size,
				      struct femur_allocation **out_allocation)
{
	struct femur_allocation *allocation = malloc(sizeof(*allocation));

	if (!allocation)
		return FEMUR_NO_MEMORY;
	*allocation = (struct femur_allocation){ .base = pages,
						 .size = size,
						 .device = femur_device_at(0),
						 .kind = FEMUR_MEMORY_MANAGED,
						 .owner = FEMUR_OWNER_RUNTIME,
						 .mapped = UINT64_MAX };

	const enum femur_status status = open_to_gpus(pages, size) ?: femur_map_insert(allocation);

	if (status)
		free(allocation);
	else
		*out_allocation = allocation;
	return status;
}

enum femur_status femur_managed_create(struct femur_allocation *allocation)
{
	allocation->base = femur_managed_map_pages(allocation->size);
	if (!allocation->base)
		return FEMUR_NO_MEMORY;
	if (!open_to_gpus(allocation->base, allocation->size))
		return FEMUR_OK;
	femur_managed_destroy(allocation);
	return FEMUR_NO_MEMORY;
}

/* The driver forgets a range when it is unmapped. */
void femur_managed_destroy(const struct femur_allocation *allocation)
{
	munmap(allocation->base, allocation->size);
}

static bool has_svm(void)
{
	return femur_machine.devices[0].info.svm;
}

hsa_agent_t femur_agent_at(int place)
{
	return place == FEMUR_LOCATION_HOST ? femur_machine.devices[0].host->agent
					    : femur_machine.agents[place];
}

static int place_of(uint64_t agent)
{
	for (int i = 0; i < femur_machine.device_count; i++) {
		if (agent == femur_machine.agents[i].handle)
			return i;
	}
	for (int i = 0; i < femur_machine.host_count; i++) {
		if (agent == femur_machine.hosts[i].agent.handle)
			return FEMUR_LOCATION_HOST;
	}
	return FEMUR_LOCATION_NONE;
}

static hsa_amd_svm_attribute_pair_t attribute_for(enum femur_advice advice, bool holds, int place)
{
	typedef hsa_amd_svm_attribute_pair_t pair;

	switch (advice) {
	case FEMUR_READ_MOSTLY:
		return (pair){ HSA_AMD_SVM_ATTRIB_READ_MOSTLY, holds };
	case FEMUR_PREFERRED_LOCATION:
		return (pair){ HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION,
			       holds ? femur_agent_at(place).handle : 0 };
	case FEMUR_ACCESSED_IN_PLACE:
		return (pair){ holds ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE
				     : HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE,
			       femur_agent_at(place).handle };
	default:
		return (pair){ HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG,
			       holds ? HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED
				     : HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED };
	}
}

/* Without SVM nothing moves, so there is nothing to advise. */
enum femur_status femur_range_advise(const void *start, size_t size, enum femur_advice advice,
				     bool holds, int place)
{
	hsa_amd_svm_attribute_pair_t attribute = attribute_for(advice, holds, place);

	return has_svm() && FEMUR_HSA(amd_svm_attributes_set, (void *)start, size, &attribute, 1)
		       ? FEMUR_BAD_VALUE
		       : FEMUR_OK;
}

enum femur_status femur_range_describe(const void *start, size_t size,
				       struct femur_range_attributes *out_facts)
{
	enum {
		READ_MOSTLY,
		GRAIN,
		PREFERRED,
		PREFETCHED,
		ACCESS
	};
	hsa_amd_svm_attribute_pair_t asked[ACCESS + FEMUR_MAX_DEVICES] = {
		[READ_MOSTLY] = { HSA_AMD_SVM_ATTRIB_READ_MOSTLY },
		[GRAIN] = { HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG },
		[PREFERRED] = { HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION },
		[PREFETCHED] = { HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION },
	};
	size_t count = ACCESS;

	for (int i = 0; i < femur_machine.device_count; i++)
		asked[count++] = (hsa_amd_svm_attribute_pair_t){ HSA_AMD_SVM_ATTRIB_ACCESS_QUERY,
								 femur_machine.agents[i].handle };
	/* ROCr asserts that the driver can tell of a prefetch, so the range is tried first. */
	if (!has_svm() || FEMUR_HSA(amd_svm_attributes_get, (void *)start, size, asked, 1) ||
	    FEMUR_HSA(amd_svm_attributes_get, (void *)start, size, asked, count))
		return femur_fail(FEMUR_BAD_VALUE, "the driver does not manage %zu bytes at %p",
				  size, start);
	*out_facts = (struct femur_range_attributes){
		.read_mostly = asked[READ_MOSTLY].value,
		.fine_grained = asked[GRAIN].value == HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED,
		.coarse_grained = asked[GRAIN].value == HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED,
		.preferred = place_of(asked[PREFERRED].value),
		.prefetched = place_of(asked[PREFETCHED].value),
	};
	for (size_t i = ACCESS; i < count; i++) {
		if (asked[i].attribute == HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE)
			out_facts->in_place |= UINT64_C(1) << (i - ACCESS);
	}
	return FEMUR_OK;
}
