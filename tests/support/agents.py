"""Pages and scripts for tests of the agent."""

import json

import screenlore
from screenlore.testing import ScriptedModel


def at(session, name, role=None):
    """The middle of what the tree calls `name`."""
    nodes = (node for node in session.tree().walk() if node.name == name and role in (None, node.role))
    return next(nodes).box.center


def canvas(buttons):
    """Buttons of 160x40 that no tree knows of, by their corners. A click puts the label in the title."""
    return f"""<canvas id=c width=900 height=400 style="position: fixed; left: 0; top: 0"></canvas><script>
      const buttons = Object.entries({json.dumps(buttons)}), pen = c.getContext("2d");
      Object.assign(pen, {{font: "16px sans-serif", textAlign: "center"}});
      for (const [label, [x, y]] of buttons) {{
        pen.fillStyle = "#2457d6"; pen.fillRect(x, y, 160, 40);
        pen.fillStyle = "#fff"; pen.fillText(label, x + 80, y + 26);
      }}
      c.onclick = ({{x, y}}) => buttons.forEach(([label, [left, top]]) => {{
        if (x >= left && x < left + 160 && y >= top && y < top + 40) document.title = label;
      }});
    </script>"""


def scripted(*replies):
    """A model whose replies may be functions of the request, called when their turn comes."""
    remaining = iter(replies)

    def reply(request):
        due = next(remaining)
        return due(request) if callable(due) else due

    return ScriptedModel(reply)


def venus(*calls):
    """UI-Venus's replies. A call may be a function of the request."""
    remaining = iter(calls)

    def reply(request):
        due = next(remaining)
        return f"<think>Next.</think><action>{due(request) if callable(due) else due}</action>"

    return reply


def venus_click(words):
    """A click on what `words` name in the newest screenshot."""

    def call(request):
        image = request.images[-1]
        x, y = screenlore.find(image, words).point
        return f"Click(box=({x / image.width * 1000:.0f},{y / image.height * 1000:.0f}))"

    return call
