"""Prints what breaks the layering of docs/internals/architecture.md.

Usage: layers.py SRC [ARCHIVE...]. The includes come from the source, and the calls from the archives.
"""

import graphlib
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

# From the bottom up. A folder may use those before it, but not one that a slash joins to it.
LAYERS = (
    "util hsa/tool device queue memory module stream mempool hostcall launch copy image graph "
    "runtime hip/omp cli selftest bench"
)
HEIGHTS = {name: height for height, step in enumerate(LAYERS.split()) for name in step.split("/")}
# The headers that only their own folder may include, and the exceptions.
PRIVATE = {"queue/ring.h": {"launch/fast.c"}, "queue/hardware.h": set()}

source = Path(sys.argv[1])
problems = []


def may_include(path, header):
    user, used = path.split("/")[0], header.split("/")[0]
    if user == used:
        return True
    if header in PRIVATE:
        return path in PRIVATE[header]
    # The software GPU's checker is a tool, and the command checks the software GPU's options.
    if "softgpu" in (user, used):
        return header == "tool/events.h" or user == "cli"
    return user in HEIGHTS and HEIGHTS.get(used, len(HEIGHTS)) < HEIGHTS[user]


def report_cycle(uses):
    try:
        graphlib.TopologicalSorter({each: used - {each} for each, used in uses.items()}).prepare()
    except graphlib.CycleError as error:
        problems.append("cycle: " + " <- ".join(error.args[1]))


def check_includes():
    """A header and the source file of its name count as one."""
    uses = defaultdict(set)
    for file in sorted(source.rglob("*.[ch]")):
        path = str(file.relative_to(source))
        for header in re.findall(r'^#include "(.*\.h)"', file.read_text(), re.M):
            if (file.parent / header).exists():
                header = os.path.relpath(file.parent / header, source)
            if "/" in header and not may_include(path, header):
                problems.append(f"{path} includes {header}")
            uses[path[:-2]].add(header[:-2])
    report_cycle(uses)


def check_calls(archive):
    """Files of one name in two folders have the same name in an archive, so members are numbered."""
    owners, wanted, member = {}, defaultdict(set), None
    listing = subprocess.run(["nm", "-g", archive], capture_output=True, text=True, check=True)
    for number, words in enumerate(map(str.split, listing.stdout.splitlines())):
        if len(words) == 1:
            member = f"{words[0]}{number}"
        # For hipGetProcAddress and the dispatch table, these files refer to every entry point.
        elif len(words) == 2 and not re.search("exports|hip7_a-(dispatch|wrappers)", member):
            wanted[member].add(words[1])
        elif len(words) == 3:
            owners[words[2]] = member
    report_cycle({each: {owners[s] for s in used if s in owners} for each, used in wanted.items()})


check_includes()
for argument in sys.argv[2:]:
    check_calls(argument)
for problem in problems:
    print(problem)
sys.exit(bool(problems))
