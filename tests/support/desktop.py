"""A virtual desktop of our own: an X server, a window manager, an accessibility bus and a HOME."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest

from screenlore.core.geometry import Box
from tests.support.browser import eventually
from tests.support.system import missing, slow

ROOT = Path(__file__).parents[2]
_BUS_LAUNCHERS = ("/usr/libexec", "/usr/lib/at-spi2-core", "/usr/lib")
# Whatever would lead an app to the desktop that the tests were started from.
_OUTER = ("WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE", "GTK_IM_MODULE", "XMODIFIERS", "GDK_SCALE")


def need(program, path=None):
    if sys.platform != "linux":
        pytest.skip("X11 is tested on Linux")
    slow("a desktop")
    return shutil.which(program, path=path) or missing(f"no {program}")


class VirtualDesktop:
    """With `bare`, only the X server. `entered()` makes it this process's desktop."""

    def __init__(self, size=(1280, 800), *, bare=False, server_options=()):
        self.bare = bare
        with ExitStack() as self._running:
            self.home = Path(self._running.enter_context(_folder()))
            inherited = {k: v for k, v in os.environ.items() if k not in _OUTER and not k.startswith("XDG_")}
            self.env = inherited | {
                "HOME": str(self.home),
                "XDG_RUNTIME_DIR": str(self.home),
                "XAUTHORITY": str(self.home / "Xauthority"),
                "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.home}/bus",
                "GSETTINGS_BACKEND": "memory",
                "GIO_USE_VFS": "local",
                "GTK_USE_PORTAL": "0",
                "LC_ALL": "C.UTF-8",
                "LANGUAGE": "en",
            }
            self._start_server(size, server_options)
            if not bare:
                self._start_buses()
            if not bare and "WAYLAND_DISPLAY" not in self.env:
                self.start(need("openbox"), "--startup", f"touch {self.home}/managed")
                eventually((self.home / "managed").exists)
            self._running = self._running.pop_all()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._running.close()

    def start(self, *command, env=None, **options):
        """Start a program, which ends with the desktop if `end` is not called first."""
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(
            command, env=self.env | (env or {}), start_new_session=True, **(quiet | options)
        )
        self._running.callback(end, process)
        return process

    def run(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=True).stdout

    @contextmanager
    def entered(self):
        with pytest.MonkeyPatch.context() as patch:
            for name in os.environ.keys() - self.env.keys():
                if name in (*_OUTER, "DISPLAY") or name.startswith("XDG_"):
                    patch.delenv(name)
            for name, value in self.env.items():
                if os.environ.get(name) != value and name != "PYTEST_CURRENT_TEST":
                    patch.setenv(name, value)
            yield self

    def _start_server(self, size, options):
        self._start_x(need("Xvfb"), "-screen", "0", "{}x{}x24".format(*size), *options)

    def _start_x(self, *command):
        cookie = secrets.token_hex(16)
        Path(self.env["XAUTHORITY"]).touch(0o600)
        # The server takes every cookie in the file, whichever display it is listed for.
        self.run(need("xauth"), "add", ":0", ".", cookie)
        self.server = self.start(
            *(*command, "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-auth", self.env["XAUTHORITY"]),
            stdout=subprocess.PIPE,
        )
        self.env["DISPLAY"] = f":{int(self.server.stdout.readline())}"
        self.run("xauth", "add", self.env["DISPLAY"], ".", cookie)

    def _start_buses(self):
        address = f"--address={self.env['DBUS_SESSION_BUS_ADDRESS']}"
        bus = self.start(need("dbus-daemon"), "--session", address, "--print-address", stdout=subprocess.PIPE)
        bus.stdout.readline()
        # Accessibility is left switched off, as most desktops have it.
        self.start(need("at-spi-bus-launcher", os.pathsep.join(_BUS_LAUNCHERS)), "--launch-immediately")
        ask = (need("dbus-send"), "--session", "--print-reply", "--dest=org.freedesktop.DBus", "/")
        eventually(lambda: "org.a11y.Bus" in self.run(*ask, "org.freedesktop.DBus.ListNames"))


def _folder():
    # Not under pytest's tmp_path, whose length may pass the limit on a socket's path.
    return tempfile.TemporaryDirectory(prefix="desktop-", ignore_cleanup_errors=True)


def end(process):
    """End a process that `start` gave, with the children in its group."""
    if process.returncode is None:
        for how in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, how)
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
                break
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(BrokenPipeError):
            pipe.close()


class Probe:
    """The GTK app in `probe_app.py`, which tells what it was sent."""

    def __init__(self, desktop, title="Probe", *, scale=1, blink=True):
        need("mousepad")  # which brings GTK
        self.process = desktop.start(
            *(sys.executable, str(Path(__file__).with_name("probe_app.py")), title, str(int(blink))),
            env={"GDK_SCALE": str(scale)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        eventually(lambda: self.state["active"] or desktop.bare or "WAYLAND_DISPLAY" in desktop.env)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end(self.process)

    @property
    def state(self):
        return self.tell("state")

    def tell(self, *command):
        print(json.dumps(command), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


class ToolkitApp:
    """The same small app in "qt5", "qt6" or "gtk4". `run` has it carry out a line of Python."""

    def __init__(self, desktop, toolkit, *, scale=1):
        script = Path(__file__).with_name("gtk4_app.py" if toolkit == "gtk4" else "qt_app.py")
        self.process = desktop.start(
            *(need("python3", "/usr/bin"), "-I", str(script), toolkit[-1]),
            env={
                "GDK_SCALE" if toolkit == "gtk4" else "QT_SCALE_FACTOR": str(scale),
                "GSK_RENDERER": "cairo",
                "QT_QPA_PLATFORM": "xcb",
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        if not self.run("pass"):
            missing(f"no {toolkit} for the system's Python")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end(self.process)

    def run(self, line):
        with suppress(BrokenPipeError):
            print(line, file=self.process.stdin, flush=True)
        return self.process.stdout.readline()


_shared = []


def shared_desktop(config):
    """One for the whole run, since it takes a while to start."""
    if not _shared:
        _shared.append(VirtualDesktop())
        config.add_cleanup(_shared[0].__exit__)
    return _shared[0]


@contextmanager
def x_connection():
    """A look at the X server from outside the screen under test."""
    from screenlore.screens.desktop.x11.connection import XConnection

    with closing(XConnection()) as connection:
        yield connection


def held_down():
    """The keycodes and the buttons that the X server takes to be down."""
    with x_connection() as x:
        bits = int.from_bytes(bytes(x.core.QueryKeymap().reply().keys), "little")
        buttons = x.core.QueryPointer(x.root).reply().mask >> 8
    return [code for code in range(256) if bits >> code & 1] + [
        f"button {n + 1}" for n in range(5) if buttons >> n & 1
    ]


def add_monitor(name, x1, y1, width, height):
    from xcffib import randr

    with x_connection() as x:
        monitor = randr.MonitorInfo.synthetic(x.atom(name), 0, 0, 0, x1, y1, width, height, 1, 1, [])
        x.extension(randr.key).SetMonitorChecked(x.root, monitor).check()


def node(screen, name):
    return eventually(lambda: next((each for each in screen.tree().walk() if each.name == name), None))


def names(screen):
    return {each.name for each in screen.tree().walk()}


def blue_box(screen):
    """Where the apps' Go button is painted."""
    rows, columns = np.nonzero((screen.capture().picture.pixels == (0x00, 0x60, 0xDF)).all(axis=2))
    return Box(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else None


@contextmanager
def x_resources(text):
    with x_connection() as x:
        name = x.atom("RESOURCE_MANAGER")
        x.core.ChangePropertyChecked(0, x.root, name, x.atom("STRING"), 8, len(text), text).check()
        try:
            yield
        finally:
            x.core.DeletePropertyChecked(x.root, name).check()
