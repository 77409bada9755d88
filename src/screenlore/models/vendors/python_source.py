"""Taking strings out of a Python file or a notebook, which is parsed and never run."""

from __future__ import annotations

import ast
import contextlib
import json
import warnings
from collections.abc import Iterator
from typing import Any


class NotFound(Exception):
    """Its message says what the file lacks, as in "no string called PROMPT"."""


def parse(text: str, *, is_notebook: bool) -> ast.AST:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for an unknown escape in a string
            return ast.Module(list(_statements(text)), []) if is_notebook else ast.parse(text)
    except (SyntaxError, ValueError, LookupError, TypeError, RecursionError, MemoryError):
        raise NotFound("no readable Python") from None


def _statements(notebook: str) -> Iterator[ast.stmt]:
    for cell in json.loads(notebook)["cells"]:
        with contextlib.suppress(SyntaxError):  # a cell of shell commands
            yield from ast.parse("".join(cell["source"])).body if cell["cell_type"] == "code" else ()


def assigned(scope: ast.AST, name: str) -> ast.expr:
    """What is last assigned to `name`."""
    values = [
        node.value
        for node in ast.walk(scope)
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value
        if name in map(ast.unparse, node.targets if isinstance(node, ast.Assign) else [node.target])
    ]
    if not values:
        raise NotFound(f"no string called {name}")
    return values[-1]


def defined(scope: ast.AST, name: str) -> ast.AST:
    """The class or function called `name`."""
    for node in ast.walk(scope):
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == name:
            return node
    raise NotFound(f"no {name}")


def branch_for(scope: ast.AST, word: str) -> ast.AST:
    """The `if` that tests for the string `word`."""
    for node in ast.walk(scope):
        if isinstance(node, ast.If) and any(
            getattr(part, "value", None) == word for part in ast.walk(node.test)
        ):
            return node
    raise NotFound(f"no branch for {word!r}")


def returned(scope: ast.AST) -> ast.expr:
    for node in ast.walk(scope):
        if isinstance(node, ast.Return) and node.value:
            return node.value
    raise NotFound("no prompt where one was due")


def template(node: ast.expr) -> str:
    """The string that `node` makes, with a slot such as {query} for each variable."""
    if isinstance(text := value(node), str):
        return text
    raise NotFound(f"no string at line {node.lineno}")


def value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(str() | int() | float() as constant):
            return constant
        case ast.List(items):
            return list(map(value, items))
        case ast.Dict(keys, values):
            return {template(key): value(item) for key, item in zip(keys, values, strict=True) if key}
        case ast.JoinedStr(parts):
            return "".join(map(template, parts))
        case ast.BinOp(left, ast.Add(), right):
            return template(left) + template(right)
        case ast.Call(ast.Attribute(text, "strip"), []):
            return template(text).strip()
        case ast.FormattedValue(inner) | ast.BoolOp(_, [inner, *_]) | ast.Call(ast.Name(), [inner]):
            return value(inner)
        case ast.Name(name) | ast.Attribute(_, name):
            return f"{{{name}}}"
    raise NotFound(f"no plain string at line {node.lineno}")
