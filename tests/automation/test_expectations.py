import time

import pytest

from screenlore import ExpectationUnmet, TargetAbsent, TargetAmbiguous, UnreadableReply
from screenlore.core.answers import TextAnswer
from screenlore.testing import ScriptedModel
from tests.support.browser import document, serving

PAY = """<button onclick="toast('Payment 4417 failed', 200)">Pay</button> <button>Nothing</button>"""


def assert_not_seen(session, text):
    """A loaded machine may lose frames, which is the one fair reason to refuse."""
    try:
        session.expect_absent(text)
    except ExpectationUnmet as error:
        if "frames were lost" not in str(error):
            raise


@pytest.mark.alone
def test_a_flash_is_read_after_it_has_gone_and_only_once(on_page):
    session = on_page(PAY)
    session.click("Pay")
    time.sleep(1)
    assert session.expect("Payment 4417 failed").box.y1 > 600
    with pytest.raises(ExpectationUnmet):
        session.expect("Payment 4417 failed", timeout=0.3)
    session.click("Pay")
    session.expect("Payment 4417 failed")


@pytest.mark.alone
def test_digits_are_exact_and_the_failure_says_what_flashed(on_page):
    session = on_page(PAY)
    session.click("Pay")
    for wrong in ("Payment 4418 failed", "Payment 441"):
        with pytest.raises(ExpectationUnmet, match=r'Seen instead: "Payment 4417 failed" \(flashed\)'):
            session.expect(wrong, timeout=1.5)


def test_a_flash_from_before_the_last_action_does_not_count(on_page):
    session = on_page(PAY)
    session.click("Pay")
    session.click("Nothing")
    assert_not_seen(session, "Payment 4417 failed")
    with pytest.raises(ExpectationUnmet):
        session.expect("Payment 4417 failed", timeout=0.3)


@pytest.mark.alone
def test_text_that_was_replaced_has_flashed_too(on_page):
    session = on_page("""<button onclick="s.textContent = 'Uploading 3 files';
        setTimeout(() => s.textContent = 'All done', 300)">Send</button><p id=s>Idle""")
    session.click("Send")
    session.expect("All done")
    session.expect("Uploading 3 files")


@pytest.mark.alone
def test_absence_fails_on_what_shows_or_flashed(on_page):
    session = on_page(PAY)
    with pytest.raises(ExpectationUnmet, match="shows"):
        session.expect_absent("Nothing")
    session.click("Pay")
    with pytest.raises(ExpectationUnmet, match="flashed"):
        session.expect_absent("4417 failed")


def test_what_fades_away_has_not_flashed(on_page):
    session = on_page("""<button onclick="n.style.opacity = 0">Dismiss</button>
        <p id=n style="transition:opacity .6s">Cookie notice""")
    session.click("Dismiss")
    assert_not_seen(session, "Cookie notice")


@pytest.mark.parametrize(("milliseconds", "options"), [(600, {}), (2500, {"hold": 4, "timeout": 1})])
def test_absence_is_held_for_a_while_after_the_action(on_page, milliseconds, options):
    session = on_page(f"""<p id=r>Idle</p>
        <button onclick="setTimeout(() => r.append(' rejected'), {milliseconds})">Upload</button>""")
    session.click("Upload")
    with pytest.raises(ExpectationUnmet, match="shows"):
        session.expect_absent("rejected", **options)


def test_absence_is_granted_beside_a_ticker(on_page):
    session = on_page("""<p id=r>Job</p><script>let n = 0;
        setInterval(() => { r.textContent = `Job: step ${++n}` }, 1000)</script>""")
    session.press("x")
    assert_not_seen(session, "failed")


def test_absence_waits_for_the_request_that_the_action_began(on_page, tmp_path):
    (tmp_path / "index.html").write_text(
        document(
            """<button onclick="fetch('slow').then(() => r.append(' refused'))">Send</button><p id=r>Order"""
        )
    )
    with serving(tmp_path, delay=6) as port:
        session = on_page("")
        session.go_to(f"127.0.0.1:{port}")
        session.click("Send")
        with pytest.raises(ExpectationUnmet, match=r"Cannot tell.*GET /slow was still open|shows"):
            session.expect_absent("refused", timeout=0, hold=0.5)
        with pytest.raises(ExpectationUnmet, match="shows"):
            session.expect_absent("refused")


def test_absence_is_not_granted_on_a_frozen_page(on_page):
    session = on_page("""<p id=r>Report</p><button onclick="setTimeout(() => {
        for (const end = Date.now() + 6000; Date.now() < end;); r.append(' failed') }, 300)">Build""")
    session.click("Build")
    with pytest.raises(ExpectationUnmet, match=r"did not respond|shows"):
        session.expect_absent("failed", timeout=0)
    with pytest.raises(ExpectationUnmet, match="shows"):
        session.expect_absent("failed")


def test_text_that_cannot_be_read_is_neither_absent_nor_gone(on_page, model, monkeypatch):
    monkeypatch.setenv("PATH", "")  # so that no Tesseract is found
    session = on_page("<h2>Checkout</h2><p>Ошибка оплаты", model=model, timeout=0.2)
    with pytest.raises(ExpectationUnmet, match=r"shows|Cannot tell"):
        session.expect_absent("Ошибка оплаты", hold=0)
    with pytest.raises(ExpectationUnmet, match=r"still there|Cannot tell"):
        session.wait_until_gone("Ошибка оплаты")


@pytest.mark.parametrize(("body", "state"), [("", "blank"), ("<p>Orders<div class=spinner></div>", "busy")])
def test_absence_is_not_granted_on_an_unready_screen(on_page, body, state):
    with pytest.raises(ExpectationUnmet, match=f"still {state}"):
        on_page(body).expect_absent("Error", timeout=1)


def test_waiting_until_gone(on_page):
    session = on_page(
        """<button onclick="toast('Saving draft', 1200); setTimeout(done, 1100, 'saved')">Save</button>"""
    )
    session.click("Save")
    session.expect("Saving draft")
    session.wait_until_gone("Saving draft")
    assert session.tree().title == "saved"
    with pytest.raises(ExpectationUnmet, match="still there"):
        session.wait_until_gone("Save", timeout=0.2)


def test_reading_values(on_page):
    session = on_page("""<p>Order number: A-2291<p>Your code is 48213, keep it.
        <table cellpadding=10><tr><td>Total before tax<td>$10.00<tr><td>Total<td>$12.50
        <tr><td>Fee<td>$1.00<tr><td>Fee<td>$2.00</table>
        <table width=700><tr><td>Visitors<td>Sales<tr><td>1,204<td>87</table>""")
    assert session.read("Order number") == "A-2291"
    assert session.read("Total") == "$12.50"
    assert session.read("Total", pattern=r"\$([\d.]+)") == "12.50"
    assert session.read("Visitors") == "1,204"
    assert session.read(pattern=r"code is (\d+)") == "48213"
    with pytest.raises(TargetAmbiguous, match=r"\$1.00.*\$2.00"):
        session.read("Fee")
    with pytest.raises(TargetAbsent, match="label"):
        session.read("Discount", timeout=0.2)


def test_a_value_that_is_read_with_doubt_is_refused(on_page):
    page = "<p>Total: 1840<p>Name: Mar<span style='position:relative'>ga<b style='position:absolute;"
    page += "inset:3px 0;background:#000'></b></span>ret"
    session = on_page(page, model="builtin")
    assert session.read("Total") == "1840"
    with pytest.raises(ExpectationUnmet, match="is in doubt"):
        session.read("Name", timeout=0.2)


def test_a_number_whose_remains_read_as_letters_is_refused(on_page):
    cut = "<div style='overflow:hidden;font:20px/1 sans-serif'><div style='margin-top:-8px'>-0</div></div>"
    with pytest.raises(ExpectationUnmet, match="is in doubt"):
        on_page(cut, model="builtin").read(timeout=0.2)


def test_a_check_passes_only_on_yes(on_page):
    replies = ["Yes, it is.", "**No.** It is plain.", "Nobody can tell."]
    session = on_page("<p>Row", model=ScriptedModel([TextAnswer(reply) for reply in replies]))
    session.check("Is the row highlighted?")
    with pytest.raises(ExpectationUnmet, match="It is plain"):
        session.check("Is the row highlighted?")
    with pytest.raises(UnreadableReply):
        session.check("Is the row highlighted?")


@pytest.mark.parametrize("model", ["builtin", "tree"])
def test_the_state_of_a_control(on_page, model):
    session = on_page("<p><label><input type=checkbox> Remember me</label>", model=model)
    session.expect_state("Remember me", "unchecked")
    with pytest.raises(ExpectationUnmet, match="was not checked"):
        session.expect_state("Remember me", "checked", timeout=0.3)
    session.click("Remember me")
    session.expect_state("Remember me", "checked")


@pytest.mark.parametrize("target", ["_self", "_blank"])
def test_the_old_page_is_not_judged_while_the_next_is_on_its_way(on_page, tmp_path, target):
    (tmp_path / "index.html").write_text(document(f"<a href=slow.html target={target}>Continue</a>"))
    (tmp_path / "slow.html").write_text(document("<p>Server error<script>onkeydown = () => close()</script>"))
    with serving(tmp_path, delay=1.5) as port:
        session = on_page("")
        session.go_to(f"127.0.0.1:{port}")
        session.click("Continue")
        with pytest.raises(ExpectationUnmet, match="shows"):
            session.expect_absent("Server error")
        session.press("x")


def test_nothing_is_absent_for_being_worded_as_a_target_or_for_a_misspelt_region(on_page):
    session = on_page(
        "<p>INV-1014 <button>Delete</button><div class=spinner style='margin:500px 900px'></div>"
    )
    for wording in ("the Delete button", "Delete right of INV-1014"):
        with pytest.raises(ExpectationUnmet, match="shows"):
            session.expect_absent(wording, within="top left")
    with pytest.raises(ExpectationUnmet, match="still there"):
        session.wait_until_gone("Delete", within="Nonesuch", timeout=0.2)


def test_a_state_is_that_of_the_control_named(on_page):
    session = on_page(
        "<p><label><input type=checkbox> One</label><p><label><input type=checkbox checked> Two"
    )
    with pytest.raises(ExpectationUnmet):
        session.expect_state("first checkbox", "checked", timeout=0.2)
    session.expect_state("second checkbox", "checked")


def test_a_label_is_given_time_to_get_its_value(on_page):
    session = on_page("""<p id=c>Coupon:<p>Shipping address
        <script>setTimeout(() => c.append(" SPRING"), 2000)</script>""")
    assert session.read("Coupon") == "SPRING"
