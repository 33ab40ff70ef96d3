#!/usr/bin/env bash
# Kernels, in each version of the code object, and the ways to launch them.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/module/kernels-O2
find_amd

cases tests/module/{launches,cooperative,lifetime}-O2

for program in tests/module/kernels-{O0,O2,v*[0-9]}; do
	# AMD's 5.2 loads version 5 code, but does not fill in its hidden arguments.
	if [[ $abi = 5 && $program = *-v5 ]]; then
		soft --soft=gfx90a,gfx90a "$program"
	else
		cases "$program"
	fi
	succeeds soft "$program" printf_prints_what_the_host_would
	says out '^-7%  3\.14\|left  \|a \|   2 1099511627776 x ff$' 2
	# This one buffers its printf, which is for a GPU without PCIe atomics.
	if [[ $abi != 5 && $program = *-v5 ]]; then
		succeeds soft --soft=gfx90a:no-atomics --strict "$program" printf_prints_what_the_host_would
	fi

	succeeds soft --soft=gfx90a,gfx90a "$program" many_waves_print_whole_lines_before_the_wait_returns
	[ "$(tail -1 "$work/out")" = "done" ] || fail "$program: a kernel printed after the wait"
	diff <(sed '$d' "$work/out" | sort) \
		<(printf '%s of many\n' "device "{0,1}", thread "{0..749..3} | sort)
done
