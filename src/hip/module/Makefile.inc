HIP_SOURCE_FILES += \
	src/hip/module/launch.c \
	src/hip/module/module.c \
	src/hip/module/register.c
