"""Images come as data. Neither the gateway nor a server behind it is sent to an address or a path."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator

from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.core.images import Picture, load_image

# OpenAI's image_url, and what vLLM, SGLang, mlx-vlm and Transformers take besides.
_SOURCE_KEY = re.compile(r"(\w+_)?(url|uri|path|images?|videos?|audio)")
_AS_DATA = "Send the file's bytes, as in data:image/png;base64,…"


def decode_image(text: str, name: str = "image") -> Picture:
    """From a data URL, or from bare base64."""
    data = text.partition(",")[2] if _is_data(text) else text
    try:
        return load_image(base64.b64decode("".join(data.split()), validate=True))
    except ValueError:
        raise InputError(f"{name} is not base64, and no address or path is opened. {_AS_DATA}") from None


def refuse_addresses(messages: list[Record]) -> None:
    """Model servers fetch whatever a message points to, from inside the gateway's network."""
    for place, message in enumerate(messages):
        if not all(map(_is_data, sources(message))):
            raise InputError(
                f"messages.{place} points to an address or a path, and none is opened. {_AS_DATA}"
            )


def sources(message: Record) -> Iterator[str]:
    """Where each image, video or sound in a message is to come from."""
    waiting = [
        (key, value) for key, value in message.items() if key == "content" or _SOURCE_KEY.fullmatch(key)
    ]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += ((key, each) for each in value)
        elif isinstance(value, str) and _is_source(key, value):
            yield value


def _is_source(key: str, value: str) -> bool:
    """`data` and `file_data` are meant for base64, but some servers take an address there too."""
    is_address = key.endswith("data") and any(sign in value[:2000] for sign in ":.")
    return is_address or bool(_SOURCE_KEY.fullmatch(key))


def _is_data(source: str) -> bool:
    return source[:5].lower() == "data:"
