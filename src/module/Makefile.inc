src_libcore_a_SOURCES += \
	src/module/blocking_call.c \
	src/module/blocking_call.h \
	src/module/builtin.c \
	src/module/builtin.h \
	src/module/builtin_shape.h \
	src/module/bundle.c \
	src/module/bundle.h \
	src/module/code_object.c \
	src/module/code_object.h \
	src/module/embedded.c \
	src/module/embedded.h \
	src/module/kernel.h \
	src/module/kernels.c \
	src/module/kernels.h \
	src/module/kpack.c \
	src/module/kpack.h \
	src/module/kpack_search.c \
	src/module/kpack_search.h \
	src/module/loaded.c \
	src/module/loaded.h \
	src/module/messagepack.h \
	src/module/metadata.c \
	src/module/metadata.h \
	src/module/module.c \
	src/module/module.h \
	src/module/occupancy.c \
	src/module/occupancy.h \
	src/module/processor.h \
	src/module/state.h \
	src/module/target.c \
	src/module/target.h \
	src/module/variable.c \
	src/module/variable.h

# The built-in kernels, for each target that configure found this clang to know.
BUILTIN_IMAGES = $(BUILTIN_TARGETS:%=src/module/builtin-%.co)
nodist_src_libcore_a_SOURCES += src/module/builtin_images.inc
BUILT_SOURCES += src/module/builtin_images.inc
CLEANFILES += $(BUILTIN_IMAGES) $(BUILTIN_IMAGES:=.gz)
EXTRA_DIST += src/module/builtin_kernels.cl

# For embedded.h. Version 4 loads on every ROCr; generic targets exist only from version 6.
EMBEDDED_VERSION = $(if $(findstring generic,$*),6,4)
EMBEDDED_BUILD = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) $(GPU_CFLAGS) -O2 -Wall -Wextra $(WERROR) \
	-mcpu=$* -mcode-object-version=$(EMBEDDED_VERSION) -DFEMUR_CODE_VERSION=$(EMBEDDED_VERSION) \
	$(if $(findstring generic,$*),-w) -o $@ $<
# Eight make a pack, which is named after the first.
EMBEDDED_LIST = $(AM_V_GEN)echo $(BUILTIN_TARGETS) | xargs -n 8 | while read -r first others; do \
	pack=$(@:_images.inc=)-$$first.co.gz offset=0; \
	for target in $$first $$others; do \
		file=$(@:_images.inc=)-$$target.co; size=$$(wc -c <$$file); cat $$file; \
		echo "IMAGE(pack_$$(echo $$first | tr - _), \"$$target\", \"$$pack\", $$offset, $$size)" >&3; \
		offset=$$((offset + size)); \
	done | gzip -9n >$$pack; \
	done 3>$@

src/module/builtin-%.co: src/module/builtin_kernels.cl src/module/builtin_shape.h src/module/embedded.h
	$(EMBEDDED_BUILD)
src/module/builtin_images.inc: $(BUILTIN_IMAGES) Makefile
	$(EMBEDDED_LIST)
