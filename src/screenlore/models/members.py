"""Looking inside a model: what a recorder wraps, what a route holds, and the prompts in use."""

from __future__ import annotations

from screenlore.core.errors import InputError
from screenlore.models.addresses import outside_host
from screenlore.models.base import Model
from screenlore.models.chat import ChatModel
from screenlore.models.recording import Recorder
from screenlore.models.routes.base import Route
from screenlore.models.routes.verify import Verify


def unwrapped(model: Model) -> Model:
    """The model without any Recorder round it."""
    return unwrapped(model.model) if isinstance(model, Recorder) else model


def leaves(model: Model) -> list[Model]:
    """The models in a route, at any depth, that are not routes themselves. Each is listed once."""
    seen: dict[int, Model] = {}
    waiting = [model]
    while waiting:
        member = unwrapped(waiting.pop())
        if id(member) not in seen:
            seen[id(member)] = member
            waiting += reversed(member.members) if isinstance(member, Route) else ()
    return [member for member in seen.values() if not isinstance(member, Route)]


def reaches_internet(model: Model) -> bool:
    """Whether a request to it may reach a server on the internet."""
    runtimes = (leaf.runtime for leaf in leaves(model) if isinstance(leaf, ChatModel))
    return any(outside_host(str(runtime.endpoint)) for runtime in runtimes if hasattr(runtime, "endpoint"))


def wording_of(model: Model) -> str | None:
    """Whose prompts the model is given, or each member of a route. None if it is given none."""
    chats = [leaf for leaf in leaves(model) if isinstance(leaf, ChatModel)]
    if chats == [unwrapped(model)]:
        return chats[0].dialect.prompts.wording
    return "; ".join(f"{chat.name}: {chat.dialect.prompts.wording}" for chat in chats) or None


def prompts_of(model: Model, *, only_files: bool = False) -> dict[str, str]:
    """Each prompt as it stands, with its slots unfilled."""
    model = unwrapped(model)
    if not isinstance(model, ChatModel | Verify):
        raise InputError(f"{model.name} has no prompts of its own. Name a chat model, or a verify route.")
    prompts = model.prompts if isinstance(model, Verify) else model.dialect.prompts
    return {name: prompts.template(name) for name in (prompts.files if only_files else prompts.names)}
