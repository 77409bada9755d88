import json
from dataclasses import MISSING, fields
from typing import get_args

import pytest

from screenlore.core.actions import Action, action_from_json, action_to_json
from screenlore.core.answers import LocateAnswer, Match, ReadAnswer, Span
from screenlore.core.errors import InputError
from screenlore.core.geometry import Box, Point
from screenlore.core.keys import parse_chord
from screenlore.core.tree import Node, Tree

SAMPLES = {
    "point": Point(1.5, 2),
    "start": Point(3, 4),
    "end": Point(5, 6),
    "keys": ("a", "b"),
    "paths": ("c",),
}


@pytest.mark.parametrize("kind", get_args(Action))
def test_every_action_survives_json(kind):
    wanted = [item.name for item in fields(kind) if item.default is MISSING or item.name in SAMPLES]
    action = kind(**{name: SAMPLES.get(name, "x") for name in wanted})
    restored = action_from_json(json.loads(json.dumps(action_to_json(action))))
    assert restored == action
    assert list(map(type, vars(restored).values())) == list(map(type, vars(action).values()))


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("enter", ("Enter",)),
        ("Ctrl+Shift+S", ("Control", "Shift", "s")),
        ("cmd + page_down", ("Meta", "PageDown")),
        ("Ctrl++", ("Control", "+")),
        ("+", ("+",)),
        ("A", ("A",)),
        (" ", ("Space",)),
    ],
)
def test_chords(text, keys):
    assert parse_chord(text) == keys


def test_an_unknown_key_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'enter'"):
        parse_chord("Entr")


def test_absent_is_false_and_has_no_point():
    absent = LocateAnswer(nearest=(Match(Point(1, 1)),))
    assert (bool(absent), absent.status, absent.point) == (False, "absent", None)


def test_text_keeps_its_rows():
    spans = [Span("a", Box(0, 0, 9, 9)), Span("b", Box(20, 1, 29, 10)), Span("c", Box(0, 20, 9, 29))]
    assert ReadAnswer(tuple(spans)).text == "a b\nc"


def test_a_tree_survives_json_and_a_crop():
    inside = Node("button", Box(110, 110, 130, 130), "Pay", states=frozenset({"disabled"}))
    tree = Tree(
        (Node("group", Box(0, 0, 140, 140), children=(inside, Node("text", Box(0, 0, 9, 9)))),), "Title"
    )
    assert Tree.from_json(json.loads(json.dumps(tree.to_json()))) == tree
    assert [(node.name, node.box) for node in tree.cropped(Box(100, 100, 200, 200)).walk()] == [
        ("Pay", (10, 10, 30, 30))
    ]
