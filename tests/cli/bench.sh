#!/usr/bin/env bash
# `femur bench` gives a figure for every row on both runtimes. No figure is judged.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

# AMD's runtime breaks the rules of strict mode.
export FEMUR_SOFT_STRICT=
figure='[0-9.]+ [a-zA-Z/]+'

find_amd
succeeds launch bench --soft --no-exec
cat "$work/out"
says out '^Device 0: '
says out "^\| [^|]+ \| +$figure \| +$figure \| +[0-9]+\.[0-9] \|$" $((abi == 5 ? 15 : 16))
# AMD's HIP 5.2 cannot make that graph.
says out "graph.* \| +$figure \| +\| +\|$" $((abi == 5))
says out '^Peer: HIP [5-7]\.[0-9]+, /usr/.*/libamdhip64\.so'
says out '^This is the software GPU'

exits 1 launch bench --soft "$work/no such library.so"
says err 'no such library.so: cannot open'
exits 1 launch bench --soft libm.so.6
says err 'undefined symbol: hipRuntimeGetVersion'
exits 125 launch bench one two
says err 'takes one library'
