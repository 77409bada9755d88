"""The watcher waits, which costs no model call, and wakes the agent when a dialog appears.

python examples/agent/wake.py inclusionAI/UI-Venus-1.5-2B@http://localhost:8000/v1
"""

import sys
from pathlib import Path

import screenlore

with screenlore.connect(Path(__file__).with_name("export.html"), model=sys.argv[1]) as session:
    events = session.events(timeout=60)  # from now on, so nothing is missed while the click is made
    session.click(screenlore.find(session.screenshot(), "Start export", model="builtin"))
    for event in events:
        if event.kind == "change" and "already exists" in (event.text or ""):
            result = session.do("Answer the dialog so that both files are kept.")
            print(result.status, result.reason)
            break
    session.expect("Export finished")
