/* The runtime's end of the channel to `femur check`. */
#ifndef FEMUR_TRACE_CHECKED_H
#define FEMUR_TRACE_CHECKED_H

#include "checker.h"
#include "util/compiler.h"

/* NULL unless the program is checked. Constant from when the core is loaded. */
extern FEMUR_API const struct femur_checker *femur_checker;

/* The arguments are not evaluated unless the program is checked. */
#define FEMUR_TELL_CHECKER(what, ...) \
	(unlikely(femur_checker) ? femur_checker->what(__VA_ARGS__) : (void)0)

/* For a struct femur_stream. */
#define FEMUR_CHECKED(stream) \
	(&(struct femur_checked_stream){ \
		(stream)->id, (stream)->device->ordinal, (stream)->kind == FEMUR_STREAM_NULL, \
		(stream)->kind == FEMUR_STREAM_BLOCKING, (stream)->private })

#endif
