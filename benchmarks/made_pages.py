"""Seeded pages in many fonts, sizes, themes and styles of control, each with queries and their answers."""

import random
from dataclasses import dataclass, field

FONTS = [
    "Liberation Sans",
    "DejaVu Sans",
    "Liberation Serif",
    "Noto Sans CJK JP",
    "DejaVu Sans Mono",
    "Nimbus Sans",
]
# Page, card, text, border, field, accent.
THEMES = [
    ("#fff", "#fff", "#111", "#767676", "#fff", "#0b5ed7"),
    ("#f3f4f6", "#fff", "#374151", "#d1d5db", "#fff", "#4f46e5"),
    ("#fafafa", "#fff", "#333", "#e0e0e0", "#f5f5f5", "#15803d"),
    ("#0d1117", "#161b22", "#e6edf3", "#30363d", "#0d1117", "#238636"),
    ("#202124", "#303134", "#bdc1c6", "#5f6368", "#3c4043", "#1a73e8"),
    ("#fdf6e3", "#fffdf5", "#40525a", "#c9c2ab", "#fff", "#b3401a"),
]
FIELDS = [
    "First name",
    "Last name",
    "Email",
    "City",
    "Postcode",
    "Phone number",
    "Company",
    "Note",
    "Prénom",
    "Straße",
]
OPTIONS = [
    "Remember me",
    "Send a copy",
    "Weekly digest",
    "Dark mode",
    "Auto-renew",
    "Show totals",
    "Gift wrap",
    "Express",
]
BUTTONS = [
    "Save",
    "Cancel",
    "OK",
    "Apply",
    "Export CSV",
    "Sign in",
    "Go",
    "Reset",
    "Add item",
    "Löschen",
    "保存",
]
CLIENTS = ["Acme Ltd", "Müller & Söhne", "Globex", "Initech", "Škoda Díly", "Illinois Mill", "Wayne Co."]
SENTENCES = [
    "Invoices are sent on the 1st of each month, and fall due 30 days later (see terms).",
    "Your trial ends in 11 days. Upgrade quickly to enjoy every feature, or just keep browsing!",
    "Version 2.10.1 fixes 47 bugs; write to help@example.org if anything looks wrong.",
    "Überweisung für März: 1.204,50 € wurde gebucht. Où est la dernière pièce jointe?",
]


@dataclass
class Page:
    """Each case is a group, a query, and the id of its answer: None where the right answer is absent."""

    html: str = ""
    scale: float = 1
    cases: list[tuple[str, str, str | None]] = field(default_factory=list)

    def case(self, group, query, *absent):
        name = f"e{len(self.cases)}"
        self.cases += [(group, query, name), *((group, other, None) for other in absent)]
        return name


def make_page(seed, stylesheet=None):
    """With `stylesheet`, such as Bootstrap's, that styles the controls in place of the page's own rules."""
    rng = random.Random(seed)
    page = Page(scale=rng.choice([1, 1, 1, 1.25, 1.5, 2]))
    style = _LAYOUT + (stylesheet or _style(rng))
    cards = [_form(rng, page, plain=bool(stylesheet)), _toggles(rng, page), _table(rng, page), _keypad(page)]
    page.html = (
        f"<style>{style}</style><body>{_tabs(rng, page)}<main>"
        + "".join(f"<section class=card>{card}</section>" for card in cards)
        + f"</main><p>{' '.join(rng.sample(SENTENCES, 2))}</p>"
    )
    return page


_LAYOUT = """
body{padding:12px!important;margin:0} main{display:grid;grid-template-columns:1fr 1fr;gap:16px;margin:12px 0}
section.card{padding:16px;display:block} .line{margin:10px 0} .left{display:flex;align-items:center}
.left label{width:9em;flex:none} .above label{display:block;margin-bottom:4px} table{width:100%}
.keys{display:grid;grid-template-columns:repeat(6,3.2em);gap:6px} .keys button{padding:.4em 0!important}
"""


def _style(rng):
    back, card, text, border, fill, accent = rng.choice(THEMES)
    radius, pad = rng.choice([0, 3, 6, 10, 30]), rng.choice([2, 5, 8, 11])
    drawn = f"""
.form-check-input{{appearance:none;width:1.15em;height:1.15em;font:inherit;border:1px solid #888;
  border-radius:3px;
  vertical-align:middle;display:inline-grid;
  place-content:center}} [type=radio].form-check-input{{border-radius:50%}}
.form-check-input:checked{{background:{accent};border-color:{accent}}}
[type=checkbox]:checked::after{{content:"";width:.25em;height:.55em;border:solid #fff;
  border-width:0 2px 2px 0;rotate:45deg}}
[type=radio]:checked::after{{content:"";width:.45em;height:.45em;border-radius:50%;background:#fff}}"""
    cells = rng.choice(
        [
            f"td,th{{border:1px solid {border}}}",
            f"td{{border-top:1px solid {border}}}",
            "tr:nth-child(even){background:#8882}",
        ]
    )
    button = rng.choice(
        [
            f"background:{accent};color:#fff;border:0",
            f"background:{fill};color:{text};border:1px solid {border}",
        ]
    )
    active = rng.choice([f"border-bottom:3px solid {accent}", f"background:{accent};color:#fff"])
    return f"""
body{{font:{rng.choice([12, 13, 14, 15, 16, 18])}px/1.4 "{rng.choice(FONTS)}";background:{back};color:{text}}}
.card{{background:{card};border:1px solid {border};border-radius:{min(radius, 12)}px;
  box-shadow:{rng.choice(["none", "0 2px 8px #0003"])}}}
.form-control,.form-select{{font:inherit;color:inherit;background:{fill};border:1px solid {border};width:70%;
  padding:{pad}px {6 + min(radius, 10)}px;border-radius:{radius}px}}
.btn{{font:inherit;{button};padding:{pad}px {8 + pad}px;
  border-radius:{radius}px}} .btn:disabled{{opacity:.45}}
.floating{{position:relative;margin:18px 0}} .floating input{{padding:14px;background:none;border-radius:4px}}
.floating label{{position:absolute;left:10px;top:-.7em;padding:0 4px;font-size:.85em;background:{card}}}
.underlined label{{display:block}} .underlined input{{border-width:0 0 1px;border-radius:0;
  background:none;padding:6px 0}}
table{{border-collapse:collapse}} td,th{{padding:{pad // 2 + 2}px 8px;text-align:left}} {cells}
.nav-link{{display:inline-block;padding:8px 14px}}
.active{{{active}}}
{rng.choice([drawn, ""])}
input[role=switch].form-check-input{{appearance:none;font:inherit;width:2.4em;height:1.3em;border:0;
  border-radius:1em;
  background:#999;vertical-align:middle;display:inline-block;position:relative}}
input[role=switch].form-check-input:checked{{background:{accent}}}
input[role=switch].form-check-input::after{{content:"";position:absolute;left:.15em;top:.15em;width:1em;
  height:1em;
  border:0;border-radius:50%;
  background:#fff}} input[role=switch].form-check-input:checked::after{{left:1.25em}}"""


def _tabs(rng, page):
    names = rng.sample(["Overview", "Billing", "Team", "History", "API keys"], 4)
    chosen = rng.choice(names)
    links = []
    for name in names:
        state, other = ("selected", "unselected") if name == chosen else ("unselected", "selected")
        key = page.case("tab state", f"{state} {name} tab", f"{other} {name} tab")
        links.append(f"<a id={key} class='nav-link {'active' * (name == chosen)}'>{name}</a>")
    return f"<div class='nav nav-tabs'>{' '.join(links)}</div>"


def _form(rng, page, plain):
    layout = rng.choice(["left", "above", "placeholder"] + ([] if plain else ["floating", "underlined"]))
    lines = []
    names = rng.sample(FIELDS, 5)
    page.cases.append(("field", f"{names.pop()} field", None))
    for name in names:
        key = page.case("field", f"{name} field")
        label = f"<label>{name}{rng.choice(['', '', ':', ' *'])}</label>"
        value = rng.choice(["", "", "Ada", "12 Long Lane, Little Snoring"])
        if layout == "placeholder":
            lines.append(f"<input id={key} class='form-control input' placeholder='{name}'>")
        else:
            lines.append(f"{label}<input id={key} class='form-control input' value='{value}'>")
    if layout in ("left", "above"):
        key = page.case("field", "Country dropdown")
        lines.append(f"<label>Country</label><select id={key} class=form-select><option>Norway</select>")
    buttons = []
    for name in rng.sample(BUTTONS, 3):
        state, other = rng.choice([("enabled", "disabled")] * 2 + [("disabled", "enabled")])
        key = page.case("button state", f"{state} {name} button", f"{other} {name} button")
        page.cases += [("label", name, key), ("label", f"{name} All", None)]
        buttons.append(f"<button id={key} class='btn btn-primary button' {state}>{name}</button>")
    title = f"<h2>{name}</h2>"  # a heading with the words of the last button
    return title + "".join(f"<div class='line {layout}'>{line}</div>" for line in lines) + " ".join(buttons)


def _toggles(rng, page):
    lines = []
    for name, kind in zip(rng.sample(OPTIONS, 6), ["checkbox", "radio", "switch"] * 2, strict=True):
        state, other = rng.sample(["checked", "unchecked"], 2)
        key = page.case(f"{kind} state", f"{state} {name} {kind}", f"{other} {name} {kind}")
        kinds = "type=checkbox role=switch" if kind == "switch" else f"type={kind}"
        lines.append(
            f"<div class='line form-check form-{kind}'><label>"
            f"<input id={key} class=form-check-input {kinds} {state}> {name}</label></div>"
        )
    return "<h3>Options</h3>" + "".join(lines)


def _table(rng, page):
    first = rng.randrange(1000, 9000)
    rows = []
    paid = rng.randrange(1, 4)
    for index in range(5):
        query = f"Pay right of INV-{first + index}"
        if index == paid:
            page.cases.append(("relation", query, None))
        key = None if index == paid else page.case("relation", query)
        last = f"<button id={key} class='btn btn-primary button'>Pay</button>" if key else "Paid"
        amount = f"${rng.randrange(100, 200000) / 100:,.2f}"
        rows.append(f"<tr><td>INV-{first + index}<td>{rng.choice(CLIENTS)}<td>{amount}<td>{last}")
    page.cases += [
        ("relation", "last Pay", key),
        ("relation", "fourth Pay", key),
        ("label", f"INV-{first + 5}", None),
    ]
    return f"<table class=table><tr><th>Invoice<th>Client<th>Amount<th>Payment{''.join(rows)}</table>"


def _keypad(page):
    keys = [
        f"<button id={page.case('key', key)} class='btn btn-primary button'>{key}</button>"
        for key in "0123456789+-*/=.C%"
    ]
    return f"<div class=keys>{''.join(keys)}</div>"
