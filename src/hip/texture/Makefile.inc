HIP_SOURCE_FILES += \
	src/hip/texture/array.c \
	src/hip/texture/array.h \
	src/hip/texture/driver.c \
	src/hip/texture/format.c \
	src/hip/texture/format.h \
	src/hip/texture/mipmap.c \
	src/hip/texture/object.c \
	src/hip/texture/object.h
