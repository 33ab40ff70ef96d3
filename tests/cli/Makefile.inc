CLI_TESTS = tests/cli/bench.sh tests/cli/doctor.sh tests/cli/launcher.sh tests/cli/machines.sh tests/cli/redirect.sh \
	tests/cli/selftest.sh tests/cli/trace.sh tests/cli/wheels.sh
TESTS += $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS) tests/cli/constructs.c tests/cli/observed.hip tests/cli/timeline.py
HIP_CASES += tests/cli/observed-O2
tests/cli/observed-O2: HIPFLAGS += -Xarch_host -g

check_PROGRAMS += tests/cli/sabotage.so
tests_cli_sabotage_so_SOURCES = tests/cli/sabotage.c
tests_cli_sabotage_so_CFLAGS = $(TEST_CFLAGS) -fPIC
tests_cli_sabotage_so_LDFLAGS = -shared

if HAVE_OMP_CC
check_DATA += tests/cli/constructs
endif
tests/cli/constructs: tests/cli/constructs.c
	$(OMP_BUILD) -gline-tables-only -o $@ $<
