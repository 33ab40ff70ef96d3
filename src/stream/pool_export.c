/* Each exported pointer carries all that it takes to map it, so a pool's handle only names a GPU.
 */
#include "stream/pool.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct label {
	char magic[12];
	char pci_address[FEMUR_PCI_ADDRESS_BYTES];
};

static struct label label_of(const struct femur_device *device)
{
	struct label label = { .magic = "femur pool" };

	memcpy(label.pci_address, device->info.pci_address, sizeof(label.pci_address));
	return label;
}

enum femur_status femur_pool_export(const struct femur_pool *pool, int *out_descriptor)
{
	const struct label label = label_of(pool->device);
	int descriptor = memfd_create(label.magic, MFD_CLOEXEC);

	if (descriptor < 0)
		return femur_fail(FEMUR_NO_MEMORY, "no descriptor is left for a pool");
	if (write(descriptor, &label, sizeof(label)) != sizeof(label)) {
		close(descriptor);
		return FEMUR_NO_MEMORY;
	}
	*out_descriptor = descriptor;
	return FEMUR_OK;
}

enum femur_status femur_pool_import(int descriptor, struct femur_pool **out_pool)
{
	struct label label;
	bool read = pread(descriptor, &label, sizeof(label), 0) == sizeof(label);

	for (int i = 0; read && i < femur_machine.device_count; i++) {
		const struct label ours = label_of(femur_device_at(i));

		if (!memcmp(&label, &ours, sizeof(label)))
			return femur_pool_create(femur_device_at(i), SIZE_MAX, false, out_pool);
	}
	return femur_fail(FEMUR_BAD_VALUE, "descriptor %d is no pool of a visible device",
			  descriptor);
}
