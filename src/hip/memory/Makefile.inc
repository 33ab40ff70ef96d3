HIP_SOURCE_FILES += \
	src/hip/memory/allocate.c
