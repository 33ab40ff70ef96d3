src_libcore_a_SOURCES += \
	src/module/builtin.c \
	src/module/builtin.h \
	src/module/builtin_shape.h \
	src/module/bundle.c \
	src/module/bundle.h \
	src/module/code_object.c \
	src/module/code_object.h \
	src/module/kernel.h \
	src/module/load.c \
	src/module/loaded.h \
	src/module/metadata.c \
	src/module/metadata.h \
	src/module/module.c \
	src/module/module.h \
	src/module/occupancy.c \
	src/module/occupancy.h \
	src/module/registry.c \
	src/module/registry.h \
	src/module/target.c \
	src/module/target.h \
	src/module/variable.c \
	src/module/watched.c \
	src/module/watched.h

# The built-in kernels, for each target that configure found this clang to know.
BUILTIN_IMAGES = $(BUILTIN_TARGETS:%=src/module/builtin-%.co)
nodist_src_libcore_a_SOURCES += src/module/builtin_images.inc
BUILT_SOURCES += src/module/builtin_images.inc
CLEANFILES += $(BUILTIN_IMAGES)
EXTRA_DIST += src/module/builtin_kernels.cl

# Version 4 loads on every ROCr; generic targets exist only from version 6.
src/module/builtin-%.co: src/module/builtin_kernels.cl src/module/builtin_shape.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) $(GPU_CFLAGS) -O2 -Wall -Wextra $(WERROR) \
		-mcpu=$* -mcode-object-version=$(if $(findstring generic,$*),6 -w,4) -o $@ $<

src/module/builtin_images.inc: $(BUILTIN_IMAGES) Makefile
	$(AM_V_GEN)for target in $(BUILTIN_TARGETS); do \
		echo "IMAGE(image_$$(echo $$target | tr - _), \"$$target\"," \
			"\"src/module/builtin-$$target.co\")"; \
	done >$@
