#!/usr/bin/env bash
# An OMPT tool hears from Femur what it hears from LLVM's runtime, and a profile is written.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/omp/observed tests/omp/tool.so
export OMP_TARGET_OFFLOAD=mandatory OMP_TOOL_LIBRARIES=$PWD/tests/omp/tool.so
program=tests/omp/observed

for mode in plain emi trace; do
	TOOL_MODE=$mode succeeds soft $program
	cp "$work/out" "$work/$mode"
	says out '^target [1-4] (begins|ends) on 0$' 10
	says out '^device 0 (is a gfx90a|loads code|ends)$' 3
	[ "$(tail -n 2 "$work/out" | tr '\n' ,)" = 'device 0 ends,the tool ends,' ] ||
		fail "the device must end just before the tool: $(cat "$work/out")"
done
# LLVM's runtime has no buffers, so records are compared with the callbacks. Only a record of an
# allocation can have its result.
diff <(grep -v ^device "$work/plain" | sed '/^data 1/s/ (null),/,/') <(grep -v ^device "$work/trace")

for mode in plain emi; do
	with_peers || continue
	TOOL_MODE=$mode LD_LIBRARY_PATH=$OMP_LIBDIR succeeds peer $program
	diff "$work/$mode" "$work/out"
done

# A tool may also be a library of the program.
TOOL_MODE=plain succeeds soft env -u OMP_TOOL_LIBRARIES \
	sh -c "LD_PRELOAD=\"\$LD_PRELOAD $OMP_TOOL_LIBRARIES\" exec $program"
diff "$work/plain" "$work/out"

unset OMP_TOOL_LIBRARIES
# events MICROSECONDS: lists the names in a profile of that granularity, and the counts of totals.
events() {
	LIBOMPTARGET_PROFILE=$work/profile.json LIBOMPTARGET_PROFILE_GRANULARITY=$1 soft $program
	python3 -c 'import json, sys
for event in json.load(sys.stdin)["traceEvents"]:
    print(event["name"], event["args"].get("count", ""))' <"$work/profile.json"
}

succeeds events 0
says out '^Runtime: target exe $' 2
says out '^Runtime: Data Copy $' 3
succeeds events 100000000
says out '^(Runtime|Kernel|Host|Dev)' 0
says out '^Total (Kernel Target 2|HostToDev 4|DevToHost 4)$' 3
LIBOMPTARGET_PROFILE=$work/none/profile.json succeeds soft $program
says err '^femur: LIBOMPTARGET_PROFILE: cannot write .*/none/profile.json: No such file'
