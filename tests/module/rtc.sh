#!/usr/bin/env bash
# What AMD's hiprtc compiles runs on Femur, and Femur does not stand in its way.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

program=tests/module/rtc
need_built $program
find_amd
export SCRATCH_FILE=$work/code

# 5.2's compiler is inside the library that Femur replaces.
if [ "$abi" = 5 ]; then
	succeeds soft --runtime=system $program compile_and_run
	succeeds soft $program run_saved_code
	exits 1 soft $program compile_and_run
	says err "^femur: run-time compilation needs AMD's libhiprtc.so.5"
	exit
fi

succeeds soft $program link_and_run
says out '^HIPRTC_ERROR_COMPILATION$'

# Here the program asks for libhiprtc itself, and a preloaded Femur still comes first.
gcc -D_GNU_SOURCE -D__HIP_PLATFORM_AMD__ -o "$work/direct" "$SRCDIR/$program.c" -lhiprtc -lamdhip64
succeeds env LD_PRELOAD="$sanitizer $BUILDDIR/lib/femur/libamdhip64.so.$abi $BUILDDIR/lib/femur/libfemur-softgpu.so" \
	"$work/direct" compile_and_run
