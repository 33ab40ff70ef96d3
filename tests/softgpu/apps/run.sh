#!/usr/bin/env bash
# The part of scripts/test-apps that runs among the applications: run.sh PART ARCH
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

part=$1 arch=$2
libraries=/usr/lib/x86_64-linux-gnu
export PATH=$PATH:/usr/libexec/x86_64-linux-gnu/llama.cpp-tests TEST_SECONDS=7200

llvm=$(compgen -c llvm-mc- | sort | tail -n 1)
llvm=${llvm##*-}
rocwmma=/usr/libexec/rocm/librocwmma-tests

runs() {
	succeeds soft --soft="$arch" "$@"
}

has_no_fault() {
	succeeds timeout $TEST_SECONDS "$BUILDDIR/bin/femur" check --soft="$arch" "$@"
	says err '^femur: 0 faults found in '
	echo "no fault in ${*##*/}"
}

# model NAME [RUNNER]. With no GPU, the program would compare the CPU with itself, and pass.
model() {
	"${2:-runs}" test-llama-archs -s 1 -a "^$1\$"
	sed 's/\x1b\[[0-9;]*m//g' "$work/out" "$work/err" | grep -E "^\| *$1\|Femur software GPU\|[^|]*\| *OK" ||
		fail "$1 did not run on the GPU: $(cat "$work/out" "$work/err")"
}

operations() {
	soft --soft="$arch" python3 -B "$SRCDIR/tests/softgpu/apps/backend_ops.py" "$@"
}

build_library_tests() {
	hip_build "$work/libraries" "$arch" tests/softgpu/apps/libraries.hip -gline-tables-only \
		-lrocblas -lrocrand -lrocsparse
}

# Every function of the device libraries, used or not.
build_device_libraries() {
	local bitcode name wave=on left_out=none

	bitcode=$(dirname "$(find /usr/lib -name ocml.bc -print -quit)")
	[[ $arch = gfx9* ]] || wave=off
	# gfx942 and gfx950 have no images, and LLVM 21 crashes on one function for gfx1030.
	[[ $arch != gfx9[45]* ]] || left_out=image
	[ "$arch" != gfx1030 ] || left_out=bytealign
	for name in ocml ockl hip oclc_abi_version_600 "oclc_isa_version_${arch#gfx}" "oclc_wavefrontsize64_$wave" \
		oclc_{correctly_rounded_sqrt_on,daz_opt_off,finite_only_off,unsafe_math_off}; do
		[ -e "$bitcode/$name.bc" ] || continue
		"llvm-dis-$llvm" -o - "$bitcode/$name.bc" |
			sed "/@[^(]*$left_out/!{/^define/s/linkonce_odr/weak_odr/}" >"$work/$name.ll"
	done
	"llvm-link-$llvm" "$work"/*.ll | "opt-$llvm" -passes='always-inline,default<O1>' -mcpu="$arch" |
		"llc-$llvm" -mcpu="$arch" -filetype=obj -o "$work/device.o" 2>"$work/err" ||
		fail "$(tail "$work/err")"
}

# rocwmma_test PROGRAM OPTION...: a case that the GPU cannot run says SKIPPED, and is not counted.
rocwmma_test() {
	local count

	runs "$@"
	count=$(grep -c ' PASSED$' "$work/out") || true
	echo "${1##*/}: $count"
	passed=$((passed + count))
}

# The programs are built once, with code for all of RUNTIME_GPUS that can compile them.
test_runtime() {
	local program with_images='' all='' name status=0 cases=(tests/life/life-O2
		tests/hip/{streams,overlap,random_overlap,defaults}-O2 tests/copy/copies-O2
		tests/memory/{allocations,pools,virtual}-O2 tests/graph/{capture,nodes,model}-O2
		tests/module/{launches,cooperative,lifetime,kernels}-O2 tests/strict/ordering-O2)

	for name in ${RUNTIME_GPUS:-gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1151 gfx1201}; do
		all+=${all:+,}$name
		[[ $name = gfx9[45]* ]] || with_images+=${with_images:+,}$name
	done
	cd "$BUILDDIR"
	rm -f bench/kernel.co
	make -s -j"$(nproc)" HIP_ARCH="$all" "${cases[@]}" tests/module/{module,lifetime}.co \
		bench/{tally.so,hip-O2}
	make -s HIP_ARCH="$with_images" tests/copy/textures-O2
	make -s HIP_ARCH="$arch" bench/kernel.co
	[[ $arch = gfx9[45]* ]] || cases+=(tests/copy/textures-O2)
	for program in "${cases[@]}"; do
		name=$arch,$arch
		[[ $program != *ordering* ]] || name+=,$arch:pcie:small-bar,$arch:pcie:small-bar
		(succeeds soft --soft="$name" --strict="${FEMUR_SOFT_STRICT:-2}" "$program") || status=1
		echo "$program: $(cat "$work/out" "$work/err" | grep -c '^case ') cases"
	done
	FEMUR_SOFT=$arch FEMUR_SOFT_STRICT='' BENCH_SOFT=1 succeeds "$SRCDIR/bench/run" counts
	awk -v other_gpu=1 -f "$SRCDIR/tests/hip/counts.awk" "$SRCDIR/tests/hip/counts.txt" "$work/out"
	return $status
}

# picks TARGET GPU: code for the target gets that GPU.
picks() {
	hip_build "$work/matmul" "$1" examples/matmul.hip -w
	succeeds soft "$work/matmul"
	says out " on $2.* agrees with the CPU"
	succeeds launch selftest --soft="$2,$2" --strict=2
	echo "$1 runs on $2: $(tail -n 1 "$work/out")"
}

test_siblings() {
	local name siblings=() generic=

	case $arch in
	gfx942) generic=gfx9-4-generic ;;
	gfx1030) generic=gfx10-3-generic siblings=(gfx103{1..6}) ;;
	gfx1100) generic=gfx11-generic siblings=(gfx110{1..3}) ;;
	gfx1151) siblings=(gfx115{0,2,3}) ;;
	gfx1201) generic=gfx12-generic siblings=(gfx1200) ;;
	esac
	picks "${generic:-$arch}" "$arch"
	for name in "${siblings[@]}"; do
		picks "$name" "$name"
	done
}

case $part in
quick)
	model llama
	operations --count 1 --only 'MUL_MAT|SOFT_MAX|RMS_NORM|ROPE'
	;;
models)
	for name in llama qwen2 qwen3moe gemma2 phi3 mamba; do
		model $name
	done
	;;
operations)
	operations --count "${CASES_PER_GROUP:-2}"
	;;
libraries)
	build_library_tests
	# Debian builds the others for no gfx950. rocPRIM is all headers.
	only=()
	[ "$arch" != gfx950 ] || only=(rocprim_algorithms rocprim_scan_of_64_bits)
	soft --soft="$arch" "$work/libraries" "${only[@]}"
	;;
hipblaslt)
	hip_build "$work/hipblaslt" "$arch" tests/softgpu/apps/hipblaslt.hip -lhipblaslt
	soft --soft="$arch" "$work/hipblaslt"
	;;
rocwmma)
	passed=0
	for program in "$rocwmma"/*{_test,-validate}; do
		# This one has 6,000 cases even in its smallest set.
		[[ $program != *coop_sync* || ${ROCWMMA_SET-} ]] || continue
		# The reference of these is rocBLAS, which Debian does not build for gfx950.
		[[ $program != */gemm* || $arch != gfx950 ]] || continue
		rocwmma_test "$program" --emulation "${ROCWMMA_SET:-smoke}"
	done
	rocwmma_test $rocwmma/cross_lane_ops_test --gtest_filter='*Swizzle*'
	echo "$passed cases passed"
	[ $passed != 0 ]
	;;
triton)
	TRITON_CACHE_DIR=$work soft --soft="$arch" "$TRITON_PYTHON" -B \
		"$SRCDIR/tests/softgpu/apps/triton_kernels.py" "$arch"
	bash "$SRCDIR/tests/apps/run.sh" triton-launcher "$arch"
	;;
rccl | tools)
	bash "$SRCDIR/tests/apps/run.sh" "$part" "$arch"
	;;
runtime)
	test_runtime
	;;
families)
	bash "$SRCDIR/tests/softgpu/families.sh" "$arch"
	;;
siblings)
	test_siblings
	;;
check)
	hip_build "$work/faults" "$arch" tests/check/faults.hip -gline-tables-only
	# On the others, a grid's barrier spins on memory, which is never called a deadlock.
	[[ $arch = gfx90a || $arch = gfx1030 ]] || export LEFT_OUT=grid_lacks_block
	bash "$SRCDIR/tests/check/faults.sh" "$work/faults"
	hip_build "$work/races" "$arch" tests/check/races.hip -gline-tables-only
	bash "$SRCDIR/tests/check/races.sh" "$work/races"
	build_library_tests
	has_no_fault "$work/libraries" rocprim_algorithms rocprim_scan_of_64_bits
	[ "$arch" = gfx950 ] || has_no_fault "$work/libraries" rocrand rocsparse
	if ! command -v llama-bench >/dev/null; then
		left_out "the libraries that Debian does not build for $arch"
		exit 0
	fi
	has_no_fault "$work/libraries" rocblas
	model llama has_no_fault
	# That has only a prompt. This generates tokens one by one, with graphs.
	runs test-llama-archs -s 1 -a '^llama$' -o "$work"
	has_no_fault llama-bench -m "$work/llama-dense.gguf" -p 0 -n 8 -r 1 -t 1
	says out 'ROCm.* tg8 '
	;;
instructions)
	build_device_libraries
	shopt -s nullglob
	"$programs/census" "$arch" "$work/device.o" $libraries/ggml/*/libggml-hip.so \
		$libraries/lib{rocblas,rocrand,rocsparse,hipblas*}.so $rocwmma/*{_test,-validate} \
		$libraries/{rocblas/*,hipblaslt}/library/*"$arch"*.{co,hsaco} >"$work/words"
	# LLVM warns of some that it decodes all the same. One that it cannot is missed in the count.
	disassemble "$arch" "$llvm" <"$work/words" 2>/dev/null |
		"$programs/decoder" "$arch" --shipped "$(wc -l <"$work/words")"
	;;
*)
	fail "there is no part '$part'"
	;;
esac
