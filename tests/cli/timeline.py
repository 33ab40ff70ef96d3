"""Checks the times in a trace, and prints how many events and tracks it has of each name."""

import json
import sys
from collections import defaultdict
from typing import Any

Event = dict[str, Any]

# Microseconds by which the GPU's clock may differ from the host's.
SLACK = 500


def check_times(spans: list[Event]) -> None:
    """Work starts after the host's first span began, and no two spans of a track overlap."""
    first = min((span["ts"] for span in spans if span["cat"] in ("hip", "openmp")), default=0)
    ends: dict[tuple[int, int], float] = {}
    for span in sorted(spans, key=lambda span: span["ts"]):
        track = (span["pid"], span["tid"])
        assert span["dur"] >= 0 and first - SLACK <= span["ts"] < 600e6, span
        assert span["ts"] >= ends.get(track, 0) - SLACK, span
        ends[track] = span["ts"] + span["dur"]


def check_arrows(spans: list[Event]) -> None:
    """Each piece of work has an arrow from a call that began before it."""
    calls = {span["bind_id"]: span for span in spans if span.get("flow_out")}
    for span in spans:
        if span["cat"] in ("kernel", "copy", "fill") and span["bind_id"] in calls:
            call = calls[span["bind_id"]]
            assert span["flow_in"] and call["ts"] - SLACK <= span["ts"], span
            span["args"]["from"] = call["name"]


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        events: list[Event] = json.load(file)["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    check_times(spans)
    check_arrows(spans)
    alike: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        details = event.get("args", event["ph"])
        alike[f"{event.get('cat', 'name')} {event['name']!a} {details!a}"].append(event)
    for text, group in sorted(alike.items()):
        tracks = {(event["pid"], event["tid"]) for event in group}
        longest = max(event.get("dur", 0) for event in group)
        print(f"{len(group)} on {len(tracks)}: {text} {int(longest / 1000)} ms")


main()
