HIP_SOURCE_FILES += \
	src/hip/calls/log.c \
	src/hip/calls/log.h \
	src/hip/calls/trampolines.c
