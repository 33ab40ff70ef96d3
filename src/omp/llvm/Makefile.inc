# One source serves both compilers; only the name differs.
noinst_LIBRARIES += src/omp/llvm/libomp-layer.a
src_omp_llvm_libomp_layer_a_SOURCES = \
	src/omp/llvm/abi.h \
	src/omp/llvm/binaries.c \
	src/omp/llvm/binaries.h \
	src/omp/llvm/constructs.c \
	src/omp/llvm/devices.c \
	src/omp/llvm/devices.h \
	src/omp/llvm/grid.c \
	src/omp/llvm/grid.h \
	src/omp/llvm/libomp.c \
	src/omp/llvm/libomp.h \
	src/omp/llvm/image.c \
	src/omp/llvm/image.h \
	src/omp/llvm/interop.c \
	src/omp/llvm/items.c \
	src/omp/llvm/items.h \
	src/omp/llvm/kernel.c \
	src/omp/llvm/kernel.h \
	src/omp/llvm/mapping.c \
	src/omp/llvm/mapping.h \
	src/omp/llvm/report.c \
	src/omp/llvm/report.h \
	src/omp/llvm/routines.c \
	src/omp/llvm/routines.h \
	src/omp/llvm/rpc.c \
	src/omp/llvm/rpc.h \
	src/omp/llvm/settings.c \
	src/omp/llvm/settings.h \
	src/omp/llvm/table.c \
	src/omp/llvm/table.h \
	src/omp/llvm/transfers.c \
	src/omp/llvm/context.c \
	src/omp/llvm/context.h

OMP_INPUTS = $(CORE) src/omp/llvm/libomp-layer.a src/omp/llvm/exports.map
OMP_LINK = $(LINK_SHARED) $(LINK_BESIDE_CORE) -Wl,--version-script,$(srcdir)/src/omp/llvm/exports.map \
	-Wl,--whole-archive,src/omp/llvm/libomp-layer.a,--no-whole-archive
femurexec_PROGRAMS += lib/femur/libomptarget.so.19.1 lib/femur/libomptarget.so.21.1

lib_femur_libomptarget_so_19_1_SOURCES =
lib_femur_libomptarget_so_19_1_LDFLAGS = $(OMP_LINK) -Wl,-soname,libomptarget.so.19.1
lib_femur_libomptarget_so_19_1_LDADD = $(CORE)
lib_femur_libomptarget_so_19_1_DEPENDENCIES = $(OMP_INPUTS)

lib_femur_libomptarget_so_21_1_SOURCES =
lib_femur_libomptarget_so_21_1_LDFLAGS = $(OMP_LINK) -Wl,-soname,libomptarget.so.21.1
lib_femur_libomptarget_so_21_1_LDADD = $(CORE)
lib_femur_libomptarget_so_21_1_DEPENDENCIES = $(OMP_INPUTS)

EXTRA_DIST += src/omp/llvm/exports.map src/omp/llvm/femur-omp.pc.in
CLEANFILES += femur-omp.pc
pkgconfig_DATA += femur-omp.pc
femur-omp.pc: src/omp/llvm/femur-omp.pc.in Makefile
	$(PKGCONFIG_GENERATE)

INSTALLED_LINKS += libomptarget.so=libomptarget.so.19.1
