"""What a page holds, whichever toolkit draws it: columns of nodes, each a dict with a `kind`.

A node's states are its labels. Its `style` is a random number by which a kit picks among its variants.
"""

import random

from training.widgets import words
from training.widgets.sources import Sources

FONTS = [
    *["Liberation Sans", "DejaVu Sans", "Roboto", "Open Sans", "Inter"] * 2,
    *["Cantarell", "Lato", "Carlito", "Clear Sans", "Karla", "Manrope", "Oxygen-Sans", "Noto Sans CJK JP"],
    *["Liberation Serif", "DejaVu Serif", "Vollkorn", "DejaVu Sans Mono"],
]
TOGGLES = ["checkbox", "checkbox", "checkbox", "radio", "radio", "switch", "switch"]


class Planner:
    def __init__(self, seed: str, sources: Sources, is_web: bool):
        self.rng, self.sources, self.is_web = random.Random(seed), sources, is_web

    def page(self) -> dict:
        rng = self.rng
        size = rng.choice(
            [11, 12, 12, 13, 13, 13, 14, 14, 15, 16, 16, 18] if self.is_web else [11, 12, 13, 13, 14, 15]
        )
        scale = rng.choice([1] * 7 + [1.25, 1.5, 2]) if self.is_web else 1
        widths = rng.choice([[1, 1, 1], [1, 1, 1], [1, 1, 1, 1], [1, 2], [2, 1], [1, 1, 2], [3, 2]])
        columns = [self.column(1200 * share // sum(widths), 17 if self.is_web else 10) for share in widths]
        return self.of(columns, size=size, scale=scale, popups=self.popups() if self.is_web else [])

    def of(self, columns, **settings) -> dict:
        rng = self.rng
        page = {
            "seed": rng.randrange(2**31),
            "font": rng.choice(FONTS),
            "gap": rng.choice([2, 4, 6, 8, 12, 16]),
        }
        return page | {"width": 1200, "height": 900, "columns": columns, "popups": []} | settings

    def column(self, width, count):
        blocks = {
            self.form: 20, self.inline_form: 16, self.toggles: 22, self.buttons: 13,
            self.tabs: 8, self.items: 7, self.prose: 4,
            self.table: 3, self.toolbar: 8, self.gauge: 3, self.keypad: 1.5, self.search_bar: 3, self.card: 5,
            self.code_boxes: 8, self.page_numbers: 3, self.heading: 3,
        }  # fmt: skip
        if self.is_web:
            blocks |= {self.clutter: 22, self.menu: 7}
        chosen = self.rng.choices(list(blocks), list(blocks.values()), k=count)
        return self.node("column", width=width, children=[block(width - 30) for block in chosen])

    def node(self, kind, **facts):
        return {"kind": kind, "style": self.rng.randrange(10**6)} | facts

    def chance(self, share):
        return self.rng.random() < share

    def row(self, *children, **facts):
        return self.node("row", children=list(children), **facts)

    def stack(self, *children):
        return self.node("stack", children=list(children))

    def text(self, text, **facts):
        return self.node("text", text=text, **{"disabled": False} | facts)

    def icon(self):
        if self.is_web and self.chance(0.6):
            return self.rng.choice(self.sources.icon_glyphs)
        return self.rng.choice(self.sources.icon_files)

    def button(self, text=None, **facts):
        text = words.command(self.rng) if text is None else text
        icon = self.icon() if not text or self.chance(0.12) else None
        return self.node(
            "button", **{"text": text, "name": text, "icon": icon, "disabled": self.chance(0.22)} | facts
        )

    def field(self, width, **facts):
        rng = self.rng
        kind = facts.pop("kind", None) or rng.choice(["field", "field", "field", "select"])
        node = self.node(kind, width=int(width), disabled=self.chance(0.18), text=words.name(rng))
        if kind == "field":
            shows = rng.choice(["", "", "value", "value", "value", "placeholder", "placeholder"])
            form = rng.choice(["line"] * 11 + ["area", "spin", "password"])
            text = words.number(rng) if width < 110 else words.value(rng)
            text = words.sentence(rng, int(width / 25) + 1) if self.chance(0.1) else text  # it overflows
            node |= {"form": form, "text": text if shows else "", "focused": self.chance(0.1)}
            node["placeholder"] = shows == "placeholder" if shows else None
            if form == "spin":
                node |= {"text": str(rng.randint(0, 99)), "placeholder": False, "width": min(int(width), 130)}
        return node | facts

    def toggle(self, kind, text, **facts):
        mixed = kind == "checkbox" and self.chance(0.14)
        states = {"checked": not mixed and self.chance(0.5), "mixed": mixed, "disabled": self.chance(0.2)}
        return self.node(kind, **{"text": text, "name": text} | states | facts)

    def labelled(self, field, name, layout):
        field["name"] = name
        muted = field["disabled"] and self.chance(0.5)
        label = self.text(
            name + self.rng.choice(["", "", ":"]), muted=muted, disabled=None if muted else False
        )
        if layout == "floating":
            return field | {"label": name}
        return self.row(label | {"width": 110}, field) if layout == "left" else self.stack(label, field)

    def form(self, width):
        rng = self.rng
        layout = rng.choice(["left", "left", "above", "above", "floating" if self.is_web else "left"])
        room, style = width - 120 * (layout == "left"), rng.randrange(10**6)
        usual = rng.choice([room, room, min(room, rng.randint(120, 260))])
        fields = [
            self.field(usual if self.chance(0.8) else rng.randint(45, 110), style=style)
            for _ in range(rng.randint(1, 4))
        ]
        lines = [self.labelled(field, words.name(rng), layout) for field in fields]
        if self.chance(0.2):
            lines.insert(1, self.text(words.sentence(rng, 5), muted=True, size=0.85))
        return self.node("group", children=lines)

    def inline_form(self, width):
        """As bare HTML lays it out: each control a space after its label, and blank paper around them."""
        rng, style, rows = self.rng, self.rng.randrange(10**6), []
        for _ in range(rng.randint(1, 3)):
            field = self.field(rng.uniform(60, max(min(width - 140, 240), 70)), style=style)
            control = rng.choice([field] * 6 + [self.button(style=style), self.gauge(130)])
            after = rng.choice([[], [], [], [self.text(words.name(rng))], [self.button(style=style)]])
            label = self.text(rng.choice(words.NOUNS).capitalize() + rng.choice(["", "", ":"]))
            rows.append(self.row(label, control, *after, gap=rng.randint(3, 7)))
        return self.node("group", children=rows, margin=rng.choice([0, 10, 25, 45]))

    def toggles(self, width):
        rng = self.rng
        kind, style, layout = rng.choice(TOGGLES), rng.randrange(10**6), rng.random()
        names = [rng.choice([words.name, words.command])(rng) for _ in range(rng.randint(1, 4))]
        kinds = [kind if self.chance(0.85) else rng.choice(TOGGLES) for _ in names]
        if layout < (0.5 if kind == "switch" else 0.15):
            rows = [
                self.row(
                    self.text(name),
                    self.toggle(kind, "", name=name, style=style),
                    spread=style % 2,
                    width=min(width, 320),
                )
                for kind, name in zip(kinds, names, strict=True)
            ]
            return self.node("group", children=rows)
        toggles = [self.toggle(kind, name, style=style) for kind, name in zip(kinds, names, strict=True)]
        if layout <= 0.6:
            return self.node("group", children=toggles)
        # Older toolkits set the next box a space after the last label, where it looks like a letter.
        return self.row(*toggles[: width // 130], **({"gap": rng.randint(0, 5)} if self.chance(0.4) else {}))

    def buttons(self, width):
        count = self.rng.randint(1, max(min(width // 110, 5), 1))
        if count == 1 and self.chance(0.5):
            return self.button(width=min(width, self.rng.randint(160, 420)))
        shared = {"style": self.rng.randrange(10**6)} if self.chance(0.5) else {}
        buttons = [self.button("" if self.chance(0.1) else None, **shared) for _ in range(count)]
        return self.row(*buttons, joined=self.chance(0.12))

    def keypad(self, width):
        rng = self.rng
        size, across, style = rng.randint(30, 64), rng.randint(3, 5), rng.randrange(10**6)
        facts = {"width": size, "height": rng.randint(26, size + 8), "icon": None, "style": style}
        rows = [
            self.row(
                *(self.button(words.key(rng), disabled=self.chance(0.05), **facts) for _ in range(across))
            )
            for _ in range(rng.randint(1, 3))
        ]
        return self.node("group", children=rows)

    def code_boxes(self, width):
        rng = self.rng
        count, style, size = rng.randint(4, 6), rng.randrange(10**6), rng.randint(32, 46)
        filled = rng.choice([0, count, rng.randrange(count)])
        facts = {"kind": "field", "form": "code", "disabled": False, "style": style, "placeholder": None}
        digits = [str(rng.randrange(10)) * (index < filled) for index in range(count)]
        return self.stack(
            self.text(words.sentence(rng, 3)),
            self.row(*(self.field(size, text=digit, **facts) for digit in digits)),
        )

    def page_numbers(self, width):
        """Buttons that look much like the boxes of a code."""
        rng = self.rng
        first, size, style = rng.choice([1, 1, 1, 7]), rng.randint(28, 44), rng.randrange(10**6)
        facts = {"width": size, "height": size, "icon": None, "disabled": False, "style": style}
        buttons = [self.button(str(first + step), **facts) for step in range(rng.randint(3, 6))]
        return self.row(*buttons, joined=self.chance(0.2))

    def search_bar(self, width):
        field = self.field(max(width - 130, 60) * self.rng.uniform(0.6, 1), form="line")
        return self.row(field, self.button(self.rng.choice(["", *words.VERBS[:4]])), joined=self.chance(0.4))

    def choices(self, kind, names, chosen, greyed):
        return [
            self.node(
                kind,
                text=name,
                name=name,
                selected=index == chosen,
                disabled=index != chosen and self.chance(greyed),
            )
            for index, name in enumerate(names)
        ]

    def tabs(self, width):
        rng = self.rng
        names = [
            noun.capitalize() for noun in rng.sample(words.NOUNS, rng.randint(2, max(min(width // 95, 6), 2)))
        ]
        return self.node(
            "tabs", width=width, children=self.choices("tab", names, rng.randrange(len(names)), 0.06)
        )

    def items(self, width, kind="list"):
        rng = self.rng
        is_menu = kind == "menu" or self.chance(0.4)
        names = list(
            dict.fromkeys((words.command if is_menu else words.name)(rng) for _ in range(rng.randint(3, 7)))
        )
        chosen = rng.randrange(len(names)) if self.chance(0.4 if is_menu else 0.85) else None
        items = self.choices("item", names, chosen, 0.25 if is_menu else 0.06)
        for item in items:
            item |= {"icon": self.icon(), "shortcut": f"Ctrl+{item['text'][0]}" * self.chance(0.5)}
        return self.node(kind, width=min(width, rng.randint(150, 300)), children=items, is_menu=is_menu)

    def menu(self, width):
        return self.items(width, "menu")

    def heading(self, width):
        title = self.text(words.name(self.rng), size=self.rng.uniform(1, 2.6), bold=self.chance(0.7))
        return self.stack(title, self.node("rule")) if self.chance(0.4) else title

    def prose(self, width):
        rng = self.rng
        lines = [
            self.text(words.sentence(rng, max(width // 60, 2)), muted=self.chance(0.25))
            for _ in range(rng.randint(1, 3))
        ]
        return self.stack(*lines, self.node("link", text=words.command(rng), disabled=False))

    def table(self, width):
        rng = self.rng
        makers = rng.choices([words.name, words.number, words.number, lambda rng: ""], k=max(width // 100, 2))
        rows = [[make(rng) for make in makers] for _ in range(rng.randint(2, 6))]
        extra = rng.choice(
            [
                None,
                None,
                lambda: self.toggle("checkbox", "", style=0),
                lambda: self.button(rng.choice(words.VERBS), style=0),
            ]
        )
        return self.node(
            "table",
            width=width,
            head=[words.name(rng) for _ in makers],
            rows=rows,
            chosen=rng.randrange(3 * len(rows)),
            children=[extra() for _ in rows] if extra and self.is_web else [],
        )

    def toolbar(self, width):
        icons = [
            self.node("icon", icon=icon, disabled=self.chance(0.15), text=self.rng.choice(words.VERBS))
            for icon in (self.icon() for _ in range(max(width // 40, 3)))
        ]
        if self.chance(0.4):
            icons[-3:] = [self.field(self.rng.randint(60, 120), form="line")]
        return self.node("toolbar", children=icons)

    def gauge(self, width):
        kind = self.rng.choice(["slider", "slider", "slider", "progress", "scrollbar"])
        return self.node(
            kind,
            width=min(width, self.rng.randint(90, 300)),
            value=self.rng.randint(0, 100),
            disabled=self.chance(0.15),
        )

    def card(self, width):
        blocks = self.rng.choices(
            [self.form, self.toggles, self.buttons, self.prose], k=self.rng.randint(1, 2)
        )
        return self.node("card", text=words.name(self.rng), children=[block(width - 36) for block in blocks])

    def clutter(self, width):
        """Something that is no widget, and may look like one."""
        rng = self.rng
        return self.node(
            "clutter",
            width=width,
            names=[words.name(rng) for _ in range(8)],
            numbers=[words.number(rng) for _ in range(8)],
            sentences=[words.sentence(rng, rng.randint(3, 8)) for _ in range(5)],
            code=[words.code(rng) for _ in range(5)],
            icons=[self.icon() for _ in range(10)],
            photo=rng.choice(self.sources.photos),
        )

    def popups(self):
        makers = [self.menu, self.menu, self.card]
        return [self.rng.choice(makers)(320) for _ in range(self.rng.choice([0, 0, 1, 2]))]
