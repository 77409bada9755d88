"""Steps that speak of a dialog, on a page whose dialog has a role and on one whose dialog has none."""

import sys
from contextlib import ExitStack, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

import screenlore
from screenlore import ExpectationUnmet, TargetAbsent, TargetNotActionable
from screenlore.automation.assertions import dialogs
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator import actionability
from screenlore.core.answers import Span
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.vision.widgets.layers import Dialog, Layers
from screenlore.watching.history import History
from screenlore.watching.search import Occurrence
from tests.support.browser import title_becomes
from tests.support.desktop import end
from tests.support.remote import PASSWORD, TigerVnc

PAGE = """<h2>Deliveries</h2><p>Three parcels wait at the depot.
    <p><button onclick="m.hidden=false">Dispatch</button> <button onclick="done('page')">Cancel</button>
    <div id=m hidden style="position:fixed;inset:0;background:#1239">
    <div {} style="background:#fff;width:380px;margin:260px auto;padding:24px">
    <h3>Send now</h3><p>The van leaves at noon.
    <p><button onclick="m.hidden=true;done('dialog')">Cancel</button> <button>Confirm</button></div></div>"""
FLASH = "m.hidden=false;setTimeout(()=>m.hidden=true,400)"
EDITOR = """
from tkinter import Tk, Text, messagebox, ttk
root = Tk()
root.geometry("1000x700+0+0")
bar, text = ttk.Frame(root), Text(root)
ttk.Button(bar, text="Publish", command=lambda: text.insert("end", "Published")).pack(side="left")
ttk.Button(bar, text="Discard", command=lambda: messagebox.askokcancel("Draft", "Discard the draft?")).pack()
text.insert("end", "The parcels left the depot at noon.\\n" * 3)
bar.pack(anchor="w")
text.pack(fill="both", expand=True)
root.mainloop()
"""


@pytest.mark.parametrize(("model", "role"), [("builtin", ""), ("auto", ""), ("auto", "role=dialog")])
def test_a_dialog_comes_and_goes(on_page, model, role):
    session = on_page(PAGE.format(role), model=model)
    session.expect_absent("dialog", hold=0)
    with pytest.raises(TargetAbsent):
        session.click("Cancel in the dialog", timeout=0.5)
    session.click("Dispatch")
    with pytest.raises(ExpectationUnmet, match=r"'Send now' at .* shows"):
        session.expect_absent("dialog", hold=0)
    with pytest.raises(ExpectationUnmet, match="is still there"):
        session.wait_until_gone("the Send now dialog", timeout=0.5)
    session.click("Cancel", within="dialog")
    assert title_becomes(session, "dialog")
    session.wait_until_gone("dialog")


def test_a_panel_that_may_be_a_dialog_is_not_called_absent(on_page, monkeypatch):
    monkeypatch.setattr(Layers, "dialogs", [Dialog(Box(0, 0, 400, 200), 0.5)])
    session = on_page("<h2>Sign in</h2><p>Your parcels are waiting.", model="builtin")
    with pytest.raises(ExpectationUnmet, match=r"Cannot tell .* the panel at \(200, 100\) may be a dialog"):
        session.expect_absent("dialog", hold=0)


@pytest.mark.parametrize(("chance", "is_absent"), [(0.5, True), (0.9, False)])
def test_a_card_that_covers_nothing_on_a_page_is_never_found_as_a_dialog(
    on_page, monkeypatch, chance, is_absent
):
    monkeypatch.setattr(Layers, "dialogs", [Dialog(Box(0, 0, 400, 200), chance)])
    session = on_page(f"<h2 style='width:300px'>Sign in</h2><p>It weighs {chance} kg.")  # scenes are cached
    assert not session.find("dialog")
    with nullcontext() if is_absent else pytest.raises(ExpectationUnmet, match="may be a dialog"):
        session.expect_absent("dialog", hold=0)


def test_the_tree_says_nothing_against_a_dialog_on_a_canvas(on_page, monkeypatch):
    monkeypatch.setattr(Layers, "dialogs", [Dialog(Box(100, 200, 400, 400), 0.5)])
    session = on_page("<h2>Plan</h2><canvas width=900 height=500 style='background:#cde'></canvas>")
    with pytest.raises(ExpectationUnmet, match="may be a dialog"):
        session.expect_absent("dialog", hold=0)


def test_the_word_is_no_dialog(on_page):
    session = on_page("<h2>Help</h2><p>Press Escape to leave any dialog that is open.", model="builtin")
    assert not session.shows("dialog", hold=0)
    assert session.shows("any dialog that is open", hold=0)


def test_a_dialog_that_flashed_is_not_absent(on_page):
    session = on_page(PAGE.format("").replace("m.hidden=false", FLASH))
    session.click("Dispatch")
    with pytest.raises(ExpectationUnmet, match=r"'Send now' at .* flashed"):
        session.expect_absent("dialog")
    session.expect_absent("the Print dialog")


def test_a_dialog_that_never_kept_still_has_flashed(on_page):
    bar = (
        "<style>@keyframes k{to{background:#f00}}</style><p style='height:60px;animation:k .3s infinite'></p>"
    )
    page = PAGE.format("").replace("m.hidden=false", FLASH).replace("<p>The van", f"{bar}<p>The van")
    session = on_page(page)
    session.click("Dispatch")
    with pytest.raises(ExpectationUnmet, match=r"'Send now' at .* flashed"):
        session.expect_absent("dialog")


def test_a_dialog_that_took_the_place_of_another_has_flashed(on_page):
    failing = "m.querySelector('h3').textContent='Upload error';setTimeout(()=>m.hidden=true,400)"
    session = on_page(PAGE.format("").replace("m.hidden=true", failing))
    session.click("Dispatch")
    session.click("Cancel in the dialog")
    with pytest.raises(ExpectationUnmet, match=r"'Upload error' at .* flashed"):
        session.expect_absent("the Upload error dialog")


def test_a_doubtful_dialog_does_not_excuse_the_one_that_took_its_place(monkeypatch):
    pictures = [Picture(np.full((300, 400, 3), tone, np.uint8)) for tone in (0, 100, 200)]
    box, chances = Box(100, 100, 300, 200), {0: [0.5], 100: [0.9], 200: []}

    def layers_of(picture):
        return SimpleNamespace(dialogs=[Dialog(box, each) for each in chances[picture.pixels[0, 0, 0]]])

    def wanted_in(frame):
        return Occurrence(Span("Upload error", box), frame.time) if frame.time == 1 else None

    monkeypatch.setattr(dialogs, "layers_of", layers_of)
    first, second, last = (Frame(time, picture) for time, picture in enumerate(pictures))
    history = History(first)
    history.record(second)
    history.record(last)
    assert dialogs.passing_dialog(history, 0.5, last, None, wanted_in, Deadline(9)).answer == "cannot tell"
    chances[200] = [0.5]  # a card that stays, and that a tree would dismiss
    assert dialogs.passing_dialog(history, 0.5, last, None, wanted_in, Deadline(9)).answer == "cannot tell"
    chances[0] = chances[200] = []
    assert dialogs.passing_dialog(history, 0.5, last, None, wanted_in, Deadline(9)).answer == "yes"
    assert (
        "too many frames" in dialogs.passing_dialog(history, 0.5, last, None, wanted_in, Deadline(0)).reason
    )


def test_a_passing_panel_that_may_be_a_dialog_is_not_called_absent(on_page, monkeypatch):
    monkeypatch.setattr(Dialog, "is_sure", False)
    session = on_page(PAGE.format("").replace("m.hidden=false", FLASH))
    session.click("Dispatch")
    with pytest.raises(
        ExpectationUnmet, match=r"Cannot tell .* did not flash: the panel at .* may be a dialog"
    ):
        session.expect_absent("dialog")


@pytest.mark.parametrize("last_look", ["", "opacity:0", "scale:0.3", "translate:0 -500px"])
def test_a_dialog_that_the_last_action_closed_is_absent(on_page, last_look):
    closing = (
        f"m.firstElementChild.style.cssText+='transition:.3s;{last_look}';setTimeout(()=>m.hidden=true,300)"
    )
    session = on_page(PAGE.format("").replace("m.hidden=true", closing))
    session.click("Dispatch")
    session.click("Cancel in the dialog")
    session.expect_absent("dialog")
    session.expect_absent("the Print dialog")


def test_what_may_be_covered_must_react_to_the_pointer(on_page, monkeypatch):
    monkeypatch.setattr(Layers, "cover_of", lambda *_: None)
    page = "<style>a:hover{color:red}</style><h2>Parcels</h2><p><a href=#>Track it</a><p>Three are waiting"
    session = on_page(page, model="builtin")
    session.hover("Track it")
    with pytest.raises(TargetNotActionable, match="under what may be a translucent layer"):
        session.hover("Three are waiting", timeout=2)


@pytest.mark.parametrize("own", [[], [Dialog(Box(0, 0, 400, 200), 0.5)]])
def test_a_doubtful_dialog_may_block_a_target_and_shelters_none(on_page, monkeypatch, own):
    monkeypatch.setattr(actionability, "hides_modality", lambda screen: True)
    monkeypatch.setattr(Layers, "dialogs", [*own, Dialog(Box(600, 300, 900, 500), 0.9 if own else 0.5)])
    session = on_page("<h2>Parcels</h2><p>Four are on their way", model="builtin")
    with pytest.raises(TargetNotActionable, match="behind a dialog that may be modal"):
        session.hover("Four are on their way", timeout=2)


def test_over_vnc_what_is_behind_a_modal_dialog_is_not_clicked(monkeypatch):
    monkeypatch.setenv("SCREENLORE_VNC_PASSWORD", PASSWORD)
    with TigerVnc((1024, 768)) as server, ExitStack() as stack:
        stack.callback(end, server.start(sys.executable, "-c", EDITOR))
        session = stack.enter_context(screenlore.connect(server.spec))
        session.click("Discard")
        session.expect("Discard the draft?")
        with pytest.raises(TargetNotActionable, match="behind a dialog that may be modal"):
            session.click("Publish", timeout=3)
        session.click("Cancel in the dialog")
        session.click("Publish")
        session.expect("Published")
