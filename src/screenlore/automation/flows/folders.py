"""The flows of a folder, and their results as one."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from screenlore.automation.flows.runner import FlowResult
from screenlore.automation.flows.syntax import read_flow
from screenlore.core.errors import InputError
from screenlore.core.files import RUNS_FOLDER, Record
from screenlore.core.yaml_text import read_yaml


def flows_in(folder: Path) -> list[Path]:
    """By name, subfolders included. Flows that others include, and YAML files of other kinds, are left out.

    A file that cannot be read stays in, so that it fails.
    """
    flows, included = [], set[Path]()
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        is_hidden = any(part.startswith(".") or part in (RUNS_FOLDER.name, "node_modules") for part in parts)
        if path.suffix.lower() not in (".yaml", ".yml") or is_hidden or not path.is_file():
            continue
        try:
            value = read_yaml(path, "flow").value
            if not (isinstance(value, dict) and value.keys() & {"steps", "screen"}):
                continue
            included |= {each.document.path.resolve() for each in read_flow(path).included()}
        except InputError:
            pass
        flows.append(path)
    if not (own := [path for path in flows if path.resolve() not in included or _names_screen(path)]):
        raise InputError(f"There is no flow in {folder}. A flow is a .yaml file with a list of 'steps:'.")
    return own


def _names_screen(path: Path) -> bool:
    return read_flow(path).settings.screen is not None


def summary_of(results: Sequence[FlowResult]) -> Record:
    return {
        "status": "failed" if any(result.error for result in results) else "passed",
        "seconds": round(sum(result.seconds for result in results), 3),
        "flows": [result.to_json() for result in results],
    }
