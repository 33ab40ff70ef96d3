femurexec_PROGRAMS += lib/femur/libfemur-softgpu.so
lib_femur_libfemur_softgpu_so_SOURCES = \
	src/softgpu/config.c \
	src/softgpu/config.h \
	src/softgpu/hooks.c \
	src/softgpu/hooks.h \
	src/softgpu/host.c \
	src/softgpu/host.h \
	src/softgpu/machine.c \
	src/softgpu/machine.h \
	src/softgpu/profile.c \
	src/softgpu/profile.h \
	src/softgpu/record.c \
	src/softgpu/record.h \
	src/softgpu/single_copy.h \
	src/softgpu/types.h \
	src/softgpu/driver/buffer.c \
	src/softgpu/driver/buffer.h \
	src/softgpu/driver/event.c \
	src/softgpu/driver/event.h \
	src/softgpu/driver/files.c \
	src/softgpu/driver/folders.c \
	src/softgpu/driver/gem.c \
	src/softgpu/driver/gem.h \
	src/softgpu/driver/include/drm/drm.h \
	src/softgpu/driver/interpose.h \
	src/softgpu/driver/kfd.c \
	src/softgpu/driver/kfd.h \
	src/softgpu/driver/libc.c \
	src/softgpu/driver/memory.c \
	src/softgpu/driver/memory.h \
	src/softgpu/driver/pci.c \
	src/softgpu/driver/pci.h \
	src/softgpu/driver/range.h \
	src/softgpu/driver/render.c \
	src/softgpu/driver/render.h \
	src/softgpu/driver/share.c \
	src/softgpu/driver/share.h \
	src/softgpu/driver/storage.c \
	src/softgpu/driver/storage.h \
	src/softgpu/driver/svm.c \
	src/softgpu/driver/svm.h \
	src/softgpu/driver/sysfs.c \
	src/softgpu/driver/sysfs.h \
	src/softgpu/driver/tree.c \
	src/softgpu/driver/tree.h \
	src/softgpu/driver/vm.c \
	src/softgpu/driver/vm.h \
	src/softgpu/driver/vram.c \
	src/softgpu/driver/vram.h \
	src/softgpu/driver/xnack.c \
	src/softgpu/driver/xnack.h \
	src/softgpu/queue/aql.c \
	src/softgpu/queue/aql.h \
	src/softgpu/queue/diagnose.c \
	src/softgpu/queue/diagnose.h \
	src/softgpu/queue/dispatch.c \
	src/softgpu/queue/dispatch.h \
	src/softgpu/queue/packet.c \
	src/softgpu/queue/packet.h \
	src/softgpu/queue/packet_record.c \
	src/softgpu/queue/queue.c \
	src/softgpu/queue/queue.h \
	src/softgpu/queue/scratch.c \
	src/softgpu/queue/scratch.h \
	src/softgpu/queue/sdma.c \
	src/softgpu/queue/sdma.h \
	src/softgpu/queue/table.c \
	src/softgpu/queue/table.h \
	src/softgpu/queue/worker.c \
	src/softgpu/queue/worker.h
include src/softgpu/check/Makefile.inc
include src/softgpu/debug/Makefile.inc
include src/softgpu/strict/Makefile.inc
include src/softgpu/wave/Makefile.inc
lib_femur_libfemur_softgpu_so_CPPFLAGS = $(AM_CPPFLAGS) $(DRM_CFLAGS) \
	-I$(srcdir)/src/softgpu/driver/include
# Results must not depend on the compiler's choice to fuse. The rest lets it vectorise the lanes.
lib_femur_libfemur_softgpu_so_CFLAGS = $(AM_CFLAGS) -ffp-contract=off \
	-fopenmp-simd -ftree-vectorize -funroll-loops -fno-math-errno -fno-trapping-math
lib_femur_libfemur_softgpu_so_LDFLAGS = $(LINK_SHARED)
lib_femur_libfemur_softgpu_so_LDADD = $(ZYDIS_LIBS) -lm
EXTRA_DIST += src/softgpu/.clang-format src/softgpu/.clang-tidy docs/reference/softgpu.md

# A folder that holds this library alone, so that the launcher can put it on the search path.
softgpu_link = lib/femur/softgpu/libfemur-softgpu.so
all-local: $(softgpu_link)
$(softgpu_link): | lib/femur/libfemur-softgpu.so
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $@ && $(LN_S) ../$(@F) $@
CLEANFILES += $(softgpu_link)
INSTALLED_LINKS += softgpu/libfemur-softgpu.so=../libfemur-softgpu.so
install-exec-local:
	$(MKDIR_P) '$(DESTDIR)$(femurexecdir)/softgpu'
