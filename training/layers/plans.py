"""Plans of whole screens, and of the dialogs, menus and toasts that may stand above them."""

from training.widgets import words
from training.widgets.desktops import DesktopPlanner

SIZES = [
    *[(1280, 720), (1280, 800), (1024, 768), (800, 600)] * 3,
    *[(1440, 900), (1600, 900), (1920, 1080), (1920, 1080), (640, 480), (900, 500), (400, 800), (360, 300)],
]
_ROOM = (1500, 1080)  # beside the screen, for the pieces


class ScreenPlanner(DesktopPlanner):
    def page(self) -> dict:
        """A sheet: a screen, and beside it pieces in the same theme."""
        rng = self.rng
        width, height = rng.choice(SIZES)
        makers = [self.bare] * 5 + [self.site] * 5 + [self.welcome] + [self.studio] * 6 * (width >= 640)
        pieces = [
            self.dialog(width, height),
            self.notice(width),
            self.piece("window", self.dialog_window(width, height)),
            self.piece("menu", self.long_menu()),
            self.piece("toast", self.node("note", text=words.sentence(rng, rng.randint(2, 7)))),
            self.piece(
                "toast", self.node("card", text=words.name(rng), children=[self.text(self.sentence())])
            ),
            self.node("words", text=rng.choice(["Loading...", "Please wait", words.name(rng)])),
            self.node("words", text=self.sentence()),
        ]
        return self.sheet(rng.choice(makers)(width, height), width, height, pieces)

    def sheet(self, screen, width, height, pieces=()):
        sheet = self.node("sheet", width=width, height=height, screen=screen, room=_ROOM[1], children=pieces)
        if pieces:
            width, height = width + _ROOM[0], _ROOM[1]
        size = self.rng.choice([11, 12, 13, 13, 14, 14, 15, 16, 16, 18])
        column = self.node("column", width=width, children=[sheet])
        return self.of([column], size=size, scale=1, width=width, height=height)

    def sentence(self):
        return words.sentence(self.rng, self.rng.randint(3, 9))

    def blocks(self, width, count, more=()):
        makers = [self.form, self.inline_form, self.toggles, self.buttons, self.prose, self.line, *more]
        return [make(width) for make in self.rng.choices(makers, k=count)]

    def content(self, width, count):
        return self.blocks(width, count, [self.table, self.tabs, self.heading, *[self.clutter] * 4])

    def line(self, width):
        return self.text(words.sentence(self.rng, self.rng.randint(1, max(width // 70, 2))))

    def filler(self):
        names = [words.name(self.rng) for _ in range(12)]
        return {"names": names, "text": self.sentence(), "photo": self.rng.choice(self.sources.photos)}

    def bare(self, width, height):
        rng = self.rng
        width = min(width - 40, rng.randint(300, 900))
        count = rng.choice([0, 1, 1, 2, 2, 3, 4, 6, 9])
        first = [rng.choice([self.heading, self.heading, self.line, self.buttons])(width)]
        return self.node("bare", width=width, children=first + self.content(width, count))

    def welcome(self, width, height):
        width = min(width - 40, self.rng.randint(320, 560))
        children = [self.heading(width), self.form(width - 60), self.buttons(width - 60)]
        return self.node("welcome", width=width, children=children, **self.filler())

    def site(self, width, height):
        rng = self.rng
        side = rng.randint(150, 300) * (width >= 800 and self.chance(0.5))
        room = min(width - side - 40, rng.choice([700, 1100, 2000]))
        across = rng.randint(1, max(room // 330, 1))
        wide = (room - 16 * (across - 1)) // across
        cards = [
            {"children": [self.text(words.name(rng), bold=True), *self.content(wide - 50, rng.randint(1, 3))]}
            for _ in range(across * rng.randint(1, 3))
        ]
        layout = {"side": side, "across": across, "width": wide, "hasCards": self.chance(0.7)}
        return self.node("site", children=cards, **layout, **self.filler())

    def studio(self, width, height):
        rng = self.rng
        dock = rng.randint(width // 9, width // 4)

        def panes(most):
            makers = [self.tree, self.tree, self.items, self.palette, self.check_list, self.tools, self.form]
            return [
                {"children": self.blocks(dock - 10, rng.randint(0, 4), makers * 2)}
                for _ in range(rng.randint(0, most))
            ]

        bars = [self.bar(width, "title")] * self.chance(0.7) + [self.bar(width, "menus")] * self.chance(0.8)
        bars += [self.tools(width) for _ in range(rng.randint(0, 3))] + [self.tabs(width)] * self.chance(0.3)
        document = [self.document(width)] * rng.randint(0, 4)
        docks = {"left": panes(2), "right": panes(3), "bottom": panes(2) * self.chance(0.5), "dock": dock}
        foot = self.bar(width, "status")
        return self.node("studio", bars=bars, children=document, foot=foot, **docks, **self.filler())

    def piece(self, part, inner):
        return self.node("piece", part=part, inner=inner)

    def choices_row(self):
        return self.row(
            *(self.button(disabled=self.chance(0.05)) for _ in range(self.rng.choice([1, 2, 2, 3])))
        )

    def dialog(self, width, height):
        rng = self.rng
        width = min(int(0.9 * width), rng.choice([rng.randint(230, 520), rng.randint(380, 760)]))
        body = [self.line(width)] if self.chance(0.45) else self.content(width - 60, rng.randint(1, 4))
        size = {"width": width, "height": min(int(0.9 * height), 700)}
        return self.node("dialog", text=words.name(rng), children=body, foot=self.choices_row(), **size)

    def notice(self, width):
        children = [self.line(400)] * self.chance(0.85) + [self.choices_row()]
        width = min(int(0.9 * width), self.rng.randint(260, 540))
        return self.node("notice", text=words.name(self.rng), children=children, width=width)

    def dialog_window(self, width, height):
        rng = self.rng
        width, height = min(int(0.8 * width), 760), min(int(0.8 * height), 660)
        share = rng.uniform(0.3, 1)
        size = max(int(share * width), 240), max(int(height * share * rng.uniform(0.45, 1)), 110)
        window = self.window(0, 0, *size, is_dialog=True)
        window["children"] += self.blocks(size[0] - 40, rng.randint(0, 4))
        window["bars"] = window["bars"][self.chance(0.15) :]  # X without a window manager draws no title
        return window

    def long_menu(self):
        menu = self.menu(320)
        more = [item for _ in range(self.rng.randint(0, 3)) for item in self.menu(320)["children"]]
        return menu | {"children": menu["children"] + [item | {"selected": False} for item in more]}
