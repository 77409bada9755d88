import pytest

from screenlore.core.errors import ScreenError
from screenlore.core.geometry import Size
from screenlore.screens.android.touch import Display
from screenlore.screens.android.tree import parse_dump

DISPLAY = Display(Size(1080, 2400), 1)
DUMP = """<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">
<node class="android.widget.FrameLayout" package="com.example.shop" bounds="[0,0][1080,2400]">
 <node class="android.widget.ImageButton" content-desc="Navigate up" bounds="[0,60][140,200]"/>
 <node class="android.view.View" clickable="true" enabled="false" bounds="[40,300][500,420]">
  <node class="android.widget.TextView" text="Pay &#55357;&#56832; now" bounds="[80,330][460,390]"/></node>
 <node class="android.widget.EditText" text="hunter2" password="true" bounds="[40,500][1040,600]"/>
 <node class="android.widget.EditText" text="Note" hint="Note" bounds="[40,600][1040,700]"/>
 <node class="android.widget.Switch" text="Wi-Fi" checked="true" bounds="[40,700][1040,800]"/>
 <node class="android.widget.Spinner" content-desc="Size" scrollable="true" bounds="[40,800][540,900]">
  <node class="android.widget.TextView" text="Medium" bounds="[40,800][480,900]"/></node>
 <node class="android.widget.ScrollView" scrollable="true" bounds="[0,900][1080,1000]">
  <node class="android.widget.TextView" text="Half" bounds="[0,950][1080,1050]"/>
  <node class="android.widget.TextView" text="Below" bounds="[0,1050][1080,1150]"/></node>
 <node class="android.widget.TextView" text="Next page" bounds="[1080,0][2160,100]"/>
 <node class="android.widget.TextView" text="Unseen" visible-to-user="false" bounds="[0,0][100,100]"/>
</node></hierarchy>"""


def test_a_dump_becomes_what_shows():
    tree = parse_dump(DUMP, DISPLAY)
    assert tree.app == "com.example.shop"
    assert [(node.role, node.name, node.value, *node.states) for node in tree.walk()] == [
        ("button", "Navigate up", ""),
        ("button", "Pay 😀 now", "", "disabled"),
        ("textbox", "", "", "password"),
        ("textbox", "Note", ""),
        ("switch", "Wi-Fi", "", "checked"),
        ("combobox", "Size", "Medium"),
        ("group", "", "", "scrollable"),
        ("text", "Half", ""),
    ]
    assert [node.placeholder for node in tree.walk() if node.placeholder] == ["Note"]
    assert tree.roots[-1].children[0].box == (0, 950, 1080, 1000)


def test_endless_nesting_is_cut_off():
    deep = '<node text="a" bounds="[0,0][9,9]">' * 3000 + "</node>" * 3000
    assert len(list(parse_dump(f"<hierarchy>{deep}</hierarchy>", DISPLAY).walk())) == 32


def test_no_dump_is_left_on_the_device_and_a_failed_one_says_why(phone, screen):
    assert screen.tree().app == "com.example.probe"
    assert not phone.files
    phone.canned["cat"] = "<hierarchy><node", 0
    with pytest.raises(ScreenError, match="cannot be read"):
        screen.tree()
    phone.canned["uiautomator"] = "ERROR: could not get idle state.\n", 0
    with pytest.raises(ScreenError, match=r"idle state.*\n.*still screen"):
        screen.tree()
