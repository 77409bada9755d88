"""Make examples/suite again: python -m scripts.example_suite

It needs the packages of the desktop tests, and gnumeric, geany and x11-apps. Mousepad shows root a warning,
so as root put `unshare --user --map-user=1000 --map-group=1000` in front.

Screens that have a tree get their cases from `capture`'s rules. Those of the two that have none are written
here, and are model-labelled. Their boxes depend on fonts and the theme: look at them with `screenlore label`.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

import screenlore
from screenlore.evals.datasets import SuiteEditor
from tests.support.desktop import ROOT, VirtualDesktop, end

EXAMPLES = ROOT / "examples"
SUITE = EXAMPLES / "suite"
DRAFTED = {"identity": 6, "read": 6, "click": 6, "activity": 4, "absent": 6}

CANVAS = [
    {"kind": "identity", "answer": "Ledger"},
    {"kind": "read", "question": "What is the amount due?", "answer": "1,240.50"},
    {
        "kind": "click",
        "question": "the button that pays Glass works",
        "box": [696, 351, 766, 389],
        "target": "text",
    },
    {
        "kind": "activity",
        "answer": "Paying the invoice from Tool shop, with this month's invoices listed beside the form.",
        "facts": ["invoice", "Tool shop"],
    },
    {"kind": "absent", "question": '"Pay" button in the row of INV-1016'},
]
XCALC = [
    {"kind": "identity", "answer": "xcalc", "aliases": ["Calculator"]},
    {"kind": "read", "question": "What number does the display show?", "answer": "2048"},
    {"kind": "click", "question": "the square root key", "box": [407, 194, 465, 225], "target": "icon"},
    {
        "kind": "activity",
        "answer": "Working something out on a scientific calculator, which shows 2048.",
        "facts": ["calculator", "2048"],
    },
    {"kind": "absent", "question": '"sinh" key'},
]


def draft(session: screenlore.Session) -> None:
    screenlore.capture(SUITE, session, quota=DRAFTED)


def write(session: screenlore.Session, app: str, cases: list[dict]) -> None:
    (screen,) = screenlore.capture(SUITE, session, quota={"read": 0}, app=app).screens
    with Image.open(screen.image) as image:
        shared = {"image": screen.image.relative_to(SUITE).as_posix(), "size": list(image.size)}
    for case in cases:
        SuiteEditor(SUITE).add({**case, **shared, "tags": {"app": app}, "origin": "model"})


@contextmanager
def running(desktop: VirtualDesktop, title: str, *command: str) -> Iterator[screenlore.Session]:
    process = desktop.start(*command, cwd=desktop.home)
    with screenlore.connect("desktop") as session:
        session.expect(title)
        yield session
    end(process)


def capture_apps(desktop: VirtualDesktop) -> None:
    (desktop.home / "harvest.csv").write_text("Crop,Field,Tonnes\nBarley,North,41.5\nOats,River,18.2\n")
    with running(desktop, "Mousepad", "mousepad") as session:
        session.type("Trip to the coast\n\nDeparture: Friday 07:45\nBooking code: KX-4821\n")
        draft(session)
        session.press("Control+r")
        session.expect("Search direction")
        session.type("coast")
        draft(session)
    with running(desktop, "galculator", "galculator") as session:
        session.type("365*24=")
        session.hover((5, 5))  # or a key's tooltip shows
        draft(session)
    with running(desktop, "Gnumeric", "gnumeric", "--no-splash", "harvest.csv") as session:
        session.expect("Barley")
        draft(session)
    with running(desktop, "Geany", "geany") as session:
        session.press("Alt+s")
        session.expect("Find Next")
        draft(session)


def main() -> None:
    shutil.rmtree(SUITE, ignore_errors=True)
    with VirtualDesktop((900, 660)) as desktop, desktop.entered():
        capture_apps(desktop)
        with screenlore.connect(EXAMPLES / "account.html", viewport="900x560") as session:
            draft(session)
            session.click("Cancel membership")
            draft(session)
        with screenlore.connect(EXAMPLES / "invoices.html", viewport="1280x640") as session:
            session.click("Load invoices")
            session.expect("INV-1017")
            draft(session)
        with running(desktop, "Calculator", "xcalc", "-geometry", "340x460") as session:
            session.hover("Calculator")
            session.type("2048")
            write(session, "xcalc", XCALC)
    with screenlore.connect(EXAMPLES / "invoices-canvas.html", viewport="1280x640") as session:
        session.click("Load invoices")
        session.click("Pay right of INV-1014")
        write(session, "Ledger", CANVAS)
    for lock in SUITE.glob(".*.lock"):
        lock.unlink()


if __name__ == "__main__":
    main()
