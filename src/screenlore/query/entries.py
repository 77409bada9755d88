"""Whether a field holds what was typed or chosen, allowing for masks and formatting."""

from __future__ import annotations

import re
from decimal import Decimal
from itertools import permutations

from rapidfuzz import fuzz

from screenlore.query.amounts import amounts_in
from screenlore.query.phrases import is_readable, same_words, skeleton, tidy

_NUMBER = re.compile(r"-?[$€£¥₹]?[\d.,' ]+")
# A mask may put a country's code before a telephone number, or points in a date.
_NO_AMOUNT = re.compile(r"\+[\d ]+$|(?<![\d.,])0\d+\.")
_ISO_DATE = re.compile(r"(?:(\d{4})-(\d\d)-(\d\d)T?)?(?:(\d\d):(\d\d))?")
_IN_A_WORD = re.compile(r"(?<=[^\W\d_])[^\w\s]|[^\w\s](?=[^\W\d_])|(?<=[^\W\d_]) (?=[^\W\d_])")
_LETTERS_PER_MISREADING = 8
_SHORTEST_TAIL = 8
_LEAST_LIKENESS = 85
_SHORTEST_CUT = 12


def holds_typed(typed: str, before: str, after: str) -> bool:
    """For a value that the app has stated. A mask may add to it or regroup it, but not lose any of it."""
    wanted, old, new = (_alphanumeric(text) for text in (typed, before, after))
    if not wanted:
        return after != before
    if (date := _ISO_DATE.fullmatch(after)) and wanted in _as_typed(*date.groups("")):
        return True
    if (is_kept := _keeps_value(typed, before, after)) is not None:
        return is_kept
    marks, kept = set(_IN_A_WORD.findall(tidy(typed))), set(tidy(after))
    if all(
        each.isalnum() or each in typed for each in kept
    ):  # no mask has put marks of its own in their place
        marks |= set(typed) & set(".+<>=%")
    if new.count(wanted) <= old.count(wanted) or not marks <= kept:
        return False
    # "Niger" that the field has completed to "Nigeria" is another word.
    is_completed = not re.search(
        r"[\W_]*".join(map(re.escape, wanted)) + r"(?![^\W\d_])", tidy(after).casefold()
    )
    return not (wanted[-1].isalpha() and is_completed and len(new) > len(old) + len(wanted))


def holds_number(number: float, text: str) -> bool:
    return any(Decimal(f"{number:.15g}") in values for values in amounts_in(text))


def shows_typed(typed: str, before: str, after: str, *, is_full: bool) -> bool:
    """For text that was read from pixels. A field that `is_full` shows only the end of what it holds."""
    wanted, old, new = (skeleton(text) for text in (typed, before, after))
    if not (wanted and is_readable(typed)):
        return True
    is_tail = is_full and len(new) >= _SHORTEST_TAIL
    may_be_misread = re.search(r"\d[OoIl|]|[OoIl|]\d", typed + " " + after)
    if not (is_tail or may_be_misread) and (is_kept := _keeps_value(typed, before, after)) is not None:
        return is_kept
    if new.count(wanted) > old.count(wanted) or (
        wanted in new and new != old and len(new) <= len(wanted) + 1
    ):
        return True
    if is_tail:
        wanted = wanted[-(len(new) - 2) :]  # the first letter that shows may be cut
    # A letter may be misread. But the end must be there, since a field with a limit drops just that.
    allowed = (sum(map(str.isalpha, wanted)) + 3) // _LETTERS_PER_MISREADING
    fit = fuzz.partial_ratio_alignment(wanted, new)
    if not fit or new == old or len(new) < len(wanted) - allowed:
        return False
    seen = new[fit.dest_start : fit.dest_end + allowed]
    is_close = fit.score >= 100 * (1 - allowed / len(wanted)) - 1e-6
    return is_close and (wanted[-2:] in seen or len(new) - fit.dest_start >= len(wanted))


def shows_option(option: str, before: str, after: str) -> bool:
    """A list may show its choice among others, in short ("+47" for "Norway (+47)"), or cut off."""
    wanted, old, new = (skeleton(text) for text in (option, before, after))
    if same_words(tidy(option), tidy(after)) or wanted == new != "":
        return True
    if new == old or not new:
        return False
    numbers, shown = (set(re.findall(r"\d+", text)) for text in (option, after))
    is_misread = fuzz.ratio(wanted, new) >= _LEAST_LIKENESS > fuzz.ratio(wanted, old)
    # An arrow or the cross of a chip may be read as a letter.
    is_among = (
        wanted in new
        and numbers <= shown
        and (
            len(new) <= len(wanted) + 2
            or (old in new and new.count(wanted) > old.count(wanted) and bool(old))
        )
    )
    is_short = (
        new in wanted and shown <= numbers and (not any(map(str.isalpha, after)) or len(new) >= _SHORTEST_CUT)
    )
    return is_among or is_short or (is_misread and numbers == shown)


def _alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, tidy(text).casefold()))


def _as_typed(year: str, month: str, day: str, hour: str, minute: str) -> set[str]:
    """A browser states a date and a time in one form, and takes them in the order and clock of its locale."""
    times = [hour + minute]
    if hour:
        half = "a" if int(hour) < 12 else "p"
        times += [f"{(int(hour) - 1) % 12 + 1:02}{minute}{half}{end}" for end in ("", "m")]
    return {"".join(date) + time for date in permutations((year, month, day)) for time in times}


def _keeps_value(typed: str, before: str, after: str) -> bool | None:
    """Whether a number is worth what was typed: 25 may become "$25.00", but not "0.25", "250" or "-25".

    None leaves it to the characters, as for a date, a telephone number or a sentence.
    """
    meant, held = amounts_in(typed), amounts_in(after)
    if len(meant) != 1 or not meant[0]:
        return None
    # The typing may have been added to a number that was there, which a mask then grouped anew.
    start = re.sub(r"(?<=\d)\D+$", "", before)
    joined = (text + typed for text in (before, start, re.sub(r"[.,' ](?=\d{3}\b)", "", start)))
    wanted = meant[0].union(*(amounts_in(text)[-1] for text in joined))
    is_held = any(wanted & values for values in held)
    if _NUMBER.fullmatch(typed.strip()) and re.search(r"-|[.,]\d", typed):
        return is_held
    is_one_amount = len(held) == 1 and held[0] and not _NO_AMOUNT.search(after)
    return False if is_one_amount and not is_held else None
