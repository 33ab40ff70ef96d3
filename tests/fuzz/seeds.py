"""Usage: seeds.py FOLDER CODE_OBJECT... Writes the first inputs of each target into its folder."""

import struct
import sys
import zlib
from pathlib import Path

import kpack

NAMES = [b"host-x86_64-unknown-linux", b"hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"]


def plain_bundle():
    entries = b"".join(struct.pack("<QQQ", 150, 8, len(name)) + name for name in NAMES)
    return (b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(NAMES)) + entries).ljust(160)


def zstd_frame(content):
    """One segment of under 256 bytes, in one raw block (RFC 8878)."""
    block = struct.pack("<I", len(content) << 3 | 1)[:3]
    return struct.pack("<IBB", 0xFD2FB528, 0x20, len(content)) + block + content


def bundles():
    content = plain_bundle()
    yield content
    for method, packed in enumerate([zlib.compress(content), zstd_frame(content)]):
        for version, layout in enumerate(["<I8x", "<4xI8x", "<8xQ8x"], 1):
            header = struct.pack("<4sHH", b"CCOB", version, method)
            yield header + struct.pack(layout, len(content)) + packed


def kpack_files():
    entries = {("app#0", "gfx90a"): b"first", ("app#1", "gfx90a"): b"second" * 9}
    yield kpack.archive(entries, compress=False)
    yield kpack.archive(entries, compress=True)
    yield kpack.marker("app", ["../.kpack/app_@GFXARCH@.kpack"])


def offload_binaries(image):
    """A kernel, a variable and a requirement, as clang 19 lays them out, and as 21 does."""
    rows = [(0x1000, 0, 0), (0x2000, 8, 0), (0, 0, 0x10)]
    old = b"".join(struct.pack("<QQQii", at, 0x3000, size, flags, 1) for at, size, flags in rows)
    new = b"".join(struct.pack("<8xHHIQQQ16x", 1, 1, flags, at, 0x3000, size)
                   for at, size, flags in rows)
    return [bytes([len(table)]) + table + image for table in (old, new)]


def printf_record(hashed, content):
    return struct.pack("<I", (4 + len(content)) << 2 | hashed << 1) + content


def main():
    objects = [Path(name).read_bytes() for name in sys.argv[2:]]
    message = b"%-5.2f %*d %s %lx\n\0".ljust(99) + b"text\0".ljust(45)
    seeds = {
        "bundle": bundles(),
        "kpack": kpack_files(),
        "code_object": objects,
        "offload": offload_binaries(objects[0]),
        "printf": [message],
        "printf_buffer": [printf_record(False, message) +
                          printf_record(True, struct.pack("<QQ8sd", 1, 7, b"text", 0.5))],
        "visibility": [b"1, GPU-aaab,0,-1"],
        "decoder": [],
    }
    for target, inputs in seeds.items():
        folder = Path(sys.argv[1], target)
        folder.mkdir()
        for number, content in enumerate(inputs):
            (folder / str(number)).write_bytes(content)


main()
