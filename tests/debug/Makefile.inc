DEBUG_TESTS = tests/debug/command.sh tests/debug/stepping.sh tests/debug/stops.sh
TESTS += $(DEBUG_TESTS)
EXTRA_DIST += $(DEBUG_TESTS) tests/debug/common.sh tests/debug/program.hip

if HAVE_HIPCC
check_DATA += tests/debug/program
endif
tests/debug/program: tests/debug/program.hip
	$(HIP_BUILD) -O0 -g -o $@ $<
