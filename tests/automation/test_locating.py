import threading
import time

import pytest

from screenlore import Box, ExpectationUnmet, InputError, ScreenError, TargetAbsent, TargetAmbiguous
from screenlore.core.actions import Click, Press, Scroll
from screenlore.models.builtin import BuiltinModel
from screenlore.testing import ScriptedModel
from tests.support.browser import eventually, title_becomes


def rows(*names):
    cells = (f"<tr><td>{name}<td><button onclick=\"done('{name}')\">Pay</button>" for name in names)
    return f"<table cellpadding=12>{''.join(cells)}</table>"


def test_a_step_waits_out_a_blank_page(on_page):
    session = on_page("""<button hidden onclick="done('go')">Continue</button>
        <script>setTimeout(() => document.querySelector("button").hidden = false, 1500)</script>""")
    session.click("Continue")
    assert title_becomes(session, "go")


def test_a_step_waits_for_the_spinner_though_its_target_shows(on_page):
    session = on_page("""<button onclick="s.hidden = false; stage = 'stale';
            setTimeout(() => { s.hidden = true; stage = 'fresh' }, 2000)">Refresh</button>
        <button onclick="done(stage)">Export</button><p><div id=s class=spinner hidden></div>""")
    session.click("Refresh")
    session.click("Export")
    assert title_becomes(session, "fresh")


def test_an_endless_spinner_is_busy_but_stops_no_still_target(on_page):
    session = on_page("""<div class=spinner></div><p><button onclick="done('one')">First</button>
        <button onclick="done('two')">Second</button>""")
    assert session.wait(timeout=1) == "busy"
    session.click("First", timeout=3)
    assert title_becomes(session, "one")
    session.click("Second", timeout=1000)  # would outlast the test if the spinner were waited for again
    assert title_becomes(session, "two")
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
    assert title_becomes(session, "keep")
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
    assert title_becomes(session, "go")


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
    assert title_becomes(session, "INV-1016")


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
        assert title_becomes(session, name)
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
    assert title_becomes(session, "button")
    session.click("~your claim")
    assert title_becomes(session, "hint")


def test_a_disabled_target_is_given_time(on_page):
    session = on_page("""<button onclick="setTimeout(() => n.disabled = false, 1500)">Agree</button>
        <button id=n disabled onclick="done('next')">Next</button>""")
    session.click("Agree")
    session.click("Next")
    assert title_becomes(session, "next")


def test_a_longer_label_on_another_button_is_held_off(on_page):
    session = on_page("""<button onclick="done('account')">Delete account</button>
        <p><button id=d hidden onclick="done('row')">Delete</button>
        <script>setTimeout(() => d.hidden = false, 3500)</script>""")
    session.click("Delete", timeout=30)
    assert title_becomes(session, "row")


def test_an_ordinal_is_not_counted_afresh_after_scrolling(on_page):
    session = on_page("<div style='height:500px'>Bills</div>" + rows(*(f"Bill {n}" for n in range(1, 30))))
    with pytest.raises(TargetAbsent, match="only what is in view"):
        session.click("tenth Pay", timeout=1)
    assert session.sent == []


def test_a_point_or_an_answer_can_be_clicked(on_page):
    session = on_page("<button>Go</button><script>onclick = e => done(e.target.tagName + e.x)</script>")
    session.click((300, 500))
    assert title_becomes(session, "HTML300")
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
    assert title_becomes(session, "fresh")
    session.click("Hang", timeout=1000)  # the other two lines are no such text
    assert session.wait(timeout=0.5) == "busy"
    session.click("Export", timeout=1)
    session.click("Export", timeout=1000)  # would outlast the test if it were waited for again


def test_part_of_a_label_and_a_look_alike_are_refused(on_page, model):
    session = on_page(
        f"""<p style="font:17px 'DejaVu Sans'">{rows("mail1", "maill2")}
        <button style="width:90px" onclick="done('all')">Remove everything</button>""",
        model=model,
    )
    with pytest.raises(TargetAbsent, match='write "~Remove"'):
        session.click("Remove", timeout=0)
    for query in ("Pay right of maill", "Pay right of mail12", "Pay right of mai11"):
        with pytest.raises(TargetAbsent):
            session.click(query, timeout=0)
    assert session.sent == []
    session.click("Remove everything")
    assert title_becomes(session, "all")


def test_a_card_with_no_button_does_not_borrow_its_neighbours(on_page, model):
    card = """<div style="width:220px;height:90px;margin:8px;padding:12px;border:1px solid #888">
        <h4 style="margin:0 0 12px">{}</h4>{}</div>""".format
    button = "<button>Renew</button>"
    session = on_page(
        f"<div style=display:flex>{card('Bronze', 'Current plan')}{card('Silver', button)}</div>"
        + card("Gold", button),
        model=model,
    )
    assert session.find("Renew below Gold")
    for relation in ("in", "below", "for"):
        assert not session.find(f"Renew {relation} Bronze")


def test_text_in_several_styles_is_one_label_and_a_stale_name_is_none(on_page):
    session = on_page("""<p onclick="done('note')"><b>New:</b> parcels over thirty kilograms
        <p><button aria-label=Publish>Unpublish</button>""")
    assert not session.find('"Publish"')
    session.click("New: parcels over thirty kilograms")
    assert title_becomes(session, "note")


def test_a_cut_label_answers_to_its_full_name(on_page, model):
    session = on_page(
        """<div style="width:150px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis"
        onclick="done('cut')">Minutes of the annual meeting</div>""",
        model=model,
    )
    with pytest.raises(TargetAbsent):
        session.click(
            "Minutes of the annual outing" if model == "auto" else "Minutes of an annual", timeout=0
        )
    with pytest.raises(ExpectationUnmet):
        session.expect("meeting", timeout=0)
    session.click("Minutes of the annual meeting")
    assert title_becomes(session, "cut")


def test_an_expectation_is_not_met_by_its_opposite(on_page, model):
    session = on_page("<p>Order 12: <b>not</b> shipped<p>Partly refunded", model=model)
    for text in ("shipped", "Refunded"):
        with pytest.raises(ExpectationUnmet, match="change what it says"):
            session.expect(text, timeout=0)
    session.expect("not shipped")
    session.expect("~Refunded")


MAGNIFIER = """<svg width=20 height=20 viewBox="0 0 24 24" fill=none stroke=#222 stroke-width=2>
    <circle cx=10 cy=10 r=7 /><path d="M15 15l7 7"/></svg>"""


def test_an_icon_is_clicked_where_it_shows_by_its_name_or_its_drawing(on_page):
    session = on_page(f"""<p>Orders <button aria-label="Look up a parcel"
        onclick="done('icon')">{MAGNIFIER}</button>
        <p style="margin-top:2000px">End""")
    session.click("Look up a parcel", timeout=1000)  # would outlast the test if it waited for a label
    assert title_becomes(session, "icon")
    with pytest.raises(TargetAbsent):
        session.click("Look up", timeout=0)
    session.click("magnifier icon", timeout=1000)
    assert [type(action) for action in session.sent] == [Click, Click]


@pytest.mark.parametrize("fault", ["missing", "stale", "misplaced", "slow"])
def test_a_bad_tree_makes_no_step_wrong(on_page, browser_screen, fault):
    stale = on_page(rows("Harbour", "Meadow")).tree()
    session = on_page(rows("Meadow", "Harbour"))
    released = threading.Event()

    def tree():
        if fault == "missing":
            raise ScreenError("There is no accessibility bus.")
        released.wait(600 if fault == "slow" else 0)
        return stale if fault == "stale" else browser_screen.tree().cropped(Box(0, -60, 1280, 800))

    session._context.screen.tree = tree
    try:
        session.click("Pay right of Meadow")
        assert eventually(lambda: browser_screen.tree().title) == "Meadow"
    finally:
        released.set()
