#!/usr/bin/env bash
# The semantic tests on the other architectures, and the instructions that only those have.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_commands "${HIPCC:=hipcc}"
find_amd
[ "$abi" = 6 ] || skip "these need ROCm 6 or later, and are built once, with ROCm 6"

# passes ARCH WAVE_SIZE NAME [CASE...]
passes() {
	local flags=(-DWAVE="$2")

	# HIP's headers refuse waves of 64 on RDNA, but these tests use nothing that depends on that.
	[[ $2 = 32 || $1 = gfx9* ]] ||
		flags+=(-mwavefrontsize64 -w -U__AMDGCN_WAVEFRONT_SIZE -D__AMDGCN_WAVEFRONT_SIZE=32)
	echo "$*"
	hip_build "$work/test" "$1" "tests/softgpu/$3.hip" "${flags[@]}"
	preloaded FEMUR_SOFT="$1" "$work/test" "${@:4}"
}

for name in cdna3 matrices semantics kernels; do
	passes gfx942 64 $name
done
for arch in gfx1030 gfx1100; do
	for name in rdna semantics kernels; do
		passes $arch 32 $name
	done
	passes $arch 32 textures filters_and_address_modes formats_convert layers_are_apart \
		pitched_memory_is_row_by_row surfaces_are_read_and_written images_tell_their_size
done
passes gfx1100 32 matrices
passes gfx1100 64 matrices
passes gfx1100 64 rdna
