/* What devices can do with each other's memory. */
#include <string.h>

#include "hip/entry.h"
#include "memory/memory.h"
#include "memory/share.h"

static bool is_pair(int ordinal, int peer)
{
	return ordinal != peer && femur_device_at(ordinal) && femur_device_at(peer);
}

static struct femur_link link_of(int ordinal, int peer)
{
	return femur_device_link(femur_device_at(ordinal), femur_device_at(peer));
}

static bool can_access(int ordinal, int peer)
{
	return is_pair(ordinal, peer) && link_of(ordinal, peer).accessible;
}

hipError_t hipDeviceCanAccessPeer(int *answer, int device, int peer)
{
	return WITH_GPU(!answer || (femur_device_at(device) && femur_device_at(peer))
				? STORE_OUT(answer, can_access(device, peer))
				: hipErrorInvalidDevice);
}

static hipError_t set_access(int peer, bool enabled, hipError_t if_unchanged)
{
	if (!can_access(hip_thread.device, peer))
		return hipErrorInvalidDevice;
	return hip_translate_as(
		femur_memory_set_peer_access(hip_device(), femur_device_at(peer), enabled),
		FEMUR_BAD_VALUE, if_unchanged);
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned int flags)
{
	return WITH_GPU(flags ? hipErrorInvalidValue
			      : set_access(peer, true, hipErrorPeerAccessAlreadyEnabled));
}

hipError_t hipDeviceDisablePeerAccess(int peer)
{
	return WITH_GPU(set_access(peer, false, hipErrorPeerAccessNotEnabled));
}

static hipError_t get_attribute(int *value, hipDeviceP2PAttr attribute, int ordinal, int peer)
{
	if (!value)
		return hipErrorInvalidValue;
	if (!is_pair(ordinal, peer))
		return hipErrorInvalidDevice;

	struct femur_link link = link_of(ordinal, peer);

	switch (attribute) {
	case hipDevP2PAttrPerformanceRank:
		return STORE_OUT(value, link.type);
	case hipDevP2PAttrAccessSupported:
		return STORE_OUT(value, link.accessible);
	case hipDevP2PAttrNativeAtomicSupported:
		return STORE_OUT(value, link.atomics);
	case hipDevP2PAttrHipArrayAccessSupported:
		return STORE_OUT(value, link.accessible &&
						!strcmp(femur_machine.devices[ordinal].info.target,
							femur_machine.devices[peer].info.target));
	}
	return hipErrorInvalidValue;
}

hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute, int src_device,
				    int dst_device)
{
	return WITH_GPU(get_attribute(value, attribute, src_device, dst_device));
}

static hipError_t get_link(int ordinal, int peer, uint32_t *type, uint32_t *hops)
{
	if (!type || !hops || ordinal == peer || ordinal < 0 || peer < 0)
		return hipErrorInvalidValue;
	if (!is_pair(ordinal, peer))
		return hipErrorInvalidDevice;

	struct femur_link link = link_of(ordinal, peer);

	*type = link.type;
	*hops = link.hops;
	return hipSuccess;
}

hipError_t hipExtGetLinkTypeAndHopCount(int device1, int device2, uint32_t *type, uint32_t *hops)
{
	return WITH_GPU(get_link(device1, device2, type, hops));
}

hipError_t hipDeviceFlushGPUDirectRDMAWrites(enum hipFlushGPUDirectRDMAWritesTarget target,
					     enum hipFlushGPUDirectRDMAWritesScope scope)
{
	const bool valid = target == hipFlushGPUDirectRDMAWritesTargetCurrentDevice &&
			   (scope == hipFlushGPUDirectRDMAWritesToOwner ||
			    scope == hipFlushGPUDirectRDMAWritesToAllDevices);

	return WITH_GPU(valid ? (femur_flush_remote_writes(hip_device()), hipSuccess)
			      : hipErrorInvalidValue);
}
