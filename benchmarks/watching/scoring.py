"""Matching what a watcher reported to what a script showed."""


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
