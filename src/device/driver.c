/*
 * The files are those of kfd_topology.c in Linux, and the rules by which a GPU counts are those of
 * topology.c and fmm.c in ROCr's libhsakmt.
 */
#include "device/driver.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define KFD_FILE "/dev/kfd"
#define WSL_FILE "/dev/dxg"
#define MODULE_FOLDER "/sys/module/amdgpu"
#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology/nodes"
#define PCI_DEVICES "/sys/bus/pci/devices"

#define PASS_DEVICES "start the container with --device /dev/kfd --device /dev/dri"
#define ASK_FOR_GPU "ask the job's scheduler for a GPU, as with srun --gpus=1, or " PASS_DEVICES
#define READ_LOG "see what \"sudo dmesg\" says of amdgpu and kfd; missing firmware is common"

/* This is HSA_CAP_SVMAPI_SUPPORTED. */
#define CAPABILITY_SVM (1u << 27)

enum {
	PCI_VENDOR_AMD_GPU = 0x1002,
	PCI_CLASS_DISPLAY = 0x03,
	PCI_CLASS_ACCELERATOR = 0x12,
};

struct node {
	/* A device cgroup lets a process open the files of a GPU's node, but not read them. */
	bool hidden;
	unsigned render_minor, target_version, capability;
};

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

/* Returns false if there is no such node. */
static bool read_node(int number, struct node *out)
{
	char line[128];

	snprintf(line, sizeof(line), TOPOLOGY "/%d/properties", number);

	FILE *properties = fopen(line, "re");

	if (!properties)
		return false;
	*out = (struct node){ 0 };
	while (fgets(line, sizeof(line), properties)) {
		sscanf(line, "drm_render_minor %u", &out->render_minor);
		sscanf(line, "capability %u", &out->capability);
		sscanf(line, "gfx_target_version %u", &out->target_version);
	}
	out->hidden = ferror(properties);
	fclose(properties);
	return true;
}

static bool is_gpu(const struct node *node)
{
	return node->hidden || (int)node->render_minor > 0;
}

int femur_driver_count_gpus(void)
{
	struct node node;
	int count = 0;

	for (int number = 0; read_node(number, &node); number++)
		count += is_gpu(&node);
	return count;
}

bool femur_driver_has_svm(void)
{
	const char *enabled = getenv("HSA_USE_SVM");
	struct node node;
	bool any = false;

	for (int number = 0; read_node(number, &node); number++) {
		if (node.hidden || !is_gpu(&node))
			continue;
		if (!(node.capability & CAPABILITY_SVM))
			return false;
		any = true;
	}
	return any && !(enabled && !strcmp(enabled, "0"));
}

static unsigned long read_pci_number(const char *device, const char *name)
{
	char path[sizeof(PCI_DEVICES) + 2 * sizeof(struct dirent)], text[16] = "";

	snprintf(path, sizeof(path), PCI_DEVICES "/%s/%s", device, name);

	const int file = open(path, O_RDONLY | O_CLOEXEC);
	const bool known = file >= 0 && read(file, text, sizeof(text) - 1) > 0;

	if (file >= 0)
		close(file);
	return known ? strtoul(text, NULL, 16) : 0;
}

static bool has_pci_gpu(void)
{
	DIR *devices = opendir(PCI_DEVICES);
	bool found = false;

	if (!devices)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(devices));) {
		if (read_pci_number(entry->d_name, "vendor") != PCI_VENDOR_AMD_GPU)
			continue;

		const unsigned long class = read_pci_number(entry->d_name, "class") >> 16;

		found = class == PCI_CLASS_DISPLAY || class == PCI_CLASS_ACCELERATOR;
	}
	closedir(devices);
	return found;
}

bool femur_driver_is_wsl(void)
{
	return exists(WSL_FILE);
}

/*
 * A cluster's login nodes often load the driver without having a GPU. The driver alone is therefore
 * a sign only where its topology is out of sight.
 */
bool femur_driver_sees_gpu(void)
{
	return femur_driver_count_gpus() || femur_driver_is_wsl() || has_pci_gpu() ||
	       (!exists(TOPOLOGY) && (exists(KFD_FILE) || exists(MODULE_FOLDER)));
}

/* Returns 0 or an errno value. */
static int try_to_open(const char *path)
{
	const int file = open(path, O_RDWR | O_CLOEXEC);

	return file < 0 ? errno : (close(file), 0);
}

#define SAY(text, ...) snprintf(text, sizeof(text), __VA_ARGS__)

static void explain(struct femur_driver *driver, const char *cause, const char *cure)
{
	SAY(driver->cause, "%s", cause);
	SAY(driver->cure, "%s", cure);
}

static void advise_on_permission(struct femur_driver *driver, const struct stat *file)
{
	const mode_t needed = S_IRGRP | S_IWGRP;
	struct group storage, *group = NULL;
	char names[4096];

	getgrgid_r(file->st_gid, &storage, names, sizeof(names), &group);
	if ((file->st_mode & needed) != needed || !file->st_gid)
		SAY(driver->cure,
		    "have udev give it to the group render with mode 0660, and join that group");
	else if (group_member(file->st_gid) || file->st_gid == getegid())
		SAY(driver->cure,
		    "you are in its group, so allow it in the SELinux or AppArmor policy");
	else if (group)
		SAY(driver->cure,
		    "run \"sudo usermod -aG %.32s $USER\" and log in again; for a container, add "
		    "--group-add %u",
		    group->gr_name, file->st_gid);
	else
		SAY(driver->cure, "join the group %u; for a container, add --group-add %u",
		    file->st_gid, file->st_gid);
}

/* A file's mode makes open fail with EACCES, and a device cgroup with EPERM. */
static void explain_file(struct femur_driver *driver, const char *path, int error)
{
	struct stat file;

	SAY(driver->cause, "%s cannot be opened: %s", path,
	    error == EPERM ? "a device cgroup forbids it" : strerror(error));
	driver->forbidden = error == EACCES || error == EPERM;
	if (error == EACCES && !stat(path, &file))
		advise_on_permission(driver, &file);
	else
		SAY(driver->cure, "%s",
		    error == EPERM			 ? ASK_FOR_GPU
		    : error == ENOENT || error == EACCES ? PASS_DEVICES
							 : READ_LOG);
}

static void explain_closed_driver(struct femur_driver *driver, int error)
{
	driver->wsl = femur_driver_is_wsl();
	if (driver->wsl && (error = try_to_open(WSL_FILE)))
		explain_file(driver, WSL_FILE, error);
	else if (driver->wsl)
		explain(driver, "this is WSL2, and ROCr finds no AMD GPU behind " WSL_FILE,
			"install AMD's Windows driver, ROCr 7.2 or later, and librocdxg");
	else if (error != ENOENT)
		explain_file(driver, KFD_FILE, error);
	else if (driver->gpu_count || exists(MODULE_FOLDER))
		explain(driver, "the driver amdgpu is loaded, but there is no " KFD_FILE,
			PASS_DEVICES);
	else
		explain(driver, "there is no " KFD_FILE ", since the driver amdgpu is not loaded",
			"run \"sudo modprobe amdgpu\"");
}

static void add_usable_gpu(struct femur_driver *driver, unsigned version)
{
	if (driver->usable_count == FEMUR_MAX_DRIVER_GPUS)
		return;
	if (version)
		SAY(driver->architectures[driver->usable_count], "gfx%u%x%x", version / 10000 % 100,
		    version / 100 % 100, version % 100);
	driver->usable_count++;
}

/* ROCr leaves out a GPU whose file is absent or in a cgroup, and gives up at any other error. */
static void open_gpus(struct femur_driver *driver)
{
	struct node node;
	char path[32];

	for (int number = 0; read_node(number, &node); number++) {
		if (node.hidden) {
			explain(driver, "a device cgroup forbids the GPU", ASK_FOR_GPU);
			driver->forbidden = true;
		}
		if (node.hidden || !is_gpu(&node))
			continue;
		SAY(path, "/dev/dri/renderD%u", node.render_minor);

		const int error = try_to_open(path);

		if (error)
			explain_file(driver, path, error);
		else
			add_usable_gpu(driver, node.target_version);
		if (error && error != ENOENT && error != EPERM) {
			driver->usable_count = 0;
			return;
		}
	}
}

void femur_driver_survey(struct femur_driver *out)
{
	*out = (struct femur_driver){ .gpu_count = femur_driver_count_gpus() };
	if (!femur_driver_sees_gpu())
		return explain(out, "this machine has no AMD GPU", "use a machine that has one");

	const int error = try_to_open(KFD_FILE);

	if (error)
		explain_closed_driver(out, error);
	else if (!out->gpu_count)
		explain(out, "the driver amdgpu has not set up any GPU", READ_LOG);
	else
		open_gpus(out);
}
