import pytest

from screenlore.automation.safety.guard import Guard
from screenlore.automation.safety.policy import NeedsUser, Policy, Refused
from screenlore.automation.safety.risks import risk_of_keys, risk_of_press
from screenlore.automation.safety.views import View
from screenlore.automation.safety.wording import is_risky
from screenlore.core.actions import (
    Click,
    Hover,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseUp,
    Press,
    Scroll,
    Shell,
    Type,
    Upload,
)
from screenlore.core.geometry import Point
from screenlore.core.tree import Tree
from tests.support.agents import at, canvas

FORM = """<form onsubmit="done('sent'); return false"><p><label>Note <input></label></p>
  <p><button>Send payment</button></p></form>
  <form onsubmit="done('searched'); return false">
  <p><label>Town <input></label> <button>Look up</button></form>"""


@pytest.mark.parametrize(
    ("label", "weighty"),
    [
        *((label, True) for label in ("Pay $12", "Place your order", "deleteRow", "Löschen", "删除", "삭제")),
        *((label, True) for label in ("Cancel subscription", "Отправить", "De\u200blete", "Order now")),
        *((label, False) for label in ("Payments", "Deleted items", "Sender", "Sign in", "Cancel", "Save")),
        *((label, False) for label in ("Order history", "Post code", "Address book", "Sort order")),
    ],
)
def test_weighty_labels(label, weighty):
    assert is_risky(label) == weighty


@pytest.mark.alone
def test_a_weighty_control_is_asked_about_whatever_its_tree_or_its_paint_claims(on_page):
    session = on_page(
        """<p><button onclick="done('paid')">Pay now</button>
        <button onclick="toast('Saved 7', 150)">Keep</button>
        <p><button aria-label="Delete row"></button> <button aria-label="Next">Erase all</button>
        <div role=dialog style="border: 1px solid; padding: 20px; width: 400px">
          <p>Three files will be deleted.</p><button>OK</button> <button>Cancel</button></div>"""
    )
    asked = []
    with Guard(session._context, Policy(ask=lambda question: asked.append(question))) as guard:
        for name in ("Pay now", "Delete row", "Next", "OK"):
            with pytest.raises(NeedsUser, match="said no"):
                guard.perform(Click(at(session, name)))
        assert not session.sent
        guard.perform(Click(at(session, "Cancel")))
        assert "Saved 7" in str(guard.perform(Click(at(session, "Keep"))))
    assert asked == [
        'Click "Pay now"?',
        'Click "Delete row"?',
        'Click "Erase all"?',
        'Click "OK" under "Three files will be deleted."?',
    ]
    with Guard(session._context, Policy(dry_run=True)) as guard:
        assert 'would ask first: Click "Pay now"' in str(guard.perform(Click(at(session, "Pay now"))))
    assert session.tree().title != "paid"
    with Guard(session._context, Policy(ask=lambda _: True)) as guard:
        guard.perform(Click(at(session, "Pay now")))
    assert session.tree().title == "paid"


def dialog(text, *choices):
    buttons = " ".join(f"<button>{choice}</button>" for choice in choices)
    return f"""<h2>Files</h2><p>Three of them<p><a href=#>Remove</a><dialog id=d style="width: 460px">{text}
      <p>{buttons}</dialog><script>d.showModal()</script>"""


@pytest.mark.parametrize(
    ("body", "asks", "passes"),
    [
        (dialog("<p>Retire the old cluster?", "Go on", "Cancel"), ["Go on"], ["Cancel"]),
        (dialog("<p>Haluatko jatkaa?", "Jatka", "Peru"), ["Jatka"], []),
        (dialog("<p>Cancel this visit?", "Cancel", "Keep it"), ["Cancel"], ["Keep it"]),
        (dialog("<p>Save your changes?", "Yes", "No", "Cancel"), ["No"], ["Yes", "Cancel"]),
        (dialog("<p>Send a crash report?", "Fine", "Don't send"), ["Fine"], ["Don't send"]),
        (dialog("<p>Reload? Your draft will be gone.", "OK", "Cancel"), ["OK"], []),
        (dialog("<h3>Rename</h3><label>Name <input></label>", "Apply", "Cancel"), [], ["Apply"]),
        (dialog("<p>Could not delete the file.", "OK"), [], ["OK"]),
        ("<h1>Disk tool</h1><p>Starting erases the second disk.<p><button>Start</button>", ["Start"], []),
        ("<h1>Review</h1><p>To Ann Lee: $1,200.00<p><button>Finish</button>", ["Finish"], []),
        (
            """<h1>Are you sure?</h1><p>Do you want to delete the user ada?<h2>Objects</h2><p>User: ada
            <form><input type=submit value="I mean it"> <a href=#>No, take me back</a></form>""",
            ["I mean it"],
            ["No, take me back"],
        ),
        (
            """<h2>Delete account</h2><p>All of it goes.<p><button>Start</button>
            <h2>Theme</h2><p>Colours and fonts.<p><button>Choose</button>""",
            ["Start"],
            ["Choose"],
        ),
    ],
)
def test_a_button_is_judged_by_what_it_answers_with_a_tree_or_without(on_page, body, asks, passes):
    session = on_page(body)
    with Guard(session._context, Policy()) as guard:
        observed = guard.observe()
    points = {node.name: node.box.center for node in observed.tree_nodes if node.role in ("button", "link")}
    for view in (observed, View(observed.frame, Tree(()))):
        assert [label for label in (*asks, *passes) if risk_of_press(view, points[label])] == asks
    assert risk_of_keys(View(observed.frame, Tree(())), ["Enter"], None) or not asks


def test_a_button_is_judged_by_the_option_that_is_chosen(on_page):
    options = """<label><input type=radio name=a checked> Export</label>
      <label><input type=radio name=a> Delete</label>"""
    session = on_page(f"<h1>Users</h1><p>{options} <button>Run</button>")
    with Guard(session._context, Policy()) as guard:
        guard.perform(Click(at(session, "Run")))
        guard.perform(Click(at(session, "Delete", "radio")))
        with pytest.raises(NeedsUser, match='"Run" under "Delete"'):
            guard.perform(Click(at(session, "Run")))


def test_a_question_counts_after_it_has_been_scrolled_out_of_view(on_page):
    session = on_page(
        "<h1>Delete these records?</h1><p style='height: 2000px'>Ann<p><button>That's right</button>"
    )
    with Guard(session._context, Policy()) as guard:
        guard.perform(Scroll(0, 3000))
        with pytest.raises(NeedsUser, match="Delete these records"):
            guard.perform(Click(at(session, "That's right")))


def test_enter_in_a_field_is_judged_by_what_its_dialog_says(on_page):
    session = on_page(dialog("<p>Type its name to destroy the volume.<p><input autofocus>", "Next", "Close"))
    with Guard(session._context, Policy()) as guard, pytest.raises(NeedsUser, match="destroy the volume"):
        guard.perform(Type("data\n"))


def test_keys_that_would_submit_are_judged_by_the_form_that_has_the_focus(on_page):
    session = on_page(FORM)
    with Guard(session._context, Policy()) as guard:
        guard.perform(Click(at(session, "Note", "textbox")))
        for action in (Type("thanks\n"), Press(("Enter",)), KeyDown(("Enter",)), Type("\t "), Type("a b")):
            with pytest.raises(NeedsUser, match=r'(?s)may set off "Send payment".*--yes'):
                guard.perform(action)
        assert session.tree().title != "sent"
        guard.perform(Click(at(session, "Town", "textbox")))
        guard.perform(Type("Bad Ems\n"))
    assert session.tree().title == "searched"


def test_pixels_alone_tell_what_is_under_the_pointer_and_what_enter_may_do(on_page):
    bin_icon = """<svg width=24 height=24 style="position: fixed; left: 700px; top: 500px" fill=none
      stroke=#222 stroke-width=2><path d="M3 6h18M9 6V3h6v3M5 6l1 15h12l1-15M10 10v7M14 10v7"/></svg>"""
    session = on_page(canvas({"Delete account": (100, 100), "Details": (400, 100)}) + bin_icon)
    with Guard(session._context, Policy()) as guard:
        with pytest.raises(NeedsUser, match="the trash icon"):
            guard.perform(Click(Point(712, 512)))
        for action in (Click(Point(108, 106)), MouseDown(Point(180, 120)), Type("\n")):
            with pytest.raises(NeedsUser, match="Delete account"):
                guard.perform(action)
        assert not session.sent
        guard.perform(Click(Point(480, 120)))
    assert session.tree().title == "Details"


@pytest.mark.parametrize(
    "body", ["<label><input type=checkbox> I'm not a robot</label>", "<p>Enter the 6-digit code<p><input>"]
)
def test_a_challenge_is_for_the_person_even_with_yes(on_page, body):
    session = on_page(body)
    with (
        Guard(session._context, Policy(yes=True)) as guard,
        pytest.raises(NeedsUser, match="for you to answer"),
    ):
        guard.perform(Click(Point(34, 34)))
    assert not session.sent


def test_only_given_placeholders_are_filled_and_files_and_shells_are_refused(on_page, monkeypatch):
    monkeypatch.setenv("OTHER", "not for typing")
    session = on_page("<input autofocus size=60 oninput='done(this.value)'>")
    with Guard(session._context, Policy(yes=True, secrets={"key": "Kx7-horse9"})) as guard:
        assert "horse" not in str(guard.perform(Type("${key} ${OTHER}")))
        for action in (Shell("ls"), Upload(Point(30, 30), (__file__,)), Click(Point(5000, 5))):
            with pytest.raises(Refused):
                guard.perform(action)
    assert session.tree().title == "Kx7-horse9 ${OTHER}"


def test_a_password_needs_consent_to_go_anywhere_but_a_password_field(on_page):
    session = on_page("<label>Comment <input autofocus></label> <label>Zugang <input type=password></label>")
    with Guard(session._context, Policy(secrets={"PASSWORD": "Kx7-horse9"})) as guard:
        with pytest.raises(NeedsUser, match="outside a password field"):
            guard.perform(Type("It is ${PASSWORD}"))
        assert not session.sent
        guard.perform(Type("\t${PASSWORD}"))
    assert session.sent[-1] == Type("Kx7-horse9")


def test_an_interrupt_releases_what_the_model_held(on_page):
    session = on_page("<p>Hold on")

    def hold_and_get_interrupted():
        with Guard(session._context, Policy()) as guard:
            guard.perform(KeyDown(("Shift",)))
            guard.perform(MouseDown(Point(600, 600)))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hold_and_get_interrupted()
    assert set(session.sent[2:]) == {KeyUp(("Shift",)), MouseUp(Point(600, 600))}


def test_roundabout_ways_to_a_weighty_control(on_page):
    session = on_page(
        """<form onsubmit="done('paid'); return false"><label>Find payee <input></label>
        <button>Send money</button></form>
        <p><button>Card</button>
        <button onmouseup="done('dropped')" onclick="done('erased')">Erase</button>"""
    )
    with Guard(session._context, Policy(secrets={"key": "kx7qz"})) as guard:
        guard.perform(Click(at(session, "Find payee", "textbox")))
        with pytest.raises(NeedsUser, match="Send money"):
            guard.perform(Press(("Enter",)))
        guard.perform(Click(at(session, "Card")))
        with pytest.raises(NeedsUser, match="Erase"):
            guard.perform(Press(("Tab", "Enter")))
        guard.perform(KeyDown(("Alt",)))
        with pytest.raises(NeedsUser, match=r"Press Alt\+a key, which"):
            guard.perform(Type("${key}"))
        guard.perform(MouseDown(at(session, "Card")))
        guard.perform(Hover(at(session, "Erase")))
        with pytest.raises(NeedsUser, match="Erase"):
            guard.perform(MouseUp())
    assert session.tree().title not in ("paid", "erased", "dropped")


@pytest.mark.parametrize(("is_mac", "held"), [(True, "Meta"), (False, "Control")])
def test_a_models_ctrl_is_cmd_in_a_mac_browser(on_page, is_mac, held):
    session = on_page("Page")
    session._context.screen.is_mac = is_mac
    with Guard(session._context, Policy()) as guard:
        guard.perform(Press(("Control", "k")))
    assert [each.keys for each in session.sent if hasattr(each, "keys")] == [(held, "k")]
