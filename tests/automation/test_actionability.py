import pytest

from screenlore import ExpectationUnmet, TargetAbsent, TargetNotActionable
from screenlore.core.actions import Click
from screenlore.testing import ScriptedModel
from tests.support.browser import eventually, title_becomes

PAGE = """<h2>Deliveries</h2><p>Three parcels wait at the depot.
    <p><button onclick="done('sent')">Dispatch</button>"""
DIALOG = """<div style="position:fixed;inset:0;background:#1239"><div role=dialog aria-label=News style="
    background:#fff;width:380px;margin:260px auto;padding:24px">
    <h3>News</h3><p>The depot has moved.<p>{}</div></div>"""


def clicks(session):
    return [action for action in session.sent if isinstance(action, Click)]


def test_what_a_dialog_covers_is_refused_and_makes_no_tie(on_page, model):
    session = on_page(PAGE + DIALOG.format("<button>Later</button>"), model=model)
    with pytest.raises(TargetNotActionable, match=r"covered by (the dialog 'News'|a backdrop)"):
        session.click("Dispatch", timeout=0.5)
    assert clicks(session) == []
    session = on_page(PAGE + DIALOG.format("<button onclick=done('front')>Dispatch</button>"), model=model)
    session.click("Dispatch")
    assert title_becomes(session, "front")


@pytest.mark.parametrize(("model", "colour"), [("auto", "transparent"), ("builtin", "#0007")])
def test_a_scrim_is_waited_out(on_page, model, colour):
    session = on_page(
        f"""{PAGE}<div id=s onclick="done('scrim')" style="position:fixed;inset:0;background:{colour}"></div>
        <script>onkeydown = () => setTimeout(() => s.remove(), 2000)</script>""",
        model=model,
    )
    session.press("a")
    session.click("Dispatch")
    assert eventually(lambda: session.tree().title) == "sent"


def test_a_target_under_a_bar_is_scrolled_clear(on_page):
    session = on_page("""<button style="margin:740px 0 900px" onclick="done('sent')">Dispatch</button>
        <div onclick="done('bar')"
        style="position:fixed;inset:auto 0 0;height:90px;background:#fffc">Cookies""")
    session.click("Dispatch")
    assert eventually(lambda: session.tree().title) == "sent"


def test_the_tooltip_of_the_last_target_is_cleared_away(on_page):
    session = on_page("""<style>#a:hover + div { display: block !important }</style>
        <button id=a>Weigh</button>
        <div style="display:none;position:absolute;padding:30px;background:#333;color:#fff">In kilograms</div>
        <p><button onclick="done('sent')">Dispatch</button>""")
    session.click("Weigh")
    session.click("Dispatch")
    assert title_becomes(session, "sent")


def test_text_that_a_style_sheet_adds_is_seen_too(on_page):
    session = on_page("<style>p::before { content: 'Not ' }</style><h2>Parcel 7</h2><p>delivered")
    session.expect("Not delivered")
    with pytest.raises(ExpectationUnmet):
        session.expect("delivered", timeout=0)


def test_a_disabled_control_is_refused_unless_forced(on_page, model):
    session = on_page("<h2>Parcel</h2><p><button disabled>Dispatch</button>", model=model)
    with pytest.raises(TargetNotActionable, match="disabled"):
        session.click("Dispatch", timeout=0.5)
    session.hover("Dispatch")
    session.expect_state("Dispatch", "disabled")
    assert clicks(session) == []
    session.click("Dispatch", force=True)
    assert len(clicks(session)) == 1


def test_the_tree_checks_the_point_of_a_model_that_only_points(on_page):
    model = ScriptedModel(lambda request: (60, 40))
    session = on_page("<button disabled style='width:200px;height:60px'>Dispatch</button>", model=model)
    with pytest.raises(TargetNotActionable, match="disabled"):
        session.click("Dispatch", timeout=0)


def test_what_does_not_show_is_neither_clicked_nor_expected(on_page):
    session = on_page("""<p>Parcels<p style="color:#fff">Ghost<p><button style="opacity:0">Clear</button>
        <span style="position:absolute;width:1px;height:1px;overflow:hidden">For readers</span>
        <p style="position:absolute;top:300px">Buried
        <div style="position:absolute;top:290px;width:300px;height:70px;background:#cde"></div>""")
    for text in ("Ghost", "Clear", "For readers", "Buried"):
        assert not session.find(text)
        with pytest.raises((TargetAbsent, TargetNotActionable)):
            session.click(text, timeout=0)
        with pytest.raises(ExpectationUnmet):
            session.expect(text, timeout=0)


def test_a_state_that_cannot_be_told_passes_neither_way(on_page, model):
    session = on_page("<h2>Options</h2><p>Gift wrap", model=model)
    for state in ("checked", "unchecked"):
        with pytest.raises(ExpectationUnmet, match="Cannot tell"):
            session.expect_state("Gift wrap", state, timeout=0)


def test_behind_a_dialog_that_may_be_modal_a_target_must_react_to_the_pointer(on_page):
    session = on_page(f"{PAGE} <button style='background:#ddd;border:0'>Recall</button>", model="builtin")
    session._context.screen.blocker_at = lambda point, even_unsure: "the dialog 'Find'" * even_unsure
    with pytest.raises(TargetNotActionable, match="covered by the dialog 'Find'"):
        session.click("Recall", timeout=0)
    with pytest.raises(TargetNotActionable, match="covered by the dialog 'Find'"):
        session.click("Recall", offset=(2, 2), timeout=0)
    session.expect_state("Recall", "enabled")
    assert clicks(session) == []
    session.click("Dispatch")
    assert title_becomes(session, "sent")


def test_a_label_that_is_enabled_while_the_pointer_is_tried_on_it_is_clicked(on_page):
    session = on_page(
        """<p>Some ordinary text to compare with<p>And one more line of it
        <p><span id=bin style="color:#757575" onclick="this.textContent = 'Emptied'">Recycle Bin</span>
        <script>onmousemove = () => bin.style.color = "black"</script>""",
        model="builtin",
    )
    session.click("Recycle Bin", timeout=10)
    session.expect("Emptied")
