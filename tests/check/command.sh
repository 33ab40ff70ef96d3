#!/usr/bin/env bash
# The command itself: its status, and all that a report says.
# shellcheck source=tests/check/common.sh
. "$SRCDIR/tests/check/common.sh"

faults=tests/check/faults
need_built $faults

# line_of PATTERN: the first line of the source that has it.
line_of() {
	echo "faults.hip:$(grep -nm1 -- "$1" "$SRCDIR/$faults.hip" | cut -d: -f1)"
}

exits 7 check bash -c 'exit 7'
exits 127 check ./nowhere
exits 125 check --strict true
exits 125 "$BUILDDIR/bin/femur" run --leaks true
TMPDIR=$work/nowhere exits 125 check true
says err 'cannot keep reports'

mkdir "$work/a folder"
TMPDIR="$work/a folder" exits 66 check $faults one_byte
rmdir "$work/a folder"
says err '^femur: out of bounds: a write of 1 byte$'
says err "^  at .*$(line_of 'one_byte:'), in void put<char>\(char\*, int\), block \(0, 0, 0\), thread \(101, 0, 0\)$"
says err "^  0x[0-9a-f]+ is 0 bytes after 101 bytes of device memory, allocated at .*helpers.h:$(grep -nm1 hipMalloc "$SRCDIR/tests/check/helpers.h" | cut -d: -f1)$"
says err '^femur: 1 fault found in 1 kernel$'

exits 66 check $faults past_whole_page
says err 'block \(3, 0, 0\), thread \(255, 0, 0\)$'
exits 66 check $faults before_start
says err ' is 4 bytes before 4096 bytes of device memory'
exits 66 check $faults freed
says err "^  it was freed at .*$(line_of 'hipFree(memory)')$"
exits 66 check $faults after_fill
says err "^  it was written on stream [0-9]+ by a fill at .*$(line_of 'hipMemsetAsync')$"
exits 66 check $faults unwritten_index
says err "^  at .*$(line_of 'out\[index\] = 1'), in gather"

# Children count, a fault that two of them have counts once, and leaks need their option.
exits 66 check bash -c "$faults one_byte; $faults one_byte; $faults freed; $faults leak; true"
says err '^femur: 2 faults found in '

# A line can have a bad read and a bad write.
exits 66 check $faults read_and_write_past_end
says err '^femur: out of bounds: a (read|write) of 4 bytes$' 2

# The last line counts the kernels, and names the checks that were switched off.
clean $faults freed_in_order
says err '^femur: 0 faults found in 50 kernels$'
clean --soft=gfx90a:large-bar $faults up_to_end
says err '^femur: 0 faults found in 1 kernel; switched off: some unwritten memory$'

# There is no pass for what has not been checked.
exits 125 check --soft=gfx1030 --suppressions=<(echo 'failed call: hip') bash -c "$faults up_to_end; true"
says err '^femur: not checked: the program has code for gfx90a.*, and none for the GPU, a gfx1030$'
says err '^femur: the check is incomplete; 0 faults found in 0 kernels; [0-9]+ suppressed$'
if with_peers; then
	exits 125 check "$BUILDDIR/bin/femur" run --runtime=system env -u LD_AUDIT -u LD_LIBRARY_PATH $faults up_to_end
	says err "^femur: not checked: kernels were launched through a runtime that is not Femur's"
fi
# shellcheck disable=SC2016 # For the inner shell.
exits 125 check bash -c 'cd "$FEMUR_CHECK" && mv reports old && ln -s /dev/full reports && "$0" one_byte' "$PWD/$faults"
says err '^femur: not checked: a report could not be written .*: No space left on device$'

# Suppressions match a kernel, a file or a function, and only faults of their kind.
suppress() {
	printf '%s\n' '# A comment.' '' "$1" >"$work/suppressions"
	check --suppressions="$work/suppressions" $faults "${2:-one_byte}"
}
for line in 'out of bounds: put<char>' '*: faults.hip' ' Out of Bounds : void put*int) '; do
	succeeds suppress "$line"
	says err '^femur: 0 faults found in 1 kernel; 1 suppressed$'
done
succeeds suppress 'failed call: hipFree returns' freed_twice
exits 66 suppress 'out of bounds: put<int>'
exits 66 suppress 'global race: put<char>'
exits 125 suppress 'out of bonds: put'
says err 'suppressions:3: there is no such kind'
exits 125 suppress 'put'
exits 125 check --suppressions="$work/nowhere" true

exits 66 check --json -o "$work/report" $faults one_byte
says err '^femur: out of bounds'
python3 - "$work/report" "$(line_of 'one_byte:')" <<'END'
import json, sys
report = json.load(open(sys.argv[1]))
(fault,) = report["faults"]
place = fault["places"][0]
assert (report["verdict"], report["kernels"], report["not_checked"]) == ("faults", 1, []), report
assert (fault["kind"], fault["kernel"]) == ("out of bounds", "void put<char>(char*, int)"), fault
assert (fault["block"], fault["thread"]) == ([0, 0, 0], [101, 0, 0]), fault
assert f"{place['file']}:{place['line']}".endswith(sys.argv[2]), place
END
succeeds check --json true
python3 -c 'import json, sys; assert json.load(sys.stdin)["verdict"] == "clean"' <"$work/err"
exits 125 check -o "$work/nowhere/report" true
exits 125 check --json -o /dev/full true

# Caching allocators are turned off, unless the user has chosen.
XLA_PYTHON_CLIENT_ALLOCATOR=bfc succeeds check printenv PYTORCH_NO_HIP_MEMORY_CACHING XLA_PYTHON_CLIENT_ALLOCATOR
says out '^(1|bfc)$' 2

# A normal run loads nothing for the checker's sake.
LD_DEBUG=files succeeds soft $faults lds_same_value
says err 'libdw' 0
