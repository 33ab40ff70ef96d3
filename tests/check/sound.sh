#!/usr/bin/env bash
# The examples get no report, and still compute the right results.
# shellcheck source=tests/check/common.sh
. "$SRCDIR/tests/check/common.sh"

need_built examples/matmul-O2

for example in examples/{matmul,reduce,stencil,module}-O2 examples/reduce-O0; do
	clean "$example"
	says out 'agrees with the CPU'
done
[ -e examples/solver ] || exit 0
clean examples/solver
says out 'on the GPU: the result agrees'
clean examples/mixed
