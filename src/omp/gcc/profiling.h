/* The events of OpenACC's profiling interface that libgomp leaves to its plugin. */
#ifndef FEMUR_OMP_GCC_PROFILING_H
#define FEMUR_OMP_GCC_PROFILING_H

#include <stddef.h>
#include <stdint.h>

/* These are values of acc_event_t. */
enum acc_event {
	ACC_ALLOCATED = 8,
	ACC_FREED = 9,
	ACC_LAUNCH_BEGINS = 18,
	ACC_LAUNCH_ENDS = 19,
};

/* Each does nothing unless the thread is in a construct that a tool is watching. */
void gcc_profile_memory(enum acc_event event, const void *pointer, size_t size);
void gcc_profile_launch(enum acc_event event, const char *kernel, uint32_t gangs, uint32_t workers,
			uint32_t lanes);

#endif
