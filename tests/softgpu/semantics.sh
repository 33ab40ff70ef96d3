#!/usr/bin/env bash
# The same source gives the same results on the software GPU and on the CPU.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

at_both_levels semantics
