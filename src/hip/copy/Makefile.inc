HIP_SOURCE_FILES += \
	src/hip/copy/linear.c
