CHECK_TESTS = tests/check/command.sh tests/check/faults.sh tests/check/openmp.sh \
	tests/check/races.sh tests/check/sound.sh
TESTS += $(CHECK_TESTS)
EXTRA_DIST += $(CHECK_TESTS) tests/check/common.sh tests/check/faults.hip tests/check/helpers.h \
	tests/check/openmp.c tests/check/races.hip

if HAVE_HIPCC
check_DATA += tests/check/faults tests/check/races
endif
tests/check/faults tests/check/races: %: %.hip tests/check/helpers.h $(HIP_HARNESS)
	$(HIP_BUILD) -O2 -gline-tables-only -o $@ $<

if HAVE_OMP_CC
check_DATA += tests/check/openmp
endif
tests/check/openmp: tests/check/openmp.c tests/harness.h
	$(OMP_BUILD) -gline-tables-only -o $@ $<
