"""Draws plans with GTK 3."""

import cairo
import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

from training.widgets.native.common import label, serve, variant  # noqa: E402


class Page:
    def __init__(self, plan):
        self.gap, self.parts = plan["gap"], []
        self.window = Gtk.OffscreenWindow()
        columns = Gtk.Box(spacing=16, margin=10)
        for column in plan["columns"]:
            columns.add(self.box(column, self.gap + 5))
        self.window.add(columns)

    def build(self, node):
        widget = getattr(self, node["kind"])(node)
        widget.set_sensitive(not node.get("disabled"))
        if "children" not in node:
            widget.set_valign(Gtk.Align.CENTER)
        if node["kind"] not in ("rule", "card", "toolbar"):
            widget.set_halign(Gtk.Align.START)
        if node.get("width"):
            widget.set_size_request(node["width"], node.get("height") or widget.get_size_request()[1])
        return widget

    def note(self, node, widget):
        self.parts.append((node, widget))
        return widget

    def box(self, node, spacing, orientation=Gtk.Orientation.VERTICAL):
        box = Gtk.Box(orientation=orientation, spacing=spacing)
        for child in node["children"]:
            box.add(self.build(child))
        return box

    def group(self, node):
        return self.box(node, self.gap * 2 // 3)

    def stack(self, node):
        return self.box(node, 3)

    def row(self, node):
        box = self.box(node, 0 if node.get("joined") else self.gap + 3, Gtk.Orientation.HORIZONTAL)
        if node.get("joined"):
            box.get_style_context().add_class("linked")
        if node.get("spread"):
            box.set_child_packing(box.get_children()[0], True, True, 0, Gtk.PackType.START)
        return box

    def toolbar(self, node):
        return self.box(node, 1, Gtk.Orientation.HORIZONTAL)

    def card(self, node):
        inner = self.group(node)
        inner.props.margin = 10
        return Gtk.Frame(label=node["text"], child=inner)

    def text(self, node):
        weight = "bold" if node.get("bold") else "normal"
        text = GLib.markup_escape_text(node["text"])
        widget = Gtk.Label(
            label=f'<span size="{node.get("size", 1):.0%}" weight="{weight}">{text}</span>',
            use_markup=True,
            xalign=0,
        )
        if node.get("muted"):
            widget.get_style_context().add_class("dim-label")
        return self.note(node, widget)

    def link(self, node):
        return self.note(node, Gtk.Label(label=f'<a href="">{node["text"]}</a>', use_markup=True))

    def rule(self, node):
        return Gtk.Separator()

    def icon(self, node):
        image = self.note(node | {"icon": None}, Gtk.Image.new_from_file(node["icon"]))
        return Gtk.Button(child=image, relief=Gtk.ReliefStyle.NONE)

    def button(self, node):
        widget = Gtk.Button(label="_" * (node["style"] % 4 == 0) + node["text"] or None, use_underline=True)
        if node["icon"]:
            widget.set_image(Gtk.Image.new_from_file(node["icon"]))
            widget.set_always_show_image(True)
        widget.get_style_context().add_class(
            variant(node, *["plain"] * 5, "suggested-action", "destructive-action")
        )
        return self.note(node, widget)

    def field(self, node):
        if node["form"] == "area":
            view = Gtk.TextView(left_margin=4, top_margin=3)
            view.get_buffer().set_text(node["text"])
            frame = Gtk.ScrolledWindow(child=view, shadow_type=Gtk.ShadowType.IN, height_request=70)
            return self.note(node | {"placeholder": None}, frame)
        if node["form"] == "spin":
            widget = Gtk.SpinButton.new_with_range(0, 100, 1)
            widget.set_value(int(node["text"]))
            return self.note(node, widget)
        widget = Gtk.Entry(
            width_chars=1, visibility=node["form"] != "password", xalign=0.5 * (node["form"] == "code")
        )
        (widget.set_placeholder_text if node["placeholder"] else widget.set_text)(node["text"])
        if node["width"] > 120 and len(node["text"]) % 7 == 0:
            widget.set_icon_from_icon_name(
                node["style"] % 2, variant(node, "edit-find-symbolic", "edit-clear-symbolic")
            )
        if node["focused"] and not node["disabled"]:
            widget.set_state_flags(Gtk.StateFlags.FOCUSED, False)
            widget.select_region(0, -(node["style"] % 2))
        return self.note(node, widget)

    def select(self, node):
        widget = Gtk.ComboBoxText.new_with_entry() if node["style"] % 4 == 0 else Gtk.ComboBoxText()
        widget.append_text(node["text"])
        widget.set_active(0)
        if widget.get_has_entry():
            widget.get_child().set_width_chars(3)
        return self.note(node, widget)

    def checkbox(self, node):
        widget = Gtk.CheckButton(
            label=node["text"] or None, active=node["checked"], inconsistent=node["mixed"]
        )
        return self.note(node, widget)

    def radio(self, node):
        other = Gtk.RadioButton()
        widget = Gtk.RadioButton(group=other, label=node["text"] or None)
        widget.other = other
        (widget if node["checked"] else other).set_active(True)
        return self.note(node, widget)

    def switch(self, node):
        box = Gtk.Box(spacing=8)
        box.add(self.note(node, Gtk.Switch(active=node["checked"], valign=Gtk.Align.CENTER)))
        box.add(Gtk.Label(label=node["text"]))
        return box

    def slider(self, node):
        widget = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
        widget.set_value(node["value"])
        widget.set_draw_value(False)
        return self.note(node, widget)

    def progress(self, node):
        return self.note({"kind": "graphic"}, Gtk.ProgressBar(fraction=node["value"] / 100))

    def scrollbar(self, node):
        return self.note(
            {"kind": "graphic"}, Gtk.Scrollbar(adjustment=Gtk.Adjustment(node["value"], 0, 140, 1, 1, 40))
        )

    def tabs(self, node):
        book = Gtk.Notebook()
        for tab in node["children"]:
            title = Gtk.Label(label=tab["text"], sensitive=not tab["disabled"], visible=True)
            index = book.append_page(
                Gtk.Label(label=node["children"][0]["text"].lower(), height_request=50, visible=True),
                self.note(tab, title),
            )
            if tab["selected"]:
                book.set_current_page(index)
        return book

    def list(self, node):
        box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL) if node["is_menu"] else Gtk.ListBox()
        box.get_style_context().add_class("menu" if node["is_menu"] else "view")
        for item in node["children"]:
            title = Gtk.Label(
                label=item["text"], xalign=0, margin=3, margin_start=20 if node["is_menu"] else 6
            )
            row = (Gtk.MenuItem if node["is_menu"] else Gtk.ListBoxRow)(
                child=title, sensitive=not item["disabled"]
            )
            box.add(row)
            if item["selected"] and not node["is_menu"]:
                box.select_row(row)
            self.note(item | {"selected": item["selected"] and not node["is_menu"]}, title)
        return Gtk.Frame(child=box)

    def table(self, node):
        store = Gtk.ListStore(*[str] * len(node["head"]))
        for row in node["rows"]:
            store.append(row)
        view = Gtk.TreeView(model=store, enable_grid_lines=node["style"] % 4)
        for index, title in enumerate(node["head"]):
            view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index))
        view.get_selection().select_path(Gtk.TreePath(node["chosen"]))
        return Gtk.Frame(child=view)

    def rectangle(self, widget):
        size = widget.get_allocation()
        return [*widget.translate_coordinates(self.window, 0, 0), size.width, size.height]

    def labels(self):
        for node, widget in self.parts:
            x, y, width, height = self.rectangle(widget)
            if isinstance(widget, Gtk.CheckButton) and widget.get_child():
                text = self.rectangle(widget.get_child())
                width = text[0] - x
                yield label({"kind": "text", "disabled": None if node["disabled"] else False}, *text)
            yield label(node, x, y, width, height)


def draw(plan, path):
    settings = Gtk.Settings.get_default()
    settings.props.gtk_enable_animations = False
    settings.props.gtk_font_name = f"{plan['font']} {plan['size']}px"
    settings.props.gtk_xft_rgba = "rgb" if plan["seed"] % 2 else "none"
    page = Page(plan)
    page.window.show_all()
    while Gtk.events_pending():
        Gtk.main_iteration()
    size, scale = page.window.get_allocation(), int(plan["scale"])
    surface = cairo.ImageSurface(cairo.FORMAT_RGB24, size.width * scale, size.height * scale)
    surface.set_device_scale(scale, scale)
    page.window.draw(cairo.Context(surface))
    surface.write_to_png(path)
    labels = list(page.labels())
    page.window.destroy()
    return labels


serve(draw)
