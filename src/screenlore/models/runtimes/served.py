"""A model behind an OpenAI-compatible server."""

from __future__ import annotations

import contextlib
import email.utils
import json
import random
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import httpx2

from screenlore.core.answers import Usage
from screenlore.core.errors import ModelError, did_you_mean
from screenlore.core.files import Record
from screenlore.models.base import Unavailable
from screenlore.models.messages import Chat, ContextFull, LimitsLearnt, Reply
from screenlore.models.runtimes.endpoint import Endpoint
from screenlore.models.runtimes.servers import Profile, profile_named, server_at
from screenlore.models.runtimes.wire import (
    BrokenReply,
    encode_body,
    error_text,
    longest_reply,
    message_json,
    read_body,
    read_reply,
)
from screenlore.models.settings import ModelSettings

_DEFAULT_TIMEOUT = 120.0
_PROBE_SECONDS = 5.0
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0  # a server that asks for a longer pause counts as down
_TRANSIENT = frozenset({408, 429, 500, 502, 503, 504, 529})
_ESSENTIAL_KEYS = frozenset({"model", "messages", "stream", "max_tokens", "max_completion_tokens"})
_IMAGE_LIMIT = re.compile(
    r"(?:at most|only|up to|maximum of|more than) (one|a single|[1-9]\d{0,3}) image", re.I
)
_CONTEXT_FULL = re.compile(
    r"context.{0,12}(length|size|window)|maximum model length|max_model_len|prompt is too long"
    r"|too many (input )?tokens|exceed_context",
    re.I,
)
_MAX_QUOTE_CHARS = 240
# Not `created`, which vLLM and llama.cpp set to the time of the request.
_ABOUT_WEIGHTS = ("id", "root", "parent", "meta", "revision", "digest", "quantization")

# Before any response, these errors usually mean a pooled connection that the server had closed.
DROPPED = (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError)


@dataclass(frozen=True)
class Refusal:
    """A failure before any of the reply came. A `status` of None is a dropped connection."""

    status: int | None
    text: str
    retry_after: float | None = None

    @property
    def is_context_full(self) -> bool:
        """llama.cpp and Ollama report a full context with a 500."""
        return self.status == 413 or (
            self.status in (400, 422, 500) and bool(_CONTEXT_FULL.search(self.text))
        )

    @classmethod
    def of(cls, response: httpx2.Response, body: bytes) -> Refusal:
        return cls(response.status_code, error_text(body), _retry_after(response.headers.get("retry-after")))


class ServedRuntime:
    """Learns from refusals which optional keys and how many images the server takes."""

    def __init__(self, model_id: str, url: str, settings: ModelSettings) -> None:
        self.model_id = model_id
        self.profile = profile_named(settings.server or server_at(url))
        self.endpoint = Endpoint(url, settings.api_key_env, self.profile.headers)
        self.max_images = settings.max_images or self.profile.max_images
        self.settings = settings
        self.timeout = settings.timeout or _DEFAULT_TIMEOUT
        self._refused_keys: set[str] = set()

    @property
    def max_pixels(self) -> int | None:
        return self.profile.max_pixels

    def complete(self, chat: Chat) -> Reply:
        deadline = time.monotonic() + self.timeout
        retries = 0
        while True:
            profile, body = self.profile, self._body(chat)
            outcome = self._post(body, deadline)
            if isinstance(outcome, Reply):
                self._recognise(outcome, profile)
                return replace(outcome, usage=self.priced(outcome.usage))
            if self._learn(outcome, body, chat):
                continue
            pause = outcome.retry_after
            if pause is None:
                pause = _FIRST_PAUSE * 2**retries * random.uniform(0.5, 1)
            worth_it = outcome.status in (None, *_TRANSIENT) and not outcome.is_context_full
            in_time = pause < min(_LONGEST_PAUSE, deadline - time.monotonic())
            if not (worth_it and in_time and retries < self.settings.retries):
                raise self.error_of(outcome)
            retries += 1
            time.sleep(pause)

    def describe_weights(self) -> list[Record]:
        """What the server's list of models says of this one, leaving out what changes by itself."""
        listed = self._listed() or {}
        # llama.cpp answers to any id, with the one model that it lists.
        entries = [entry for name, entry in listed.items() if name == self.model_id or len(listed) == 1]
        return [{key: entry[key] for key in _ABOUT_WEIGHTS if entry.get(key)} for entry in entries]

    def _listed(self) -> dict[str, Record] | None:
        seconds = min(self.timeout, _PROBE_SECONDS)
        with self.translated(seconds), self.endpoint.call("models", None, seconds) as response:
            body = read_body(response)
        if response.status_code not in (200, 404, 405, 501):
            raise self.error_of(Refusal.of(response, body))
        try:
            return {str(entry["id"]): entry for entry in json.loads(body)["data"]}
        except (ValueError, LookupError, TypeError, RecursionError):
            return None

    def probe(self) -> str:
        if (listed := self._listed()) is None:
            return "reached, but it gives no list of models"
        if self.model_id in listed:
            return "reached, and it lists this model"
        # Not an error: llama.cpp answers to any id, and others load a model when it is first asked for.
        hint = f" {did_you_mean(self.model_id, list(listed)[:8])}" if listed else ""
        return f"reached, but it does not list {self.model_id}.{hint}"

    def _body(self, chat: Chat) -> Record:
        limit = "max_completion_tokens" if "max_tokens" in self._refused_keys else "max_tokens"
        body: Record = {
            "model": self.model_id,
            "messages": [message_json(message) for message in chat.messages],
            "temperature": chat.temperature,
            limit: chat.max_tokens,
        }
        if self.settings.stream:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        if chat.thinking is not None:
            body |= self.profile.thinking(chat.thinking)
        if chat.special_tokens:
            body |= self.profile.special_tokens
        accepted = {key: value for key, value in body.items() if key not in self._refused_keys}
        return accepted | self.settings.extra_body

    def _post(self, body: Record, deadline: float) -> Reply | Refusal:
        content = encode_body(body)
        started, response = time.perf_counter(), None
        with self.translated(self.timeout):
            try:
                seconds = max(deadline - time.monotonic(), 0.001)
                with self.endpoint.call("chat/completions", content, seconds) as response:
                    if response.status_code == 200:
                        return read_reply(response, started, longest_reply(body))
                    return Refusal.of(response, read_body(response))
            except DROPPED:
                if response is not None:
                    raise
                return Refusal(None, "", retry_after=0)

    @contextlib.contextmanager
    def translated(self, seconds: float) -> Iterator[None]:
        """Whatever goes wrong on the wire inside the block becomes Unavailable."""
        try:
            yield
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise Unavailable(
                f"Cannot reach {self.endpoint} ({error}). Start the server, or check its address."
            ) from None
        except (httpx2.TimeoutException, TimeoutError):
            raise Unavailable(
                f"{self.endpoint} gave no whole answer in {seconds:g} s. Check the server, or raise timeout."
            ) from None
        except httpx2.HTTPError as error:
            raise Unavailable(
                f"{self.endpoint} broke off its reply ({self._quoted(str(error))}). See the server's log."
            ) from None
        except BrokenReply as error:
            raise Unavailable(f"{self.endpoint} {self._quoted(str(error))}. See the server's log.") from None

    def _recognise(self, reply: Reply, used: Profile) -> None:
        """Discard a reply to a call that was made for another server, as the call may have been cut."""
        server = server_at("", reply.system_fingerprint)
        if server != "auto" and self.settings.server in (None, "auto") and profile_named(server) != used:
            self.profile = profile_named(server)
            self.max_images = self.settings.max_images or self.profile.max_images
            raise LimitsLearnt(f'{self.endpoint} is {server}. Set server = "{server}".')

    def _learn(self, refusal: Refusal, body: Record, chat: Chat) -> bool:
        """Whether the refusal named an optional key of ours, which the next try then leaves out."""
        if refusal.status not in (400, 422, 500):
            return False
        if limit := _IMAGE_LIMIT.search(refusal.text):
            most = int(limit[1]) if limit[1].isdecimal() else 1
            if most < len(chat.pictures):
                self.max_images = most
                raise LimitsLearnt(f"{self.endpoint} takes at most {most} images in a call. Set max_images.")
        named = set(re.findall(r"\w+", refusal.text[:_MAX_QUOTE_CHARS]))
        ours = body.keys() - self.settings.extra_body.keys()
        refused = (ours - _ESSENTIAL_KEYS) & named
        if (
            "max_tokens" in ours
            and {"max_tokens", "max_completion_tokens"} <= named
            and "support" in refusal.text
        ):
            refused.add("max_tokens")
        if refusal.status == 500 or not refused:
            return False
        self._refused_keys |= refused
        return True

    def priced(self, usage: Usage) -> Usage:
        """With the cost at the configured prices, where there are any."""
        prices = (self.settings.input_price, self.settings.output_price)
        if prices == (None, None) or usage.prompt_tokens is None or usage.completion_tokens is None:
            return usage
        cost = (usage.prompt_tokens * (prices[0] or 0) + usage.completion_tokens * (prices[1] or 0)) / 1e6
        return replace(usage, cost=cost)

    def error_of(self, refusal: Refusal) -> ModelError:
        if refusal.status is None:
            return Unavailable(f"{self.endpoint} closed the connection with no reply. See the server's log.")
        reason = f": {self._quoted(refusal.text)}" if refusal.text else ""
        said = f"{self.endpoint} answered {refusal.status}{reason}."
        if refusal.status in (401, 403):
            if self.endpoint.api_key_env:
                return Unavailable(f"{said}\nCheck the key in {self.endpoint.api_key_env}.")
            return Unavailable(
                f"{said}\nConfigure the model in screenlore.toml, with api_key_env naming its key."
            )
        if refusal.status < 400:
            return Unavailable(f"{said}\nRedirects are not followed: use the final address.")
        if refusal.status in (404, 405):
            return Unavailable(f"{said}\nCheck the model's id, and that the address ends in /v1.")
        if refusal.is_context_full:
            return ContextFull(f"{said}\nThe call is too large for it: lower max_pixels or max_tokens.")
        if refusal.status in _TRANSIENT or refusal.status > 501:
            wait = f"in {refusal.retry_after:.0f} s" if refusal.retry_after else "later"
            return Unavailable(f"{said}\nTry again {wait}, or add a fallback with a `first` route.")
        return ModelError(f"{said}\nIf the call is too large for it, lower max_pixels or max_tokens.")

    def _quoted(self, text: str) -> str:
        return self.endpoint.redacted(text)[:_MAX_QUOTE_CHARS].rstrip(". ")


def _retry_after(header: str | None) -> float | None:
    """Seconds, or an HTTP date."""
    if header and re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", header):
        return float(header)
    try:
        return max(email.utils.parsedate_to_datetime(header or "").timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
