#!/usr/bin/env bash
# Wrong handles give errors, and the runtime survives how processes and threads start and end.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_built tests/life/life-O2 tests/module/module.co
program=tests/life/life-O2

succeeds soft tests/life/handles
says out '^[0-9]{4} calls$'

soft --soft=gfx90a,gfx90a $program
GLOBAL=1 succeeds soft $program plain_work
says out '^the destructor read 5$'
exits 33 soft $program exit_while_a_kernel_runs_without_end
exits 33 soft $program exit_from_a_host_function
for _ in {1..5}; do
	exits 33 soft $program exit_from_one_thread_while_others_work
done
