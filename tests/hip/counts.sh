#!/usr/bin/env bash
# What each operation of the benchmark hands to the GPU and the driver: exactly what counts.txt says,
# and no more than AMD's or LLVM's runtime does.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built bench/tally.so bench/hip-O2 bench/kernel.co
# The peers break strict mode's rules, and nothing runs that it could check.
FEMUR_SOFT_STRICT='' BENCH_SOFT=1 succeeds "$SRCDIR/bench/run" counts
openmp=1
[ -e bench/openmp ] || { openmp=0 && left_out "OpenMP's counts, for lack of its compiler"; }
awk -v openmp=$openmp -f "$SRCDIR/tests/hip/counts.awk" "$SRCDIR/tests/hip/counts.txt" "$work/out"
