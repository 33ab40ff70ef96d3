#!/usr/bin/env bash
# In each subsystem, each HSA call and each allocation fails in turn.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/module/module.co tests/life/services.co
TEST_SECONDS=600 soft --soft=gfx90a,gfx90a tests/life/refusals
