# shellcheck shell=bash
# Shared by the software GPU's tests. Unless they say otherwise, they run AMD's runtime on it.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

ulimit -c 0
unset FEMUR_SOFT FEMUR_SOFT_NO_EXEC

programs=$BUILDDIR/tests/softgpu

# disassemble ARCH LLVM_VERSION [OPTION...]
disassemble() {
	"llvm-mc-$2" -disassemble -show-encoding -triple=amdgcn-amd-amdhsa -mcpu="$1" "${@:3}"
}

# preloaded [VARIABLE=VALUE...] COMMAND...: on the software GPU, without the launcher. Ends a hang.
preloaded() {
	timeout 100 env LD_PRELOAD="${sanitizer:+$sanitizer }$BUILDDIR/lib/femur/libfemur-softgpu.so" "$@"
}

# hip_build OUTPUT ARCH SOURCE [FLAG...]: the source can test for TARGET_gfx1100 and the like.
hip_build() {
	"$HIPCC" -std=c++17 -O2 --offload-arch="$2" -DTARGET_"${2//-/_}" -o "$1" "$SRCDIR/$3" "${@:4}"
}

# at_both_levels NAME [VARIABLE=VALUE...]
at_both_levels() {
	need_built "$programs/$1-O0" "$programs/$1-O2"
	preloaded "${@:2}" "$programs/$1-O0"
	preloaded "${@:2}" "$programs/$1-O2"
}

# ends_with STATUS PATTERN [VARIABLE=VALUE...] COMMAND...: the pattern must match a line of output.
ends_with() {
	local output status=0

	output=$(preloaded "${@:3}" 2>&1) || status=$?
	if [[ ! $status =~ ^($1)$ ]] || ! grep -Eq -- "$2" <<<"$output"; then
		fail "${*:3}: wanted status $1 and /$2/, but got status $status and:"$'\n'"$output"
	fi
}
