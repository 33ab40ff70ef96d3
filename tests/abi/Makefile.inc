ABI_TESTS = \
	tests/abi/exports.sh \
	tests/abi/headers.sh \
	tests/abi/layers.sh \
	tests/abi/standalone.sh \
	tests/abi/table.sh

TESTS += $(ABI_TESTS)
EXTRA_DIST += $(ABI_TESTS) \
	tests/abi/differences.txt \
	tests/abi/headers.py \
	tests/abi/layers.py \
	tests/abi/usage.cc
