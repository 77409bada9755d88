"""Controls that their state singles out, such as the selected tab."""

from __future__ import annotations

from collections.abc import Iterator

from screenlore.core.tree import State
from screenlore.evals.datasets.drafting.visible_tree import VisibleNode, VisibleTree

# A role, a state, whether the control has it, and the word for that.
_STATES: tuple[tuple[str, State, bool, str], ...] = (
    ("tab", "selected", True, "selected"),
    ("option", "selected", True, "selected"),
    ("radio", "checked", True, "selected"),
    ("checkbox", "checked", True, "checked"),
    ("checkbox", "checked", False, "unchecked"),
    ("switch", "checked", True, "on"),
    ("switch", "checked", False, "off"),
    ("button", "disabled", True, "disabled"),
)


def singled_out(visible: VisibleTree) -> Iterator[tuple[str, VisibleNode]]:
    """Each is the only one of several of its role to be in that state."""
    for role, state, has_it, word in _STATES:
        peers = [item for item in visible.items if item.node.role == role]
        fitting = [item for item in peers if (state in item.node.states) == has_it]
        is_sure = not any(state in item.node.unknown or "mixed" in item.node.states for item in peers)
        if is_sure and len(peers) > len(fitting) == 1 and fitting[0] in visible.front:
            yield word, fitting[0]
