from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result
from screenlore.cli.progress import progress_bar
from screenlore.core.files import RUNS_FOLDER


def command(
    verb: Annotated[str, typer.Argument(metavar="VERB", help="find, read, count, cutout or watch.")],
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Images or recordings, at any depth.")],
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]", help="The query for every file.")] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="The files to do, in columns: file, query.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help=f"For the results. [default: in {RUNS_FOLDER}]"),
    ] = None,
    format: Annotated[str, typer.Option(metavar="NAME", help="jsonl, coco or yolo.")] = "jsonl",
    every: Annotated[bool, typer.Option("--all", help="For find: all that fit are wanted.")] = False,
    mask: options.MaskOption = False,
    no_text: Annotated[bool, typer.Option("--no-text", help="For watch: do not read events' text.")] = False,
    model: options.ModelOption = None,
    segmenter: options.SegmenterOption = None,
    device: options.DeviceOption = None,
    workers: options.WorkersOption = None,
    cluster: options.ClusterOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Run a verb over a folder. Run it again to resume.

    Example: screenlore batch find screens "Pay button" --all --format coco --out labels
    """
    from screenlore.batch.run import run_batch
    from screenlore.batch.spec import BatchSpec

    spec = BatchSpec(
        verb,
        folder,
        out or RUNS_FOLDER / f"{verb}-{folder.resolve().name}",
        query,
        queries,
        format.lower(),
        model,
        device,
        every=every,
        mask=mask,
        segmenter=segmenter,
        text=not no_text,
    )
    unit = "queries" if queries else "recordings" if verb == "watch" else "images"
    with progress_bar(unit) as report:
        summary = run_batch(spec, config=config, workers=workers, cluster=cluster, on_progress=report)
    if as_json:
        print_json(summary.to_json())
        return summary.exit_code
    pace = f", {summary.per_second:.3g} a second" if summary.per_second else ""
    resumed = f" ({summary.resumed:,} from an earlier run)" if summary.resumed else ""
    print_result(
        f"{summary.total:,} {unit}{resumed}{pace}: {summary.errors:,} failed, {summary.doubtful:,} doubtful"
    )
    if summary.note:
        print_result(summary.note)
    for row in summary.review:
        print_result(f"  {row['file']}: {row['reason'].splitlines()[0]}")
    if (more := summary.errors + summary.doubtful - len(summary.review)) > 0:
        print_result(f"  and {more:,} more in {summary.files['review_list']}")
    print_result(f"results: {summary.files.get(spec.format, summary.files['results'])}")
    return summary.exit_code
