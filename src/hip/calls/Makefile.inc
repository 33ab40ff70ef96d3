HIP_SOURCE_FILES += \
	src/hip/calls/dispatch.c \
	src/hip/calls/dispatch.h \
	src/hip/calls/log.c \
	src/hip/calls/log.h \
	src/hip/calls/log_switch.c \
	src/hip/calls/profiler.c \
	src/hip/calls/rocprofiler.c \
	src/hip/calls/rocprofiler.h \
	src/hip/calls/roctracer.c \
	src/hip/calls/wrappers.c \
	src/hip/calls/wrappers.h
