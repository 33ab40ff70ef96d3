/*
 * Each exported pointer carries all that it takes to map it, so a pool's descriptor only says which
 * GPU it is on and which have access. The other process may number GPUs differently.
 */
#include "mempool/pool.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAGIC "femur pool"

struct label {
	char magic[16];
	uint64_t owner, readers, writers; /* An index into `gpus`, and two masks of such. */
	char gpus[FEMUR_MAX_DEVICES][FEMUR_PCI_ADDRESS_BYTES];
};

enum femur_status femur_pool_export(const struct femur_pool *pool, int *out_descriptor)
{
	struct label label = { .magic = MAGIC,
			       .owner = pool->device->ordinal,
			       .readers = pool->readers,
			       .writers = pool->writers };
	int descriptor = memfd_create(MAGIC, MFD_CLOEXEC);

	if (descriptor < 0)
		return femur_fail(FEMUR_NO_MEMORY, "no descriptor is left for a pool");
	for (int i = 0; i < femur_machine.device_count; i++)
		memcpy(label.gpus[i], femur_machine.devices[i].info.pci_address,
		       FEMUR_PCI_ADDRESS_BYTES);
	if (write(descriptor, &label, sizeof(label)) != sizeof(label)) {
		close(descriptor);
		return FEMUR_NO_MEMORY;
	}
	*out_descriptor = descriptor;
	return FEMUR_OK;
}

/* NULL if this process does not see that GPU. */
static struct femur_device *device_of(const struct label *label, uint64_t index)
{
	for (int i = 0; index < FEMUR_MAX_DEVICES && i < femur_machine.device_count; i++) {
		if (!strncmp(label->gpus[index], femur_machine.devices[i].info.pci_address,
			     FEMUR_PCI_ADDRESS_BYTES))
			return femur_device_at(i);
	}
	return NULL;
}

enum femur_status femur_pool_import(int descriptor, struct femur_pool **out_pool)
{
	struct label label;

	if (pread(descriptor, &label, sizeof(label), 0) != sizeof(label) ||
	    strncmp(label.magic, MAGIC, sizeof(label.magic)) != 0 ||
	    !device_of(&label, label.owner))
		return femur_fail(FEMUR_BAD_VALUE, "descriptor %d is no pool of a visible device",
				  descriptor);

	enum femur_status status =
		femur_pool_create(device_of(&label, label.owner), SIZE_MAX, false, false, out_pool);

	for (unsigned i = 0; i < FEMUR_MAX_DEVICES && !status; i++) {
		if (label.readers >> i & 1 && device_of(&label, i))
			status = femur_pool_set_access(*out_pool, device_of(&label, i), true,
						       label.writers >> i & 1);
	}
	return status;
}
