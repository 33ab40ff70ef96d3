#!/usr/bin/env bash
# The table agrees with the docs and the tests; api.awk keeps the ABIs apart and refuses a bad row.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

# generate WHAT ABI [TABLE]
generate() {
	awk -v emit="$1" -v abi="$2" -f "$SRCDIR/src/hip/api.awk" "${3:-$work/table}"
}

# expect LINE...: the input is these lines.
expect() {
	diff -u <(printf '%s\n' "$@") -
}

generate coverage 7 "$SRCDIR/src/hip/api.txt" | cmp - "$SRCDIR/docs/reference/coverage.md" ||
	fail "docs/reference/coverage.md is out of date: run make coverage-page"

# A C++ symbol may count by the name inside it. The compiler's code calls the __hip functions.
grep -rohE '\w+' --include='*.[ch]' --include='*.cc' --include='*.hip' "$SRCDIR"/{tests,examples} |
	sort -u >"$work/named"
untested=$(awk '$4 == "yes" && $1 !~ /^__hip/ { print $1 }' "$SRCDIR/src/hip/api.txt" | sort -u |
	comm -23 - "$work/named" | c++filt -p | sort -u | comm -23 - "$work/named")
[ -z "$untested" ] || fail "built, and in no test: $untested"

cat >"$work/table" <<'END'
answer error fails
[Family]
a_b   hip_7.14 7   yes
aB    hip_4.2  567 error
moved hip_4.2  5   error
moved hip_7.2  67  yes
END

generate list 5 | grep '^[A-Z]' | expect 'ENTRY(aB, error)' 'ENTRY(moved, error)'
generate list 7 | grep '^[A-Z]' | expect 'ENTRY(a_b, yes)' 'ENTRY(aB, error)' 'ENTRY(moved, yes)'
generate map 7 | sed 1d | tr -d '\t\n' | sed 's/}[^;]*;/&\n/g' | expect \
	'hip_4.2 {global:aB;local:*;};' \
	'hip_7.2 {global:moved;} hip_4.2;' \
	'hip_7.14 {global:a_b;} hip_7.2;'
generate coverage 7 | grep -E '^(\| Family \| [0-9]|\*\*)' | tr -d '`*' | expect \
	'| Family | 0 of 2 | 1 of 2 | 2 of 3 |' \
	'Built: a_b (7), moved (6, 7).' \
	'Not built; fails: aB, moved (5).'

for row in 'x hip_4.2 7' 'x 4.2 7 yes' 'x hip_4.2 8 yes' 'x hip_4.2 7 no' 'aB hip_4.2 6 yes'; do
	if { cat "$work/table" && echo "$row"; } | generate map 7 - 2>"$work/error"; then
		fail "accepted: $row"
	fi
	grep -q ':7: ' "$work/error" || fail "no line number for: $row"
done
