# shellcheck shell=bash
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

program=$BUILDDIR/tests/debug/program
need_commands gdb-multiarch
need_built "$program"
with_shells || skip "gdb is started by a shell"
# gdb keeps memory until it exits.
export LSAN_OPTIONS=detect_leaks=0
unset DEBUGINFOD_URLS

# line NAME: the number of the program's line that ends in that comment.
line() {
	grep -n "// $1\$" "$SRCDIR/tests/debug/program.hip" | cut -d: -f1
}

# at NAME: a pattern for that line as gdb shows it.
at() {
	echo "^$(line "$1")\s.*// $1\$"
}

# session [ARG...]: debugs the program with the commands on stdin, none of which may fail.
session() {
	cat >"$work/commands"
	launch debug --gdb="gdb-multiarch -nx -batch -x $work/commands" "$program" "$@" \
		>"$work/out" 2>&1 || fail "status $? from gdb: $(cat "$work/out")"
}

# shows PATTERN...: lines of the last output match these, in this order.
shows() {
	local pattern found=0 next

	for pattern; do
		next=$(tail -n +$((found + 1)) "$work/out" | grep -nE -- "$pattern" | sed -n '1s/:.*//p') ||
			fail "no line like '$pattern' after line $found of: $(cat "$work/out")"
		found=$((found + next))
	done
}
