"""What could be the thing that a query names, where nothing surely is."""

from __future__ import annotations

from collections.abc import Sequence

from screenlore.query.elements import Element
from screenlore.query.icons import meaning_of
from screenlore.query.parse import readings
from screenlore.query.phrases import same_words

_LEAST_CHANCE = 0.1


def icon_guesses(query: str, icons: Sequence[Element], *, by_meaning: bool) -> list[Element]:
    """Those that may have been learnt under its name and then, `by_meaning`, those that look the part."""
    labels = [each.label for each in readings(query) if each.label and not each.is_quoted]
    learnt = [
        icon for icon in icons if any(same_words(name, label) for name in icon.guesses for label in labels)
    ]
    words = [*labels, *(word for label in labels for word in label.split())] if by_meaning else []
    wanted = {name for word in words if (meaning := meaning_of(word)) for names in meaning for name in names}
    chances = {icon: sum(icon.drawings.get(name, 0) for name in wanted) for icon in icons if not icon.name}
    drawn = sorted(
        (icon for icon in chances if chances[icon] >= _LEAST_CHANCE), key=lambda icon: -chances[icon]
    )
    return list(dict.fromkeys([*learnt, *drawn]))
