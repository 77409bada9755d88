"""One scene from two sources. The tree says what things are, and the pixels add what it leaves out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rapidfuzz.fuzz import partial_ratio

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import HeightIndex, distance
from screenlore.core.tables import Grid
from screenlore.core.tree import Tree
from screenlore.models.builtin.tree import has_lines
from screenlore.models.builtin.witness import reads_as
from screenlore.query.elements import CONTAINERS, FIELDS, PRESSABLE, TOGGLES, Element, Scene
from screenlore.query.phrases import skeleton
from screenlore.query.text import lines_of

_SAME_TEXT = 80  # of 100, which allows for a caret on the first letter


def merged(tree: Tree, listed: Scene, drawn: Scene) -> Scene:
    """`listed` is what the pixels bear out of `tree`."""
    merge = _Merge(tree, listed.elements)
    extra = [kept for element in drawn.elements if (kept := merge.add(element))]
    icons = drawn.icons

    def grids() -> list[Grid]:
        stated = listed.grids()
        return [
            *stated,
            *(grid for grid in drawn.grids() if not any(grid.box.overlaps(s.box) for s in stated)),
        ]

    return replace(
        drawn,
        elements=[*merge.listed(), *extra],
        panel_around=partial(smaller_panel, listed.panel_around, drawn.panel_around),
        icons=icons and (lambda: list(map(merge.named, icons()))),
        grids=grids,
    )


def smaller_panel(
    listed: Callable[[Box], Box | None], drawn: Callable[[Box], Box | None], box: Box
) -> Box | None:
    """A card often has no role, and a table's row often has no border."""
    return min(filter(None, (listed(box), drawn(box))), key=lambda panel: panel.area, default=None)


def _is_hint(drawn: Element, field: Element) -> bool:
    """An editor that draws its own text has no value in the tree either, so that alone does not tell."""
    said = skeleton(drawn.text)
    is_stated = any(partial_ratio(said, skeleton(name.text)) >= _SAME_TEXT for name in field.names)
    return field.value == "" and (is_stated or drawn.value == "")


class _Merge:
    def __init__(self, tree: Tree, listed: Sequence[Element]) -> None:
        self._listed = {element: element for element in listed}  # each as the tree gave it, and as it is now
        self._index = HeightIndex(listed, lambda element: Box.around([element.box, element.text_box]))
        self._relabelled: set[Element] = set()  # texts that have become the label of a toggle
        self._tree = tree
        self._is_hit_tested = has_lines(tree)  # so it knows better than the pixels what is covered

    def listed(self) -> list[Element]:
        return [now for node, now in self._listed.items() if node not in self._relabelled]

    def add(self, drawn: Element) -> Element | None:
        """Lend the tree what the pixels know of this element. What the tree lacks of it is returned."""
        if drawn.kind == "row":
            return None if any(each.kind == "row" for each in self._at(drawn.box)) else drawn
        if drawn.kind == "dialog":
            return self._add_dialog(drawn)
        if drawn.kind in TOGGLES:
            return self._add_toggle(drawn)
        if owner := self._saying(drawn):
            self._lend(owner, drawn)
            return self._rest_of(drawn)
        if control := self._control_at(drawn.text_box):
            if control.kind in FIELDS and drawn.label:  # a placeholder, or a value that overflows
                label = replace(drawn.label, void="a placeholder" if _is_hint(drawn, control) else "")
                return replace(
                    drawn, kind="text", box=label.box, label=label, states=frozenset(), covered_by=""
                )
            self._lend(control, drawn)
            return replace(drawn, kind="text", box=drawn.text_box) if len(drawn.text) > 2 else None
        if self._is_only_a_frame(drawn):
            if not drawn.label:
                return None
            drawn = replace(drawn, kind="text", box=drawn.text_box, value=None)
        said = skeleton(drawn.text)  # it may be one line, or one piece, of a text that is covered
        covers = (
            each.covered_by
            for each in self._at(drawn.text_box)
            if each.covered and len(said) > 1 and said in skeleton(each.name)
        )
        return replace(
            drawn, covered_by=next(covers, "") or self._cover_at(drawn.text_box) or drawn.covered_by
        )

    def _is_only_a_frame(self, drawn: Element) -> bool:
        """Fields do not overlap, and a page lists all of them but those on a canvas."""
        if drawn.kind in FIELDS and any(each.kind in FIELDS for each in self._overlapping(drawn.box)):
            return True
        is_on_canvas = any(each.kind == "icon" for each in self._at(drawn.box))
        return drawn.kind == "field" and self._is_hit_tested and not is_on_canvas

    def named(self, icon: Element) -> Element:
        """An icon, with the name and the state of the control that it is drawn on."""
        control = self._control_at(icon.box)
        if control is None or control.kind in FIELDS:
            return replace(icon, covered_by=self._cover_at(icon.box) or ("" if control else icon.covered_by))
        now = self._listed.get(control, control)
        return replace(
            icon,
            name=now.title,
            states=now.states,
            unknown=now.unknown,
            covered_by=now.covered_by,
            source="tree",
        )

    def _add_dialog(self, dialog: Element) -> Element | None:
        """An app may give its dialog no role. If the tree lists its contents and nothing covered, that
        speaks for a card."""
        if any(each.kind == "dialog" for each in self._at(dialog.box)):
            return None
        inside = (each for each in self._overlapping(dialog.box) if each.box.area < dialog.box.area)
        if self._tree.covered or not any(dialog.box.contains(each.box.center) for each in inside):
            return dialog
        return None if dialog.is_doubtful else replace(dialog, is_doubtful=self._is_hit_tested)

    def _add_toggle(self, toggle: Element) -> Element | None:
        control, text = self._control_at(toggle.box), self._saying(toggle) if toggle.label else None
        if text:
            self._lend(text, replace(toggle, kind="text", states=toggle.states & {"disabled"}))
            toggle = replace(toggle, label=text.label if text.kind == "text" and not text.is_cut else None)
        if control is None:  # the app draws it with no role
            if text and toggle.label:
                self._relabelled.add(text)
            return replace(toggle, covered_by=(self._listed[text] if text else toggle).covered_by)
        self._lend_cover(control, toggle)
        if "checked" in control.unknown - toggle.unknown:
            now, marks = self._listed[control], toggle.states & {"checked", "mixed"}
            self._listed[control] = replace(now, states=now.states | marks, unknown=now.unknown - {"checked"})
        if control.kind in TOGGLES and not control.names and toggle.label:
            self._listed[control] = replace(self._listed[control], label=toggle.label)
        elif toggle.label and not text:
            return Element("text", toggle.text_box, toggle.label, colours=toggle.colours)
        return None

    def _saying(self, drawn: Element) -> Element | None:
        """The node whose text this is."""
        box = drawn.text_box
        near = [each for each in self._overlapping(box) if each.kind not in CONTAINERS]
        for each in near:
            lines = lines_of(each.label) if each.label else []
            is_there = any(line.box.contains(box.center) or box.contains(line.box.center) for line in lines)
            if is_there and (drawn.label or drawn.kind not in FIELDS):
                return each
        return next((each for each in near if each.covered and reads_as(drawn.text, each.name)), None)

    def _rest_of(self, drawn: Element) -> Element | None:
        """Its words that are in no node, such as those that a style sheet adds."""
        taken = [
            each.text_box.grown(2)
            for each in self._overlapping(drawn.text_box)
            if each.kind not in CONTAINERS
        ]
        words = tuple(
            word
            for word in (drawn.label.words if drawn.label else ())
            if sum(map(str.isalnum, word.text)) > 1
            and not any(box.contains(word.box.center) for box in taken)
        )
        if not words:
            return None
        box = Box.around(word.box for word in words)
        label = Span(
            " ".join(word.text for word in words), box, min(word.score or 0 for word in words), words
        )
        return replace(drawn, kind="text", box=box, label=label, links=())

    def _lend(self, node: Element, drawn: Element) -> None:
        now = self._listed[node]
        now = replace(now, colours=now.colours | drawn.colours)
        if node.covered and drawn.label:
            now = replace(now, label=replace(drawn.label, text=node.name, score=None, words=()))
        if "selected" in now.unknown and "selected" not in drawn.unknown:
            now = replace(
                now, states=now.states | (drawn.states & {"selected"}), unknown=now.unknown - {"selected"}
            )
        if node.kind == "text":  # it has no role, so the tree cannot say that it is a button, or disabled
            if "disabled" in drawn.states | drawn.unknown and "disabled" not in now.states:
                now = replace(now, unknown=now.unknown | {"disabled"})
            if drawn.kind in ("button", "tab") and drawn.box.area < 20 * node.text_box.area:
                now = replace(now, kind=drawn.kind, box=drawn.box, name=now.name if now.is_cut else "")
        # Qt calls a disabled tab enabled, and a page may disable a button by its style and its script.
        if "disabled" in drawn.states - now.states and (drawn.label or (self._is_hit_tested and node.label)):
            now = replace(now, unknown=now.unknown | {"disabled"})
        self._listed[node] = now
        self._lend_cover(node, drawn)

    def _lend_cover(self, node: Element, drawn: Element) -> None:
        now = self._listed[node]
        if not (self._is_hit_tested or now.covered or drawn.covered_by == ""):
            self._listed[node] = replace(now, covered_by=drawn.covered_by)

    def _control_at(self, box: Box) -> Element | None:
        controls = [e for e in self._at(box) if e.kind in (*PRESSABLE, *FIELDS, "slider") and not e.covered]
        # A picture may hold text and controls of its own.
        controls = [each for each in controls if each.kind != "icon" or each.box.area < 9 * box.area]
        return min(controls, key=lambda each: each.box.area, default=None)

    def _cover_at(self, box: Box) -> str | None:
        """What covers the node that is drawn here, unless something in front has its text close by."""
        if self._tree.covered and self._tree.roots and not self._is_hit_tested:
            # A modal dialog blocks a whole window, with all that the tree leaves out of it.
            blocked = Box.around(node.box for node, _ in self._tree.covered)
            is_in_front = any(root.box.contains(box.center) for root in self._tree.roots)
            return self._tree.covered[0].by if blocked.contains(box.center) and not is_in_front else ""
        behind = [
            each for each in self._at(box) if each.covered and (each.kind in PRESSABLE or each.kind in FIELDS)
        ]
        if not behind:
            return ""
        in_front = (
            e for e in self._index.beside(box, 3 * box.height) if not e.covered and e.kind not in CONTAINERS
        )
        return "" if any(distance(e.box, box) < 3 * box.height for e in in_front) else behind[0].covered_by

    def _at(self, box: Box) -> list[Element]:
        return [each for each in self._index.beside(box) if each.box.contains(box.center)]

    def _overlapping(self, box: Box) -> list[Element]:
        return [
            each for each in self._index.beside(box) if each.box.overlaps(box) or each.text_box.overlaps(box)
        ]
