TESTS += tests/life/life.sh
EXTRA_DIST += tests/life/life.hip tests/life/life.sh tests/life/tries.awk
HIP_CASES += tests/life/life-O2

check_PROGRAMS += tests/life/handles
tests_life_handles_SOURCES = tests/life/handles.c
tests_life_handles_CFLAGS = $(TEST_CFLAGS) -I$(srcdir)/include
tests_life_handles_LDFLAGS = -Wl,-rpath-link,lib/femur
tests_life_handles_LDADD = lib/femur/libamdhip64.so.7

BUILT_SOURCES += src/hip/tries.inc
src/hip/tries.inc: src/hip/calls7.inc tests/life/tries.awk
	$(AM_V_GEN)$(AWK) -f $(srcdir)/tests/life/tries.awk $< >$@
