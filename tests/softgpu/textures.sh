#!/usr/bin/env bash
# Textures and surfaces: formats, filters, address modes and shapes.
# shellcheck source=tests/softgpu/common.sh
. "$SRCDIR/tests/softgpu/common.sh"

need_built "$programs/textures-O2"
preloaded "$programs/textures-O2"
