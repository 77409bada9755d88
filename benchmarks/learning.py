"""Toolbar icons by their tooltips in real apps, before and after `learn`, with the tree withheld.

python -m benchmarks.learning [--app NAME] [--misses] [--keep FOLDER]

The tree gives the truth: each toolbar button's tooltip and place. The window is moved after learning.
It needs Debian's geany, gnumeric and gir1.2-atspi-2.0, besides what benchmarks.real_apps installs.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import screenlore
from benchmarks.real_apps.apps import calc, keepassxc
from benchmarks.real_apps.hosting import wait_until_idle, window
from screenlore.core.geometry import Point
from screenlore.core.images import load_image
from screenlore.core.tree import Tree
from tests.support.browser import eventually

APPS = {
    "geany": lambda folder: window(folder, "Geany", "geany"),
    "gnumeric": lambda folder: window(folder, "Gnumeric", "gnumeric", "--no-splash"),
    "keepassxc": keepassxc.running,
    "calc": calc.running,
}
_BUTTONS = ("button", "checkbox", "radio", "switch")


# AT-SPI gives a tooltip as the description, which screenlore's trees leave out where there is a name.
_DESCRIPTIONS = """
import json, gi
gi.require_version("Atspi", "2.0")
from gi.repository import Atspi
def walk(node, inherited=""):
    tooltip = node.get_description() or inherited
    if tooltip and node.get_role_name() in ("push button", "toggle button", "radio button"):
        box = node.get_extents(Atspi.CoordType.SCREEN)
        yield box.x + box.width / 2, box.y + box.height / 2, tooltip
    if node.get_role_name() not in ("menu bar", "menu", "table"):
        for index in range(min(node.get_child_count(), 200)):
            yield from walk(node.get_child_at_index(index), tooltip)
print(json.dumps(list(walk(Atspi.get_desktop(0)))))
"""


def tooltips_by_place():
    """A button with a menu beside it has its parent's tooltip, and all such menus have one name."""
    listed = json.loads(subprocess.check_output(["/usr/bin/python3", "-I", "-c", _DESCRIPTIONS]))
    return {Point(x, y): tooltip for x, y, tooltip in listed}


def toolbar_buttons(tree, tooltips):
    """By their tooltips, less the shortcut. A button with text on it is no icon, and is wider."""
    bars = (node for node in tree.walk() if node.role == "toolbar")
    buttons = {}
    for node in (node for bar in bars for node in Tree(bar.children).walk() if node.role in _BUTTONS):
        whole = next((text for place, text in tooltips.items() if node.box.contains(place)), node.name)
        tooltip = re.sub(r" \([^()]*\)$", "", whole.partition("\n")[0]).strip()
        if tooltip and 12 <= node.box.width <= 2 * node.box.height:
            buttons.setdefault(tooltip, []).append(node.box)
    return buttons


def verdict(answer, boxes):
    if not answer or answer.ambiguous:
        return "refused"
    return "right" if any(box.contains(answer.point) for box in boxes) else "wrong"


def step_verdict(session, query, boxes):
    try:
        return verdict(screenlore.LocateAnswer((session.hover(query),)), boxes)
    except screenlore.StepFailed:
        return "refused"


def run(app, folder, show_misses):
    icons = folder / "icons"
    with APPS[app](folder) as screen:
        wait_until_idle(30)
        began = time.monotonic()
        learnt = screenlore.learn(icons, screen, model="builtin")
        seconds = time.monotonic() - began
        subprocess.run(["xdotool", "getactivewindow", "windowmove", "3", "17"], check=True)
        with screenlore.connect(screen, model="builtin", icons=icons, timeout=4, scroll=False) as session:
            session.wait()
            eventually(lambda: toolbar_buttons(session.tree(), {}))
            # LibreOffice names a button by its tooltip, and describes it by a longer help text.
            buttons = toolbar_buttons(session.tree(), {} if app == "calc" else tooltips_by_place())
            image, counts = folder / "screen.png", Counter()
            session.screenshot().save(image)
            picture = load_image(image)
            for tooltip, boxes in buttons.items():
                query = f"{tooltip} icon"
                verdicts = {
                    "before": verdict(screenlore.find(picture, query), boxes),
                    "find": verdict(screenlore.find(picture, query, icons=icons), boxes),
                    "step": step_verdict(session, query, boxes),
                }
                counts.update(verdicts.items())
                if show_misses and {verdicts["find"], verdicts["step"]} != {"right"}:
                    print(f"  {tooltip!r} at {tuple(boxes[0])}: {verdicts}")
    figures = (f"{way} {counts[way, 'right']} right, {counts[way, 'wrong']} wrong" for way in verdicts)
    print(
        f"{app}, {len(buttons)} icons:",
        "; ".join(figures),
        f"({len(learnt.added)} learnt in {seconds:.0f} s)",
    )


@contextmanager
def folder_for(app, keep):
    with tempfile.TemporaryDirectory(prefix=f"{app}-", ignore_cleanup_errors=True) as temporary:
        folder = keep / app if keep else Path(temporary)
        folder.mkdir(parents=True, exist_ok=not keep)
        yield folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--app", choices=APPS, action="append")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--keep", type=Path, help="a new folder for each app's icons and screenshot")
    options = parser.parse_args()
    for app in options.app or APPS:
        with folder_for(app, options.keep) as folder:
            run(app, folder, options.misses)


if __name__ == "__main__":
    main()
