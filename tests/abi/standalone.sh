#!/usr/bin/env bash
# The headers need nothing of ROCm and compile without a warning.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands gcc g++
gather_headers
strict=(-I"$include" -fsyntax-only -pedantic -Wall -Wextra -Wshadow -Wundef -Werror)
clang=$(compgen -c | grep -xE 'clang(-[0-9]+)?' | sort -V | tail -1) ||
	left_out "the headers under clang, which is not installed"

# A header that holds only macros would be an empty translation unit.
for header in "$include"/hip/*.h "$include"/hip/api/*.h; do
	[[ $header = */prototypes.h ]] ||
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
