"""A flow joined to its variables and options, and checked as far as it can be without a screen."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from screenlore.automation.agent.options import DEFAULT_SECONDS, AgentModels, Budget, TaskOptions
from screenlore.automation.deadline import Deadline
from screenlore.automation.flows import steps
from screenlore.automation.flows.environment import EnvironmentFence
from screenlore.automation.flows.launch import command_words
from screenlore.automation.flows.permissions import Permissions
from screenlore.automation.flows.syntax import Flow
from screenlore.automation.flows.variables import NAME, Variables, names_in
from screenlore.automation.observer import is_rule_based, read_spans
from screenlore.automation.safety.policy import Policy
from screenlore.automation.safety.sites import site_of
from screenlore.automation.secrets import Secrets, sounds_secret
from screenlore.core.errors import InputError, ScreenloreError, Unsupported, did_you_mean
from screenlore.core.icons import Icons, load_icons
from screenlore.core.yaml_text import Place
from screenlore.models.base import Model
from screenlore.models.loading import ConfigPath, ModelLike, load_model
from screenlore.models.spec import built_in
from screenlore.screens.browser.options import BrowserOptions, parse_viewport
from screenlore.screens.browser.urls import file_of, is_url, page_url
from screenlore.screens.specs import driver_of

_DRIVERS_FOR: dict[type[steps.Step], tuple[str, ...]] = {
    steps.GoTo: ("browser", "cdp", "android"),
    steps.GoBack: ("browser", "cdp", "android"),
    steps.Upload: ("browser", "cdp"),
    steps.Rotate: ("android",),
}
_STARTS_WITH_VARIABLE = re.compile(rf"\$\{{({NAME})\}}(?:/|$)")


@dataclass(frozen=True)
class RunOptions:
    """What the command line may set. None leaves a setting to the flow."""

    variables: Mapping[str, str] = field(default_factory=dict)
    secrets: Collection[str] = ()
    screen: str | None = None
    viewport: str | None = None
    scale: float | None = None
    storage_state: Path | None = None
    timeout: float | None = None
    headed: bool = False
    allow_launch: bool = False
    allow_outside: bool = False
    dry_run: bool = False
    heal: bool = False
    save: Path | None = None
    eyes: ModelLike = None
    planner: ModelLike = None
    verifier: ModelLike = None
    policy: Policy = field(default_factory=Policy)


class Plan:
    def __init__(self, flow: Flow, model: Model, options: RunOptions, config: ConfigPath = None) -> None:
        settings = flow.settings
        self.flow = flow
        self.model = model
        self.options = options
        self._advisers = [
            None if each is None else load_model(each, config=config)
            for each in (options.eyes, options.planner, options.verifier)
        ]
        self._models = partial(AgentModels, model, *self._advisers)
        # If the healing model also found the targets, a step would never break, and so never be rewritten.
        self.finder = self._advisers[0] or (built_in("auto") if options.heal else model)
        if options.heal:
            TaskOptions(self._models(), policy=options.policy)
        elif options.save:
            raise InputError("--save writes a healed flow. Add --heal.")
        if options.save and options.save.resolve().parent != flow.folder.resolve():
            raise InputError(f"A flow's paths start at its folder. Save the healed one in {flow.folder}.")
        self.variables = Variables(options.variables, [*settings.secrets, *options.secrets])
        self.secrets = Secrets(read_spans)
        for name, default in settings.vars.items():
            with self.at(("vars", name)):
                if name not in self.variables:
                    self.variables[name] = self.variables.fill(default)
        self.timeout = Deadline(settings.timeout if options.timeout is None else options.timeout).timeout
        self._permissions = self._permissions_of(options)
        self.fence: EnvironmentFence | None = None
        self.screen = options.screen or self._screen_of_flow()
        self.secrets.add_from_url(self.screen)
        self.browser = self._browser(options)
        self.icons = self._icons()
        self.launch = self._launch(options.allow_launch)
        self._check_steps()
        self._check_secret_names()
        self._fence_environment()

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Give an error the line of `place`, and keep secrets out of it."""
        try:
            yield
        except ScreenloreError as error:
            self._learn_secrets()
            self.secrets.purge(error)
            error.args = self.flow.document.error(place, str(error)).args
            raise
        self._learn_secrets()

    def ready_to_run(self, step: steps.Step) -> steps.Step:
        step = step.filled(self.variables.fill)
        if isinstance(step, steps.GoTo) and step.url.startswith("/") and self.screen.startswith("http"):
            step = step.model_copy(update={"url": urljoin(self.screen, step.url)})
        if isinstance(step, steps.Read) and self.variables.is_secret(step.variable):
            step = step.model_copy(update={"secret": True})
        step = step.prepared(self.flow.folder)
        if self.fence and isinstance(step, steps.GoTo):
            self.fence.check(step.url)
        if self._permissions and isinstance(step, steps.GoTo):
            self._permissions.check_shown(step.url)
        if self._permissions and isinstance(step, steps.Upload):
            for file in step.files:
                self._permissions.check_sent(Path(file))
        return step

    def for_model(self, text: str) -> tuple[str, dict[str, str]]:
        return self.variables.for_model(text, lambda value: self.secrets.scrub(value) != value)

    def task_options(self, step: steps.Do, secrets: Mapping[str, str]) -> TaskOptions:
        budget = Budget(
            step.max_steps, DEFAULT_SECONDS if step.timeout is None else step.timeout, step.max_tokens
        )
        policy = self.options.policy
        return TaskOptions(self._models(), budget, replace(policy, secrets=secrets))

    def _learn_secrets(self) -> None:
        while self.variables.secrets:
            self.secrets.add(self.variables.secrets.pop())

    def _permissions_of(self, options: RunOptions) -> Permissions | None:
        if options.allow_outside:
            return None
        folders, named = (
            [self.flow.folder],
            [self.flow.folder / value for value in options.variables.values()],
        )
        if options.screen and driver_of(options.screen) == "browser":
            folders += [page.parent for page in [file_of(page_url(options.screen))] if page]
        return Permissions(folders, named, [self.model, self.finder, *filter(None, self._advisers)])

    def _screen_of_flow(self) -> str:
        with self.at(("screen",)):
            if self.flow.settings.screen is None:
                raise InputError("The flow names no screen. Add 'screen: page.html', or pass --screen.")
            template, used_before = self.flow.settings.screen, set(self.variables.from_environment)
            screen = self.variables.fill(template)
            if (base := _STARTS_WITH_VARIABLE.match(template)) and names_in(template).count(base[1]) == 1:
                # A variable that is only the screen's address is sent to no other site.
                self.variables.from_environment -= {base[1]} - used_before
            if driver_of(screen) == "browser":
                screen = page_url(screen, self.flow.folder)
            if self._permissions:
                self._permissions.check_screen(screen)
            return screen

    def _browser(self, options: RunOptions) -> BrowserOptions:
        settings, fill = self.flow.settings, self.variables.fill
        check_file = self._permissions.check_shown if self._permissions else None
        browser = BrowserOptions(options.headed, dialogs=settings.dialogs, check_file=check_file)
        with self.at(("viewport",)):
            browser = replace(browser, viewport=parse_viewport(fill(settings.viewport)))
        with self.at(("scale",)):
            browser = replace(browser, scale=settings.scale)
        if settings.storage_state and not options.storage_state:
            with self.at(("storage_state",)):
                state = self.flow.folder / fill(settings.storage_state).replace("\\", "/")
                if self._permissions:
                    self._permissions.check_sent(state)
                browser = replace(browser, storage_state=state)
                browser.saved_login()
        return replace(
            browser,
            viewport=parse_viewport(options.viewport) if options.viewport else browser.viewport,
            scale=browser.scale if options.scale is None else options.scale,
            storage_state=options.storage_state or browser.storage_state,
        )

    def _icons(self) -> Icons:
        with self.at(("icons",)):
            folder = self.flow.settings.icons
            return load_icons(folder and self.flow.folder / self.variables.fill(folder).replace("\\", "/"))

    def _launch(self, allowed: bool) -> list[str] | None:
        if self.flow.settings.launch is None:
            return None
        with self.at(("launch",)):
            words = command_words(self.flow.settings.launch)
            if not allowed:
                raise InputError(
                    f"This flow would start {' '.join(words)!r}. If you trust it, pass --allow-launch."
                )
            return list(map(self.variables.fill, words))

    def _check_steps(self) -> None:
        read_by_then: set[str] = set()
        for place, step in self.flow.steps:
            with self.at(place):
                self._check_supported(step)
                used = {name for text in step.texts() for name in names_in(text)}
                for name in sorted(used - read_by_then):
                    self.variables.value(name)
                if not used & read_by_then:
                    ready = self.ready_to_run(step)
                    if isinstance(ready, steps.Type) and (ready.secret or sounds_secret(ready.into or "")):
                        self.secrets.add(ready.text)
            if isinstance(step, steps.Read):
                read_by_then.add(step.variable)

    def _fence_environment(self) -> None:
        """Fence the browser in, unless the flow may launch a program, which gets the environment anyway."""
        options = self.options
        if options.allow_launch or not (unnamed := self.variables.from_environment - set(options.secrets)):
            return
        given = (
            page_url(text) for text in (options.screen or "", *options.variables.values()) if is_url(text)
        )
        with self.at(("screen",)):
            sites = [*options.policy.allow, *filter(None, map(site_of, given))]
            self.fence = EnvironmentFence(unnamed, self.screen, sites)
        self.browser = replace(self.browser, only_hosts=self.fence.only_hosts)
        self._check_steps()

    def _check_secret_names(self) -> None:
        """Refuse an unknown name in `secrets`, since a misspelt name would protect nothing."""
        used = {step.variable for _, step in self.flow.steps if isinstance(step, steps.Read)}
        used |= {name for _, step in self.flow.steps for text in step.texts() for name in names_in(text)}
        for name in self.flow.settings.secrets:
            if name not in used and name not in self.variables and name not in os.environ:
                remedy = did_you_mean(name, sorted(used)) if used else "Remove it."
                raise self.flow.document.error(("secrets",), f"no variable is called {name!r}. {remedy}")

    def _check_supported(self, step: steps.Step) -> None:
        driver = driver_of(self.screen)
        if driver not in _DRIVERS_FOR.get(type(step), (driver,)):
            raise Unsupported(
                f"{step.name} cannot be done on this screen. Remove the step, or change the screen."
            )
        if isinstance(step, steps.Do):
            self.task_options(step, {})
        if isinstance(step, steps.Check) and is_rule_based(self.model):
            raise Unsupported(
                f"check needs a model that can answer questions, which {self.model.name} cannot.\n"
                "Pass one, as in --model hf:Qwen/Qwen3-VL-2B-Instruct, or use expect."
            )
