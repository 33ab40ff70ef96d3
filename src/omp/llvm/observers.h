/* Reports constructs and their steps to an OMPT tool, and to the file of LIBOMPTARGET_PROFILE. */
#ifndef FEMUR_OMP_LLVM_OBSERVERS_H
#define FEMUR_OMP_LLVM_OBSERVERS_H

#include "module/bundle.h"
#include "omp/llvm/activity.h"

/* This is constant once offload_observers_start has returned. */
extern bool offload_observed;

#define CALLER __builtin_return_address(0)

/* These two surround an activity. Its fields are evaluated only if there is an observer. */
#define ACTIVITY_BEGIN(activity, kind, device, ...) \
	(unlikely(offload_observed) \
		 ? offload_activity_begin( \
			   ((activity) = (struct offload_activity){ kind, device, __VA_ARGS__ }, \
			    &(activity))) \
		 : (void)0)
#define ACTIVITY_END(activity) \
	(unlikely(offload_observed) ? offload_activity_end(&(activity)) : (void)0)

FEMUR_COLD void offload_activity_begin(struct offload_activity *activity);
FEMUR_COLD void offload_activity_end(struct offload_activity *activity);

/* Finds the observers. The devices must have been counted, because a tool may ask for that. */
void offload_observers_start(void);
/* Delivers what is buffered, and says that the devices are gone. */
void offload_observers_stop(void);

/* `id` tells the images of a device apart. */
void offload_observe_load(struct offload_device *device, struct femur_bytes code, uint64_t id);
void offload_observe_unload(struct offload_device *device, uint64_t id);

#endif
