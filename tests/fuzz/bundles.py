"""Writes small bundles into a folder: one that is plain, and one of each compressed kind."""

import struct
import sys
import zlib
from pathlib import Path

NAMES = [b"host-x86_64-unknown-linux", b"hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"]


def plain() -> bytes:
    entries = b"".join(struct.pack("<QQQ", 150, 8, len(name)) + name for name in NAMES)
    return (b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(NAMES)) + entries).ljust(160)


def zstd_frame(content: bytes) -> bytes:
    """One segment of under 256 bytes, in one raw block (RFC 8878)."""
    block = struct.pack("<I", len(content) << 3 | 1)[:3]
    return struct.pack("<IBB", 0xFD2FB528, 0x20, len(content)) + block + content


def main() -> None:
    folder, content = Path(sys.argv[1]), plain()
    (folder / "plain").write_bytes(content)
    for method, packed in enumerate([zlib.compress(content), zstd_frame(content)]):
        for version, layout in enumerate(["<I8x", "<4xI8x", "<8xQ8x"], 1):
            header = struct.pack("<4sHH", b"CCOB", version, method)
            sizes = struct.pack(layout, len(content))
            (folder / f"{version}-{method}").write_bytes(header + sizes + packed)


main()
