#!/usr/bin/env bash
# The programs of cases pass on Femur, and those that AMD's runtime should pass do so there.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/hip/copies-O2
find_amd

for program in tests/hip/{copies-O2,streams-O2,kernels-O0,kernels-O2,kernels-v*[0-9]}; do
	echo "$program"
	soft --soft=gfx90a,gfx90a "$program"
	# AMD's 5.2 loads version 5 code, but does not fill in its hidden arguments.
	[[ $abi = 5 && $program = *-v5 ]] ||
		soft --soft=gfx90a,gfx90a --runtime=system "$program" --peer
	if [[ $program = *kernels* ]]; then
		succeeds soft "$program" printf_prints_what_the_host_would
		says out '^-7%  3\.14\|left  \|a \|   2 1099511627776 x ff$' 2
	fi
done
