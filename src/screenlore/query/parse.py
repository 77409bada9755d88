"""Every way to read a query. Which one was meant is settled by what is on the screen."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from screenlore.core.roles import Kind
from screenlore.core.tree import State
from screenlore.query import vocabulary as words
from screenlore.query.phrases import tidy

DEEPEST_ANCHOR = 2  # as in "Pay right of Total below Invoices"
PART = "~"  # before a label, it asks for text that holds it
_AT_A_SUBJECT: tuple[words.Relation, ...] = ("row", "inside")
_MOST_READINGS = 120
_LONGEST_DESCRIPTION = 200  # characters; anything longer is text to be found as it stands


@dataclass(frozen=True)
class Target:
    """One reading. An empty `label` asks for anything of the kind.

    `is_worded` is set once the query has shown itself to be a description ("the ...") and no bare label.
    `is_doubtful` is set where the words taken off may well be part of the label, as in "Last Name".
    `needs_exact` asks for a whole label, and `needs_kind` also for exactly that kind, since
    "Open in Terminal" and "New Tab" are more likely labels than descriptions.
    `is_drawn` is set where the label is to be the name of an icon, and `is_part` where a part of one will do.
    `may_be_longer` is set where the kind's noun may as well end a label, as in "Send message".
    """

    label: str
    kind: Kind | None = None
    ordinal: int | None = None
    states: frozenset[tuple[State, bool]] = frozenset()
    colour: str | None = None
    region: tuple[float | None, float | None] | None = None
    is_extreme: bool = False
    relations: tuple[tuple[words.Relation, str], ...] = ()
    is_in_dialog: bool = False
    is_worded: bool = False
    is_doubtful: bool = False
    needs_exact: bool = False
    needs_kind: bool = False
    is_quoted: bool = False
    is_drawn: bool = False
    is_part: bool = False
    may_be_longer: bool = False


def _any_of(choices: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(choices, key=len, reverse=True)))


def _pattern(source: str) -> re.Pattern[str]:
    # Otherwise a Turkish dotless i would match "in", and then not be found in the vocabulary.
    return re.compile(source, re.IGNORECASE | re.ASCII)


_KIND = _any_of(words.KINDS)
QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'(.+?)')(?!\w)""")
_LEAD_IN = _pattern(
    r"(?:please )?(?:(?:double[- ]|right[- ])?click|tap|hover over|where is|where's|how many|number of)"
    r"(?: on)? (.+)"
)
_VERB = _pattern(
    r"(?:please )?(?:press|hit|find|locate|select|choose|pick|open|go to|show|use|check|tick) (.+)"
)
_DOING = _pattern(r"close |(?!find |locate |where |click )\w+ (?:the|an?) ")
_FILLING = _pattern(r"(?:set|enter|type|fill in|specify|change) (?:the|your|an?) (.+)")
_VERB_AND_SUBJECT = _pattern(rf"(?P<icon>{_any_of(words.ICON_VERBS)}) (?P<subject>.+)")
_SUBJECT_AND_NOUN = _pattern(r"(?P<subject>.+) (?P<icon>settings|options|properties|preferences)")
_ARTICLE = re.compile(r"(?:[Tt]he|an?|all(?: the)?|every|each) (.+)")
_TAIL = _pattern(rf"(.+?)(?:[?.]| please| are there| (?:in|on|from|of) the (?:{_any_of(words.PLACES)}))")
_KIND_LAST = _pattern(rf"(?:(.+?) )??({_KIND})")
_KIND_FIRST = _pattern(
    rf"({_KIND}):? (?:(labell?ed|named|called|titled|for|that says|saying|that reads|containing"
    r"|with(?: the)?(?: text| label)?) )?(.+)"
)
_ORDINAL = _pattern(rf"({_any_of(words.ORDINALS)}|[1-9]\d{{0,3}}(?:st|nd|rd|th)) (.+)")
_STATE = _pattern(rf"({_any_of(words.STATES)}) (.+)")
_STATE_LAST = _pattern(rf"(.+?) (?:that |which )?(?:is|are) ({_any_of(words.FINAL_STATES)})")
_COLOUR = _pattern(rf"({_any_of(words.COLOURS)}) (.+)")
_REGION = _pattern(rf"({_any_of([*words.REGIONS, *words.EXTREMES])}) (.+)")
_REGION_LAST = _pattern(
    rf"(.+?),? (?:(?:at|in|on|near|to) (?:the )?({_any_of(words.REGIONS)})(?: corner| side| edge)?"
    r"|((?:top|bottom|upper|lower)[ -](?:left|right)))"
)
_RELATION = _pattern(
    rf"(?:^| )(?:(?:that is|which is|directly|immediately|just) )*({_any_of(words.RELATIONS)})(?= (.+))"
)


@lru_cache(maxsize=256)
def readings(query: str) -> tuple[Target, ...]:
    """The literal reading first, then those that take ever more of the words as description."""
    found = [Target(tidy(query))]
    if len(query) > _LONGEST_DESCRIPTION:
        return (*found, *_wording(found[0]))
    # The list grows during the loop, so each new reading is taken apart in its turn.
    for target in found:
        if len(found) < _MOST_READINGS and target.label and not target.is_quoted:
            peelers = (_wording, _kind, _modifier, _region, _relation)
            found.extend(new for peel in peelers for new in peel(target) if new not in found)
    if not _is_about_a_dialog(found):
        return tuple(found)
    # "The Settings dialog" is no paraphrase of the Settings button that opens it.
    return tuple(t if t.kind == "dialog" or t.is_in_dialog else replace(t, is_quoted=True) for t in found)


def is_about_a_dialog(query: str) -> bool:
    return _is_about_a_dialog(readings(query))


def _is_about_a_dialog(targets: Sequence[Target]) -> bool:
    """Unlike "Close dialog" and "open the settings dialog", which say what a control does."""
    is_named = any(t.kind == "dialog" and (t.is_worded or not t.label[:1].islower()) for t in targets)
    return any(t.is_in_dialog for t in targets) or (is_named and not _DOING.match(targets[0].label))


def icon_readings(query: str) -> list[Target]:
    """Each reading with its label as an icon's name. "Delete INV-1014" is also the trash can in that row."""
    if query.startswith(PART):
        return []
    found = [replace(t, is_drawn=True) for t in readings(query) if t.label and not (t.is_quoted or t.is_part)]
    split = _VERB_AND_SUBJECT.fullmatch(tidy(query)) or _SUBJECT_AND_NOUN.fullmatch(tidy(query))
    # A query in Title Case, such as "Close Tab", is a label and names no row.
    if split and (not query.istitle() or re.search(r"\d", query)):
        for where in _AT_A_SUBJECT:
            found.append(Target(split["icon"].lower(), relations=((where, split["subject"]),), is_drawn=True))
    return found


def labels_in(query: str, depth: int = DEEPEST_ANCHOR) -> set[str]:
    """Every text that some reading would look for."""
    labels = {target.label for target in readings(query)}
    for anchor in {anchor for target in readings(query) for _, anchor in target.relations} if depth else ():
        labels |= labels_in(anchor, depth - 1)
    return labels - {""}


def rarest_labels(query: str) -> set[str]:
    """The labels that say where to look. In "Pay right of INV-1014", every row has a "Pay" button."""
    anchors = {anchor for target in readings(query) for _, anchor in target.relations}
    return {tidy(query)}.union(*map(labels_in, anchors or [query]))


def _wording(target: Target) -> Iterator[Target]:
    text = target.label
    if quoted := QUOTED.fullmatch(text):
        yield replace(
            target, label=(quoted[1] or quoted[2]).strip() or text, is_quoted=True, is_doubtful=False
        )
    if text.startswith(PART) and len(text) > 1:
        yield replace(target, label=text[1:].strip(), is_part=True)
    for pattern in (_LEAD_IN, _ARTICLE):
        if found := pattern.fullmatch(text):
            yield replace(target, label=found[1], is_worded=True)
    # "Find Next" and "Select all" are labels. "find Next" and "Select the Save button" are not.
    if (found := _VERB.fullmatch(text)) and (
        re.match("the |[\"']", found[1]) or (text[0].islower() and not found[1][0].islower())
    ):
        yield replace(target, label=found[1], is_worded=True)
    if found := _TAIL.fullmatch(text):
        yield replace(target, label=found[1])
    if not target.kind and (found := _FILLING.fullmatch(text)):
        yield replace(target, label=found[1], kind="field", is_worded=True)


def _kind(target: Target) -> Iterator[Target]:
    if target.kind:
        return
    if found := _KIND_LAST.fullmatch(target.label):
        label, noun = found[1] or "", found[2]
        kind = words.KINDS.get(noun.lower())
        is_command = label.lower() in words.COMMAND_VERBS and kind != "button" and noun != "menu"
        # "Insert a link" and "View options" are commands too.
        is_command |= noun == "options" or label.endswith((" a", " an"))
        is_plain = target.is_worded or label[:1] in ('"', "'") or (noun.islower() and not is_command)
        if label:
            is_described = target.is_worded or label[:1] in ('"', "'")
            may_be_longer = noun.lower().removesuffix("s") in words.LABEL_NOUNS and not is_described
            yield replace(
                target, label=label, kind=kind, needs_kind=not is_plain, may_be_longer=may_be_longer
            )
        elif noun.islower():
            yield replace(target, label="", kind=kind)
    if found := _KIND_FIRST.fullmatch(target.label):
        is_plain = bool(found[2]) or found[3][0] in "\"'" or (found[1].islower() and not found[3].islower())
        if is_plain:
            is_part = target.is_part or (found[2] or "").lower() == "containing"
            yield replace(target, label=found[3], kind=words.KINDS.get(found[1].lower()), is_part=is_part)


def _without(target: Target, found: re.Match[str]) -> Target:
    """The target less its first words, which `found` took as a description of the rest."""
    word, rest = found[1], found[2]
    names_a_kind = rest in words.KINDS
    is_clear = word.islower() and (not rest[0].islower() or names_a_kind)
    return replace(target, label=rest, is_doubtful=target.is_doubtful or not is_clear)


def _modifier(target: Target) -> Iterator[Target]:
    text = target.label
    # "Last name", "Red wine" and "Active users" are how labels are written, not descriptions.
    first, _, rest = text.partition(" ")
    if first.istitle() and rest[:1].islower() and rest not in words.KINDS and not target.is_worded:
        text = text if _STATE_LAST.fullmatch(text) else ""
    if target.ordinal is None and (found := _ORDINAL.fullmatch(text)):
        word = found[1].lower()
        place = words.ORDINALS[word] if word in words.ORDINALS else int(word[:-2]) - 1
        yield replace(_without(target, found), ordinal=place)
    if found := _STATE.fullmatch(text):
        yield replace(target, label=found[2], states=target.states | {words.STATES[found[1].lower()]})
    if found := _STATE_LAST.fullmatch(text):
        state = words.FINAL_STATES[found[2].lower()]
        yield replace(target, label=found[1], states=target.states | {state})
    if not target.colour and (found := _COLOUR.fullmatch(text)):
        yield replace(target, label=found[2], colour=words.COLOURS[found[1].lower()])


def _region(target: Target) -> Iterator[Target]:
    if target.region:
        return
    if found := _REGION.fullmatch(target.label):
        word = found[1].lower()
        region = words.EXTREMES.get(word) or words.REGIONS[word]
        yield replace(_without(target, found), region=region, is_extreme=word in words.EXTREMES)
    if (found := _REGION_LAST.fullmatch(target.label)) and (found[2] or found[3]).islower():
        yield replace(target, label=found[1], region=words.REGIONS[found[2] or found[3]])


def _relation(target: Target) -> Iterator[Target]:
    if len(target.relations) >= 2 or target.kind:
        return
    quotes = [found.span() for found in QUOTED.finditer(target.label)]
    for found in _RELATION.finditer(target.label):
        word, anchor, head = found[1], found[2], target.label[: found.start()].removesuffix(" and")
        if not word.islower() or any(start < found.end() < end for start, end in quotes):
            continue
        relation, is_common = words.RELATIONS[word], word in words.COMMON_RELATIONS
        if is_common and not head:
            continue
        if relation in _AT_A_SUBJECT and anchor.removeprefix("the ") in words.DIALOGS:
            yield replace(target, label=head, is_in_dialog=True)
            continue
        anchors = [(relation, anchor)]
        if relation == "inside" and (place := re.fullmatch(r"(.+) (\w+)", anchor)):
            if place[2] in ("row", "line", "column"):
                anchors.insert(0, ("column" if place[2] == "column" else "row", place[1]))
            elif place[2] in words.PANELS:
                anchors.append((relation, place[1]))
        for related in anchors:
            relations = (*target.relations, related)
            yield replace(
                target, label=head, relations=relations, needs_exact=target.needs_exact or is_common
            )
