"""Scripts that run in the page."""

from importlib.resources import files


def script(*names: str) -> str:
    """A function made of these files, which share one scope. It calls their `main`."""
    sources = "\n".join(files(__package__).joinpath(f"{name}.js").read_text("utf-8") for name in names)
    return f"argument => {{\n{sources}\nreturn main(argument);\n}}"
