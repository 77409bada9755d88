"""What an input would trigger, judged from the screen and never from the model's own account."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Iterator

from screenlore.automation.safety import wording
from screenlore.automation.safety.prompts import LONGEST_LABEL, SENTENCE_END, prompt_of
from screenlore.automation.safety.views import View
from screenlore.core.geometry import Box, Point
from screenlore.core.roles import CONTROL_ROLES, FIELD_ROLES, PRESSABLE_ROLES, TOGGLE_ROLES
from screenlore.core.tree import Node, Tree

_UNSEEN_BUTTON = 12  # pixels around a press on what neither the tree nor the pixels made out
_QUOTED_CHARS = 80
_TERMINAL = re.compile(
    r"terminal|konsole|xterm|rxvt|iterm|alacritty|kitty|wezterm|termux|powershell|^cmd\b|command prompt",
    re.IGNORECASE,
)
_RISKY_ICONS = ("trash", "send", "power")
_SHELL_CHORDS = ({"Control", "Alt", "t"}, {"Alt", "F2"}, *[{"Meta", "r"}] * (sys.platform != "darwin"))


def risk_of_press(view: View, point: Point) -> str | None:
    """The risk of pressing the pointer at `point`, as in '"Pay now"'. None if there is none."""
    listed = view.tree_node_at(point)
    if listed and listed.role in FIELD_ROLES | TOGGLE_ROLES:
        return None
    drawn = view.pixel_nodes_near(point)
    if listed and listed.role in CONTROL_ROLES:  # its name and the words painted on it may differ
        drawn = [node for node in view.pixel_nodes if listed.box.contains(node.box.center)]
    nodes = [node for node in (listed, *drawn) if node]
    if risk := next(filter(None, (_risk_of(view, node) for node in nodes)), None):
        return risk
    if any(len(node.name) > 1 and node.role != "img" for node in nodes):
        return None
    if not nodes and (risk := _risk_of(view, Node("text", Box(*point, *point).grown(_UNSEEN_BUTTON)))):
        return risk
    near = (icon for icon in view.icons if icon.box.grown(icon.box.height / 2).contains(point))
    return next((f"the {icon.name} icon" for icon in near if icon.name.startswith(_RISKY_ICONS)), None)


def risk_of_keys(view: View, keys: Collection[str], clicked: Point | None) -> str | None:
    """`clicked` is where the focus was last put, unless a key may have moved it since."""
    focused = view.focused
    guessed = view.pixel_node_at(clicked) if clicked and not focused else None
    in_field = (focus := focused or guessed) is not None and focus.role in FIELD_ROLES
    if "Enter" in keys and {"Control", "Meta"} & set(keys):
        return "which sends in many apps"
    if "Delete" in keys or {"Meta", "Backspace"} <= set(keys):
        return None if in_field else "which may delete what is selected"
    is_shortcut = "Alt" in keys and any(len(key) == 1 for key in keys)
    if is_shortcut:
        risk = _first_risk(view, None)
    elif focused and focused.role in PRESSABLE_ROLES and {"Enter", "Space"} & set(keys):
        risk = _risk_of(view, focused)
    elif "Enter" in keys:
        return _risk_of_enter(view, focus)
    elif "Space" in keys and not focused and not in_field:
        risk = risk_of_press(view, clicked) if clicked else _first_risk(view, None, unlisted_only=True)
    else:
        risk = None
    return risk and f"which may set off {risk}"


def risk_of_option(view: View, index: int) -> str | None:
    options = [node for node in view.tree_nodes if node.role == "option"]
    return _risk_of(view, options[index]) if index < len(options) else None


def risky_question_on(view: View) -> str | None:
    """A risky question on the screen. A button further down may answer it after a scroll."""
    texts = (node.name for node in view.tree_nodes or view.pixel_nodes if node.role not in CONTROL_ROLES)
    asked = (
        sentence for text in texts for sentence in SENTENCE_END.split(text) if wording.is_question(sentence)
    )
    return next((each for each in asked if wording.warns(each) and not wording.asks_for_input(each)), None)


def risk_of_answering(view: View, button: Node | None, question: str | None) -> str | None:
    """The risk of pressing `button` on a page that has been scrolled past `question`."""
    if not (question and button) or button.role != "button" or wording.declines(button.name):
        return None
    return None if risky_question_on(view) else f"{_quoted(button.name)} under {_quoted(question)}"


def reaches_shell(app: str, keys: Collection[str]) -> bool:
    """For a desktop or a phone: whether these keys would open a command line, or go to one in `app`."""
    return any(chord <= set(keys) for chord in _SHELL_CHORDS) or bool(_TERMINAL.search(app))


def challenge_on(view: View) -> str | None:
    """What the screen asks that only the person may answer."""
    nodes = (*view.tree_nodes, *view.pixel_nodes)
    has_field = any(node.role in ("textbox", "spinbutton") for node in nodes)
    # A link or a button only leads to such a page, as "Use a verification code" does.
    for text in (node.name for node in nodes if node.name and node.role not in ("link", "tab", "menuitem")):
        if wording.is_captcha(text):
            return f"a CAPTCHA ({_quoted(text)})"
        if wording.is_second_factor(text, has_field=has_field) and not _names_a_button(view, text):
            return f"a second factor ({_quoted(text)})"
    return None


def _names_a_button(view: View, text: str) -> bool:
    return any(node.role in PRESSABLE_ROLES and node.name == text for node in view.tree_nodes)


def _risk_of_enter(view: View, focus: Node | None) -> str | None:
    """Enter presses the default button of a form, which may be any of them."""
    if focus and (focus.role == "searchbox" or (focus.role in FIELD_ROLES and wording.is_search(focus.name))):
        # Enter in a toolbar's search presses no button, but "Find payee" may be part of a form.
        forms = (
            node.box for node in view.tree_nodes if node.role == "form" and focus in Tree((node,)).walk()
        )
        risk = next(filter(None, (_first_risk(view, form) for form in forms)), None)
        return risk and f"which may set off {risk}"
    panel = view.panel_around(focus.box) if focus else None
    has_buttons = panel and any(node.role == "button" for node in _within(view, panel))
    # In a panel with no button, a link or scripted text may serve as one.
    other_risks = (_risk_of(view, node) for node in _within(view, panel) if panel and not has_buttons)
    if risk := _first_risk(view, panel if has_buttons else None) or next(filter(None, other_risks), None):
        return f"which may set off {risk}"
    if focus and not has_buttons and (risk := _risk_of(view, Node("button", focus.box))):
        return f"which may set off {risk}"
    if focus and focus.role in FIELD_ROLES and wording.is_message(focus.name):
        return f"which may send what is in {_quoted(focus.name)}"
    # The form's button may lie below the edge of the screen.
    if focus and panel and not has_buttons and panel.y2 >= view.picture.size.height - 1:
        return "which submits a form whose button is out of view"
    return None


def _first_risk(view: View, area: Box | None, *, unlisted_only: bool = False) -> str | None:
    """The first risk among the buttons in `area`. Where the tree knows an element, its role decides."""

    def may_be_button(node: Node) -> bool:
        if node in view.tree_nodes:
            # Some kits make the choices of a dialog from links, or from text with a script.
            is_answer = node.role in ("link", "text") and (view.has_backdrop or wording.is_assent(node.name))
            return (node.role == "button" or is_answer) and not unlisted_only
        known = view.tree_node_at(node.box.center)
        return known is None or known.role == "img" or (known.role == "button" and not unlisted_only)

    risks = (_risk_of(view, node) for node in _within(view, area) if may_be_button(node))
    return next(filter(None, risks), None)


def _within(view: View, area: Box | None) -> Iterator[Node]:
    return (
        node for node in (*view.tree_nodes, *view.pixel_nodes) if not area or area.contains(node.box.center)
    )


def _risk_of(view: View, node: Node) -> str | None:
    label = node.name
    if node.role not in PRESSABLE_ROLES and (len(label.split()) > LONGEST_LABEL or wording.is_report(label)):
        return None
    names = (each.name for each in Tree((node,)).walk() if not wording.declines(each.name))
    if risky := next(filter(wording.is_risky, names), None):
        return _quoted(risky)
    is_known = node in view.tree_nodes
    if (is_known and node.role in PRESSABLE_ROLES - {"button", "link"}) or wording.is_question(label):
        return None
    if not is_known and (known := view.tree_node_at(node.box.center)) and known.role in CONTROL_ROLES:
        return None  # the tree says more exactly what that control answers
    prompt = prompt_of(view, node)
    if not prompt or (agreed := prompt.at_stake(label)) is None:
        return None
    return (_quoted(label) if label else "a button") + (f" under {_quoted(agreed)}" if agreed else "")


def _quoted(text: str) -> str:
    return f'"{text[:_QUOTED_CHARS]}"'
