"""Texts and icons by what a query means. A guess leads `nearest`, and no step acts on it."""

import subprocess
import sys

import numpy as np
import pytest

import screenlore
from screenlore.core.requests import Locate
from screenlore.models.builtin import BuiltinModel
from screenlore.vision.sentences import embed, tokens_of
from tests.models.builtin.test_icons import icon
from tests.support.rendering import renderer

TEXTS = {"quit": "Quit", "money": "Billing", "tongue": "Language", "friends": "Contacts", "keep": "Save"}
PAGE = f"""<style>body{{font:15px sans-serif;margin:12px}} span{{margin-right:40px}}
svg{{width:20px;height:20px;margin:8px;fill:none;stroke:currentColor;stroke-width:2}}</style>
<p>{"".join(f"<span id={name}>{text}</span>" for name, text in TEXTS.items())}<p><br>
<p>{"".join(map(icon, ("printer", "indent", "trash", "undo", "gear", "search")))}"""


@pytest.fixture(scope="module")
def page():
    with renderer() as render:
        return render(PAGE, size=(560, 180))


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("print directly", "printer"),
        ("Increase Indentation", "indent"),
        ("Undo the last action", "undo"),
    ],
)
def test_an_icon_is_found_by_a_description_on_which_no_step_acts(page, query, name):
    [match] = screenlore.find(page.picture, query).matches
    assert page.boxes[name].contains(match.point)
    assert not BuiltinModel().answer(Locate(page.picture, query, exact=True))


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("payments and invoices", "money"),
        ("switch to French", "tongue"),
        ("Address Book", "friends"),
        ("Save All", "keep"),
        ("save all", "keep"),
        ("Print Setup", "printer"),
        ("get a paper copy printed", "printer"),
        ("Delete Account", "trash"),
        ("delete account", "trash"),
        ("Undo History", "undo"),
    ],
)
def test_what_is_only_near_in_meaning_is_absent_and_leads_the_nearest(page, query, name):
    answer = screenlore.find(page.picture, query)
    assert not answer
    assert page.boxes[name].contains(answer.nearest[0].point), answer.nearest


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("the icon right of print directly", "indent"),
        ('Which control comes just to the left of "Undo the last action"?', "trash"),
        ('the element left of "switch to French"', "money"),
        ('the first thing that you see below "Quit"', "printer"),
    ],
)
def test_the_neighbour_of_what_is_only_guessed_is_absent_and_leads_the_nearest(page, query, name):
    answer = screenlore.find(page.picture, query)
    assert not answer
    assert page.boxes[name].contains(answer.nearest[0].point)


def test_a_label_that_shows_is_found_without_the_encoder(page, tmp_path):
    page.picture.to_pil().save(tmp_path / "page.png")
    program = """if True:
        import screenlore
        from screenlore.vision import sentences
        assert screenlore.find("page.png", "Billing") and sentences._NETWORK._session is None
        assert not screenlore.find("page.png", "Invoices") and sentences._NETWORK._session
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_any_text_can_be_embedded():
    vectors = embed(["Café MENU", "cafe menu!", "保存", "", "qzxjv" * 500, "the " * 500])
    assert np.array_equal(vectors[0], vectors[1])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 0, 0, 1, 1], abs=1e-4)
    assert len(tokens_of("the " * 500)) <= 32
