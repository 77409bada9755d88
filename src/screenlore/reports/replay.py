"""The replay: a trace as one HTML page."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.core.images import load_image
from screenlore.reports.page import data_uri, render_page


def render_replay(trace: Record, folder: Path | None) -> str:
    """`folder` holds the trace's frames. Each is embedded once, however many steps saw it.

    With no folder, the page has no pictures.
    """
    steps, events = _with_turns(trace), _without_repeats(trace["events"])
    if folder is None:
        steps, events = [step | {"frame": None} for step in steps], [each | {"crop": None} for each in events]
    kept = [step["frame"] for step in steps] + [event["crop"] for event in events]
    pictures = {picture["file"]: picture["size"] for picture in kept if picture}
    # An event is listed before the step that waited through it, and after the one whose action led to it.
    ends = (step["acted"] or step["start"] + step["seconds"] for step in reversed(steps))
    acted = list(accumulate(ends, min))[::-1]  # a healed step ends after its turns
    after: list[list[Record]] = [[] for _ in range(len(steps) + 1)]
    for event in sorted(events, key=lambda event: event["start"]):
        after[bisect_right(acted, event["start"])].append(event)
    return render_page(
        "replay.html",
        trace=trace,
        steps=steps,
        events_after=after,
        pictures={
            file: {"id": f"picture-{number}", "size": size, "uri": data_uri(load_image(folder / file))}
            for number, (file, size) in enumerate(pictures.items())
            if folder
        },
    )


def _with_turns(trace: Record) -> list[Record]:
    """A task's turns come before its step. The turns of a task that was cut short come last."""
    rows: list[Record] = []
    for step in trace["steps"]:
        turns = [turn | {"is_turn": True} for turn in step.get("turns", ())]
        rows += [step, *turns] if turns and step["action"] != "do" else [*turns, step]
    return rows + [turn | {"is_turn": True} for turn in trace.get("turns", ())]


def _without_repeats(events: list[Record]) -> list[Record]:
    """Keep the last report of each event, since a spinner and a toast are each reported twice.

    On a starved machine, a spinner's first and last frames are taken for flashes too.
    """
    spinners = [Box(*event["box"]) for event in events if event["kind"] == "busy"]
    latest: dict[tuple[object, ...], Record] = {}
    for event in events:
        is_wordless = event["kind"] == "transient" and len(event["text"] or "") < 2
        if is_wordless and any(map(Box(*event["box"]).overlaps, spinners)):
            continue
        place = () if event["kind"] == "busy" else tuple(event["box"])
        latest[event["start"], *place] = event
    return list(latest.values())
