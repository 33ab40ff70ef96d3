/*
 * Code objects and what they hold. A function of type const void * is the address of a kernel's
 * host stub, and a symbol that of a variable's host shadow.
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

/* Loads a code object or a bundle of them from a file, for the current device. */
hipError_t hipModuleLoad(hipModule_t *module, const char *path);

/* As hipModuleLoad, from memory. */
hipError_t hipModuleLoadData(hipModule_t *module, const void *image);

/* As hipModuleLoadData. The options have no effect on AMD GPUs. */
hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned int num_options,
			       hipJitOption *options, void **values);

/* Loads the current device's code object out of a bundle in memory. */
hipError_t hipModuleLoadFatBinary(hipModule_t *module, const void *fatbin);

/* Unloads a module, with its functions and variables. */
hipError_t hipModuleUnload(hipModule_t module);

/* Finds a kernel by its symbol name, which is mangled for C++. */
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);

/* Counts the kernels of a module. */
hipError_t hipModuleGetFunctionCount(unsigned int *count, hipModule_t module);

/* Gives the address and size of a module's variable. */
hipError_t hipModuleGetGlobal(hipDeviceptr_t *ptr, size_t *size, hipModule_t module,
			      const char *name);

/* Loads code from memory as a library, which is not tied to one device. */
hipError_t hipLibraryLoadData(hipLibrary_t *library, const void *code, hipJitOption *jit_options,
			      void **jit_values, unsigned int num_jit_options,
			      hipLibraryOption *library_options, void **library_values,
			      unsigned int num_library_options);

/* As hipLibraryLoadData, from a file. */
hipError_t hipLibraryLoadFromFile(hipLibrary_t *library, const char *path,
				  hipJitOption *jit_options, void **jit_values,
				  unsigned int num_jit_options, hipLibraryOption *library_options,
				  void **library_values, unsigned int num_library_options);

/* Unloads a library. */
hipError_t hipLibraryUnload(hipLibrary_t library);

/* Finds a kernel of a library by its symbol name. */
hipError_t hipLibraryGetKernel(hipKernel_t *kernel, hipLibrary_t library, const char *name);

/* Counts the kernels of a library. */
hipError_t hipLibraryGetKernelCount(unsigned int *count, hipLibrary_t library);

/* Lists up to num_kernels kernels of a library. */
hipError_t hipLibraryEnumerateKernels(hipKernel_t *kernels, unsigned int num_kernels,
				      hipLibrary_t library);

/* Gives the library that holds a kernel. */
hipError_t hipKernelGetLibrary(hipLibrary_t *library, hipKernel_t kernel);

/* Gives the name of a kernel, in a string that the library owns. */
hipError_t hipKernelGetName(const char **name, hipKernel_t kernel);

/* Starts a link of device code. */
hipError_t hipLinkCreate(unsigned int num_options, hipJitOption *options, void **values,
			 hipLinkState_t *state);

/* Adds an input from memory to a link. */
hipError_t hipLinkAddData(hipLinkState_t state, hipJitInputType type, void *data, size_t size,
			  const char *name, unsigned int num_options, hipJitOption *options,
			  void **values);

/* Adds an input from a file to a link. */
hipError_t hipLinkAddFile(hipLinkState_t state, hipJitInputType type, const char *path,
			  unsigned int num_options, hipJitOption *options, void **values);

/* Links the inputs into a code object, which lasts as long as the state. */
hipError_t hipLinkComplete(hipLinkState_t state, void **image, size_t *size);

/* Frees the state of a link. */
hipError_t hipLinkDestroy(hipLinkState_t state);

/* Gives the handle of a compiled-in kernel on the current device. */
hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *symbol);

/* Gives the address of a variable on the current device. */
hipError_t hipGetSymbolAddress(void **ptr, const void *symbol);

/* Gives the size of a device variable. */
hipError_t hipGetSymbolSize(size_t *size, const void *symbol);

/* Gives the resource needs and limits of a compiled-in kernel. */
hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *function);

/* Gives one attribute of a kernel, by its handle. */
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function);

/* Sets an attribute of a compiled-in kernel. */
hipError_t hipFuncSetAttribute(const void *function, hipFuncAttribute attribute, int value);

/* Accepts a cache preference for a kernel, which has no effect on AMD GPUs. */
hipError_t hipFuncSetCacheConfig(const void *function, hipFuncCache_t config);

/* Accepts a bank width for a kernel, which has no effect on AMD GPUs. */
hipError_t hipFuncSetSharedMemConfig(const void *function, hipSharedMemConfig config);

/* Finds a function of this API by name, in the form that a version (100 * major + minor) has. */
hipError_t hipGetProcAddress(const char *symbol, void **function, int version, uint64_t flags,
			     hipDriverProcAddressQueryResult *status);

/* Finds a function of this API by name, in the form that this runtime has. */
hipError_t hipGetDriverEntryPoint(const char *symbol, void **function, unsigned long long flags,
				  hipDriverEntryPointQueryResult *status);

FEMUR_HIP_END

#endif
