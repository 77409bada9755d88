"""Draws plans with a kit. Each page comes back as pixels and their labels."""

import base64
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

from screenlore.screens.chromium import QUIET_SWITCHES
from training.widgets.kits import Kit
from training.widgets.labels import tightened
from training.widgets.sources import Sources

HERE = Path(__file__).parent
Page = tuple[np.ndarray, list[dict]]
_SCRIPTS = ["dice", "random_kit", "css_kits", "component_kits", "clutter", "windows", "page"]
_FONTS = """<style>@font-face{font-family:bi;src:url(bootstrap-icons/font/fonts/bootstrap-icons.woff2)}
@font-face{font-family:lucide;src:url(lucide-static/font/lucide.woff2)}
@font-face{font-family:mdi;src:url(@mdi/font/fonts/materialdesignicons-webfont.woff2)}</style>"""


def render(kit: Kit, plans: list[dict], sources: Sources, scripts: Sequence[Path] = ()) -> Iterator[Page]:
    """The kit's themes get an equal run of the plans each. The pixels are RGB.

    A web kit loads `scripts` after its own.
    """
    themes = kit.themes.split()
    themed = [(themes[index * len(themes) // len(plans)], plan) for index, plan in enumerate(plans)]
    alike = groupby(themed, lambda pair: (pair[0], kit.toolkit == "web" or pair[1]["scale"]))
    runs = [(theme, [plan for _, plan in run]) for (theme, _), run in alike]
    is_web = kit.toolkit == "web"
    for png, labels in _in_chromium(kit, runs, sources, scripts) if is_web else _natively(kit, runs, sources):
        pixels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)
        yield pixels, [tightened(label, pixels) for label in labels]


def _in_chromium(kit, runs, sources, scripts):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[*QUIET_SWITCHES, "--disable-gpu"],
            env=sources.environment,
            ignore_default_args=["--hide-scrollbars"],
        )
        page = browser.new_context(no_viewport=True, offline=True).new_page()
        session = page.context.new_cdp_session(page)
        for theme, plans in runs:
            file = sources.modules / f"{kit.name}.html"
            file.write_text(_document(kit, theme, scripts))
            page.goto(file.as_uri())
            for plan in plans:
                metrics = {
                    "width": plan["width"],
                    "height": plan["height"],
                    "deviceScaleFactor": plan["scale"],
                }
                session.send("Emulation.setDeviceMetricsOverride", metrics | {"mobile": False})
                labels = page.evaluate("job => draw(...JSON.parse(job))", json.dumps([kit.name, theme, plan]))
                shot = session.send("Page.captureScreenshot", {"optimizeForSpeed": True})
                yield base64.b64decode(shot["data"]), json.loads(labels)
        browser.close()


def _document(kit, theme, more):
    own = [*(HERE / f"web/{name}.js" for name in _SCRIPTS), *more]
    files = [*kit.files.format(theme).split(), *(script.as_uri() for script in own)]
    sheets = "".join(f'<link rel=stylesheet href="{file}">' for file in files if file.endswith(".css"))
    scripts = "".join(f'<script src="{file}"></script>' for file in files if file.endswith(".js"))
    return f"<!doctype html><meta charset=utf-8>{_FONTS}{sheets}<body>{scripts}"


def _natively(kit, runs, sources):
    """GTK and Qt are bound for Debian's own Python. A process has one theme and one scale."""
    python = sys.executable if kit.toolkit == "tk" else "/usr/bin/python3"
    display = [] if kit.toolkit == "qt" else ["xvfb-run", "-a", "-s", "-screen 0 2600x2600x24 -dpi 96"]
    for theme, plans in runs:
        scale = plans[0]["scale"]
        environment = sources.environment | {
            "GTK_THEME": theme,
            "GDK_SCALE": str(int(scale)),
            "QT_SCALE_FACTOR": str(scale),
        }
        with tempfile.TemporaryDirectory() as folder:
            command = [*display, python, "-m", f"training.widgets.native.{kit.toolkit}", theme, folder]
            done = subprocess.run(
                command,
                input=json.dumps(plans),
                text=True,
                capture_output=True,
                env=environment,
                cwd=HERE.parents[1],
            )
            if done.returncode:
                raise RuntimeError(
                    f"{kit.name} failed in {theme}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
                )
            for index in range(len(plans)):
                stem = Path(folder, str(index))
                yield stem.with_suffix(".png").read_bytes(), json.loads(stem.with_suffix(".json").read_text())
