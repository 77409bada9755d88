"""Installing the apps, and starting one on loopback or on a virtual desktop."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

import psutil

from scripts.system_packages import DESKTOP, as_root, is_installed
from tests.support.browser import closed_port, eventually
from tests.support.desktop import VirtualDesktop, end
from tests.support.remote import PASSWORD, Sway, TigerVnc

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "screenlore-real-apps"
PYTHON = CACHE / "venv" / "bin" / "python"
SITES = Path(__file__).with_name("sites")

PIP = ("django==5.2.20", "streamlit==1.69.0", "datasette==0.65.7")
NPM = ("tiddlywiki@5.4.1",)
DEBIAN = (
    *DESKTOP,
    *(
        "adwaita-icon-theme",
        "librsvg2-common",
        "xdotool",
        "xwayland",
        "x11-xserver-utils",
        "xrdp",
        "freerdp2-x11",
    ),
    *("gnome-text-editor", "idle", "keepassxc", "libreoffice-calc", "libreoffice-gtk3"),
)
VIA = ("vnc", "rdp", "wayland", "firefox")
via = ""  # one of those, set by the runner in its own process

_HIDE_POINTER = "seat * hide_cursor when-typing enable"  # as docs/screens.md advises
_START_SECONDS = 120
_IDLE_SAMPLES, _SAMPLE_SECONDS = 4, 0.04


def install() -> None:
    if missing := [package for package in DEBIAN if not is_installed(package)]:
        as_root(f"apt-get update -qq && apt-get install -qq --no-install-recommends {' '.join(missing)}")
    subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", *PIP], check=True)
    quiet = ("--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts")
    subprocess.run(["npm", "install", "--prefix", CACHE, *quiet, *NPM], check=True)


@contextmanager
def server(folder: Path, port: int, *command: object) -> Iterator[str]:
    """Run a web server in `folder`, which is also its HOME, and yield its address once it listens."""
    log = folder / "server.log"

    def listens() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"The server has ended:\n{log.read_text()}")
        return _listens(port)

    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | {"HOME": str(folder), "PYTHONPATH": ""},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        eventually(listens, _START_SECONDS)
        yield f"http://127.0.0.1:{port}"
    finally:
        end(process)


@contextmanager
def window(folder: Path, title: str, *command: object, **env: str) -> Iterator[str]:
    """Run a program in `folder`, which is also its HOME, on a new 1280x800 desktop, which it fills."""
    make = {
        "vnc": TigerVnc,
        "rdp": TigerVnc,
        "wayland": partial(Sway, xwayland=True, server_options=["gaps bottom 40", _HIDE_POINTER]),
    }
    with make.get(via, VirtualDesktop)() as desktop, desktop.entered():
        desktop.start(*map(str, command), env={"HOME": str(folder), "PYTHONPATH": "", **env}, cwd=folder)
        if via == "wayland":
            eventually(
                lambda: any(re.search(title, each["name"] or "") for each in desktop.windows()),
                _START_SECONDS,
            )
        else:
            _fill_the_screen(title)
        with _rdp_client(desktop) if via == "rdp" else nullcontext():
            yield desktop.spec if via == "vnc" else "desktop"


@contextmanager
def _rdp_client(remote: TigerVnc) -> Iterator[None]:
    """The recipe of docs/screens.md, against an xrdp that shares the app's desktop."""
    port, settings = closed_port(), remote.home / "xrdp.ini"
    key, certificate = remote.home / "key.pem", remote.home / "certificate.pem"
    own = ("-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1")
    remote.run("openssl", "req", *own, "-keyout", key, "-out", certificate)
    settings.write_text(
        f"[Globals]\nport=tcp://127.0.0.1:{port}\nallow_channels=true\nautorun=app\n"
        f"security_layer=tls\ncertificate={certificate}\nkey_file={key}\n"
        f"[Logging]\nLogFile={remote.home}/xrdp.log\nEnableSyslog=false\n"
        f"[app]\nname=app\nlib=libvnc.so\nip=127.0.0.1\nport={remote.port}\npassword={PASSWORD}\n"
    )
    remote.start("xrdp", "--nodaemon", "--config", settings)
    eventually(lambda: _listens(port))
    with VirtualDesktop() as local, local.entered():
        options = ("/u:user", "/p:none", "/f", "/bpp:32", "/cert:tofu", "-clipboard")
        local.start("xfreerdp", f"/v:127.0.0.1:{port}", *options)
        search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "FreeRDP"]
        subprocess.run(search, timeout=20, capture_output=True)
        yield


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _fill_the_screen(title: str) -> None:
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title]
    fill = ["windowsize", "%1", "1280", "760", "windowmove", "%1", "0", "0", "windowactivate", "--sync"]
    # The search dies if any window closes while it runs.
    eventually(lambda: not subprocess.run([*search, *fill], timeout=_START_SECONDS).returncode)


def wait_until_idle(seconds: float) -> None:
    """Wait until no program that this process started is at work. A slow app shows nothing meanwhile."""

    def works(program: psutil.Process) -> bool:
        with suppress(psutil.NoSuchProcess):
            return program.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        return False

    programs, deadline, quiet = psutil.Process().children(recursive=True), time.monotonic() + seconds, 0
    while quiet < _IDLE_SAMPLES and time.monotonic() < deadline:
        time.sleep(_SAMPLE_SECONDS)
        quiet = 0 if any(map(works, programs)) else quiet + 1
