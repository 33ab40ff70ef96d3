#!/usr/bin/env bash
# femur trace counts what a program did, and FEMUR_LOG explains what it did wrong.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands python3
need_built tests/cli/observed-O2
program=$BUILDDIR/tests/cli/observed-O2
export TMPDIR=$work/temporary
mkdir "$TMPDIR"

trace() {
	launch trace --soft -o "$work/trace" "$@"
}

read_trace() {
	python3 "$SRCDIR/tests/cli/timeline.py" "$work/trace" >"$work/events"
}

odd=$work/$'a "b\\\n\xff'
sed 's/replace_this_name/"\\\t\xff\x01 %s\/,}]ends_/g' "$program" >"$odd"
chmod +x "$odd"
# A sanitizer's symbolizer hangs on that name.
ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 succeeds trace "$odd"
says err '^femur: traced [0-9]+ HIP calls, 0 OpenMP constructs, 1007 kernels, 7 copies and 5 fills$'
says err '% +[0-9.]+ +1000 +[0-9.]+  void scale<int>\(int\*, int\)$'
read_trace
says events "^1000 on 2: kernel 'void scale<int>.*\[3, 2, 1\].*\[64, 1, 1\], 'shared_bytes': 128, 'from': 'hipLaunchKernel'}"
says events "^5 on 1: kernel 'void scale<float>.*'from': 'hipGraphLaunch'"
says events '^1 on 1: kernel ."\\\\\\t\\\\xff\\x01 %s/,}]ends_. .*from' 2
says events "^1 on 1: copy 'host to device' \{'bytes': 262144, 'from': 'hipMemcpy'}"
says events "^1 on 1: copy 'device to host' \{'bytes': 262144, 'from': 'hipMemcpy'}"
says events "^5 on 1: copy 'device to device' \{'bytes': 256, 'from': 'hipGraphLaunch'}"
says events "^5 on 1: fill 'fill' \{'bytes': 256, 'from': 'hipGraphLaunch'}"
says events "^1002 on 2: hip 'hipLaunchKernel' \{'result': 'hipSuccess'}"
says events "^3 on 1: hip 'hipMemcpy' "
says events "^1 on 1: hip 'hipMalloc' \{'result': 'hipErrorInvalidValue'}"
says events "^5 on 1: hip 'hipGraphLaunch' "
says events "^1 on 1: name 'process_name' .*"'a "b\\\\\\n\\\\xff'
says events "name 'thread_name' \{'name': 'device 0, stream [0-9]+'}" 5
says events unfinished 0
says err '% +[0-9.]+ +1002 +[0-9.]+  hipLaunchKernel$'
says err '^ +1280 +5 +[0-9.]+  device to device$'
says err ' times, ' 0

# line_of TEXT
line_of() {
	grep -n "$1" "$SRCDIR/tests/cli/observed.hip" | cut -d: -f1
}

succeeds trace "$program" wastes
says err ' times, ' 3
says err "^ +20 times, .*: hipMalloc at .*observed.hip:$(line_of 'allocates again')$"
says err "^ +20 times, .*: hipMemcpy at .*observed.hip:$(line_of 'copies pageable')$"
says err "^ +20 times, .*: hipStreamSynchronize at .*observed.hip:$(line_of 'waits for one')$"
read_trace
says events "^20 on 1: memory 'memory of device 0' \{'bytes': 25000}"
says events "^21 on 1: memory 'memory of device 0' \{'bytes': 20000}"
says events "^1 on 1: memory 'pinned and managed memory' \{'bytes': 256}"

succeeds trace "$program" busy_for_a_quarter
read_trace
# The GPU was busy for about as long as the longer kernel, and idle for the rest.
sed -nE 's/^Device 0 was idle for ([0-9]+)\..* of the ([0-9]+)\..*/\1 \2/p' "$work/err" | {
	read -r idle span
	longest=$(sed -nE 's/.* kernel .* ([0-9]+) ms$/\1/p' "$work/events")
	((idle >= 299 && span - idle >= longest - 1 && span - idle < 2 * longest - 10))
}

succeeds trace "$program" ranges
read_trace
says events "^1 on 1: roctx '(outer|inner)' 'B'" 2
says events "^2 on 1: roctx '' 'E'"
says events "^1 on 1: roctx 'here' 'i'"
says events "^1 on 1: roctx 'whole \"run\"' '[be]'" 2
if [[ $(gcc -print-file-name=libroctx64.so) = /* ]]; then
	echo 'int roctxRangePushA(const char *); int main(void) { return roctxRangePushA("linked"); }' |
		gcc -x c -o "$work/linked" - -lroctx64
	succeeds trace "$work/linked"
	read_trace
	says events "roctx 'linked' 'B'"
else
	left_out "a program that links libroctx64, which Debian has from ROCm 6 on"
fi

# While the program runs, the trace is a whole document, and the records that it holds are freed.
rm "$work/trace"
{
	for _ in {1..600}; do
		[ "$(grep -cs hipGetDevice "$work/trace")" != 100000 ] || ! read_trace 2>/dev/null || break
		sleep 0.2
	done
	du -k "$TMPDIR"/femur-trace-* >"$work/out"
} | trace "$program" calls_until_standard_input_ends 2>/dev/null
says events "^100000 on 1: hip 'hipGetDevice'"
says out '^[0-9]{1,3}\s'

if with_shells; then
	# shellcheck disable=SC2016 # For the inner shell.
	exits 3 trace sh -c '"$0" & "$0"; wait; exit 3' "$program"
	says err ' 2014 kernels'
fi
exits 137 trace "$program" a_kernel_of_50_ms_and_then_a_crash
read_trace
says events "^1 on 1: kernel 'await.* ([1-9][0-9]{1,3}) ms$"
succeeds trace "$program" a_kernel_without_end
read_trace
says events "^1 on 1: kernel 'await.*'unfinished': True"

cp "$work/trace" "$work/older"
exits 127 trace "$work/nothing"
cmp "$work/trace" "$work/older"
exits 125 trace -o "$work/no/folder" touch "$work/ran"
[ ! -e "$work/ran" ]
exits 125 trace -o '' touch "$work/ran"
exits 125 trace -o "$work" touch "$work/ran"
[ ! -e "$work/ran" ]
# A limit on the size of files stands in for a full disk. The program itself is exempt from it.
if with_shells; then
	# shellcheck disable=SC2016 # For the inner shell.
	(trap '' XFSZ && ulimit -Sf 20 &&
		exits 125 trace sh -c 'ulimit -Sf unlimited && exec "$0"' "$program")
	says err 'cannot write .*: File too large'
	cmp "$work/trace" "$work/older"
fi
[ -z "$(find "$work" -name '*.part')" ]
# A link stays a link, and the file keeps its mode.
chmod 640 "$work/trace"
ln -s trace "$work/link"
TMPDIR='' succeeds trace -o "$work/link" printenv FEMUR_TRACE
says out '^/tmp/femur-trace-'
[[ -L $work/link && $(stat -c %a "$work/trace") = 640 ]]
! cmp -s "$work/trace" "$work/older" || fail "the link's file was not written"
# Standard output carries the trace alone.
for name in - /dev/stdout; do
	succeeds trace -o $name echo printed
	says err '^printed$'
	python3 -m json.tool "$work/out" >/dev/null
done
exits 125 trace -o /dev/full true
says err 'cannot write "/dev/full": No space'
if with_shells; then
	# shellcheck disable=SC2016 # For the inner shell.
	exits 42 trace sh -c 'trap "exit 42" TERM; kill $PPID; while :; do sleep 0.1; done'
	read_trace
fi
rmdir "$TMPDIR"

if [ -e tests/cli/constructs ]; then
	OMP_TARGET_OFFLOAD=mandatory LD_LIBRARY_PATH=$OMP_LIBDIR TMPDIR=$work \
		succeeds trace tests/cli/constructs
	read_trace
	says events "^7 on 1: openmp 'target constructs.c:8' \{'device': 0}"
	says events "^7 on 1: kernel '__omp_offloading_.*_main_l8'"
	says events "^1 on 1: openmp 'target (enter data|update|exit data) constructs.c:" 3
else
	left_out "an OpenMP program, for lack of its compiler"
fi

succeeds soft "$program" mistakes
says err '^femur' 0
FEMUR_LOG=1 succeeds soft "$program" mistakes
says err ' returns ' 7
says err 'hipHostGetFlags.*; host is in no memory that HIP knows$'
says err 'hipGraphEventWaitNodeGetEvent.*; node is an empty node$'
says err '^femur: hipMalloc\(ptr=NULL, size=16\) returns hipErrorInvalidValue: .*; ptr is NULL$'
says err '^femur: hipSetDevice\(device=-7\) returns hipErrorInvalidDevice: .*not from 0 to 0$'
says err 'hipEventRecord\(event=0x[0-9a-f]+, stream=NULL\) .*; event is no event, or no longer one$'
says err '^femur: cannot open /no/100%s: No such file'
says err 'hipModuleLoad\(module=0x[0-9a-f]+, path="/no/100%s"\) returns hipErrorFileNotFound'
says err '^femur: replace_this_name: a block of 5000 x 1 x 1 threads'
says err 'hipLaunchKernel\(.*=\{2, 3, 1}, .*=\{5000, 1, 1}, .*hipErrorInvalidConfiguration: [^;]*$'
