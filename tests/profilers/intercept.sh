#!/usr/bin/env bash
# Launches, copies, graphs and hostcalls are right on queues that a profiler intercepts.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

programs=(tests/hip/{random_overlap,streams}-O2 tests/graph/{nodes,capture}-O2 tests/module/kernels-O2)
need_built examples/matmul-O2 tests/profilers/intercept.so "${programs[@]}"

# Femur rings a doorbell itself only where nobody could be waiting for the call into ROCr.
FEMUR_LOG=1 succeeds soft examples/matmul-O2
says err 'queue 0, whose doorbell Femur rings'
for watcher in HSA_TOOLS_LIB="$BUILDDIR/tests/profilers/intercept.so" FEMUR_SAFE=1; do
	FEMUR_LOG=1 succeeds soft env "$watcher" examples/matmul-O2
	says err 'queue 0, whose doorbell ROCr rings'
done

for program in "${programs[@]}"; do
	HSA_TOOLS_LIB=$BUILDDIR/tests/profilers/intercept.so succeeds soft --soft=gfx90a,gfx90a "$program"
	grep -qE '^intercepted [1-9][0-9]+ packets$' "$work/err" || fail "$program: $(cat "$work/err")"
done
