#!/usr/bin/env bash
# A kernel's fault is explained, lasts, and ends every wait; it does not end the process.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

program=tests/module/faults-O2
need_built $program

succeeds soft $program past_the_end
base=$(cat "$work/out")
says err "^femur: device 0: a kernel touched address $(printf %#x $((base + (4 << 20) + 4096))), "
says err "that page is 4096 bytes past the end of the nearest allocation: 4194304 bytes of device memory at $base"
says err 'in flight .* 3 x 2 x 1 threads in blocks of 3 x 1 x 1: store\(int\*\)$'
says err bystander 0

succeeds soft --soft=gfx90a,gfx90a $program memory_of_another_device
says err '^femur: device 1: a kernel touched'
says err 'is 8192 bytes into the nearest allocation: .* made on device 0$'

succeeds soft $program assertion
says out '^given [12]$' 2
says err 'value == 1'
says err '^femur: device 0 stopped a kernel'
grep -q 'in flight .*: insist(int)$' "$work/err"

succeeds soft $program cooperative
says err 'in flight .*: store\(int\*\)$'

succeeds soft $program cooperative_assertion
says err 'in flight .*: insist\(int\)$'

succeeds soft --soft=gfx90a,gfx90a $program every_wait_ends
says err 'in flight .*: store_when_told'
