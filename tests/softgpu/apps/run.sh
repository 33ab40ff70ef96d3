#!/usr/bin/env bash
# The part of scripts/test-apps that runs among the applications: run.sh PART ARCH
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

part=$1 arch=$2
libraries=/usr/lib/x86_64-linux-gnu
export PATH=$PATH:/usr/libexec/x86_64-linux-gnu/llama.cpp-tests TEST_SECONDS=7200

# With no GPU, the program would compare the CPU with itself, and pass.
model() {
	succeeds soft --soft="$arch" test-llama-archs -s 1 -a "^$1\$"
	sed 's/\x1b\[[0-9;]*m//g' "$work/out" "$work/err" | grep -E "^\| *$1\|Femur software GPU\|[^|]*\| *OK" ||
		fail "$1 did not run on the GPU: $(cat "$work/out" "$work/err")"
}

operations() {
	soft --soft="$arch" python3 -B "$SRCDIR/tests/softgpu/apps/backend_ops.py" "$@"
}

# Every function of the device libraries, with nothing left out for being unused.
build_device_libraries() {
	local bitcode wave=on

	bitcode=$(dirname "$(find /usr/lib -name ocml.bc -print -quit)")
	[[ $arch = gfx9* ]] || wave=off
	(cd "$bitcode" && llvm-link-21 -o "$work/all.bc" ocml.bc ockl.bc hip.bc oclc_abi_version_600.bc \
		oclc_{correctly_rounded_sqrt_on,daz_opt_off,finite_only_off,unsafe_math_off}.bc \
		"oclc_isa_version_${arch#gfx}.bc" "oclc_wavefrontsize64_$wave.bc")
	llvm-dis-21 -o - "$work/all.bc" | sed '/^define/s/linkonce_odr/weak_odr/' |
		opt-21 -O2 -mcpu="$arch" | llc-21 -mcpu="$arch" -filetype=obj -o "$work/device.o"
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
	hip_build "$work/libraries" "$arch" tests/softgpu/apps/libraries.hip -lrocblas -lrocrand -lrocsparse
	# Debian builds the others for no gfx942. rocPRIM is all headers.
	[ "$arch" != gfx942 ] || only=rocprim_algorithms
	soft --soft="$arch" "$work/libraries" ${only:+"$only"}
	;;
instructions)
	build_device_libraries
	"$programs/census" "$arch" "$work/device.o" $libraries/ggml/*/libggml-hip.so \
		$libraries/libroc{blas,rand,sparse}.so $libraries/rocblas/*/library/*.{co,hsaco} >"$work/words"
	disassemble "$arch" 21 <"$work/words" | "$programs/decoder" "$arch" --shipped "$(wc -l <"$work/words")"
	;;
esac
