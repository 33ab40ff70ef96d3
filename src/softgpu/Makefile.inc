femurexec_PROGRAMS += lib/femur/libfemur-softgpu.so
lib_femur_libfemur_softgpu_so_SOURCES = \
	src/softgpu/config.c \
	src/softgpu/config.h \
	src/softgpu/host.c \
	src/softgpu/host.h \
	src/softgpu/machine.c \
	src/softgpu/machine.h \
	src/softgpu/types.h \
	src/softgpu/driver/buffer.c \
	src/softgpu/driver/buffer.h \
	src/softgpu/driver/event.c \
	src/softgpu/driver/event.h \
	src/softgpu/driver/gem.c \
	src/softgpu/driver/gem.h \
	src/softgpu/driver/include/drm/drm.h \
	src/softgpu/driver/interpose.h \
	src/softgpu/driver/kfd.c \
	src/softgpu/driver/kfd.h \
	src/softgpu/driver/libc.c \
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
	src/softgpu/driver/vm.c \
	src/softgpu/driver/vm.h \
	src/softgpu/queue/aql.c \
	src/softgpu/queue/aql.h \
	src/softgpu/queue/diagnose.c \
	src/softgpu/queue/diagnose.h \
	src/softgpu/queue/dispatch.c \
	src/softgpu/queue/dispatch.h \
	src/softgpu/queue/engine.c \
	src/softgpu/queue/engine.h \
	src/softgpu/queue/queue.c \
	src/softgpu/queue/queue.h \
	src/softgpu/queue/sdma.c \
	src/softgpu/queue/sdma.h \
	src/softgpu/wave/code.c \
	src/softgpu/wave/code.h \
	src/softgpu/wave/crosslane.c \
	src/softgpu/wave/crosslane.h \
	src/softgpu/wave/decode.c \
	src/softgpu/wave/decode.h \
	src/softgpu/wave/group.c \
	src/softgpu/wave/group.h \
	src/softgpu/wave/gws.c \
	src/softgpu/wave/gws.h \
	src/softgpu/wave/image.c \
	src/softgpu/wave/image.h \
	src/softgpu/wave/inst.h \
	src/softgpu/wave/integer.h \
	src/softgpu/wave/isa.def \
	src/softgpu/wave/isa_rows.h \
	src/softgpu/wave/lanes.c \
	src/softgpu/wave/lanes.h \
	src/softgpu/wave/launch.c \
	src/softgpu/wave/launch.h \
	src/softgpu/wave/memory.c \
	src/softgpu/wave/real.c \
	src/softgpu/wave/real.h \
	src/softgpu/wave/real_width.h \
	src/softgpu/wave/resource.h \
	src/softgpu/wave/scalar.c \
	src/softgpu/wave/simd.c \
	src/softgpu/wave/simd.h \
	src/softgpu/wave/texel.c \
	src/softgpu/wave/texel.h \
	src/softgpu/wave/transfer.c \
	src/softgpu/wave/transfer.h \
	src/softgpu/wave/units.h \
	src/softgpu/wave/vector.c \
	src/softgpu/wave/wave.c \
	src/softgpu/wave/wave.h
lib_femur_libfemur_softgpu_so_CPPFLAGS = $(AM_CPPFLAGS) $(DRM_CFLAGS) \
	-I$(srcdir)/src/softgpu/driver/include
# Results must not depend on the compiler's choice to fuse. The rest lets it vectorise the lanes.
lib_femur_libfemur_softgpu_so_CFLAGS = $(AM_CFLAGS) -ffp-contract=off \
	-fopenmp-simd -ftree-vectorize -funroll-loops -fno-math-errno -fno-trapping-math
lib_femur_libfemur_softgpu_so_LDFLAGS = $(LINK_SHARED)
lib_femur_libfemur_softgpu_so_LDADD = -lm
EXTRA_DIST += src/softgpu/.clang-format src/softgpu/.clang-tidy docs/softgpu.md

# A folder that holds this library alone, so that the launcher can put it on the search path.
softgpu_link = lib/femur/softgpu/libfemur-softgpu.so
all-local: $(softgpu_link)
$(softgpu_link): | lib/femur/libfemur-softgpu.so
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $@ && $(LN_S) ../$(@F) $@
CLEANFILES += $(softgpu_link)
INSTALLED_LINKS += softgpu/libfemur-softgpu.so=../libfemur-softgpu.so
install-exec-local:
	$(MKDIR_P) '$(DESTDIR)$(femurexecdir)/softgpu'
