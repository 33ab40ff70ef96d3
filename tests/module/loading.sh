#!/usr/bin/env bash
# Code that comes and goes while the program runs.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/module/module.co

soft --soft=gfx90a,gfx90a tests/module/modules
soft --soft=gfx90a,gfx90a tests/hip/loader plugin tests/module/linked.so
soft tests/module/by_name a_compiler_loads_and_launches_its_code
soft tests/module/by_name
