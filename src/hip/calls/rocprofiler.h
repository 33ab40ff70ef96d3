/*
 * Profilers that are built on rocprofiler-sdk get HIP's dispatch tables from the library
 * rocprofiler-register, and replace their entries. They time kernels and copies through ROCr.
 */
#ifndef FEMUR_HIP_CALLS_ROCPROFILER_H
#define FEMUR_HIP_CALLS_ROCPROFILER_H

/* Does nothing in a process that has neither that library nor a profiler. */
void hip_rocprofiler_register(const char *name, void *table);
/* Registers the table through which a profiler asks to be told HIP's devices. */
void hip_rocprofiler_register_tools_table(void);

#endif
