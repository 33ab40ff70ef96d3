#!/usr/bin/env python3
"""Weakens each fence, barrier bit and wait of the runtime in turn, and looks for a test that fails.

Usage, in a build folder after `make check`: mutate.py [FILE[:LINE]...]
MUTATE_TESTS may hold a pattern for the tests to use.

All mutants go into one copy of the source, each behind a switch, so there is one build. A first run
of the tests notes which mutants each one reaches. Tests run strict.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
COPY = Path("mutants").resolve()
LAYERS = "queue memory module stream mempool hostcall launch copy image graph runtime hip omp".split()
SEED = 2
FOLDERS = {
    "SRCDIR": str(SOURCE),
    "BUILDDIR": str(COPY),
    "OMP_LIBDIR": re.search(r"^OMP_LIBDIR = ?(.*)", Path("Makefile").read_text(), re.M)[1],
}

SWITCHES = r"""
#ifndef MUTANT
#include <stdio.h>
#include <stdlib.h>
__attribute__((weak)) __thread int mutant_blind;
static inline int mutant_ask(int number)
{
	FILE *log = getenv("MUTANT_LOG") ? fopen(getenv("MUTANT_LOG"), "a") : NULL;

	if (log)
		fprintf(log, "%d\n", number), fclose(log);
	return getenv("MUTANT") && atoi(getenv("MUTANT")) == number;
}
#define MUTANT(number) ({ static int on = -1; on < 0 ? (on = mutant_ask(number)) : on; })
#endif
"""

# Calls that wait, or make a stream wait. A mutant succeeds at once instead.
WAITS = (
    r"femur_(?:(?:fence|sync_points|stream|event|ipc_event|device)_finish|(?:fence|memory|devices)_wait"
    r"|(?:stream|ipc_event)_await(?:_event|_condition|_started|_point|_stream|_watch)?|stream_drain)"
    r"|follow(?:_last_launch)?|join|femur_null_order_join|await_(?:all|word)|finish_all_blocking"
)
# Calls whose packet others count on. A mutant keeps it, and takes its signal away.
PACKETS = r"femur_(?:queue|stream)_append_wait"
FLUSHES = r"femur_(?:kernarg_flush|queue_expect_foreign_writes|queue_acquire_system|note_foreign_writes)"
# Patterns for other expressions, and what a mutant has for each.
OTHERS = {
    r"(?<=else if \()hardware->chunk_ends\[next\] > queue->completed": "false",
    "after != NULL": "0",
    r"femur_sync_point_finish\(set->last_use, false\)": "0",
    r"schedule->steps\[i\].group != group": "!group",
    "device->info.major >= 12": "false",
}
WEAKER = {"SYSTEM": "AGENT", "AGENT": "NONE"}

mutants = []


def mutate(path):
    text = path.read_text()
    edits = []

    def switch(at, what):
        line = text.count("\n", 0, at) + 1
        mutants.append(f"{path.relative_to(COPY)}:{line} {what}")
        return f"MUTANT({len(mutants)})"

    def choose(start, end, what, instead):
        edits.extend([(start, f"({switch(start, what)} ? {instead} : ("), (end, "))")])

    for call in re.finditer(rf"(?<![\w>.])({WAITS}|{PACKETS}|{FLUSHES})\(", text):
        if not text[text.rfind("\n", 0, call.start()) + 1].isspace():
            continue
        end = call.end()
        while text.count("(", call.start(), end) > text.count(")", call.start(), end):
            end += 1
        if re.fullmatch(PACKETS, call[1]):
            on = switch(call.start(), call[1])
            edits.append((call.start(), f"({{ mutant_blind += {on}; int result_ = "))
            edits.append((end, f"; mutant_blind -= {on}; result_; }})"))
        else:
            choose(call.start(), end, call[1], "(void)0" if re.fullmatch(FLUSHES, call[1]) else "0")
    for expression, instead in OTHERS.items():
        for found in re.finditer(expression, text):
            choose(*found.span(), found[0], instead)
    for found in re.finditer(r"FEMUR_PACKET_HEADER\(([A-Z_]+), ([A-Z]+), ([A-Z]+)\)", text):
        kind, acquire, release = found.groups()
        weaker = {"barrier bit": f"({found[0]} & ~(1 << HSA_PACKET_HEADER_BARRIER))"}
        if acquire in WEAKER:
            weaker["acquire"] = f"FEMUR_PACKET_HEADER({kind}, {WEAKER[acquire]}, {release})"
        if release in WEAKER:
            weaker["release"] = f"FEMUR_PACKET_HEADER({kind}, {acquire}, {WEAKER[release]})"
        for what, instead in weaker.items():
            choose(*found.span(), f"{what} of {kind}", instead)
    for at, insertion in sorted(edits, key=lambda edit: -edit[0]):
        text = text[:at] + insertion + text[at:]
    text = text.replace("static const uint16_t headers", "const uint16_t headers")
    text = re.sub(r"(packet\.dep_signal\[0\] = .*);", r"\1, packet.dep_signal[0].handle *= !mutant_blind;", text)
    path.write_text(text)


def build():
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(SOURCE, COPY, ignore=shutil.ignore_patterns(".git", "build", "build-rocm*"))
    (COPY / "mutant.h").write_text(SWITCHES)
    for layer in LAYERS:
        for path in sorted((COPY / "src" / layer).rglob("*.[ch]")):
            mutate(path)
    mocked = [str(path) for path in Path("tests").glob("*/*_test")]
    flags = "CFLAGS=-O0 -w -include mutant.h"
    for command in (["./configure"], ["make", "-j2", flags, "all"], ["make", "-j2", flags, *mocked]):
        subprocess.run(command, cwd=COPY, check=True, stdout=subprocess.DEVNULL)
    shutil.copy("lib/femur/libfemur-softgpu.so", COPY / "lib/femur")
    return [[str(COPY / program)] for program in mocked]


def programs():
    """A command for each case of the programs that run on the software GPU."""
    for script in ("module/cases.sh", "omp/openmp.sh", "strict/ordering.sh"):
        yield ["bash", str(SOURCE / "tests" / script)]
    for source in sorted((SOURCE / "tests").glob("*/*")):
        program = source.relative_to(SOURCE).with_suffix("")
        gpus = "gfx90a,gfx90a" + ",gfx90a:pcie:small-bar" * (2 if source.stem == "ordering" else 0)
        run = [str(COPY / "bin/femur"), "run", f"--soft={gpus}", f"--strict={SEED}"]
        if source.suffix == ".hip" and source.parent.name != "softgpu" and Path(f"{program}-O2").exists():
            for case in re.findall(r"^CASE\((?:everywhere|since_6|on_femur),\s+(\w+)", source.read_text(), re.M):
                yield [*run, f"{program}-O2", case]
        elif source.suffix in (".c", ".cc") and os.access(program, os.X_OK):
            if not re.search("softgpu|_test|strict/", str(program)):
                yield [*run, str(program)]


def passes(command, seconds, **variables):
    try:
        environment = {**os.environ, **FOLDERS, **variables}
        return not subprocess.run(command, env=environment, timeout=seconds, capture_output=True).returncode
    except subprocess.TimeoutExpired:
        return False


def survey(commands):
    """The tests that pass, with their time and the mutants that they reach."""
    log = COPY / "reached"
    for command in commands:
        if not re.search(os.environ.get("MUTATE_TESTS", ""), " ".join(command)):
            continue
        log.write_text("")
        start = time.monotonic()
        if passes(command, 60, MUTANT_LOG=str(log)):
            yield time.monotonic() - start, command, set(map(int, log.read_text().split()))
        else:
            print("left out, since it does not pass alone here:", *command[-2:], flush=True)


def find_killer(number, tests):
    for seconds, command, reached in tests:
        if number in reached:
            # A busy machine must not pass for a mutant that hangs.
            limit = 4 * seconds + 5
            if not passes(command, limit, MUTANT=str(number)) and passes(command, limit):
                return " ".join(Path(word).name for word in command[-2:] if word[0] != "-" and word != "bash")
    return None


def priority(test):
    seconds, command, _ = test
    return not re.search("ordering|(stream|packets|fences)_test", " ".join(command)), seconds


def main(wanted):
    tests = sorted(survey([*build(), *programs()]), key=priority)
    print(f"{len(tests)} tests, {len(mutants)} mutants", flush=True)
    survivors = 0
    for number, mutant in enumerate(mutants, 1):
        if not wanted or any(word in mutant for word in wanted):
            killer = find_killer(number, tests)
            reached = any(number in test[2] for test in tests)
            survivors += not killer
            print(f"{mutant}: {killer or ('SURVIVES' if reached else 'SURVIVES, not reached')}", flush=True)
    sys.exit(f"{survivors} survive" if survivors else 0)


main(sys.argv[1:])
