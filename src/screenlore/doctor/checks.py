"""What `screenlore doctor` looks at."""

from __future__ import annotations

import importlib.metadata
import os
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from screenlore.core.errors import InputError, MissingExtra, ScreenloreError
from screenlore.core.extras import needs_extra
from screenlore.doctor.calibration import calibrate
from screenlore.models.chat import ChatModel
from screenlore.models.detector import Detector
from screenlore.models.loading import ConfigPath, load_catalog, load_model
from screenlore.models.members import leaves
from screenlore.models.recording import Replay
from screenlore.models.spec import built_in
from screenlore.models.vendors.reading import from_cache
from screenlore.models.vendors.sources import SOURCES
from screenlore.screens.browser.options import BrowserName

# The purpose of each extra, and then its packages.
_EXTRAS = {
    "hf": ("A model in this process", "torch", "transformers"),
    "serve": ("A server", "fastapi", "mcp"),
    "vnc": ("A VNC password", "cryptography"),
    "cluster": ("A cluster", "distributed"),
    "mlx": ("An mlx: model", "mlx-vlm"),
}


@dataclass(frozen=True)
class Finding:
    """ "absent" marks something optional, which is needed only for what `detail` says."""

    name: str
    status: Literal["ok", "absent", "failed"]
    detail: str


def examine(name: str, check: Callable[[], str], *, optional: bool = False) -> Finding:
    """`check` describes what it found, or raises an error that names the cause and the remedy."""
    try:
        return Finding(name, "ok", check())
    except ScreenloreError as error:
        return Finding(name, "absent" if optional else "failed", str(error))


def check_setup(model: str | None = None, config: ConfigPath = None) -> Iterator[Finding]:
    """Yield each finding as it is made. A `model`, or each member of it, gets the calibration screen."""
    members = leaves(load_model(model, config=config)) if model is not None else []
    version = importlib.metadata.version("screenlore")
    yield Finding(
        "screenlore", "ok", f"{version}, on Python {platform.python_version()}, {platform.system()}"
    )
    yield examine("configuration", partial(_configuration, config))
    yield examine("folder", _folder)
    yield examine("ocr", lambda: calibrate(built_in("builtin")))
    yield examine("video", _video)
    yield examine("browser", _browser)
    yield examine("desktop", _desktop, optional=True)
    yield examine("android", _android, optional=True)
    for extra, (purpose, *packages) in _EXTRAS.items():
        if extra != "mlx" or platform.system() == "Darwin":
            yield examine(extra, partial(_extra, extra, purpose, *packages), optional=True)
    for member in members:
        # Neither a recording nor a detector of things in photographs knows the calibration screen.
        check = member.probe if isinstance(member, Replay | Detector) else partial(calibrate, member)
        yield examine(f"model {member.name}", check)
        if isinstance(member, ChatModel):
            yield Finding("prompts", "ok", _wording(member))


def _wording(model: ChatModel) -> str:
    could_fetch = model.dialect.name in SOURCES and not from_cache(model.dialect.name)
    remedy = ". For the vendor's own, run: screenlore models --fetch-prompts"
    return model.dialect.prompts.wording + remedy * (could_fetch and not model.dialect.options.vendor)


def check_screen(spec: str, browser: BrowserName = "chromium") -> Iterator[Finding]:
    """Show a window of our own on the screen, and use it."""
    from screenlore.doctor.proof import showing_proof

    with showing_proof(spec, browser) as proof:
        yield (capture := examine("capture", proof.capture))
        if capture.status == "ok":
            for check in (proof.scale, proof.clicks, proof.scrolling, proof.typing):
                yield examine(check.__name__, check)
            yield examine("tree", proof.tree, optional=True)


def _configuration(config: ConfigPath) -> str:
    catalog = load_catalog(config)
    if catalog.config.path is None:
        return "no screenlore.toml here, so the default model is auto (builtin on an image)"
    for name in (*catalog.config.names, catalog.config.default):
        try:
            catalog.model(name)
        except ScreenloreError as error:
            raise InputError(f"{catalog.config.path}, in {name}: {error}") from error
    return f"{catalog.config.path}; the default model is {catalog.config.default}"


def _folder() -> str:
    try:
        tempfile.TemporaryFile(dir=Path.cwd()).close()
    except OSError as error:
        raise InputError(
            f"Reports cannot be written to {Path.cwd()} ({error.strerror}). Work elsewhere, or use --out."
        ) from error
    return f"reports can be written to {Path.cwd()}"


def _video() -> str:
    try:
        import av
    except ImportError as error:
        raise MissingExtra(
            f"PyAV does not load ({error}). Reinstall it: pip install --force-reinstall av"
        ) from error
    return f"PyAV {av.__version__}"


def _browser() -> str:
    from screenlore.screens.chromium import find_chromium
    from screenlore.screens.specs import open_screen

    program = find_chromium() or "Playwright's Chromium"
    with tempfile.TemporaryDirectory(prefix="screenlore-") as folder:
        page = Path(folder, "page.html")
        page.write_text("<!doctype html><title>doctor</title>", encoding="utf-8")
        screen = open_screen(str(page))
        try:
            width, height = screen.capture().picture.size
        finally:
            screen.close()
    return f"{program} opened a page and captured it at {width}x{height}"


def _desktop() -> str:
    from screenlore.screens.desktop import check_desktop

    return check_desktop()


def _android() -> str:
    """No device is looked for: that would start an adb server, which outlives us."""
    installed = _extra("android", "An Android screen", "adbutils")
    if adb := os.environ.get("ADBUTILS_ADB_PATH") or shutil.which("adb"):
        return f"{installed}, with {adb}"
    return f"{installed}; there is no adb on PATH, so it will use its own if it has one"


def _extra(extra: str, purpose: str, *packages: str) -> str:
    with needs_extra(extra, purpose):
        return ", ".join(f"{package} {importlib.metadata.version(package)}" for package in packages)
