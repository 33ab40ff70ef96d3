"""Compares two records of handover.c: AMD's and Femur's.

Usage: handover.py NOTES ALLOWED AMD_STEPS AMD_RECORD FEMUR_STEPS FEMUR_RECORD
NOTES is what llvm-readelf says of the code object's metadata.
"""

import fnmatch
import re
import sys
from collections import defaultdict

SCOPES = ["none", "agent", "system"]
GEOMETRY = ["dimensions", "grid", "group", "lds", "stack", "barrier"]
# Addresses of a runtime's own, which can only be there or not.
OWN = ("_buffer", "_heap_v1", "_queue_ptr", "_sync_arg", "_default_queue", "_completion_action")


def read_layouts(path):
    """For each kernel, the offset, size and kind of each argument."""
    layouts = {}
    for kernel in re.split(r"^  - ", open(path).read(), flags=re.M):
        name = re.search(r"^    \.name: +(\w+)", kernel, re.M)
        if name:
            found = re.findall(r"\.offset: +(\d+)\s.*?\.size: +(\d+)\s.*?\.value_kind: +(\w+)", kernel, re.S)
            layouts[name[1]] = [(int(offset), int(size), kind) for offset, size, kind in found]
    return layouts


def read_queues(path):
    queues = defaultdict(list)
    for line in open(path):
        if line.startswith("packet "):
            packet = dict(field.split("=") for field in line.split()[1:])
            queues[packet["queue"]].append(packet)
    return [sorted(queue, key=lambda packet: int(packet["id"])) for queue in queues.values()]


def scope(side, packets):
    """The widest fence from the first packet, a kernel, up to the next kernel."""
    end = next((i for i, packet in enumerate(packets) if i and "arguments" in packet), None)
    return max(SCOPES.index(packet[side]) for packet in packets[:end])


def describe(queue, index, layout, pointer):
    packet = queue[index]
    facts = {name: packet[name] for name in GEOMETRY}
    data = bytes.fromhex(packet["arguments"])
    for offset, size, kind in layout:
        value = int.from_bytes(data[offset : offset + size], "little")
        if kind == "global_buffer":
            facts[f"argument-{offset}"] = value - pointer
        elif kind.endswith(OWN):
            facts[kind] = "set" if value else "null"
        elif kind != "hidden_none":
            facts[kind if kind.startswith("hidden") else f"argument-{offset}"] = hex(value)
    facts["acquire"] = scope("acquire", queue[index::-1])
    facts["release"] = scope("release", queue[index:])
    return facts


def read_launches(layouts, steps_path, record_path):
    steps = {}
    for line in open(steps_path):
        number, name, kernel, pointer = line.split()
        steps[int(number, 16).to_bytes(8, "little").hex()] = (name, kernel, int(pointer, 16))
    launches = {}
    for queue in read_queues(record_path):
        for index, packet in enumerate(queue):
            number = packet.get("arguments", "")[:16]
            if number in steps:
                name, kernel, pointer = steps[number]
                assert (number, name) not in launches, f"{name} was launched twice"
                launches[number, name] = describe(queue, index, layouts[kernel], pointer)
    assert len(launches) == len(steps) > 0, f"{len(launches)} launches for {len(steps)} steps"
    return launches


def differences(theirs, ours):
    for key in sorted(theirs):
        for fact, expected in theirs[key].items():
            found = ours[key][fact]
            if fact in ("acquire", "release"):
                if found < expected:
                    yield f"{key[1]} {fact} {SCOPES[expected]} {SCOPES[found]}"
            elif found != expected:
                yield f"{key[1]} {fact} {expected} {found}"


def main(notes, allowed_path, *paths):
    layouts = read_layouts(notes)
    allowed = [line.strip() for line in open(allowed_path) if line.strip() and line[0] != "#"]
    theirs, ours = read_launches(layouts, *paths[:2]), read_launches(layouts, *paths[2:])
    assert theirs.keys() == ours.keys(), "the runtimes took different steps"
    unexplained = {
        difference
        for difference in differences(theirs, ours)
        if not any(fnmatch.fnmatchcase(difference, pattern) for pattern in allowed)
    }
    print(f"{sum(map(len, theirs.values()))} facts of {len(theirs)} launches compared")
    if unexplained:
        sys.exit("step, fact, AMD's, Femur's:\n" + "\n".join(sorted(unexplained)))


main(*sys.argv[1:])
