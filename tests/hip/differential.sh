#!/usr/bin/env bash
# Femur answers as AMD's runtime does, except for exactly what differences.txt lists.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/hip/differential-O2
find_amd

for runtime in femur system; do
	soft --soft=gfx90a,gfx90a --runtime=$runtime tests/hip/differential-O2 >"$work/$runtime"
done
awk -v abi="$abi" -f "$SRCDIR/tests/hip/differential.awk" \
	"$SRCDIR/docs/reference/compatibility.md" "$SRCDIR/tests/hip/differences.txt" "$work/femur" "$work/system"
