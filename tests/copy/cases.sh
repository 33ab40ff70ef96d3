#!/usr/bin/env bash
# Copies, fills, arrays and textures.
# shellcheck source=tests/common.sh
. "$SRCDIR/tests/common.sh"

cases tests/copy/copies-O2 tests/copy/textures-O2
for runtime in femur system; do
	HSA_DISABLE_IMAGE=1 soft --runtime=$runtime tests/copy/textures-O2 \
		a_device_without_images_says_so
done
need_built tests/copy/boxes tests/copy/arrays
soft --soft=gfx90a,gfx90a tests/copy/boxes
soft --soft=gfx90a,gfx90a tests/copy/arrays tests/copy/picture.co
