"""Turns the lines of bench/run into tables. With --page, into those of a page, and its chart."""

import argparse
import math
import re
import sys
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

PLAIN_LAUNCH = "Launch by <<<>>>, created stream"
COUNTS = ["packets", "signals", "system fences", "agent fences", "doorbells", "DMA commands",
          "driver calls", "allocations"]


class Goal(NamedTuple):
    cheaper: float = 0  # Than the fastest peer, so many times.
    within: float = 0  # Times the yardstick, which is a column and a row.
    yardstick: tuple[str, str] = ("", "")
    most_bytes: float = 0
    above: str = ""  # A row of the floor that is taken off both sides first.


# A row has the first goal with which its name starts.
GOALS = {
    "Launch by": Goal(6, 2.5, ("floor", "Launch")),
    "Launch, then": Goal(3),
    "Launch ": Goal(0, 1.3, ("Femur", PLAIN_LAUNCH)),
    "Graph of 100 kernels": Goal(2),
    "Graph of 1,000 kernels": Goal(2),
    "Graph": Goal(5),
    "Event": Goal(4),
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
    verdict: str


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
    return f"{value / 1000 ** power:.3g} {units[power]}"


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
    peer = min((key for key in figures if key[1:] == ("peer", row, quantity)),
               key=lambda key: figures[key].median)

    def value(column: str, name: str = row) -> float:
        return figures.get(Key(peer.release, column, name, quantity), Figure(math.nan, 0, 0)).median

    own = value("Femur")
    ratio = value("peer") / own
    parts: list[tuple[str, bool]] = []
    if goal.above:
        base = value("floor", goal.above)
        # An excess below a twentieth of the floor is lost in the spread.
        excess = (value("peer") - base) / max(own - base, base / 20)
        parts.append((f"{goal.cheaper:g} above the floor's {amount(base, quantity)}: "
                      f"{times(excess)}", excess >= goal.cheaper))
    elif goal.cheaper:
        parts.append((f"{goal.cheaper:g}", round(ratio, 1) >= goal.cheaper))
    if goal.within:
        base = value(*goal.yardstick)
        name = "the floor's" if goal.yardstick[0] == "floor" else "the plain"
        parts.append((f"within {goal.within:g} of {name} {amount(base, quantity)}: "
                      f"{own / base:.2f}", own / base <= goal.within))
    if goal.most_bytes:
        parts.append((f"under {amount(goal.most_bytes, quantity)}", own < goal.most_bytes))
    verdict = "; ".join(text if met else f"**missed: {text}**" for text, met in parts)
    return Result(row, peer.release, quantity, ratio, verdict)


def peer_name(result: Result) -> str:
    if result.row.startswith("OpenMP"):
        return f"LLVM, ROCr {result.release}"
    return f"AMD {result.release}"


def table(head: list[str], rows: list[list[str]], aligned: bool) -> str:
    widths = [max(map(len, column)) if aligned else 3 for column in zip(head, *rows)]

    def line(cells: list[str]) -> str:
        padded = (text.ljust(width * aligned) for text, width in zip(cells, widths))
        return "| " + " | ".join(padded) + " |\n"

    text = line(head) + line(["-" * width for width in widths]) + "".join(map(line, rows))
    return text if aligned else text.replace("<<<>>>", "`<<<>>>`")


def cost_table(figures: Figures, results: list[Result], aligned: bool) -> str:
    def cells(result: Result, column: str) -> list[str]:
        key = Key(result.release, column, result.row, "bytes")
        return [cell(figures, key) or cell(figures, key._replace(quantity="cpu")),
                cell(figures, key._replace(quantity="wall"))]

    return table(["Work", "Femur", "wall", "Best peer", "Its cost", "wall", "Ratio", "Goal"],
                 [[result.row, *cells(result, "Femur"), peer_name(result), *cells(result, "peer"),
                   times(result.ratio), result.verdict] for result in results], aligned)


def count_table(figures: Figures, aligned: bool) -> str:
    def span(column: str, row: str, quantity: str) -> str:
        values = [figure.median for key, figure in figures.items()
                  if key[1:] == (column, row, quantity)]
        ends = dict.fromkeys(f"{round(end, 2) + 0:g}" for end in (min(values), max(values)))
        return "–".join(ends)

    rows = dict.fromkeys(key.row for key in figures if key.quantity == COUNTS[0])
    return table(["Femur / the peers", *COUNTS],
                 [[row, *(f"{span('Femur', row, name)} / {span('peer', row, name)}"
                          for name in COUNTS)] for row in rows], aligned) if rows else ""


def chart(results: list[Result]) -> str:
    """A bar for each row that is a time, on a logarithmic scale."""
    bars = [result for result in results if result.quantity != "bytes"]
    left, decade, top, pitch = 400, 130, 50, 20
    bottom = top + pitch * len(bars)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + 4 * decade}" '
             f'height="{bottom + 10}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             '<text x="10" y="20" font-weight="bold">Host cost of the fastest peer, '
             'as a multiple of Femur\'s</text>']
    for power in range(4):
        x = left + power * decade
        parts += [f'<path d="M{x} {top - 5}V{bottom}" stroke="#ccc"/>',
                  f'<text x="{x}" y="{top - 10}" text-anchor="middle">{10 ** power:,}</text>']
    for index, bar in enumerate(bars):
        y, end = top + index * pitch, left + round(decade * math.log10(bar.ratio))
        parts += [f'<text x="{left - 30}" y="{y + 12}" text-anchor="end">{escape(bar.row)}</text>',
                  f'<path d="M{left} {y + 8}H{end}" stroke="#2a6f97" stroke-width="14"/>',
                  f'<text x="{max(left, end) + 5}" y="{y + 12}">{times(bar.ratio)}</text>']
    return "\n".join(parts) + "\n</svg>\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    parser.add_argument("--page", type=Path, help="has its parts between marks replaced")
    parser.add_argument("--machine", default="", help="a sentence on where the run was made")
    options = parser.parse_args()
    figures = read(options.figures)
    rows = dict.fromkeys(key.row for key in figures
                         if key.column == "Femur" and key.quantity not in COUNTS)
    results = [judge(figures, row) for row in rows]
    sys.stdout.write(f"{cost_table(figures, results, True)}\n{count_table(figures, True)}")
    if not options.page:
        return
    text = options.page.read_text()
    for name, part in (("costs", f"{cost_table(figures, results, False)}\n{options.machine}\n"),
                       ("counts", count_table(figures, False))):
        start, end = re.split(f"(?s)<!-- {name} -->.*<!-- end of {name} -->", text)
        text = f"{start}<!-- {name} -->\n\n{part}\n<!-- end of {name} -->{end}"
    options.page.write_text(text)
    options.page.with_suffix(".svg").write_text(chart(results))


if __name__ == "__main__":
    main()
