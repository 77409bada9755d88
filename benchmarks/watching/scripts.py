"""Seeded scripts for `stage.html`. A script is its own ground truth."""

import math
import random
from dataclasses import dataclass, field

THEMES = {
    "light": "--page:#fff;--card:#f6f7f9;--ink:#1c2330;--muted:#7b8494;--line:#dfe3e9;--accent:#2563eb",
    "dark": "--page:#15181e;--card:#222733;--ink:#e3e7ee;--muted:#8b94a5;--line:#363d4b;--accent:#7aa2ff",
}
FONTS = ["DejaVu Sans", "Liberation Sans", "Liberation Serif", "system-ui"]
TOAST_COLOURS = [("#323232", "#fff"), ("#c62828", "#fff"), ("#e6f4ea", "#14532d"), ("#fff3cd", "#664d03")]
INDICATORS = ["ring", "labelled", "spokes", "dots", "ellipsis", "bar", "shimmer", "pulse"]
NOUNS = [
    "Payment",
    "Order",
    "Upload",
    "Ticket",
    "Export",
    "Refund",
    "Backup",
    "Message",
    "Report",
    "Shipment",
]
ENDINGS = ["failed", "was saved", "has been sent", "timed out", "is ready", "was declined", "needs review"]
NAMES = ["Acme", "Globex", "Initech", "Umbrella", "Hooli", "Stark", "Wayne", "Tyrell", "Wonka", "Soylent"]


@dataclass
class Script:
    name: str
    size: tuple[int, int]
    look: str
    body: str
    seconds: float = 0.0
    cues: list[dict] = field(default_factory=list)
    pointer_seed: int | None = None

    def add(self, kind, start, seconds=0.0, **details):
        self.cues.append({"kind": kind, "start": start, "seconds": seconds, **details})
        self.seconds = max(self.seconds, start + min(seconds, 10) + 0.8)

    def of_kind(self, kind):
        return [cue for cue in self.cues if cue["kind"] == kind]


def sentence(rng):
    return f"{rng.choice(NOUNS)} {rng.randrange(1000, 9999)} {rng.choice(ENDINGS)}"


def blank(name, seed, size=None):
    rng = random.Random(f"{name} {seed}")
    size = size or rng.choice([(1280, 720), (1280, 800), (1024, 768), (1366, 768)])
    has_sidebar = rng.random() < 0.5
    look = f"{list(THEMES.values())[seed % 2]};--side:{190 * has_sidebar}px;"
    look += f"font:{rng.choice([13, 14, 15, 16])}px {rng.choice(FONTS)},sans-serif"
    rows = [
        (f"INV-{rng.randrange(1000, 9999)}", rng.choice(NAMES), f"{rng.uniform(5, 900):.2f}")
        for _ in range(150)
    ]
    content = [
        "<table>" + "".join(f"<tr><td>{a}<td>{b}<td>{c}" for a, b, c in rows) + "</table>",
        "<div class=cards>" + "".join(f"<div><b>{b}</b><br>{a}<br>{c}</div>" for a, b, c in rows) + "</div>",
        "".join(
            "<p>" + " ".join(f"{b} owes {c} on {a}." for a, b, c in rows[i : i + 6]) for i in range(0, 150, 3)
        ),
    ][seed // 2 % 3]
    body = (
        "<header><b>Ledger</b><span>Open items: <span id=total>4413</span></span></header>"
        + (f"<nav>{'<br>'.join(NOUNS)}</nav>" if has_sidebar else "")
        + f"<div id=view><div id=content><div class=field>{rng.choice(['', 'Acme'])}<i id=caret></i></div>"
        + f"{content}</div></div>"
    )
    return Script(f"{name}-{seed}", size, look, body), rng


def add_toast(script, rng, start):
    """One in four shows over a running indicator. Returns when it has gone."""
    width, height = script.size
    style = rng.choice(["plain", "plain", "fade", "translucent", "slide"])
    ramp = 0 if style == "plain" else rng.choice([0.1, 0.2, 0.3])
    seconds = rng.choice([0.1, 0.1, 0.1, 0.15, 0.3, 0.6, 2.0]) + 2 * ramp
    x, y = rng.choice([24, width // 2 - 140, width - 330]), rng.choice([64, height - 90])
    if rng.random() < 0.25:
        lead = rng.choice([0.2, 0.8])
        place = {"x": x + rng.randrange(-30, 120), "y": y - rng.randrange(0, 30)}
        script.add("busy", start, lead + seconds + 0.4, style=rng.choice(["ring", "dots", "bar"]), **place)
        start += lead
    ground, ink = rng.choice(TOAST_COLOURS)
    script.add(
        "toast", start, seconds, text=sentence(rng), style=style, ramp=ramp, x=x, y=y, ground=ground, ink=ink
    )
    return start + seconds + 0.4


def toasts(seed, count=12):
    script, rng = blank("toasts", seed)
    time = 0.5
    for _ in range(count):
        time = add_toast(script, rng, time + rng.uniform(0.3, 0.8))
    return script


def idle(seed, seconds=60):
    script, _ = blank("idle", seed)
    script.add("caret", 0)
    script.seconds, script.pointer_seed = seconds, seed
    return script


def loading(seed):
    """An indicator for a log-normal time with median 0.8 s; one page in four loads in two stages."""
    script, rng = blank("loading", seed, (1280, 800))
    place = {"x": rng.randrange(200, 800), "y": rng.randrange(100, 500)}
    time = 0.03
    for stage in range(1 + (rng.random() < 0.25)):
        seconds = min(rng.lognormvariate(math.log(0.8), 0.7), 4)
        where = {"x": place["x"], "y": place["y"] + 160 * stage}
        script.add("busy", time, seconds, style=INDICATORS[(seed // 2 + stage) % len(INDICATORS)], **where)
        time += seconds
        script.add("dialog", time, 1e9, text=sentence(rng), ramp=0, **where)
    script.seconds = time + 0.05
    return script


def work(name, seed, seconds, pause, *, size=(1920, 1080), caret=False):
    """Toasts, changed digits, dialogs, spinners and scrolls in turn, about `pause` seconds apart."""
    script, rng = blank(name, seed, size)
    time, scrolled, turn = pause / 2, 0, seed
    while time < seconds - 3:
        place = {"x": rng.randrange(250, size[0] - 450), "y": rng.randrange(150, size[1] - 300)}
        match turn % 5:
            case 0:
                time = add_toast(script, rng, time)
            case 1:
                script.add("digit", time, text=str(4414 + turn))
            case 2:
                script.add("busy", time, 1.2, style=rng.choice(["ring", "bar", "shimmer"]), **place)
                script.add("dialog", time := time + 1.2, 1e9, text=sentence(rng), ramp=0, **place)
            case 3:
                by = rng.randrange(200, 700) * (1 if scrolled < 900 else -1)
                script.add("scroll", time, 0.6, y=scrolled, by=by)
                time, scrolled = time + 0.6, scrolled + by
            case 4:
                script.add("dialog", time, 1e9, text=sentence(rng), ramp=0.2, **place)
        time, turn = time + pause * rng.uniform(0.7, 1.3), turn + 1
    if caret:
        script.add("caret", 0)
    script.seconds = seconds
    return script


def restless(seed, seconds=10):
    """Never still: long scrolls, with a spinner and the pointer going throughout."""
    script, rng = blank("restless", seed, (1920, 1080))
    script.add("busy", 0, seconds, style="ring", x=1480, y=900)
    for turn in range(seconds // 2):
        script.add("scroll", 2 * turn, 1.6, y=turn % 2 * 900, by=900 * (-1) ** turn)
        add_toast(script, rng, 2 * turn + 0.5)
    script.seconds, script.pointer_seed = seconds, seed
    return script
