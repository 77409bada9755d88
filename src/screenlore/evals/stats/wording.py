"""Numbers and lists as the verdict and the outputs word them."""

from __future__ import annotations

from collections.abc import Sequence


def counted(count: float, noun: str) -> str:
    number = f"{count:,.2f}".rstrip("0").removesuffix(".")
    return f"{number} {noun}{'' if count == 1 else 's'}"


def cases_on_screens(cases: int, screens: int) -> str:
    return f"{counted(cases, 'case')} on {counted(screens, 'screen')}"


def points(share: float) -> str:
    """One decimal, or two where rounding would make 4.96 look like the margin of 5."""
    exact = round(share * 100, 6)
    only_looks_whole = round(exact, 1).is_integer() and not exact.is_integer()
    shown = f"{exact:.2f}" if only_looks_whole else f"{exact:.1f}".removesuffix(".0")
    return f"{shown} point{'' if exact == 1 else 's'}"


def p_text(p_value: float) -> str:
    if p_value < 0.001:
        return "p < 0.001"
    return f"p = {p_value:.{2 if p_value >= 0.06 else 3}f}"


def size_text(gib: float) -> str:
    return f"{gib:,.2f} GiB" if gib >= 1 else f"{gib * 1024:.0f} MiB"


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if names[1:] else names[0]
