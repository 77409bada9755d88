// What real screens mostly hold: things that are no widgets, many of which look like one.

const marked = (kind, html, facts = {}) =>
  `<span data-label='${JSON.stringify({kind, ...facts})}' style="display:inline-flex;flex:none">${html}</span>`;
const graphic = (css, inner = "") =>
  marked(
    "graphic",
    `<span style="display:flex;align-items:center;justify-content:center;box-sizing:border-box;${css}">${inner}</span>`,
  );
const line = (inner, css = "") =>
  `<div style="display:flex;align-items:center;gap:.5em;white-space:nowrap;overflow:hidden;${css}">${inner}</div>`;

function link(text, t, d) {
  const look = d.pick(
    `color:${t.link}`,
    `color:${t.link}`,
    `color:${t.link};text-decoration:underline`,
    "color:inherit;text-decoration:underline",
  );
  return `<span data-label='{"kind":"link","disabled":false}' style="${look}">${text}</span>`;
}

// As in a drawing program or an office suite: close together, with separators, arrows and a pressed one.
function toolbar(n, t, d, draw) {
  const size = d.pick(14, 16, 16, 16, 18, 20, 22, 24, 24, 32),
    hasCaptions = d.chance(0.12),
    framing = d.pick("", "", "", "", `outline:1px solid ${t.line};`, `background:${t.tone(0.12)};`);
  const tool = child => {
    const look =
        framing || when(d.chance(0.08), `background:${d.pick(t.tone(0.2), mix(0.5, t.accent, t.paper))};`),
      face = `<div style="padding:${look ? 3 : 0}px;border-radius:${Math.min(t.radius, 5)}px;${look}">${draw({...child, size})}</div>`;
    return (
      `<div style="display:flex;flex-direction:column;align-items:center;font-size:.85em">${look ? marked("unsure", face) : face}${when(hasCaptions, `<span data-unsure>${child.text}</span>`)}</div>` +
      when(
        d.chance(0.12),
        graphic(
          "margin-left:-2px",
          `<svg width=7 height=4><path d="M0 0h7l-3.5 4z" style="fill:currentColor"/></svg>`,
        ),
      ) +
      when(d.chance(0.15), `<div style="height:${size}px;border-left:1px solid ${t.line}"></div>`)
    );
  };
  return `<div style="display:flex;align-items:center;gap:${d.pick(d.whole(2, 8), d.whole(6, 18))}px;padding:4px;${d.pick("", `background:${t.tone(0.06)}`, `border-bottom:1px solid ${t.line}`)}">${each(n.children, child => (child.kind == "icon" ? tool(child) : draw(child)))}</div>`;
}

// The marks of a closed and an open row of a tree.
function expanders(d) {
  const marks = d.pick(
    [
      ["bi", "\uf285"],
      ["bi", "\uf282"],
    ],
    [
      ["bi", "\uf231"],
      ["bi", "\uf229"],
    ],
    [
      ["bi", "\uf234"],
      ["bi", "\uf22c"],
    ],
    [
      ["mdi", "\u{f0142}"],
      ["mdi", "\u{f0140}"],
    ],
    [
      ["mdi", "\u{f035f}"],
      ["mdi", "\u{f035d}"],
    ],
    [
      ["bi", "\uf4fd"],
      ["bi", "\uf2e9"],
    ],
  );
  const size = marks[0][0] == "mdi" ? d.whole(16, 24) : d.whole(9, 14);
  return (expanded = d.chance(0.5)) => icon(marks[+expanded], size, {kind: "expander", expanded});
}

function table(n, t, d, draw) {
  const rule = `1px solid ${d.pick(t.line, t.tone(0.14))}`,
    look = d.pick("grid", "grid", "rows", "rows", "stripes", "bare");
  const cell = `padding:${d.between(0.05, 0.6)}em .5em;height:1.4em;white-space:nowrap;overflow:hidden;text-align:left;color:inherit;background:none;border:0;${{grid: `border:${rule}`, rows: `border-bottom:${rule}`}[look] ?? ""};`;
  const head = d.pick(
      "",
      `background:${t.tone(0.08)};`,
      `background:${t.tone(0.08)};text-align:center;font-weight:400;border:${rule};`,
    ),
    first = d.chance(0.5);
  const row = (cells, extra) => (first ? extra + cells : cells + extra);
  const rows = each(
    n.rows,
    (texts, index) =>
      `<tr ${when(index == n.chosen, "data-unsure")} style="background:${index == n.chosen ? mix(0.25, t.accent, t.paper) : look == "stripes" && index % 2 ? t.tone(0.06) : "none"}">` +
      row(
        each(texts, text => `<td style="${cell}">${text}`),
        when(n.children.length, `<td style="${cell}">${n.children.length && draw(n.children[index])}`),
      ),
  );
  return `<table style="border-collapse:collapse;margin:0;width:${n.width}px;font:inherit;color:inherit;table-layout:fixed"><tr>${row(
    each(n.head, text => `<th style="${cell}${head}">${text}`),
    when(
      n.children.length,
      `<th style="${cell}${head}width:${n.children[0]?.kind == "button" ? 110 : 44}px">`,
    ),
  )}${rows}</table>`;
}

const CLUTTER = {
  paragraph: (n, t, d) =>
    `<div style="line-height:${d.between(1.2, 1.7)};${d.pick("", "", `color:${t.muted}`, "font-family:serif")}">${each(n.sentences.slice(d.whole(0, 3)), (text, i) => `${text} ${d.pick(link(n.names[i].toLowerCase(), t, d), link(n.names[i], t, d), `<b>${n.names[i]}</b>`, "")}. `)}</div>`,
  links: (n, t, d) =>
    line(
      each(n.names.slice(d.whole(3, 6)), name => link(name, t, dice(n.style)) + d.pick("", " · ")),
      "gap:1em",
    ),
  code: (n, t, d) =>
    `<div data-unsure style="font-family:'JetBrains Mono',monospace;white-space:pre;overflow:hidden;padding:.4em;${d.pick("", `background:${t.tone(0.06)}`)}">${each(n.code, (text, i) => `<div style="${when(i == 2 && d.chance(0.4), `background:${t.tone(0.1)}`)}"><span style="color:${t.greyed}">${i + 8}  </span>${text.replace(/\w{5,}/g, word => `<span style="color:${d.pick(t.ink, t.colour())}">${word}</span>`)}</div>`)}</div>`,
  alert(n, t, d) {
    const colour = t.colour();
    const look = d.pick(
      `background:${mix(0.16, colour, t.paper)};border:1px solid ${mix(0.45, colour, t.paper)};color:${mix(0.6, colour, t.ink)}`,
      `background:${mix(0.14, colour, t.paper)};border-left:4px solid ${colour}`,
      `background:${colour};color:#fff`,
      `background:${t.tone(0.88)};color:${t.paper}`,
    );
    return line(
      when(d.chance(0.5), icon(n.icons[0])) +
        `<span style="flex:1">${n.sentences[0]} ${n.names[0].toLowerCase()}.</span>` +
        when(d.chance(0.3), icon(["bi", "\uf62a"])),
      `padding:${d.between(0.5, 1)}em 1em;border-radius:${Math.min(t.radius, 8)}px;${look}`,
    );
  },
  badges: (n, t, d) =>
    line(
      each(n.names.slice(4), name =>
        marked(
          "ignore",
          `<span style="font-size:.78em;padding:.1em .6em;border-radius:${d.pick(3, 99)}px;background:${mix(0.25, t.colour(), t.paper)}">${name}</span>`,
        ),
      ),
    ),
  legend(n, t, d) {
    const size = d.whole(7, 16),
      radius = d.pick(0, 2, 99, 99),
      inner = each(n.names.slice(d.whole(4, 6)), name =>
        line(
          graphic(`width:${size}px;height:${size}px;border-radius:${radius}px;background:${t.colour()}`) +
            name,
        ),
      );
    return d.chance(0.5) ? line(inner, "gap:1em") : inner;
  },
  bullets(n, t, d) {
    const mark = d.pick("•", "◦", "▪", "–", "1.", "★");
    return each(n.sentences.slice(2), text => line(marked("graphic", mark) + text));
  },
  iconList(n, t, d) {
    const size = d.whole(13, 24),
      hasTree = d.chance(0.55),
      pad = d.between(0, 0.4);
    const expander = expanders(d),
      hasIcons = !hasTree || d.chance(0.6);
    return each(n.names.slice(d.whole(2, 5)), (name, i) =>
      line(
        when(hasTree, expander()) + when(hasIcons, icon(n.icons[i], size, IN_USE)) + name,
        `padding:${pad}em 0 ${pad}em ${hasTree * d.whole(0, 2)}em`,
      ),
    );
  },
  icons(n, t, d) {
    const size = d.whole(14, 40),
      gap = d.whole(4, 22);
    return line(
      each(n.icons, source => icon(source, size, IN_USE)),
      `gap:${gap}px;flex-wrap:wrap;color:${d.pick(t.ink, t.muted, t.accent)}`,
    );
  },
  people: (n, t, d) =>
    each(n.names.slice(5), (name, i) =>
      line(
        graphic(`width:2.3em;height:2.3em;border-radius:50%;color:#fff;background:${t.colour()}`, name[0]) +
          `<div><b>${name}</b><div style="color:${t.muted};font-size:.88em">${n.sentences[i]}</div></div>`,
        `padding:.3em 0;${when(n.style % 2, `border-bottom:1px solid ${t.tone(0.14)}`)}`,
      ),
    ),
  facts: (n, t, d) =>
    each(n.names.slice(4), (name, i) =>
      line(
        `<span style="color:${n.style % 3 ? t.muted : t.ink};width:9em">${name}</span>${n.numbers[i]}`,
        `padding:.3em 0;${when(n.style % 2, `border-bottom:1px solid ${t.tone(0.16)};justify-content:space-between`)}`,
      ),
    ),
  tiles: (n, t, d) =>
    line(
      times(
        Math.ceil(n.width / 170),
        i =>
          `<div style="flex:1;padding:.7em;border-radius:${Math.min(t.radius, 12)}px;${n.style % 2 ? `border:1px solid ${t.line}` : `background:${t.tone(0.06)}`}"><div style="color:${t.muted}">${n.names[i]}</div><div style="font-size:1.8em;font-weight:600">${n.numbers[i]}</div></div>`,
      ),
    ),
  photo: (n, t, d) =>
    `<div data-unsure style="height:${d.whole(60, 170)}px;width:${d.pick("100%", "60%")};border-radius:${d.pick(0, 8)}px;color:#fff;padding:12px;box-sizing:border-box;font-size:1.5em;background:url(file://${n.photo}) ${d.whole(0, 100)}% ${d.whole(0, 100)}%/${d.pick("cover", "cover", "200%", "90px")}">${when(d.chance(0.4), n.names[0])}</div>`,
  chart(n, t, d) {
    const height = d.whole(70, 140),
      count = d.whole(5, 14),
      step = n.width / count,
      colour = t.colour(),
      ys = [...Array(count)].map(() => d.whole(8, height - 8)),
      isLevel = d.chance(0.25);
    const grid = times(
      4,
      i => `<path d="M0 ${Math.round((i * height) / 3.05) + 0.5}h${n.width}" style="stroke:${t.tone(0.2)}"/>`,
    );
    const bars = each(ys, (y, i) =>
      isLevel
        ? `<rect y=${i * 26} width=${(y / height) * n.width} height=18 style="fill:${colour}"/>`
        : `<rect x=${i * step + 4} y=${y} width=${step * 0.6} height=${height - y} style="fill:${colour}"/>`,
    );
    const curve =
      `<polyline points="${ys.map((y, i) => [i * step + 8, y])}" style="fill:none;stroke:${colour};stroke-width:2"/>` +
      each(
        ys,
        (y, i) =>
          `<circle cx=${i * step + 8} cy=${y} r=${3 + (n.style % 3)} style="fill:${n.style % 2 ? colour : t.paper};stroke:${colour};stroke-width:2"/>`,
      );
    return `<svg width=${n.width} height=${height}>${grid}${d.pick(bars, curve)}</svg>`;
  },
  drawing: (n, t, d) =>
    `<svg width=${n.width} height=120 style="${d.pick("", `background:repeating-conic-gradient(${t.tone(0.15)} 0 25%,${t.paper} 0 50%) 0 0/16px 16px`, `background:linear-gradient(${t.tone(0.15)} 1px,#0000 0) 0 0/20px 20px,linear-gradient(90deg,${t.tone(0.15)} 1px,#0000 0) 0 0/20px 20px`)}">${times(
      d.whole(4, 12),
      () => {
        const [x, y] = [d.whole(0, n.width), d.whole(0, 120)],
          paint = `style="fill:${d.pick("none", t.colour())};stroke:${d.pick(t.ink, t.colour())};stroke-width:${d.whole(1, 3)}"`;
        return d.pick(
          `<ellipse cx=${x} cy=${y} rx=${d.whole(22, 70)} ry=${d.whole(22, 50)} ${paint} />`,
          `<path d="M${x} ${y}l${d.whole(-90, 90)} ${d.whole(-60, 60)}h${d.whole(-90, 90)}z" ${paint} />`,
          `<path d="M${x} ${y}h${d.whole(-200, 200)}v${d.whole(-60, 60)}" style="fill:none;stroke:${t.ink}"/>`,
        );
      },
    )}</svg>`,
  sheet(n, t, d) {
    const [wide, high] = [d.whole(40, 110), d.whole(18, 28)],
      across = Math.floor(n.width / wide),
      full = d.pick(0, 0.2, 0.8),
      cursor = d.whole(0, 6 * across);
    return `<div data-cells style="display:grid;grid-template-columns:repeat(${across},${wide}px);background:${t.well}">${times(across * d.whole(3, 6), i => `<div style="box-sizing:border-box;height:${high}px;line-height:${high}px;padding:0 3px;overflow:hidden;white-space:nowrap;border:solid ${t.tone(0.2)};border-width:0 1px 1px 0;${when(i == cursor, `outline:2px solid ${t.accent};outline-offset:-1px;`)}${i < across ? `text-align:center;background:${t.tone(0.08)}">${"ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i]}` : `text-align:right">${when(d.chance(full), d.pick(...n.numbers))}`}</div>`)}</div>`;
  },
  calendar: (n, t, d) =>
    `<div data-unsure style="display:grid;grid-template-columns:repeat(7,2.2em);line-height:2em;text-align:center">${times(21, i => `<div style="color:${i < 3 ? t.greyed : t.ink}">${((i + 27) % 30) + 1}</div>`)}</div>`,
  titleBar: (n, t, d) =>
    line(
      d.chance(0.4)
        ? each(["#ff5f57", "#febc2e", "#28c840"], colour =>
            graphic(`width:12px;height:12px;border-radius:50%;background:${colour}`),
          ) + `<b style="flex:1;text-align:center">${n.names[0]}</b>`
        : `${icon(n.icons[0])}<span style="flex:1">${n.names[0]} - ${n.names[1]}</span>` +
            each(
              ["M0 5h10", "M.5 .5h9v9h-9z", "M0 0l10 10M10 0L0 10"],
              path =>
                `<span style="margin:0 9px">${marked("icon", `<svg width=10 height=10><path d="${path}" style="fill:none;stroke:currentColor"/></svg>`)}</span>`,
            ),
      `padding:.4em .6em;${d.pick(`background:${t.tone(0.1)}`, `background:${t.accent};color:${t.onAccent}`, `border-bottom:1px solid ${t.line}`)}`,
    ),
  menuBar: (n, t, d) =>
    line(
      each(
        n.names.slice(0, Math.ceil(n.width / 90)),
        name =>
          `<span>${name.split(" ")[0].replace(/^./, letter => (n.style % 3 ? letter : `<u>${letter}</u>`))}</span>`,
      ),
      `gap:${d.between(0.9, 1.8)}em;padding:.3em .5em;${d.pick("", `background:${t.tone(0.07)}`, `border-bottom:1px solid ${t.line}`)}`,
    ),
  section: (n, t, d) =>
    line(
      when(d.chance(0.7), expanders(d)()) + `<b>${n.names[0]}</b>`,
      `padding:.3em .4em;${d.pick(`background:${t.tone(0.12)}`, `border-bottom:1px solid ${t.line}`)}`,
    ) + `<div style="padding:.4em">${n.sentences[0]}</div>`,
  display: (n, t, d) =>
    `<div style="font-size:${d.between(1.5, 4)}em;line-height:1.1;white-space:nowrap;overflow:hidden;font-weight:${d.pick(300, 400, 700)}">${d.pick(n.names[0], n.numbers[0], "O 0 o 100", "Good DO 08", "口 回 ロ 日")}</div>`,
  waiting: (n, t, d) =>
    d.chance(0.5)
      ? line(
          graphic(
            `width:1.4em;height:1.4em;border-radius:50%;border:3px solid ${t.tone(0.15)};border-top-color:${t.accent};rotate:${d.whole(0, 3) * 90}deg`,
          ) + n.names[0],
        )
      : times(
          3,
          () =>
            `<div style="height:.9em;margin:.5em 0;width:${d.whole(40, 100)}%;border-radius:4px;background:${t.tone(0.1)}"></div>`,
        ),
  palette: (n, t, d) =>
    line(
      times(d.whole(5, 12), () =>
        graphic(
          `width:${14 + (n.style % 12)}px;height:${14 + (n.style % 12)}px;background:${t.colour()};border-radius:${n.style % 3 ? 0 : 99}px`,
        ),
      ),
      `gap:${d.whole(0, 6)}px`,
    ),
};
const COMMON_CLUTTER = [
  "paragraph",
  "paragraph",
  "links",
  "iconList",
  "iconList",
  "icons",
  "icons",
  "alert",
  "menuBar",
  "sheet",
];
