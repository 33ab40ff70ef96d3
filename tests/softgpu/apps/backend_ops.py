"""Runs a seeded sample of llama.cpp's test-backend-ops, which compares the GPU with the CPU.

The cases that both support are put into groups: by operation and data types, and for matrix
products and attention also by the sizes that select a kernel. Each group gives the same number of
cases, drawn from those that are not too large to interpret. A group with none gives its smallest.
"""

import argparse
import csv
import math
import random
import re
import subprocess
import sys
import time

PROGRAM = "test-backend-ops"
GPU = "ROCm0"
CASES_PER_RUN = 100
# Roughly in multiplications, for products; otherwise in elements.
LARGEST_PRODUCT = 30_000_000
LARGEST_TENSOR = 500_000


def parameters(case: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(\[[^]]*]|[^,]*)", case))


def size(value: str) -> int:
    return math.prod(max(int(number), 1) for number in re.findall(r"\d+", value))


def cost(case: str) -> float:
    """Above 1, a case is too large."""
    given = parameters(case)
    factors = "m n k bs nr n_used hsk hsv nh nr23 kv nb".split()
    if "k" in given and "m" in given or "kv" in given:
        work = math.prod(size(given[name]) for name in factors if name in given and name != "hsv")
        weights = math.prod(size(given.get(name, "1")) for name in ("m", "k", "bs", "n_mats"))
        return max(work / LARGEST_PRODUCT, weights / LARGEST_TENSOR / 4)
    shapes = [size(value) for name, value in given.items() if name.startswith(("ne", "n_", "d_"))]
    counts = math.prod(size(value) for name, value in given.items() if re.fullmatch(
        r"[mnrkN]|be\d|[IO][CDHW]|head_\w+|n_seq\w*|d_\w+|n_head|n_tokens", name))
    if "ne_kernel" in given:
        return size(given["ne_kernel"]) * size(given["ne_input"]) / LARGEST_PRODUCT
    return max([counts, *shapes]) / LARGEST_TENSOR


def group(case: str) -> tuple[object, ...]:
    given = parameters(case)
    types = tuple(value for name, value in given.items() if "type" in name)
    columns = size(given.get("nb", given.get("n", "1"))) if "k" in given or "kv" in given else 1
    return types, given.get("hsk"), columns > 1, columns > 8


def supported_cases(backend: str) -> dict[str, list[str]]:
    listing = subprocess.run([PROGRAM, "support", "-b", backend, "--output", "csv"], check=True,
                             capture_output=True, text=True).stdout
    cases: dict[str, list[str]] = {}
    for row in csv.DictReader(listing.splitlines()):
        if row["supported"] == "1":
            cases.setdefault(row["op_name"], []).append(row["op_params"])
    return cases


def sample(cases: list[str], count: int, seed: int) -> list[str]:
    groups: dict[tuple[object, ...], list[str]] = {}
    for case in sorted(set(cases)):
        groups.setdefault(group(case), []).append(case)
    chosen: list[str] = []
    draw = random.Random(seed)
    for members in groups.values():
        small = [case for case in members if cost(case) <= 1] or [min(members, key=cost)]
        chosen += draw.sample(small, min(count, len(small)))
    return chosen


def failures(operation: str, cases: list[str]) -> int:
    """A case passes only if the program says so of that very case."""
    names = [f"{operation}({case})" for case in cases]
    run = subprocess.run([PROGRAM, "-b", GPU, "-o", ",".join(names)], check=False, text=True,
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    output = re.sub(r"\x1b\[[\d;]*m", "", run.stdout)
    failed = [name for name in names if f"{name}: OK" not in output]
    if failed or run.returncode:
        lines = [line for line in output.splitlines() if not line.endswith(": OK")]
        print("\n".join(lines[-20:]), f"status {run.returncode}; not passed: {failed[:3]}", sep="\n")
    return max(len(failed), run.returncode != 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2, help="cases from each group")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default=".*", help="a pattern for the operations' names")
    options = parser.parse_args()

    everything, on_cpu = supported_cases(GPU), supported_cases("CPU")
    operations = ran = failed = 0
    for operation, cases in everything.items():
        if not re.fullmatch(options.only, operation):
            continue
        comparable = list(set(cases) & set(on_cpu.get(operation, [])))
        chosen, start = sample(comparable, options.count, options.seed), time.monotonic()
        wrong = sum(failures(operation, chosen[first:first + CASES_PER_RUN])
                    for first in range(0, len(chosen), CASES_PER_RUN))
        print(f"{operation}: {len(chosen) - wrong} of {len(chosen)} pass, out of {len(cases)};",
              f"{time.monotonic() - start:.0f} s", flush=True)
        operations, ran, failed = operations + 1, ran + len(chosen), failed + wrong
    print(f"{operations} operations, {ran} of {sum(map(len, everything.values()))} cases,",
          f"{failed} failed")
    return 1 if failed or not ran else 0


if __name__ == "__main__":
    sys.exit(main())
