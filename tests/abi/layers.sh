#!/usr/bin/env bash
# Includes point down the layers, and the software GPU shares no code with the runtime.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

# From the bottom up. A folder may include those before it, but not one that a slash joins to it.
layers='util trace hsa device memory module stream image graph hip/omp cli selftest'

# upward SRC: prints each include that points the wrong way, and each folder that has no place.
upward() {
	grep -rnE '^#include "[a-z.]+/' --include='*.[ch]' --include='*.cl' "$1" | sed "s|^$1/||" |
		awk -F '[/"]' -v layers="$layers" '
		BEGIN {
			for (i = split(layers, steps, " "); i; i--)
				for (j = split(steps[i], names, "/"); j; j--)
					height[names[j]] = i
		}
		{
			split($0, quoted, "\"")
			from = $1
			to = substr(quoted[2], 1, index(quoted[2], "/") - 1)
		}
		from == to { next }
		from == "softgpu" { if (to in height || to == "..") print; next }
		# The launcher checks the options of the software GPU.
		from == "cli" && to == "softgpu" { next }
		!(from in height && to in height && height[to] < height[from])'
}

upward "$SRCDIR/src" >"$work/out"
says out . 0

mkdir -p "$work"/src/{device,hip,softgpu,novel}
echo '#include "stream/stream.h"' >"$work/src/device/up.c"
printf '#include "%s"\n' omp/abi.h softgpu/config.h ../cli/json.h device/device.h >"$work/src/hip/side.c"
echo '#include "util/env.h"' >"$work/src/softgpu/shared.c"
echo '#include "util/env.h"' >"$work/src/novel/new.c"
upward "$work/src" >"$work/out"
says out . 6
says out device.h 0
