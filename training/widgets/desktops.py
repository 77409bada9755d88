"""Plans of whole windows, with the bars, panes and empty space that make up most of a real screen."""

from training.widgets import words
from training.widgets.plans import Planner


class DesktopPlanner(Planner):
    def page(self) -> dict:
        rng = self.rng
        is_maximised = self.chance(0.3)
        margin = 0 if is_maximised else rng.randint(8, 50)
        split = rng.randint(380, 520)
        windows = [
            self.window(margin, margin, 1200 - 2 * margin, split - margin - 10 * bool(margin)),
            self.window(margin, split, rng.randint(480, 700), 900 - split - margin),
            self.window(
                rng.randint(640, 760),
                rng.randint(250, 520),
                rng.randint(330, 430),
                rng.randint(200, 370),
                is_dialog=True,
            ),
        ]
        for _ in range(rng.randint(1, 3)):
            note = self.node("note", text=words.sentence(rng, rng.randint(3, 9)))
            windows.append(
                rng.choice([note, note, self.menu(260)])
                | {"place": [rng.randint(0, 900), rng.randint(0, 800)]}
            )
        backdrop = self.node("backdrop", photo=rng.choice(self.sources.photos))
        size = rng.choice([11, 12, 12, 13, 13, 14, 15, 16, 18])
        return self.of(
            [self.node("column", width=1200, children=[backdrop])], size=size, scale=1, popups=windows
        )

    def window(self, x, y, width, height, is_dialog=False):
        rng = self.rng
        bars = [self.bar(width, "title")]
        if not is_dialog:
            bars += [self.bar(width, "menus")] * self.chance(0.7)
            bars += [self.tools(width) for _ in range(rng.randint(0, 3))]
        bars += [self.tabs(width - 20)] * self.chance(0.45)
        side = (
            rng.choice([None, self.side_tabs, self.check_list, self.palette, self.items, self.tree])
            if width > 400
            else None
        )
        room = width - 200 * bool(side) - 30
        blocks = [
            self.form,
            self.form,
            self.toggles,
            self.toggles,
            self.prose,
            self.check_list,
            self.pane,
            self.buttons,
        ]
        if not is_dialog:
            blocks += [self.clutter, self.clutter, self.table, self.pane, *[self.document] * 8]
        body = [
            block(min(room, rng.choice([320, 500, 1200])))
            for block in rng.choices(blocks, k=rng.randint(1, 3))
        ]
        foot = (
            self.row(*(self.button() for _ in range(rng.randint(1, 3))))
            if is_dialog or self.chance(0.2)
            else self.bar(width, "status")
        )
        return self.node(
            "window",
            place=[x, y],
            width=width,
            height=height,
            bars=bars,
            side=side and side(170),
            children=body,
            foot=foot,
        )

    def bar(self, width, form):
        return self.clutter(width) | {"kind": "bar", "form": form}

    def document(self, width):
        kind = self.rng.choice(["files", "editor", "spreadsheet", "writing"])
        return self.clutter(width) | {
            "kind": kind,
            "pictures": self.rng.choices(self.sources.large_icon_files, k=6),
        }

    def tree(self, width):
        return self.clutter(width) | {"kind": "tree"}

    def tools(self, width):
        tools = self.toolbar(width // self.rng.choice([2, 3, 6]))
        wide = self.field(self.rng.uniform(0.15, 0.6) * width, form="line")
        tools["children"].insert(self.rng.randint(0, len(tools["children"])), wide)
        return tools

    def side_tabs(self, width):
        names = [noun.capitalize() for noun in self.rng.sample(words.NOUNS, self.rng.randint(3, 7))]
        return self.node(
            "side_tabs", children=self.choices("tab", names, self.rng.randrange(len(names)), 0.03)
        )

    def check_list(self, width):
        rng = self.rng
        style, has_icons = rng.randrange(10**6), self.chance(0.6)
        rows = [
            self.row(
                self.toggle("checkbox", "", style=style, disabled=self.chance(0.05)),
                *[self.node("icon", icon=self.icon())] * has_icons,
                self.text(words.name(rng)),
            )
            for _ in range(rng.randint(2, 5))
        ]
        return self.node("pane", width=min(width, 300), children=rows)

    def palette(self, width):
        return self.node("palette", icons=[self.icon() for _ in range(self.rng.randint(8, 24))])

    def pane(self, width):
        return self.node("pane", width=width, height=self.rng.randint(170, 300), children=[])
