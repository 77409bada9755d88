"""A real GTK 4 app, run by the system's Python. Each line of input is run."""

import importlib
import sys

importlib.import_module("gi").require_version("Gtk", "4.0")
Gio, GLib, Gtk = (importlib.import_module(f"gi.repository.{name}") for name in ("Gio", "GLib", "Gtk"))

STYLE = b"#go { background: #0060df; border: 0; border-radius: 0; box-shadow: none; }"


def box(*children, across=False):
    made = Gtk.Box(orientation=Gtk.Orientation.HORIZONTAL if across else Gtk.Orientation.VERTICAL)
    for child in children:
        made.append(child)
    return made


def labelled(text, field):
    field.set_hexpand(True)
    return box(Gtk.Label(label=text, use_underline=True, mnemonic_widget=field), field, across=True)


def page(title, *children):
    tabs.append_page(box(*children), Gtk.Label(label=title))


GLib.set_prgname("probe")
Gtk.init()
Gtk.Settings.get_default().set_property("gtk-enable-animations", False)
window = Gtk.Window(title="Probe", default_width=360, child=(tabs := Gtk.Notebook()))
(style := Gtk.CssProvider()).load_from_data(STYLE)
Gtk.StyleContext.add_provider_for_display(window.get_display(), style, 800)

chosen = []
choose = Gio.SimpleAction(name="choose", parameter_type=GLib.VariantType("s"))
choose.connect("activate", lambda _, name: chosen.append(name.get_string()))
(actions := Gio.SimpleActionGroup()).add_action(choose)
window.insert_action_group("probe", actions)
(menu := Gio.Menu()).append("_Archive", "probe.choose::Archive")
(recent := Gio.Menu()).append("Ledger", "probe.choose::Ledger")
menu.append_submenu("Recent", recent)
window.set_titlebar(bar := Gtk.HeaderBar())
bar.pack_start(Gtk.MenuButton(label="File", menu_model=menu))
bar.pack_start(Gtk.Button(icon_name="document-print-symbolic", tooltip_markup="<b>Print</b> it"))
bar.pack_start(Gtk.ToggleButton(label="Bold", active=True))

(size := Gtk.DropDown.new_from_strings(["Small", "Medium", "Large"])).set_selected(1)
(count := Gtk.SpinButton.new_with_range(0, 9, 1)).set_value(3)
(volume := Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 99, 1)).set_value(40)
page(
    "Form",
    Gtk.Button(label="_Go", use_underline=True, name="go"),
    labelled("_Name", Gtk.Entry(text="Ada", placeholder_text="First and last")),
    box(
        labelled("Password", Gtk.PasswordEntry()),
        labelled("PIN", Gtk.Entry(text="4417", visibility=False)),
        across=True,
    ),
    labelled("Code", Gtk.Entry(text="X7", editable=False)),
    labelled("Size", size),
    labelled("Count", count),
    labelled("Volume", volume),
    box(
        Gtk.CheckButton(label="Paid & sent", active=True),
        Gtk.CheckButton(label="Some", inconsistent=True),
        off := box(Gtk.Button(label="Send")),
        across=True,
    ),
)
off.set_sensitive(False)
factory = Gtk.SignalListItemFactory()
factory.connect("bind", lambda _, row: row.set_child(Gtk.Label(label=row.get_item().get_string())))
names = Gtk.StringList.new([f"Fruit {number}" for number in range(1, 5001)])
fruit = Gtk.ListView(model=Gtk.SingleSelection(model=names), factory=factory)
page("Views", Gtk.ScrolledWindow(child=fruit, vexpand=True))
rows = box(*(Gtk.Button(label=f"Row {number}") for number in range(1, 41)))
page("Rows", pane := Gtk.ScrolledWindow(child=rows, vexpand=True, overlay_scrolling=False))

# Like some of libadwaita's windows, it does not have a window's role.
dialog = Gtk.Window(
    title="Are you sure", transient_for=window, modal=True, accessible_role=Gtk.AccessibleRole.GROUP
)
dialog.set_child(Gtk.Button(label="Confirm"))


def obey(*_):
    exec(sys.stdin.readline() or "loop.quit()", globals())
    print(flush=True)
    return True


GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, obey)
window.present()
(loop := GLib.MainLoop()).run()
