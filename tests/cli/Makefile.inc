CLI_TESTS = tests/cli/launcher.sh tests/cli/redirect.sh
TESTS += $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS)
