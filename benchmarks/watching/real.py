"""The rows that are measured on real recordings, with truth by rule from whole frames."""

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

import cv2

from benchmarks.watching import peers
from benchmarks.watching.sampling import RATE, samples
from benchmarks.watching.scoring import cpu_seconds
from screenlore import watch
from screenlore.core.geometry import Box

_SURE = 0.9  # the reader's score
_ALIKE = 0.85
_ON_TIME = 0.3


class Line(NamedTuple):
    """It first showed in the sample at `time`. If it was typed, its first letters did at `began`."""

    text: str
    time: float
    began: float


def _letters(text):
    return re.sub(r"\W", "", text).casefold()


def _has(text, line):
    """Whether `text` holds `line`, give or take a letter in seven, since both were read by OCR."""
    whole, part = _letters(text), _letters(line)
    if part in whole:
        return True
    anchor = SequenceMatcher(None, whole, part, autojunk=False).find_longest_match()
    start = max(anchor.a - anchor.b, 0)
    return SequenceMatcher(None, whole[start : start + len(part)], part).ratio() >= _ALIKE


def _is_scroll(before, after):
    """Whether three lines or more have moved by the same distance."""
    places = {line["text"]: line["box"] for line in before}
    moves = Counter(
        tuple(round((new - old) / 4) for old, new in zip(places[line["text"]][:2], line["box"], strict=False))
        for line in after
        if line["text"] in places and line["changed"]
    )
    return any(count >= 3 for move, count in moves.items() if any(move))


def lines_that_came(frames):
    """Lines of four letters or more that had not shown before, and that two samples in a row agree on."""
    came, seen = [], set()
    for index, (before, now, after) in enumerate(zip(frames, frames[1:], frames[2:], strict=False), 1):
        seen |= {line["text"] for line in before}
        if _is_scroll(before, now):
            continue
        for line in now:
            text, box = line["text"], Box(*line["box"])
            is_held = any(other["text"] == text and box.iou(Box(*other["box"])) > 0.8 for other in after)
            if not (is_held and line["changed"] and line["score"] >= _SURE and len(_letters(text)) >= 4):
                continue
            # Typing is one change, so a line takes the place of its own beginning.
            start = [
                old
                for old, place in came
                if place.overlaps(box) and text != old.text and _letters(text).startswith(_letters(old.text))
            ]
            if start or not any(_has(old, text) for old in seen):
                came = [(old, place) for old, place in came if old not in start]
                came.append((Line(text, index / RATE, _typed_since(frames, index, line) / RATE), box))
    return [line for line, _ in came]


def _typed_since(frames, index, line):
    """The first of the samples in which a shorter beginning of `line` stood in its place."""
    box, whole = Box(*line["box"]), _letters(line["text"])

    def begins_it(other):
        part = _letters(other["text"])
        return box.overlaps(Box(*other["box"])) and 0 < len(part) < len(whole) and whole.startswith(part[:-1])

    while index > 1 and any(map(begins_it, frames[index - 1])):
        index -= 1
    return index


def _recordings(options):
    paths = sorted(path for path in options.data.iterdir() if path.suffix not in (".json", ".md"))
    return [path for path in paths[options.first :: options.every] if options.only in path.name]


def lines(options):
    tally = Counter()
    print("recording | lines | told | on time | events")
    for path in _recordings(options):
        due, events = lines_that_came(samples(path, options.cache)), list(watch(path))
        cuts = peers.scene_cuts(path) if options.peers else []
        own = Counter(lines=len(due), events=len(events))
        for line in due:
            starts = [event.start for event in events if _has(event.text or "", line.text)]
            is_on_time = bool(starts) and line.began - _ON_TIME <= starts[0] <= line.time + _ON_TIME
            own.update(told=bool(starts), timely=is_on_time)
            own["cut"] += any(line.began - _ON_TIME <= cut <= line.time + _ON_TIME for cut in cuts)
            if not is_on_time:
                print(
                    f"  {line.time:.1f} {line.text[:60]!r}: {f'at {starts[0]:.2f}' if starts else 'not told'}"
                )
        print(path.name, *(own[key] for key in ("lines", "told", "timely", "events")), sep=" | ", flush=True)
        tally += own
    total = tally["lines"]
    print(f"screenlore told {tally['told']} of {total} ({tally['told'] / total:.1%})", end=", ")
    print(f"{tally['timely']} on time ({tally['timely'] / total:.1%}), in {tally['events']} events")
    if options.peers:
        print(f"PySceneDetect had a cut at the time of {tally['cut']} ({tally['cut'] / total:.1%})")


def cpu(options):
    cv2.setNumThreads(1)  # as the command line sets it; PySceneDetect gains by it too
    totals = Counter()
    print("recording | screenlore | bare decode | PySceneDetect")
    for path in _recordings(options):
        seconds = {
            "ours": cpu_seconds(lambda path=path: list(watch(path, text=False))),
            "bare": cpu_seconds(lambda path=path: peers.bare_decode(path)),
            "scenes": cpu_seconds(lambda path=path: peers.scene_cuts(path)) if options.peers else 0,
        }
        print(path.name, *(f"{each:.2f} s" for each in seconds.values()), sep=" | ", flush=True)
        totals.update(seconds)
    ours, bare, scenes = (totals[key] for key in ("ours", "bare", "scenes"))
    print(
        f"times a bare decode ({bare:.1f} s): screenlore {ours / bare:.2f}, PySceneDetect {scenes / bare:.2f}"
    )
