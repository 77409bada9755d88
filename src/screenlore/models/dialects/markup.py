"""The wrapping that models put round an answer: reasoning, tags, fences and end-of-turn tokens."""

from __future__ import annotations

import re

from screenlore.models.dialects.literals import Malformed

_END_OF_TURN = re.compile(r"<\|im_end\|>|<\|endoftext\|>|<end_of_utterance>|<end_of_turn>|<\|eot_id\|>")
_STRING_OR_FENCE = re.compile(r'(?<!\\)"(?:[^"\\\n]|\\.)*+"|```')  # a screen's own text may hold backticks
_FENCE_LANGUAGE = re.compile(r"\A[A-Za-z]*+(?=[\s\[{])")


def split_reasoning(reply: str, tag: str = "think") -> tuple[str, str]:
    """The reasoning and the rest. A chat template may open the tag itself, leaving only its end."""
    reply = _END_OF_TURN.split(reply, maxsplit=1)[0].strip()
    reasoning, closed, rest = reply.partition(f"</{tag}>")
    if closed:
        return reasoning.removeprefix(f"<{tag}>").strip(), rest.strip()
    if reply.startswith(f"<{tag}>"):
        raise Malformed("its reasoning never ends")
    return "", reply


def tagged(text: str, tag: str) -> list[str]:
    """The contents of each <tag>...</tag>."""
    blocks = []
    for part in text.split(f"<{tag}>")[1:]:
        block, closed, _ = part.rpartition(f"</{tag}>")
        if not closed:
            raise Malformed(f"its <{tag}> never ends")
        blocks.append(block.strip())
    return blocks


def answer_body(text: str) -> str:
    """The contents of the one <answer> block or Markdown fence, or else all of `text`."""
    blocks = tagged(text, "answer") or [text]
    if len(blocks) > 1:
        raise Malformed("it holds several answers")
    [body] = blocks
    fences = [found for found in _STRING_OR_FENCE.finditer(body) if found[0] == "```"]
    if not fences:
        return body.strip()
    if len(fences) > 2:
        raise Malformed("it holds several fenced blocks")
    end = fences[1].start() if len(fences) == 2 else None
    return _FENCE_LANGUAGE.sub("", body[fences[0].end() : end]).strip()
