# The script builds the targets itself, with the clang that has libFuzzer.
TESTS += tests/fuzz/fuzz.sh
EXTRA_DIST += tests/fuzz/bundle.c tests/fuzz/code_object.c tests/fuzz/decoder.c tests/fuzz/fuzz.sh \
	tests/fuzz/kpack.c tests/fuzz/narrow_fields.c tests/fuzz/no_tools.c \
	tests/fuzz/offload.c tests/fuzz/printf.c \
	tests/fuzz/printf_buffer.c tests/fuzz/seeds.py tests/fuzz/target.h tests/fuzz/visibility.c
CLEANFILES += fuzz-*

TESTS += tests/fuzz/limits
check_PROGRAMS += tests/fuzz/limits
tests_fuzz_limits_CFLAGS = $(TEST_CFLAGS)
tests_fuzz_limits_LDADD = src/libcore.a $(CORE_LIBS)
