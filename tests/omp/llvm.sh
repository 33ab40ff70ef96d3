#!/usr/bin/env bash
# C, C++ and Fortran from each LLVM that is installed run on Femur, and on LLVM's own runtime.
# `scripts/test-compilers` runs this among all that Debian has.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

export FEMUR_SOFT=gfx90a,gfx90a OMP_TARGET_OFFLOAD=mandatory
sources=$SRCDIR/tests/omp
tested=0

# runs PROGRAM [ARG...]: it passes on Femur, and a trace has its kernels.
runs() {
	succeeds launch trace --soft -o "$work/trace.json" "$@"
	grep -q __omp_offloading_ "$work/trace.json" || fail "the trace of $* has no kernel"
}

# LLVM's runtime leaves mappings behind that later cases would meet, so each gets a process.
agrees_with_llvm() {
	local name

	with_peers || return 0
	for name in $(soft "$1" --list --peer); do
		succeeds peer "$1" "$name"
	done
}

test_c_and_cxx() {
	succeeds "clang++-$release" "${flags[@]}" -fopenmp-version=$((release >= 23 ? 61 : 51)) \
		"$sources/objects.cc" -o "$work/objects"
	runs "$work/objects"
	agrees_with_llvm "$work/objects"
	# openmp.sh has done the rest for the compiler of the build.
	[ "$(realpath "$libraries")" != "$(realpath "$OMP_LIBDIR")" ] || return 0
	succeeds "clang-$release" "${flags[@]}" -fopenmp-version=51 -gline-tables-only \
		"$sources/data.c" -o "$work/data"
	runs "$work/data"
	succeeds "clang-$release" "${flags[@]}" -DREQUIRES "$sources/unified.c" -o "$work/unified"
	HSA_XNACK=1 runs "$work/unified"
	[ "$release" -lt 22 ] || succeeds soft "$work/data" stride_in_one_dimension stride_in_a_member
}

test_fortran() {
	succeeds "flang-$release" "${flags[@]}" -fopenmp-version=52 "$sources/arrays.f90" -o "$work/arrays"
	runs "$work/arrays"
	says out '^all agree$'
	! with_peers || succeeds peer "$work/arrays"
	[ -e "$device_library" ] || return 0
	succeeds "flang-$release" "${flags[@]}" "$SRCDIR/examples/heat.f90" -o "$work/heat"
	runs "$work/heat"
	says out 'agrees with the CPU'
}

for release in ${LLVM_RELEASES:-19 20 21 22 23 24}; do
	command -v "clang-$release" >/dev/null || continue
	libraries=$("clang-$release" -print-resource-dir)/../..
	[ -e "$libraries/libomptarget.so" ] || continue
	export LD_LIBRARY_PATH=$libraries
	flags=(-O2 -fopenmp --offload-arch=gfx90a -L"$libraries")
	bitcode=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode
	[ ! -d $bitcode ] || flags+=("--rocm-device-lib-path=$bitcode")
	device_library=$(find "$libraries/" -maxdepth 2 -name 'libomptarget-amdgpu*.bc' -print -quit)
	if [ ! -e "$device_library" ]; then
		"clang-$release" --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -ffreestanding -O2 \
			-emit-llvm -c "$sources/no_library.c" -o "$work/library.bc"
		flags+=(-nogpulib -Xoffload-linker "$work/library.bc")
	fi
	echo "LLVM $release"
	test_c_and_cxx
	if command -v "flang-$release" >/dev/null; then
		test_fortran
	else
		left_out "Fortran, for lack of flang-$release"
	fi
	tested=$((tested + 1))
done
[ $tested != 0 ] || skip "no clang with OpenMP offloading is installed"
