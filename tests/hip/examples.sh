#!/usr/bin/env bash
# The examples pass on Femur, however it is put under them, and on AMD's runtime.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built examples/matmul-O2
find_amd
own=$BUILDDIR/lib/femur
softgpu=$own/softgpu/libfemur-softgpu.so

# Only Femur logs, which shows who ran the program.
export FEMUR_LOG=1
passes() {
	local femur_loads=$1

	succeeds "${@:2}"
	says out 'agrees with the CPU'
	[ "$(grep -c '^femur: .*created queue 0' "$work/err")" = "$femur_loads" ] ||
		fail "the wrong runtime ran: ${*:2}"
}

for example in examples/{matmul,reduce,stencil,module}; do
	for level in O0 O2; do
		passes 1 soft "$example-$level"
		! with_peers || passes 0 soft --runtime=system "$example-$level"
	done
	passes 1 env LD_PRELOAD="$sanitizer $softgpu:$own/libamdhip64.so.$abi" "$example-O2"
	passes 1 env LD_PRELOAD="$sanitizer $softgpu" LD_LIBRARY_PATH="$own" "$example-O2"
	for setting in FEMUR_SAFE=1 HIP_FORCE_DEV_KERNARG=1 GPU_MAX_HW_QUEUES=1; do
		passes 1 soft env $setting "$example-O2"
	done
done
