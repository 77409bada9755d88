import subprocess
import sys

import screenlore

ERRORS = [
    "ExpectationUnmet",
    "InputError",
    "MissingExtra",
    "ModelError",
    "ScreenError",
    "ScreenloreError",
    "StepFailed",
    "TargetAbsent",
    "TargetAmbiguous",
    "UnreadableReply",
    "Unsupported",
]
VERBS = [
    "ask",
    "capture",
    "compare",
    "connect",
    "count",
    "cutout",
    "evaluate",
    "find",
    "load_model",
    "read",
    "watch",
]
HEAVY = {"av", "cv2", "httpx2", "numpy", "onnxruntime", "PIL", "playwright", "pydantic", "torch"}


def modules_loaded_by(code):
    program = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", program], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_the_exports_are_these():
    assert set(screenlore.__all__) == {*ERRORS, "Model", "Session", *VERBS}
    assert all(callable(getattr(screenlore, name)) for name in screenlore.__all__)
    assert all(issubclass(getattr(screenlore, name), screenlore.ScreenloreError) for name in ERRORS)


def test_the_package_the_plugin_and_the_help_load_nothing_heavy():
    loaded = modules_loaded_by(
        "import screenlore.pytest_plugin\nfrom screenlore.cli.app import run\nrun(['--help'])"
    )
    assert "screenlore.cli.commands.run" in loaded
    assert not loaded & HEAVY
