"""Cells of tables that are read right from pixels alone, through `screenlore.table`.

python -m benchmarks.tables FOLDER [--development] [--misses] [--seed WORD]

The kits and their pages are kept in FOLDER. training/widgets/README.md says what must be installed, and the
real apps come from `python -m benchmarks.real_apps install`.
"""

import argparse
import importlib
import json
import random
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import cv2

import screenlore
from screenlore.query.phrases import tidy
from screenlore.screens.specs import open_screen
from training.widgets import words
from training.widgets.kits import TEST, TRAINING, VALIDATION
from training.widgets.plans import FONTS, Planner
from training.widgets.rendering import render
from training.widgets.sources import Sources

KITS = {kit.name: kit for kit in (*TRAINING, *VALIDATION, *TEST)}
# GTK is left out: off screen, it draws no titles and only some rows.
# The classes of each look of a kit's table. The last two kits draw theirs from script.
HELD_OUT = {
    "fomantic": [
        "ui celled table",
        "ui very basic table",
        "ui striped table",
        "ui compact celled striped table",
    ],
    "carbon": [
        "bx--data-table",
        "bx--data-table bx--data-table--zebra",
        "bx--data-table bx--data-table--short",
    ],
    "pico": ["", "striped"],
    "antd": ["large", "small", "bordered"],
    "vuetify": ["default", "compact"],
    **dict.fromkeys(("qt-breeze", "tk-clearlooks"), ("",)),
}
DEVELOPMENT = {
    "bootstrap": ["table", "table table-striped", "table table-bordered table-sm", "table table-borderless"],
    "bulma": ["table", "table is-striped is-bordered", "table is-narrow"],
    "uikit": ["uk-table", "uk-table uk-table-divider", "uk-table uk-table-striped uk-table-small"],
    "beer": ["border", "stripes", ""],
    "spectre": ["table", "table table-striped"],
    "water": [""],
    **dict.fromkeys(("qt-plastique", "qt-fusion", "tk"), ("",)),
}
PER_WEB_KIT, PER_NATIVE_KIT = 7, 4
DRAW = """async ([kit, look, isDark, columns, rows, right]) => {
  const holder = document.querySelector("#table");
  const align = index => (right.includes(index) ? "right" : "left");
  const line = (tag, cells) =>
    `<tr>${cells.map((text, i) => `<${tag} style="text-align:${align(i)}">${text}`).join("")}`;
  const inner = `<thead>${line("th", columns)}<tbody>${rows.map(row => line("td", row)).join("")}`;
  if (kit == "antd") {
    const {ConfigProvider, Table, theme} = antd, h = React.createElement;
    const table = {
      columns: columns.map((title, i) => ({title, dataIndex: i, align: align(i)})),
      dataSource: rows.map((row, key) => ({...row, key})),
      ...(look == "bordered" ? {bordered: true} : {size: look}),
    };
    const algorithm = isDark ? theme.darkAlgorithm : theme.defaultAlgorithm;
    if (isDark) document.body.style = "background: #000; color: #ddd";
    ReactDOM.createRoot(holder).render(h(ConfigProvider, {theme: {algorithm}}, h(Table, table)));
  } else if (kit == "vuetify") {
    const headers =
      columns.map((title, i) => ({title, key: `c${i}`, align: align(i) == "right" ? "end" : "start"}));
    const items = rows.map(row => Object.fromEntries(row.map((text, i) => [`c${i}`, text])));
    const render = () => Vue.h(Vuetify.components.VDataTable, {headers, items, density: look});
    const vuetify = Vuetify.createVuetify({theme: {defaultTheme: isDark ? "dark" : "light"}});
    Vue.createApp({render}).use(vuetify).mount(holder);
  } else {
    if (isDark) Object.assign(document.documentElement.dataset, {theme: "dark", bsTheme: "dark"});
    holder.innerHTML = `<table class="${look}">${inner}</table>`;
  }
  await new Promise(done => setTimeout(done, 500));
}"""
# The rows of the largest table that are wholly in view, less columns that hold no text.
TRUTH = """() => {
  const table = [...document.querySelectorAll("table")].sort((a, b) => b.rows.length - a.rows.length)[0];
  table.style.maxHeight = "";
  for (const row of [...table.rows]) if (row.getBoundingClientRect().bottom > innerHeight - 20) row.remove();
  const rows = [...table.rows].map(row => [...row.cells].map(cell => cell.innerText.trim()));
  return rows.map(row => row.filter((_, index) => rows.some(each => each[index])));
}"""
REAL = {
    "django": ["auth/user/", "auth/user/?o=-1", "auth/user/?q=temp", "auth/user/?q=a&o=3"],
    "datasette": ["library/books", "library/books?_sort_desc=year", "library/books?genre=Poetry&_size=9"],
}


def content(rng, *, wraps):
    makers = {
        "Name": lambda: words.name(rng),
        "Status": lambda: rng.choice(["Open", "Paid", "Overdue", "On hold"]),
        "Due date": lambda: f"20{rng.randint(20, 29)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "Owner": lambda: f"{rng.choice(words.NOUNS)}@example.com",
        "Quantity": lambda: str(rng.randint(0, rng.choice([9, 99, 4000]))),
        "Amount": lambda: f"{rng.choice(['', '$', '-'])}{rng.uniform(0, rng.choice([90, 20000])):,.2f}",
    } | ({"Description": lambda: words.sentence(rng, rng.randint(2, 16))} if wraps else {})
    columns = rng.sample(sorted(makers), rng.randint(2, 4))
    rows = [
        [f"{rng.choice(['INV', 'PO', 'T'])}-{rng.randint(100, 9999)}"]
        + [makers[title]() if rng.random() > 0.12 else "" for title in columns]
        for _ in range(rng.randint(3, 8))
    ]
    return ["Reference", *columns], rows


def web_tables(name, looks, sources, seed):
    kit = KITS[name]
    for index in range(PER_WEB_KIT):
        rng, theme = (
            random.Random(f"{seed} {name} {index}"),
            kit.themes.split()[index % len(kit.themes.split())],
        )
        columns, rows = content(rng, wraps=True)
        files = kit.files.format(theme).split()
        links = "".join(f"<p><a href=#>{words.name(rng)}</a>" for _ in range(7))
        page = sources.modules / "table.html"
        page.write_text(
            "<!doctype html><meta charset=utf-8>"
            + "".join(f"<link rel=stylesheet href={file}>" for file in files if file.endswith(".css"))
            + "".join(f"<script src={file}></script>" for file in files if file.endswith(".js"))
            + "<div style='display: flex; gap: 40px; padding: 20px; font-family: sans-serif'>"
            + (f"<div style='width: 150px'>{links}</div>" if index % 2 else "")
            + f"<div style='width: {rng.randint(700, 1000)}px'><h3>{words.name(rng)}</h3>"
            + f"<p>{words.sentence(rng, 7)}</p><div id=table></div>"
            + f"<p>Showing {len(rows)} of 120 results</div></div>"
        )
        right = [at for at, title in enumerate(columns) if title in ("Quantity", "Amount")]
        with screenlore.connect(page, viewport=(1280, 1000), scale=[1, 1, 2][index % 3]) as session:
            screen = session._context.screen
            screen.evaluate(DRAW, [name, looks[index % len(looks)], theme == "dark", columns, rows, right])
            truth = screen.evaluate(TRUTH)
            session.wait()
            yield session.screenshot(), truth


def native_tables(name, sources, seed):
    plans, truths = [], []
    for index in range(PER_NATIVE_KIT):
        planner = Planner(f"{seed} {name} {index}", sources, False)
        columns, rows = content(planner.rng, wraps=False)
        table = planner.node(
            "table",
            width=190 * len(columns),
            head=columns,
            rows=rows,
            chosen=3 * index,
            fits=True,
            children=[],
        )
        column = planner.node(
            "column", width=1000, children=[planner.heading(900), table, planner.buttons(900)]
        )
        plans.append(planner.of([column], size=13, scale=1, font=FONTS[index]))
        truths.append([columns, *rows])
    for (pixels, _), truth in zip(render(KITS[name], plans, sources), truths, strict=True):
        yield pixels, truth


def real_tables(name):
    app = importlib.import_module(f"benchmarks.real_apps.apps.{name}")
    with tempfile.TemporaryDirectory() as folder, app.running(Path(folder)) as address:
        screen = open_screen(address)
        with screenlore.connect(screen) as session:
            if name == "django":
                session.type("admin", into="Username")
                session.type("plum-tree-42\n", into="Password")
            for path in REAL[name]:
                session.go_to(address.rstrip("/") + "/" + path)
                session.wait()
                truth = screen.evaluate(TRUTH)
                session.wait()
                yield session.screenshot(), truth


def stored(name, tables, folder):
    """The pictures of one kit or app and their truths, which are made only once."""
    if not (listing := folder / f"{name}.json").exists():
        truths = []
        for index, (picture, truth) in enumerate(tables):
            path = folder / f"{name}-{index}.png"
            picture.save(path) if hasattr(picture, "save") else cv2.imwrite(str(path), picture[:, :, ::-1])
            truths.append(truth)
        listing.write_text(json.dumps(truths))
    return [
        (folder / f"{name}-{index}.png", truth) for index, truth in enumerate(json.loads(listing.read_text()))
    ]


def wrong_cells(truth, table):
    """Each cell that is missing, misread or out of its column, and each cell of a row that is not there."""
    wanted = [[tidy(cell) for cell in row] for row in truth]
    got = [[tidy(cell) for cell in row] for row in filter(None, (table.columns, *table.rows))]
    wrong = []
    for _, start, stop, first, last in SequenceMatcher(
        None, *(list(map(tuple, x)) for x in (wanted, got))
    ).get_opcodes():
        for at in range(max(stop - start, last - first)):
            row = wanted[start + at] if start + at < stop else [None] * len(got[first + at])
            seen = got[first + at] if first + at < last else []
            seen = seen if len(seen) == len(row) else [None if cell is not None else "" for cell in row]
            wrong += [(cell, read) for cell, read in zip(row, seen, strict=True) if cell != read]
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--development", action="store_true", help="the kits that may be looked at")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--seed", default="table", help="another word draws other tables")
    options = parser.parse_args()
    sources, folder, total = Sources(options.folder), options.folder / f"{options.seed}s", Counter()
    folder.mkdir(exist_ok=True)
    sets = {
        name: web_tables(name, looks, sources, options.seed)
        if KITS[name].toolkit == "web"
        else native_tables(name, sources, options.seed)
        for name, looks in (DEVELOPMENT if options.development else HELD_OUT).items()
    } | {name: real_tables(name) for name in (() if options.development else REAL)}
    for name, tables in sets.items():
        counts = Counter()
        for path, truth in stored(name, tables, folder):
            table = screenlore.table(path, model="builtin")
            wrong = wrong_cells(truth, table)
            counts.update(tables=1, whole=not wrong, cells=sum(map(len, truth)), wrong=len(wrong))
            if wrong and options.misses:
                start = [table.columns, *table.rows][:4] if any(None in pair for pair in wrong) else ""
                print(f"  {path.name}: {start} {len(wrong)} {wrong[:6]}")
        print(f"{name}: {counts['cells'] - counts['wrong']} of {counts['cells']} cells", flush=True)
        total += counts
    right = 1 - total["wrong"] / total["cells"]
    print(f"{right:.1%} of {total['cells']} cells; {total['whole']} of {total['tables']} tables wholly right")


if __name__ == "__main__":
    main()
