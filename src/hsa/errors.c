#include "hsa/table.h"

const char *femur_hsa_describe(hsa_status_t status)
{
	const char *text;

	if (femur_hsa.status_string(status, &text) != HSA_STATUS_SUCCESS)
		return "an error that ROCr does not name";
	return text;
}

enum femur_status femur_hsa_failed(hsa_status_t status, const char *function)
{
	femur_log_reason("%s failed: %s", function, femur_hsa_describe(status));
	switch (status) {
	case HSA_STATUS_ERROR_OUT_OF_RESOURCES:
	case HSA_STATUS_ERROR_INVALID_ALLOCATION:
		return FEMUR_NO_MEMORY;
	default:
		return FEMUR_HSA_FAILED;
	}
}
