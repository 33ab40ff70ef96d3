"""The last step of `make dist-binary`: packs an installation as a tarball and as a Python wheel."""

from __future__ import annotations

import argparse
import base64
import hashlib
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

ALLOWED_LIBRARIES = re.compile(
    r"lib(c|m|dl|rt|pthread|hsa-runtime64)\.so\.\d|ld-linux-x86-64\.so\.2"
)
# These are Debian's packages of the libraries that are linked in, whose notices must go along.
NOTICES = "libelf-dev libjansson-dev libmsgpack-dev libmsgpack-c-dev libzstd-dev zlib1g-dev libbz2-dev liblzma-dev libzydis-dev"
TEMPLATES = {
    "src/hip/femur-hip.pc.in": "lib/pkgconfig",
    "src/omp/llvm/femur-omp.pc.in": "lib/pkgconfig",
    "packaging/femur-config.cmake.in": "lib/cmake/femur",
}


def files_in(root: Path) -> list[Path]:
    return sorted(path for path in root.rglob("*") if path.is_file())


def make_relocatable(source: Path, root: Path, version: str) -> None:
    for template, folder in TEMPLATES.items():
        prefix = "${pcfiledir}/../.." if template.endswith(".pc.in") else "../../.."
        text = (source / template).read_text().replace("@VERSION@", version)
        text = re.sub(r"@(bin|lib|include)dir@", prefix + r"/\1", text)
        # pkg-config escapes the spaces of pcfiledir itself.
        if template.endswith(".pc.in"):
            text = text.replace('"', "")
        (root / folder / Path(template).stem).write_text(text)


def add_notices(source: Path, root: Path) -> None:
    folder = root / "share/doc/femur"
    shutil.copytree(source / "docs", folder / "docs", copy_function=shutil.copyfile)
    for name in ("LICENSE", "README.md", "CHANGELOG.md", "CONTRIBUTING.md"):
        shutil.copyfile(source / name, folder / name)
    for package in NOTICES.split():
        notice = Path("/usr/share/doc", package, "copyright")
        if notice.exists():
            shutil.copyfile(notice, folder / f"copyright.{package[:-4]}")


def programs_in(root: Path) -> list[Path]:
    return [path for path in files_in(root) if path.read_bytes()[:4] == b"\x7fELF"]


def needed_glibc(root: Path) -> int:
    """Returns the minor version. Stops if a program needs another library than glibc's and ROCr."""
    text = subprocess.check_output(["objdump", "-p", *programs_in(root)], text=True)
    for library in set(re.findall(r"NEEDED +(\S+)", text)):
        if not ALLOWED_LIBRARIES.fullmatch(library) and not (root / "lib/femur" / library).exists():
            sys.exit(f"{library} would have to be installed; add it to LINKED_IN")
    return max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", text))


def write_tarball(root: Path) -> str:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    name = f"{root.name}-linux-x86_64.tar.xz"
    with tarfile.open(name, "w:xz") as archive:
        archive.add(root, root.name, filter=without_owner)
    return name


def write_wheel(root: Path, version: str, tag: str) -> str:
    """A wheel has no links, so each becomes a copy. Its "data" go to the environment's prefix."""
    info = f"{root.name}.dist-info"
    members = {
        f"{root.name}.data/"
        + ("scripts/femur" if path.parent == root / "bin" else f"data/{path.relative_to(root)}"): (
            path.read_bytes()
        )
        for path in files_in(root)
    }
    members[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: femur\nVersion: {version}\nLicense: MIT\n"
        "Summary: A small, fast runtime for AMD GPUs, with a software GPU\n"
    ).encode()
    members[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: femur\nRoot-Is-Purelib: false\nTag: {tag}\n"
    ).encode()
    record = ""
    for path, content in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(content)}\n"
    members[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    name = f"{root.name}-{tag}.whl"
    with zipfile.ZipFile(name, "w") as archive:
        for path, content in members.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (0o100755 if content[:4] == b"\x7fELF" else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("root", type=Path, help="the installation, in a folder named femur-VERSION")
    arguments = parser.parse_args()
    root, version = arguments.root, arguments.root.name.partition("-")[2]
    make_relocatable(arguments.source, root, version)
    add_notices(arguments.source, root)
    subprocess.check_call(["strip", *(each for each in programs_in(root) if not each.is_symlink())])
    tag = f"py3-none-manylinux_2_{needed_glibc(root)}_x86_64"
    print(write_tarball(root), write_wheel(root, version, tag), sep="\n")


if __name__ == "__main__":
    main()
