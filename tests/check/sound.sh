#!/usr/bin/env bash
# The HIP examples get no report, and still compute the right results. openmp.sh has the others.
# shellcheck source=tests/check/common.sh
. "$SRCDIR/tests/check/common.sh"

need_built examples/matmul-O2

for example in examples/{matmul,reduce,stencil,module}-O2 examples/reduce-O0; do
	clean "$example"
	says out 'agrees with the CPU'
done
