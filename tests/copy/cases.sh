#!/usr/bin/env bash
# Copies and fills.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

cases tests/copy/copies-O2
