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
says err "^  0x[0-9a-f]+ is 0 bytes after 101 bytes of device memory, allocated at .*$(line_of 'leak: leak')$"
says err '^femur: 1 fault found$'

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
says err '^femur: 2 faults found$'

# A normal run loads nothing for the checker's sake.
LD_DEBUG=files succeeds soft $faults lds_same_value
says err 'libdw' 0
