# The script builds the targets itself, with the clang that has libFuzzer.
TESTS += tests/fuzz/fuzz.sh
EXTRA_DIST += tests/fuzz/bundle.c tests/fuzz/bundles.py tests/fuzz/code_object.c \
	tests/fuzz/decoder.c tests/fuzz/fuzz.sh tests/fuzz/printf.c tests/fuzz/target.h \
	tests/fuzz/visibility.c
CLEANFILES += fuzz-*
