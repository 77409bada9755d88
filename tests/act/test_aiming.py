import time

import pytest

from screenlore import InputError, TargetAbsent, TargetAmbiguous
from screenlore.core.actions import Click, Press, Scroll
from screenlore.models.builtin import BuiltinModel
from screenlore.testing import ScriptedModel
from tests.support.browser import eventually


def clicked(session, what):
    return eventually(lambda: session.tree().title == what)


def rows(*names):
    cells = (f"<tr><td>{name}<td><button onclick=\"done('{name}')\">Pay</button>" for name in names)
    return f"<table cellpadding=12>{''.join(cells)}</table>"


def test_a_step_waits_out_a_blank_page(on_page):
    session = on_page("""<button hidden onclick="done('go')">Continue</button>
        <script>setTimeout(() => document.querySelector("button").hidden = false, 1500)</script>""")
    session.click("Continue")
    assert clicked(session, "go")


def test_a_step_waits_for_the_spinner_though_its_target_shows(on_page):
    session = on_page("""<button onclick="s.hidden = false; stage = 'stale';
            setTimeout(() => { s.hidden = true; stage = 'fresh' }, 2000)">Refresh</button>
        <button onclick="done(stage)">Export</button><p><div id=s class=spinner hidden></div>""")
    session.click("Refresh")
    session.click("Export")
    assert clicked(session, "fresh")


def test_an_endless_spinner_is_busy_but_stops_no_still_target(on_page):
    session = on_page("""<div class=spinner></div><p><button onclick="done('one')">First</button>
        <button onclick="done('two')">Second</button>""")
    assert session.wait(timeout=1) == "busy"
    session.click("First", timeout=3)
    assert clicked(session, "one")
    session.click("Second", timeout=1000)  # would outlast the test if the spinner were waited for again
    assert clicked(session, "two")
    assert "busy" in {event["kind"] for event in session._trace.record["events"]}


def test_a_wait_says_whether_anything_moved(on_page):
    session = on_page(
        """<p>Nothing happens<script>onkeydown = e => e.key == 'x' && toast('Hi', 1e6)</script>"""
    )
    session.press("a")
    assert session.wait() == "unchanged"
    session.press("x")
    session.expect("Hi")
    assert session.wait() == "settled"


@pytest.mark.parametrize(
    ("body", "query"),
    [
        (
            "<p><button onclick=done('keep')>Keep</button><p><button onclick=done('drop')>Drop</button>",
            "Keep",
        ),
        (rows("keep", "drop"), "Pay right of keep"),
    ],
    ids=["two buttons", "two rows whose buttons look alike"],
)
def test_things_that_swap_while_the_model_thinks(on_page, browser_screen, body, query):
    def slow(request):
        answer = BuiltinModel().answer(request)
        if len(model.requests) == 1:
            browser_screen.perform(Press(("s",)))
            time.sleep(0.5)
        return answer

    model = ScriptedModel(slow)
    swap = (
        "<script>onkeydown = () => { const [a, b] = document.querySelectorAll('p, tr'); b.after(a) }</script>"
    )
    session = on_page(body + swap, model=model)
    session.click(query)
    assert clicked(session, "keep")
    assert len(session.sent) == 1


def test_a_ticking_counter_does_not_hold_up_a_slow_model(on_page):
    def slow(request):
        time.sleep(0.4)
        return BuiltinModel().answer(request)

    session = on_page(
        """<button onclick="done('go')">Start</button><h1 id=n style="margin-top:90px"></h1>
        <script>setInterval(() => n.textContent = Date.now(), 150)</script>""",
        model=ScriptedModel(slow),
    )
    session.click("Start", timeout=3)
    assert clicked(session, "go")


def test_an_absent_target_is_refused_with_its_neighbours(on_page):
    session = on_page(rows("INV-1014", "INV-1016"))
    with pytest.raises(TargetAbsent, match=r"Nearest: 'INV-101[46]'"):
        session.click("INV-1015", timeout=0.5)
    assert all(isinstance(action, Scroll) for action in session.sent)
    assert not session.find("INV-1015")


def test_an_ambiguous_target_is_refused_with_its_candidates(on_page):
    session = on_page(rows("INV-1014", "INV-1016"))
    with pytest.raises(TargetAmbiguous, match=r"2 things fit .*'Pay' at .*'Pay' at"):
        session.click("Pay")
    assert session.sent == []
    session.click("second Pay")
    assert clicked(session, "INV-1016")


def test_scrolling_finds_a_target_below_a_blank_stretch_and_then_above(on_page):
    session = on_page("""<button onclick="done('top')">Start over</button><div style="height:2500px"></div>
        <button onclick="done('bottom')">Accept terms</button>""")
    session.click("Accept terms", timeout=1)
    assert clicked(session, "bottom")
    session.click("Start over", timeout=1)
    assert clicked(session, "top")


def test_scrolling_skips_nothing_in_a_small_pane(on_page):
    items = "".join(f"<p onclick=done({n})>Item {n}" for n in range(1, 30))
    session = on_page(f"""<div style="margin:300px auto;width:300px;height:150px;overflow:auto;
        border:1px solid">{items}</div>""")
    session.click("Item 14", timeout=1)
    assert clicked(session, "14")


def test_scrolling_can_be_turned_off(on_page):
    session = on_page("<p>Top<button style='margin-top:2000px'>Far</button>", scroll=False)
    with pytest.raises(TargetAbsent):
        session.click("Far", timeout=0.3)
    assert session.sent == []


def test_within_narrows_by_panel_part_or_box(on_page):
    def card(name):
        return f"""<div style="width:480px;padding:20px;border:1px solid #888"><h3>{name} address</h3>
            <p>Main street<p><button onclick="done('{name}')">Edit</button></div>"""

    session = on_page(f"<div style='display:flex;gap:150px'>{card('Billing')}{card('Shipping')}</div>")
    for within, name in [
        ("Shipping address", "Shipping"),
        ("top left", "Billing"),
        ((650, 0, 1280, 800), "Shipping"),
    ]:
        session.click("Edit", within=within)
        assert clicked(session, name)
    with pytest.raises(TargetAbsent, match='region "Returns"'):
        session.expect("Edit", within="Returns", timeout=0.2)


def test_the_tree_model_drives_a_session(on_page):
    session = on_page("<button aria-label=Settings onclick=toast('Opened',300)>⚙</button>", model="tree")
    session.click("Settings")
    session.expect("Opened")
    assert [type(action) for action in session.sent] == [Click]


def test_a_whole_label_further_down_beats_a_part_in_view(on_page):
    session = on_page("""<p onclick="done('hint')">Submit your claim below</p>
        <button style="margin-top:1000px" onclick="done('button')">Submit</button>""")
    session.click("Submit")
    assert clicked(session, "button")
    session.click("your claim")
    assert clicked(session, "hint")


def test_a_disabled_target_is_given_time(on_page):
    session = on_page("""<button onclick="setTimeout(() => n.disabled = false, 1500)">Agree</button>
        <button id=n disabled onclick="done('next')">Next</button>""")
    session.click("Agree")
    session.click("Next")
    assert clicked(session, "next")


def test_a_live_counter_is_not_taken_for_a_page_that_scrolls(on_page):
    session = on_page("<h1 id=n></h1><script>setInterval(() => n.textContent = Date.now(), 350)</script>")
    with pytest.raises(TargetAbsent):
        session.click("Nonesuch", timeout=2)
    assert len(session.sent) < 20


def test_a_longer_label_on_another_button_is_held_off(on_page):
    session = on_page("""<button onclick="done('account')">Delete account</button>
        <p><button id=d hidden onclick="done('row')">Delete</button>
        <script>setTimeout(() => d.hidden = false, 3500)</script>""")
    session.click("Delete", timeout=30)
    assert clicked(session, "row")


def test_an_ordinal_is_not_counted_afresh_after_scrolling(on_page):
    session = on_page("<div style='height:500px'>Bills</div>" + rows(*(f"Bill {n}" for n in range(1, 30))))
    with pytest.raises(TargetAbsent, match="only what is in view"):
        session.click("tenth Pay", timeout=1)
    assert session.sent == []


def test_a_point_or_an_answer_can_be_clicked(on_page):
    session = on_page("<button>Go</button><script>onclick = e => done(e.target.tagName + e.x)</script>")
    session.click((300, 500))
    assert clicked(session, "HTML300")
    session.click(session.find("Go"))
    assert eventually(lambda: session.tree().title.startswith("BUTTON"))
    with pytest.raises(TargetAbsent):
        session.click(session.find("Stop"))
    for bad in (lambda: session.click((9000, 1)), lambda: session.expect(4417), lambda: session.scroll(300)):
        with pytest.raises(InputError):
            bad()


def test_a_still_loading_text_is_waited_for_like_a_spinner(on_page):
    session = on_page("""<button onclick="s.innerText = 'Loading…'; stage = 'stale';
            setTimeout(() => { s.innerText = ''; stage = 'fresh' }, 1500)">Refresh</button>
        <button onclick="done(stage)">Export</button>
        <button onclick="s.innerText = 'Saving...'">Hang</button>
        <p id=s><p>Processing<p>Save as…""")
    session.click("Refresh")
    session.click("Export")
    assert clicked(session, "fresh")
    session.click("Hang", timeout=1000)  # the other two lines are no such text
    assert session.wait(timeout=0.5) == "busy"
    session.click("Export", timeout=1)
    session.click("Export", timeout=1000)  # would outlast the test if it were waited for again


def test_scrolling_a_desktop_leaves_no_tooltip_over_the_target(on_page):
    session = on_page("""<style>#tall:hover + #tip { display: block !important }</style>
        <div style="position: fixed; inset: 0 0 auto; height: 30px; background: #ccc">Title bar</div>
        <div id=tall style="height: 1000px; padding-top: 900px; box-sizing: border-box">
        <button onclick="done('found')">Appendix</button></div>
        <div id=tip style="display: none; position: fixed; inset: 30px 0 0; background: #ffd;
          pointer-events: none"></div>""")
    session._stage.screen.platform = "desktop"
    session.click("Appendix")
    assert clicked(session, "found")
