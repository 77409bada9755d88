import pytest

from screenlore import TargetAbsent
from tests.support.browser import title_becomes

BY_SCRIPT_AND_BY_WHEEL = pytest.mark.parametrize("has_panes", [True, False], ids=["script", "wheel"])
PROSE = "".join(f"<p>Clause {n} of the terms of carriage" for n in range(1, 9))


def test_a_target_is_found_below_a_blank_stretch_and_then_above(on_page):
    session = on_page("""<button onclick="done('top')">Start over</button><div style="height:2500px"></div>
        <button onclick="done('bottom')">Accept terms</button>""")
    session.click("Accept terms")
    assert title_becomes(session, "bottom")
    session.click("Start over")
    assert title_becomes(session, "top")


@BY_SCRIPT_AND_BY_WHEEL
def test_a_far_row_of_a_small_virtual_list_is_reached(on_page, has_panes):
    session = on_page(
        """<h3>Parcels</h3><div id=v
        style="margin-left:900px;width:300px;height:240px;overflow:auto;border:1px solid">
        <div id=l style="height:2400px;position:relative"></div></div><script>
        (v.onscroll = () => { const first = Math.floor(v.scrollTop / 24);
          l.innerHTML = Array.from({length: 11}, (_, n) => first + n).map(n => `<div onclick="done(${n})"
            style="position:absolute;left:10px;top:${24 * n}px">Parcel ${n}</div>`).join("") })()</script>""",
        has_panes=has_panes,
    )
    session.click("Parcel 50")
    assert title_becomes(session, "50")


@BY_SCRIPT_AND_BY_WHEEL
def test_looking_zooms_no_map_and_puts_the_view_back(on_page, browser_screen, has_panes):
    session = on_page(
        f"""{PROSE}<div style="margin-left:400px;height:700px;background:#cfe3c8"
        onwheel="done('zoomed'); return false">Map</div>
        {PROSE.replace("Clause", "Annex")}<script>scrollTo(0, 40)</script>""",
        has_panes=has_panes,
    )
    with pytest.raises(TargetAbsent):
        session.click("Nonesuch", timeout=4)
    assert browser_screen.evaluate("[document.title, scrollY]") == ["", pytest.approx(40, abs=2)]


def test_a_pane_that_scrolling_brings_into_view_is_searched_too(on_page):
    session = on_page("""<p>Top<div style="margin-top:1200px;height:200px;width:300px;overflow:auto">
        <p style="margin-top:420px" onclick="done('deep')">Last parcel</div>""")
    session.click("Last parcel")
    assert title_becomes(session, "deep")


def test_scrolling_can_be_turned_off(on_page):
    session = on_page(
        "<body onscroll=done('moved')><p>Top<button style='margin-top:2000px'>Far</button>", scroll=False
    )
    with pytest.raises(TargetAbsent):
        session.click("Far", timeout=0.3)
    assert session.tree().title == ""


def test_the_wheel_is_not_turned_on_a_menu_that_no_tree_lists(on_page):
    session = on_page(PROSE * 4, has_panes=False)
    session._context.screen.has_menu_open = lambda: True
    with pytest.raises(TargetAbsent):
        session.click("Nonesuch", timeout=2)
    assert session.sent == []


def test_a_live_counter_is_not_taken_for_a_page_that_scrolls(on_page):
    session = on_page(
        f"{PROSE}<h1 id=n></h1><script>setInterval(() => n.textContent = Date.now(), 350)</script>",
        has_panes=False,
    )
    with pytest.raises(TargetAbsent):
        session.click("Nonesuch", timeout=2)
    assert len(session.sent) < 20


def test_scrolling_a_desktop_leaves_no_tooltip_over_the_target(on_page):
    session = on_page(
        f"""<style>#tall:hover + #tip {{ display: block !important }}</style>
        <div style="position: fixed; inset: 0 0 auto; height: 30px; background: #ccc">Title bar</div>
        <div id=tall style="padding: 40px">{PROSE}{PROSE.replace("Clause", "Rider")}
        {PROSE.replace("Clause", "Annex")}
        <p><button onclick="done('found')">Appendix</button></div>
        <div id=tip style="display: none; position: fixed; inset: 30px 0 0; background: #ffd;
          pointer-events: none"></div>""",
        has_panes=False,
    )
    session._context.screen.platform = "desktop"
    session.click("Appendix")
    assert title_becomes(session, "found")


def test_a_search_ends_with_the_timeout(on_page):
    session = on_page(PROSE * 100 + "<button>Accept terms</button>")
    with pytest.raises(TargetAbsent, match="ran out while scrolling"):
        session.click("Accept terms", timeout=2)
