# The core. All but the table of ROCr's functions is an archive, which unit tests link with a mock.
noinst_LIBRARIES += src/libcore.a
# Fields that are packed into vectors make loads wait for stores that cannot be forwarded.
src_libcore_a_CFLAGS = $(AM_CFLAGS) -fno-tree-slp-vectorize \
	$(ELF_CFLAGS) $(MSGPACK_CFLAGS) $(ZSTD_CFLAGS) $(ZLIB_CFLAGS)
CORE_LIBS = $(ELF_LIBS) $(MSGPACK_LIBS) $(ZSTD_LIBS) $(ZLIB_LIBS)
src_libcore_a_SOURCES =
nodist_src_libcore_a_SOURCES =

CORE = lib/femur/libfemur.so.0
femurexec_PROGRAMS += lib/femur/libfemur.so.0
lib_femur_libfemur_so_0_SOURCES = src/hsa/rocr.c
lib_femur_libfemur_so_0_DEPENDENCIES = src/libcore.a
lib_femur_libfemur_so_0_LDFLAGS = $(LINK_SHARED) -Wl,-soname,libfemur.so.0 \
	-Wl,--whole-archive,src/libcore.a,--no-whole-archive
lib_femur_libfemur_so_0_LDADD = $(HSA_LIBS) $(CORE_LIBS)

# For what lies beside the core and links it.
LINK_BESIDE_CORE = -Wl,-rpath,'$$ORIGIN'

include src/util/Makefile.inc
include src/hsa/Makefile.inc
include src/tool/Makefile.inc
include src/device/Makefile.inc
include src/queue/Makefile.inc
include src/memory/Makefile.inc
include src/module/Makefile.inc
include src/stream/Makefile.inc
include src/mempool/Makefile.inc
include src/hostcall/Makefile.inc
include src/launch/Makefile.inc
include src/copy/Makefile.inc
include src/image/Makefile.inc
include src/graph/Makefile.inc
include src/runtime/Makefile.inc
include src/hip/Makefile.inc
include src/omp/Makefile.inc
include src/cli/Makefile.inc
include src/selftest/Makefile.inc
include src/bench/Makefile.inc
include src/softgpu/Makefile.inc
