/*
 * Code objects, and their kernels and variables. A parameter `function` of type const void * is the
 * address of a kernel's host stub. A `symbol` is the address that host code gets for a device
 * variable.
 */
#ifndef FEMUR_HIP_API_MODULE_H
#define FEMUR_HIP_API_MODULE_H

#include "error.h"

FEMUR_HIP_BEGIN

typedef struct ihipLibrary_t *hipLibrary_t;
typedef struct ihipKernel_t *hipKernel_t;
typedef struct ihipLinkState_t *hipLinkState_t;

typedef struct hipFuncAttributes {
	int binaryVersion;
	int cacheModeCA;
	size_t constSizeBytes;
	size_t localSizeBytes; /* scratch memory for each thread */
	int maxDynamicSharedSizeBytes;
	int maxThreadsPerBlock;
	int numRegs;
	int preferredShmemCarveout;
	int ptxVersion;
	size_t sharedSizeBytes; /* static shared memory for each block */
} hipFuncAttributes;

/* What hipFuncGetAttribute can read. */
typedef enum hipFunction_attribute {
	HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
	HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
	HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2,
	HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
	HIP_FUNC_ATTRIBUTE_NUM_REGS = 4,
	HIP_FUNC_ATTRIBUTE_PTX_VERSION = 5,
	HIP_FUNC_ATTRIBUTE_BINARY_VERSION = 6,
	HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA = 7,
	HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
	HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
	HIP_FUNC_ATTRIBUTE_MAX = 10,
} hipFunction_attribute;

/* What hipFuncSetAttribute can set. */
typedef enum hipFuncAttribute {
	hipFuncAttributeMaxDynamicSharedMemorySize = 8,
	hipFuncAttributePreferredSharedMemoryCarveout = 9,
	hipFuncAttributeMax = 10,
} hipFuncAttribute;

typedef enum hipJitOption {
	hipJitOptionMaxRegisters = 0,
	hipJitOptionThreadsPerBlock = 1,
	hipJitOptionWallTime = 2,
	hipJitOptionInfoLogBuffer = 3,
	hipJitOptionInfoLogBufferSizeBytes = 4,
	hipJitOptionErrorLogBuffer = 5,
	hipJitOptionErrorLogBufferSizeBytes = 6,
	hipJitOptionOptimizationLevel = 7,
	hipJitOptionTargetFromContext = 8,
	hipJitOptionTarget = 9,
	hipJitOptionFallbackStrategy = 10,
	hipJitOptionGenerateDebugInfo = 11,
	hipJitOptionLogVerbose = 12,
	hipJitOptionGenerateLineInfo = 13,
	hipJitOptionCacheMode = 14,
	hipJitOptionSm3xOpt = 15,
	hipJitOptionFastCompile = 16,
	hipJitOptionGlobalSymbolNames = 17,
	hipJitOptionGlobalSymbolAddresses = 18,
	hipJitOptionGlobalSymbolCount = 19,
	hipJitOptionLto = 20,
	hipJitOptionFtz = 21,
	hipJitOptionPrecDiv = 22,
	hipJitOptionPrecSqrt = 23,
	hipJitOptionFma = 24,
	hipJitOptionPositionIndependentCode = 25,
	hipJitOptionMinCTAPerSM = 26,
	hipJitOptionMaxThreadsPerBlock = 27,
	hipJitOptionOverrideDirectiveValues = 28,
	hipJitOptionNumOptions = 29,
	hipJitOptionIRtoISAOptExt = 10000,
	hipJitOptionIRtoISAOptCountExt = 10001,
} hipJitOption;

typedef enum hipJitInputType {
	hipJitInputCubin = 0,
	hipJitInputPtx = 1,
	hipJitInputFatBinary = 2,
	hipJitInputObject = 3,
	hipJitInputLibrary = 4,
	hipJitInputNvvm = 5,
	hipJitNumLegacyInputTypes = 6,
	hipJitInputLLVMBitcode = 100,
	hipJitInputLLVMBundledBitcode = 101,
	hipJitInputLLVMArchivesOfBundledBitcode = 102,
	hipJitInputSpirv = 103,
	hipJitNumInputTypes = 10,
} hipJitInputType;

typedef enum hipJitCacheMode {
	hipJitCacheOptionNone = 0,
	hipJitCacheOptionCG = 1,
	hipJitCacheOptionCA = 2,
} hipJitCacheMode;

typedef enum hipJitFallback {
	hipJitPreferPTX = 0,
	hipJitPreferBinary = 1,
} hipJitFallback;

typedef enum hipLibraryOption_e {
	hipLibraryHostUniversalFunctionAndDataTable = 0,
	hipLibraryBinaryIsPreserved = 1,
} hipLibraryOption;

/* Flags of hipGetDriverEntryPoint: which default stream the function is to use. */
#define hipEnableDefault 0x0
#define hipEnableLegacyStream 0x1
#define hipEnablePerThreadDefaultStream 0x2

typedef enum hipDriverProcAddressQueryResult {
	HIP_GET_PROC_ADDRESS_SUCCESS = 0,
	HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND = 1,
	HIP_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT = 2,
} hipDriverProcAddressQueryResult;

typedef enum hipDriverEntryPointQueryResult {
	hipDriverEntryPointSuccess = 0,
	hipDriverEntryPointSymbolNotFound = 1,
	hipDriverEntryPointVersionNotSufficent = 2,
} hipDriverEntryPointQueryResult;

FEMUR_HIP_END

#endif
