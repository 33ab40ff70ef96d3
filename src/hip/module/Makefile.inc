HIP_SOURCE_FILES += \
	src/hip/module/attributes.c \
	src/hip/module/configure.c \
	src/hip/module/extended.c \
	src/hip/module/function.c \
	src/hip/module/function.h \
	src/hip/module/launch.c \
	src/hip/module/launch.h \
	src/hip/module/library.c \
	src/hip/module/module.c \
	src/hip/module/module.h \
	src/hip/module/multi_device.c \
	src/hip/module/occupancy.c \
	src/hip/module/register.c \
	src/hip/module/rtc.c
