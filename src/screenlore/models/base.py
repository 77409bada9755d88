"""The one interface of everything that answers."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from screenlore.core.errors import ModelError
from screenlore.core.requests import AnswerT, Request


@runtime_checkable
class Model(Protocol):
    """Stateless and thread-safe: an answer depends on the request alone."""

    @property
    def name(self) -> str:
        """The model as the user spelled it, less the query string of an address."""

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        """Answer, with `model` and `seconds` filled in.

        Raises Unsupported for a request of a kind that this model cannot serve, and ModelError if it fails.
        """


def wants_tree(model: Model) -> bool:
    """Whether requests to `model` should carry the accessibility tree, which is slow to fetch.

    A model says so with a true `uses_tree` attribute.
    """
    return bool(getattr(model, "uses_tree", False))


class Unavailable(ModelError):
    """The model is down for every request, not only this one, so a route skips it for a while."""
