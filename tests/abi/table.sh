#!/usr/bin/env bash
# The table agrees with the docs and the tests. api.py keeps the ABIs apart and refuses a bad row.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands python3 c++filt

# generate PRODUCT ABI [TABLE]
generate() {
	python3 "$SRCDIR/src/hip/api.py" "${3:-$work/table}" "$1" "$2"
}

# expect LINE...: the input is these lines.
expect() {
	diff -u <(printf '%s\n' "$@") -
}

generate coverage 7 "$SRCDIR/src/hip/api.txt" | cmp - "$SRCDIR/docs/reference/coverage.md" ||
	fail "docs/reference/coverage.md is out of date: run make coverage-page"

python3 "$SRCDIR"/src/hip/settings.{py,txt} "$SRCDIR/include" | cmp - "$SRCDIR/docs/reference/settings.md" ||
	fail "docs/reference/settings.md is out of date: run make settings-page"
# Each of AMD's variables that the runtime reads has a row, and a test.
grep -rhoE --include='*.c' --exclude-dir={softgpu,cli} '"(AMD|GPU|HIP|ROC|CUDA|OMP|OMPX|LIBOMPTARGET|GCN|GOMP_GCN)_[A-Z0-9_]+"' "$SRCDIR/src" |
	tr -d '"' | sort -u | while read -r variable; do
	[ "$variable" != OMP_DISPLAY_ENV ] || continue # That one is libomp's.
	grep -qw "$variable" "$SRCDIR/src/hip/settings.txt" || fail "$variable is not in settings.txt"
	grep -rqw "$variable" "$SRCDIR/tests" || fail "no test sets $variable"
done

# untested TABLE FOLDER...: the built functions that no code in the folders uses. Comments, strings
# and programs that are only compiled do not count. A C++ symbol counts in a string or by the name
# inside it. The compiler's own code calls the __hip functions.
untested() {
	find "${@:2}" \( -name '*.[ch]' -o -name '*.cc' -o -name '*.hip' \) ! -path '*/abi/*' -print0 |
		xargs -0 cat | perl -0pe 's{/\*.*?\*/|//[^\n]*|\x27\\?.\x27|"(_Z\w+)?(?:\\.|[^"\\])*"}{ $1 }gs' |
		grep -oE '\w+' | sort -u >"$work/used"
	awk '/^[^#[:space:]]/ && $4 == "yes" && $1 !~ /^__hip/ { sub(/R0600$/, "", $1); print $1 }' "$1" | sort -u |
		comm -23 - "$work/used" | c++filt -p | sort -u | comm -23 - "$work/used"
}

untested "$SRCDIR/src/hip/api.txt" "$SRCDIR"/{tests,examples} >"$work/out"
says out . 0

cat >"$work/table" <<'END'
answer error fails
[Family]
a_b   hip_7.14 7   yes   3
	does Takes a number.
	takes int number = 1
aB    hip_4.2  567 error -
moved hip_4.2  5   error -
moved hip_7.2  67  yes   6:2,7:1
END

mkdir "$work/tests"
echo 'int main(void) { /* a_b() */ return moved("a_b()"); }' >"$work/tests/main.c"
untested "$work/table" "$work/tests" | expect a_b

generate exports 5 | sed 1d | expect 'ENTRY(aB, error)' 'ENTRY(moved, error)'
generate exports 7 | sed 1d | expect 'ENTRY(a_b, yes)' 'ENTRY(aB, error)' 'ENTRY(moved, yes)'
generate trace_names 7 | sed 1d | expect '"moved\0"' '"\0"' '"a_b\0"'
generate header 7 | sed 1,2d | expect '/* Takes a number. */' 'hipError_t a_b(int number FEMUR_HIP_OR(1));'
generate version_script 7 | sed 1d | tr -d '\t\n' | sed 's/}[^;]*;/&\n/g' | expect \
	'hip_4.2 {global:aB;local:*;};' \
	'hip_7.2 {global:moved;} hip_4.2;' \
	'hip_7.14 {global:a_b;} hip_7.2;'
generate coverage 7 | grep -E '^(\| Family \| [0-9]|\*\*)' | tr -d '`*' | expect \
	'| Family | 0 of 2 | 1 of 2 | 2 of 3 |' \
	'Built: a_b (7), moved (6, 7).' \
	'Not built; fails: aB, moved (5).'

for row in 'x hip_4.2 7 -' 'x 4.2 7 yes -' 'x hip_4.2 8 yes -' 'x hip_4.2 7 no -' 'aB hip_4.2 6 yes -' \
	'x hip_4.2 7 yes one' '	takes int undocumented' '	eats nothing'; do
	{ cat "$work/table" && echo "$row"; } >"$work/bad"
	exits 1 generate exports 7 "$work/bad"
	says err ':9: '
done
