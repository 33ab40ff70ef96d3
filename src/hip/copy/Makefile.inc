HIP_SOURCE_FILES += \
	src/hip/copy/array.c \
	src/hip/copy/batch.c \
	src/hip/copy/describe.c \
	src/hip/copy/describe.h \
	src/hip/copy/fill.c \
	src/hip/copy/linear.c \
	src/hip/copy/pitched.c \
	src/hip/copy/submit.c \
	src/hip/copy/submit.h \
	src/hip/copy/symbol.c
