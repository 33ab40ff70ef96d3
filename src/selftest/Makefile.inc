femurexec_PROGRAMS += lib/femur/femur-selftest
lib_femur_femur_selftest_SOURCES = \
	src/selftest/checks.h \
	src/selftest/dispatch.c \
	src/selftest/fixture.c \
	src/selftest/fixture.h \
	src/selftest/image.c \
	src/selftest/image.h \
	src/selftest/kernels.h \
	src/selftest/main.c \
	src/selftest/signals.c \
	src/selftest/visibility.c
lib_femur_femur_selftest_CPPFLAGS = $(HELPER_CPPFLAGS) -I$(srcdir)/include
lib_femur_femur_selftest_LDFLAGS = $(LINK_BESIDE_CORE)
lib_femur_femur_selftest_LDADD = lib/femur/libamdhip64.so.7 $(HELPER_LIBS)
lib_femur_femur_selftest_DEPENDENCIES = lib/femur/libamdhip64.so.7 $(HELPER_INPUTS)

SELFTEST_IMAGES = $(BUILTIN_TARGETS:%=src/selftest/kernels-%.co)
BUILT_SOURCES += src/selftest/kernels_images.inc
CLEANFILES += $(SELFTEST_IMAGES) $(SELFTEST_IMAGES:=.gz)
EXTRA_DIST += src/selftest/kernels.cl

src/selftest/kernels-%.co: src/selftest/kernels.cl src/selftest/kernels.h src/module/embedded.h
	$(EMBEDDED_BUILD)
src/selftest/kernels_images.inc: $(SELFTEST_IMAGES) Makefile
	$(EMBEDDED_LIST)
