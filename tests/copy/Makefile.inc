TESTS += tests/copy/cases.sh tests/copy/no_builtins.sh
EXTRA_DIST += tests/copy/cases.sh tests/copy/no_builtins.sh tests/copy/support.h tests/copy/copies.hip \
	tests/copy/picture.hip tests/copy/textures.hip
HIP_CASES += tests/copy/copies-O2 tests/copy/textures-O2

check_PROGRAMS += tests/copy/arrays tests/copy/boxes
tests_copy_arrays_CFLAGS = $(TEST_CFLAGS) -I$(srcdir)/include
tests_copy_arrays_LDFLAGS = -Wl,-rpath-link,lib/femur
tests_copy_arrays_LDADD = lib/femur/libamdhip64.so.7
tests_copy_boxes_CFLAGS = $(tests_copy_arrays_CFLAGS)
tests_copy_boxes_LDFLAGS = $(tests_copy_arrays_LDFLAGS)
tests_copy_boxes_LDADD = $(tests_copy_arrays_LDADD)

check_PROGRAMS += tests/copy/no_builtins.so
tests_copy_no_builtins_so_SOURCES = tests/copy/no_builtins.c $(lib_femur_libfemur_so_0_SOURCES)
tests_copy_no_builtins_so_CFLAGS = $(TEST_CFLAGS) -fPIC
tests_copy_no_builtins_so_DEPENDENCIES = src/libcore.a
tests_copy_no_builtins_so_LDFLAGS = $(lib_femur_libfemur_so_0_LDFLAGS) -Wl,--wrap=femur_embedded_choose
tests_copy_no_builtins_so_LDADD = $(lib_femur_libfemur_so_0_LDADD)

if HAVE_HIPCC
check_DATA += tests/copy/picture.co
endif
tests/copy/picture.co: tests/copy/picture.hip
	$(HIP_BUILD) -O2 --genco -o $@ $<
