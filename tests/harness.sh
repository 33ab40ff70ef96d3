#!/usr/bin/env bash
# Both harnesses list their cases, run the chosen ones, and refuse a name that they do not have.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands gcc
cat >"$work/cases.c" <<'END'
#include "harness.h"
CASE(everywhere, first) { printf("1"); }
CASE(on_femur, second) { printf("2"); }
CASE(when_named, untrue) { EXPECT(1 > 2); }
CASE(when_named, unequal) { EQUAL(1 + 1, 3); }
int main(int argc, char **argv) { return run_cases(argc, argv); }
END
gcc -O2 -I"$SRCDIR/tests" -o "$work/cases" "$work/cases.c"

# prints TEXT ARG...
prints() {
	succeeds "$work/cases" "${@:2}"
	[ "$(xargs <"$work/out")" = "$1" ] || fail "'${*:2}' printed: $(cat "$work/out")"
}

prints 12
prints 1 --peer
prints 2 second
prints 'first second untrue unequal' --list
prints first --list --peer
exits 1 "$work/cases" untrue
says err 'cases.c:4: not true: 1 > 2$'
exits 1 "$work/cases" unequal
says err '^2 .* instead of 3 '
exits 2 "$work/cases" first frist
says err 'has no case "frist"'
says out . 0

unit=tests/unit/device_test
name=entry_points_are_found_by_name
need_built $unit
succeeds $unit --list
says out "^$name \(GPUs: [14]\)$" 2
succeeds $unit $name
says out '^\[ RUN ' 2
succeeds $unit "$name (GPUs: 4)"
says out '^\[ RUN '
exits 2 $unit $name entry_points
says err 'has no case "entry_points"'
says out . 0
