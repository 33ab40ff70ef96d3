strict_test_scripts = tests/strict/mistakes.sh
TESTS += $(strict_test_scripts)
EXTRA_DIST += $(strict_test_scripts) tests/strict/mistakes.cl

check_PROGRAMS += tests/strict/mistakes
tests_strict_mistakes_SOURCES = tests/strict/mistakes.c tests/strict/plain_hsa.c \
	tests/strict/plain_hsa.h
tests_strict_mistakes_CFLAGS = $(TEST_CFLAGS)
tests_strict_mistakes_LDFLAGS = -rdynamic
tests_strict_mistakes_LDADD = $(HSA_LIBS)

check_DATA += tests/strict/mistakes.co
tests/strict/mistakes.co: tests/strict/mistakes.cl
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) $(GPU_CFLAGS) -O2 -mcpu=$(HIP_ARCH) \
		-mcode-object-version=4 -o $@ $<
