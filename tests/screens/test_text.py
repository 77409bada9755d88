import pytest

from screenlore.core.errors import InputError
from screenlore.screens.text import runs_and_keys


def test_line_ends_of_any_kind_and_tabs_are_keys():
    assert runs_and_keys("a b\r\nč\r\n\td") == [("a b", "Enter"), ("č", "Enter"), ("", "Tab"), ("d", None)]


@pytest.mark.parametrize("bad", ["\0", "\x1b", "\x7f", "\ud83d"])
def test_a_control_code_is_refused_without_quoting_the_text(bad):
    with pytest.raises(InputError, match="Character 8 ") as refusal:
        runs_and_keys(f"hunter2{bad}")
    assert "hunter2" not in str(refusal.value)
