"""Episodes of MiniWoB++, from the pages in the `miniwob` package."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

from screenlore.core.actions import Navigate
from screenlore.core.errors import InputError, ScreenError, did_you_mean
from screenlore.core.extras import needs_extra
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.browser.screen import BrowserScreen

# Its pages are 160x210 with text of 10 px, which is too small for a model's patches and for OCR alike.
BROWSER = BrowserOptions(viewport=(160, 210), scale=3)

# A page's own clock allows 10 s, and its panel of rewards would tell the model how it is doing.
_START = """async seed => {
  if (document.readyState !== "complete") await new Promise(done => addEventListener("load", done));
  await new Promise(done => setTimeout(done));
  document.head.insertAdjacentHTML("beforeend",
    "<style>#reward-display, #click-canvas { display: none !important } html { overflow: hidden }</style>");
  core.EPISODE_MAX_TIME = 2 ** 30;
  Math.seedrandom(seed);
  core.startEpisodeReal();
  core.cover_div.onclick = null;
  while (!WOB_TASK_READY) await new Promise(done => setTimeout(done, 20));
  const said = core.getUtterance();
  return said.utterance ?? said;
}"""
_REWARD = "window.WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null"


def pages() -> dict[str, Path]:
    """The pages by task type. The package is not imported, as that would load Selenium and Gymnasium."""
    with needs_extra("miniwob", "MiniWoB++"):
        if not ((spec := find_spec("miniwob")) and spec.origin):
            raise ModuleNotFoundError("No module named 'miniwob'")
    return {page.stem: page for page in sorted(Path(spec.origin).parent.glob("html/miniwob/*.html"))}


def task_types(names: tuple[str, ...]) -> list[str]:
    known = pages()
    for name in names:
        if name not in known and name != "all":
            remedy = did_you_mean(name, known)
            raise InputError(
                f"MiniWoB++ has no task called {name!r}. "
                + (remedy if remedy.endswith("?") else "Name one such as click-button, or all.")
            )
    return list(known if "all" in names else dict.fromkeys(names))


def start_episode(screen: BrowserScreen, task_type: str, seed: int) -> str:
    """Returns what the page asks for."""
    screen.perform(Navigate(pages()[task_type].as_uri()))
    if not isinstance(utterance := screen.evaluate(_START, seed), str):
        raise ScreenError(f"The MiniWoB++ page {task_type} stated no task. Reinstall miniwob.")
    return utterance


def reward(screen: BrowserScreen) -> float | None:
    """From -1 to 1, with no discount for time. None while the episode goes on."""
    earned = screen.evaluate(_REWARD)
    return None if earned is None else float(earned)
