#include "device/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/env.h"
#include "util/status.h"

#define DIGITS_PER_WORD 8

struct femur_settings femur_settings;

static void warn_of_unsupported(void)
{
	static const struct {
		const char *name;
		bool usual;
		const char *reason;
	} switches[] = {
		{ "HIP_FORCE_SPIRV_CODEOBJECT", false, "Femur has no compiler" },
		{ "HIP_SKIP_ABORT_ON_GPU_ERROR", true, "Femur never aborts a program" },
		{ "HSA_LOCAL_MEMORY_ENABLE", true, "device memory always lies on the GPU" },
		{ "REMOTE_ALLOC", false, "device memory always lies on the GPU" },
	};

	for (size_t i = 0; i < COUNT_OF(switches); i++) {
		if (femur_env_flag(switches[i].name, switches[i].usual) != switches[i].usual)
			femur_warn("%s=%d is not supported, because %s", switches[i].name,
				   !switches[i].usual, switches[i].reason);
	}

	const char *profile = getenv("GPU_CLR_PROFILE_OUTPUT");

	if (profile && *profile)
		femur_warn(
			"GPU_CLR_PROFILE_OUTPUT=%s is not supported, because `femur trace` writes "
			"such a timeline",
			profile);
}

static void read_cu_mask(uint32_t *mask)
{
	const char *text = getenv("ROC_GLOBAL_CU_MASK") ?: "";
	size_t length = strlen(text);
	const char *digits = femur_trim(text, &length);

	if (length > 2 && !strncasecmp(digits, "0x", 2)) {
		digits += 2;
		length -= 2;
	}
	if (strspn(digits, "0123456789abcdefABCDEF") != length) {
		femur_warn("ROC_GLOBAL_CU_MASK is \"%s\", which is not hexadecimal; it is ignored",
			   text);
		return;
	}
	for (size_t i = 0; i < MIN(length, DIGITS_PER_WORD * FEMUR_CU_MASK_WORDS); i++) {
		const int digit = tolower(digits[length - 1 - i]);

		mask[i / DIGITS_PER_WORD] |=
			(uint32_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10)
			<< i % DIGITS_PER_WORD * 4;
	}
}

/* Reads a setting that HIP and OpenMP each have a variable for. They share the queues here. */
static long number_of_either(const char *hip_name, const char *openmp_name, long least, long most,
			     long otherwise)
{
	return femur_env_number(hip_name, least, most,
				femur_env_number(openmp_name, least, most, otherwise));
}

/* A ring's size is a power of two. */
static unsigned read_queue_packets(void)
{
	const unsigned wanted = number_of_either(
		"ROC_AQL_QUEUE_SIZE", "LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE", 64, 1 << 17, 4096);

	return 1u << (32 - __builtin_clz(wanted - 1));
}

/* The variable gives the largest copy that is a kernel. */
static size_t read_dma_threshold(const char *name)
{
	const long kib = femur_env_number(name, 0, UINT32_MAX, -1);

	/*
	 * Going from a queue to a DMA engine and back costs two signals and a cache flush, so small
	 * copies are kernels. The default has not been tuned on hardware.
	 */
	return kib < 0 ? KIB(64) : KIB(kib) + 1;
}

void femur_settings_read(void)
{
	const long pin_from_mib = femur_env_number("GPU_PINNED_MIN_XFER_SIZE", 0, UINT32_MAX, -1);

	femur_settings = (struct femur_settings){
		.serialize_kernels =
			femur_env_number("AMD_SERIALIZE_KERNEL", 0, 3, 0) |
			(femur_env_flag("HIP_LAUNCH_BLOCKING", false) ? FEMUR_WAIT_AFTER : 0),
		.serialize_copies = femur_env_number("AMD_SERIALIZE_COPY", 0, 3, 0),
		.safe = femur_env_flag("FEMUR_SAFE", false) ||
			!femur_env_flag("AMD_OPT_FLUSH", true),
		.dump_code = femur_env_flag("GPU_DUMP_CODE_OBJECT", false),
		.memory_pools = femur_env_flag("HIP_MEM_POOL_SUPPORT", true),
		.virtual_memory = femur_env_flag("HIP_VMEM_MANAGE_SUPPORT", true),
		.graphs_use_virtual_memory = femur_env_flag("HIP_MEM_POOL_USE_VM", true),
		.queues_per_priority =
			number_of_either("GPU_MAX_HW_QUEUES", "LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES",
					 1, FEMUR_MAX_QUEUES_PER_PRIORITY, 4),
		.queue_packets = read_queue_packets(),
		.memory_percent = femur_env_number("GPU_MAX_HEAP_SIZE", 1, 100, 100),
		.allocation_percent = femur_env_number("GPU_SINGLE_ALLOC_PERCENT", 1, 100, 100),
		.hidden_free_bytes = MIB(femur_env_number("HIP_HIDDEN_FREE_MEM", 0, UINT32_MAX, 0)),
		.dma_from_bytes = read_dma_threshold("GPU_FORCE_BLIT_COPY_SIZE"),
		.peer_dma_from_bytes = read_dma_threshold("ROC_P2P_SDMA_SIZE"),
		.pin_from_bytes = pin_from_mib < 0 ? 0 : MIB(pin_from_mib) + 1,
		.pin_piece_bytes = MIB(femur_env_number("GPU_PINNED_XFER_SIZE", 1, UINT32_MAX, 64)),
		.active_wait_ns = 1000 * number_of_either("ROC_ACTIVE_WAIT_TIMEOUT",
							  "LIBOMPTARGET_AMDGPU_STREAM_BUSYWAIT", 0,
							  UINT32_MAX, 0),
	};
	read_cu_mask(femur_settings.cu_mask);
	warn_of_unsupported();
}
