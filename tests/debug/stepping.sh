#!/usr/bin/env bash
# shellcheck disable=SC2016 # The dollar signs are gdb's.
# `femur debug` steps through a kernel, and shows its variables and memory lane by lane.
# shellcheck source=tests/debug/common.sh
. "$SRCDIR/tests/debug/common.sh"

# Clang 22 puts a part of a later line within the one before the barrier, which `advance` passes.
# In thread i, `value` becomes 2 * i + 10 * (i % 4 + 1) if i is odd, and -i if it is even.
stops_prints_steps_and_finds_the_overrun() {
	session short <<-EOF
		break program.hip:$(line second)
		run
		lane 4
		print i
		lane 5
		print i
		delete
		next
		next
		step
		backtrace
		up
		print value
		down
		finish
		next
		lane 4
		print value
		advance program.hip:$(line barrier)
		next
		print *(float *)\$lds@4
		print ((float *)\$lds)[127]
		print table
		continue
		print i
		print values[127]
		continue
	EOF
	shows 'hit Breakpoint 1, mirror' "$(at second)" \
		'^\[Lane 4 is thread \(4, 0, 0\) of block \(0, 0, 0\)\]' '^\$1 = 4$' '^\$2 = 5$' \
		"$(at branch)" "$(at odd)" "$(at 'in twice')" \
		'^#0  twice \(x=5, more=20\)' "^#1 .* in mirror .*program.hip:$(line odd)\$" '= 0.5$' \
		'^Value returned is .* = 30$' "$(at joined)" '= -4$' "$(at barrier)" "$(at store)" \
		'= \{0, 22, -2, 46\}$' '= 294$' '= \{10, 20, 30, 40\}$' \
		'^femur: out of bounds: a write of 4 bytes' \
		'is thread \(122, 0, 0\) of block \(1, 0, 0\)\]' "$(at store)" '= 250$' '= 0$' \
		'^results: 294 0$' 'exited with code 0102'
	says out '^#2' 0
}

steps_follow_the_lane_in_focus() {
	session <<-EOF
		tbreak program.hip:$(line branch)
		run
		lane 2
		next
		lanes i
		next
		advance program.hip:$(line barrier)
		step
		next
		next
		continue
	EOF
	shows "$(at branch)" "$(at even)" '^lane 0: 0$' '^lane 30: 30$' "$(at joined)" \
		"$(at barrier)" "$(at store)" "$(at end)" '^The wave has ended' 'exited normally'
	says out "^lane 1:|$(at odd)" 0
}

# The second wave of a block has lanes 64 to 127 or 32 to 63, and `i` tells which it is.
waves_are_threads() {
	session <<-EOF
		break mirror
		run
		info threads
		thread 3
		delete
		next
		next
		print i
		thread 2
		next
		print i
		break program.hip:$(line joined) if i == 201
		break program.hip:$(line store) if \$thread_x == 127 && !\$block_x
		ignore 3 1
		continue
		print value
		set var value = 7
		delete 2
		break program.hip:$(line end) if i == 182
		continue
		print values[182]
		info breakpoints
		continue
	EOF
	shows 'hit Breakpoint 1, mirror' "$(at first)" '^\* 2 .*block \(0, 0, 0\), wave 0' \
		'^  3 .*block \(0, 0, 0\), wave 1' "$(at second)" "= $1\$" "$(at second)" '= 0$' \
		'is thread \(73, 0, 0\) of block \(1, 0, 0\)\]' '= 422$' \
		'is thread \(54, 0, 0\) of block \(1, 0, 0\)\]' '= 7$' 'exited normally'
	says out 'already hit 1 time' 2
}

stops_prints_steps_and_finds_the_overrun
steps_follow_the_lane_in_focus
waves_are_threads 64

# The other wave stands still while this one waits for the host, but not if it waits for good.
session meet <<EOF
break program.hip:$(line print)
run
next
print *flag
set scheduler-locking on
advance program.hip:$(line met)
print *flag
EOF
shows "$(at wait)" '= 0$' "$(at met)" '= 1$'

# Without lines to go by, gdb must not move a breakpoint away from the kernel's start.
session <<'EOF'
tbreak mirror
run
break __ockl_get_local_id
continue
backtrace
info symbol $pc
EOF
shows '^#0 .* in __ockl_get_local_id' '^#[1-9] .*mirror' '^__ockl_get_local_id in section'

# These have waves of 32, and reach their stacks by other instructions.
find_amd
[ "$abi" != 5 ] || exit 0
program=$work/program
"$HIPCC" -std=c++17 -O0 -g --offload-arch="$([ "$abi" = 6 ] && echo gfx1100 || echo gfx1201)" \
	-o "$program" "$SRCDIR/tests/debug/program.hip"
stops_prints_steps_and_finds_the_overrun
steps_follow_the_lane_in_focus
waves_are_threads 32
