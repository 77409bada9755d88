"""The calls that UI-Venus writes. Their names do not clash, so one table reads every version and platform."""

from __future__ import annotations

from dataclasses import astuple
from functools import partial

from screenlore.core import actions as act
from screenlore.core.actions import Action, Platform
from screenlore.core.geometry import Point
from screenlore.models.dialects.acting import Arguments, Readers, key_words, read_action
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Call, Malformed

_COMMON = """\
Drag(start=(x1, y1), end=(x2, y2))
Type(content='')
Wait()
PressBack()
PressHome()
PressEnter()
CallUser(content='')
Finished(content='')"""

_SHARED_1_5 = f"""\
Click(box=(x, y))
LongPress(box=(x, y))
{_COMMON}
PressRecent()"""

MOBILE_1_5 = f"""{_SHARED_1_5}
Scroll(start=(x1, y1), end=(x2, y2))
Launch(app='')"""

WEB_1_5 = f"""{_SHARED_1_5}
Scroll(direction='down or up')
Launch(url='')
Hover(box=(x, y))
DoubleClick(box=(x, y))
Hotkey(keys=['ctrl', 'c']) # at most 3 keys"""

COMPUTER_2 = """\
Click(box=(x, y))
DoubleClick(box=(x, y))
TripleClick(box=(x, y))
RightClick(box=(x, y))
MiddleClick(box=(x, y))
MouseDown(box=(x, y))
MouseUp(box=(x, y))
Hover(box=(x, y))
Drag(end=(x2, y2), start=(x1, y1))
Swipe(amount=-300, axis='vertical') # scrolls at the cursor; positive is up, or right with 'horizontal'
Type(content='') # each \\n presses Enter
Hotkey(keys=['ctrl', 'c'], repeat=1)
KeyDown(keys=['shift'])
KeyUp(keys=['shift'])
Sequence(actions=[Click(box=(x, y)), Type(content='')]) # 2 to 32 actions that need no new screenshot
Wait()
CallUser(content='')
Finished(content='')"""

_SHARED_2 = f"""\
Click(point=(x, y))
DoubleClick(point=(x, y))
{_COMMON}"""

MOBILE_2 = f"""{_SHARED_2}
LongPress(point=(x, y))
Swipe(start=(x1, y1), end=(x2, y2))
LaunchApp(app='')
GetScreenshot()
PressRecent()
Answer(content='')"""

BROWSER_2 = f"""{_SHARED_2}
Hover(point=(x, y))
LongPress(point=(x, y), duration=2) # seconds
Scroll(point=(x, y), direction='up or down or left or right')
Launch(url='') # opens a new tab
GetUrl()
TakeNote(content='')
SelectOption(index=0) # after a click on a native select
Hotkey(keys=('ctrl', 'c')) # at most 3 keys"""

_AT = ("box", "point")
_MAX_SEQUENCE = 32
_CLICKS: dict[str, tuple[act.Button, int]] = {
    "Click": ("left", 1),
    "DoubleClick": ("left", 2),
    "TripleClick": ("left", 3),
    "RightClick": ("right", 1),
    "MiddleClick": ("middle", 1),
}
_CLICK_NAMES = {click: name for name, click in _CLICKS.items()}
# Actions whose one argument is their first field.
_PLAIN: dict[type, tuple[str, str]] = {
    act.Type: ("Type", "content"),
    act.Tell: ("Answer", "content"),
    act.TakeNote: ("TakeNote", "content"),
    act.CallUser: ("CallUser", "content"),
    act.Finish: ("Finished", "content"),
    act.Launch: ("Launch", "app"),
    act.Navigate: ("Launch", "url"),
    act.SelectOption: ("SelectOption", "index"),
}
_BARE: dict[type, str] = {act.Wait: "Wait", act.GetUrl: "GetUrl", act.Screenshot: "GetScreenshot"}


def _point_or_cursor(call: Arguments) -> Point | None:
    """Only a call with no arguments means the cursor. An empty or misnamed box is an error."""
    return None if call.platform == "desktop" and not call.values else call.point(*_AT)


def _click(button: act.Button, count: int, call: Arguments) -> Action:
    return act.Click(_point_or_cursor(call), button, count)


def _scroll(call: Arguments) -> Action:
    if call.has("start"):
        return act.Swipe(call.point("start"), call.point("end"))
    if call.has("amount"):
        amount = call.distance("amount", 4096)
        sideways = call.choice("axis", {"vertical": False, "horizontal": True}, "vertical")
        return act.Scroll(dx=amount) if sideways else act.Scroll(dy=-amount)
    return call.page_scroll(call.point_if_given(*_AT))


def _launch(call: Arguments) -> Action:
    return act.Navigate(call.text("url"), new_tab=True) if call.has("url") else act.Launch(call.text("app"))


_READERS: Readers = {
    **{name.lower(): partial(_click, *click) for name, click in _CLICKS.items()},
    "mousedown": lambda call: act.MouseDown(_point_or_cursor(call)),
    "mouseup": lambda call: act.MouseUp(_point_or_cursor(call)),
    "hover": lambda call: act.Hover(call.point(*_AT)),
    "longpress": lambda call: act.LongPress(
        call.point(*_AT), call.number("duration", 0, 600, 20 if call.platform == "browser" else 1)
    ),
    "drag": lambda call: act.Drag(call.point_if_given("start"), call.point("end")),
    "scroll": _scroll,
    "swipe": _scroll,
    "type": lambda call: act.Type(call.text("content")),
    "hotkey": lambda call: act.Press(call.keys("keys"), int(call.number("repeat", 1, 128, 1))),
    "keydown": lambda call: act.KeyDown(call.keys("keys")),
    "keyup": lambda call: act.KeyUp(call.keys("keys")),
    "pressenter": lambda call: act.Press(("Enter",)),
    "pressback": lambda call: act.SystemButton("back"),
    "pressrecent": lambda call: act.SystemButton("recent"),
    "presshome": lambda call: act.SystemButton("home") if call.platform == "mobile" else act.Press(("Home",)),
    "launch": _launch,
    "launchapp": _launch,
    "selectoption": lambda call: act.SelectOption(int(call.number("index", 0, 100_000))),
    "wait": lambda call: act.Wait(),
    "getscreenshot": lambda call: act.Screenshot(),
    "geturl": lambda call: act.GetUrl(),
    "takenote": lambda call: act.TakeNote(call.text("content")),
    "answer": lambda call: act.Tell(call.text("content")),
    "calluser": lambda call: act.CallUser(call.text("content", default="")),
    "finished": lambda call: act.Finish(call.text("content", default="")),
}


def read(call: Call, grid: Grid, platform: Platform) -> list[Action]:
    calls = call.arguments.get("actions") if call.name.lower() == "sequence" else [call]
    if not isinstance(calls, list) or not all(isinstance(item, Call) for item in calls):
        raise Malformed("its Sequence is not a list of actions")
    if not 0 < len(calls) <= _MAX_SEQUENCE:
        raise Malformed(f"its Sequence holds {len(calls)} actions")
    return [read_action(item, _READERS, grid, platform) for item in calls]


def spell(action: Action, at: str, *, scrolls_by_amount: bool) -> Call | None:
    """`at` is the word for a position, which differs by version and platform."""
    if type(action) in _PLAIN:
        name, argument = _PLAIN[type(action)]
        return Call(name, {argument: astuple(action)[0]})
    name = _BARE.get(type(action), type(action).__name__)
    match action:
        case act.Click(point, button, count):
            return Call(_CLICK_NAMES.get((button, count), name), {at: point})
        case act.Hover(point) | act.LongPress(point) | act.MouseDown(point) | act.MouseUp(point):
            return Call(name, {at: point})
        case act.Drag(start, end) | act.Swipe(start, end):
            return Call(name, {"start": start, "end": end})
        case act.Scroll(dx, dy) if scrolls_by_amount:
            amount, axis = (dx, "horizontal") if abs(dx) > abs(dy) else (-dy, "vertical")
            return Call("Swipe", {"amount": round(amount), "axis": axis})
        case act.Scroll(point=point):
            return Call(name, {at: point, "direction": action.direction})
        case act.Press(("Enter",), 1):
            return Call("PressEnter", {})
        case act.Press(keys, repeat):
            return Call("Hotkey", {"keys": key_words(keys), "repeat": repeat if repeat > 1 else None})
        case act.KeyDown(keys) | act.KeyUp(keys):
            return Call(name, {"keys": key_words(keys)})
        case act.SystemButton(system_button):
            return Call(f"Press{system_button.title()}", {})
    return Call(name, {}) if type(action) in _BARE else None
