#!/usr/bin/env bash
# What each operation of the benchmark hands to the GPU and the driver: exactly what counts.txt says,
# and no more than AMD's or LLVM's runtime does.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built bench/tally.so bench/hip-O2 bench/kernel.co
# The peers break strict mode's rules, and nothing runs that it could check.
FEMUR_SOFT_STRICT='' BENCH_SOFT=1 succeeds "$SRCDIR/bench/run" counts
awk -f "$SRCDIR/tests/hip/counts.awk" "$SRCDIR/tests/hip/counts.txt" "$work/out"
