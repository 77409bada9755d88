"""What a search found, as the answers that models give."""

from __future__ import annotations

from dataclasses import replace

from screenlore.core.answers import CountAnswer, LocateAnswer, Match
from screenlore.core.errors import Unsupported
from screenlore.query.elements import Scene
from screenlore.query.engine import Outcome, Search
from screenlore.query.labels import Fit, Hit
from screenlore.query.parse import labels_in, readings
from screenlore.query.text import nearest_text

USE_A_VLM = "Use a vision-language model, as in --model Qwen/Qwen3-VL-2B-Instruct@http://localhost:8000/v1."
_SCORES = {Fit.EXACT: 1.0, Fit.NEAR: 0.9, Fit.PART: 0.7, Fit.PARAPHRASE: 0.5, Fit.ICON: 0.5}
_MOST_NEAREST = 3


def locate(query: str, scene: Scene, *, wants_field: bool = False) -> LocateAnswer:
    search = Search(scene, wants_field=wants_field)
    outcome = search.run(query)
    if not outcome.hits:
        return LocateAnswer(nearest=_nearest(query, scene, search.passed_over))
    return LocateAnswer(_matches(outcome), ambiguous=len(outcome.hits) > 1)


def locate_exactly(query: str, scene: Scene, *, wants_field: bool = False) -> LocateAnswer:
    """Absent unless the answer rests on exact labels alone, so that no other text could change it."""
    outcome = Search(scene, wants_field=wants_field).run(query)
    is_icon = any(target.kind == "icon" for target in readings(query))
    if outcome.fit < Fit.EXACT or not outcome.is_labelled or is_icon:
        return LocateAnswer()
    return LocateAnswer(_matches(outcome), ambiguous=len(outcome.hits) > 1)


def count(query: str, scene: Scene) -> CountAnswer:
    matches = _matches(Search(scene, every=True).run(query))
    return CountAnswer(len(matches), matches)


def hangs_on_colour(query: str, scene: Scene) -> bool:
    """Whether the query finds nothing in a scene without colours, and would if the colour were right."""
    colours = frozenset(target.colour for target in readings(query) if target.colour)
    if not colours or Search(scene).run(query).hits:
        return False
    painted = replace(scene, elements=[replace(element, colours=colours) for element in scene.elements])
    return bool(Search(painted).run(query).hits)


def cannot_serve(model: str, kind: str) -> Unsupported:
    return Unsupported(
        f"The {model} model can find, read, count and answer simple questions, "
        f"but cannot serve {kind!r} requests.\n" + USE_A_VLM
    )


def _matches(outcome: Outcome) -> tuple[Match, ...]:
    return tuple(_match(hit, _SCORES[outcome.fit]) for hit in outcome.hits)


def _match(hit: Hit, score: float) -> Match:
    element, span = hit.element, hit.span
    box, label = (element.box, element.text) if element.kind == "button" else (span.box, span.text)
    # The middle of a label that wraps may lie between its lines, or beside both.
    is_wrapped = len(span.words) > 1 and span.words[0].box.y2 <= span.words[-1].box.y1
    point = span.words[0].box.center if is_wrapped else span.box.center
    sureness = 1.0 if span.score is None else span.score
    return Match(point, box, label, score * (0.8 + 0.2 * sureness), kind=element.kind, states=element.states)


def _nearest(query: str, scene: Scene, passed_over: list[Hit]) -> tuple[Match, ...]:
    spans = [element.label for element in scene.elements if element.label and element.kind != "row"]
    found = [_match(hit, 0) for hit in sorted(passed_over, key=lambda hit: -hit.fit)]
    have = {hit.span.text.lower() for hit in passed_over}
    missing = sorted(
        (label for label in labels_in(query) if label.lower() not in have),
        key=lambda label: (len(label), label),
    )
    alike = [span for label in missing[:3] for span in nearest_text(spans, label, _MOST_NEAREST)]
    like = [Match(span.box.center, span.box, span.text, 0.0) for span in alike]
    unique = {match.point: match for match in [*like[:1], *found, *like[1:]]}
    return tuple(unique.values())[:_MOST_NEAREST]
