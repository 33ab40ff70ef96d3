HIP_SOURCE_FILES += \
	src/hip/graph/capture.h
