#!/usr/bin/env bash
# One tracer gets the same calls, arguments and kinds of work from Femur as from AMD's runtime.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

find_amd
[ "$abi" != 5 ] || skip "HIP 5.2 has no hipRegisterTracerCallback"
need_built tests/profilers/tracer-O0
here=$SRCDIR/tests/profilers

# Each function's number, and the place and size of each of its arguments, are as in AMD's header.
for side in amd femur; do
	python3 "$here/layouts.py" $side /usr/include/hip/amd_detail/hip_prof_str.h \
		"src/hip/calls$abi.inc" >"$work/$side.c"
done
g++ -w -D__HIP_PLATFORM_AMD__ -o "$work/amd" -x c++ "$work/amd.c"
gcc -DHIP_ABI="$abi" -I"$SRCDIR"/{src,include} -I{src,include} -o "$work/femur" "$work/femur.c"
"$work/femur" >"$work/out"
"$work/amd" | diff -u - "$work/out"
[ "$(wc -l <"$work/out")" -gt 1500 ]

soft --soft=gfx90a,gfx90a tests/profilers/tracer-O0
soft --soft=gfx90a,gfx90a tests/profilers/tracer-O0 every_family >"$work/ours"
with_peers || exit 0
peer --soft=gfx90a,gfx90a tests/profilers/tracer-O0 every_family >"$work/theirs"
# Each line that differs must match a pattern, above which the file gives the reason.
{ diff "$work/theirs" "$work/ours" || true; } | grep '^[<>]' |
	grep -vxEf <(grep '^[<>]' "$here/differences.txt") >"$work/out" || true
says out . 0
