"""python -m benchmarks.stale_clicks [--tasks 200] [--only watcher|sleep]

A task: click Load, which shows a spinner for a log-normal delay (median 400 ms, 99th percentile 4 s) and then
shuffles some buttons; click the green one. The old buttons stay while it loads, and the page counts a click
on them as stale. One scripted policy plays it in the agent's loop, and again with a fixed sleep.

No sleep shorter than the longest delay is free of stale clicks, so that is the sleep compared, and one
just shorter is shown to fail. Its time is the same for every task, so it is run on the `--sleep-tasks`
slowest only. The watcher's time is all of `do`: it also reads the screen, and waits after the second click.
"""

import argparse
import math
import random
import statistics
import time
from urllib.parse import quote

import numpy as np

import screenlore
from screenlore.core.actions import Click, Finish
from screenlore.core.geometry import Point
from screenlore.screens.specs import open_screen
from screenlore.testing import ScriptedModel

MEDIAN, SLOW = 0.4, 4.0
BLUE, GREEN = (36, 87, 214), (20, 130, 60)
PAGE = """<!doctype html><style>
  body { margin: 40px; font: 16px sans-serif }
  button { width: 140px; margin: 10px; padding: 10px; border: 0; background: #555; color: #fff }
  #spinner { width: 28px; height: 28px; border: 4px solid #ddd; border-top-color: #a0a; border-radius: 50%;
             position: fixed; left: 260px; top: 50px; animation: spin .8s linear infinite }
  @keyframes spin { to { rotate: 1turn } }
</style><button id=load style="background: rgb(36 87 214)">Load</button><div id=spinner hidden></div>
<p id=row><button style="background: rgb(20 130 60)">Open</button><button>Skip</button><button>Later</button>
<script>
  let timer;
  const begin = delay => {
    clearTimeout(timer);
    Object.assign(window, {delay, loaded: false, outcome: "none"});
    spinner.hidden = true;
  };
  load.onclick = () => {
    spinner.hidden = false;
    const arrive = () => { row.append(row.firstElementChild); spinner.hidden = loaded = true };
    timer = setTimeout(arrive, delay * 1000);
  };
  row.onclick = event => {
    const isRight = loaded && event.target.innerText == "Open";
    outcome = isRight && outcome != "stale" ? "right" : "stale";  // a second try does not undo the first
  };
</script>"""


def policy(picture, clicks):
    """The blue button, then the green one. It knows nothing of spinners."""
    if clicks == 2:
        return Finish()
    rows, columns = np.nonzero((picture.pixels[::4, ::4] == (BLUE, GREEN)[clicks]).all(axis=2))
    return Click(Point(4 * columns.mean(), 4 * rows.mean()))


def with_watcher(session):
    def reply(request):
        sent = sum("Not carried out" not in step.feedback for step in request.history)
        return policy(request.image, sent)

    session.do("Load, then open", model=ScriptedModel(reply))


def with_sleep(screen, seconds):
    """It sleeps only after Load, which favours it: a real policy cannot tell which click will load."""
    screen.perform(policy(screen.capture().picture, 0))
    time.sleep(seconds)
    screen.perform(policy(screen.capture().picture, 1))


def play(name, screen, delays, run):
    outcomes, seconds = [], []
    for delay in delays:
        screen.evaluate("delay => begin(delay)", delay)
        began = time.monotonic()
        run()
        seconds.append(time.monotonic() - began)
        outcomes.append(screen.evaluate("outcome"))
    mean, stale, unfinished = statistics.mean(seconds), outcomes.count("stale"), outcomes.count("none")
    print(f"{name}: {len(delays)} tasks, {stale} stale, {unfinished} unfinished, {mean:.2f} s a task")
    return mean


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=200)
    parser.add_argument("--sleep-tasks", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["watcher", "sleep"])
    arguments = parser.parse_args()
    sigma, draws = (
        math.log(SLOW / MEDIAN) / statistics.NormalDist().inv_cdf(0.99),
        random.Random(arguments.seed),
    )
    delays = [draws.lognormvariate(math.log(MEDIAN), sigma) for _ in range(arguments.tasks)]
    print(f"Delays: median {statistics.median(delays):.2f} s, longest {max(delays):.2f} s")
    print(
        "Delays that outlast a sleep of", *(f"{s} s: {sum(d > s for d in delays)};" for s in (0.5, 1, 2, 4))
    )
    screen, times = open_screen(f"data:text/html,{quote(PAGE)}"), {}
    if arguments.only != "watcher":
        slowest, sleep = sorted(delays)[-arguments.sleep_tasks :], max(delays) + 0.1  # and time to paint
        shorter = max(delays) - 0.1
        play(
            f"sleep {shorter:.2f} s, on the slowest",
            screen,
            slowest[-1:],
            lambda: with_sleep(screen, shorter),
        )
        times["sleep"] = play(
            f"sleep {sleep:.2f} s, on the slowest", screen, slowest, lambda: with_sleep(screen, sleep)
        )
    with screenlore.connect(screen) as session:
        if arguments.only != "sleep":
            times["watcher"] = play("watcher", screen, delays, lambda: with_watcher(session))
    if len(times) == 2:
        print(f"The watcher takes {times['watcher'] / times['sleep']:.2f} of the sleep's time.")


if __name__ == "__main__":
    main()
