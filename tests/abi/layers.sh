#!/usr/bin/env bash
# Includes and calls point down the layers, with no cycle, and private headers stay private.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

need_commands python3 nm
layers=(python3 "$SRCDIR/tests/abi/layers.py")

succeeds "${layers[@]}" "$SRCDIR/src" src/libcore.a src/hip/libhip7.a src/omp/llvm/libomp-layer.a

# add FILE HEADER...: makes a source file that includes the headers.
add() {
	mkdir -p "$work/src/${1%/*}"
	printf '#include "%s"\n' "${@:2}" >"$work/src/$1"
}

add device/up.c stream/stream.h
add hip/side.c omp/abi.h softgpu/config.h device/device.h
add softgpu/shared.c util/env.h tool/events.h
add novel/new.c util/env.h
add graph/peek.c queue/ring.h
add copy/first.c copy/second.h
add copy/second.h copy/third.h
add copy/third.c first.h
touch "$work/src/copy/first.h"
exits 1 "${layers[@]}" "$work/src"
says out . 7
says out 'device.h|events.h' 0
says out '^cycle: .*copy/second'

# Two files that call each other through declarations of their own.
rm -r "$work/src"
mkdir -p "$work/src/copy"
for pair in ping:pong pong:ping; do
	echo "void ${pair#*:}(void); void ${pair%:*}(void) { ${pair#*:}(); }" >"$work/src/copy/${pair%:*}.c"
	gcc -c "$work/src/copy/${pair%:*}.c" -o "$work/${pair%:*}.o"
done
ar rc "$work/calls.a" "$work"/p[io]ng.o
exits 1 "${layers[@]}" "$work/src" "$work/calls.a"
says out '^cycle: .*pong'
