#!/usr/bin/env bash
# A program whose GPU code has been moved into kpack archives, as in AMD's wheels and tarballs.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

whole=$BUILDDIR/tests/module/kpack-whole
need_built "$whole"
need_commands objdump
find_amd

root="$(realpath "$work")/a folder"
app=$root/bin/app
mkdir -p "$root"/{bin,.kpack}
python3 "$SRCDIR/tests/module/kpack.py" split bin/app "$whole" "$app"

# pack FILE none|zstd TARGET...
pack() {
	python3 "$SRCDIR/tests/module/kpack.py" pack bin/app "$whole" "$root/.kpack/$1" "${@:2}"
}

# runs GPUS: the program gets the right result twice on each.
runs() {
	succeeds soft --soft="$1" "${2:-$app}"
	says out '^120$' $((2 * $(tr , '\n' <<<"$1" | wc -l)))
}

# refused ERROR
refused() {
	exits 1 soft --soft=gfx90a "$app"
	says out "^$1\$"
}

# Nothing is read before a kernel is used. Then each missing archive is named.
succeeds soft "$app" without-kernels
says err . 0
refused hipErrorNoBinaryForGpu
says err "^femur: $app keeps .* none has bin/app#[01] for device 0, a gfx90a:sramecc\+:xnack-;"
diff <(sed -n "s|^femur:   tried $root/bin/../.kpack/\(.*\): No such file.*|\1|p" "$work/err") \
	<(printf '%s.kpack\n' app_gfx90a{:sramecc+,}{:xnack-,} all)
exits 1 launch doctor --soft=gfx90a "$app"
says out 'no kpack archive of app has code for device 0'

# One archive for each kind of GPU, of which one is compressed. The path starts at the real binary.
pack app_gfx90a.kpack none gfx90a:xnack-
pack app_gfx1030.kpack zstd gfx1030
ln -s "$app" "$work/link"
runs gfx90a,gfx1030 "$work/link"
succeeds launch doctor --soft=gfx90a,gfx1030 "$work/link"
says out 'a kpack archive of app has code for device' 2

if [ "$abi" != 5 ]; then
	pack app_gfx11-generic.kpack zstd gfx11-generic
	runs gfx1100,gfx90a
else
	left_out "a generic target, which hipcc 5.2 lacks"
fi

# One archive for all. Neither one that is damaged nor one without the key ends the search.
pack all.kpack zstd gfx90a:xnack- gfx1030
sed -i 's|bin/app#|bin/top#|g' "$root/.kpack/app_gfx90a.kpack"
truncate -s 100 "$root/.kpack/app_gfx1030.kpack"
runs gfx1030,gfx90a

pack other.kpack none gfx90a:xnack-
other=$root/.kpack/other.kpack
ROCM_KPACK_DEBUG=1 ROCM_KPACK_DISABLE=0 ROCM_KPACK_PATH_PREFIX="/nowhere::$other:" runs gfx90a
says err "^femur: kpack: bin/app#[01] for gfx90a:xnack- is in $other\$" 2
ROCM_KPACK_PATH=$other runs gfx90a
ROCM_KPACK_PATH="$root/.kpack/app_gfx90a.kpack:$root/.kpack/app_gfx1030.kpack:$root" \
	refused hipErrorNoBinaryForGpu
says err 'tried .*app_gfx90a.kpack: it has no such entry'
says err 'tried .*: it is damaged, or no kpack archive' 2
ROCM_KPACK_DISABLE=yes refused hipErrorNoBinaryForGpu
says err 'ROCM_KPACK_DISABLE is set'

sed -i 's/zstd-per-kernel/lzma-per-kernel/' "$root/.kpack/all.kpack"
refused hipErrorInvalidImage
says err 'in .*all.kpack is damaged, over a limit, or compressed in an unknown way'
