# One source serves both compilers; only the name differs.
noinst_LIBRARIES += src/omp/libomp-layer.a
src_omp_libomp_layer_a_SOURCES = \
	src/omp/abi.h \
	src/omp/binaries.c \
	src/omp/binaries.h \
	src/omp/constructs.c \
	src/omp/devices.c \
	src/omp/devices.h \
	src/omp/grid.c \
	src/omp/grid.h \
	src/omp/libomp.c \
	src/omp/libomp.h \
	src/omp/image.c \
	src/omp/image.h \
	src/omp/interop.c \
	src/omp/items.c \
	src/omp/items.h \
	src/omp/kernel.c \
	src/omp/kernel.h \
	src/omp/mapping.c \
	src/omp/mapping.h \
	src/omp/report.c \
	src/omp/report.h \
	src/omp/routines.c \
	src/omp/routines.h \
	src/omp/rpc.c \
	src/omp/rpc.h \
	src/omp/table.c \
	src/omp/table.h \
	src/omp/transfers.c \
	src/omp/context.c \
	src/omp/context.h

OMP_INPUTS = $(CORE) src/omp/libomp-layer.a src/omp/exports.map
OMP_LINK = $(LINK_SHARED) $(LINK_BESIDE_CORE) -Wl,--version-script,$(srcdir)/src/omp/exports.map \
	-Wl,--whole-archive,src/omp/libomp-layer.a,--no-whole-archive
femurexec_PROGRAMS += lib/femur/libomptarget.so.19.1 lib/femur/libomptarget.so.21.1

lib_femur_libomptarget_so_19_1_SOURCES =
lib_femur_libomptarget_so_19_1_LDFLAGS = $(OMP_LINK) -Wl,-soname,libomptarget.so.19.1
lib_femur_libomptarget_so_19_1_LDADD = $(CORE)
lib_femur_libomptarget_so_19_1_DEPENDENCIES = $(OMP_INPUTS)

lib_femur_libomptarget_so_21_1_SOURCES =
lib_femur_libomptarget_so_21_1_LDFLAGS = $(OMP_LINK) -Wl,-soname,libomptarget.so.21.1
lib_femur_libomptarget_so_21_1_LDADD = $(CORE)
lib_femur_libomptarget_so_21_1_DEPENDENCIES = $(OMP_INPUTS)

EXTRA_DIST += src/omp/exports.map src/omp/femur-omp.pc.in
CLEANFILES += femur-omp.pc
pkgconfig_DATA += femur-omp.pc
femur-omp.pc: src/omp/femur-omp.pc.in Makefile
	$(PKGCONFIG_GENERATE)

INSTALLED_LINKS += libomptarget.so=libomptarget.so.19.1
