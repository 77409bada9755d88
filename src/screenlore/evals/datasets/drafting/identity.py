"""Identity and activity cases: what the app is called, and what is open in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from screenlore.core.files import Record
from screenlore.core.tree import Tree
from screenlore.evals.datasets.drafting.visible_tree import VisibleNode, VisibleTree, is_quotable, key_of
from screenlore.evals.datasets.records import USUAL_QUESTIONS
from screenlore.query.titles import stated_titles, title_parts

# Titles that name no app: a runtime, a file, an address or an untitled page.
_NO_APP = re.compile(
    r"(?:python|java|electron|node|wish|tk|mono|wine|dotnet|navigator|untitled|document|index|home)[\d. w]*"
    r"|.*(?:[/\\•]|\.(?:html?|py|pdf|txt|exe)\b|\w\.\w+\.\w).*",
    re.IGNORECASE,
)
_MOST_WORDS = 4
_MOST_FACTS = 2


def app_names(visible: VisibleTree) -> list[str]:
    """The app's name and then its aliases, or nothing where the tree gives no name that can be trusted."""
    titles = stated_titles(visible.tree)
    parts = title_parts(titles.window)
    names = _program_names(parts, titles.app) if titles.app else _site_names(parts, visible)
    names = list(filter(_is_name, names))
    names += _other_names(names[0], visible) if names else []
    distinct: dict[str, str] = {}
    for name in filter(_is_name, names):
        distinct.setdefault(key_of(name), name)
    return list(distinct.values())


def _other_names(name: str, visible: VisibleTree) -> list[str]:
    """A banner may call the app "Django administration" where the title has "Django site admin"."""
    first = next(iter(banner := _in_banner(visible)), None)
    if not (first and first.node.role in ("text", "link", "heading") and visible.shows_name(first)):
        return []
    pairs = zip(name.split(), first.name.split(), strict=False)
    shared = " ".join(word for word, _ in takewhile(lambda pair: key_of(pair[0]) == key_of(pair[1]), pairs))
    if len(shared) > 3:
        return [first.name, shared]
    is_page = key_of(first.name) in map(key_of, title_parts(stated_titles(visible.tree).window))
    is_largest = all(other.node.box.height < first.node.box.height for other in banner[1:])
    return [first.name] if is_largest and not is_page and first.node.role != "heading" else []


def _in_banner(visible: VisibleTree) -> list[VisibleNode]:
    named = (item for item in visible.front if item.name and not item.node.children)
    return [item for item in named if any(parent.node.role == "banner" for parent in item.parents)]


def _program_names(parts: list[str], program: str) -> list[str]:
    """The title has the name as people write it, where the system has "org.gnome.gedit"."""
    system = _squeezed(program)
    alike = [part for part in parts if len(own := _squeezed(part)) > 2 and (own in system or system in own)]
    return [*alike[-1:], program]


def _site_names(parts: list[str], visible: VisibleTree) -> list[str]:
    """A site's name is at one end of the title, and first in the banner. A title may name only the page."""
    first = next(iter(_in_banner(visible)), None)
    if first and len(parts) > 1 and key_of(first.name) == key_of(parts[0]) and first.node.role != "heading":
        return parts[:1]
    is_brand = first and first.node.role == "text" and visible.shows_name(first)
    if first and is_brand and len(parts) == 1 and not _is_shown(parts[0], visible):
        return [first.name, *parts]
    return parts[-1:]


def identity_drafts(tree: Tree, names: list[str]) -> Iterator[Record]:
    if names:
        several = sum(root.role == "window" for root in tree.roots) > 1
        question = "Which application is in front?" if several else USUAL_QUESTIONS["identity"]
        yield {"kind": "identity", "question": question, "answer": names[0], "aliases": names[1:]}


def activity_drafts(visible: VisibleTree, names: list[str]) -> Iterator[Record]:
    """The key facts are visible things, the most distinctive first, and never the app's name."""
    topics: dict[str, tuple[str, str]] = {}
    for fact, wording in _topics(visible):
        is_app = any(key_of(name) in key_of(fact) for name in names)
        if is_quotable(fact) and len(fact) > 2 and not is_app:
            topics.setdefault(key_of(fact), (fact, wording.format(fact)))
    if chosen := list(topics.values())[:_MOST_FACTS]:
        using = f"Using {names[0]}" if names else "Using an app"
        yield {
            "kind": "activity",
            "question": USUAL_QUESTIONS["activity"],
            "answer": f"{using}, {' and '.join(clause for _, clause in chosen)}.",
            "facts": [fact for fact, _ in chosen],
        }


def _topics(visible: VisibleTree) -> Iterator[tuple[str, str]]:
    titles = stated_titles(visible.tree)
    if titles.dialog and visible.places(titles.dialog):
        yield titles.dialog, 'with the "{}" dialog open'
        return  # a person would mention only the dialog
    for item in visible.front:
        if _is_open_menu(item) and visible.shows(item.name, item.node.box):
            yield item.name, 'with the "{}" menu open'
    for part in title_parts(titles.window)[:1]:
        document = _last_of_path(part)
        if _is_shown(document, visible) and not _NO_APP.fullmatch(document.rpartition(".")[0] or document):
            yield document, 'working on "{}"'
    tabs = [item for item in visible.front if item.node.role == "tab" and "selected" in item.node.states]
    if len(tabs) == 1 and visible.shows_name(tabs[0]):
        yield tabs[0].name, 'on the "{}" tab'
    headings = [item for item in visible.front if item.node.role == "heading" and visible.shows_name(item)]
    for heading in sorted(headings, key=lambda item: -round(item.node.box.height / 4))[:1]:
        yield heading.name, 'looking at "{}"'


def _is_shown(title: str, visible: VisibleTree) -> bool:
    """Whether `title` shows alone or as part of a title, and not as a word of some other text."""
    parts = (part for span in visible.spans for part in title_parts(span.text))
    return any(key_of(_last_of_path(part)) == key_of(title) for part in parts)


def _last_of_path(text: str) -> str:
    return re.split(r"[/\\]", text)[-1]


def _is_open_menu(item: VisibleNode) -> bool:
    below = Tree(item.node.children).walk()
    return item.node.role in ("menu", "menuitem") and any(node.role.startswith("menuitem") for node in below)


def _is_name(text: str) -> bool:
    is_short = len(text.split()) <= _MOST_WORDS and is_quotable(text)
    return is_short and any(map(str.isalpha, text)) and not _NO_APP.fullmatch(text)


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
