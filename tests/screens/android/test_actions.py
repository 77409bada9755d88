import string

import pytest

from screenlore.core import actions
from screenlore.core.actions import Click, Launch, MouseDown, Press, Rotate, Scroll, Type
from screenlore.core.errors import InputError, Unsupported
from screenlore.core.geometry import Point
from screenlore.core.keys import _SPELLINGS
from tests.support.phone import ADB_KEYBOARD, Phone

A, B = Point(100, 200), Point(300, 400)
HEBREW = "שלום a&b %s 'x'"
SHELL_SYNTAX = "a&b %s 'x' \"y\"; input keyevent 26 | $(input tap 1 1) `input tap 2 2` > f \\ %% s *\n-d"


@pytest.mark.parametrize(
    ("action", "sent"),
    [
        (Click(A), ["tap 100 200"]),
        (Click(Point(400, 800)), ["tap 399 799"]),
        (Click(A, count=2), ["tap 100 200"] * 2),
        (actions.LongPress(A, 1.5), ["swipe 100 200 100 200 1500"]),
        (actions.Swipe(A, B), ["swipe 100 200 300 400 200"]),
        (actions.Drag(A, B), ["draganddrop 100 200 300 400 800"]),
        (Press(("Backspace",), 2), ["keyevent KEYCODE_DEL KEYCODE_DEL"]),
        (Press(("Control", "Shift", "z")), ["keycombination KEYCODE_CTRL_LEFT KEYCODE_SHIFT_LEFT KEYCODE_Z"]),
        (Press(("?",)), ["text ?"]),
        (actions.SystemButton("recent"), ["keyevent KEYCODE_APP_SWITCH"]),
    ],
)
def test_what_each_action_sends(phone, screen, action, sent):
    screen.perform(action)
    assert phone.inputs == sent


def test_every_named_key_has_a_keycode(phone, screen):
    for key in _SPELLINGS:
        screen.perform(Press(("Control", key)))
    assert len(set(phone.inputs)) == len(_SPELLINGS)


@pytest.mark.parametrize(
    "action",
    [Click(A, "right"), actions.Hover(A), actions.KeyDown(("Shift",)), actions.Upload(A, ("a.txt",))],
)
def test_what_a_phone_cannot_do_is_refused(phone, screen, action):
    with pytest.raises(Unsupported):
        screen.perform(action)
    assert not phone.inputs


@pytest.mark.parametrize("phone", [Phone(api=28)])
@pytest.mark.parametrize(("action", "version"), [(Press(("Control", "a")), 13), (MouseDown(A), 10)])
def test_an_older_android_names_the_version_needed(phone, screen, action, version):
    with pytest.raises(Unsupported, match=f"needs Android {version} "):
        screen.perform(action)
    assert not phone.inputs


@pytest.mark.parametrize("text", [SHELL_SYNTAX, string.printable[:95], "%s" * 3 + "x%" * 300 + "s"])
def test_text_arrives_unchanged_and_the_shell_runs_none_of_it(phone, screen, text):
    screen.perform(Type(text))
    assert phone.fields["Name"] == text
    assert all(sent.startswith("text ") or sent == "keyevent KEYCODE_ENTER" for sent in phone.inputs)


def test_other_scripts_are_refused_whole_until_the_adb_keyboard_is_chosen(phone, screen):
    with pytest.raises(Unsupported, match=r"Nothing was typed.*ADBKeyBoard") as refusal:
        screen.perform(Type(f"first line\n{HEBREW}"))
    assert str(refusal.value).isascii()
    assert phone.fields["Name"] == ""
    phone.settings["default_input_method"] = ADB_KEYBOARD
    screen.perform(Type(text := HEBREW + "😀" * 300 + SHELL_SYNTAX))
    assert phone.fields["Name"] == text
    assert phone.inputs == ["keyevent KEYCODE_ENTER"]


@pytest.mark.parametrize("ending", ["release", "error", "close"])
def test_a_finger_that_is_down_is_always_lifted(phone, screen, ending):
    screen.perform(MouseDown(A))
    screen.perform(actions.Hover(B))
    if ending == "release":
        screen.perform(actions.MouseUp())
    elif ending == "error":
        with pytest.raises(InputError, match="outside the screen"):
            screen.perform(actions.Hover(Point(5000, 0)))
    else:
        screen.close()
    assert phone.inputs[:2] == ["motionevent DOWN 100 200", "motionevent MOVE 300 400"]
    assert phone.inputs[-1] == "motionevent UP 300 400"


@pytest.mark.parametrize("scroll", [Scroll(dy=900), Scroll(dy=-3), Scroll(dx=150, point=Point(2, 790))])
def test_a_scroll_keeps_clear_of_the_edges_and_is_never_a_tap(phone, screen, scroll):
    screen.perform(scroll)
    strokes = [list(map(int, sent.split()[1:5])) for sent in phone.inputs]
    axis, wanted, extent = (1, scroll.dy, 800) if scroll.dy else (0, scroll.dx, 400)
    assert all(40 <= stroke[n] <= extent - 40 for stroke in strokes for n in (axis, axis + 2))
    travelled = [stroke[axis] - stroke[axis + 2] for stroke in strokes]
    assert all(abs(each) >= 24 and each * wanted > 0 for each in travelled)
    assert sum(travelled) == pytest.approx(wanted, abs=25)


@pytest.mark.parametrize("scale", [1.25, 1.5, 2])
@pytest.mark.parametrize("degrees", [0, 90])
def test_corners_are_hit_at_any_scale_and_rotation_and_closing_turns_it_back(phone, screen, scale, degrees):
    before, phone.scale = dict(phone.settings), scale
    screen.perform(Rotate(degrees))
    width, height = size = screen.capture().picture.size
    assert (width > height) == (degrees == 90)
    assert next(each for each in screen.tree().walk() if each.name == "Go").box.x2 == width - 20 * scale
    for x, y in ((6, 6), (size.width - 6, size.height - 6)):
        screen.perform(Click(Point(x, y)))
        assert phone.inputs[-1] == f"tap {int(x / scale)} {int(y / scale)}"
    screen.close()
    assert phone.settings == before


@pytest.mark.parametrize(
    ("app", "started"),
    [
        ("com.example.probe", "com.example.probe/.Main$Start"),
        ("Settings", "com.android.settings/.Settings"),
        ("org.other.mail/.Inbox", "org.other.mail/.Inbox"),
    ],
)
def test_an_app_starts_by_package_name_or_activity(phone, screen, app, started):
    screen.perform(Launch(app))
    assert phone.calls[-1][:2] + phone.calls[-1][-2:] == ["am", "start", "-n", started]


@pytest.mark.parametrize(
    ("app", "message"),
    [
        ("Mail", "Several apps.*com.example.mail, org.other.mail"),
        ("setings", "No app.*com.android.settings"),
        ("x; input keyevent 26", "No app"),
        ("com.example.mail/.Gone", "does not exist"),
    ],
)
def test_an_app_that_cannot_start(phone, screen, app, message):
    with pytest.raises(InputError, match=message):
        screen.perform(Launch(app))
    assert not [each for each in phone.inputs if each.startswith("tap") or "26" in each.split()]


def test_an_app_starts_by_the_name_under_its_icon(phone, screen):
    """The made-up app's list stands in for the launcher's."""
    screen.perform(Launch("row 19"))
    *_, x, y = phone.inputs[-1].split()
    assert phone.inputs[0] == "keyevent KEYCODE_HOME"
    assert [name for _, name, box in phone.views() if box.contains(Point(int(x), int(y)))] == ["Row 19"]


def test_a_harmless_exception_beside_the_dump_is_no_failure(phone, screen):
    dump = phone._uiautomator
    phone._uiautomator = lambda *words: (
        f"java.io.FileNotFoundException: theme_compatibility.xml\n{dump(*words)}"
    )
    assert "Go" in {node.name for node in screen.tree().walk()}


def test_a_link_reaches_the_device_whole(phone, screen):
    screen.perform(actions.Navigate(url := "https://shop.test/Error?a=1&b='2'#c"))
    assert phone.calls[-1][-2:] == ["-d", url]
