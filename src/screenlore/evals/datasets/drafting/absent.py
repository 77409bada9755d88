"""Absent cases: labels that are in neither the tree nor the pixels, mostly near misses of real ones."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from screenlore.core.files import Record
from screenlore.core.layout import level
from screenlore.evals.datasets.drafting.click import NOUNS, Control
from screenlore.evals.datasets.drafting.places import row_name, row_of
from screenlore.evals.datasets.drafting.visible_tree import TEXTS, VisibleTree, is_quotable, key_of


def _alternatives(*lines: str) -> list[list[list[str]]]:
    """Each line holds words that can replace one another to change a meaning. A slash joins synonyms."""
    return [[choice.split("/") for choice in line.split()] for line in lines]


_FIRST_WORDS = _alternatives(
    "import/load/open/upload export/download/save print",
    "send/submit/confirm cancel/abort/stop schedule",
    "add/new/create/insert duplicate/copy/clone delete/remove/clear/discard rename",
    "next/forward previous/back/prev",
    "increase decrease",
    "expand collapse",
    "first last",
)
_LAST_WORDS = _alternatives(
    "all none",
    "in out",
    "window tab folder/directory",
    "line/row column paragraph",
    "month year week",
    "horizontally vertically",
)
# Common labels for each role, used on a screen that has other controls of that role.
_LIKELY = {
    "menuitem": ("Bookmarks", "History", "Tools", "Window"),
    "tab": ("Privacy", "Network", "History", "Advanced"),
    "link": ("Pricing", "Careers", "Changelog"),
    "checkbox": ("Remember me", "Start minimised", "Send crash reports"),
    "button": ("Unsubscribe", "Join meeting", "Flight mode"),
}
_CODE = re.compile(r"([^\W\d]+(?:-| ?#)?)(\d+)")  # "INV-1014" or "temp1", and not a count as in "Open 12"
_STEPS = (1, -1, 2, -2, 10)
_STEM = 5  # letters, so that "Bookmark" on the screen rules out "Bookmarks"


def absent_drafts(visible: VisibleTree, controls: Sequence[Control]) -> Iterator[Record]:
    yield from _from_other_rows(visible, controls)
    said = [text for item in visible.items for text in (item.node.name, item.node.value)]
    everything = key_of(" ".join([*said, visible.tree.title, *(span.text for span in visible.spans)]))
    roles = set()
    for item in visible.front:
        role, name = item.node.role, item.bare_name
        if (role in NOUNS or role in TEXTS) and is_quotable(name) and visible.shows_name(item):
            roles.add(role)
            is_command = role in ("button", "link", "menuitem")
            near = [*_renumbered(name, everything), *(_reworded(name, everything) if is_command else ())]
            yield from (_draft(label, role, "near miss") for label in near[:1])
    for role, labels in _LIKELY.items():
        for label in labels if role in roles else ():
            if not any(word[:_STEM] in everything for word in key_of(label).split() if len(word) > 3):
                yield _draft(label, role, "likely label")


def _from_other_rows(visible: VisibleTree, controls: Sequence[Control]) -> Iterator[Record]:
    """A button that several rows of a table have, asked for in a row that has none."""
    buttons = [each for each in controls if each.item.node.role == "button" and each.target == "text"]
    for control in {each.name: each for each in buttons if row_name(visible, each.item)}.values():
        places = [span.box for span in visible.places(control.name)]
        own = next((each for each in control.item.parents if each.node.role in ("table", "grid")), None)
        cells = (
            [each for each in visible.inside(own) if each.node.role in ("cell", "gridcell")]
            if own and places[1:]
            else []
        )
        for cell in cells:
            names = (key_of(each.name) for each in row_of(visible, cell))
            is_lacking = key_of(control.name) not in names and not any(
                level(cell.node.box, at) for at in places
            )
            if is_lacking and visible.is_clear(cell) and (row := row_name(visible, cell)):
                question = f'{control.words} in the row of "{row}"'
                yield {"kind": "absent", "question": question, "tags": {"rule": "repeated label"}}


def _renumbered(name: str, everything: str) -> Iterator[str]:
    if code := _CODE.fullmatch(name):
        for number in (str(int(code[2]) + step).zfill(len(code[2])) for step in _STEPS):
            # A reader could take a lone digit for a letter, as in "templ", so those two are not asked for.
            is_new = number not in everything if number[1:] else key_of(code[1] + number) not in everything
            if number.isdigit() and is_new and number not in ("0", "1"):
                yield code[1] + number


def _reworded(name: str, everything: str) -> Iterator[str]:
    """A label of a few words with one changed, to a word that has no synonym on the screen."""
    words = name.split()
    for index, groups in ((0, _FIRST_WORDS), (len(words) - 1, _LAST_WORDS)) if 1 < len(words) < 5 else ():
        for rivals in (rivals for rivals in groups if any(words[index].lower() in same for same in rivals)):
            for same in rivals:
                if not re.search(rf"\b(?:{'|'.join(same)})", everything):
                    other = same[0].capitalize() if words[index][0].isupper() else same[0]
                    yield " ".join([*words[:index], other, *words[index + 1 :]])


def _draft(label: str, role: str, rule: str) -> Record:
    return {"kind": "absent", "question": f'"{label}" {NOUNS.get(role, "")}'.strip(), "tags": {"rule": rule}}
