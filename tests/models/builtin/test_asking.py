"""`builtin` and `tree` are asked the same questions about the same page."""

import pytest

import screenlore
from screenlore.core.errors import Unsupported
from screenlore.core.images import load_image
from screenlore.core.requests import Ask
from screenlore.models.loading import load_model
from tests.support.browser import need_chromium, page

PAGE = page("""
    <title>Deliveries - Cartwheel</title>
    <p>Deliveries - Cartwheel</p>
    <h1>Morning round</h1>
    <p>Driver: Ines Moreau</p>
    <p><span style="display:inline-block;width:220px">Fuel left</span><span>38 litres</span></p>
    <label>Depot <input value="Harbour Road"></label>
    <table cellpadding=10 style="text-align:left">
      <tr><th>Parcel<th>Weight<th>Town
      <tr><td>PX-204<td>3.5 kg<td>Leeds
      <tr><td>PX-317<td>12 kg<td>York
    </table>
""")


@pytest.fixture(scope="module")
def screen():
    need_chromium()
    with screenlore.connect(PAGE, viewport="640x480") as session:
        session.wait()
        return session.screenshot(), session.tree()


@pytest.fixture(params=["builtin", "tree"])
def ask(request, screen):
    return lambda question: screenlore.ask(screen[0], question, model=request.param, tree=screen[1]).text


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What app is this?", "Cartwheel"),
        ("Name the program on the screen.", "Cartwheel"),
        ("What is the window's title?", "Deliveries - Cartwheel"),
        ("What does the main heading say?", "Morning round"),
        ("Who is the driver?", "Ines Moreau"),
        ("How much fuel left?", "38 litres"),
        ("Read the 'Depot' field.", "Harbour Road"),
        ("What is the weight of PX-317?", "12 kg"),
        ("Which town is PX-204 going to?", "Leeds"),
        ("What is written under Leeds?", "York"),
        ('What is left of "York"?', "12 kg"),
    ],
)
def test_it_answers_with_the_text_and_no_more(ask, question, answer):
    assert ask(question) == answer


def test_the_activity_is_the_title_and_the_headings_and_not_all_the_text(ask):
    said = ask("Describe what I am doing.")
    assert ["Deliveries" in said, "Morning round" in said, "PX-204" in said] == [True, True, False]


@pytest.mark.parametrize(
    "question",
    [
        "Is the driver Ines?",
        "What is the driver called?\nBegin your answer with yes or no.",
        "Which parcel has the largest weight?",
        "What colour is the heading?",
        "What is the invoice total?",
        "Why is PX-204 late?",
    ],
)
def test_what_rules_cannot_answer_is_left_to_another_model(ask, question):
    with pytest.raises(Unsupported, match="vision-language model"):
        ask(question)


def test_it_is_no_judge_or_planner(screen):
    with pytest.raises(Unsupported):
        load_model("builtin").answer(Ask(load_image(screen[0]), "What app is this?", text_only=True))
