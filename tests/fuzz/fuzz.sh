#!/usr/bin/env bash
# Fuzzes each parser under ASan and UBSan: briefly from a fixed seed, or for FUZZ_SECONDS each.
# FUZZ_TARGETS names some of them. An input that fails stays in the build folder, as fuzz-TARGET-*.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

flags=(-std=c11 -D_GNU_SOURCE -O1 -g -I"$SRCDIR/src" "-fsanitize=fuzzer,address,undefined"
	-fno-sanitize-recover=all)
for compiler in $(compgen -c clang | grep -xE 'clang(-[0-9]+)?' | sort -uV) none; do
	[ "$compiler" != none ] || skip "no clang has libFuzzer"
	echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
		"$compiler" "${flags[@]}" -x c - -o "$work/probe" 2>/dev/null && break
done
read -ra libraries < <(pkg-config --cflags --libs libelf libzstd zlib \
	"$(pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)")
if [ -n "${FUZZ_SECONDS-}" ]; then
	length=(-max_total_time="$FUZZ_SECONDS")
else
	length=(-seed=1 -runs=10000)
fi

# A header may claim any size. As for a process with little memory, a large request then fails.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=64
# Older sanitizers can fail at random where addresses are widely randomised.
steady=(setarch -R)
setarch -R true || steady=()

# fuzz TARGET SOURCE... [-FLAG...]: from the seeds in $work/TARGET. Sources are in src.
fuzz() {
	[[ ${FUZZ_TARGETS:-$1} =~ (^|[ ,])$1($|[ ,]) ]] || return 0
	(cd "$SRCDIR/src" && "$compiler" "${flags[@]}" "../tests/fuzz/$1.c" util/{status,env}.c \
		"${@:2}" "${libraries[@]}" -o "$work/$1.run")
	succeeds "${steady[@]}" "$work/$1.run" "${length[@]}" -timeout=30 -close_fd_mask=3 -verbosity=0 -print_final_stats=1 \
		-malloc_limit_mb=2000000 -artifact_prefix="fuzz-$1-" "$work/$1"
	fuzzed=1
	echo "$1: $(sed -n 's/^stat::number_of_executed_units: *//p' "$work/err") inputs"
}

PYTHONPATH=$SRCDIR/tests/module python3 -B "$SRCDIR/tests/fuzz/seeds.py" "$work" src/module/builtin-gfx90a.co \
	src/selftest/kernels-gfx90a.co

printing=(hostcall/printf.c ../tests/fuzz/narrow_fields.c "-Wl,--wrap=fprintf")
# For sources of which a target reaches only a part.
partly=("-Wl,--unresolved-symbols=ignore-all" -no-pie)

fuzz bundle module/{bundle,target}.c ../tests/fuzz/no_tools.c
fuzz kpack module/kpack.c
fuzz code_object module/{code_object,metadata,target}.c
fuzz offload omp/llvm/{binaries,libomp,report}.c module/{bundle,code_object,metadata,target}.c \
	../tests/fuzz/no_tools.c util/address_table.c "${partly[@]}"
fuzz printf hostcall/printf_message.c "${printing[@]}"
fuzz printf_buffer hostcall/printf_buffer.c util/backoff.c util/lock.c "${printing[@]}" "${partly[@]}"
fuzz visibility device/visibility.c
fuzz decoder softgpu/profile.c softgpu/wave/{decode,decoder,decode_image,decode_memory,decode_vector,opcodes}.c
[ -n "${fuzzed-}" ] || fail "FUZZ_TARGETS names no target: $FUZZ_TARGETS"
