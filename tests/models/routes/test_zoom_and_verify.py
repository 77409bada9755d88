import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from screenlore.core.answers import CountAnswer, LocateAnswer, Match, ReadAnswer, Span
from screenlore.core.errors import ModelError, UnreadableReply, Unsupported
from screenlore.core.geometry import Box, Point, Size
from screenlore.core.requests import Ask, Count, Locate, Read
from screenlore.core.tree import Node, Tree
from screenlore.models.routes.verify import Verify
from screenlore.models.routes.zoom import Zoom, tiles
from screenlore.testing import ScriptedModel
from tests.support.seeing_models import screen_with, seeing_model, seeing_server, squares_in, written

SIZE = (1600, 1000)


def near_sighted(first_look):
    """Says `first_look` of the whole screen, and sees clearly on anything smaller."""
    sharp = seeing_model()
    return ScriptedModel(lambda request: first_look if request.image.size == SIZE else sharp.answer(request))


@pytest.mark.parametrize("target", [(800, 500), (9, 9), (1590, 990), (1590, 9)])
def test_zoom_corrects_a_near_miss_anywhere_on_the_screen(target):
    model = near_sighted((abs(target[0] - 60), abs(target[1] - 40)))

    answer = Zoom("zoom", model).answer(Locate(screen_with(SIZE, target), "it", case_id="case"))

    assert answer.point == target
    assert answer.matches[0].box == Box(*target, *target).grown(8)
    assert [(seen.image.size, seen.case_id) for seen in model.requests] == [
        (SIZE, "case"),
        ((800, 500), None),
    ]


def test_the_crop_comes_with_its_part_of_the_tree():
    model = near_sighted((1000, 600))
    tree = Tree((Node("button", Box(990, 590, 1010, 610)), Node("button", Box(0, 0, 9, 9))))

    Zoom("zoom", model).answer(Locate(screen_with(SIZE, (1000, 600)), "it", tree=tree))

    assert [node.box.center for node in model.requests[1].tree.walk()] == [(400, 250)]


@pytest.mark.parametrize("second_look", [None, UnreadableReply("garbled")])
def test_zoom_keeps_the_first_look_when_the_crop_adds_nothing(second_look):
    answer = Zoom("zoom", ScriptedModel([(70, 80), second_look])).answer(Locate(screen_with(SIZE), "it"))

    assert (answer.point, len(answer.attempts)) == ((70, 80), 2)


def test_zoom_asks_once_when_the_thing_is_absent_from_a_screen_seen_whole():
    assert not Zoom("zoom", ScriptedModel([None])).answer(Locate(screen_with(SIZE), "it"))


@pytest.mark.parametrize("first_look", [None, (100, 100)])
@pytest.mark.parametrize("target", [(800, 500), (1590, 990), (560, 700)])
def test_tiles_find_what_a_shrunken_look_missed_and_find_it_once(first_look, target):
    model = near_sighted(first_look)

    answer = Zoom("zoom", model, max_pixels=400_000).answer(Locate(screen_with(SIZE, target), "it"))

    assert [match.point for match in answer.matches] == [target]
    assert all(seen.image.size.box.area <= 400_000 for seen in model.requests[1:])


def test_tiles_say_ambiguous_and_absent_too():
    zoom = Zoom("zoom", near_sighted(None), max_pixels=400_000)

    assert zoom.answer(Locate(screen_with(SIZE, (50, 50), (1500, 900)), "it")).ambiguous
    assert not zoom.answer(Locate(screen_with(SIZE), "it"))


def test_a_failed_tile_is_not_an_absence():
    model = ScriptedModel([None, None, UnreadableReply("garbled")])

    with pytest.raises(ModelError):
        Zoom("zoom", model, max_pixels=400_000).answer(Locate(screen_with(SIZE), "it"))


def test_counting_and_reading_on_tiles_take_each_thing_once():
    centres = [(x, y) for y in range(20, 1000, 53) for x in range(20, 1600, 97)]
    screen = screen_with(SIZE, *centres)
    reader = ScriptedModel(
        lambda request: ReadAnswer(tuple(Span("w", box) for box in squares_in(request.image.pixels)))
    )

    counted = Zoom("zoom", seeing_model(), max_pixels=400_000).answer(Count(screen, "squares"))
    read = Zoom("zoom", reader, max_pixels=800_000).answer(Read(screen))

    assert counted.count == len(centres)
    assert [span.box.center for span in read.spans] == centres
    assert {seen.image.size.width for seen in reader.requests} == {1600}


def test_bare_totals_are_not_added_up():
    model = ScriptedModel(lambda request: CountAnswer(5))

    assert Zoom("zoom", model, max_pixels=400_000).answer(Count(screen_with(SIZE), "it")).count == 5


@given(
    width=st.integers(1, 8000),
    height=st.integers(1, 8000),
    limit=st.integers(65_536, 5_000_000),
    data=st.data(),
)
def test_tiles_fit_the_limit_and_every_point_has_one_owner(width, height, limit, data):
    parts = tiles(Size(width, height), limit, whole_lines=data.draw(st.booleans()))
    point = Point(data.draw(st.floats(0, width)), data.draw(st.floats(0, height)))

    (owner,) = [tile for tile in parts if tile.owns(point)]

    assert owner.region.contains(point)
    assert all(
        tile.region.area <= limit and tile.region.x2 <= width and tile.region.y2 <= height for tile in parts
    )


def test_zoom_takes_its_limit_from_a_served_model_and_adds_up_the_tokens(serve, configure):
    def reply(request):
        image = request.images[0]
        large = [box for box in squares_in(image) if box.width > 12]
        return written("wevisone", large[0], image.size) if large else "<ref>it</ref><box>none</box>"

    server = serve(reply)
    load = configure(f"""
        [models.small]
        id = "WeVisOne-VL-2B"
        url = "{server.url}"
        max_pixels = 400_000
        [routes.close]
        zoom = "small"
    """)

    answer = load("close").answer(Locate(screen_with(SIZE, (1400, 800)), "it"))

    assert answer.point == pytest.approx((1400, 800), abs=1)
    assert answer.model == "small"
    assert answer.usage.completion_tokens == len(server.requests) == len(answer.attempts) > 2


def test_verify_turns_a_guess_into_absent_and_keeps_it_as_the_nearest():
    model = ScriptedModel([(700, 400), "No, that is a logo."])

    answer = Verify("verify", model, model).answer(Locate(screen_with(SIZE), "Save"))

    question = model.requests[1]
    ys, xs = np.nonzero((question.image.pixels == (255, 0, 0)).all(axis=2))
    assert (answer.status, answer.nearest[0].point) == ("absent", (700, 400))
    assert "Save" in question.question
    assert question.image.size == (640, 448)
    assert (xs.mean(), ys.mean()) == pytest.approx((320, 224), abs=1)


def test_verify_settles_an_ambiguity_with_another_model_as_the_checker():
    finder = ScriptedModel(
        [LocateAnswer((Match(Point(9, 9)), Match(Point(900, 900))), ambiguous=True)], name="finder"
    )

    answer = Verify("verify", finder, ScriptedModel(["no", "**Yes**"])).answer(
        Locate(screen_with(SIZE), "Save")
    )

    assert (answer.point, answer.ambiguous, answer.model) == ((900, 900), False, "finder")


@pytest.mark.parametrize(
    ("tied", "confirmed", "ambiguous"),
    [(True, [6], False), (True, range(8), True), (False, [0, 7], False), (False, [1, 7], True)],
)
def test_verify_checks_every_match(tied, confirmed, ambiguous):
    matches = tuple(Match(Point(100 * n, 50)) for n in range(8))
    finder = ScriptedModel([LocateAnswer(matches, ambiguous=tied)])
    checker = ScriptedModel(["yes" if n in confirmed else "no" for n in range(8)])

    answer = Verify("verify", finder, checker).answer(Locate(screen_with(SIZE), "Save"))

    assert (answer.matches, answer.ambiguous) == (tuple(matches[n] for n in confirmed), ambiguous)
    assert len(answer.matches + answer.nearest) == 8


@pytest.mark.parametrize("no_verdict", [Unsupported("cannot talk"), "[500,500]"])
@pytest.mark.parametrize(
    ("second_look", "status"), [((325, 220), "found"), ((20, 20), "absent"), (None, "absent")]
)
def test_a_model_that_only_points_must_point_at_the_same_place(no_verdict, second_look, status):
    model = ScriptedModel([(700, 400), no_verdict, second_look])

    assert Verify("verify", model, model).answer(Locate(screen_with(SIZE), "Save")).status == status


def test_a_failed_check_is_an_error_and_other_requests_pass_through():
    model = ScriptedModel(["Blue", (700, 400), ModelError("down")])
    verify = Verify("verify", model, model)

    assert verify.answer(Ask(screen_with(SIZE), "Colour?")).text == "Blue"
    with pytest.raises(ModelError):
        verify.answer(Locate(screen_with(SIZE), "Save"))


def test_the_designs_nesting_works_from_a_file(serve, configure):
    venus, checker = serve(seeing_server("ui-venus-1.5")), serve(["Yes"])
    load = configure(f"""
        default = "careful"
        [routes.careful]
        first = ["builtin", "checked"]
        next_on = ["absent", "error"]
        [routes.checked]
        verify = "close-up"
        checker = "Qwen3-VL-2B@{checker.url}"
        [routes.close-up]
        zoom = "UI-Venus-1.5-2B@{venus.url}"
    """)

    answer = load().answer(Locate(screen_with((900, 600), (700, 100)), "Quarterly figures"))

    assert answer.point == pytest.approx((700, 100), abs=1)
    assert [attempt.outcome for attempt in answer.attempts] == ["absent", "found", "found", "answered"]
