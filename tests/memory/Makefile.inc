TESTS += tests/memory/capacity.sh tests/memory/cases.sh
EXTRA_DIST += tests/memory/capacity.sh tests/memory/capacity.hip tests/memory/rows.c
EXTRA_DIST += tests/memory/cases.sh tests/memory/support.h tests/memory/allocations.hip \
	tests/memory/pools.hip tests/memory/virtual.hip
MEMORY_CASES = tests/memory/allocations-O2 tests/memory/capacity-O2 tests/memory/pools-O2 \
	tests/memory/virtual-O2
HIP_CASES += $(MEMORY_CASES)

$(MEMORY_CASES) tests/hip/defaults-O2 tests/hip/settings-O2: tests/memory/support.h

if HAVE_OMP_CC
check_DATA += tests/memory/rows
endif
tests/memory/rows: tests/memory/rows.c tests/harness.h
	$(OMP_BUILD) -o $@ $<
