#!/usr/bin/env bash
# Streams and events.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

cases tests/hip/streams-O2
soft --soft=gfx90a,gfx90a tests/hip/newest
need_built tests/module/module.co
soft --soft=gfx90a,gfx90a tests/hip/clients
