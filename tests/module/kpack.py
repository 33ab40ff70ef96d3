"""Moves a program's GPU code into kpack archives, as the last step of AMD's builds does.

kpack.py marker NAME PATH...           writes an assembly file with the marker, to be linked in
kpack.py split NAME IN OUT             turns the wrappers into kpack's, and clears the code
kpack.py pack NAME IN OUT HOW TARGET...  writes an archive; HOW is none or zstd
"""

from __future__ import annotations

import ctypes
import struct
import subprocess
import sys
from pathlib import Path

WRAPPER_BYTES = 24


def pack(value: object) -> bytes:
    """MessagePack, with the longest form of each type."""
    if isinstance(value, int):
        return struct.pack(">BQ", 0xCF, value)
    if isinstance(value, str):
        return struct.pack(">BI", 0xDB, len(value.encode())) + value.encode()
    if isinstance(value, list):
        return struct.pack(">BI", 0xDD, len(value)) + b"".join(map(pack, value))
    assert isinstance(value, dict)
    pairs = (pack(key) + pack(item) for key, item in value.items())
    return struct.pack(">BI", 0xDF, len(value)) + b"".join(pairs)


def marker(name: str, paths: list[str]) -> bytes:
    return pack({"kernel_name": name, "kpack_search_paths": paths})


def zstd_frame(content: bytes) -> bytes:
    frame = ctypes.create_string_buffer(2 * len(content) + 256)
    sizes = ctypes.c_size_t(len(frame)), ctypes.c_size_t(len(content))
    size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(frame, sizes[0], content, sizes[1], 3)
    return frame.raw[:size]


def archive(entries: dict[tuple[str, str], bytes], compress: bool) -> bytes:
    """`entries` maps a key and a target to a code object."""
    start = 64
    toc: dict[str, dict[str, object]] = {}
    contents = {"gfx_arches": sorted({target for _, target in entries}), "toc": toc}
    body = struct.pack("<I", len(entries)) if compress else b""
    blobs = []
    for ordinal, ((key, target), code) in enumerate(entries.items()):
        entry = {"type": "hsaco", "ordinal": ordinal, "original_size": len(code)}
        toc.setdefault(key, {})[target] = entry
        blobs.append({"offset": start + len(body), "size": len(code)})
        frame = zstd_frame(code)
        body += struct.pack("<I", len(frame)) + frame if compress else code
    where: dict[str, object] = (
        {"compression_scheme": "zstd-per-kernel", "zstd_offset": start, "zstd_size": len(body)}
        if compress
        else {"compression_scheme": "none", "blobs": blobs}
    )
    header = struct.pack("<4sIQ", b"KPAK", 1, start + len(body))
    return header.ljust(start, b"\0") + body + pack({**contents, **where})


class Program:
    def __init__(self, path: str) -> None:
        self.data = bytearray(Path(path).read_bytes())
        self.sections = {}
        for line in subprocess.check_output(["objdump", "-h", path], text=True).splitlines():
            words = line.split()
            if len(words) == 7 and words[0].isdigit():
                self.sections[words[1]] = [int(words[i], 16) for i in (3, 5, 2)]

    def wrappers(self) -> list[tuple[int, int]]:
        """The file offsets of each wrapper, and of the relocation's addend that is its pointer."""
        address, offset, size = self.sections[".hipFatBinSegment"]
        _, table, table_size = self.sections[".rela.dyn"]
        addends = {
            struct.unpack_from("<Q", self.data, at)[0]: at + 16
            for at in range(table, table + table_size, 24)
        }
        return [(offset + at, addends[address + at + 8]) for at in range(0, size, WRAPPER_BYTES)]

    def code_objects(self, name: str) -> dict[tuple[str, str], bytes]:
        address, offset, _ = self.sections[".hip_fatbin"]
        found = {}
        for index, (_, addend) in enumerate(self.wrappers()):
            bundle = struct.unpack_from("<Q", self.data, addend)[0] - address + offset
            at = bundle + 32
            for _ in range(struct.unpack_from("<Q", self.data, bundle + 24)[0]):
                start, size, length = struct.unpack_from("<QQQ", self.data, at)
                at += 24 + length
                target = self.data[at - length : at].decode().partition("--")[2]
                found[f"{name}#{index}", target] = bytes(self.data[bundle + start :][:size])
        return found

    def split(self) -> bytearray:
        for index, (wrapper, addend) in enumerate(self.wrappers()):
            struct.pack_into("<4sIQI", self.data, wrapper, b"HIPK", 1, 0, index)
            struct.pack_into("<Q", self.data, addend, self.sections[".rocm_kpack_ref"][0])
        _, offset, size = self.sections[".hip_fatbin"]
        self.data[offset : offset + size] = bytes(size)
        return self.data


def main(command: str, name: str, *rest: str) -> None:
    if command == "marker":
        print('.section .note.GNU-stack,""\n.section .rocm_kpack_ref,"a"')
        print(".byte", ",".join(map(str, marker(name, list(rest)))))
    elif command == "split":
        Path(rest[1]).write_bytes(Program(rest[0]).split())
        Path(rest[1]).chmod(0o755)
    else:
        everything = Program(rest[0]).code_objects(name)
        entries = {key: code for key, code in everything.items() if key[1] in rest[3:]}
        assert entries
        Path(rest[1]).write_bytes(archive(entries, rest[2] == "zstd"))


if __name__ == "__main__":
    main(*sys.argv[1:])
