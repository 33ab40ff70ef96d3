#include "hip/error.h"

#include "runtime/start.h"

hipError_t hip_translate_failure(enum femur_status status)
{
	switch (status) {
	case FEMUR_OK:
		return hipSuccess;
	case FEMUR_NOT_READY:
		return hipErrorNotReady;
	case FEMUR_BAD_VALUE:
		return hipErrorInvalidValue;
	case FEMUR_BAD_HANDLE:
		return hipErrorInvalidHandle;
	case FEMUR_NO_MEMORY:
		return hipErrorOutOfMemory;
	case FEMUR_NO_DEVICE:
		return hipErrorNoDevice;
	case FEMUR_FORKED:
		return hipErrorNotInitialized;
	case FEMUR_UNSUPPORTED:
		return hipErrorNotSupported;
	case FEMUR_NO_FILE:
		return hipErrorFileNotFound;
	case FEMUR_BAD_IMAGE:
		return hipErrorInvalidImage;
	case FEMUR_NO_BINARY:
		return hipErrorNoBinaryForGpu;
	case FEMUR_NO_SYMBOL:
		return hipErrorNotFound;
	case FEMUR_BAD_GRID:
	case FEMUR_BAD_BLOCK:
		return hipErrorInvalidConfiguration;
	case FEMUR_GRID_NOT_RESIDENT:
		return hipErrorCooperativeLaunchTooLarge;
	case FEMUR_OVER_LAUNCH_BOUNDS:
	case FEMUR_FAULT_QUEUE:
		return hipErrorLaunchFailure;
	case FEMUR_FAULT_ADDRESS:
		return hipErrorIllegalAddress;
	case FEMUR_FAULT_ASSERT:
		return hipErrorAssert;
	case FEMUR_FAULT_ECC:
		return hipErrorECCNotCorrectable;
	case FEMUR_FAULT_RESOURCES:
		return hipErrorLaunchOutOfResources;
	case FEMUR_BAD_STATE:
		return hipErrorIllegalState;
	case FEMUR_CAPTURE_FORBIDS:
		return hipErrorStreamCaptureUnsupported;
	case FEMUR_CAPTURE_INVALIDATED:
		return hipErrorStreamCaptureInvalidated;
	case FEMUR_CAPTURE_MERGED:
		return hipErrorStreamCaptureMerge;
	case FEMUR_CAPTURE_NOT_ORIGIN:
		return hipErrorStreamCaptureUnmatched;
	case FEMUR_CAPTURE_UNJOINED:
		return hipErrorStreamCaptureUnjoined;
	case FEMUR_CAPTURE_NULL_STREAM:
		return hipErrorStreamCaptureImplicit;
	case FEMUR_CAPTURE_EVENT:
		return hipErrorCapturedEvent;
	case FEMUR_CAPTURE_WRONG_THREAD:
		return hipErrorStreamCaptureWrongThread;
	case FEMUR_HSA_FAILED:
		break;
	}
	return hipErrorUnknown;
}

bool hip_start(void)
{
	return !femur_start();
}

hipError_t hip_start_failure(void)
{
	return hip_translate(femur_start());
}

hipError_t hip_record_failure(hipError_t error, const char *function)
{
	if (error == hipErrorNotReady)
		return error;
	hip_thread.last_error = error;
	hip_thread.failures++;
	if (!hip_thread.logged)
		femur_log("%s returns %s", function, hipGetErrorName(error));
	return error;
}

hipError_t hipPeekAtLastError(void)
{
	return hip_thread.last_error;
}

hipError_t hipGetLastError(void)
{
	hipError_t error = hip_thread.last_error;

	hip_thread.last_error = hip_thread.last_result = hipSuccess;
	return error;
}

hipError_t hipExtGetLastError(void)
{
	hipError_t result = hip_thread.last_result;

	hip_thread.last_result = hipSuccess;
	if (!ABI_KEEPS_LAST_ERROR)
		hip_thread.last_error = hipSuccess;
	return result;
}

/* Returns the code's description or name, or NULL for an unknown code. */
static const char *error_text(hipError_t error, bool described)
{
	switch (error) {
#define X(name, value, description) \
	case name: \
		return described ? description : #name;
		FEMUR_HIP_ERRORS(X)
#undef X
	}
	return NULL;
}

static const char *error_text_or_unknown(hipError_t error, bool described)
{
	const char *text = error_text(error, described);

	return text ? text : error_text(hipErrorUnknown, described);
}

const char *hip_describe_error(hipError_t error)
{
	return error_text_or_unknown(error, true);
}

const char *hipGetErrorName(hipError_t error)
{
	return error_text_or_unknown(error, false);
}

const char *hipGetErrorString(hipError_t error)
{
	return error_text_or_unknown(error, ABI_DESCRIBES_ERRORS);
}

static hipError_t get_text(hipError_t error, bool described, const char **text)
{
	hipError_t result = STORE_OUT(text, error_text_or_unknown(error, described));

	return error_text(error, described) ? result : hipErrorInvalidValue;
}

hipError_t hipDrvGetErrorName(hipError_t error, const char **text)
{
	return get_text(error, false, text);
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text)
{
	return get_text(error, true, text);
}
