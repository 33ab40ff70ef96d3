#!/usr/bin/env bash
# shellcheck disable=SC2016 # The dollar signs are gdb's.
# A debugger stops at a fault of the GPU, at a finding in the host's code, and when interrupted.
# shellcheck source=tests/debug/common.sh
. "$SRCDIR/tests/debug/common.sh"

session trap <<'EOF'
run
continue
continue
EOF
shows 'received signal SIGABRT' "$(at trap)" 'stopped a kernel' 'failed call' 'exited'

session spin <<'EOF'
tbreak spin
run
set var $flag = flag
shell (sleep 1 && kill -INT $PPID) &
continue
set var *$flag = 1
continue
EOF
shows "$(at spin)" 'received signal SIGINT' '^results: 294 0$' 'exited normally'

echo 'out of bounds: mirror' >"$work/known"
launch debug --suppressions="$work/known" --gdb='gdb-multiarch -nx -batch -ex run' "$program" short >"$work/out" 2>&1
shows '^results: 294 0$' 'exited normally'

session late <<'EOF'
run
continue
EOF
shows '^femur: use after free' "program.hip:$(line late)" '^Program stopped' 'exited with code 0102'

# Under a gdb for the host, --trap stops at the finding, after its report.
with_peers || exit 0
host_gdb=(gdb-multiarch -nx -batch -ex 'handle SIGSEGV nostop noprint pass' -ex run)
launch check --trap "${host_gdb[@]}" -ex backtrace --args "$program" late >"$work/out" 2>&1 || true
! grep -q 'ptrace: Operation not permitted' "$work/out" || skip "gdb may not trace here"
shows '^femur: use after free' 'received signal SIGTRAP' " main .*program.hip:$(line late)\$"
launch check --trap "${host_gdb[@]}" -ex continue --args "$program" short >"$work/out" 2>&1 || true
shows '^femur: out of bounds' 'received signal SIGTRAP' '^results: 294 0$'
launch check "${host_gdb[@]}" --args "$program" short >"$work/out" 2>&1 || true
says out 'SIGTRAP' 0
says out '^results: 294 0$'
