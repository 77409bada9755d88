"""Build the network that finds dialogs and what is covered, a stage at a time.

python -m training.layers generate|fit|export FOLDER [--steps N]
"""

import argparse
from pathlib import Path

import cv2

from training.widgets.sources import Sources


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=["generate", "fit", "export"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    sources = Sources(options.folder)
    if options.stage == "generate":
        from training.layers.sheets import generate

        generate(sources, options.folder / "sheets")
    elif options.stage == "fit":
        from training.layers.fitting import RECIPE, fit

        fit(sources, RECIPE._replace(steps=options.steps or RECIPE.steps))
    else:
        from training.layers.exporting import export

        export(sources)


if __name__ == "__main__":
    main()
