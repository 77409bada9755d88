"""Draws plans with Tk: its themed widgets, or in the theme "classic-widgets" its older ones."""

import tkinter as tk
from tkinter import font, ttk

from PIL import ImageGrab

from training.widgets.native.common import THEME, label, serve

IS_CLASSIC = THEME == "classic-widgets"
KIT = tk if IS_CLASSIC else ttk


class Page:
    def __init__(self, plan):
        self.gap, self.parts, self.kept = plan["gap"], [], []
        self.font = font.nametofont("TkDefaultFont")
        self.frame = ttk.Frame(ROOT, padding=10)
        self.frame.pack()
        for column in plan["columns"]:
            self.box(self.frame, column, self.gap + 5).pack(side="left", anchor="n", padx=8)

    def note(self, node, widget, rectangle=None):
        self.parts.append(
            (node, widget, rectangle or (lambda: (0, 0, widget.winfo_width(), widget.winfo_height())))
        )
        if node.get("disabled") and "children" not in node and node["kind"] not in ("tab", "item"):
            widget.state(["disabled"]) if isinstance(widget, ttk.Widget) else widget.configure(
                state="disabled"
            )
        return widget

    def box(self, parent, node, spacing, side="top", holder=None):
        holder = holder or ttk.Frame(parent)
        for child in node["children"]:
            if make := getattr(self, child["kind"], None):
                space = {"pady" if side == "top" else "padx": (0, spacing)}
                make(holder, child).pack(side=side, anchor="w", **space)
        return holder

    def characters(self, node):
        return max(node["width"] // self.font.measure("0") - 1, 2)

    def group(self, parent, node):
        return self.box(parent, node, self.gap * 2 // 3)

    def stack(self, parent, node):
        return self.box(parent, node, 3)

    def row(self, parent, node):
        return self.box(parent, node, node.get("gap", self.gap + 3), "left")

    def card(self, parent, node):
        return self.box(parent, node, self.gap, holder=ttk.LabelFrame(parent, text=node["text"], padding=8))

    def text(self, parent, node):
        return self.note(
            node, ttk.Label(parent, text=node["text"], width=-self.characters(node) if "width" in node else 0)
        )

    def button(self, parent, node):
        width = {"width": self.characters(node)} if "width" in node else {}
        return self.note(node, KIT.Button(parent, text=node["text"] or "...", **width))

    def field(self, parent, node):
        if node["form"] == "area":
            widget = tk.Text(parent, width=self.characters(node), height=3)
            widget.insert("end", node["text"])
            return self.note(node | {"placeholder": None, "disabled": False}, widget)
        widget = (KIT.Spinbox if node["form"] == "spin" else KIT.Entry)(parent, width=self.characters(node))
        widget.insert(0, node["text"])
        if node["form"] == "password":
            widget.configure(show="*")
        return self.note(node | {"placeholder": None}, widget)

    def select(self, parent, node):
        widget = ttk.Combobox(parent, width=self.characters(node))
        widget.set(node["text"])
        return self.note(node, widget)

    def toggle(self, node, widget):
        def rectangle():
            text = self.font.measure(node["text"]) + 3 if node["text"] else 0
            end = widget.winfo_width() - text - 2 * bool(text)
            if not IS_CLASSIC:
                middle = widget.winfo_height() // 2
                end = next((x for x in range(end) if "label" in widget.identify(x, middle)), end)
            return 0, 0, end, widget.winfo_height()

        return self.note(node, widget, rectangle)

    def variable(self, node):
        self.kept.append(tk.IntVar(value=node["checked"]))
        return self.kept[-1]

    def checkbox(self, parent, node):
        widget = KIT.Checkbutton(parent, text=node["text"], variable=self.variable(node))
        return self.toggle(node | {"kind": "checkbox", "mixed": False}, widget)

    switch = checkbox

    def radio(self, parent, node):
        return self.toggle(
            node, KIT.Radiobutton(parent, text=node["text"], value=1, variable=self.variable(node))
        )

    def slider(self, parent, node):
        return self.note(
            node | {"disabled": None}, ttk.Scale(parent, to=100, value=node["value"], length=node["width"])
        )

    def progress(self, parent, node):
        return self.note(
            {"kind": "graphic"}, ttk.Progressbar(parent, value=node["value"], length=node["width"])
        )

    def tabs(self, parent, node):
        book = ttk.Notebook(parent, width=node["width"], height=40)

        def rectangle(index, tab):
            line = self.font.metrics("linespace")
            xs = [
                x
                for x in range(0, book.winfo_width(), 2)
                if book.tk.call(book, "identify", "tab", x, line) == index
            ]
            ys = [y for y in range(3 * line) if xs and "label" in book.identify(xs[len(xs) // 2], y)]
            width = self.font.measure(tab["text"])
            return ((xs[0] + xs[-1] - width) // 2, ys[0], width, len(ys)) if ys else (0, 0, 0, 0)

        for index, tab in enumerate(node["children"]):
            book.add(ttk.Frame(book), text=tab["text"], state="disabled" if tab["disabled"] else "normal")
            self.note(tab, book, lambda index=index, tab=tab: rectangle(index, tab))
        book.select([tab["selected"] for tab in node["children"]].index(True))
        return book

    def list(self, parent, node):
        box = tk.Listbox(
            parent, height=len(node["children"]), width=self.characters(node), exportselection=False
        )
        for index, item in enumerate(node["children"]):
            box.insert("end", item["text"])
            if item["selected"]:
                box.selection_set(index)
            self.note(item | {"disabled": False}, box, lambda index=index: box.bbox(index) or (0, 0, 0, 0))
        return box

    def table(self, parent, node):
        view = ttk.Treeview(
            parent, columns=list(range(len(node["head"]))), show="headings", height=len(node["rows"])
        )
        for index, title in enumerate(node["head"]):
            view.heading(index, text=title)
            view.column(index, width=node["width"] // len(node["head"]))
        for row in node["rows"]:
            view.insert("", "end", values=row)
        return view

    def labels(self):
        for node, widget, rectangle in self.parts:
            x, y, width, height = rectangle()
            yield label(node, widget.winfo_rootx() + x, widget.winfo_rooty() + y, width, height)


def draw(plan, path):
    for name in ("TkDefaultFont", "TkTextFont", "TkHeadingFont"):
        font.nametofont(name).configure(family=plan["font"], size=-plan["size"])
    page = Page(plan)
    ROOT.update()
    ROOT.update()
    ImageGrab.grab((0, 0, ROOT.winfo_width(), ROOT.winfo_height())).save(path, compress_level=1)
    labels = list(page.labels())
    page.frame.destroy()
    return labels


ROOT = tk.Tk()
ROOT.geometry("+0+0")
if not IS_CLASSIC:
    if THEME not in ttk.Style().theme_names():
        ROOT.tk.call("package", "require", f"ttk::theme::{THEME}")
    ttk.Style().theme_use(THEME)
serve(draw)
