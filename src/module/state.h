/* What each device keeps of the built-in kernels. */
#ifndef FEMUR_MODULE_STATE_H
#define FEMUR_MODULE_STATE_H

#include "util/lock.h"

enum femur_builtin {
	FEMUR_BUILTIN_COPY,
	FEMUR_BUILTIN_FILL,
	FEMUR_BUILTIN_COPY_BOX,
	FEMUR_BUILTIN_FILL_BOX,
	FEMUR_BUILTIN_VALUE,
	FEMUR_BUILTIN_WATCH,
	FEMUR_BUILTIN_START_BARRIER,
	FEMUR_BUILTINS,
};

struct femur_module_state {
	/* Each is NULL until it is loaded. */
	const struct femur_kernel *_Atomic builtins[FEMUR_BUILTINS];
	atomic_bool builtins_fit; /* It is false until femur_builtins_fit has found otherwise. */
	struct femur_mutex lock;
	struct femur_module *builtin_module;
};

#endif
