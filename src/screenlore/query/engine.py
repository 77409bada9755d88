"""From a query and a scene to what the query names."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import in_reading_order, shared_width
from screenlore.core.roles import Kind
from screenlore.query.dialogs import dialogs_in, dialogs_titled, in_dialogs
from screenlore.query.elements import CONTAINERS, FIELDS, PRESSABLE, TOGGLES, Element, Scene, has_state
from screenlore.query.fields import field_of, past_lists
from screenlore.query.icons import find_icons, meaning_of
from screenlore.query.labels import Fit, Hit, find_label, stands_alone
from screenlore.query.paraphrase import find_paraphrase, says_all_of
from screenlore.query.parse import DEEPEST_ANCHOR, Target, icon_readings, readings
from screenlore.query.relations import in_region, nearest, related
from screenlore.query.tables import Cell, cell_at_address, cells_in_rows

_FIELD_TIE = 2.5  # in the costs of `field_of`
_ALONG_A_FIELD = ("right", "row", "beside", "inside")
_DRAWN_KINDS = (None, "icon", "button", "link", "item", "tab")


@dataclass(frozen=True)
class SearchResult:
    """The hits that fit equally well, in reading order. `fit` is the worst fit of any hit or anchor."""

    hits: Sequence[Hit] = ()
    fit: Fit = Fit.PARAPHRASE
    is_labelled: bool = False  # whether labels picked them and their anchors, and not kind or place alone
    anchors: Sequence[Hit] = ()


class Search:
    """One query on one scene. With `every`, a relation or a region keeps all that fit, not the nearest.

    With `exact`, only what is fit to act on is found: a whole label, an icon, or a part that was asked for.
    """

    def __init__(
        self, scene: Scene, *, wants_field: bool = False, every: bool = False, exact: bool = False
    ) -> None:
        self._scene, self._wants_field, self._every, self._exact = scene, wants_field, every, exact
        self._labelled: dict[str, list[Hit]] = {}
        self._anchors: dict[str, SearchResult] = {}
        self.passed_over: list[Hit] = []  # they bear the label, but fail the rest of the query

    def run(self, query: str, depth: int = 0) -> SearchResult:
        """Text comes first. An icon is taken where the query asks for one, or no label will do."""
        self.passed_over = self.passed_over if depth else []
        written = self._best_of(readings(query), depth)
        if written.fit < Fit.ALIKE and (cells := self.cells(query, depth)):
            return SearchResult([cell.as_hit() for cell in cells], Fit.ALIKE)
        if self._scene.icons is None or (self._wants_field and not depth):
            return written
        drawn = icon_readings(query)
        if written.hits and not all(map(_is_in_sentence, written.hits)):
            says_icon = any(hit.element.is_icon or " icon" in hit.span.text.lower() for hit in written.hits)
            drawn = [target for target in drawn if target.kind == "icon" and not says_icon]
        elif self.passed_over:
            # A label in the wrong state must not let an icon through.
            drawn = [target for target in drawn if target.kind == "icon" or not target.states]
        pictured = self._best_of([target for target in drawn if target.kind in _DRAWN_KINDS], depth)
        return pictured if pictured.hits else written

    def cells(self, query: str, depth: int = 0) -> list[Cell]:
        """The cells of a table that the query names, as in "Price in the row of Washer" or "cell D5"."""
        if cell := cell_at_address(query, self._scene):
            return [cell]
        for target in readings(query) if depth < DEEPEST_ANCHOR else ():
            if (
                target.label
                and [relation for relation, _ in target.relations] == ["row"]
                and not target.states
            ):
                anchors = self._anchor(target.relations[0][1], depth + 1).hits
                if anchors and (cells := list(cells_in_rows(target.label, anchors, self._scene))):
                    return cells if target.ordinal is None else []
        return []

    def _best_of(self, targets: Sequence[Target], depth: int) -> SearchResult:
        best = SearchResult()
        for target in targets:
            if self._wants_field and not depth and target.kind not in FIELDS:
                target = replace(target, kind="field", needs_kind=False)
            result = self._resolve(target, depth)
            if result.hits and (not best.hits or result.fit > best.fit):
                best = result
            if best.fit == Fit.EXACT:
                break
        return best

    def _resolve(self, target: Target, depth: int) -> SearchResult:
        hits = self._described(target, depth)
        if target.is_in_dialog:
            hits = in_dialogs(hits, self._scene)
        if not hits or (target.relations and depth >= DEEPEST_ANCHOR):
            return SearchResult()
        keeps_all = target.ordinal is not None or (self._every and not depth)
        anchors = [self._around(hits, anchor)._anchor(anchor, depth + 1) for _, anchor in target.relations]
        for (relation, _), anchor in zip(target.relations, anchors, strict=True):
            measured = related(hits, relation, anchor.hits, self._scene)
            if not any(measured) and relation in _ALONG_A_FIELD:
                measured = [
                    _along(field, hits)
                    for field in _fields(anchor.hits, self._scene, FIELDS)
                    if field.box.width > 3 * field.box.height
                ]
            if not any(measured) and relation in ("right", "left", "beside"):
                measured = related(hits, relation, _lists_choosing(anchor.hits, self._scene), self._scene)
            if relation == "right" and target.kind == "field" and not (target.label or keeps_all):
                measured = [list(past_lists(some, self._scene.elements)) for some in measured]
            picked = (hit for some in measured for hit in _pick(some, target, keeps_all or len(anchors) > 1))
            hits = list(dict.fromkeys(picked))
        if target.region:
            placed = in_region(hits, target.region, self._scene.size, anywhere=target.is_extreme)
            hits = _pick(placed, target, keeps_all and not target.is_extreme)

        # State comes after the best is chosen: the wrong state must not let a worse label through.
        best = _best(hits, target, is_anchor=depth > 0)
        distinct = {hit.box: hit for hit in reversed(_in_state(best, target))}
        hits = in_reading_order(distinct.values(), lambda hit: hit.box)
        if target.ordinal is not None:
            hits = hits[target.ordinal :][:1] if -len(hits) <= target.ordinal else []
        elif target.label and not (depth or self._every):
            hits = _top(hits, _is_enabled)  # last of all, as a disabled one still counts for order and place
        fit = min([Fit.EXACT, *(hit.fit for hit in hits), *(_as_anchor(anchor.fit) for anchor in anchors)])
        is_labelled = bool(target.label) and all(anchor.is_labelled for anchor in anchors)
        return SearchResult(
            hits, fit, is_labelled, [hit for each in anchors for hit in (*each.hits, *each.anchors)]
        )

    def _around(self, hits: Sequence[Hit], anchor: str) -> Search:
        """Rows are counted only in the tables that hold what is asked for."""
        if not any(each.kind == "row" and each.ordinal is not None for each in readings(anchor)):
            return self
        boxes = (grid.box for grid in self._scene.grids())
        tables = [box for box in boxes if any(box.contains(hit.box.center) for hit in hits)]
        return Search(self._scene.within(Box.around(tables)), exact=self._exact) if tables else self

    def _anchor(self, query: str, depth: int) -> SearchResult:
        if query not in self._anchors:
            self._anchors[query] = self.run(query, depth)
        return self._anchors[query]

    def _described(self, target: Target, depth: int) -> list[Hit]:
        """What has the target's label, kind and colour, wherever it stands."""
        if target.is_drawn:
            return self._pictured(target)
        hits = self._candidates(target)
        if not depth and target.label:
            self.passed_over += hits
        if self._exact:
            hits = [hit for hit in hits if _is_exact(hit, target, is_anchor=depth > 0)]
        if (target.needs_exact or target.is_doubtful) and not target.is_part:
            hits = [hit for hit in hits if hit.fit > Fit.PART]
        hits = _of_kind(hits, target, self._scene)
        if target.is_doubtful and len(_best(hits, target)) < 2:
            return []
        if target.colour:
            hits = [hit for hit in hits if target.colour in hit.element.colours]
        return hits if target.label else _in_state(hits, target)

    def _pictured(self, target: Target) -> list[Hit]:
        is_called_icon = target.kind == "icon"
        if self._exact and target.may_be_longer:
            return []
        # "Open in Terminal" and "Last Page" are labels, and not icons in some place.
        if (target.needs_exact or target.is_doubtful) and not target.kind:
            return []
        meaning = meaning_of(target.label, is_called_icon=is_called_icon, exact=self._exact)
        if meaning is None or self._scene.icons is None or (target.needs_kind and not is_called_icon):
            return []
        icons = [
            icon
            for icon in self._scene.icons()
            if target.colour in (None, *icon.colours)
            # The app's own name for it counts for more than its drawing: "Delete account" is not "Delete".
            if is_called_icon or (meaning_of(icon.name) == meaning if icon.name else not icon.has_caption)
        ]
        is_placed = bool(target.relations or target.region) or target.ordinal is not None
        return find_icons(meaning, icons, keeps_all=self._every or is_placed)

    def _candidates(self, target: Target) -> list[Hit]:
        elements = self._scene.elements
        if not target.label:
            if not (target.kind or target.relations or target.states):
                return []
            if target.kind == "dialog":
                return dialogs_in(self._scene)
            if target.kind == "link":
                elements = [*elements, *(link for element in elements for link in element.links)]
            elif target.kind == "icon" and self._scene.icons:  # some were read as a letter
                listed = [each.box for each in elements if each.kind == "icon" or each.is_icon]
                drawn = (icon for icon in self._scene.icons() if not any(map(icon.box.overlaps, listed)))
                elements = [*elements, *drawn]
            things = (each for each in elements if each.kind not in ("group", "dialog"))
            return [Hit(each, Fit.EXACT, each.label or Span("", each.box)) for each in things]
        if target.label not in self._labelled:
            self._labelled[target.label] = find_label(target.label, elements)
        if self._labelled[target.label] or target.is_quoted or target.is_part:
            return self._labelled[target.label]
        return find_paraphrase(target.label, elements)


def _is_exact(hit: Hit, target: Target, *, is_anchor: bool) -> bool:
    if target.may_be_longer:
        return False
    match hit.fit:
        case Fit.PART:
            return target.is_part or (is_anchor and stands_alone(hit))
        case Fit.PARAPHRASE:
            return says_all_of(target.label, hit.span.text)
    return hit.fit != Fit.MISREAD


def _is_enabled(hit: Hit) -> int:
    return 0 if "disabled" in hit.element.states else 1 if "disabled" in hit.element.unknown else 2


def _is_in_sentence(hit: Hit) -> bool:
    return hit.fit == Fit.PART and 3 * len(hit.span.text) < len(hit.element.text)


def _as_anchor(fit: Fit) -> Fit:
    """A part is as good an anchor as a whole label: "INV-1014" in "INV-1014 Acme"."""
    return Fit.ALIKE if fit == Fit.PART else fit


def _pick(measured: Sequence[tuple[float, Hit]], target: Target, keeps_all: bool) -> list[Hit]:
    best = _best([hit for _, hit in measured], target)
    kept = set(best)
    return best if keeps_all else nearest([(gap, hit) for gap, hit in measured if hit in kept])


def _of_kind(hits: list[Hit], target: Target, scene: Scene) -> list[Hit]:
    kind = target.kind
    if not target.label:
        if kind in (None, "text"):
            return [hit for hit in hits if hit.element.kind != "row" and (hit.element.text or not kind)]
        kinds = FIELDS if kind == "field" else {kind}
        return [
            _whole(hit)
            for hit in hits
            if hit.element.kind in kinds or (kind == "icon" and hit.element.is_icon)
        ]
    if kind == "slider":
        return _fields(hits, scene, {kind})
    if kind in FIELDS:
        return _fields(hits, scene, FIELDS | {"slider"})
    if kind in TOGGLES:
        return [_whole(hit) for hit in hits if hit.element.kind in TOGGLES]
    if kind == "dialog":
        return dialogs_titled(hits, scene)
    if kind == "row":
        rows = [element for element in scene.elements if element.kind == "row"]
        return [
            _whole(replace(hit, element=row))
            for hit in hits
            for row in rows
            if row.box.contains(hit.box.center)
        ]
    if target.needs_kind:
        return [hit for hit in hits if hit.element.kind == kind and hit.fit > Fit.PART]
    if kind == "icon" and scene.icons:
        hits = [hit for hit in hits if _may_be_icon(hit.element, scene.icons)]
    if kind in PRESSABLE and kind != "link":
        # A word in a sentence is no button, though a flat button does look like plain text.
        return [hit for hit in hits if hit.fit != Fit.PART or hit.element.kind in PRESSABLE]
    return hits


def _may_be_icon(element: Element, icons: Callable[[], Sequence[Element]]) -> bool:
    """The Build of a menu bar is no "Build icon". A caption stands for its icon, and a letter may be one."""
    if element.kind in ("icon", "button") or element.is_icon or len(element.text) == 1:
        return True
    near = element.box.grown(2 * element.text_box.height)
    return any((near if icon.has_caption else element.box).overlaps(icon.box) for icon in icons())


def _whole(hit: Hit) -> Hit:
    """The control itself, and not the text beside it."""
    return replace(hit, span=replace(hit.span, box=hit.element.box, words=()))


def _fields(labels: Sequence[Hit], scene: Scene, kinds: Collection[Kind]) -> list[Hit]:
    """The field of each label, unless an equally good label has one that is much less far-fetched."""
    found = [(label, *pair) for label in labels if (pair := field_of(label, scene.elements, kinds))]
    hits = []
    for label, cost, field in found:
        least = min(
            rival_cost
            for rival, rival_cost, _ in found
            if rival.fit == label.fit and rival.element.covered == label.element.covered
        )
        if cost <= least + _FIELD_TIE:
            hits.append(_whole(replace(label, element=field, closeness=0)))
    return hits


def _lists_choosing(options: Sequence[Hit], scene: Scene) -> list[Hit]:
    """The buttons beside a list act on what is chosen in it, whichever row they are level with."""
    return [
        _whole(replace(option, element=each))
        for option in options
        if "selected" in option.element.states
        for each in scene.elements
        if each.kind == "select" and each.box.contains(option.box.center)
    ]


def _along(field: Hit, hits: Sequence[Hit]) -> list[tuple[float, Hit]]:
    """The plus "right of Quantity" may be in the field under that label, or at its end."""
    reach = field.box._replace(x2=field.box.x2 + 2.5 * field.box.height)
    return [(0, hit) for hit in hits if reach.contains(hit.box.center) and hit.element is not field.element]


def _in_state(hits: list[Hit], target: Target) -> list[Hit]:
    return [
        hit for hit in hits if all(has_state(hit.element, state) == wanted for state, wanted in target.states)
    ]


def _best(hits: list[Hit], target: Target, *, is_anchor: bool = False) -> list[Hit]:
    """Narrow by one preference after another. What is left is a tie.

    A control beats plain text as a thing to act on, but either serves as an anchor.
    """
    hits = _top(hits, lambda hit: hit.fit)
    # A dialog's title does not stand in for the button of that name behind the dialog.
    takes_heading = is_anchor or target.kind == "heading" or not target.label
    hits = _top(
        hits, lambda hit: not hit.element.covered and (takes_heading or hit.element.kind != "heading")
    )
    if not target.label:
        return hits
    hits = _top(hits, lambda hit: not _is_in_sentence(hit))
    preferred = (
        hits if is_anchor and not target.kind else _top(hits, lambda hit: _standing(hit.element, target.kind))
    )
    preferred = _top(preferred, lambda hit: not hit.element.covered)
    best = set(_top(preferred, lambda hit: hit.closeness))
    return [hit for hit in hits if hit in best or any(_is_twin(hit, other) for other in best)]


def _top(hits: list[Hit], merit: Callable[[Hit], int]) -> list[Hit]:
    most = max(map(merit, hits), default=0)
    return [hit for hit in hits if merit(hit) == most]


def _standing(element: Element, wanted: Kind | None) -> int:
    kind = element.kind
    if kind == wanted or (wanted == "icon" and element.is_icon):
        return 4
    if kind in CONTAINERS or (kind == "icon" and element.name):  # a picture that only has a name
        return 0
    return 3 if kind in PRESSABLE else 1 if kind == "heading" else 2


def _is_twin(hit: Hit, other: Hit) -> bool:
    """Whether plain text is in a column of like buttons. Its outline may have been too faint to see."""
    a, b = hit.box, other.box
    return (
        hit.element.kind == "text"
        and hit.element.source == "pixels"
        and hit.span.text == other.span.text
        and hit.element.colours <= other.element.colours
        and max(abs(a.width - b.width), abs(a.height - b.height)) <= 1
        and shared_width(a, b) >= a.width - 2
        and not a.overlaps(b)
    )
