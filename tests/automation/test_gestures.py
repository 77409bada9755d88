import pytest

from screenlore import ScreenError, TargetAbsent
from tests.support.browser import document, title_becomes


def value_of(session, name):
    return next(node.value for node in session.tree().walk() if node.name == name and node.role != "text")


def test_typing_adds_to_a_field_or_replaces_it(on_page):
    session = on_page("""<p><label>City <input value="Frankfurt am Main, Hessen"></label>
        <p><label>Street<br><input></label>""")
    session.type("!", into="City")
    session.type("Straße 你好", into="Street")
    session.type(" 7")
    assert (value_of(session, "City"), value_of(session, "Street")) == (
        "Frankfurt am Main, Hessen!",
        "Straße 你好 7",
    )
    session.type("Oslo", into="City", clear=True)
    session.press("Backspace", times=2)
    assert value_of(session, "City") == "Os"


def test_selecting_from_a_long_native_list(on_page):
    options = "".join(f"<option>Region {n}" for n in range(1, 60))
    session = on_page(f"<p>Region 2<p><label>Area <select>{options}</select></label>")
    for option in ("Region 2", "Region 2", "Region 55"):
        session.select(option, into="Area")
        session.wait()
        assert value_of(session, "Area") == option
    with pytest.raises(TargetAbsent, match="in the list"):
        session.select("Atlantis", into="Area", timeout=0)


def test_the_other_pointer_steps(on_page):
    session = on_page("""<p><span ondblclick="done('double')">Folder</span>
        <p><span oncontextmenu="done('menu'); return false">Picture</span>
        <p><span onmouseenter="done('hover')">Profile</span>
        <p><span draggable=true>Card</span><p><span ondragover="return false"
        ondrop="done('drop')">Archive</span>""")
    session.double_click("Folder")
    assert title_becomes(session, "double")
    session.right_click("Picture")
    assert title_becomes(session, "menu")
    session.hover("Profile")
    assert title_becomes(session, "hover")
    session.drag("Card", to="Archive")
    assert title_becomes(session, "drop")


def test_scrolling_by_hand(on_page):
    session = on_page("<body onscroll=done(scrollY)><p>Top<p style='margin:1500px 0'>Appendix")
    session.scroll("down", pixels=200)
    assert title_becomes(session, "200")
    session.scroll_to("Appendix")
    assert session.find("Appendix")


def test_going_to_a_file_uploading_and_confirming(on_page, tmp_path):
    (tmp_path / "a.txt").write_text("a")
    (tmp_path / "form.html").write_text(
        document("""<input type=file hidden id=f
            onchange="if (confirm('Send ' + files[0].name + '?')) document.title = 'sent'">
            <button onclick="f.click()">Attach</button>""")
    )
    session = on_page("")
    session.go_to(tmp_path / "form.html")
    session.upload(tmp_path / "a.txt", into="Attach")
    session.expect("Send a.txt?")
    session.click("OK")
    assert title_becomes(session, "sent")


def test_events_end_and_a_closed_session_says_so(on_page):
    session = on_page("<script>onkeydown = () => setTimeout(toast, 700, 'Ping 12', 300)</script><p>Quiet")
    session.press("a")
    flash = next(event for event in session.events(timeout=20) if event.kind == "transient")
    assert flash.text == "Ping 12"
    session.close()
    with pytest.raises(ScreenError, match="closed"):
        session.click("Quiet")


def test_typing_into_several_lines_and_into_a_date(on_page):
    session = on_page("""<p>Notes <textarea rows=5 id=n>a1\na2\na3\na4\na5</textarea>
        <p>Due <input type=date id=d><script>oninput = () => done([n.value.slice(-3), d.value])</script>""")
    session.type("!", into="Notes")
    session.type("02022024", into="Due")
    assert title_becomes(session, "a5!,2024-02-02")


def test_an_option_is_never_chosen_for_part_of_its_name(on_page):
    session = on_page("<label>City <select><option>Oslo<option>New York</select></label>")
    with pytest.raises(TargetAbsent, match="York"):
        session.select("York", into="City", timeout=1)


def test_going_back_from_a_new_tab_closes_it(on_page):
    session = on_page("<button onclick=\"window.open().document.write('<p>Help text')\">Open help</button>")
    session.click("Open help")
    session.expect("Help text")
    session.go_back()
    session.expect("Open help")
    assert "Help text" not in session.read()


def test_a_button_beside_a_list_is_beside_its_chosen_option_alone(on_page):
    session = on_page("""<select size=9 style="vertical-align:middle"><option selected>Editors<option>Guests
        <option>Owners<option>Support<option>Testers</select> <button>Remove</button>""")
    assert session.find("Remove right of Editors")
    assert not session.find("Remove right of Guests")
