"""Steps that speak of a dialog, on a page whose dialog has a role and on one whose dialog has none."""

import pytest

from screenlore import ExpectationUnmet, TargetAbsent
from screenlore.core.geometry import Box
from screenlore.vision.widgets.layers import Dialog, Layers
from tests.support.browser import title_becomes

PAGE = """<h2>Deliveries</h2><p>Three parcels wait at the depot.
    <p><button onclick="m.hidden=false">Dispatch</button> <button onclick="done('page')">Cancel</button>
    <div id=m hidden style="position:fixed;inset:0;background:#1239">
    <div {} style="background:#fff;width:380px;margin:260px auto;padding:24px">
    <h3>Send now</h3><p>The van leaves at noon.
    <p><button onclick="m.hidden=true;done('dialog')">Cancel</button> <button>Confirm</button></div></div>"""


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
