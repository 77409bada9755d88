// The parts of a window. Its bars are labelled whole, since a bar with text at one end looks like a field.

const whole = (inner, css) =>
  `<div data-label='{"kind":"graphic","whole":true}' data-holds-text style="display:flex;align-items:center;gap:.6em;white-space:nowrap;overflow:hidden;flex:none;box-sizing:border-box;${css}">${inner}</div>`;
const drawn = (path, size, css = "") =>
  `<span style="display:flex;${css}">${marked("icon", `<svg viewBox="0 0 16 16" style="width:${size}px;height:${size}px"><path d="${path}" style="fill:none;stroke:currentColor;stroke-width:1.4"/></svg>`, IN_USE)}</span>`;
const SHAPE_TOOLS = [
  "M1 3h14v10H1z",
  "M1 8a7 5 0 1 0 14 0a7 5 0 1 0-14 0",
  "M2 14L14 2",
  "M8 2l7 12H1z",
  "M8 1l7 5-3 9H4L1 6z",
  "M1 1h14v14H1zM1 6h14M6 1v14",
  "M1 1h4M8 1h3M15 1v4M15 8v3M15 15h-4M8 15H5M1 15v-4M1 8V5",
];

const BARS = {
  title(n, t, d) {
    const frame = d.pick(
        "",
        "",
        "border:1px solid;border-radius:2px;padding:1px;",
        `border-radius:50%;padding:4px;background:#8884;`,
      ),
      size = d.whole(9, 13),
      gap = frame ? 0 : d.whole(3, 14);
    const buttons = each(["M2 12h12", "M2 2h12v12H2z", "M2 2l12 12M14 2L2 14"].slice(d.pick(0, 0, 2)), path =>
      drawn(path, size, `${frame}margin:0 ${gap}px`),
    );
    const paint = d.pick(
      `background:${t.tone(0.1)}`,
      `background:linear-gradient(${t.tone(0.03)},${t.tone(0.18)})`,
      `background:linear-gradient(${mix(0.6, t.accent, "#fff")},${t.accent});color:${t.onAccent}`,
      "background:#f3f3f3;color:#111",
      "background:#2b2b2b;color:#eee",
      `border-bottom:1px solid ${t.line}`,
    );
    return whole(
      when(d.chance(0.6), icon(n.icons[0])) +
        `<span style="flex:1;${d.pick("", "text-align:center;font-weight:700")}">${n.names[0]}${d.pick("", ` - ${n.names[1]}`)}</span>${buttons}`,
      `height:${d.between(1.5, 3)}em;padding:0 .5em;${paint}`,
    );
  },
  menus: (n, t, d) =>
    whole(
      each(
        n.names.slice(d.whole(0, 3)),
        name =>
          `<span>${name.split(" ")[0].replace(/^./, letter => (n.style % 3 ? letter : `<u>${letter}</u>`))}</span>`,
      ),
      `height:${d.between(1.6, 2.4)}em;gap:${d.between(0.9, 1.8)}em;padding:0 .7em;${d.pick("", `background:${t.tone(0.05)}`, `border-bottom:1px solid ${t.line}`)}`,
    ),
  status: (n, t, d) =>
    whole(
      `<span style="flex:1">${d.pick(n.sentences[0], n.names[0], "")}</span>` +
        times(
          d.whole(0, 3),
          i =>
            `<span style="padding:0 1em;${when(n.style % 2, `border-left:1px solid ${t.line}`)}">${n.names[i + 1]} ${n.numbers[i]}</span>`,
        ),
      `height:${d.between(1.5, 3)}em;padding:0 .7em;${d.pick(`border-top:1px solid ${t.line}`, `border-top:1px solid ${t.line};background:${t.tone(0.06)}`, `background:${t.tone(0.1)}`, `background:${t.accent};color:${t.onAccent}`)}`,
    ),
};

const WINDOW_PARTS = {
  backdrop: (n, t, d) =>
    `<div style="margin:-12px;height:900px;background:${d.pick("#000", "#fff", t.colour(), t.tone(0.5), `url(file://${n.photo}) 0 0/cover`)}"></div>`,
  bar: (n, t, d) => BARS[n.form](n, t, d),
  note: (n, t, d) =>
    whole(
      n.text + ".",
      `padding:${d.between(0.3, 1)}em .8em;${d.pick("background:#111;color:#fff", "background:#333;color:#eee", "background:#ffffe1;color:#000;border:1px solid #666", `background:${t.colour()};color:#fff`)}`,
    ),
  pane: (n, t, d, draw) =>
    `<div style="flex:none;box-sizing:border-box;display:grid;align-content:start;gap:${d.whole(0, 8)}px;overflow:hidden;padding:4px;width:${n.width}px;${when(n.height, `height:${n.height}px;`)}border:1px solid ${t.line};background:${t.well}">${each(n.children, draw)}</div>`,
  palette(n, t, d) {
    const size = d.whole(15, 24);
    return `<div style="display:grid;grid-template-columns:repeat(${d.whole(1, 4)},auto);gap:${d.whole(5, 16)}px;padding:6px">${each(n.icons, source => (d.chance(0.25) ? drawn(d.pick(...SHAPE_TOOLS), size) : icon(source, size, IN_USE)))}</div>`;
  },
  files(n, t, d) {
    const size = d.pick(32, 40, 48, 48, 56, 64);
    return `<div style="display:flex;flex-wrap:wrap;gap:${d.whole(8, 30)}px">${each(n.pictures, (source, i) => `<div style="display:flex;flex-direction:column;align-items:center;gap:4px">${icon(source, size, IN_USE)}<span>${n.names[i]}</span></div>`)}</div>`;
  },
  editor(n, t, d) {
    const first = d.pick(1, 1, 95),
      current = d.whole(0, 12),
      colours = [t.ink, t.ink, t.colour(), t.colour(), t.muted];
    return `<div data-unsure style="font:${d.between(0.95, 1.3)}em/${d.between(1.2, 1.7)} ${d.pick("'JetBrains Mono'", "'DejaVu Sans Mono'", "'Liberation Mono'")};white-space:pre;overflow:hidden">${times(12, i => `<div style="${when(i == current, `background:${t.tone(0.09)}`)}"><span style="color:${t.greyed}">${String(first + i).padStart(3)}   </span>${"    ".repeat(d.whole(0, 2))}${d.pick(...n.code, "", "}", "return a + b", `# ${n.sentences[i % 5]}`).replace(/\w+/g, word => `<span style="color:${d.pick(...colours)}">${word}</span>`)}</div>`)}</div>`;
  },
  spreadsheet(n, t, d) {
    const [wide, high] = [d.whole(50, 100), d.whole(17, 26)],
      across = Math.floor(n.width / wide),
      [full, chosen] = [d.pick(0, 0.15, 0.6), d.whole(0, 14)],
      head = d.pick(
        `background:${t.tone(0.08)}`,
        `background:linear-gradient(${t.well},${t.tone(0.12)})`,
        "border-radius:4px",
      );
    const cell = (x, y) =>
      `<div style="box-sizing:border-box;height:${high}px;line-height:${high}px;padding:0 3px;overflow:hidden;white-space:nowrap;border:solid ${t.tone(x && y ? 0.18 : 0.3)};border-width:0 1px 1px 0;` +
      (x && y
        ? `text-align:${x % 3 ? "right" : "left"};${when(y == chosen, `background:${mix(0.3, t.accent, t.well)}`)}">${when(d.chance(full), d.pick(...(x % 3 ? n.numbers : n.names)))}`
        : `text-align:center;${head}">${y || " ABCDEFGHIJKLMNOPQRSTUVWXYZ"[x]}`) +
      "</div>";
    return `<div data-cells data-unsure style="display:grid;grid-template-columns:40px repeat(${across - 1},${wide}px);background:${t.well}">${times(9, y => times(across, x => cell(x, y)))}</div>`;
  },
  tree: (n, t, d) => CLUTTER.iconList(n, t, d) + CLUTTER.iconList({...n, icons: n.icons.toReversed()}, t, d),
  writing: (n, t, d) =>
    `<div style="font:${d.pick("", "bold", "italic")} ${d.between(1, 3)}em/1.3 ${d.pick("serif", "sans-serif", "Carlito", "Vollkorn")}">${n.sentences[0]} ${n.numbers[0]} ${n.names[0]}</div>`,
  window(n, t, d, draw) {
    const side = when(
      n.side,
      `<div style="flex:none;overflow:hidden;${d.pick("", `background:${t.tone(0.06)};`)}${d.pick("", `border-right:1px solid ${t.line}`)}">${n.side && draw(n.side)}</div>`,
    );
    const body = `<div style="flex:1;overflow:hidden;display:grid;grid-template-columns:100%;grid-auto-rows:max-content;gap:${d.whole(6, 30)}px;padding:${d.pick(2, 10, 20)}px;background:${d.pick(t.paper, t.paper, t.well)};${d.pick("", `border-top:1px solid ${t.line}`)}">${each(n.children, draw)}</div>`;
    const foot =
      n.foot.kind == "bar"
        ? draw(n.foot)
        : `<div style="display:flex;justify-content:end;padding:${d.whole(4, 14)}px;${d.pick("", `border-top:1px solid ${t.line};background:${t.tone(0.05)}`)}">${draw(n.foot)}</div>`;
    return `<div style="display:flex;flex-direction:column;overflow:hidden;width:${n.width}px;height:${n.height}px;outline:${d.pick(0, 1)}px solid #777">${each(n.bars, draw)}<div style="flex:1;display:flex;min-height:0">${side}${body}</div>${foot}</div>`;
  },
};

function sideTabs(n, t) {
  const d = dice(n.style),
    css = `padding:${d.between(0.35, 0.9)}em 1.2em;text-align:${d.pick("left", "center")};`;
  const chosen = d.pick(
    `box-shadow:inset -3px 0 ${t.accent}`,
    `box-shadow:inset 3px 0 ${t.accent};background:${t.tone(0.1)}`,
    `box-shadow:inset -2px 0 ${t.accent};color:${t.accent}`,
    `background:${t.tone(0.16)}`,
  );
  return `<div>${each(n.children, tab => `<div style="${css}${when(tab.disabled, `color:${t.greyed};`)}${when(tab.selected, chosen)}">${tab.text}</div>`)}</div>`;
}
