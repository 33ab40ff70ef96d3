#!/usr/bin/env bash
# Copies, fills, arrays and textures.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

cases tests/copy/copies-O2 tests/copy/textures-O2

without_images=(tests/copy/textures-O2 a_device_without_images_says_so)
HSA_DISABLE_IMAGE=1 soft "${without_images[@]}"
# AMD's 7.2 claims images even then.
find_amd
[ "$abi" = 7 ] || HSA_DISABLE_IMAGE=1 soft --runtime=system "${without_images[@]}"

# Those cases reach some entry points only through the compiler, or HIP 5's C++ headers.
succeeds nm -D --undefined-only tests/copy/textures-O2
says out ' (__hipRegisterTexture|__hipRegisterSurface)@' 2
if [ "$abi" = 5 ]; then
	says out ' _Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc'
	says out ' _Z23hipDestroySurfaceObjectP13__hip_surface'
fi

soft --soft=gfx90a,gfx90a tests/copy/boxes
soft --soft=gfx90a,gfx90a tests/copy/arrays
