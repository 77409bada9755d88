import inspect
import pkgutil
import re
import subprocess
import sys
import typing
from pathlib import Path

import screenlore
import screenlore.testing

DOCS = Path(__file__).parent.parent / "docs"
ERRORS = """ExpectationUnmet InputError MissingExtra ModelError ScreenError ScreenloreError StepFailed
    TargetAbsent TargetAmbiguous TargetNotActionable UnreadableReply Unsupported"""
VERBS = "ask capture compare connect count cutout elements evaluate find learn load_model read table watch"
RESULTS = """Box Capture Comparison CountAnswer Crop Cutout Evaluation Event Learnt
    LocateAnswer Match NamedElement Point ReadAnswer
    Session Span Table TaskResult TextAnswer Tree Watching"""
FOR_MODELS = "Ask Count Locate Model Read Request"
FOR_TESTS = "ScriptedModel ScriptedServer ServerReply ServerRequest"


def test_the_exports_are_these():
    assert set(screenlore.__all__) == set(f"{ERRORS} {VERBS} {RESULTS} {FOR_MODELS}".split())
    assert screenlore.testing.__all__ == FOR_TESTS.split()
    assert all(getattr(screenlore, name).__name__ == name for name in screenlore.__all__)
    assert all(issubclass(getattr(screenlore, name), screenlore.ScreenloreError) for name in ERRORS.split())
    assert not {module.name for module in pkgutil.iter_modules(screenlore.__path__)} & {*screenlore.__all__}


def test_every_export_is_in_the_manual():
    manual = (DOCS / "api.md").read_text(encoding="utf-8") + (DOCS / "errors.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`(\w+)", manual))
    assert named >= {*screenlore.__all__, *screenlore.testing.__all__}


def test_whatever_a_function_or_a_session_returns_can_be_named():
    functions = [getattr(screenlore, name) for name in VERBS.split()]
    functions += [method for name, method in vars(screenlore.Session).items() if not name.startswith("_")]
    returned = " ".join(each.__annotations__["return"] for each in functions if inspect.isfunction(each))
    known = {*screenlore.__all__, *typing.__all__, "None", "Image", "Path"}
    assert set(re.findall(r"\b[A-Z]\w+", returned)) <= known


def test_the_manuals_own_model_and_stand_ins_work(tmp_path):
    page = (DOCS / "api.md").read_text(encoding="utf-8")
    _, *programs = re.findall(r"```python\n(.*?)```", page, re.DOTALL)  # the first needs the reader's app
    drawn = "from PIL import Image; Image.new('RGB', (100, 50)).save('screen.png')"
    assert len(programs) == 2
    subprocess.run([sys.executable, "-c", "\n".join([drawn, *programs])], cwd=tmp_path, check=True)
