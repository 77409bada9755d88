from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_progress, print_result
from screenlore.core.errors import InputError
from screenlore.core.files import write_atomic
from screenlore.core.geometry import parse_box

if TYPE_CHECKING:
    from screenlore.verbs.watch import Watching
    from screenlore.watching.event import Event

_BOX = "X1,Y1,X2,Y2"
_LONGEST_TEXT = 200


def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A recording, a screen (a URL, desktop, android), stream:URL, camera:N, or - for a pipe.",
        ),
    ],
    text: Annotated[bool, typer.Option(help="Read the text of changes and transients.")] = True,
    until: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Stop once this shows. Exit 1 if it never does.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop after this long, or this far into a file.")
    ] = None,
    region: Annotated[str | None, typer.Option(metavar=_BOX, help="Watch only this part.")] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar=_BOX, help="Leave this part out. Repeatable.")
    ] = None,
    scene: Annotated[
        str | None, typer.Option(metavar="screen|camera", help="What the frames show. [default: by source]")
    ] = None,
    describe: Annotated[bool, typer.Option("--describe", help="Have the model describe each event.")] = False,
    when: Annotated[
        str | None, typer.Option(metavar="CONDITION", help="Keep the events that the model says meet this.")
    ] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Print a timestamped digest.")] = False,
    timeline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an HTML page with each event's pictures.")
    ] = None,
    skip: Annotated[bool, typer.Option(help="Leave repeated H.264 frames undecoded.")] = True,
    headed: options.HeadedOption = False,
    viewport: options.ViewportOption = "1280x800",
    scale: options.ScaleOption = 1.0,
    storage_state: options.StorageStateOption = None,
    model: options.ModelOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Print the events of a screen or a recording, one a line.

    Example: screenlore watch demo.mp4 --timeline demo.html
    """
    import cv2

    from screenlore.verbs.watch import watch

    cv2.setNumThreads(1)  # on pictures this small its threads double the CPU time and save none
    if timeline:
        _check_destination(timeline, source)
    narrator = None
    if describe or when or summary:
        from screenlore.models.loading import load_model

        narrator = load_model(model, config=config)
    elif model not in (None, "builtin"):
        raise InputError("The model only wakes for --describe, --when or --summary. Add one of them.")
    progress = _Progress()
    with watch(
        source,
        text=text,
        until=until,
        timeout=timeout,
        region=None if region is None else parse_box(region),
        ignore=[parse_box(box) for box in ignore or ()],
        scene=cast(Any, scene),
        describe=describe,
        when=when,
        summary=summary,
        model=narrator,
        skip=skip,
        headed=headed,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
        on_progress=progress.show,
    ) as watching:

        def show(event: Event) -> None:
            progress.clear()
            if as_json:
                print_json(event.to_json())
            elif (event.kind == "summary") == summary:
                print_result(_line(event))

        try:
            _follow(watching, show, timeline, source)
        finally:
            progress.clear()
        print_progress(_closing_words(watching, until))
        return 1 if until and not watching.found else 0


def _follow(watching: Watching, show: Callable[[Event], None], destination: Path | None, source: str) -> None:
    if destination is None:
        for event in watching:
            show(event)
        return
    from screenlore.reports.timeline import Timeline
    from screenlore.verbs.sources import title_of

    timeline = Timeline(title_of(source), watching.first_frame)
    try:
        for event in watching:
            show(event)
            timeline.add(event.to_json(), event.before, event.crop)
    finally:  # a live watch ends by Ctrl-C, and a damaged file by an error
        write_atomic(destination, timeline.render(watching.seconds))
        print_progress(f"Timeline: {destination}")


def _check_destination(timeline: Path, source: str) -> None:
    if timeline.suffix.lower() not in (".html", ".htm") or timeline.is_dir():
        raise InputError(f"The timeline is a web page, so {timeline} must be a file name that ends in .html.")
    if timeline.resolve() == Path(source).resolve():
        raise InputError(f"The timeline would overwrite {source}, which is being watched. Name another file.")


def _line(event: Event) -> str:
    from screenlore.reports.timeline import clock_time

    if event.kind == "summary":
        return event.text or ""
    lasted = "..." if event.end is None else f"{event.end - event.start:.2f} s"
    where = ",".join(f"{edge:.0f}" for edge in event.box)
    words = event.description or " / ".join((event.text or "").splitlines())
    if event.shift and not words:
        words = f"by {event.shift.x:.0f},{event.shift.y:.0f}"
    if len(words) > _LONGEST_TEXT and not event.description:
        words = words[:_LONGEST_TEXT] + "..."
    return f"{clock_time(event.start, 2):>8}  {event.kind:<9} {lasted:>7}  {where:<19} {words}".rstrip()


def _closing_words(watching: Watching, until: str | None) -> str:
    words = [f"Watched {watching.seconds:.1f} s."]
    if (frames := watching.frames) and frames[0] < 0.9 * frames[1]:
        words.append(f"Decoded {frames[0]:,} of {frames[1]:,} frames.")
    if (tokens := watching.tokens) and tokens.calls:
        words.append(
            f"Sent about {tokens.sent:,} visual tokens in {tokens.calls} calls; "
            f"2 frames a second would take {tokens.uniform:,}."
        )
    if until:
        words.append(f"{until!r} {'showed' if watching.found else 'did not show'}.")
    return " ".join(words)


class _Progress:
    """For a long file: one line that is redrawn on a terminal, or a line now and then in a log."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._due = time.monotonic() + (1 if self._redraws else 10)
        self._drawn = 0

    def show(self, seconds: float, duration: float | None) -> None:
        if not duration or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (0.2 if self._redraws else 10)
        line = f"{min(seconds / duration, 1):.0%}: {seconds:,.0f} of {duration:,.0f} s"
        if self._redraws:
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            self._drawn = len(line)
        else:
            print_progress(line)

    def clear(self) -> None:
        if self._drawn:
            print("\r" + " " * self._drawn + "\r", end="", file=sys.stderr, flush=True)
            self._drawn = 0
