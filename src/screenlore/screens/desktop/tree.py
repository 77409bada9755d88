"""The desktop's accessibility tree: each window's nodes, less what covers them, in frame pixels."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace

from screenlore.core.limits import MAX_NESTING
from screenlore.core.tree import Covered, Node, Tree
from screenlore.screens.desktop.layout import Placement
from screenlore.screens.desktop.nodes import visible_parts
from screenlore.screens.desktop.system import Contents, System, Window, front_window, no_answer

TREE_SECONDS = 10.0


class DesktopTreeReader:
    """Reads on a thread that can be left behind, since a call to a frozen program may never return.

    There is one such thread at a time, so they cannot pile up.
    """

    def __init__(self, system: System) -> None:
        self._system = system
        self._turn = threading.Lock()

    def contents(self, own: Sequence[Window], *, shell: bool) -> Contents:
        deadline = time.monotonic() + TREE_SECONDS
        result: Future[Contents] = Future()

        def work() -> None:
            try:
                result.set_result(self._system.contents(own, shell=shell, deadline=deadline))
            except BaseException as error:
                result.set_exception(error)
            finally:
                self._turn.release()

        if self._turn.acquire(timeout=TREE_SECONDS):
            threading.Thread(target=work, name="screenlore-tree", daemon=True).start()
            if wait([result], deadline - time.monotonic()).done:
                return result.result()
        raise no_answer()

    def read(
        self, own: Sequence[Window], windows: Sequence[Window], placement: Placement, *, shell: bool
    ) -> Tree:
        """The tree of `own`, less what any of `windows` covers or blocks."""
        inside = [each for each in own if each.box.overlaps(placement.area)]
        contents = self.contents(inside, shell=shell)
        roots: list[Node] = []
        covered: list[Covered] = []
        for window in sorted(contents, key=lambda each: each.level):
            nodes = contents[window]
            if window.is_app_window:
                role = "dialog" if window.kind == "dialog" else "window"
                nodes = (Node(role, window.box, window.title, children=nodes),)
            covers = [each.box for each in windows if each.level > window.level]
            nodes = tuple(_in_frame(visible_parts(nodes, placement.area, covers), placement))
            if dialog := blocking_dialog(window, windows):
                by = f"the dialog '{dialog.title}'" if dialog.title else "a dialog"
                covered += (Covered(replace(node, children=()), by) for node in Tree(nodes).walk())
            else:
                roots += nodes
        front = front_window(inside)
        return Tree(tuple(roots), front.title if front else "", front.app if front else "", tuple(covered))


def _in_frame(nodes: Iterable[Node], placement: Placement, nesting: int = 0) -> Iterator[Node]:
    for node in nodes:
        children = _in_frame(node.children, placement, nesting + 1)
        if nesting >= MAX_NESTING - 1:
            yield replace(node, box=placement.to_frame(node.box), children=())
            yield from children
        else:
            yield replace(node, box=placement.to_frame(node.box), children=tuple(children))


def blocking_dialog(window: Window, windows: Sequence[Window]) -> Window | None:
    """The highest modal dialog that keeps input from `window`.

    A dialog blocks the window that it is for, with that window's other dialogs. One that is for no
    window blocks its whole program.
    """
    lineage = _lineage(window, windows)
    for dialog in (each for each in reversed(windows) if each.modal and window.is_app_window):
        if dialog in lineage:
            break
        main = _lineage(dialog, windows)[-1]
        if main == lineage[-1] or (main == dialog and dialog.owner == window.owner):
            return dialog
    return None


def _lineage(window: Window, windows: Sequence[Window]) -> list[Window]:
    """The window, the one that it is a dialog for, and so on."""
    by_id = {each.id: each for each in windows}
    lineage = [window]
    while (parent := by_id.get(lineage[-1].parent)) and parent not in lineage:
        lineage.append(parent)
    return lineage
