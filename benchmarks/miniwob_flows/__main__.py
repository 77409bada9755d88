"""python -m benchmarks.miniwob_flows [TYPE...] [--seeds 20] [--first-seed 1000]

Each task type has one flow in this folder. Its variables are cut from the task's wording; all else is read
from pixels by `builtin`. An episode counts if MiniWoB++'s own reward is 1.
The flows were written on low seeds, which are therefore left out.
"""

import argparse
import re
import statistics
import time
from pathlib import Path

import screenlore
from screenlore.automation.flows.plan import Plan, RunOptions
from screenlore.automation.flows.player import Player
from screenlore.automation.flows.syntax import read_flow
from screenlore.evals.tasks import miniwob
from screenlore.screens.browser.screen import BrowserScreen

LABEL, TEXT = r'"(?P<label>.+)"', r'"(?P<text>.+)"'
WORDING = {
    "choose-list": r"Select (?P<label>.+) from the list",
    "click-button": LABEL,
    "click-button-sequence": "",
    "click-collapsible": "",
    "click-link": LABEL,
    "click-option": r"Select (?P<label>.+) and click Submit",
    "click-tab": r"Tab #(?P<number>\d)",
    "click-test": "",
    "click-test-2": r"Click button (?P<label>\w+)",
    "enter-password": TEXT,
    "enter-text": TEXT,
    "enter-text-dynamic": TEXT,
    "focus-text": "",
    "focus-text-2": r"the (?P<ordinal>\d\w\w) input",
    "login-user": r'username "(?P<user>.+)" and the password "(?P<text>.+)"',
    "read-table": r"the value of (?P<label>.+) into the text field",
}


def play(screen, session, task_type, seed):
    """Why the episode was lost, or None; and the seconds that its flow took."""
    utterance = miniwob.start_episode(screen, task_type, seed)
    session._context.input.note_others_action(time.monotonic())
    options = RunOptions(re.search(WORDING[task_type], utterance).groupdict(), screen="about:blank")
    flow = read_flow(Path(__file__).with_name(f"{task_type}.yaml"))
    plan, began = Plan(flow, screenlore.load_model("builtin"), options), time.monotonic()
    try:
        Player(plan, session).play(plan.entries)
        session.wait()
        fault = None if (reward := miniwob.reward(screen)) == 1 else f"reward {reward}"
    except screenlore.StepFailed as failure:
        fault = " ".join(str(failure).split())
    return fault and f"{utterance} {fault}", time.monotonic() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("types", nargs="*", default=list(WORDING))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--pictures", type=Path, help="a folder for the last frame of each lost episode")
    arguments = parser.parse_args()
    screen, wins = BrowserScreen.launch("about:blank", miniwob.BROWSER), []
    with screenlore.connect(screen, model="builtin", timeout=4) as session:
        for task_type in arguments.types:
            won, seconds = 0, []
            for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
                fault, took = play(screen, session, task_type, seed)
                won += not fault
                seconds.append(took)
                if fault:
                    print(f"  lost {task_type}/{seed}: {fault}", flush=True)
                if fault and arguments.pictures:
                    session.screenshot().save(arguments.pictures / f"{task_type}-{seed}.png")
            print(
                f"{task_type:24}{won}/{arguments.seeds}  median {statistics.median(seconds):.1f} s",
                flush=True,
            )
            wins.append(won / arguments.seeds)
    reached = sum(share >= 0.95 for share in wins)
    print(f"Flows: {statistics.mean(wins):.1%} of episodes; {reached} of {len(wins)} types at 95% or more.")


main()
