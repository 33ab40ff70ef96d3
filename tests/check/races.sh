#!/usr/bin/env bash
# The same as faults.sh, for races within a kernel.
# shellcheck source=tests/check/common.sh
. "$SRCDIR/tests/check/common.sh"

judge_all "$SRCDIR/tests/check/races.hip" "${1:-tests/check/races}"
