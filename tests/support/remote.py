"""VNC servers and Wayland compositors of our own, each with the probe app."""

import getpass
import json
import os
import socket
import subprocess
from contextlib import closing, contextmanager

from screenlore.core.geometry import Box
from screenlore.core.tree import Node, Tree
from tests.support.browser import closed_port, eventually
from tests.support.desktop import VirtualDesktop, end, need

PASSWORD = "plum 42!"
_NOBODY = 65534


class TigerVnc(VirtualDesktop):
    """A desktop whose X server is the VNC server."""

    def _start_server(self, size, options):
        self.port, secret = closed_port(), self.home / "vnc-password"
        made = subprocess.run([need("tigervncpasswd"), "-f"], input=PASSWORD.encode(), capture_output=True)
        secret.write_bytes(made.stdout)
        self._start_x(
            *(need("Xtigervnc"), "-geometry", "{}x{}".format(*size), "-interface", "127.0.0.1"),
            *("-rfbport", str(self.port), "-SecurityTypes", "VncAuth", "-PasswordFile", secret),
            "-UseBlacklist=0",
        )
        self.spec = f"vnc://:{PASSWORD.replace(' ', '%20')}@127.0.0.1:{self.port}"


@contextmanager
def x11vnc(desktop, port=None):
    """Share a desktop that is running, with no password. Yields the spec."""
    port = port or closed_port()
    server = desktop.start(
        *(need("x11vnc"), "-rfbport", str(port), "-rfbportv6", "-1", "-listen", "127.0.0.1", "-noipv6"),
        *("-forever", "-shared", "-nopw", "-norc", "-nonap", "-sb", "0", "-quiet"),
    )

    def listens():
        with closing(socket.socket()) as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(listens)
        yield f"vnc://127.0.0.1:{port}"
    finally:
        end(server)


class Sway(VirtualDesktop):
    """A headless compositor, on which a window fills the monitor."""

    def __init__(self, *arguments, xwayland=False, **options):
        self._xwayland = xwayland
        super().__init__(*arguments, **options)

    def _start_server(self, size, options):
        configuration = self.home / "sway.conf"
        mode = "output HEADLESS-1 resolution {}x{}".format(*size)
        display = self.home / "display"
        x11 = f"exec xhost +si:localuser:{getpass.getuser()} && printenv DISPLAY > {display}"
        lines = [mode, x11 if self._xwayland else "xwayland disable", "default_border none", *options]
        configuration.write_text("\n".join(lines))
        self.env.pop("DISPLAY", None)
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
        user = {"user": _NOBODY, "group": _NOBODY} if os.geteuid() == 0 else {}  # sway does not run as root
        os.chown(self.home, user.get("user", -1), -1)
        self.server = self.start(need("sway"), "--config", configuration, env=headless, **user)
        self.env["WAYLAND_DISPLAY"] = eventually(lambda: next(self.home.glob("wayland-?"), None)).name
        self.env["SWAYSOCK"] = str(eventually(lambda: next(self.home.glob("sway-ipc.*"), None)))
        if self._xwayland:
            self.env["DISPLAY"] = eventually(lambda: display.exists() and display.read_text().strip())

    def windows(self):
        def leaves(node):
            children = [*node["nodes"], *node["floating_nodes"]]
            return [node] if node.get("pid") else [leaf for child in children for leaf in leaves(child)]

        return leaves(json.loads(self.run("swaymsg", "-t", "get_tree")))


class Told:
    """A screen that has no tree, with the probe app's own account of itself in place of one."""

    def __init__(self, screen, probe):
        self._screen, self._probe = screen, probe
        self.platform, self.next_frame, self.capture = screen.platform, screen.next_frame, screen.capture
        self.perform, self.close = screen.perform, screen.close

    def tree(self):
        assert not self._screen.tree().roots
        widgets = self._probe.tell("widgets")["widgets"]
        return Tree(
            tuple(Node(role, Box(*box), name, value, frozenset(s)) for role, box, name, value, s in widgets)
        )
