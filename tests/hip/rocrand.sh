#!/usr/bin/env bash
# rocRAND draws the same bits on Femur as on AMD's runtime.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/hip/rocrand

soft tests/hip/rocrand >"$work/femur"
soft --runtime=system tests/hip/rocrand >"$work/amd"
[ -s "$work/amd" ]
cmp "$work/femur" "$work/amd"
