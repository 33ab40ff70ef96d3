#!/usr/bin/env bash
# How `femur debug` starts and ends, and whom it lets in.
# shellcheck source=tests/debug/common.sh
. "$SRCDIR/tests/debug/common.sh"

mkdir "$work/a folder"
export TMPDIR="$work/a folder"

# gdb's parent is the stub. Its sockets are local ones, in a folder that only the user can enter.
session <<'EOF'
break mirror
run
shell stat -c 'mode %a' "$TMPDIR"/femur-debug-*
shell for socket in $(readlink /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/fd/* | sed -n 's/^socket:.//p' | tr -d ]); do grep -qw $socket /proc/net/unix && echo local || echo open; done
EOF
shows 'hit Breakpoint 1' '^mode 700$' '^local$'
says out '^open$' 0
# gdb has quit with the program stopped, and nothing is left of either.
[ -z "$(ls -A "$TMPDIR")" ] || fail "files are left: $(ls -R "$TMPDIR")"

# Arguments of `run` replace those of the command line, and the program can run again.
session short <<'EOF'
run
run whole
EOF
shows '^femur: out of bounds' '^results: 294 0$' 'exited normally'

# The GPU may be in any of the program's processes.
kernels=$program program=sh
session -c "$kernels && $kernels" <<EOF
break program.hip:$(line store) if i == 200
run
print i
continue
print i
continue
EOF
shows '= 200$' '^results' '= 200$' '^results' 'exited normally'

exits 3 launch debug --gdb='gdb-multiarch -nx -batch -ex "quit 3"' "$kernels"
exits 127 launch debug --gdb=no-such-gdb "$kernels"
says err 'gdb-multiarch; --gdb names another'
exits 125 launch debug --gdb= "$kernels"
exits 125 launch debug
TMPDIR=$work/none exits 125 launch debug "$kernels"
says err 'cannot keep files'
