#!/usr/bin/env bash
# The same as faults.sh, for OpenMP.
# shellcheck source=tests/check/common.sh
. "$SRCDIR/tests/check/common.sh"

judge_all "$SRCDIR/tests/check/openmp.c" tests/check/openmp
