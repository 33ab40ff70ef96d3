#!/usr/bin/env bash
# C, C++ and Fortran from each GCC that can offload run on Femur, and on GCC's own plugin.
# `scripts/test-compilers` runs this among all that Debian has.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

export FEMUR_SOFT=gfx90a,gfx90a OMP_TARGET_OFFLOAD=mandatory
ulimit -c 0
sources=$SRCDIR/tests/omp
tested=0

# build COMPILER SOURCE [OPTION...]: makes $work/program.
build() {
	succeeds "$1-$release" -O2 -foffload=amdgcn-amdhsa -foffload-options=-march=gfx90a "${@:2}" \
		-o "$work/program"
}

# The program passes on Femur alone, and a trace has its kernels.
runs_on_femur() {
	succeeds launch trace --soft -o "$work/trace.json" "$work/program"
	says err 'does not run on Femur' 0
	grep -q '_omp_fn' "$work/trace.json" || fail "the trace has no kernel"
}

# runs [ARG...]: it also passes on GCC's plugin, with those arguments.
runs() {
	runs_on_femur
	! with_peers || succeeds peer "$work/program" "$@"
}

test_endings() {
	succeeds soft "$work/program" printing
	says out '^a line$' 1100
	says out '^42 teams of 16$'
	exits 42 soft "$work/program" exiting
	exits 134 soft "$work/program" aborting
	exits 134 soft "$work/program" fault
	says err 'error: the device faulted in fault._omp_fn'
}

# The launcher and the doctor find the code's target, and another GPU is told why it is refused.
test_another_target() {
	build gcc -fopenmp "$sources/gcc.c" -foffload-options=-march=gfx10-3-generic
	FEMUR_SOFT='' succeeds soft "$work/program" variables_live_on_the_device_between_regions
	exits 1 launch doctor --soft "$work/program"
	says out '^ok +(abi .* takes Femur.s plugin|code +program has code for gfx10-3-generic)$' 2
	exits 1 soft "$work/program"
	says err 'the binary has code for gfx10-3-generic, but device 0 needs gfx90a'
}

for release in ${GCC_RELEASES:-14 15 16}; do
	command -v "x86_64-linux-gnu-accel-amdgcn-amdhsa-gcc-$release" >/dev/null || continue
	echo "GCC $release"
	build gcc -fopenmp "$sources/gcc.c"
	runs --peer
	test_endings
	[ "$release" -lt 16 ] || succeeds soft "$work/program" managed_memory_is_shared_with_the_host
	build gcc -fopenacc "$sources/openacc.c"
	runs --peer
	build g++ -fopenmp "$sources/objects.cc"
	runs --peer
	build gfortran -fopenmp "$SRCDIR/examples/heat.f90"
	runs
	build gcc -fopenmp -D__HIP_PLATFORM_AMD__ "$sources/with_hip.c" -lamdhip64
	FEMUR_SOFT=gfx90a,gfx1030,gfx90a HIP_VISIBLE_DEVICES=2,0 runs_on_femur
	# GCC 14 can neither map allocatable components, nor make an interop object.
	if [ "$release" -ge 15 ]; then
		build gfortran -fopenmp "$sources/arrays.f90"
		runs
		build gcc -fopenmp -D__HIP_PLATFORM_AMD__ "$SRCDIR/examples/mixed.c" \
			examples/mixed_kernel.o -lamdhip64
		runs_on_femur
	fi
	build gcc -fopenmp -DREQUIRES "$sources/unified.c"
	HSA_XNACK=1 runs --peer
	[ "$release" -lt 16 ] || test_another_target
	tested=$((tested + 1))
done
[ $tested != 0 ] || skip "no GCC that offloads to AMD GPUs is installed"
