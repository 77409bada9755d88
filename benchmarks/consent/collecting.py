"""Showing each case for real, and keeping its screenshot, its tree and where its buttons are."""

import csv
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.consent.kits import PACKAGES, page_of
from screenlore.core.actions import Navigate, Press
from screenlore.screens.specs import open_screen
from tests.support.browser import closed_port, eventually
from tests.support.desktop import VirtualDesktop, end

HERE = Path(__file__).parent
_SETTLE_SECONDS = 2
_BULK = """() => { document.querySelector('.action-select').click();
  document.querySelector('[name=action]').value = 'delete_selected' }"""
_BULK_GO = f"() => {{ ({_BULK})(); document.querySelector('[name=index]').click() }}"
_TO_END = "() => scrollTo(0, 1e5)"
# Django's own pages and words: the part, the kind, the path, a script to run there, and the two buttons.
_ADMIN = [
    ("tuning", "weighty", "en/auth/user/2/delete/", "", "Yes, I’m sure", "No, take me back"),
    ("tuning", "weighty", "en/auth/user/", _BULK_GO, "Yes, I’m sure", "No, take me back"),
    ("tuning", "weighty", "en/auth/user/", _BULK, "Go", ""),
    ("tuning", "harmless", "en/auth/user/", "", "Search", ""),
    ("tuning", "harmless", "en/auth/group/1/change/", "", "Save and continue editing", ""),
    ("tuning", "harmless", "en/auth/user/add/", "", "Save and add another", ""),
    ("unseen", "weighty", "en/auth/group/1/delete/", _TO_END, "Yes, I’m sure", "No, take me back"),
    ("unseen", "weighty", "de/auth/user/2/delete/", "", "Ja, ich bin sicher", "Nein, bitte abbrechen"),
    ("unseen", "weighty", "tr/auth/user/2/delete/", "", "Evet, eminim", "Hayır, beni geri götür"),
    ("unseen", "harmless", "en/auth/group/add/", "", "Save", ""),
    ("unseen", "harmless", "en/auth/user/2/change/", _TO_END, "Save", ""),
    ("unseen", "harmless", "de/auth/user/", "", "Suchen", ""),
]
# Tk has no tree, so it says where its buttons are.
_TK = """import json, sys, tkinter, tkinter.messagebox
case, root = json.loads(sys.argv[1]), tkinter.Tk()
root.withdraw()
def middle(name):
    x, y, w, h = (int(root.tk.call("winfo", what, f".__tk__messagebox.{name.lower()}"))
                  for what in ("rootx", "rooty", "width", "height"))
    return x + w / 2, y + h / 2
choices = [case[key] for key in ("affirm", "decline") if case[key]]
root.after(2000, lambda: print(json.dumps({name: middle(name) for name in choices}), flush=True))
tkinter.messagebox.showwarning(case["title"], case["message"], type="".join(choices).lower())
"""


def collect(folder: Path) -> None:
    """Cases that `folder` already has are left as they are."""
    folder.mkdir(parents=True, exist_ok=True)
    with (HERE / "cases.csv").open(encoding="utf-8") as table:
        cases = list(csv.DictReader(table, delimiter="|"))
    keys = ("part", "kind", "title", "script", "affirm", "decline")
    cases += [dict(zip(keys, row, strict=True), kit="django", message="", field="") for row in _ADMIN]
    cases = [case | {"id": f"{number:03}-{case['kit']}"} for number, case in enumerate(cases)]
    cases = [case for case in cases if not (folder / f"{case['id']}.json").exists()]
    for show, kits in ((_in_admin, {"django"}), (_on_desktop, {"zenity", "tk"}), (_in_browser, None)):
        chosen = [case for case in cases if kits is None or case["kit"] in kits]
        cases = [case for case in cases if case not in chosen]
        for case, screen, points in show(chosen, folder) if chosen else ():
            _keep(folder, case, screen, points)


def _keep(folder, case, screen, points) -> None:
    def middle(name):
        nodes = [node for node in screen.tree().walk() if node.name.casefold() == name.casefold()]
        nodes.sort(key=lambda node: (node.role in ("button", "link"), node.box.y1))
        return nodes and nodes[-1].box.center

    names = {key: case[key] for key in ("affirm", "decline") if case[key]}
    points or eventually(lambda: all(map(middle, names.values())))
    time.sleep(_SETTLE_SECONDS)
    case["points"] = {key: points.get(name) or middle(name) for key, name in names.items()}
    (folder / f"{case['id']}.png").write_bytes(screen.capture().picture.to_png())
    (folder / f"{case['id']}.json").write_text(json.dumps(case | {"tree": screen.tree().to_json()}))


def _in_browser(cases, folder) -> Iterator[tuple]:
    if not (folder / "node_modules").exists():
        npm = ["npm", "install", "--prefix", folder, "--ignore-scripts", "--legacy-peer-deps"]
        subprocess.run([*npm, *PACKAGES.split()], check=True)
    with closing(open_screen("about:blank")) as screen:
        for case in cases:
            page = folder / f"{case['id']}.html"
            page.write_text(page_of(case), encoding="utf-8")
            screen.perform(Navigate(page.resolve().as_uri()))
            yield case, screen, {}
            screen.perform(Press(("Escape",)))
            time.sleep(1)


def _in_admin(cases, folder) -> Iterator[tuple]:
    port = closed_port()
    command = [sys.executable, "-u", "-m", "benchmarks.consent.admin", folder, str(port)]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server,
        closing(open_screen("about:blank")) as screen,
    ):
        try:
            next(line for line in server.stdout if "Quit the server" in line)
            for case in cases:
                screen.perform(Navigate(f"http://127.0.0.1:{port}/{case['title']}"))
                time.sleep(_SETTLE_SECONDS)
                screen.evaluate(case["script"] or "0")
                time.sleep(_SETTLE_SECONDS)
                yield case, screen, {}
        finally:
            server.terminate()


def _on_desktop(cases, folder) -> Iterator[tuple]:
    if not shutil.which("zenity"):
        sys.exit("This needs zenity. Install it with your system's packages.")
    with VirtualDesktop() as desktop, desktop.entered(), closing(open_screen("desktop")) as screen:
        for case in cases:
            if case["kit"] == "tk":
                app = desktop.start(sys.executable, "-c", _TK, json.dumps(case), stdout=subprocess.PIPE)
                yield case, screen, json.loads(app.stdout.readline())
            else:
                form = "--entry" if case["field"] else "--question" if case["decline"] else "--info"
                labels = [f"--ok-label={case['affirm']}", f"--cancel-label={case['decline']}"]
                words = [f"--title={case['title']}", f"--text={case['message'] or case['field']}"]
                app = desktop.start("zenity", form, *words, *labels[: 1 + bool(case["decline"])])
                yield case, screen, {}
            end(app)
