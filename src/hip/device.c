/* Finding, choosing and naming devices. */
#include <stdio.h>
#include <string.h>

#include "hip/entry.h"
#include "hip/properties.h"

#define SHORTEST_BUS_ID_BUFFER 13

hipError_t hipInit(unsigned int flags)
{
	return WITH_GPU(flags ? hipErrorInvalidValue : hipSuccess);
}

hipError_t hipDriverGetVersion(int *version)
{
	return REPORT(STORE_OUT(version, ABI_VERSION));
}

hipError_t hipRuntimeGetVersion(int *version)
{
	return REPORT(STORE_OUT(version, ABI_VERSION));
}

hipError_t hipGetDeviceCount(int *count)
{
	if (!count)
		return REPORT(hipErrorInvalidValue);
	*count = 0;
	return WITH_GPU(STORE_OUT(count, femur_machine.device_count));
}

hipError_t hipGetDevice(int *device)
{
	return WITH_GPU(STORE_OUT(device, hip_thread.device));
}

static hipError_t set_device(int ordinal)
{
	if (!femur_device_at(ordinal))
		return hipErrorInvalidDevice;
	hip_thread.device = ordinal;
	hip_thread.chose_device = true;
	return hipSuccess;
}

hipError_t hipSetDevice(int device)
{
	return WITH_GPU(set_device(device));
}

static hipError_t set_valid_devices(const int *ordinals, int length)
{
	if (!length)
		return hipSuccess;
	if (!ordinals || length < 0 || length > femur_machine.device_count)
		return hipErrorInvalidValue;
	for (int i = 0; i < length; i++) {
		if (!femur_device_at(ordinals[i]))
			return hipErrorInvalidDevice;
	}
	if (!hip_thread.chose_device)
		hip_thread.device = ordinals[0];
	return hipSuccess;
}

hipError_t hipSetValidDevices(int *devices, int length)
{
	return WITH_GPU(set_valid_devices(devices, length));
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal)
{
	return WITH_GPU(!device || femur_device_at(ordinal) ? STORE_OUT(device, ordinal)
							    : hipErrorInvalidDevice);
}

/* Copies the text to the program's buffer, truncating it if need be. */
static hipError_t get_text(char *buffer, int length, const char *text)
{
	if (!buffer || length <= 0)
		return hipErrorInvalidValue;
	snprintf(buffer, length, "%s", text);
	return hipSuccess;
}

hipError_t hipDeviceGetName(char *name, int length, hipDevice_t device)
{
	return WITH_DEVICE(device, get_text(name, length, femur_device_at(device)->info.name));
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device)
{
	return WITH_DEVICE(device, STORE_OUT(uuid, hip_uuid(femur_device_at(device))));
}

static hipError_t get_luid(char *luid, unsigned int *node_mask, const struct femur_device *device)
{
	if (!luid || !node_mask)
		return hipErrorInvalidValue;
	if (!device->info.luid)
		return femur_fail(hipErrorNotSupported, "device %d is no adapter of Windows",
				  device->ordinal);
	memcpy(luid, &device->info.luid, sizeof(device->info.luid));
	return STORE_OUT(node_mask, 1);
}

hipError_t hipDeviceGetLuid(char *luid, unsigned int *node_mask, hipDevice_t device)
{
	return WITH_DEVICE(device, get_luid(luid, node_mask, femur_device_at(device)));
}

hipError_t hipDeviceTotalMem(size_t *size, hipDevice_t device)
{
	return WITH_DEVICE(device, STORE_OUT(size, femur_device_at(device)->info.memory_bytes));
}

static hipError_t get_capability(int *major, int *minor, const struct femur_device *device)
{
	if (!major || !minor)
		return hipErrorInvalidValue;
	*major = device->info.major;
	*minor = device->info.minor;
	return hipSuccess;
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device)
{
	return WITH_DEVICE(device, get_capability(major, minor, femur_device_at(device)));
}

static hipError_t get_bus_id(char *buffer, int length, const struct femur_device *device)
{
	hipError_t error = get_text(buffer, length, device->info.pci_address);

	return length < SHORTEST_BUS_ID_BUFFER ? hipErrorInvalidValue : error;
}

hipError_t hipDeviceGetPCIBusId(char *bus_id, int length, int device)
{
	return WITH_DEVICE(device, get_bus_id(bus_id, length, femur_device_at(device)));
}

/* Parses up to four hexadecimal numbers, and writes the separators between them into `separators`.
 */
static bool split_bus_id(const char *text, unsigned long numbers[4], char separators[4])
{
	text += strspn(text, " \t");
	for (int i = 0; i < 4; i++) {
		size_t digits = strspn(text, "0123456789abcdefABCDEF");

		if (!digits || digits > 8)
			return false;
		numbers[i] = strtoul(text, NULL, 16);
		text += digits;
		if (!text[strspn(text, " \t\r\n")])
			return true;
		if (i < 3)
			separators[i] = *text++;
	}
	return false;
}

static hipError_t find_bus_id(int *ordinal, const char *text)
{
	unsigned long numbers[5] = { 0 }, *address = numbers + 1;
	char separators[4] = "";

	if (!ordinal || !text || !split_bus_id(text, address, separators))
		return hipErrorInvalidValue;
	/* The domain may be left out, and then matches any. So may the function, which is then 0.
	 */
	if (!strcmp(separators, ":."))
		address = numbers;
	else if (strcmp(separators, "::.") != 0 && strcmp(separators, "::") != 0)
		return hipErrorInvalidValue;
	for (int i = 0; i < femur_machine.device_count; i++) {
		const struct femur_device_info *info = &femur_device_at(i)->info;

		if ((address == numbers || address[0] == info->pci_domain) &&
		    address[1] == info->pci_bus && address[2] == info->pci_device &&
		    address[3] == info->pci_function)
			return STORE_OUT(ordinal, i);
	}
	return hipErrorInvalidValue;
}

hipError_t hipDeviceGetByPCIBusId(int *device, const char *bus_id)
{
	return WITH_GPU(find_bus_id(device, bus_id));
}
