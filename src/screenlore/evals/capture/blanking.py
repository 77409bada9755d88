"""Taking passwords, keys and chosen regions out of a screenshot and its tree, before either is kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from screenlore.automation.observer import read_spans
from screenlore.automation.secrets import Secrets, sounds_secret
from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.roles import DIALOG_ROLES, FIELD_ROLES
from screenlore.core.tree import Node, Tree
from screenlore.evals.capture.credentials import credentials_in

_GREY = (96, 96, 96)
_MARGIN = 3
_FRAMES = ("window", *DIALOG_ROLES)
_SHORTEST_ECHO = 4  # characters: shorter text turns up elsewhere by chance


def secret_fields(tree: Tree) -> list[Node]:
    """A password that its owner has chosen to show is an ordinary field, known by its label."""
    return [
        node
        for node in tree.walk()
        if "password" in node.states or (node.role == "textbox" and node.value and sounds_secret(node.name))
    ]


def without_secrets(picture: Picture, tree: Tree, chosen: Sequence[Box]) -> tuple[Picture, Tree, list[Box]]:
    """The picture and the tree with secrets and `chosen` regions blanked, and the blanked boxes."""
    fields = [node.box for node in secret_fields(tree)]
    leaves = (node for node in tree.walk() if not node.children and node.role not in ("button", "img"))
    texts = [Span(node.value if node.role in FIELD_ROLES else node.name, node.box) for node in leaves]
    seen = credentials_in(read_spans(picture))
    listed = credentials_in([span for span in texts if span.text and "\n" not in span.text])
    # An editor's value has many lines, and only the pixels say where each is.
    lines = (line for span in texts if "\n" in span.text for line in span.text.splitlines())
    typed = [value for line in lines for value in credentials_in([Span(line, picture.size.box)])]
    unseen = [span for span in listed if not any(span.box.overlaps(other.box) for other in seen)]
    boxes = [
        span.box for span in (*seen, *unseen) if not any(box.contains(span.box.center) for box in fields)
    ]
    values = (
        span.text for span in (*seen, *listed, *typed) if sum(map(str.isalnum, span.text)) >= _SHORTEST_ECHO
    )
    echoes = Secrets(read_spans, values)
    blanked = [*chosen, *fields, *(box.grown(_MARGIN) for box in boxes)]
    picture = echoes.cover(blank_picture(picture, blanked))
    return picture, echoes.scrub_tree(blank_tree(tree, [*chosen, *boxes])), blanked


def blank_picture(picture: Picture, regions: Sequence[Box]) -> Picture:
    pixels = picture.pixels.copy()
    for region in regions:
        if region.overlaps(picture.size.box):
            x1, y1, x2, y2 = region.on_grid(picture.size)
            pixels[y1:y2, x1:x2] = _GREY
    return Picture(pixels)


def blank_tree(tree: Tree, regions: Sequence[Box]) -> Tree:
    """Clear the text of nodes that overlap `regions`, and mask that text wherever else it appears."""
    secrets = secret_fields(tree)
    lost: list[str] = []

    def blanked(node: Node) -> Node | None:
        if any(node is secret for secret in secrets):
            lost.append(node.value)
            node = replace(node, value="", children=(), states=node.states | {"password"})
        children = tuple(filter(None, map(blanked, node.children)))
        if not any(map(_worded_part(node).overlaps, regions)):
            return replace(node, children=children)
        lost.extend([node.value, node.name if not node.children or node.role in _FRAMES else ""])
        if not children and any(region.contains(node.box.center) for region in regions):
            return None
        return replace(node, name="", value="", placeholder="", description="", children=children)

    roots = tuple(filter(None, map(blanked, tree.roots)))
    lines = (line for text in lost for line in text.splitlines() if len(line.strip()) >= _SHORTEST_ECHO)
    echoes = Secrets(read_spans, ["\n".join(lines)])
    return echoes.scrub_tree(replace(tree, roots=roots))


def _worded_part(node: Node) -> Box:
    """The part of a node that shows its name. For a window, that is the title bar."""
    if node.role not in _FRAMES or not node.children:
        return node.box
    return node.box._replace(y2=min(child.box.y1 for child in node.children))
