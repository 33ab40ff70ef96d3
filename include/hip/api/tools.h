/* What profilers, debuggers and the run-time compiler ask of the runtime. */
#ifndef FEMUR_HIP_API_TOOLS_H
#define FEMUR_HIP_API_TOOLS_H

#include "error.h"

FEMUR_HIP_BEGIN

/* Deprecated: asks an attached profiler to start collecting. */
hipError_t hipProfilerStart(void);

/* Deprecated: asks an attached profiler to stop collecting. */
hipError_t hipProfilerStop(void);

/* Returns the name of the function that has this number in traces. */
const char *hipApiName(uint32_t id);

/* Returns the symbol name of a kernel, given its handle. */
const char *hipKernelNameRef(const hipFunction_t function);

/* Returns the symbol name of a kernel, given its host stub. */
const char *hipKernelNameRefByPtr(const void *function, hipStream_t stream);

/* Returns the name of this build of the runtime. */
const char *amd_dbgapi_get_build_name(void);

/* Returns the number of this build of the runtime. */
size_t amd_dbgapi_get_build_id(void);

/* Returns the revision from which the runtime was built. */
const char *amd_dbgapi_get_git_hash(void);

/* Gives the precompiled header for device code that a runtime may carry. */
void __hipGetPCH(const char **pch, unsigned int *size);

FEMUR_HIP_END

#endif
