#!/usr/bin/env bash
# Streams and events.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

cases tests/hip/streams-O2
