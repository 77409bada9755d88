"""Starting apps and opening links."""

from __future__ import annotations

import difflib
import re

from screenlore.core.errors import InputError
from screenlore.screens.android.device import Device

_LAUNCHER = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
_COMPONENT = r"[\w.]+/[\w.$]+"


class UnknownApp(InputError):
    """No package, or more than one, has that name in it."""


def launch(device: Device, app: str) -> None:
    """Start a package, an activity (PACKAGE/CLASS), or the one app whose package has `app` as a part."""
    # Not through `monkey`, which also unlocks the screen's rotation.
    component = app if re.fullmatch(_COMPONENT, app) else _launcher_activity(device, app)
    _start(device, f"Cannot start {app!r}", *_LAUNCHER, "-n", component)


def open_link(device: Device, url: str) -> None:
    _start(device, "Cannot open the link", "-a", "android.intent.action.VIEW", "-d", url)


def _start(device: Device, failure: str, *intent: str) -> None:
    reply = device.run("am", "start", *intent)
    # The first line repeats the intent, which may itself hold the word "Error".
    if error_text := reply._replace(output=re.sub(rb"\AStarting:.*", b"", reply.output)).error_text:
        raise InputError(f"{failure} on {device.serial}: {error_text}")


def _launcher_activity(device: Device, app: str) -> str:
    listed = device.ask("cmd", "package", "query-activities", "--brief", *_LAUNCHER)
    components = re.findall(rf"^\s*({_COMPONENT})\s*$", listed, re.MULTILINE)
    by_package = {component.partition("/")[0]: str(component) for component in reversed(components)}
    if app in by_package:
        return by_package[app]
    # adb cannot see the names under the icons, but a package is usually named after its app.
    word = "".join(app.lower().split())
    named = sorted(package for package in by_package if word in package.lower().split("."))
    if len(named) == 1:
        return by_package[named[0]]
    by_last_part = {package.rpartition(".")[2].lower(): package for package in by_package}
    close = difflib.get_close_matches(word.rpartition(".")[2], by_last_part)
    guesses = ", ".join(named or [by_last_part[part] for part in close])
    raise UnknownApp(
        f"{'Several apps' if named else 'No app'} on {device.serial} {'fit' if named else 'fits'} {app!r}. "
        + (f"Name a package, such as: {guesses}." if guesses else "Name one of `adb shell pm list packages`.")
    )
