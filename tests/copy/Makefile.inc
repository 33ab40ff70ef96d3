TESTS += tests/copy/cases.sh
EXTRA_DIST += tests/copy/cases.sh tests/copy/copies.hip
HIP_CASES += tests/copy/copies-O2
