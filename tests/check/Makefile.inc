CHECK_TESTS = tests/check/command.sh tests/check/faults.sh tests/check/openmp.sh tests/check/sound.sh
TESTS += $(CHECK_TESTS)
EXTRA_DIST += $(CHECK_TESTS) tests/check/cases.h tests/check/common.sh tests/check/faults.hip \
	tests/check/openmp.c

if HAVE_HIPCC
check_DATA += tests/check/faults
endif
tests/check/faults: tests/check/faults.hip tests/check/cases.h
	$(HIP_BUILD) -O2 -gline-tables-only -o $@ $<

if HAVE_OMP_CC
check_DATA += tests/check/openmp
endif
tests/check/openmp: tests/check/openmp.c tests/check/cases.h
	$(OMP_BUILD) -gline-tables-only -o $@ $<
