"""A step that says "ok" did what it says."""

import json

import pytest

from screenlore import ExpectationUnmet, InputError, TargetAbsent, TargetNotActionable
from screenlore.core.actions import Type
from tests.support.browser import eventually, title_becomes


def test_text_that_a_field_drops_fails_before_enter_sends_it(on_page, model):
    session = on_page(
        """<form onsubmit="done('sent'); return false"><p><label>Postcode <input maxlength=4></label></form>
        <p><label>Pieces <input oninput="value = value.replace(/\\D/g, '')"></label>""",
        model=model,
    )
    with pytest.raises(ExpectationUnmet, match='holds "4711"'):
        session.type("47115\n", into="Postcode", timeout=0)
    with pytest.raises(ExpectationUnmet, match="did not take"):
        session.type("many", into="Pieces", timeout=0)
    assert session.tree().title == ""


def test_a_label_names_its_own_control_and_a_password_is_counted(on_page):
    session = on_page("""<p><label for=c>Newsletter</label> <input id=c type=checkbox> <input>
        <p><label>Door key <input type=password maxlength=4></label>""")
    with pytest.raises(TargetAbsent):
        session.type("x", into="Newsletter", timeout=0)
    with pytest.raises(ExpectationUnmet, match="did not take"):
        session.type("123456", into="Door key", timeout=0)


def test_no_key_is_sent_to_a_field_that_cannot_take_it(on_page):
    session = on_page("""<p><label>Total <input readonly value=9></label>
        <p><label>Note <input onfocus="blur()"></label>""")
    for label, reason in (("Total", "read-only"), ("Note", "focus")):
        with pytest.raises(TargetNotActionable, match=reason):
            session.type("5", into=label, timeout=0)
    assert not any(isinstance(action, Type) for action in session.sent)
    with pytest.raises(ExpectationUnmet, match="no field has the focus"):
        session.type("5", timeout=0)


def test_a_mask_is_filled_from_its_first_slot(on_page, model):
    session = on_page(
        """<label>Card expiry <input id=e value="__/__"></label><script>
        e.onclick = () => e.setSelectionRange(0, 0);
        e.onkeydown = event => { if (!/^\\d$/.test(event.key)) return; event.preventDefault();
          const at = e.value.indexOf("_", e.selectionStart); if (at < 0) return;
          e.setRangeText(event.key, at, at + 1, "end"); done(e.value) }</script>""",
        model=model,
    )
    session.type("0429", into="Card expiry")
    assert title_becomes(session, "04/29")


def test_a_code_goes_into_boxes_that_do_not_pass_the_focus_on(on_page, model):
    box = "<input maxlength=1 style='width:18px;height:26px;margin-right:10px;text-align:center'>"
    session = on_page(
        f"""<p>Door code<div id=o
        oninput="done([...o.children].map(each => each.value).join(''))">{box * 4}</div>""",
        model=model,
    )
    with pytest.raises(ExpectationUnmet, match="has 4 boxes"):
        session.type("73912", into="Door code")
    session.type("7391", into="Door code")
    assert title_becomes(session, "7391")


def test_a_field_is_followed_when_the_focus_moves_it(on_page):
    session = on_page(
        """<p id=hint hidden style="height:90px">Use the name on your passport</p>
        <p><label>Surname <input onfocus="hint.hidden = false" oninput="done(value)"></label>""",
        model="builtin",
    )
    session.type("Okafor", into="Surname", timeout=2)
    assert title_becomes(session, "Okafor")


def test_a_default_that_comes_back_is_typed_over(on_page):
    session = on_page("<label>Copies <input value=12 oninput='value ||= 1; done(value)'></label>")
    session.type("5", into="Copies", clear=True)
    assert title_becomes(session, "5")


def test_a_field_is_cleared_where_ctrl_a_selects_nothing_and_never_only_added_to(on_page, model):
    session = on_page(
        """<p><label>Width <input value=72 oninput=done(value) onkeydown="return !event.ctrlKey"></label>
        <p><label>Depth <input value=65 onkeydown="return /^[0-9]$/.test(event.key)"></label>""",
        model=model,
    )
    session.type("88", into="Width", clear=True)
    assert title_becomes(session, "88")
    with pytest.raises(ExpectationUnmet):
        session.type("34", into="Depth", clear=True, timeout=0)


def test_a_password_is_told_by_its_field_and_not_by_its_label(on_page, model, tmp_path):
    session = on_page(
        "<p><label>Benutzer <input></label><p><label>Kennwort <input type=password></label>",
        model=model,
        out=tmp_path,
    )
    session.type("ada", into="Benutzer")
    session.type("tr0ub4dor", into="Kennwort")
    with pytest.raises(TargetAbsent):
        session.type("c0rrect-horse", into="Kenwort", timeout=0)
    session.close()
    steps = json.loads((tmp_path / "trace.json").read_text())["steps"]
    assert [step["detail"].split(" into")[0] for step in steps] == ['"ada"', '"•••"', '"•••"']


def test_a_choice_that_does_not_hold_fails(on_page, model):
    session = on_page(
        """<label>Carrier <select onchange="if (value == 'Rail') value = 'Road'">
        <option>Road<option>Rail<option>Sea</select></label>""",
        model=model,
    )
    with pytest.raises(ExpectationUnmet, match='shows "Road"'):
        session.select("Rail", into="Carrier", timeout=2)
    session.select("Sea", into="Carrier")
    assert session.read("Carrier") == "Sea"


def test_a_label_that_takes_no_click_still_toggles(on_page, model):
    session = on_page(
        """<p><input type=checkbox onchange="done('wrap ' + checked)"> Gift wrap
        <p><label><input type=checkbox onclick="return false"> Insured</label>""",
        model=model,
    )
    session.click("Gift wrap")
    assert title_becomes(session, "wrap true")
    with pytest.raises(ExpectationUnmet, match="did not change"):
        session.click("Insured", timeout=0)


def test_the_name_of_a_row_opens_it_and_leaves_its_checkbox_alone(on_page, model):
    session = on_page(
        """<p><input type=checkbox> <span onclick="d.textContent = 'Details of the harbour'">Harbour</span>
        <p id=d>""",
        model=model,
    )
    session.click("Harbour")
    session.expect("Details of the harbour")
    session.expect_state("first checkbox", "unchecked", timeout=0)


def test_set_changes_only_what_is_not_so_already(on_page, model):
    session = on_page(
        "<p><label><input type=checkbox onchange=done(checked)> Rush</label><p>Note", model=model
    )
    session.set("Rush", to="unchecked")
    assert session.sent == []
    for _ in range(2):
        session.set("Rush", to="checked")
    assert (len(session.sent), session.tree().title) == (1, "true")
    with pytest.raises(ExpectationUnmet, match="Cannot tell"):
        session.set("Note", to="checked")
    with pytest.raises(InputError):
        session.set("Rush", to="loud")


def test_set_moves_a_slider_to_its_number(on_page):
    session = on_page("<label>Discount <input type=range max=50 step=2.5 oninput=done(value)></label>")
    session.set("Discount", to=12.5)
    assert session.tree().title == "12.5"
    with pytest.raises(ExpectationUnmet, match="stands at 50"):
        session.set("Discount", to=80)


def test_a_drag_holds_the_button_before_it_moves(on_page):
    session = on_page("""<p id=a style="user-select:none">Crate<p id=z style="margin-top:200px">Van<script>
        let since, held; a.onpointerdown = () => since = Date.now();
        onpointermove = () => since && (held ??= Date.now() - since);
        z.onpointerup = () => done(held >= 400 ? "loaded" : "dropped")</script>""")
    session.drag("Crate", to="Van")
    assert eventually(lambda: session.tree().title) == "loaded"


def test_an_empty_value_is_never_its_neighbours(on_page, model):
    session = on_page(
        """<dl><dt><b>Driver</b><dd>Ines<dt><b>Helper</b><dd><dt><b>Depot</b><dd>Leeds</dl>
        <table cellpadding=8><tr><th>Stock<th>Price<tr><td><td>4.50</table>
        <p><label>Remark <input placeholder="None so far"></label>""",
        model=model,
    )
    for label in ("Helper", "Stock"):
        with pytest.raises(TargetAbsent):
            session.read(label, timeout=0)
    assert (session.read("Remark"), session.read("Price")) == ("", "4.50")


def test_a_mask_that_changes_the_value_has_not_taken_it(on_page, model):
    mask = "value = (value.replace(/\\D/g, '') / 100).toFixed(2)"
    session = on_page(f'<label>Amount <input oninput="{mask}"></label>', model=model)
    with pytest.raises(ExpectationUnmet, match=r'holds "0\.25"'):
        session.type("25", into="Amount", timeout=0)
    session.type("25.00", into="Amount", clear=True)


def test_a_drag_that_only_selects_text_and_lights_up_its_ends_fails(on_page, model):
    session = on_page(
        """<style>p:hover { background: #def }</style><p>Fixed crate<p>Loose notes<p id=z>Blue van
        <p draggable=true id=a>Small parcel<script>
        z.ondragover = () => false; z.ondrop = () => z.before(a)</script>""",
        model=model,
    )
    session.drag("Small parcel", to="Blue van")
    with pytest.raises(ExpectationUnmet, match="nothing moved"):
        session.drag("Fixed crate", to="Blue van", timeout=0)


def test_a_click_on_a_button_that_only_its_style_greys_must_change_something(on_page):
    session = on_page("""<h2>Parcel</h2><p><button style="opacity:.4">Dispatch</button>
        <p><button style="opacity:.4" onclick="this.after('Weighed')">Weigh</button>
        <p><a role=button data-disabled>Recall</a>""")
    with pytest.raises(ExpectationUnmet, match="looks greyed"):
        session.click("Dispatch", timeout=0)
    session.click("Weigh")
    session.expect_state("Recall", "disabled", timeout=0)


def test_a_switch_that_states_nothing_is_not_taken_to_be_off(on_page):
    session = on_page("""<p><span role=switch aria-label=Night
        style="display:inline-block;width:44px;height:24px;border-radius:12px;background:#26d"><i style="
        display:block;margin:2px 0 0 22px;width:20px;height:20px;border-radius:10px;background:#fff"></i>
        </span>
        <p><span role=switch>Quiet hours</span>
        <p><label><input type=checkbox checked> Alerts
        <span style="display:inline-block;background:#fcc;padding:2px 6px">New</span></label>""")
    session.expect_state("Night", "checked", timeout=0)
    session.expect_state("Alerts", "checked", timeout=0)
    with pytest.raises(ExpectationUnmet, match="Cannot tell"):
        session.set("Quiet hours", to="unchecked", timeout=0)


def test_what_is_struck_out_or_only_offered_is_neither_expected_nor_read(on_page, model):
    session = on_page(
        """<p>Price: <s>$40.00</s> $30.00<p><del><b>Call the depot</b></del>
        <p>Coupon: <a href=#>Edit</a><p>Owner: <a href=#>Ann Lee</a>
        <p><label>Mail <input placeholder="ann@example.org"></label>""",
        model=model,
    )
    for text in ("$40.00", "Call the depot", "ann@example.org"):
        session.expect(f"~{text}", timeout=0)
        with pytest.raises(ExpectationUnmet):
            session.expect(text, timeout=0)
    with pytest.raises(TargetAbsent, match='only the link "Edit"'):
        session.read("Coupon", timeout=0)
    assert (session.read("Price"), session.read("Owner")) == ("$30.00", "Ann Lee")


def test_each_box_of_a_code_is_checked_though_the_first_held_its_character_already(on_page):
    box = "<input maxlength=1 style='width:22px;margin-right:8px;caret-color:transparent' value={} {}>"
    stuck = "onkeydown='return false'"
    boxes = "".join(box.format(digit, stuck * (digit == "9")) for digit in "4894")
    session = on_page(f"<p>Code</p>{boxes}", model="builtin")
    session.type("4895", into="Code", clear=True)
    with pytest.raises(ExpectationUnmet, match="did not take"):
        session.type("4725", into="Code", clear=True, timeout=0)


def test_a_list_that_was_named_by_its_choice_and_takes_another_option_fails(on_page, model):
    options = "".join(f"<option>{name}" for name in ("Choose a fruit", "Apples", "Bananas", "Cherries"))
    session = on_page(
        f"<select style='width:220px' onchange='selectedIndex = 3'>{options}</select>", model=model
    )
    with pytest.raises(ExpectationUnmet, match='shows "Cherries'):
        session.select("Apples", into="Choose a fruit", timeout=3)
