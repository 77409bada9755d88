import numpy as np
import pytest

from screenlore.core.actions import Click, Finish
from screenlore.core.errors import ModelError, Unsupported
from screenlore.core.images import load_image
from screenlore.core.requests import Ask, Count, Locate, NextAction
from screenlore.models.base import Model, wants_tree
from screenlore.testing import ScriptedModel

IMAGE = load_image(np.zeros((20, 20, 3), np.uint8))


def test_short_forms_become_typed_answers_in_order():
    model = ScriptedModel([(3, 4), (0, 0, 10, 20), None, 7, "yes", Finish(), [Click(), Click()]])

    assert model.answer(Locate(IMAGE, "a")).point == (3, 4)
    assert model.answer(Locate(IMAGE, "b")).point == (5, 10)
    assert model.answer(Locate(IMAGE, "c")).status == "absent"
    assert model.answer(Count(IMAGE, "d")).count == 7
    assert model.answer(Ask(IMAGE, "e")).text == "yes"
    assert model.answer(NextAction(IMAGE, "f")).actions == (Finish(),)
    assert len(model.answer(NextAction(IMAGE, "g")).actions) == 2
    assert [request.query for request in model.requests[:3]] == ["a", "b", "c"]


def test_a_function_answers_every_request_and_the_answer_is_signed():
    model = ScriptedModel(lambda request: request.question.upper(), name="shouter")

    answer = model.answer(Ask(IMAGE, "hello"))

    assert (answer.text, answer.model) == ("HELLO", "shouter")
    assert isinstance(model, Model)


def test_an_exception_is_raised_and_a_spent_script_is_an_error():
    model = ScriptedModel([Unsupported("no")])
    with pytest.raises(Unsupported):
        model.answer(Ask(IMAGE, "a"))
    with pytest.raises(ModelError, match="no reply left"):
        model.answer(Ask(IMAGE, "b"))


def test_a_reply_of_the_wrong_kind_is_the_test_writers_mistake():
    with pytest.raises(TypeError, match="does not answer a locate request"):
        ScriptedModel(["yes"]).answer(Locate(IMAGE, "Save"))


def test_only_a_model_that_says_so_wants_the_tree():
    assert wants_tree(ScriptedModel([], uses_tree=True))
    assert not wants_tree(ScriptedModel([]))
