#!/usr/bin/env bash
# The headers need nothing of ROCm and compile without a warning, and every function in them has a
# comment and a row in api.txt.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands gcc g++
include=$SRCDIR/include
strict=(-I"$include" -fsyntax-only -pedantic -Wall -Wextra -Wshadow -Wundef -Werror)
clang=$(compgen -c | grep -xE 'clang(-[0-9]+)?' | sort -V | tail -1) ||
	left_out "the headers under clang, which is not installed"

# A header that holds only macros would be an empty translation unit.
for header in "$include"/hip/*.h "$include"/hip/api/*.h; do
	echo 'int declaration;' | gcc "${strict[@]}" -std=c11 -include "$header" -x c -
done

for compiler in gcc ${clang:+"$clang"}; do
	for stream in {-U,-D}HIP_API_PER_THREAD_DEFAULT_STREAM; do
		echo '#include <hip/hip_runtime_api.h>' |
			"$compiler" "${strict[@]}" "$stream" -std=c11 -Wstrict-prototypes -x c -
		"$compiler" "${strict[@]}" "$stream" -std=c++11 "$SRCDIR/tests/abi/usage.cc"
	done
done

gcc -I"$include" -M -x c++ "$include/hip/hip_runtime.h" | tr ' ' '\n' >"$work/included"
if grep -E '/(hip|hsa)/' "$work/included" | grep -vF "$include/"; then
	fail "these headers of ROCm are included"
fi

if gcc -D__HIP__ -fsyntax-only "$include/hip/hip_runtime_api.h" 2>"$work/error" ||
	! grep -q "AMD's headers" "$work/error"; then
	fail "device code is not sent to AMD's headers"
fi

# Each line is "/* FILE:LINE:NC */ extern TYPE NAME (TYPES);".
gcc -fsyntax-only -aux-info "$work/functions" -x c "$include/hip/hip_runtime_api.h"
grep -F "/* $include/" "$work/functions" | awk -v table="$SRCDIR/src/hip/api.txt" '
	function report(problem) {
		print name, problem
		problems++
	}
	BEGIN {
		while ((getline <table) > 0)
			if ($3 ~ /7/)
				listed[$1]
	}
	{
		split(substr($0, 4), place, ":")
		name = substr($0, index($0, " */ "))
		sub(/ \(.*/, "", name)
		sub(/.*[ *]/, "", name)
		if (/ \*\/ extern / && !(name in listed))
			report("has no row in api.txt")

		# A long declaration has its return type on a line of its own.
		if (!(place[1] in lines))
			while ((getline line <place[1]) > 0)
				text[place[1], ++lines[place[1]]] = line
		above = place[2] - 1 - (index(text[place[1], place[2]], name) == 1)
		if (text[place[1], above] !~ /^(\/\* .*)? \*\/$/)
			report("has no comment")
	}
	END {
		print NR, "functions checked"
		exit problems > 0
	}'
