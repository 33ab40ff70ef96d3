#!/usr/bin/env bash
# The waits and fences that only these cases depend on.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/strict/ordering-O2
soft --soft=gfx90a,gfx90a --strict="${FEMUR_SOFT_STRICT:-2}" tests/strict/ordering-O2
