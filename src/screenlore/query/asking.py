"""The questions that rules can answer: which app this is, what goes on in it, and what some text says."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import islice

from screenlore.core.answers import Span, TextAnswer
from screenlore.core.errors import StepFailed, Unsupported
from screenlore.core.layout import distance, in_reading_order, in_rows, level, shared_width
from screenlore.core.requests import Ask
from screenlore.query.answering import USE_A_VLM, count
from screenlore.query.elements import FIELDS, WORDLESS, Scene
from screenlore.query.engine import Search
from screenlore.query.parse import PART
from screenlore.query.phrases import phrase, tidy
from screenlore.query.tables import SeenTable, chosen_table, tables_of
from screenlore.query.text import find_text
from screenlore.query.titles import Titles, seen_titles, title_parts
from screenlore.query.values import labelled_value


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_LONGEST_QUESTION = 300
_MOST_TOPICS = 3
_QUOTED = re.compile(r""""([^"]+)"|(?<!\w)'(.+?)'(?!\w)""")
_ASKS_FOR_WORDS = _words(r"what|what's|which|who|when|how much|name|identify|describe|summari[sz]e|read|tell")
_NEEDS_JUDGEMENT = _words(
    r"^(?:is|are|was|were|do|does|did|has|have)|yes or no|why|how(?! much)|should|would|if|colou?rs?|mean|"
    r"wrong|best|most|least|(?:high|low|larg|small|bigg|cheap|new|old|lat|earli)est|average|sum"
)
_APP = _words(
    r"(?:what|which|name|identify)(?: (?:is|the|this|name|of|desktop|web|mobile|current|active|open))* "
    r"(?:app|application|program|programme|software|(?:web ?)?site)"
)
_ACTIVITY = _words(r"doing|going on|happening|working on|activity|describe|summari[sz]e")
_TITLE = _words(r"title|titled|heading|headline|called")
_FIELD = _words(r"field|text ?box|input|display")
_DIALOG = _words(r"dialog|dialogue|modal|pop-?up")
_CHOSEN = re.compile(r"\b(\w+) is (?:\w+ly )?(?:selected|active|open|highlighted|(checked|ticked))\b", re.I)
_SIDES = {
    _words("below|under|beneath|underneath"): (0, 1),
    _words("above"): (0, -1),
    _words("left of|before"): (-1, 0),
    _words("right of|after|next to|beside"): (1, 0),
}
_FILLER = _words(
    r"what|which|who|when|how|much|is|are|the|a|an|of|in|on|at|for|to|does|do|say|says|shows?|shown|given?|read|"
    r"tell|me|this|there|current(?:ly)?|screen|page|window|text|value|field|box|label|row|column|\W+"
)


def ask(model: str, request: Ask, look: Callable[[], tuple[Scene, Titles | None]]) -> TextAnswer:
    """Raises Unsupported where no rule fits or finds anything, so that a route goes on to its next model.

    `look` is called only for a question that a rule may fit. It gives the titles where a tree states them.
    """
    question = tidy(request.question)
    unquoted = _QUOTED.sub('""', question)
    is_plain = len(question) <= _LONGEST_QUESTION and not _NEEDS_JUDGEMENT.search(unquoted)
    if is_plain and _ASKS_FOR_WORDS.search(unquoted) and not request.text_only:
        scene, stated = look()
        if text := _answer(question, unquoted, scene, stated or Titles()):
            return TextAnswer(text)
    raise Unsupported(
        f"The {model} model has no rule that answers this. It can name the app, and read a title or value.\n"
        + USE_A_VLM
    )


def _answer(question: str, unquoted: str, scene: Scene, stated: Titles) -> str:
    seen = seen_titles(scene)
    titles = Titles(stated.window or seen.window, stated.dialog or seen.dialog, stated.app)
    if _APP.search(unquoted):
        parts = title_parts(titles.window)
        return parts[-1] if len(parts) > 1 else titles.app or titles.window
    if _ACTIVITY.search(unquoted):
        return _activity(scene, titles)
    if chosen := _CHOSEN.search(unquoted):
        found = count(f"{'checked' if chosen[2] else 'selected'} {chosen[1]}", scene)
        return ", ".join(match.label for match in found.matches if match.label)
    if text := _value(question, unquoted, scene):
        return text
    if _TITLE.search(unquoted) and unquoted == question:
        if _DIALOG.search(unquoted):
            return titles.dialog
        return next(iter(_headings(scene, titles)), "") if "head" in unquoted.lower() else titles.window
    return ""


def _activity(scene: Scene, titles: Titles) -> str:
    chosen = [e.text for e in scene.elements if e.states & {"selected", "expanded"} and not e.covered]
    topics = list(dict.fromkeys(filter(None, [*chosen[:1], *_headings(scene, titles)])))[:_MOST_TOPICS]
    sentences = {
        "Working in {}.": titles.window,
        "The {} dialog is open.": titles.dialog,
        "The screen shows: {}.": ", ".join(topics),
    }
    return " ".join(sentence.format(subject) for sentence, subject in sentences.items() if subject)


def _headings(scene: Scene, titles: Titles) -> list[str]:
    """The largest first, and those of a table's columns last."""
    headings = [e for e in scene.elements if e.kind == "heading" and e.text and not e.covered]
    rows = in_rows(headings, lambda element: element.text_box)
    ranks = {
        e.text: (e.text == titles.window, len(row) > 2, -round(e.text_box.height / 4))
        for row in rows
        for e in row
    }
    return sorted(ranks, key=ranks.__getitem__)


def _value(question: str, unquoted: str, scene: Scene) -> str:
    spans = _drawn(scene)
    labels = [first or second for first, second in _QUOTED.findall(question)]
    labels += _mentioned(unquoted, [*spans, *(e.names[0] for e in scene.elements if e.is_named_field)])
    if not labels:
        fields = [element.box for element in scene.elements if element.kind in FIELDS]
        is_meant = len(set(fields)) == 1 and _FIELD.search(unquoted)
        return " ".join(span.text for span in spans if is_meant and fields[0].contains(span.box.center))
    if side := next((side for words, side in _SIDES.items() if words.search(unquoted)), None):
        return _beside(labels[0], side, spans)
    if len(labels) > 1 and (cell := _crossing(labels[:2], spans) or _crossing(labels[1::-1], spans)):
        return cell
    try:
        return labelled_value(scene, PART + labels[0]).text
    except StepFailed:
        return ""


def _drawn(scene: Scene) -> list[Span]:
    """A tree gives an editor's text as one value, so its lines are set out one under another."""
    spans: list[Span] = []
    for element in scene.elements:
        if element.label and element.kind not in WORDLESS and not element.is_named_field:
            lines, box = element.label.text.splitlines(), element.label.box
            step = box.height / max(len(lines), 1)
            rows = (box._replace(y1=box.y1 + n * step, y2=box.y1 + (n + 1) * step) for n in range(len(lines)))
            spans += map(Span, lines, rows) if len(lines) > 1 else [element.label]
    return in_reading_order(spans, lambda span: span.box)


def _mentioned(unquoted: str, spans: Sequence[Span]) -> list[str]:
    """The labels on the screen that the question names without quotes, the longest first."""
    labels = dict.fromkeys(tidy(span.text).partition(":")[0].strip(" *") for span in spans)
    found = []
    for label in sorted(labels, key=len, reverse=True):
        if len(label) < len(unquoted) and _FILLER.sub("", label).strip():
            for start, end in islice(phrase(label).places(unquoted), 1):
                found.append(label)
                unquoted = f"{unquoted[:start]}|{unquoted[end:]}"
    return found


def _places(label: str, spans: Sequence[Span]) -> list[Span]:
    whole = [span for span in spans if phrase(label).is_all_of(tidy(span.text).strip(" :*.…"))]
    return whole or find_text(spans, label)


def _beside(label: str, side: tuple[int, int], spans: Sequence[Span]) -> str:
    for place in _places(label, spans):
        box, (dx, dy) = place.box, side
        ahead = [
            span
            for span in spans
            if level(span.box, box) == bool(dx) and (dx or shared_width(span.box, box) > 0)
            if dx * (span.box.center.x - box.center.x) + dy * (span.box.center.y - box.center.y) > 0
            if not span.box.contains(box.center)
        ]
        if ahead:
            return min(ahead, key=lambda span: distance(span.box, box)).text
    return ""


def _crossing(labels: Sequence[str], spans: Sequence[Span]) -> str:
    """The cell of a table that is under the first label and level with the second."""
    column, row = labels
    cells = (
        span.text
        for top in _places(column, spans)
        for side in _places(row, spans)
        if top.box.center.y < side.box.y1
        for span in spans
        if level(span.box, side.box) and shared_width(span.box, top.box) > 0
        if not span.box.contains(side.box.center)
    )
    return next(cells, "")


def table_in(scene: Scene, query: str | None) -> SeenTable | None:
    """The table that holds or stands under the text `query`, or else the largest."""
    named = None if query is None else [hit.box for hit in Search(scene, every=True).run(query).hits]
    return chosen_table([table for table in tables_of(scene) if table.text()], named)
