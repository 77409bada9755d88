"""macOS accessibility roles, as ax-capture and Pace spell them."""

from __future__ import annotations

_ROLES = {
    "statictext": "text",
    "textfield": "textbox",
    "textarea": "textbox",
    "securetextfield": "textbox",
    "searchfield": "searchbox",
    "popupbutton": "combobox",
    "menubutton": "button",
    "disclosuretriangle": "button",
    "radiobutton": "radio",
    "menubaritem": "menuitem",
    "incrementor": "spinbutton",
    "tabgroup": "tablist",
    "image": "img",
    "sheet": "dialog",
    "outline": "tree",
    "webarea": "document",
}


def aria_role(role: str) -> str:
    plain = role.removeprefix("AX").replace("_", "").replace(" ", "").lower()
    return _ROLES.get(plain, plain)
