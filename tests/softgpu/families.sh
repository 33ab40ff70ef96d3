#!/usr/bin/env bash
# The semantic tests on the other architectures, and the instructions that only those have.
# With an architecture as its argument, it runs every test for that one, as scripts/test-apps does.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_commands "${HIPCC:=hipcc}"
find_amd
[ "$abi" != 5 ] || skip "ROCm 6 runs these for the older GPUs, and ROCm 7 for the newer"

# passes ARCH WAVE_SIZE NAME [CASE...]
passes() {
	local flags=(-DWAVE="$2")

	# HIP's headers refuse waves of 64 on RDNA, but these tests use nothing that depends on that.
	[[ $2 = 32 || $1 = gfx9* ]] ||
		flags+=(-mwavefrontsize64 -w -U__AMDGCN_WAVEFRONT_SIZE -D__AMDGCN_WAVEFRONT_SIZE=32)
	# The assembler needs to be told that it may name the halves of a register.
	[ "$1 $3" != 'gfx1201 rdna' ] || flags+=(-Xclang -target-feature -Xclang +real-true16)
	echo "$*"
	hip_build "$work/test" "$1" "tests/softgpu/$3.hip" "${flags[@]}"
	preloaded FEMUR_SOFT="$1" "$work/test" "${@:4}"
}

# passes_as_rdna ARCH
passes_as_rdna() {
	for name in rdna rays semantics kernels; do
		passes "$1" 32 $name
	done
	passes "$1" 32 textures filters_and_address_modes formats_convert layers_are_apart \
		pitched_memory_is_row_by_row surfaces_are_read_and_written images_tell_their_size \
		borders_have_three_colours image_atomics_change_their_texels packed_texels_keep_their_bits \
		samples_take_offsets_and_comparisons \
		a_horizontal_gather_takes_four_texels_of_a_row
	[ "$1" != gfx1030 ] || return 0
	passes "$1" 32 matrices
	passes "$1" 64 matrices
	passes "$1" 64 rdna
}

passes_all() {
	case $1 in
	gfx90a) own=lanes ;;
	gfx942) own=cdna3 ;;
	gfx950) own=cdna4 ;;
	*)
		passes_as_rdna "$1"
		return
		;;
	esac
	for name in $own matrices semantics kernels; do
		passes "$1" 64 "$name"
	done
}

if [ $# = 1 ]; then
	passes_all "$1"
elif [ "$abi" = 6 ]; then
	for arch in gfx942 gfx1030 gfx1100; do
		passes_all $arch
	done
else
	passes gfx950 64 cdna4
	passes gfx950 64 matrices
	passes gfx1201 32 rdna
	passes gfx1201 32 matrices
	passes gfx1201 32 rays
fi
