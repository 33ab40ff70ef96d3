TESTS += tests/memory/cases.sh
EXTRA_DIST += tests/memory/cases.sh tests/memory/support.h tests/memory/allocations.hip \
	tests/memory/pools.hip tests/memory/virtual.hip
MEMORY_CASES = tests/memory/allocations-O2 tests/memory/pools-O2 tests/memory/virtual-O2
HIP_CASES += $(MEMORY_CASES)

$(MEMORY_CASES): tests/memory/support.h
