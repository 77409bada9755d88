"""LibreOffice Calc: add a total, format cells, rename the sheet and save."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.real_apps.hosting import window

_ROWS = [
    ("Item", "Cost", "Status"),
    ("Rent", 950, "Not paid"),
    ("Power", 84, "Not paid"),
    ("Water", 31, "Unpaid"),
    ("Phone", 45, "Unpaid"),
]
WANTED = {
    "sheets": ["March"],
    "rows": [*(list(map(str, row)) for row in _ROWS), ["Total", "1,110.00"]],
    "bold": ["Total"],
}
_SPACES = ("office", "table", "text", "style")
_SETTINGS = {
    "Office.Common/Misc": {"ShowTipOfTheDay": "false", "FirstRun": "false"},
    "Setup/Product": {"ooSetupLastVersion": "99.9"},
    "Office.Jobs/Jobs/org.openoffice.Office.Jobs:Job['UpdateCheck']/Arguments": {"AutoCheckEnabled": "false"},
}


@contextmanager
def running(folder: Path) -> Iterator[str]:
    _write_sheet(folder / "budget.fods")
    _write_settings(folder / ".config/libreoffice/4/user/registrymodifications.xcu")
    command = ("soffice", "--nologo", "--norestore", "budget.fods")
    with window(folder, "budget.fods", *command, SAL_USE_VCLPLUGIN="gtk3") as screen:
        yield screen


def stored(folder: Path) -> dict[str, object]:
    document = ElementTree.parse(folder / "budget.fods")
    bold = {
        _attribute(style, "name")
        for style in document.iterfind(".//{*}automatic-styles/{*}style")
        if any(_attribute(each, "font-weight") == "bold" for each in style)
    }
    rows = [[each.text for each in row.iterfind(".//{*}p")] for row in document.iterfind(".//{*}table-row")]
    cells = document.iterfind(".//{*}table-cell")
    return {
        "sheets": [_attribute(each, "name") for each in document.iterfind(".//{*}table")],
        "rows": list(filter(None, rows)),
        "bold": [cell.findtext("{*}p") for cell in cells if _attribute(cell, "style-name") in bold],
    }


def _attribute(element: ElementTree.Element, name: str) -> str | None:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), None)


def _write_sheet(path: Path) -> None:
    def cell(value: object) -> str:
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in _ROWS)
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in _SPACES)
    path.write_text(
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {spaces} office:version="1.3"'
        ' office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet>'
        f'<table:table table:name="Sheet1">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document>"
    )


def _write_settings(path: Path) -> None:
    # Left to choose its icons, it draws white ones on white on sway, and black ones on a dark theme.
    icons = "colibre_dark" if "dark" in os.environ.get("GTK_THEME", "") else "colibre"
    items = "".join(
        f'<item oor:path="/org.openoffice.{group}">'
        f'<prop oor:name="{name}"><value>{value}</value></prop></item>'
        for group, settings in (*_SETTINGS.items(), ("Office.Common/Misc", {"SymbolStyle": icons}))
        for name, value in settings.items()
    )
    path.parent.mkdir(parents=True)
    path.write_text(f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>')
