#include "memory/managed.h"

#include <sys/mman.h>

#include "device/machine.h"

enum femur_status femur_managed_create(struct femur_allocation *allocation)
{
	hsa_amd_svm_attribute_pair_t access[FEMUR_MAX_DEVICES];
	void *base = mmap(NULL, allocation->size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (base == MAP_FAILED)
		return FEMUR_NO_MEMORY;
	allocation->base = base;
	for (int i = 0; i < femur_machine.device_count; i++)
		access[i] = (hsa_amd_svm_attribute_pair_t){ HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE,
							    femur_machine.agents[i].handle };
	if (!FEMUR_HSA(amd_svm_attributes_set, base, allocation->size, access,
		       femur_machine.device_count))
		return FEMUR_OK;
	femur_managed_destroy(allocation);
	return FEMUR_NO_MEMORY;
}

/* The driver forgets a range when it is unmapped. */
void femur_managed_destroy(const struct femur_allocation *allocation)
{
	munmap(allocation->base, allocation->size);
}
