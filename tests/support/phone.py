"""A made-up phone with one app, and a loopback server that speaks adb's protocol for it.

Each command line goes through a real `sh`, as on a device, so a fault in quoting runs for real. That
shell finds no program but `sleep`: Android's tools are functions that hand their arguments to `Phone`.
"""

import base64
import io
import os
import re
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageDraw, ImageFont

from screenlore.core.geometry import Box, Point

ADB_KEYBOARD = "com.android.adbkeyboard/.AdbIME"
APPS = (
    "com.android.settings/.Settings",
    "com.example.probe/.Main$Start",
    "com.example.mail/.Inbox",
    "org.other.mail/.Inbox",
)
TOOLS = ("am", "cat", "cmd", "getprop", "input", "rm", "screencap", "settings", "uiautomator", "wm")
# The socket to `Phone` comes as input, and moves to 3 because a background job would lose it there.
_PRELUDE = (
    "".join(f'{tool}() {{ call {tool} "$@"; }}\n' for tool in TOOLS)
    + rf"""
exec 3<&0
call() {{ printf '%s\0' "$#" "$@" >&3; read -r status <&3; return "$status"; }}
sleep() {{ {shutil.which("sleep")} "$@"; }}
"""
)
_ROW = 60


class Phone:
    """`size` is in touch units, and screenshots are `scale` times that. `calls` is every command run."""

    def __init__(self, size=(400, 800), *, scale=1, api=34, state="device"):
        self.natural, self.scale, self.api, self.state = size, scale, api, state
        self.settings = {"default_input_method": "com.example.ime/.Latin", "accelerometer_rotation": "1"}
        self.fields, self.focus, self.selected = {"Name": "", "Password": ""}, "Name", False
        self.status, self.scrolled = "Waiting", 0
        self.calls, self.files = [], {}
        self.canned = {}  # by tool: the (output, status) to give in place of the usual

    @property
    def size(self):
        return self.natural[::-1] if self.settings.get("user_rotation") in ("1", "3") else self.natural

    @property
    def inputs(self):
        return [" ".join(call[1:]) for call in self.calls if call[0] == "input"]

    def views(self):
        """The class, name and box of each view, in touch units."""
        width = self.size[0]
        kinds = {"Go": "Button", self.status: "TextView", "Name": "EditText", "Password": "EditText"}
        for row, (name, kind) in enumerate(kinds.items()):
            yield kind, name, Box(20, 10 + row * _ROW, width - 20, (row + 1) * _ROW)
        for row in range(30):
            box = Box.from_xywh(20, self.list_box.y1 + row * _ROW - self.scrolled, width - 40, _ROW - 4)
            if shown := box.intersection(self.list_box):
                yield "TextView", f"Row {row + 1}", shown

    @property
    def list_box(self):
        return Box(0, 250, *self.size)

    def run(self, words):
        self.calls.append(words)
        answer = self.canned.get(words[0]) or getattr(self, f"_{words[0]}")(*words[1:]) or ""
        output, status = answer if isinstance(answer, tuple) else (answer, 0)
        return output.encode() if isinstance(output, str) else output, status

    def _screencap(self, _):
        image = Image.new("RGBA", [round(side * self.scale) for side in self.size], "white")
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(round(22 * self.scale))
        for kind, name, box in self.views():
            box = box.scaled(self.scale, self.scale)
            fill, ink = ("#0060df", "white") if kind == "Button" else ("white", "black")
            draw.rectangle(box, fill, outline="grey" if kind == "EditText" else None)
            typed = self.fields.get(name, "")
            text = "*" * len(typed) if name == "Password" else typed
            if box.height > 30 * self.scale:
                draw.text((box.x1 + 12, box.center.y), text.replace("\n", " ") or name, ink, font, "lm")
        image.save(png := io.BytesIO(), "PNG", compress_level=1)
        return png.getvalue()

    def _uiautomator(self, _, path):
        def add(parent, kind, box, **stated):
            bounds = "[{:.0f},{:.0f}][{:.0f},{:.0f}]".format(*box)
            plain = {"class": f"android.widget.{kind}", "package": "com.example.probe", "bounds": bounds}
            return ElementTree.SubElement(parent, "node", plain | {"enabled": "true"} | stated)

        hierarchy = ElementTree.Element("hierarchy", rotation=self.settings.get("user_rotation", "0"))
        root = add(hierarchy, "FrameLayout", (0, 0, *self.size))
        add(root, "Button", (0, 0, 0, 0), text="Hidden")
        for kind, name, box in self.views():
            if kind == "EditText":
                flags = {"password": name == "Password", "focused": name == self.focus}
                stated = {flag: str(holds).lower() for flag, holds in flags.items()}
                add(root, kind, box, text=self.fields[name] or name, hint=name, **stated)
            else:
                add(root, kind, box, text=name)
        self.files[path] = ElementTree.tostring(hierarchy, "UTF-8", xml_declaration=True)
        return f"UI hierchary dumped to: {path}\n"

    def _input(self, kind, *arguments):
        if kind == "text":
            if not arguments[0].isascii():
                return "java.lang.NullPointerException: Attempt to get length of null array\n", 255
            self._insert(arguments[0].replace("%s", " "))
        elif kind == "tap":
            self._tap(Point(*map(int, arguments)))
        elif kind == "swipe" and self.list_box.contains(Point(*map(int, arguments[:2]))):
            self.scrolled = min(max(self.scrolled + int(arguments[1]) - int(arguments[3]), 0), 29 * _ROW)
        elif kind == "keycombination":
            self.selected = arguments == ("KEYCODE_CTRL_LEFT", "KEYCODE_A")
        for key in arguments if kind == "keyevent" else ():
            if key == "KEYCODE_ENTER":
                self._insert("\n")
            elif key == "KEYCODE_DEL":
                self.fields[self.focus], self.selected = (
                    "" if self.selected else self.fields[self.focus][:-1],
                    False,
                )
        return ""

    def _tap(self, point):
        name = next((name for _, name, box in self.views() if box.contains(point)), None)
        self.status = "Clicked" if name == "Go" else self.status
        self.focus = name if name in self.fields else self.focus

    def _insert(self, text):
        self.fields[self.focus], self.selected = (
            ("" if self.selected else self.fields[self.focus]) + text,
            False,
        )

    def _am(self, verb, *arguments):
        if verb == "broadcast":
            if self.settings["default_input_method"] == ADB_KEYBOARD and "ADB_INPUT_B64" in arguments:
                self._insert(base64.b64decode(arguments[-1]).decode())
            return "Broadcasting: Intent { act=ADB_INPUT_B64 (has extras) }\nBroadcast completed: result=0\n"
        said = f"Starting: Intent {{ {arguments[-1]} }}\n"
        if arguments[-1] in APPS or re.match("https?:", arguments[-1]):
            return said
        return said + "Error type 3\nError: Activity class does not exist.\n"

    def _cmd(self, *_):
        each = (
            f"  Activity #{n}:\n    priority=0 preferredOrder=0\n    {app}\n" for n, app in enumerate(APPS)
        )
        return f"{len(APPS)} activities found:\n" + "".join(each)

    def _settings(self, verb, _, name, value=None):
        if verb == "put":
            self.settings[name] = value
        elif verb == "delete":
            del self.settings[name]
        return self.settings.get(name, "null") + "\n" if verb == "get" else ""

    def _wm(self, _):
        physical = "Physical size: {}x{}\n".format(*(round(side * self.scale) for side in self.natural))
        return physical + ("Override size: {}x{}\n".format(*self.natural) if self.scale != 1 else "")

    def _getprop(self, _):
        return f"{self.api}\n"

    def _cat(self, path):
        return self.files.get(path, (f"cat: {path}: No such file or directory\n", 1))

    def _rm(self, _, path):
        self.files.pop(path, None)


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        phones, phone = self.server.phones, None
        while length := self.rfile.read(4):
            service = self.rfile.read(int(length, 16)).decode()
            serial = service.removeprefix("host:tport:serial:")
            if service == "host:version":
                return self._answer(b"OKAY", "0029")
            if service == "host:devices":
                return self._answer(
                    b"OKAY", "".join(f"{name}\t{each.state}\n" for name, each in phones.items())
                )
            if phone and service.startswith(("exec:", "shell:")):
                self.wfile.write(b"OKAY")
                return self._shell(phone, service.partition(":")[2])
            if serial not in phones or phones[serial].state != "device":
                return self._answer(b"FAIL", f"device '{serial}' not found")
            phone = phones[serial]
            self.wfile.write(b"OKAY" + bytes(8))
        return None

    def _answer(self, verdict, text):
        self.wfile.write(verdict + b"%04x" % len(text.encode()) + text.encode())

    def _shell(self, phone, line):
        """The shell's output is the socket, and so is each tool's, written while the shell waits for it."""
        ours, theirs = socket.socketpair()
        with tempfile.TemporaryDirectory() as folder:
            with theirs:
                shell = subprocess.Popen(
                    [shutil.which("sh"), "-c", _PRELUDE + line],
                    env={"PATH": folder},
                    cwd=folder,
                    stdin=theirs,
                    stdout=self.connection,
                    stderr=self.connection,
                )
            with shell, ours, suppress(OSError):
                words = _words(ours)
                for count in words:
                    with self.server.lock:
                        output, status = phone.run([next(words) for _ in range(int(count))])
                    self.wfile.write(output)
                    if status is None:  # the cable is pulled
                        self.connection.shutdown(socket.SHUT_RDWR)
                    ours.sendall(b"%d\n" % (status or 0))


def _words(connection):
    pending = b""
    while chunk := connection.recv(65536):
        *words, pending = (pending + chunk).split(b"\0")
        yield from map(os.fsdecode, words)


@contextmanager
def adb_server(**phones):
    """Serve these phones by serial, and point adb's client at them. Yields the dict, which may be changed."""
    if sys.platform == "win32":
        pytest.skip("the made-up phone needs a POSIX shell")
    with (
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler) as server,
        only_adb_at(server.server_address[1]),
    ):
        server.phones, server.lock = phones, threading.Lock()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield phones
        finally:
            server.shutdown()


@contextmanager
def only_adb_at(port):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANDROID_ADB_SERVER_HOST", "127.0.0.1")
        patch.setenv("ANDROID_ADB_SERVER_PORT", str(port))
        # The client starts a real server when it finds none, unless its adb is not there.
        patch.setenv("ADBUTILS_ADB_PATH", str(Path(__file__).with_name("no-adb-here")))
        patch.delenv("ANDROID_SERIAL", raising=False)
        yield
