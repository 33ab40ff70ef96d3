HIP_SOURCE_FILES += \
	src/hip/legacy/context.c \
	src/hip/legacy/texture_reference.c \
	src/hip/legacy/texture_reference.h \
	src/hip/legacy/texture_settings.c
