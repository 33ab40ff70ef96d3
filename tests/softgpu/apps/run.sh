#!/usr/bin/env bash
# The part of scripts/test-apps that runs among the applications: run.sh PART ARCH
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

part=$1 arch=$2
libraries=/usr/lib/x86_64-linux-gnu
export PATH=$PATH:/usr/libexec/x86_64-linux-gnu/llama.cpp-tests TEST_SECONDS=7200

runs() {
	succeeds soft --soft="$arch" "$@"
}

has_no_fault() {
	succeeds timeout $TEST_SECONDS "$BUILDDIR/bin/femur" check --soft="$arch" "$@"
	says err '^femur: 0 faults found$'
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
	# gfx942 has no images, and LLVM 21 crashes on one function for gfx1030.
	[ "$arch" != gfx942 ] || left_out=image
	[ "$arch" != gfx1030 ] || left_out=bytealign
	for name in ocml ockl hip oclc_abi_version_600 "oclc_isa_version_${arch#gfx}" "oclc_wavefrontsize64_$wave" \
		oclc_{correctly_rounded_sqrt_on,daz_opt_off,finite_only_off,unsafe_math_off}; do
		llvm-dis-21 -o - "$bitcode/$name.bc" |
			sed "/@[^(]*$left_out/!{/^define/s/linkonce_odr/weak_odr/}" >"$work/$name.ll"
	done
	llvm-link-21 "$work"/*.ll | opt-21 -passes='always-inline,default<O1>' -mcpu="$arch" |
		llc-21 -mcpu="$arch" -filetype=obj -o "$work/device.o" 2>"$work/err" || fail "$(tail "$work/err")"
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
	# Debian builds the others for no gfx942. rocPRIM is all headers.
	only=()
	[ "$arch" != gfx942 ] || only=(rocprim_algorithms rocprim_scan_of_64_bits)
	soft --soft="$arch" "$work/libraries" "${only[@]}"
	;;
check)
	build_library_tests
	has_no_fault "$work/libraries" rocprim_algorithms
	if [ "$arch" = gfx942 ]; then
		left_out "rocRAND, rocSPARSE and llama.cpp, which Debian does not build for gfx942"
		exit 0
	fi
	has_no_fault "$work/libraries" rocrand rocsparse
	model llama has_no_fault
	# That has only a prompt. This generates tokens one by one, with graphs.
	runs test-llama-archs -s 1 -a '^llama$' -o "$work"
	has_no_fault llama-bench -m "$work/llama-dense.gguf" -p 0 -n 8 -r 1 -t 1
	says out 'ROCm.* tg8 '
	;;
instructions)
	build_device_libraries
	"$programs/census" "$arch" "$work/device.o" $libraries/ggml/*/libggml-hip.so \
		$libraries/libroc{blas,rand,sparse}.so $libraries/rocblas/*/library/*.{co,hsaco} >"$work/words"
	# LLVM warns of some that it decodes all the same. One that it cannot is missed in the count.
	disassemble "$arch" 21 <"$work/words" 2>/dev/null |
		"$programs/decoder" "$arch" --shipped "$(wc -l <"$work/words")"
	;;
*)
	fail "there is no part '$part'"
	;;
esac
