import pytest

from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.errors import MissingExtra, ModelError, UnreadableReply, Unsupported
from screenlore.core.geometry import Point
from screenlore.core.requests import Ask, Count, Locate
from screenlore.core.tree import Tree
from screenlore.models.base import Unavailable, wants_tree
from screenlore.models.routes import failover
from screenlore.models.routes.by_task import ByTask
from screenlore.models.routes.first import First
from screenlore.testing import ScriptedModel, ServerReply
from tests.support.browser import closed_port
from tests.support.seeing_models import screen_with, seeing_server

REQUEST = Locate(screen_with((640, 360), (500, 90)), "the square")
FOUND, ABSENT = (1, 1), None
AMBIGUOUS = LocateAnswer((Match(Point(1, 1)), Match(Point(2, 2))), ambiguous=True)
DOWN, GARBLED, UNABLE = Unavailable("down"), UnreadableReply("garbled", "la la"), Unsupported("unable")


def route(*replies, **options):
    members = [
        ScriptedModel(lambda _, reply=reply: reply, name=name)
        for name, reply in zip("abc", replies, strict=False)
    ]
    return First("route", members, **options)


def trail(answer):
    return [(attempt.model, attempt.outcome) for attempt in answer.attempts]


@pytest.mark.parametrize(
    ("replies", "next_on", "speaker", "outcomes"),
    [
        ((FOUND, FOUND), ["error"], "a", ["found"]),
        ((ABSENT, FOUND), ["error"], "a", ["absent"]),
        ((DOWN, GARBLED, FOUND), ["error"], "c", ["error", "unreadable", "found"]),
        ((MissingExtra("no mlx"), FOUND), ["error"], "b", ["error", "found"]),
        ((UNABLE, FOUND), [], "b", ["unsupported", "found"]),
        ((GARBLED, FOUND), ["unreadable"], "b", ["unreadable", "found"]),
        ((ABSENT, FOUND), ["absent"], "b", ["absent", "found"]),
        ((ABSENT, ABSENT, UNABLE), ["absent"], "b", ["absent", "absent", "unsupported"]),
        ((DOWN, ABSENT), ["absent", "error"], "b", ["error", "absent"]),
        ((AMBIGUOUS, FOUND), ["ambiguous"], "b", ["ambiguous", "found"]),
        ((AMBIGUOUS, ABSENT, DOWN), ["ambiguous", "absent", "error"], "a", ["ambiguous", "absent", "error"]),
    ],
)
def test_who_answers_and_what_was_tried(replies, next_on, speaker, outcomes):
    answer = route(*replies, next_on=next_on).answer(REQUEST)

    assert answer.model == speaker
    assert trail(answer) == list(zip("abc", outcomes, strict=False))


@pytest.mark.parametrize(
    ("replies", "next_on", "error", "message"),
    [
        ((DOWN, FOUND), ["unreadable"], Unavailable, "down"),
        ((DOWN, GARBLED), ["error"], ModelError, "a: down b: garbled"),
        ((GARBLED, UNABLE), ["error"], UnreadableReply, "a: garbled"),
        ((DOWN, DOWN), ["error"], Unavailable, "got no answer"),
        ((UNABLE, UNABLE), ["error"], Unsupported, "No member of route can serve locate"),
        ((ABSENT, DOWN), ["absent", "error"], ModelError, "a: absent. b: down"),
    ],
)
def test_a_failure_never_passes_for_an_absence(replies, next_on, error, message):
    with pytest.raises(error, match=message) as caught:
        route(*replies, next_on=next_on).answer(REQUEST)
    assert type(caught.value) is error


def test_a_dead_member_rests_and_is_then_tried_again(monkeypatch):
    class Clock:
        now = 0
        monotonic = classmethod(lambda clock: clock.now)

    monkeypatch.setattr(failover, "time", Clock)
    flaky = ScriptedModel([DOWN, DOWN, FOUND, FOUND], name="a")
    model = First("route", [flaky, ScriptedModel(lambda _: FOUND, name="b")], cooldown=30)

    outcomes = []
    for Clock.now in (0, 29, 31, 60, 62, 63):
        outcomes.append(model.answer(REQUEST).attempts[0].outcome)

    assert outcomes == ["error", "cooling down", "error", "cooling down", "found", "found"]


@pytest.mark.parametrize("error", [GARBLED, ModelError("this image is too large")])
def test_one_bad_call_does_not_bench_a_member(error):
    model = First("route", [ScriptedModel([error, FOUND], name="a"), ScriptedModel([FOUND], name="b")])

    assert [model.answer(REQUEST).model for _ in range(2)] == ["b", "a"]


def test_a_resting_member_is_tried_when_nobody_else_answers():
    model = First("route", [ScriptedModel([DOWN, FOUND], name="a"), ScriptedModel([FOUND, DOWN], name="b")])

    assert [model.answer(REQUEST).model for _ in range(2)] == ["b", "a"]


def test_routes_nest_and_the_trail_names_the_models():
    answer = First("outer", [route(ABSENT), route(DOWN, FOUND)], ["absent"]).answer(REQUEST)

    assert trail(answer) == [("a", "absent"), ("a", "error"), ("b", "found")]
    assert answer.to_json()["attempts"][1]["detail"] == "down"


def test_the_tree_goes_to_the_member_that_wanted_it():
    keen, other = ScriptedModel([ABSENT], uses_tree=True), ScriptedModel([FOUND])
    model = ByTask("outer", {"locate": First("inner", [keen, other], ["absent"])})

    model.answer(Locate(REQUEST.image, "a", tree=Tree(())))

    assert wants_tree(model)
    assert not wants_tree(route(FOUND))
    assert (keen.requests[0].tree, other.requests[0].tree) == (Tree(()), None)


def test_by_task_gives_each_kind_of_request_to_its_own_model():
    members = {"locate": ScriptedModel([FOUND], name="eyes"), "ask": ScriptedModel(["yes"], name="mind")}
    model = ByTask("route", members)

    assert [model.answer(request).model for request in (REQUEST, Ask(REQUEST.image, "?"))] == ["eyes", "mind"]
    with pytest.raises(Unsupported, match="no model for count"):
        model.answer(Count(REQUEST.image, "a"))
    assert ByTask("route", {"default": ScriptedModel([3])}).answer(Count(REQUEST.image, "a")).count == 3


@pytest.mark.parametrize("fault", ["refused", "cut", "stall", "malformed", "error", "babble", "500"])
def test_a_fallback_of_another_dialect_gets_its_own_prompt_size_and_scale(serve, configure, fault):
    bad = {"babble": "la la [1,2] la", "500": ServerReply(status=500)}.get(
        fault, ServerReply("[10,10]" * 2, fault=fault)
    )
    primary, fallback = serve(lambda _: bad), serve(seeing_server("ui-tars"))
    url = f"http://127.0.0.1:{closed_port()}/v1" if fault == "refused" else primary.url
    load = configure(f"""
        default = "safe"
        [models.venus]
        id = "UI-Venus-1.5-2B"
        url = "{url}"
        retries = 0
        timeout = {0.3 if fault == "stall" else 60}
        [routes.safe]
        first = ["venus", "UI-TARS-1.5-7B@{fallback.url}"]
    """)

    answers = [load().answer(REQUEST) for _ in range(2)]

    assert [answer.point for answer in answers] == [pytest.approx((500, 90), abs=1)] * 2
    assert answers[0].model.startswith("UI-TARS")
    assert answers[1].attempts[0].outcome == ("unreadable" if fault == "babble" else "cooling down")
    assert fallback.requests[0].images[0].size == (644, 364)
    assert "## Action Space" in fallback.requests[0].text
