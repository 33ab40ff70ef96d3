# shellcheck shell=bash
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

check() {
	launch check "$@"
}

# clean [OPTION...] PROGRAM [ARG...]: it passes, with no report.
clean() {
	succeeds check "$@"
	says err '^femur: 0 faults found in '
}

# judge SOURCE PROGRAM CASE: the case has the faults that the source marks for it, and no others.
judge() {
	local source=$1 program=$2 name=$3 options=() expected found

	[[ $name != leak* ]] || options=(--leaks)
	expected=$(grep -noE "(/[/*]|,) $name: [A-Za-z ]*[a-zS]" "$source" | sed "s/:.*: / /" | sort) || true
	if [ -z "$expected" ]; then
		clean "${options[@]}" "$program" "$name"
		return
	fi
	exits 66 check "${options[@]}" "$program" "$name"
	found=$(awk -v file="${source##*/}:" '
		/^femur: .*: / { split($0, parts, ": "); kind = parts[2] }
		kind && /^  at |^femur: leak/ {
			sub(/.*allocated at /, "")
			print index($0, file) ? substr($0, index($0, file) + length(file)) + 0 : "?", kind
			kind = ""
		}' "$work/err" | sort)
	[ "$found" = "$expected" ] || fail "$name: expected '$expected', found '$found': $(cat "$work/err")"
	echo "$name: $found"
}

judge_all() {
	local name names status=0

	need_built "$2"
	names=$(soft "$2" --list)
	for name in $names; do
		[ "$name" != "${LEFT_OUT-}" ] || continue
		(judge "$1" "$2" "$name") || status=1
	done
	return $status
}
