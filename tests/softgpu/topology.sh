#!/usr/bin/env bash
# rocminfo lists the GPUs that were asked for, and a bad request is told why.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_commands rocminfo

# distinct FIELD COUNT: the GPUs in the listing have that many different values of it.
distinct() {
	local found

	found=$(sed -n '/^Agent 2/,$p' <<<"$listing" | grep -E "^  $1:" | sort -u | wc -l)
	[ "$found" = "$2" ] || fail "$found values of $1, not $2, in:"$'\n'"$listing"
}

# lists COUNT [VARIABLE=VALUE]
lists() {
	listing=$(preloaded "${@:2}" rocminfo)
	[ "$(grep -c 'amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-' <<<"$listing")" = "$1" ] ||
		fail "${*:2}: not $1 GPUs in:"$'\n'"$listing"
	distinct Uuid "$1"
	distinct BDFID "$1"
}

eight=gfx90a,gfx90a,gfx90a,gfx90a,gfx90a,gfx90a,gfx90a,gfx90a
lists 1
lists 1 FEMUR_SOFT=
lists 2 'FEMUR_SOFT= GFX90A , gfx90A, '
lists 8 FEMUR_SOFT=$eight

# An MI210 has 104 compute units.
lists 1 FEMUR_SOFT=gfx90a:all-cus
grep -Eq 'Compute Unit: +104 ' <<<"$listing" || fail "not 104 compute units in:"$'\n'"$listing"

# refused CAUSE VARIABLE=VALUE
refused() {
	local output

	output=$(preloaded "$2" rocminfo 2>&1) || true
	grep -Fq -- "$1" <<<"$output" || fail "$2: no \"$1\" in: $output"
	! grep -q amdgcn <<<"$output" || fail "$2 gave a GPU"
}

refused "FEMUR_SOFT: unknown architecture 'gfx9'; the choices are: gfx90a" FEMUR_SOFT=gfx90a,gfx9
refused "unknown architecture 'gfx90a gfx90a'" 'FEMUR_SOFT=gfx90a gfx90a'
refused 'too many GPUs; the limit is 8' FEMUR_SOFT=$eight,gfx90a
refused 'the name of GPU 1 is empty' FEMUR_SOFT=,
refused 'the name of GPU 2 is empty' FEMUR_SOFT=gfx90a,,gfx90a
refused "FEMUR_SOFT_TRANSLATE: unknown value 'yes'; the choices are: hot always never" FEMUR_SOFT_TRANSLATE=yes
refused "FEMUR_SOFT_NO_EXEC: 'yes' is neither 0 nor 1" FEMUR_SOFT_NO_EXEC=yes

# A program that never opens the GPU is not affected, even by a bad request.
[ "$(preloaded FEMUR_SOFT=nonsense ls "$SRCDIR/src" 2>&1)" = "$(ls "$SRCDIR/src")" ] || fail "ls was disturbed"

# Ordinary tools see the driver's files.
export FEMUR_SOFT=gfx90a,gfx1100
nodes=/sys/class/kfd/kfd/topology/nodes
preloaded test -c /dev/kfd -a -w /dev/dri/renderD129 -a ! -e /dev/dri/renderD130
[ "$(preloaded ls $nodes | xargs)" = '0 1 2' ] || fail "$nodes is not listed"
[ "$(preloaded realpath $nodes/1)" = /sys/devices/virtual/kfd/kfd/topology/nodes/1 ] ||
	fail "$nodes is no link"
succeeds preloaded grep -r -e ^domain -e ^max_bandwidth $nodes/2
says out '/2/properties:domain [1-9]'
says out '/2/io_links/0/properties:max_bandwidth [1-9]'
succeeds preloaded cat /sys/class/drm/card1/device/vendor
says out '^0x1002$'
