HIP_SOURCE_FILES += \
	src/hip/memory/access.h \
	src/hip/memory/allocate.c \
	src/hip/memory/managed.c \
	src/hip/memory/pointer.c \
	src/hip/memory/pool.c \
	src/hip/memory/share.c \
	src/hip/memory/virtual.c
