"""What a search found, as the answers that models give."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from screenlore.core.answers import CountAnswer, LocateAnswer, Match, Span
from screenlore.core.requests import Locate
from screenlore.query.dialogs import dialogs_in
from screenlore.query.elements import PRESSABLE, TOGGLES, Element, Scene
from screenlore.query.engine import Search, SearchResult
from screenlore.query.guessing import guesses, is_qualified, learnt_guesses, sure_icon
from screenlore.query.icons import drawing_of
from screenlore.query.labels import Fit, Hit
from screenlore.query.neighbours import neighbours, placement_in
from screenlore.query.parse import is_about_a_dialog, labels_in, readings
from screenlore.query.text import lines_of, nearest_text

USE_A_VLM = "Use a vision-language model, as in --model Qwen/Qwen3-VL-2B-Instruct@http://localhost:8000/v1."
_SCORES = {Fit.EXACT: 1.0, Fit.ALIKE: 0.9, Fit.CUT: 0.85, Fit.MISREAD: 0.8, Fit.PART: 0.7}
_LEAST_SCORE = 0.5  # of a paraphrase or an icon
_MOST_NEAREST = 3
_LEAST_ODDS = -1.0  # of a guess that is worth showing


def locate(request: Locate, scene: Scene) -> tuple[LocateAnswer, SearchResult]:
    """The answer, and the elements that it rests on."""
    # A step is told of what lies hidden under a cover, so that it can wait for it or scroll it clear.
    scene = scene if request.exact else scene.shown()
    scene = scene.within(request.within) if request.within else scene
    search = Search(scene, wants_field=request.wants_field, exact=request.exact)
    result = search.run(request.query)
    if result.hits:
        return LocateAnswer(_matches(result), ambiguous=len(result.hits) > 1), result
    # A label that shows, but in the wrong state or place, explains a miss better than any guess.
    is_explained = any(hit.fit > Fit.PART for hit in search.passed_over) and is_qualified(request.query)
    # A step acts on no guess, and looks many times, so it is spared the time that guessing takes.
    wants_dialog = is_about_a_dialog(request.query)
    may_guess = not (request.exact or request.wants_field or is_explained or wants_dialog)
    placement = placement_in(request.query) if may_guess else None
    ranked = guesses(request.query, scene) if may_guess and not placement else []
    if ranked and scene.meanings and (icon := sure_icon(request.query, ranked, scene.meanings)):
        result = SearchResult([_as_hit(icon)], Fit.ICON)
        return LocateAnswer(_matches(result)), result
    learnt = learnt_guesses(request.query, scene.icons()) if scene.icons and request.icons else []
    meant = [*learnt, *(guess.element for guess in ranked[:_MOST_NEAREST] if guess.odds > _LEAST_ODDS)]
    meant += neighbours(placement, scene) if placement else []
    nearest = [
        *map(match_of, dialogs_in(scene, doubtful=True) if wants_dialog else ()),
        *(match_of(_as_hit(each)) for each in meant),
        *_spelt_alike(request.query, scene, search.passed_over),
    ]
    return LocateAnswer(
        nearest=tuple({match.point: match for match in nearest}.values())[:_MOST_NEAREST]
    ), result


def is_final(query: str, result: SearchResult) -> bool:
    """Whether it rests on exact labels alone, so that no other text or icon on the screen could change it."""
    wants_drawing = any(target.kind == "icon" for target in readings(query))
    is_named = bool(result.hits) and all(hit.element.is_icon for hit in result.hits)
    return result.fit == Fit.EXACT and result.is_labelled and (is_named or not wants_drawing)


def count(query: str, scene: Scene) -> CountAnswer:
    matches = _matches(Search(scene.shown(), every=True).run(query))
    return CountAnswer(len(matches), matches)


def hangs_on_colour(query: str, look: Callable[[], Scene]) -> bool:
    """Whether the query finds nothing in a scene without colours, and would if the colour were right."""
    colours = frozenset(target.colour for target in readings(query) if target.colour)
    if not colours or Search(scene := look()).run(query).hits:
        return False
    painted = replace(scene, elements=[replace(element, colours=colours) for element in scene.elements])
    return bool(Search(painted).run(query).hits)


def _matches(result: SearchResult) -> tuple[Match, ...]:
    return tuple(match_of(hit, _SCORES.get(result.fit, _LEAST_SCORE)) for hit in result.hits)


def match_of(hit: Hit, score: float = 0) -> Match:
    element, span = hit.element, hit.span
    is_stated = element.source == "tree" and bool(element.name) and element.kind in PRESSABLE
    if element.kind == "button" or is_stated:
        box, label = element.box, element.title if hit.fit <= Fit.PART and element.title else span.text
    else:
        box, label = span.box, span.text
    is_beside = element.kind in TOGGLES and not element.box.overlaps(span.box)
    # The middle of a label that wraps may lie between its lines, or beside both.
    point = element.box.center if is_beside and is_stated else lines_of(span)[0].box.center
    sureness = 1.0 if span.score is None else span.score
    return Match(
        point,
        box,
        label,
        score * (0.8 + 0.2 * sureness),
        kind=element.kind,
        states=element.states,
        unknown=element.unknown,
        covered_by=element.covered_by,
        value=element.value,
        source=element.source,
        toggle=element.box if is_beside and not is_stated else None,
    )


def _as_hit(element: Element) -> Hit:
    label = " or ".join(element.guesses[:_MOST_NEAREST]) or element.title or drawing_of(element)
    span = replace(element.label, text=label) if element.label else Span(label, element.box)
    return Hit(element, Fit.ICON, span)


def _spelt_alike(query: str, scene: Scene, passed_over: list[Hit]) -> list[Match]:
    spans = [element.names[0] for element in scene.elements if element.names and element.kind != "row"]
    # A label is shown whole, so that the reader sees why a part of it was not taken.
    passed_over = [
        replace(hit, span=hit.element.names[0]) if hit.fit == Fit.PART else hit for hit in passed_over
    ]
    found = [match_of(hit) for hit in sorted(passed_over, key=lambda hit: -hit.fit)]
    have = {hit.span.text.lower() for hit in passed_over}
    missing = sorted(
        (label for label in labels_in(query) if label.lower() not in have),
        key=lambda label: (len(label), label),
    )
    alike = [span for label in missing[:3] for span in nearest_text(spans, label, _MOST_NEAREST)]
    like = [Match(span.box.center, span.box, span.text, 0.0) for span in alike]
    return [*like[:1], *found, *like[1:]]
