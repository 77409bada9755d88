"""A flow joined to its variables and options, and checked as far as it can be without a screen."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from screenlore.automation.agent.options import DEFAULT_SECONDS, AgentModels, Budget, TaskOptions
from screenlore.automation.deadline import Deadline
from screenlore.automation.flows import steps
from screenlore.automation.flows.environment import EnvironmentFence, check_vnc_password
from screenlore.automation.flows.loops import as_variables, csv_rounds
from screenlore.automation.flows.permissions import Permissions
from screenlore.automation.flows.syntax import Entry, Flow
from screenlore.automation.flows.variables import NAME, Variables, names_in
from screenlore.automation.observer import is_rule_based, read_spans
from screenlore.automation.safety.policy import Policy
from screenlore.automation.safety.sites import site_of
from screenlore.automation.secrets import Secrets, sounds_secret
from screenlore.core.errors import ExpectationUnmet, InputError, ScreenloreError, Unsupported, did_you_mean
from screenlore.core.icons import Icons, load_icons
from screenlore.core.processes import command_words
from screenlore.core.tables import Table
from screenlore.core.yaml_text import Document, Place
from screenlore.models.base import Model
from screenlore.models.loading import ConfigPath, ModelLike, load_model
from screenlore.models.spec import built_in
from screenlore.screens.browser.options import BrowserName, BrowserOptions, parse_viewport
from screenlore.screens.browser.urls import file_of, is_url, page_url
from screenlore.screens.specs import driver_of

_DRIVERS_FOR: dict[type[steps.Step], tuple[str, ...]] = {
    steps.GoTo: ("browser", "cdp", "webdriver", "android"),
    steps.GoBack: ("browser", "cdp", "webdriver", "android"),
    steps.Upload: ("browser", "cdp", "webdriver"),
    steps.Rotate: ("android",),
}
_ROUNDS_CHECKED = 100  # of a loop, before the screen opens
_STARTS_WITH_VARIABLE = re.compile(rf"\$\{{({NAME})\}}(?:/|$)")


@dataclass(frozen=True)
class RunOptions:
    """What the command line may set. None leaves a setting to the flow."""

    variables: Mapping[str, str] = field(default_factory=dict)
    secrets: Collection[str] = ()
    screen: str | None = None
    browser: BrowserName | None = None
    viewport: str | None = None
    scale: float | None = None
    storage_state: Path | None = None
    timeout: float | None = None
    headed: bool = False
    allow_launch: bool = False
    allow_outside: bool = False
    dry_run: bool = False
    start: int = 1
    folder: Path | None = None  # that the flow was run as part of, and may use the files of
    update_images: bool = False
    heal: bool = False
    save: Path | None = None
    eyes: ModelLike = None
    planner: ModelLike = None
    verifier: ModelLike = None
    policy: Policy = field(default_factory=Policy)


class Plan:
    """`entries` are the steps to take. A plan that goes on from an `earlier` one knows what that one read."""

    def __init__(
        self,
        flow: Flow,
        model: Model,
        options: RunOptions,
        config: ConfigPath = None,
        *,
        entries: Sequence[Entry] | None = None,
        earlier: Plan | None = None,
    ) -> None:
        if not 1 <= options.start <= max(len(flow.entries), 1):
            raise InputError(
                f"{flow.document.path} has steps 1 to {len(flow.entries)}, and no step {options.start}."
            )
        self.entries = flow.entries[options.start - 1 :] if entries is None else entries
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
        of_includes = (name for included in flow.included() for name in included.settings.secrets)
        self.variables = Variables(options.variables, [*settings.secrets, *options.secrets, *of_includes])
        self.secrets: Secrets = earlier.secrets if earlier else Secrets(read_spans)
        for name, result in earlier.variables.results.items() if earlier else ():
            self.variables.keep(name, result)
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
    def at(self, place: Place, document: Document | None = None) -> Iterator[None]:
        """Give an error the line of `place`, and keep secrets out of it."""
        try:
            yield
        except ScreenloreError as error:
            self._learn_secrets()
            self.secrets.purge(error)
            error.args = (document or self.flow.document).error(place, str(error)).args
            raise
        self._learn_secrets()

    def ready_to_run(self, entry: Entry) -> steps.Step:
        step = entry.step.filled(self.variables.fill)
        if isinstance(step, steps.GoTo) and step.url.startswith("/") and self.screen.startswith("http"):
            step = step.model_copy(update={"url": urljoin(self.screen, step.url)})
        if isinstance(step, steps.Read) and self.variables.is_secret(step.variable):
            step = step.model_copy(update={"secret": True})
        if isinstance(step, steps.ExpectImage) and self.options.update_images:
            step = step.model_copy(update={"update": True})
        step = step.prepared(entry.document.path.parent)
        if self.fence and isinstance(step, steps.GoTo):
            self.fence.check(step.url)
        if self._permissions and isinstance(step, steps.GoTo):
            self._permissions.check_shown(step.url)
        for file in (
            *getattr(step, "files", ()),
            getattr(step, "image", None),
            getattr(step, "folder", None),
        ):
            self._check_file(file)
        return step

    def rounds(self, entry: Entry) -> list[dict[str, str]]:
        """The variables for each time that the steps of an include or a loop are taken."""
        step, fill = entry.step, self.variables.fill
        if isinstance(step, steps.Include):
            assert entry.included
            self._check_file(entry.included.document.path)
            values = {name: fill(value) for name, value in step.vars.items()}
            with self.variables.scope(values):
                defaults = entry.included.settings.vars.items()
                return [
                    {name: fill(value) for name, value in defaults if name not in self.variables} | values
                ]
        assert isinstance(step, steps.ForEach)
        if isinstance(table := self.variables.results.get(step.table or ""), Table):
            if not table.columns:
                raise ExpectationUnmet("The table has no header, so its columns have no names.")
            return list(map(as_variables, table.records()))
        if isinstance(step.rows, list):
            rows = (row if isinstance(row, dict) else {step.item: row} for row in step.rows)
            return [as_variables({name: fill(value) for name, value in row.items()}) for row in rows]
        path = entry.document.path.parent / fill(step.rows).replace("\\", "/")
        self._check_file(path)
        return csv_rounds(path, _names_used(entry.body))

    def allow_sending(self, download: Path) -> None:
        if self._permissions:
            self._permissions.allow(download)

    def _check_file(self, file: str | Path | None) -> None:
        if file and self._permissions:
            self._permissions.check_sent(Path(file))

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
            [self.flow.folder, *filter(None, [options.folder])],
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
            elif driver_of(screen) == "vnc" and not _STARTS_WITH_VARIABLE.match(template):
                check_vnc_password(screen, self.options.secrets)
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
            browser=options.browser or settings.browser,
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
        self._check(self.entries, set(), in_table=False)

    def _check(self, entries: Sequence[Entry], read: set[str], *, in_table: bool) -> None:
        """`read` gains the variables that get a value only as the flow runs, as a table's columns do."""
        for entry in entries:
            step, rounds = entry.step, [dict[str, str]()]
            with self.at(entry.place, entry.document):
                self._check_supported(step)
                used = {name for text in step.texts() for name in names_in(text)}
                known = {name for name in used if name in self.variables or name in os.environ}
                is_late = bool(used & (read | self.variables.results.keys())) or (in_table and used > known)
                for name in sorted((known if in_table else used) - read - self.variables.results.keys()):
                    self.variables.value(name)
                if isinstance(step, steps.Include) and is_late:
                    assert entry.included
                    self._check_file(entry.included.document.path)
                    read |= step.vars.keys() | entry.included.settings.vars.keys()
                elif isinstance(step, steps.Include | steps.ForEach):
                    rounds = rounds if is_late else self.rounds(entry)
                elif not is_late:
                    ready = self.ready_to_run(entry)
                    if isinstance(ready, steps.Type) and (ready.secret or sounds_secret(ready.into or "")):
                        self.secrets.add(ready.text)
            for values in rounds[:_ROUNDS_CHECKED]:
                with self.variables.scope(values):
                    has_columns = isinstance(step, steps.ForEach) and is_late
                    self._check([*entry.body, *entry.otherwise], read, in_table=in_table or has_columns)
            read |= {getattr(step, "variable", None) or ""} - {""}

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
            self.fence = EnvironmentFence(unnamed, self.screen, self.browser, sites)
        self.browser = replace(self.browser, only_hosts=self.fence.only_hosts)
        self._check_steps()

    def _check_secret_names(self) -> None:
        """Refuse an unknown name in `secrets`, since a misspelt name would protect nothing."""
        used = {getattr(entry.step, "variable", None) or "" for entry in self.flow.walk()} - {""}
        used |= _names_used(self.flow.entries)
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


def _names_used(entries: Sequence[Entry]) -> set[str]:
    texts = (text for entry in entries for inner in entry.walk() for text in inner.step.texts())
    return {name for text in texts for name in names_in(text)}
