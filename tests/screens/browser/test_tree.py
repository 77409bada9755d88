import pytest

from screenlore.core.actions import Navigate, Scroll
from screenlore.core.geometry import Point
from screenlore.screens.browser.options import BrowserOptions
from tests.support.browser import document, eventually, serving


def test_roles_values_and_states(driver):
    driver.show("""<h1>Sign in</h1><label>User <input value=ada></label>
        <label>Secret <input type=password value=hunter2></label>
        <label><input type=checkbox checked> Remember</label><button disabled>Go</button>""")
    assert driver.node("Sign in").role == "heading"
    assert driver.node("User", "textbox").value == "ada"
    assert driver.node("Secret", "textbox").states == {"password"}
    assert driver.node("Secret", "textbox").value == ""
    assert driver.node("Remember", "checkbox").states == {"checked"}
    assert driver.node("Go").states == {"disabled"}
    assert driver.node("Go").children == ()


@pytest.mark.parametrize(
    "hidden",
    [
        "<input type=checkbox checked hidden>",
        "<input type=checkbox checked style='opacity:0;position:absolute'>",
        "<span style='position:absolute;clip:rect(0 0 0 0)'><input type=checkbox checked></span>",
    ],
)
def test_a_label_stands_in_for_a_checkbox_that_a_kit_hides(driver, hidden):
    driver.show(f"<label>{hidden}<b>✔</b> Gift wrap</label>")
    [node] = [node for node in driver.screen.tree().walk() if node.role == "checkbox"]
    assert (node.states, node.box.width > 50) == ({"checked"}, True)


def test_what_cannot_be_seen_is_left_out(driver):
    driver.show("""<button>Shown</button><button hidden>None</button>
        <button style="visibility:hidden">Invisible</button>
        <div style="opacity:0"><button>Clear</button></div>
        <div style="height:40px;overflow:auto"><p style="margin-top:90px">Clipped</p>
          <button style="position:fixed;top:300px">Fixed</button></div>
        <button style="position:absolute;top:500px">Covered</button>
        <div style="position:fixed;top:480px;height:80px;width:100%;background:#eee">Banner</div>
        <button style="margin-top:2000px">Below</button>""")
    assert [node.name for node in driver.screen.tree().walk()] == ["Shown", "Fixed", "Banner"]


def test_deep_nesting_keeps_the_leaves(driver):
    driver.show("<ul style='margin:0;padding:0'><li>" * 200 + "<button>Deep</button>")
    assert driver.node("Deep").role in ("button", "text")


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_boxes_and_clicks_land_in_scrolled_pages_and_frames(open_driver, tmp_path, scale):
    def swatch(name):
        return f"""<button aria-label={name} onclick="this.ariaLabel = 'hit {name}'"
            style="width:12px;height:12px;padding:0;border:0;background:red"></button>"""

    with serving(tmp_path) as port:
        for name in ("near", "far"):
            (tmp_path / f"{name}.html").write_text(document(swatch(name)))
        (tmp_path / "index.html").write_text(
            document(f"""<style>iframe {{ border: 9px solid; padding: 14px }}</style>
            <body style="height:2000px;padding-top:300px" onscroll="document.title = scrollY">{swatch("top")}
            <iframe src=near.html></iframe><iframe src="http://localhost:{port}/far.html"></iframe>""")
        )
        driver = open_driver("about:blank", BrowserOptions(viewport=(900, 600), scale=scale))
        driver.perform(Navigate(f"http://127.0.0.1:{port}/"))
        driver.node("far")
        driver.perform(Scroll(dy=120 * scale, point=Point(10, 10)))
        driver.await_title("120")
        assert driver.screen.capture().picture.size == (900 * scale, 600 * scale)
        for name in ("top", "near", "far"):
            box = driver.node(name).box
            assert box.width == pytest.approx(12 * scale, abs=1)
            eventually(lambda box=box: driver.colour_at(box.center) == (255, 0, 0))
            driver.click(name)
            driver.node(f"hit {name}")
