"""Matching what a watcher reported to what a script showed."""

import time


def cpu_seconds(work, repeats=2):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def has_line(text, wanted):
    return "".join(wanted.split()) in ("".join(line.split()) for line in (text or "").splitlines())


def caught(toast, events, kinds=("transient",), slack=0.35):
    """Whether an event that overlaps the toast in time has its text as a line, with no letter wrong."""
    start, end = toast["start"], toast["start"] + toast["seconds"]
    return any(
        event.kind in kinds
        and event.start <= end + slack
        and event.end >= start - slack
        and has_line(event.text, toast["text"])
        for event in events
    )


def noticed(cue, events):
    """Whether a cue of any kind has its event."""
    if cue["kind"] == "toast":
        return caught(cue, events)
    kind = {"digit": "change", "dialog": "change"}.get(cue["kind"], cue["kind"])
    return any(
        event.kind == kind
        and event.start - 0.5 <= cue["start"] <= (event.end or event.start) + 0.5
        and ("text" not in cue or cue["text"] in (event.text or ""))
        for event in events
    )


def against(due, events, slack=0.3):
    """What was due and is missing from `events`, and the events that were not due or came twice."""
    missing, left = [], [event for event in events if event.end is not None]
    for item in due:
        near = [
            event
            for event in left
            if event.kind == item.kind and event.start <= item.end + slack and event.end >= item.start - slack
        ]
        right = [event for event in near if item.text is None or has_line(event.text, item.text)]
        missing += [item] if item.needed and not right else []
        # What is dragged may rest on its way, and an indicator may be covered for a while.
        may_be_many = item.kind in ("change", "busy") and item.end > item.start
        used = near if may_be_many else (right or near)[:1]
        left = [event for event in left if not any(event is other for other in used)]
    return missing, left
