"""The options of a task: its models, its budget and its policy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from screenlore.automation.deadline import Deadline
from screenlore.automation.observer import is_rule_based
from screenlore.automation.safety.policy import Policy
from screenlore.automation.safety.sites import Sites
from screenlore.core.errors import InputError, Unsupported
from screenlore.models.base import Model
from screenlore.models.loading import ConfigPath, ModelLike, load_model

DEFAULT_STEPS = 40
DEFAULT_SECONDS = 900.0


@dataclass(frozen=True)
class AgentModels:
    """`model` chooses each action, unless there is a `planner`."""

    model: Model
    eyes: Model | None = None
    planner: Model | None = None
    verifier: Model | None = None

    def __post_init__(self) -> None:
        if is_rule_based(pilot := self.planner or self.model):
            raise Unsupported(
                f"A task needs a model that can act, and {pilot.name} only finds and reads.\n"
                "Serve one (vllm serve inclusionAI/UI-Venus-1.5-2B) and pass --model "
                "inclusionAI/UI-Venus-1.5-2B@http://localhost:8000/v1, or pass any chat model as --planner."
            )
        if self.verifier and is_rule_based(self.verifier):
            raise Unsupported(
                f"A verifier must answer questions, which {self.verifier.name} cannot. "
                "Pass a vision-language model."
            )

    @classmethod
    def load(
        cls,
        model: ModelLike,
        eyes: ModelLike = None,
        planner: ModelLike = None,
        verifier: ModelLike = None,
        config: ConfigPath = None,
    ) -> AgentModels:
        others = (
            None if each is None else load_model(each, config=config) for each in (eyes, planner, verifier)
        )
        return cls(load_model(model, config=config), *others)


@dataclass(frozen=True)
class Budget:
    """A step is one reply of the model. `tokens` are those of all the models, in and out."""

    steps: int = DEFAULT_STEPS
    seconds: float = DEFAULT_SECONDS
    tokens: int | None = None

    def __post_init__(self) -> None:
        Deadline(self.seconds)
        if self.steps < 1 or (self.tokens is not None and self.tokens < 1):
            raise InputError("A budget of steps or of tokens is a whole number from 1.")


@dataclass(frozen=True)
class TaskOptions:
    """`is_over` ends the task as done from outside, as a benchmark's episode does."""

    models: AgentModels
    budget: Budget = field(default_factory=Budget)
    policy: Policy = field(default_factory=Policy)
    is_over: Callable[[], bool] = lambda: False

    def __post_init__(self) -> None:
        Sites("", self.policy.allow)  # reports a malformed site before a screen opens
