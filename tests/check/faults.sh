#!/usr/bin/env bash
# Each faulty HIP program gets one report, on the line that is marked, and each sound one none.
# shellcheck source=tests/check/common.sh
. "$SRCDIR/tests/check/common.sh"

judge_all "$SRCDIR/tests/check/faults.hip" "${1:-tests/check/faults}"
