TESTS += tests/life/life.sh tests/life/refusals.sh
EXTRA_DIST += tests/life/life.hip tests/life/life.sh tests/life/refusals.sh \
	tests/life/services.hip
HIP_CASES += tests/life/life-O2

check_PROGRAMS += tests/life/handles
tests_life_handles_SOURCES = tests/life/handles.c
tests_life_handles_CFLAGS = $(TEST_CFLAGS) -I$(srcdir)/include
tests_life_handles_LDFLAGS = -Wl,-rpath-link,lib/femur
tests_life_handles_LDADD = lib/femur/libamdhip64.so.7

check_PROGRAMS += tests/life/refusals
tests_life_refusals_SOURCES = tests/life/refusals.c tests/life/refuser.c tests/life/refuser.h
tests_life_refusals_CFLAGS = $(tests_life_handles_CFLAGS)
tests_life_refusals_LDFLAGS = $(tests_life_handles_LDFLAGS) -rdynamic
tests_life_refusals_LDADD = lib/femur/libamdhip64.so.7 lib/femur/libomptarget.so.19.1

if HAVE_HIPCC
check_DATA += tests/life/services.co
endif
tests/life/services.co: tests/life/services.hip
	$(HIP_BUILD) -O2 --genco -o $@ $<
