#!/usr/bin/env bash
# Graphs and stream capture.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

cases tests/graph/capture-O2 tests/graph/nodes-O2 tests/graph/model-O2
succeeds soft tests/graph/capture-O2 kernels_print_on_any_queue
says out '^kernel 7$' 3
soft tests/graph/newest

# Tools learn the size of a fill that has become a ready-made packet.
AMD_LOG_LEVEL=3 succeeds soft tests/graph/nodes-O2 a_fill_node_fills_rows_of_elements
says err ': fill of 16 bytes'
says err ' of 0 bytes' 0
