HIP_SOURCE_FILES += \
	src/hip/module/function.c \
	src/hip/module/function.h \
	src/hip/module/launch.c \
	src/hip/module/module.c \
	src/hip/module/register.c
