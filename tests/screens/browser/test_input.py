import time

import pytest

from screenlore.core import actions
from screenlore.core.errors import ExpectationUnmet, TargetAbsent, Unsupported
from screenlore.core.geometry import Point
from tests.support.browser import eventually, page

TEXT = 'Čř é 你好 😀 say "hi", it\'s <b> \\ A+b'


def test_any_text_arrives_in_a_field(driver):
    driver.show("<input aria-label=Note size=60>")
    driver.click("Note")
    driver.perform(actions.Type(TEXT))
    assert driver.node("Note").value == TEXT


def test_any_text_arrives_as_key_events(driver):
    driver.show("<script>let s = ''; onkeydown = e => document.title = s += e.key</script>")
    driver.perform(actions.Type(TEXT))
    driver.await_title(TEXT)


def test_chords_and_held_keys(driver):
    driver.show("<input aria-label=Note value=old>")
    driver.click("Note")
    for action in (
        actions.Press(("End",)),
        actions.Press(("Shift", "Home")),
        actions.KeyDown(("Shift",)),
        actions.Press(("n",), repeat=2),
        actions.KeyUp(("Shift",)),
        actions.Type("ew"),
    ):
        driver.perform(action)
    assert driver.node("Note").value == "NNew"


@pytest.mark.parametrize(
    ("event", "action"),
    [
        ("dblclick", actions.Click(Point(50, 60), count=2)),
        ("contextmenu", actions.Click(Point(50, 60), "right")),
        ("auxclick", actions.Click(Point(50, 60), "middle")),
        ("mousemove", actions.Hover(Point(50, 60))),
        ("mouseup", actions.LongPress(Point(50, 60), 0.05)),
    ],
)
def test_pointer_events(driver, event, action):
    driver.show(f"<script>on{event} = e => {{ document.title = [e.x, e.y]; return false }}</script>")
    driver.perform(action)
    driver.await_title("50,60")


def test_drag_and_drop(driver):
    driver.show("""<p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
        <p ondragover="return false" ondrop="document.title = event.dataTransfer.getData('text')">Done</p>""")
    driver.perform(actions.Drag(driver.node("Card").box.center, driver.node("Done").box.center))
    driver.await_title("card")


def test_scroll(driver):
    driver.show("<body style='height:4000px' onscroll='document.title = scrollY'>")
    driver.perform(actions.Scroll(dy=300, point=Point(200, 200)))
    driver.await_title("300")


def test_scrolling_past_the_left_edge_is_no_swipe_back(driver):
    driver.show("<title>first</title>")
    driver.show("<title>second</title>")
    driver.perform(actions.Scroll(dx=-1500, point=Point(600, 400)))
    time.sleep(1.5)  # nothing should happen, so there is nothing to wait for
    assert driver.screen.tree().title == "second"


def test_going_back(driver):
    driver.show("<title>first</title>")
    driver.show("<title>second</title>")
    driver.perform(actions.SystemButton("back"))
    driver.await_title("first")


def test_a_new_tab_is_followed_and_left(driver):
    driver.show("""<title>opener</title><button onclick="const w = window.open();
        w.document.write('<body bgcolor=red><button onclick=window.close()>Close</button>');
        w.document.close()">Open</button>""")
    driver.click("Open")
    driver.node("Close")
    eventually(lambda: driver.colour_at(Point(600, 400)) == (255, 0, 0))
    driver.click("Close")
    driver.await_title("opener")
    assert driver.colour_at(Point(600, 400)) == (255, 255, 255)


SELECT = """<select aria-label=Size onchange="document.title = value">
    <option>Small<option>Medium<option style="background:lime">Large</select>"""


def test_a_native_list_opens_in_the_frame(driver):
    driver.show(SELECT)
    closed = driver.node("Size").box
    driver.click("Size")
    option = driver.node("Large", "option").box
    eventually(lambda: driver.colour_at(Point(option.x2 - 3, option.center.y)) == (0, 255, 0))
    assert driver.node("Size").box == pytest.approx(closed, abs=1)
    driver.click("Large", "option")
    driver.await_title("Large")


def test_choosing_by_index(driver):
    driver.show(SELECT)
    with pytest.raises(TargetAbsent, match="focus"):
        driver.perform(actions.SelectOption(1))
    driver.click("Size")
    with pytest.raises(TargetAbsent, match="3 options"):
        driver.perform(actions.SelectOption(3))
    driver.perform(actions.SelectOption(1))
    driver.await_title("Medium")


def test_upload(driver, tmp_path):
    file = tmp_path / "receipt ü.txt"
    file.write_text("paid")
    driver.show("""<input type=file aria-label=Receipt
        onchange="files[0].text().then(text => document.title = files[0].name + text)">""")
    point = driver.node("Receipt").box.center
    driver.perform(actions.Upload(point, (str(file),)))
    driver.await_title("receipt ü.txtpaid")
    with pytest.raises(ExpectationUnmet, match="one file"):
        driver.perform(actions.Upload(point, (str(file), str(file))))


def test_what_a_browser_cannot_do_is_refused(driver):
    with pytest.raises(Unsupported, match="launch"):
        driver.perform(actions.Launch("mail"))


def test_navigating_in_a_new_tab(open_driver):
    driver = open_driver(page("<title>first</title>"))
    driver.perform(actions.Navigate(page("<title>second</title>"), new_tab=True))
    driver.await_title("second")
