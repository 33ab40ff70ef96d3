femurexec_PROGRAMS += lib/femur/libgomp-plugin-gcn.so.1
lib_femur_libgomp_plugin_gcn_so_1_SOURCES = \
	$(OMP_COMMON_SOURCES) \
	src/omp/gcc/abi.h \
	src/omp/gcc/console.c \
	src/omp/gcc/console.h \
	src/omp/gcc/constructs.c \
	src/omp/gcc/device.c \
	src/omp/gcc/device.h \
	src/omp/gcc/image.c \
	src/omp/gcc/image.h \
	src/omp/gcc/indirect.c \
	src/omp/gcc/indirect.h \
	src/omp/gcc/interop.c \
	src/omp/gcc/kernel.c \
	src/omp/gcc/kernel.h \
	src/omp/gcc/libgomp.c \
	src/omp/gcc/libgomp.h \
	src/omp/gcc/memory.c \
	src/omp/gcc/memory.h \
	src/omp/gcc/plugin.c \
	src/omp/gcc/profiling.c \
	src/omp/gcc/profiling.h \
	src/omp/gcc/queue.c \
	src/omp/gcc/queue.h \
	src/omp/gcc/settings.c \
	src/omp/gcc/settings.h \
	src/omp/gcc/strays.c \
	src/omp/gcc/strays.h
lib_femur_libgomp_plugin_gcn_so_1_LDFLAGS = $(LINK_SHARED) $(LINK_BESIDE_CORE) \
	-Wl,-soname,libgomp-plugin-gcn.so.1
lib_femur_libgomp_plugin_gcn_so_1_LDADD = $(CORE)
lib_femur_libgomp_plugin_gcn_so_1_DEPENDENCIES = $(CORE)
