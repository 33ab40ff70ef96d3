/* The names and formats are those of pci-sysfs.c, drm_sysfs.c and amdgpu_pm.c in Linux. */
#include "pci.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "softgpu/host.h"
#include "tree.h"
#include "vram.h"

enum {
	CLASS_DISPLAY = 0x038000,
	CLASS_BRIDGE = 0x060400,
};

static void add_function(struct tree_entry *device, unsigned int class, unsigned int id)
{
	struct tree_entry *bus = tree_folder(NULL, "sys/bus/pci");

	tree_file(device, "class", "0x%06x\n", class);
	tree_file(device, "vendor", "0x%04x\n", VENDOR_AMD);
	tree_file(device, "device", "0x%04x\n", id);
	tree_file(device, "subsystem_vendor", "0x%04x\n", VENDOR_AMD);
	tree_file(device, "subsystem_device", "0x%04x\n", id);
	tree_file(device, "revision", "0x00\n");
	tree_file(device, "numa_node", "0\n");
	tree_file(device, "max_link_speed", "16.0 GT/s PCIe\n");
	tree_file(device, "max_link_width", "16\n");
	tree_file(device, "current_link_speed", "16.0 GT/s PCIe\n");
	tree_file(device, "current_link_width", "16\n");
	tree_link(device, "subsystem", bus);
	tree_link(tree_folder(bus, "devices"), device->name, device);
}

static void add_drm_node(struct tree_entry *device, const char *kind, unsigned int minor)
{
	struct tree_entry *node = tree_folder(device, "drm/%s%u", kind, minor);
	struct tree_entry *file = tree_folder(NULL, "dev/dri/%s", node->name);
	char number[16];

	snprintf(number, sizeof(number), "%d:%u", DRM_DEVICE_MAJOR, minor);
	tree_file(node, "dev", "%s\n", number);
	tree_file(node, "uevent", "MAJOR=%d\nMINOR=%u\nDEVNAME=dri/%s\nDEVTYPE=drm_minor\n",
		  DRM_DEVICE_MAJOR, minor, node->name);
	tree_link(node, "device", device);
	tree_link(tree_folder(NULL, "sys/class/drm"), node->name, node);
	tree_link(tree_folder(NULL, "sys/dev/char"), number, node);
	file->type = S_IFCHR;
	file->number = makedev(DRM_DEVICE_MAJOR, minor);
}

static u64 used_memory(unsigned int index)
{
	return machine.gpus[index].profile->vram_bytes - vram_available(&machine.gpus[index]);
}

static void add_memory(struct tree_entry *device, const struct gpu *gpu)
{
	struct tree_entry *used = tree_file(device, "mem_info_vram_used", "0\n");

	used->read_number = used_memory;
	used->number = gpu->index;
	tree_file(device, "mem_info_vram_total", "%" PRIu64 "\n", gpu->profile->vram_bytes);
	tree_file(device, "mem_info_vis_vram_total", "%" PRIu64 "\n",
		  gpu->large_bar ? gpu->profile->vram_bytes : 256u << 20);
}

/* A software GPU has no sensors, so the tools show none. They only require the folder. */
void pci_add_files(const struct gpu *gpu)
{
	struct tree_entry *bridge = tree_folder(
		NULL, "sys/devices/pci" PCI_DOMAIN_TEXT ":00/" PCI_DOMAIN_TEXT ":00:%02x.0",
		pci_bus(gpu));
	struct tree_entry *bus =
		tree_folder(bridge, "pci_bus/" PCI_DOMAIN_TEXT ":%02x", pci_bus(gpu));
	struct tree_entry *device = tree_folder(bridge, "%s:00.0", bus->name);
	const unsigned int id = gpu->profile->device_id;

	add_function(bridge, CLASS_BRIDGE, 0);
	tree_link(tree_folder(NULL, "sys/class/pci_bus"), bus->name, bus);
	add_function(device, CLASS_DISPLAY, id);
	tree_link(device, "driver", tree_folder(NULL, "sys/bus/pci/drivers/amdgpu"));
	tree_file(device, "uevent",
		  "DRIVER=amdgpu\nPCI_CLASS=%X\nPCI_ID=%04X:%04X\nPCI_SUBSYS_ID=%04X:%04X\n"
		  "PCI_SLOT_NAME=%s\n",
		  CLASS_DISPLAY, VENDOR_AMD, id, VENDOR_AMD, id, device->name);
	tree_file(device, "product_name", SOFTGPU_PRODUCT_NAME "\n");
	tree_file(device, "unique_id", "%016" PRIx64 "\n", pci_unique_id(gpu));
	tree_file(device, "power_dpm_force_performance_level", "auto\n");
	tree_file(device, "pp_dpm_sclk", "0: %dMhz *\n", ENGINE_MHZ);
	tree_file(device, "pp_dpm_mclk", "0: %dMhz *\n", MEMORY_MHZ);
	tree_file(tree_folder(device, "hwmon/hwmon%u", gpu->index), "name", "amdgpu\n");
	add_memory(device, gpu);
	add_drm_node(device, "card", gpu->index);
	add_drm_node(device, "renderD", RENDER_FIRST_MINOR + gpu->index);
}
