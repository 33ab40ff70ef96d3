#!/usr/bin/env bash
# The same as faults.sh and sound.sh, for OpenMP.
# shellcheck source=tests/check/common.sh
. "$SRCDIR/tests/check/common.sh"

judge_all "$SRCDIR/tests/check/openmp.c" tests/check/openmp

clean examples/solver
says out 'on the GPU: the result agrees'
clean examples/mixed
says out 'agrees with the CPU'
