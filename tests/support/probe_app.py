"""A real GTK 3 app to drive. Each JSON line on its input is a command, answered with one on its output."""

import ctypes
import json
import sys
import time
from ctypes import CFUNCTYPE, byref, c_char_p, c_double, c_int, c_uint, c_void_p

gtk = ctypes.CDLL("libgtk-3.so.0")

STYLE = b"#go{background:#0060df;color:white} #toast{background:#d70022;color:white;padding:12px}"
ROWS = "".join(f'<child><object class="GtkButton" id="row{n}"><property name="label">Row {n}</property>'
               f'<property name="visible">1</property></object></child>' for n in range(1, 31))  # fmt: skip
WINDOW = """<interface>
<object class="GtkWindow" id="window"><property name="default-width">360</property><child>
 <object class="GtkBox" id="column"><property name="orientation">vertical</property>
  <child><object class="GtkMenuBar"><child><object class="GtkMenuItem"><property name="label">File</property>
   <child type="submenu"><object class="GtkMenu"><child><object class="GtkMenuItem" id="item">
    <property name="label">Archive everything that has been paid, and tell the accountant so</property>
   </object></child></object></child></object></child></object></child>
  <child><object class="GtkButton" id="go"><property name="label">Go</property>
   <property name="name">go</property></object></child>
  <child><object class="GtkLabel" id="status"><property name="label">Waiting</property></object></child>
  <child><object class="GtkEntry" id="name"><child internal-child="accessible"><object class="AtkObject">
   <property name="accessible-name">Name</property></object></child></object></child>
  <child><object class="GtkEntry" id="password"><property name="visibility">0</property>
   <child internal-child="accessible"><object class="AtkObject">
   <property name="accessible-name">Password</property></object></child></object></child>
  <child><object class="GtkButton"><property name="label">Hidden</property>
   <property name="no-show-all">1</property></object></child>
  <child><object class="GtkScrolledWindow"><property name="height-request">40</property>
   <child><object class="GtkTextView" id="notes"><property name="has-focus">1</property></object></child>
  </object></child>
  <child><object class="GtkScrolledWindow" id="list"><property name="height-request">150</property>
   <child><object class="GtkViewport"><child><object class="GtkBox">
    <property name="orientation">vertical</property>ROWS</object></child></object></child>
  </object></child>
 </object></child></object>
<object class="GtkDialog" id="dialog"><property name="title">Are you sure</property>
 <property name="transient-for">window</property><property name="default-width">600</property>
 <child internal-child="vbox"><object class="GtkBox"><property name="border-width">12</property><child>
  <object class="GtkButton" id="confirm"><property name="label">Confirm</property></object>
 </child></object></child></object>
<object class="GtkPopover" id="popover"><property name="relative-to">go</property>
 <property name="position">bottom</property><child><object class="GtkLabel">
  <property name="label">Going where?</property><property name="width-request">340</property>
  <property name="height-request">100</property></object></child></object>
<object class="GtkWindow" id="second"><property name="title">Second window</property></object>
<object class="GtkWindow" id="popup"><property name="type">popup</property><child>
 <object class="GtkLabel" id="toast"><property name="name">toast</property></object></child></object>
</interface>""".replace("ROWS", ROWS)

events = []
callbacks = []


def call(name, *arguments, returns=c_void_p):
    function = getattr(gtk, name)
    function.restype = returns
    result = function(*(each.encode() if isinstance(each, str) else each for each in arguments))
    return c_void_p(result) if returns is c_void_p else result


def callback(function, *argument_types):
    callbacks.append(CFUNCTYPE(c_int, *argument_types)(lambda *given: bool(function(*given))))
    return callbacks[-1]


def widget(name):
    return call("gtk_builder_get_object", builder, name)


def on(name, signal, function):
    call("g_signal_connect_data", widget(name), signal, callback(function, c_void_p), None, None, 0)


def later(milliseconds, function):
    call("g_timeout_add", milliseconds, callback(lambda _: function() and None, c_void_p), None)


def note_event(event, _):
    """Keep what arrives: [kind, button or key name, modifiers, x, y, milliseconds]."""
    event = c_void_p(event)
    kinds = {3: "move", 4: "down", 5: "double", 7: "up", 8: "key", 9: "key_up", 31: "wheel"}
    if kind := kinds.get(call("gdk_event_get_event_type", event, returns=c_int)):
        detail, modifiers, x, y = c_uint(), c_uint(), c_double(), c_double()
        call("gdk_event_get_state", event, byref(modifiers))
        call("gdk_event_get_root_coords", event, byref(x), byref(y))
        part = {"key": "keyval", "key_up": "keyval", "wheel": "scroll_direction"}.get(kind, "button")
        call(f"gdk_event_get_{part}", event, byref(detail))
        name = call("gdk_keyval_name", detail, returns=c_char_p) if kind.startswith("key") else None
        which, when = (
            name.decode() if name else detail.value,
            call("gdk_event_get_time", event, returns=c_uint),
        )
        events.append([kind, which, modifiers.value, x.value, y.value, when])
    call("gtk_main_do_event", event)


def state():
    buffer = call("gtk_text_view_get_buffer", widget("notes"))
    notes = c_char_p()
    call("g_object_get", buffer, "text", byref(notes), None)
    return {
        "active": bool(call("gtk_window_is_active", widget("window"), returns=c_int)),
        "status": call("gtk_label_get_text", widget("status"), returns=c_char_p).decode(),
        "password": call("gtk_entry_get_text", widget("password"), returns=c_char_p).decode(),
        "notes": notes.value.decode(),
        "events": events[-100:],
    }


def box_of(name):
    """In pixels of the screen."""
    x, y, left, top, window = c_int(), c_int(), c_int(), c_int(), widget("window")
    call("gtk_widget_translate_coordinates", widget(name), window, 0, 0, byref(x), byref(y))
    call("gdk_window_get_origin", call("gtk_widget_get_window", window), byref(left), byref(top))
    size = [
        call(f"gtk_widget_get_allocated_{side}", widget(name), returns=c_int) for side in ("width", "height")
    ]
    x1, y1, scale = (
        x.value + left.value,
        y.value + top.value,
        call("gtk_widget_get_scale_factor", window, returns=c_int),
    )
    return [scale * edge for edge in (x1, y1, x1 + size[0], y1 + size[1])]


def widgets():
    """The role, box, name, value and states of each that shows."""

    def entry(name, value, *states):
        has_focus = call("gtk_widget_is_focus", widget(name), returns=c_int)
        return "textbox", box_of(name), name.title(), value, [*states, *["focused"] * has_focus]

    _, top, _, bottom = box_of("list")
    rows = [("button", box_of(f"row{n}"), f"Row {n}", "", []) for n in range(1, 31)]
    return {
        "widgets": [
            ("button", box_of("go"), "Go", "", []),
            ("text", box_of("status"), state()["status"], "", []),
            entry("name", call("gtk_entry_get_text", widget("name"), returns=c_char_p).decode()),
            entry("password", "", "password"),
            *(row for row in rows if top <= row[1][1] < row[1][3] <= bottom),
        ]
    }


def toast(text, milliseconds, x, y):
    call("gtk_label_set_text", widget("toast"), text)
    call("gtk_window_move", widget("popup"), x, y)
    call("gtk_widget_show_all", widget("popup"))
    later(milliseconds, lambda: call("gtk_widget_hide", widget("popup")))


COMMANDS = {
    "state": state,
    "widgets": widgets,
    "toast": toast,
    "show": lambda name: call("gtk_widget_show_all", widget(name)),
    "hide": lambda name: call("gtk_widget_hide", widget(name)),
    "move": lambda x, y: call("gtk_window_move", widget("window"), x, y),
    "resize": lambda width, height: call("gtk_window_resize", widget("window"), width, height),
    "rename": lambda title: call("gtk_window_set_title", widget("window"), title),
    "minimise": lambda: call("gtk_window_iconify", widget("window")),
    "stall": lambda seconds: later(0, lambda: time.sleep(seconds)),
}


def obey(*_):
    if not (line := sys.stdin.readline()):
        return call("gtk_main_quit") and None
    name, *arguments = json.loads(line)
    answer = COMMANDS[name](*arguments)
    print(json.dumps(answer if isinstance(answer, dict) else None), flush=True)
    return True


def set_status(text):
    return lambda _: call("gtk_label_set_text", widget("status"), text)


call("g_set_prgname", "probe")
call("gtk_init", None, None)
call("g_object_set", call("gtk_settings_get_default"), "gtk-enable-animations", 0, None)
call("g_object_set", call("gtk_settings_get_default"), "gtk-cursor-blink", int(sys.argv[2]), None)
call("g_object_set", call("gtk_settings_get_default"), "gtk-cursor-blink-timeout", 2**30, None)
style = call("gtk_css_provider_new")
call("gtk_css_provider_load_from_data", style, STYLE, len(STYLE), None)
call("gtk_style_context_add_provider_for_screen", call("gdk_screen_get_default"), style, 800)
builder = call("gtk_builder_new_from_string", WINDOW, len(WINDOW))
on("go", "clicked", set_status("Clicked"))
on("item", "activate", set_status("Archived"))
on("confirm", "clicked", set_status("Confirmed"))
call("gdk_event_handler_set", callback(note_event, c_void_p, c_void_p), None, None)
call("g_unix_fd_add", 0, 1 | 16, callback(obey, c_int, c_int, c_void_p), None)  # readable, or hung up
COMMANDS["rename"](sys.argv[1])
COMMANDS["show"]("window")
call("gtk_main")
