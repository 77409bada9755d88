"""What a dialog, a form or a page says above a button, and whether pressing the button agrees to it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from screenlore.automation.safety import wording
from screenlore.automation.safety.views import View
from screenlore.core.geometry import Box
from screenlore.core.layout import distance, holds, in_rows, level, shared_width
from screenlore.core.roles import CONTROL_ROLES, DIALOG_ROLES, FIELD_ROLES, TOGGLE_ROLES
from screenlore.core.tree import Node, Tree

LONGEST_LABEL = 6  # words; anything longer that is not known for a control is a sentence

_PROMPT_ROLES = (*DIALOG_ROLES, "alert", "tooltip")
_SETTINGS = TOGGLE_ROLES | {"combobox"}
_MOST_CHOICES = 4  # a longer row is a toolbar, or a row of a table
_SHORTEST_SENTENCE = 3  # words
_REACH = 4  # in button heights: how near another choice must be, outside a dialog
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


@dataclass(frozen=True)
class Prompt:
    """`sentences` run from the top, and `title` is one of them. `others` label the other choices.

    `ticked` label the checked options, which can decide what the button does.
    """

    sentences: Sequence[str]
    title: str
    others: Sequence[str]
    has_fields: bool
    is_dialog: bool
    ticked: Sequence[str]

    @property
    def questions(self) -> list[str]:
        """The questions that a button answers. "What is your name?" is answered by a field instead."""
        asked = filter(wording.is_question, self.sentences)
        return [each for each in asked if not (self.has_fields and wording.asks_for_input(each))]

    def at_stake(self, label: str) -> str | None:
        """The text, perhaps empty, that a press on `label` agrees to. None if it needs no consent."""
        if wording.declines(label) and not self._echoes(label):
            return next((each for each in self.questions if wording.refusal_loses_work(each, label)), None)
        if option := next(filter(wording.is_risky, self.ticked), None):
            return option
        has_way_out = any(wording.is_way_out(other, label) for other in self.others)
        if not (has_way_out or wording.is_yes(label) or (self.others and (self.is_dialog or self.questions))):
            return self._announced(label)
        if warning := next(filter(wording.warns, [*self.questions, *self.sentences]), None):
            return warning
        if (self.has_fields and not wording.is_yes(label)) or self.questions:
            doubtful = [each for each in self.questions if not wording.is_harmless(each)]
            return next(iter(doubtful or filter(wording.predicts, self.sentences)), None)
        is_known = wording.is_harmless(self.title) and not any(map(wording.predicts, self.sentences))
        return None if is_known else self.title

    def _echoes(self, label: str) -> bool:
        """Under "Cancel this order?", Cancel may be the button that does it."""
        return any(wording.repeats(text, label) for text in (self.title, *self.questions))

    def _announced(self, label: str) -> str | None:
        """A button with no alternative is harmless unless the text says otherwise."""
        if wording.is_assent(label) and (
            total := next(filter(wording.names_a_sum, self.sentences[::-1]), None)
        ):
            return total
        for sentence in self.sentences:
            is_pointed = self.is_dialog or sentence == self.title or sentence in self.questions
            if wording.is_report(sentence):
                continue
            if wording.is_final(sentence) or (is_pointed and wording.is_risky(sentence)):
                return sentence
        is_answer = self.is_dialog or wording.is_assent(label)
        asked = (each for each in self.questions if is_answer or wording.asks_to_confirm(each))
        return next((each for each in asked if not wording.is_harmless(each)), None)


def prompt_of(view: View, button: Node) -> Prompt | None:
    """The prompt that `button` answers, or None. `button` may be any text."""
    is_listed = button in view.tree_nodes
    dialog = _dialog_around(view, button.box)
    nodes = _leaves(dialog.children if dialog else view.tree.roots) if is_listed else list(view.pixel_nodes)
    nodes = [node for node in nodes if not button.box.contains(node.box.center)]
    is_dialog = bool(dialog) or view.has_backdrop
    area = dialog.box if dialog else _panel_with_text(view, button, nodes)
    nodes = [node for node in nodes if not area or area.contains(node.box.center)]
    if not is_listed and wording.is_assent(button.name):
        nodes = [replace(node, role="combobox") if _is_action_list(node, button) else node for node in nodes]
    others = _other_choices(button, nodes, is_listed=is_listed, is_framed=is_dialog or bool(area))
    choices = Box.around(node.box for node in (button, *others))
    is_last = is_dialog and not any(node.box.y1 >= choices.y2 and len(node.name) > 1 for node in nodes)
    is_button = button.role == "button" or is_last or wording.is_assent(button.name)
    if not (is_button or others):
        return None
    rest = [node if is_listed else _as_read(node, area) for node in nodes if node not in others]
    above = list(_section(rest, choices, is_dialog=is_dialog, is_alone=not others))[::-1]
    sentences, title = _sentences(above, is_listed=is_listed)
    if dialog and dialog.name and not any(dialog.name in each or each in dialog.name for each in sentences):
        sentences.insert(0, title := dialog.name)
    inputs = [node for row in above for node in row if area or node.box.x2 > choices.x1]
    has_fields = any(node.role in FIELD_ROLES for node in inputs)
    toggles = (node for row in above for node in row if node.role in TOGGLE_ROLES)
    ticked = [node.name for node in toggles if "checked" in node.states]
    has_options = sum(node.role in TOGGLE_ROLES for node in inputs) > 1  # a lone toggle is "Don't ask again"
    labels = [node.name for node in others]
    prompt = Prompt(sentences, title, labels, has_fields or has_options, is_dialog, ticked)
    is_answer = is_button or prompt.questions or any(map(wording.declines, labels))
    return prompt if is_answer and (sentences or ticked or is_dialog or wording.is_yes(button.name)) else None


def _dialog_around(view: View, box: Box) -> Node | None:
    dialogs = (
        node for node in view.tree_nodes if node.role in _PROMPT_ROLES and node.box.contains(box.center)
    )
    return min(dialogs, key=lambda node: node.box.area, default=None)


def _as_read(node: Node, panel: Box | None) -> Node:
    """Treat a doubtful control as text, since pixels may take a dialog's strip or a banner for a control."""
    is_sentence = len(node.name.split()) > _SHORTEST_SENTENCE or wording.is_question(node.name)
    is_strip = panel is not None and panel.width - node.box.width < node.box.height / 2
    is_doubtful = is_sentence or is_strip or (node.role != "button" and wording.warns(node.name))
    return replace(node, role="text") if is_doubtful and node.role in CONTROL_ROLES - {"link"} else node


def _is_action_list(node: Node, button: Node) -> bool:
    """Whether `node` is probably a list of actions, like "Delete selected" just before Go."""
    gap = button.box.x1 - node.box.x2
    return level(node.box, button.box) and 0 <= gap <= button.box.height and wording.is_risky(node.name)


def _leaves(roots: Sequence[Node]) -> list[Node]:
    """The controls and the texts. A control's children are skipped, as they only repeat its name."""
    leaves, stack = [], list(roots)
    while stack:
        node = stack.pop()
        if node.role in CONTROL_ROLES or not any(below.name for below in Tree(node.children).walk()):
            leaves += [node] if node.role in CONTROL_ROLES or (node.name and node.role != "img") else []
        else:
            stack += node.children
    return leaves


def _panel_with_text(view: View, button: Node, nodes: Sequence[Node]) -> Box | None:
    """The nearest panel with text above `button`. Buttons often sit in a strip of their own inside it."""
    box = button.box
    while (panel := view.panel_around(box)) and panel.area > box.area:
        inside = (node for node in nodes if panel.contains(node.box.center))
        if any(node.box.y2 <= button.box.y1 and len(node.name) > 1 for node in inside):
            return panel
        box = panel
    return None


def _other_choices(button: Node, nodes: Sequence[Node], *, is_listed: bool, is_framed: bool) -> list[Node]:
    """The other choices in the button's row, or stacked with it as on a phone."""

    def is_choice(node: Node) -> bool:
        box, own = node.box, button.box
        is_label = len(node.name) > 1 and len(node.name.split()) <= LONGEST_LABEL
        may_be_pressed = node.role in ("button", "link", button.role) or not (
            is_listed or node.role in _SETTINGS
        )
        if not (is_label and may_be_pressed):
            return False
        is_near = distance(box, own) <= _REACH * own.height
        if level(box, own):
            return is_near or (is_framed and (node.role == "button" or wording.declines(node.name)))
        is_centred = abs(box.center.x - own.center.x) < own.height
        is_stacked = is_centred and distance(box, own) <= _REACH / 2 * own.height
        return is_framed and is_stacked and wording.declines(node.name)

    others = list(filter(is_choice, nodes))
    return others if len(others) < _MOST_CHOICES else []


def _section(nodes: Sequence[Node], choices: Box, *, is_dialog: bool, is_alone: bool) -> Iterator[list[Node]]:
    """The rows that lead up to `choices`, nearest first. On a page, an earlier button ends a section."""
    beside = [node for node in nodes if level(node.box, choices) and node.box.x2 <= choices.x1]
    yield [
        node
        for node in beside
        if node.role in FIELD_ROLES | TOGGLE_ROLES or len(node.name.split()) >= _SHORTEST_SENTENCE
    ]
    above = [node for node in nodes if node.box.center.y < choices.y1 and not level(node.box, choices)]
    column, is_past_heading = choices.grown(choices.height), False
    for row in reversed(in_rows(above, lambda node: node.box)):
        buttons = (node for node in row if node.role == "button" and len(node.name) > 1)
        if not is_dialog and any(shared_width(node.box, column) > 0 for node in buttons):
            return
        # A question may be followed by a list, under a heading of its own, of what it is about.
        if not is_past_heading or any(
            "?" in node.name and wording.asks_to_confirm(node.name) for node in row
        ):
            yield row
        is_past_heading |= is_alone and not is_dialog and any(node.role == "heading" for node in row)


def _sentences(rows: Sequence[Sequence[Node]], *, is_listed: bool) -> tuple[list[str], str]:
    """The sentences of `rows`, and the title among them. Field labels are left out."""
    fields = [node for row in rows for node in row if node.role in FIELD_ROLES]
    labels = {node.name for node in fields if len(node.name.split()) <= 3}
    lines: list[str] = []
    headings: list[str] = []
    for row in rows:
        if row is rows[-1]:  # what stands beside the button, as a list of actions does beside Apply
            headings += [node.value or node.name for node in row if node.role in ("combobox", "text")]
        is_prose = any(node.role not in CONTROL_ROLES for node in row)
        texts = [
            node
            for node in row
            if node.name not in labels
            and len(node.name) > 1
            and (node.role not in CONTROL_ROLES or (node.role == "link" and is_prose and not is_listed))
            and not any(holds(field.box, node.box) for field in fields)
        ]
        headings += [node.name for node in texts if node.role == "heading"]
        for node in texts:
            if lines and not node.name[0].isupper() and node.role != "heading" and lines[-1] not in headings:
                lines[-1] += f" {node.name}"
            else:
                lines.append(node.name)
    lines += [heading for heading in headings if heading and heading not in lines]
    sentences = [part for line in lines for part in SENTENCE_END.split(line) if part.strip()]
    title = next(filter(wording.is_risky, headings), None) or next(iter([*headings, *sentences]), "")
    return sentences, SENTENCE_END.split(title)[0]
