noinst_LIBRARIES += src/omp/llvm/libomp-layer.a
src_omp_llvm_libomp_layer_a_SOURCES = \
	$(OMP_COMMON_SOURCES) \
	src/omp/llvm/abi.h \
	src/omp/llvm/activity.h \
	src/omp/llvm/binaries.c \
	src/omp/llvm/binaries.h \
	src/omp/llvm/constructs.c \
	src/omp/llvm/context.c \
	src/omp/llvm/context.h \
	src/omp/llvm/device.h \
	src/omp/llvm/devices.c \
	src/omp/llvm/devices.h \
	src/omp/llvm/grid.c \
	src/omp/llvm/grid.h \
	src/omp/llvm/image.c \
	src/omp/llvm/image.h \
	src/omp/llvm/interop.c \
	src/omp/llvm/items.c \
	src/omp/llvm/items.h \
	src/omp/llvm/kernel.c \
	src/omp/llvm/kernel.h \
	src/omp/llvm/libomp.c \
	src/omp/llvm/libomp.h \
	src/omp/llvm/mapping.c \
	src/omp/llvm/mapping.h \
	src/omp/llvm/observers.c \
	src/omp/llvm/observers.h \
	src/omp/llvm/ompt.c \
	src/omp/llvm/ompt.h \
	src/omp/llvm/ompt_trace.c \
	src/omp/llvm/ompt_trace.h \
	src/omp/llvm/profile.c \
	src/omp/llvm/profile.h \
	src/omp/llvm/queries.c \
	src/omp/llvm/report.c \
	src/omp/llvm/report.h \
	src/omp/llvm/routines.c \
	src/omp/llvm/routines.h \
	src/omp/llvm/rpc.c \
	src/omp/llvm/rpc.h \
	src/omp/llvm/settings.c \
	src/omp/llvm/settings.h \
	src/omp/llvm/strides.c \
	src/omp/llvm/strides.h \
	src/omp/llvm/table.c \
	src/omp/llvm/table.h \
	src/omp/llvm/transfers.c

# One library serves every compiler; only its soname differs. A release of LLVM ends in .1, a
# snapshot in .0, and a build of AMD's in .0git.
LLVM_RELEASES = 19 20 21 22 23 24
OMP_VERSIONS = $(LLVM_RELEASES:=.1) $(LLVM_RELEASES:=.0git) 24.0
OMP_RUNTIMES = $(OMP_VERSIONS:%=lib/femur/libomptarget.so.%)
# Automake installs scripts as executable files, and leaves building them to us.
nodist_femurexec_SCRIPTS = $(OMP_RUNTIMES)
CLEANFILES += $(OMP_RUNTIMES)
$(OMP_RUNTIMES): $(CORE) src/omp/llvm/libomp-layer.a src/omp/llvm/exports.map
	$(AM_V_CCLD)$(CC) $(AM_CFLAGS) $(CFLAGS) $(LINK_SHARED) $(LINK_BESIDE_CORE) $(LDFLAGS) -o $@ \
		-Wl,-soname,$(@F),--version-script,$(srcdir)/src/omp/llvm/exports.map \
		-Wl,--whole-archive,src/omp/llvm/libomp-layer.a,--no-whole-archive $(CORE) $(LIBS)

EXTRA_DIST += src/omp/llvm/exports.map src/omp/llvm/femur-omp.pc.in
CLEANFILES += femur-omp.pc
pkgconfig_DATA += femur-omp.pc
femur-omp.pc: src/omp/llvm/femur-omp.pc.in Makefile
	$(PKGCONFIG_GENERATE)

INSTALLED_LINKS += libomptarget.so=libomptarget.so.19.1
