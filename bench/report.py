"""Turns the lines of bench/run into tables. With --page, into those of a page, and its chart."""

import argparse
import math
import re
import sys
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

PLAIN_LAUNCH = "Launch by <<<>>>, created stream"
ONE_THREAD = "Two GPUs: launch, copy and allocate, one thread"
SWEEP = "Sweep: "
COUNTS = [
    "packets",
    "signals",
    "system fences",
    "agent fences",
    "doorbells",
    "DMA commands",
    "driver calls",
    "allocations",
]
# The tables give these rows a longer name than the benchmark's programs do.
LABELS = {
    "Resident memory by then": "Resident memory after the first kernel",
    "OpenMP: Resident memory by then": "OpenMP: Resident memory after the first kernel",
    "rocBLAS: Start to first finished kernel": "rocBLAS: Start to first finished GEMM",
    "rocBLAS: Resident memory by then": "rocBLAS: Resident memory after the first GEMM",
    "Stripped libraries": "Size of the stripped libraries",
    "hipPointerGetAttribute among 100,000": "hipPointerGetAttribute among 100,000 allocations",
    "llama.cpp: calls of a token, no graphs": "llama.cpp: HIP calls for one token, without graphs",
    "llama.cpp: calls of a token, graphs": "llama.cpp: HIP calls for one token, with graphs",
}


class Goal(NamedTuple):
    cheaper: float = 0  # The fastest peer should cost at least so many times as much as Femur.
    within: float = 0  # Femur should cost at most so many times as much as the yardstick.
    yardstick: tuple[str, str] = ("", "")  # A column and a row. With no row, it is the same.
    most_bytes: float = 0
    above: str = ""  # For `cheaper`, this row of bare HSA is first taken off both sides.


# A row has the first goal with which its name starts.
GOALS = {
    "Launch by": Goal(25, 2.5, ("floor", "Launch")),
    "Launch, then": Goal(3),
    "Launch ": Goal(0, 1.3, ("Femur", PLAIN_LAUNCH)),
    "Traced": Goal(1),
    "Graph of 100 kernels": Goal(2),
    "Graph of 1,000 kernels": Goal(8),
    "Two GPUs: the same": Goal(0, 1.2, ("Femur", ONE_THREAD)),
    "Two GPUs": Goal(),
    "Graph": Goal(5),
    "Event": Goal(4),
    "Overlap": Goal(1, 1.1, ("floor", "")),
    "hipMalloc": Goal(8),
    "hipPointer": Goal(3),
    "Copy 256": Goal(1),
    "Copy": Goal(3),
    "Fill": Goal(3),
    "Stream": Goal(100),
    "Start": Goal(0, 1.3, ("floor", "Start to first finished kernel")),
    "Resident": Goal(20, above="Resident memory by then"),
    "Stripped": Goal(most_bytes=1e6),
    "OpenMP: Empty": Goal(3),
    "OpenMP: Resident": Goal(),
    "OpenMP": Goal(5),
    "GCC": Goal(5),
    "HIP calls of": Goal(10),
    "rocBLAS": Goal(3),
    "llama.cpp: time": Goal(2),
    "llama.cpp": Goal(3),
}


class Figure(NamedTuple):
    median: float
    low: float
    high: float


class Key(NamedTuple):
    release: str
    column: str
    row: str
    quantity: str


Figures = dict[Key, Figure]


class Result(NamedTuple):
    row: str
    release: str  # That of the best peer, on whose ROCr Femur's figure was taken too.
    quantity: str
    ratio: float
    ratio_goal: str
    other_goals: list[tuple[str, str, bool]]  # The goal, what was measured, and whether it is met.


def read(path: Path) -> Figures:
    """Of several rounds, each figure is that with the lowest median."""
    figures: Figures = {}
    for line in path.read_text().splitlines():
        *names, low, median, high = line.split("\t")
        figure = Figure(float(median), float(low), float(high))
        figures[Key(*names)] = min(figure, figures.get(Key(*names), figure))
    return figures


def amount(value: float, quantity: str) -> str:
    units = ["B", "kB", "MB", "GB"] if quantity == "bytes" else ["ns", "us", "ms", "s"]
    power = min(3, max(0, int(math.log10(max(value * 1.0005, 1)) // 3)))
    return f"{value / 1000**power:.3g} {units[power]}"


def cell(figures: Figures, key: Key) -> str:
    if key not in figures:
        return ""
    figure = figures[key]
    spread = f" ±{50 * (figure.high - figure.low) / figure.median:.0f}%"
    return amount(figure.median, key.quantity) + ("" if key.quantity == "bytes" else spread)


def times(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}"


def judge(figures: Figures, row: str) -> Result:
    goal = next(goal for start, goal in GOALS.items() if row.startswith(start))
    present = {key.quantity for key in figures if key.row == row}
    quantity = next(name for name in ("cpu", "wall", "bytes") if name in present)
    if row.startswith("Copy 256"):
        quantity = "wall"
    peer = min(
        (key for key in figures if key[1:] == ("peer", row, quantity)),
        key=lambda key: figures[key].median,
    )

    def value(column: str, name: str = row) -> float:
        return figures.get(Key(peer.release, column, name, quantity), Figure(math.nan, 0, 0)).median

    own = value("Femur")
    ratio = value("peer") / own
    ratio_goal = ""
    others: list[tuple[str, str, bool]] = []
    if goal.above:
        base = value("floor", goal.above)
        added, added_by_peer = own - base, value("peer") - base
        # An excess below a twentieth of bare HSA's figure is lost in the spread.
        excess = added_by_peer / max(added, base / 20)
        others.append(
            (
                f"The peer adds at least {goal.cheaper:g} times as much to bare HSA",
                (
                    f"Bare HSA takes {amount(base, quantity)}. "
                    f"Femur adds {amount(added, quantity)}, "
                    f"and the peer {amount(added_by_peer, quantity)}."
                ),
                excess >= goal.cheaper,
            )
        )
    elif goal.cheaper:
        met = round(ratio, 1) >= goal.cheaper
        ratio_goal = f"{goal.cheaper:g}" + ("" if met else ", **missed**")
    if goal.within:
        base = value(goal.yardstick[0], goal.yardstick[1] or row)
        name = "bare HSA" if goal.yardstick[0] == "floor" else "a launch on its own"
        name = "the critical path" if row.startswith("Overlap") else name
        name = "one thread" if row.startswith("Two GPUs") else name
        others.append(
            (
                f"At most {goal.within:g} times the cost of {name}",
                f"Femur takes {own / base:.2f} times the {amount(base, quantity)} of {name}.",
                own / base <= goal.within,
            )
        )
    if goal.most_bytes:
        others.append(
            (
                f"Under {amount(goal.most_bytes, quantity)}",
                f"Femur takes {amount(own, quantity)}.",
                own < goal.most_bytes,
            )
        )
    return Result(row, peer.release, quantity, ratio, ratio_goal, others)


def label(row: str) -> str:
    return LABELS.get(row, row)


def peer_name(result: Result) -> str:
    if result.row.startswith("OpenMP"):
        return f"LLVM, ROCr {result.release}"
    if result.row.startswith("GCC"):
        return f"GCC, ROCr {result.release}"
    return f"AMD {result.release}"


def table(head: list[str], rows: list[list[str]], aligned: bool) -> str:
    widths = [max(map(len, column)) if aligned else 3 for column in zip(head, *rows)]

    def line(cells: list[str]) -> str:
        padded = (text.ljust(width * aligned) for text, width in zip(cells, widths))
        return "| " + " | ".join(padded) + " |\n"

    text = line(head) + line(["-" * width for width in widths]) + "".join(map(line, rows))
    return text if aligned else text.replace("<<<>>>", "`<<<>>>`")


def cost_table(figures: Figures, results: list[Result], aligned: bool) -> str:
    def cells(result: Result, quantity: str) -> list[str]:
        return [
            cell(figures, Key(result.release, column, result.row, quantity))
            for column in ("Femur", "peer")
        ]

    return table(
        [
            "Work",
            "Femur",
            "Peer",
            "Ratio",
            "Goal",
            "Which peer",
            "Femur's wall time",
            "Peer's wall time",
        ],
        [
            [
                label(result.row),
                *cells(result, result.quantity),
                times(result.ratio),
                result.ratio_goal,
                peer_name(result),
                *cells(result, "wall"),
            ]
            for result in results
        ],
        aligned,
    )


def goal_table(results: list[Result], aligned: bool) -> str:
    rows = [
        [label(result.row), goal, measured, "Yes" if met else "**No**"]
        for result in results
        for goal, measured, met in result.other_goals
    ]
    return table(["Work", "Goal", "Result", "Met"], rows, aligned) if rows else ""


def count_table(figures: Figures, aligned: bool) -> str:
    def span(column: str, row: str, quantity: str) -> str:
        """In whole numbers. A fraction is work that is done only once in many operations."""
        values = [
            math.floor(max(figure.median, 0) + 0.5)
            for key, figure in figures.items()
            if key[1:] == (column, row, quantity)
        ]
        return " to ".join(dict.fromkeys(f"{end:,}" for end in (min(values), max(values))))

    rows = dict.fromkeys(key.row for key in figures if key.quantity == COUNTS[0])
    return (
        table(
            ["Work", "Runtime", *(name[0].upper() + name[1:] for name in COUNTS)],
            [
                [
                    label(row) if column == "Femur" else "",
                    runtime,
                    *(span(column, row, name) for name in COUNTS),
                ]
                for row in rows
                for column, runtime in (("Femur", "Femur"), ("peer", "Peers"))
            ],
            aligned,
        )
        if rows
        else ""
    )


def svg_start(width: int, height: int, title: str) -> list[str]:
    return [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            'font-family="sans-serif" font-size="13">'
        ),
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="20" font-weight="bold">{title}</text>',
    ]


def chart(results: list[Result]) -> str:
    """A bar for each row that is a time, on a logarithmic scale."""
    bars = [result for result in results if result.quantity != "bytes"]
    left, decade, top, pitch = 400, 130, 50, 20
    bottom = top + pitch * len(bars)
    parts = svg_start(
        left + 4 * decade, bottom + 10, "Host cost of the fastest peer, as a multiple of Femur's"
    )
    for power in range(4):
        x = left + power * decade
        parts += [
            f'<path d="M{x} {top - 5}V{bottom}" stroke="#ccc"/>',
            f'<text x="{x}" y="{top - 10}" text-anchor="middle">{10**power:,}</text>',
        ]
    for index, bar in enumerate(bars):
        y, end = top + index * pitch, left + round(decade * math.log10(bar.ratio))
        name = escape(label(bar.row))
        parts += [
            f'<text x="{left - 30}" y="{y + 12}" text-anchor="end">{name}</text>',
            f'<path d="M{left} {y + 8}H{end}" stroke="#2a6f97" stroke-width="14"/>',
            f'<text x="{max(left, end) + 5}" y="{y + 12}">{times(bar.ratio)}</text>',
        ]
    return "\n".join(parts) + "\n</svg>\n"


def sweep(figures: Figures) -> dict[str, dict[int, float]]:
    """For each kind of copy and each size, the ratio to the peer that is fastest at that size."""
    ratios: dict[str, dict[int, float]] = {}
    peers = [key for key in figures if key.row.startswith(SWEEP) and key[1::2] == ("peer", "cpu")]
    for key in sorted(peers, key=lambda key: -figures[key].median):
        _, kind, size = key.row.split(": ")
        own = figures[key._replace(column="Femur")]
        ratios.setdefault(kind, {})[int(size)] = figures[key].median / own.median
    return {kind: dict(sorted(sizes.items())) for kind, sizes in sorted(ratios.items())}


def size_name(size: int) -> str:
    power = (size.bit_length() - 1) // 10
    return f"{size >> 10 * power} {['B', 'KiB', 'MiB', 'GiB'][power]}"


def sweep_table(ratios: dict[str, dict[int, float]], aligned: bool) -> str:
    rows = [
        [
            kind[0].upper() + kind[1:],
            f"{times(min(sizes.values()))} to {times(max(sizes.values()))}",
            ", ".join(size_name(size) for size, ratio in sizes.items() if round(ratio, 1) < 1)
            or "None",
        ]
        for kind, sizes in ratios.items()
    ]
    return (
        table(["Copy", "Ratios", "Sizes at which Femur is slower"], rows, aligned) if rows else ""
    )


def sweep_chart(ratios: dict[str, dict[int, float]]) -> str:
    """A line for each kind of copy. Both scales are logarithmic."""
    colours = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]

    def x(size: int) -> int:
        return 60 + round(20 * math.log2(size))

    def y(ratio: float) -> int:
        return 270 - round(30 * math.log2(min(max(ratio, 0.25), 128)))

    parts = svg_start(860, 370, "Host cost of a copy on the fastest peer, as a multiple of Femur's")
    for ratio in (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128):
        parts += [
            f'<path d="M60 {y(ratio)}H660" stroke="{"#000" if ratio == 1 else "#ddd"}"/>',
            f'<text x="50" y="{y(ratio) + 4}" text-anchor="end">{ratio:g}</text>',
        ]
    for size in (1 << power for power in range(0, 31, 10)):
        parts.append(f'<text x="{x(size)}" y="355" text-anchor="middle">{size_name(size)}</text>')
    for index, (kind, sizes) in enumerate(ratios.items()):
        points = " ".join(f"{x(size)},{y(ratio)}" for size, ratio in sizes.items())
        parts += [
            f'<polyline points="{points}" fill="none" stroke="{colours[index]}" stroke-width="2"/>',
            f'<text x="690" y="{70 + 20 * index}" fill="{colours[index]}">{kind}</text>',
        ]
    return "\n".join(parts) + "\n</svg>\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    parser.add_argument("--page", type=Path, help="has its parts between marks replaced")
    parser.add_argument("--machine", default="", help="a sentence on where the run was made")
    options = parser.parse_args()
    figures = read(options.figures)
    rows = dict.fromkeys(
        key.row for key in figures if key.column == "Femur" and key.quantity not in COUNTS
    )
    results = [judge(figures, row) for row in rows if not row.startswith(SWEEP)]
    ratios = sweep(figures)
    sys.stdout.write(
        f"{cost_table(figures, results, True)}\n{goal_table(results, True)}\n"
        f"{sweep_table(ratios, True)}\n{count_table(figures, True)}"
    )
    if not options.page:
        return
    text = options.page.read_text()
    for name, part in (
        ("costs", f"{cost_table(figures, results, False)}\n{options.machine}\n"),
        ("goals", goal_table(results, False)),
        ("copies", sweep_table(ratios, False)),
        ("counts", count_table(figures, False)),
    ):
        start, end = re.split(f"(?s)<!-- {name} -->.*<!-- end of {name} -->", text)
        text = f"{start}<!-- {name} -->\n\n{part}\n<!-- end of {name} -->{end}"
    options.page.write_text(text)
    options.page.with_suffix(".svg").write_text(chart(results))
    options.page.with_name("copies.svg").write_text(sweep_chart(ratios))


if __name__ == "__main__":
    main()
