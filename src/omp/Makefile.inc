# What the layers for LLVM and for GCC have in common.
OMP_COMMON_SOURCES = \
	src/omp/properties.c \
	src/omp/properties.h \
	src/omp/streams.c \
	src/omp/streams.h

include src/omp/gcc/Makefile.inc
include src/omp/llvm/Makefile.inc
