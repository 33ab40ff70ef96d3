#!/usr/bin/env bash
# The functions that HIP has gained since 7.2. No AMD runtime that has them is at hand as a peer.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

contexts=tests/hip/execution_contexts
profiler=tests/hip/built_in_profiler
need_built tests/module/module.co
for program in tests/hip/after_7_2 $contexts $profiler; do
	soft --soft=gfx90a,gfx90a "$program"
done
soft --soft=gfx1030 $contexts resources_count_both_units_of_a_workgroup_processor
ROC_GLOBAL_CU_MASK=0xd4 soft $contexts resources_keep_to_the_global_mask

succeeds soft $profiler a_callback_gets_each_chunk_once_its_work_has_ended
says out '^25002 records$'

succeeds soft $profiler the_log_is_turned_on_and_off
says err 'hipSetDevice\(device=0\) returns hipSuccess'
says err 'hipSetDevice\(device=9.\)'
says err 'hipSetDevice\(device=92\) returns hipErrorInvalidDevice'

# The version nodes are those of hip_hcc.map.in in AMD's source.
readelf --wide --dyn-syms lib/femur/libamdhip64.so.7 | sed -n 's/.*@@//p' | sort | uniq -c >"$work/out"
for node in 5:6.5 29:7.2 4:profiler_ext 15:7.14 1:7.15 3:7.16 1:7.17 7:7.18; do
	says out " ${node%:*} hip_${node#*:}\$"
done
