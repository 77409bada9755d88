"""Standing in for UI-Venus: its grounding request comes in, and `[x,y]` or `[-1,-1]` goes out."""

from __future__ import annotations

import re
import secrets
import time

from screenlore.core.answers import LocateAnswer, Usage
from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.core.requests import Locate
from screenlore.models.base import Model
from screenlore.models.dialects.ui_venus import UIVenus15
from screenlore.serve.gateway.media import decode_image, sources

_OPENING = re.compile(r"cent(?:er|re) point[^:\n]{0,200}[:\n]", re.IGNORECASE)
_FORMAT = re.compile(r"\[x, ?y\]", re.IGNORECASE)


def ground(model: Model, messages: list[Record]) -> tuple[LocateAnswer, str]:
    """The model's answer, and that answer in UI-Venus's words."""
    message = next((each for each in reversed(messages) if each.get("role") == "user"), {})
    images, query = list(sources(message)), instruction_in(_text_of(message))
    if len(images) != 1 or not query:
        raise InputError(
            f"{model.name} answers only UI-Venus's grounding request: one image, and text that asks for the "
            "center point of an instruction, as [x,y].\nOtherwise name a served model, or use /v1/find."
        )
    request = Locate(decode_image(images[0], "The image"), query)
    answer = model.answer(request)
    # The caller clicks any point that it gets, and the dialect cannot say "ambiguous".
    if answer.point is None or answer.ambiguous:
        return answer, "[-1,-1]"
    x, y = UIVenus15().grid(request.image.size).numbers(answer.point)
    return answer, f"[{x:g},{y:g}]"


def instruction_in(prompt: str) -> str | None:
    """What stands between the request for a centre point and the sentence that names the format.

    Clients word those two in several ways, and put the instruction on its own line or run it in.
    """
    opening = _OPENING.search(prompt)
    if not (opening and _FORMAT.search(prompt)):
        return None
    rest = prompt[opening.end() :].strip().replace("\r\n", "\n")
    if formats := list(_FORMAT.finditer(rest)):
        rest = rest[: formats[-1].start()]
        rest = next((rest.rpartition(gap)[0] for gap in ("\n\n", "\n", ". ") if gap in rest), "")
    return rest.partition("\n\n")[0].strip().removesuffix(".")


def completion(name: str, text: str, usage: Usage | None) -> Record:
    usage = usage or Usage()
    prompt, written = usage.prompt_tokens or 0, usage.completion_tokens or 0
    message = {"role": "assistant", "content": text}
    return {
        "id": f"chatcmpl-{secrets.token_hex(12)}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": name,
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": prompt, "completion_tokens": written, "total_tokens": prompt + written},
    }


def _text_of(message: Record) -> str:
    content = message.get("content")
    parts = content if isinstance(content, list) else []
    texts = [content, *(part.get("text") for part in parts if isinstance(part, dict))]
    return "\n".join(text for text in texts if isinstance(text, str))
