"""Draws plans with Qt 5, for which Debian has the most styles."""

import os
from pathlib import Path

from PySide2 import QtCore, QtGui
from PySide2 import QtWidgets as Widgets
from PySide2.QtCore import Qt

from training.widgets.native.common import THEME, label, serve, variant

_ICON_COLUMN = QtCore.QRect(0, 0, 28, 9999)


class Page:
    def __init__(self, plan):
        self.gap, self.parts = plan["gap"], []
        self.window = Widgets.QWidget()
        columns = Widgets.QHBoxLayout(self.window)
        for column in plan["columns"]:
            columns.addWidget(self.box(column, self.gap + 5), 0, Qt.AlignTop)

    def build(self, node):
        widget = getattr(self, node["kind"])(node)
        widget.setEnabled(not node.get("disabled"))
        if node.get("width"):
            (widget.setMinimumWidth if node["kind"] in ("text", "row") else widget.setFixedWidth)(
                node["width"]
            )
        if node.get("height"):
            widget.setFixedHeight(node["height"])
        return widget

    def note(self, node, widget, rectangle=None):
        """`rectangle` is asked, once all is laid out, for the part of the widget that the node is."""
        self.parts.append((node, widget, rectangle or widget.rect))
        return widget

    def box(self, node, spacing, layout=Widgets.QVBoxLayout, holder=None):
        holder = holder or Widgets.QWidget()
        inner = layout(holder)
        inner.setSpacing(spacing)
        if node["kind"] != "card":
            inner.setContentsMargins(0, 0, 0, 0)
        for child in node["children"]:
            inner.addWidget(
                self.build(child), 0, Qt.Alignment() if child["kind"] in ("rule", "card") else Qt.AlignLeft
            )
        return holder

    def group(self, node):
        return self.box(node, self.gap * 2 // 3)

    def stack(self, node):
        return self.box(node, 3)

    def row(self, node):
        return self.box(node, 0 if node.get("joined") else self.gap + 3, Widgets.QHBoxLayout)

    def toolbar(self, node):
        return self.box(node, 2, Widgets.QHBoxLayout)

    def card(self, node):
        return self.box(node, self.gap, holder=Widgets.QGroupBox(node["text"]))

    def text(self, node):
        widget = Widgets.QLabel(node["text"])
        font = widget.font()
        font.setPixelSize(round(font.pixelSize() * node.get("size", 1)))
        font.setBold(bool(node.get("bold")))
        widget.setFont(font)
        return self.note(node, widget)

    def link(self, node):
        return self.note(node, Widgets.QLabel(f'<a href="#">{node["text"]}</a>'))

    def rule(self, node):
        return Widgets.QFrame(frameShape=Widgets.QFrame.HLine, frameShadow=Widgets.QFrame.Sunken)

    def icon(self, node):
        return self.note(
            node | {"icon": None}, Widgets.QToolButton(icon=QtGui.QIcon(node["icon"]), autoRaise=True)
        )

    def button(self, node):
        widget = Widgets.QPushButton(
            QtGui.QIcon(node["icon"] or ""), "&" * (node["style"] % 4 == 0) + node["text"]
        )
        widget.setDefault(node["style"] % 9 == 0)
        return self.note(node, widget)

    def field(self, node):
        if node["form"] == "spin":
            return self.note(node, Widgets.QSpinBox(value=int(node["text"])))
        text = {
            "placeholderText"
            if node["placeholder"]
            else "plainText"
            if node["form"] == "area"
            else "text": node["text"]
        }
        if node["form"] == "area":
            return self.note(node, Widgets.QPlainTextEdit(maximumHeight=70, **text))
        widget = Widgets.QLineEdit(**text, clearButtonEnabled=node["width"] > 120 and node["style"] % 7 == 0)
        if node["form"] == "password":
            widget.setEchoMode(Widgets.QLineEdit.Password)
        if node["form"] == "code":
            widget.setAlignment(Qt.AlignCenter)
        if node["focused"] and not node["disabled"]:
            widget.selectAll()
        return self.note(node, widget)

    def select(self, node):
        widget = Widgets.QComboBox(editable=node["style"] % 4 == 0)
        widget.addItem(node["text"])
        return self.note(node, widget)

    def toggle(self, node, widget, indicator):
        def rectangle():
            option = Widgets.QStyleOptionButton()
            widget.initStyleOption(option)
            return widget.style().subElementRect(indicator, option, widget).adjusted(-1, -1, 1, 1)

        if node["text"]:
            text = {"kind": "text", "disabled": None if node["disabled"] else False}
            self.note(text, widget, lambda: widget.rect().adjusted(rectangle().right() + 2, 0, 0, 0))
        return self.note(node, widget, rectangle)

    def checkbox(self, node):
        widget = Widgets.QCheckBox(node["text"])
        widget.setCheckState(
            Qt.PartiallyChecked if node["mixed"] else Qt.Checked if node["checked"] else Qt.Unchecked
        )
        return self.toggle(node, widget, Widgets.QStyle.SE_CheckBoxIndicator)

    def switch(self, node):
        return self.checkbox(node | {"kind": "checkbox"})

    def radio(self, node):
        widget = Widgets.QRadioButton(node["text"], autoExclusive=False, checked=node["checked"])
        return self.toggle(node, widget, Widgets.QStyle.SE_RadioButtonIndicator)

    def slider(self, node):
        return self.note(node, Widgets.QSlider(Qt.Horizontal, value=node["value"]))

    def progress(self, node):
        return self.note({"kind": "graphic"}, Widgets.QProgressBar(value=node["value"]))

    def scrollbar(self, node):
        return self.note(
            {"kind": "graphic"}, Widgets.QScrollBar(Qt.Horizontal, value=node["value"], pageStep=40)
        )

    def around_text(self, widget, node, centre, left=None):
        size = widget.fontMetrics().size(0, node["text"])
        left = centre.x() - size.width() // 2 if left is None else left
        return QtCore.QRect(left, centre.y() - size.height() // 2, size.width(), size.height())

    def tabs(self, node):
        book = Widgets.QTabWidget(documentMode=node["style"] % 5 == 0, maximumHeight=85)
        bar = book.tabBar()
        for tab in node["children"]:
            index = book.addTab(Widgets.QLabel(f"  {tab['text'].lower()}"), tab["text"])
            book.setTabEnabled(index, not tab["disabled"])
            self.note(
                tab, bar, lambda tab=tab, index=index: self.around_text(bar, tab, bar.tabRect(index).center())
            )
        book.setCurrentIndex([tab["selected"] for tab in node["children"]].index(True))
        return book

    def list(self, node):
        return self.menu(node) if node["is_menu"] else self.list_box(node)

    def menu(self, node):
        menu, has_icons = Widgets.QMenu(), variant(node, True, False)
        menu.setWindowFlags(Qt.Widget)
        for item in node["children"]:
            action = menu.addAction(
                QtGui.QIcon(item["icon"] * has_icons), f"{item['text']}\t{item['shortcut']}"
            )
            action.setEnabled(not item["disabled"])
            if item["style"] % 4 == 0:
                menu.addSeparator()
            if item["selected"]:
                menu.setActiveAction(action)
            if has_icons:
                self.note({"kind": "ignore"}, menu, lambda a=action: menu.actionGeometry(a) & _ICON_COLUMN)
            self.note(
                item,
                menu,
                lambda i=item, a=action: self.around_text(menu, i, menu.actionGeometry(a).center(), 28),
            )
        return menu

    def list_box(self, node):
        view = Widgets.QListWidget(
            alternatingRowColors=node["style"] % 5 == 0, maximumHeight=26 * len(node["children"]) + 8
        )
        for item in node["children"]:
            row = Widgets.QListWidgetItem(item["text"], view)
            row.setSelected(item["selected"])
            if item["disabled"]:
                row.setFlags(Qt.NoItemFlags)
            self.note(
                item,
                view.viewport(),
                lambda i=item, r=row: self.around_text(view, i, view.visualItemRect(r).center(), 3),
            )
        return view

    def table(self, node):
        view = Widgets.QTableWidget(
            len(node["rows"]), len(node["head"]), maximumHeight=150, showGrid=node["style"] % 3 > 0
        )
        view.setHorizontalHeaderLabels(node["head"])
        for y, row in enumerate(node["rows"]):
            for x, text in enumerate(row):
                view.setItem(y, x, item := Widgets.QTableWidgetItem(text))
                if text and y < 2:  # lower rows may be cut off
                    self.note(
                        {"kind": "cell"},
                        view.viewport(),
                        lambda item=item: view.visualItemRect(item).adjusted(2, 2, -3, -3),
                    )
        if node.get("fits"):  # nothing is cut off
            view.setFixedSize(node["width"] + 40, 32 * len(node["rows"]) + 40)
            view.horizontalHeader().setDefaultSectionSize(node["width"] // len(node["head"]))
        view.selectRow(node["chosen"])
        return view

    def labels(self):
        for node, widget, rectangle in self.parts:
            box = rectangle()
            corner = widget.mapTo(self.window, box.topLeft())
            if widget.rect().contains(box.center()):
                yield label(node, corner.x(), corner.y(), box.width(), box.height())


def dark_palette():
    palette = QtGui.QPalette(QtGui.QColor("#3c3f44"), QtGui.QColor("#2e3135"))
    palette.setColor(palette.Base, QtGui.QColor("#1f2124"))
    palette.setColor(palette.AlternateBase, QtGui.QColor("#292c30"))
    palette.setColor(palette.Link, QtGui.QColor("#58a6ff"))
    for role in (palette.Text, palette.WindowText, palette.ButtonText):
        palette.setColor(palette.Disabled, role, QtGui.QColor("#777"))
    return palette


def start():
    style, _, shade = THEME.partition(":")
    if style.startswith("Kv"):
        settings = Path(os.environ["XDG_CONFIG_HOME"], "Kvantum/kvantum.kvconfig")
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(f"[General]\ntheme={style}\n")
        style = "kvantum"
    app = Widgets.QApplication(["widgets", "-platform", "offscreen"])
    if not app.setStyle(style):
        raise SystemExit(f"The Qt style {style} is not installed.")
    app.setPalette(dark_palette() if shade else app.style().standardPalette())
    return app


def draw(plan, path):
    font = QtGui.QFont(plan["font"])
    font.setPixelSize(plan["size"])
    APP.setFont(font)
    page = Page(plan)
    page.window.show()
    APP.processEvents()
    page.window.grab().save(path, quality=85)
    labels = list(page.labels())
    page.window.close()
    return labels


APP = start()
serve(draw)
os._exit(0)  # Some styles crash while Qt is taken down.
