"""Build the widget detector, a stage at a time.

python -m training.widgets generate|fit|export|greying FOLDER [--steps N]
"""

import argparse
from pathlib import Path

import cv2

from training.widgets.kits import TRAINING, VALIDATION


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=["generate", "fit", "export", "greying"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    if options.stage == "generate":
        from training.widgets.pages import generate
        from training.widgets.sources import Sources

        sources = Sources(options.folder)
        generate(TRAINING, sources, options.folder / "training")
        generate(VALIDATION, sources, options.folder / "validation")
    elif options.stage == "fit":
        from training.widgets.fitting import RECIPE, fit

        fit(options.folder, RECIPE._replace(steps=options.steps or RECIPE.steps))
    elif options.stage == "greying":
        from training.widgets import greying

        greying.fit(options.folder)
    else:
        from training.widgets.exporting import export

        export(options.folder)


if __name__ == "__main__":
    main()
