#!/usr/bin/env python3
"""Makes the manual's page on settings from their table, settings.txt, and from HIP's headers."""

from __future__ import annotations

import argparse
import fnmatch
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

VERDICTS = {"obeyed": "Obeyed", "harmless": "No difference", "refused": "Refused"}
# A flag is a macro for a number, or a member of an enumeration of flags or options.
MACRO = re.compile(
    r"^#define (hip(?!TextureType)\w+|HIP_TRS\w+) +(?:\d|hipHostMalloc)", re.MULTILINE
)
ENUMERATION = re.compile(
    r"enum hip(?:\w*[fF]lags|LaunchAttributeID|FuncAttribute|FuncCache_t|SharedMemConfig"
    r"|LibraryOption_e|SynchronizationPolicy|MemcpySrcAccessOrder) \{(.*?)\}",
    re.DOTALL,
)
MEMBER = re.compile(r"^\s*(hip\w+)", re.MULTILINE)
NO_FLAG = re.compile(r"(?<!ResizeTo)Max$|Mask$|Invalid$")

INTRODUCTION = """\
<!-- Generated from src/hip/settings.txt by src/hip/settings.py. Do not edit. -->
# Settings

This page says what Femur does about each documented environment variable of HIP and OpenMP, and about
each flag in HIP's headers. [Usage](usage.md#variables) has Femur's own variables.

| Verdict | Meaning |
|---|---|
| Obeyed | Femur does what it asks. |
| No difference | Femur accepts it. No legal program can tell, except by its speed, that it changes nothing. |
| Refused | A call with such a flag fails. Such a variable is named on stderr, and then ignored. |

Variables are read at the first use of the GPU. A switch is on for `true`, `on`, `yes` or any number but 0.
A value that makes no sense is named on stderr, and then ignored."""


@dataclass
class Row:
    verdict: str
    names: list[str]
    sentences: list[str] = field(default_factory=list)


def read_table(path: Path) -> dict[str, list[Row]]:
    sections: dict[str, list[Row]] = {}
    rows: list[Row] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        words = line.split()
        if not words or line.startswith("#"):
            continue
        if line.startswith("["):
            rows = sections.setdefault(line.strip("[]"), [])
        elif line[0].isspace() and rows:
            rows[-1].sentences += words
        elif words[0] in VERDICTS:
            rows.append(Row(words[0], words[1:]))
        else:
            sys.exit(f"{path}:{number}: a row starts with one of {', '.join(VERDICTS)}")
    return sections


def read_flags(folder: Path) -> list[str]:
    text = "".join(header.read_text() for header in sorted(folder.rglob("*.h")))
    members = [name for body in ENUMERATION.findall(text) for name in MEMBER.findall(body)]
    return [name for name in MACRO.findall(text) + members if not NO_FLAG.search(name)]


def expand(rows: list[Row], flags: list[str]) -> None:
    """Replaces each pattern by the flags that it matches. Every flag must be matched once."""
    for row in rows:
        patterns, row.names = row.names, []
        for pattern in patterns:
            matches = fnmatch.filter(flags, pattern)
            if not matches:
                sys.exit(f"{pattern} is no flag of the headers, or has a row already")
            row.names += matches
            flags = [flag for flag in flags if flag not in matches]
    if flags:
        sys.exit(f"these flags have no row: {' '.join(flags)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("headers", type=Path, help="the folder of HIP's headers")
    arguments = parser.parse_args()
    sections = read_table(arguments.table)
    expand(sections["Flags"], read_flags(arguments.headers))
    print(INTRODUCTION)
    for title, rows in sections.items():
        print(f"\n## {title}\n\n| Name | Verdict | Effect |\n|---|---|---|")
        for row in rows:
            names = ", ".join(f"`{name}`" for name in row.names)
            print(f"| {names} | {VERDICTS[row.verdict]} | {' '.join(row.sentences)} |")


if __name__ == "__main__":
    main()
