#!/usr/bin/env bash
# femur selftest passes on the software GPU, and fails on one with a defect.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

# Each run below chooses its own mode.
unset FEMUR_SOFT_STRICT

selftest() {
	"$BUILDDIR/bin/femur" selftest "$@"
}

# sabotaged DEFECT ARG...
sabotaged() {
	SABOTAGE=$1 LD_PRELOAD=$BUILDDIR/tests/cli/sabotage.so selftest "${@:2}"
}

# finds DEFECT CHECK VERDICT OPTION...
finds() {
	exits 1 sabotaged "$1" "${@:4}" "$2"
	says out "^FAILED +$2 "
	says out "With FEMUR_SAFE=1 it $3"
}

# It only sleeps meanwhile.
sabotaged hang --soft kernels >"$work/hang" &
hang=$!

exits 125 selftest --soft kernel
says err 'no check "kernel"; there are: kernels '
checks=$(sed 's/.*there are: //' "$work/err" | wc -w)

succeeds env PATH=/nowhere "$BUILDDIR/bin/femur" selftest --soft=gfx90a,gfx90a
says out '^ok ' "$checks"
says out '^Femur [0-9.]+ on Linux '
says out '^ROCr: /.*libhsa-runtime64'
says out '^Device [01]: ' 2
succeeds selftest --soft=gfx90a:large-bar,gfx90a:large-bar --strict=1
says out '^ok ' "$checks"

succeeds selftest 'Peers, atomics,' device-kernargs --soft=gfx90a:no-atomics:small-bar
says out '^skipped ' 3
says out 'not on device 0: it has no PCIe atomics'
HIP_VISIBLE_DEVICES=-1 exits 1 selftest --soft
says out '^No device can be used'

# No check passes unless its kernels run.
exits 1 selftest --soft=gfx90a,gfx90a --no-exec
says out '^FAILED ' "$checks"

finds agent-acquire kernels passes --strict=1
finds system-acquire noncoherent fails --strict=1
finds system-release noncoherent fails --strict=1
finds short-dma dma fails --soft
finds slow-clock timestamps fails --soft
says out 'device 0: events measured [0-9.]+ ms, where the host saw'
finds no-interrupts interrupts fails --soft
(ulimit -c 0 && finds crash scratch fails --soft)
says out 'it ended by a signal: Aborted'

exits 1 wait $hang
says hang 'it did not end within 12 seconds'
says hang 'With FEMUR_SAFE=1 it passes'
