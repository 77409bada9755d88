// Whole screens, and the pieces that may come to stand above them. Only these parts are measured.

const part = (kind, css, inner = "") =>
  `<div data-part=${kind} style="box-sizing:border-box;overflow:hidden;${css}">${inner}</div>`;
const down = (gap, align = "stretch") =>
  `display:grid;grid-template-columns:100%;grid-auto-rows:max-content;gap:${gap}px;justify-items:${align};`;
const photoOf = (n, d) =>
  `url(file://${n.photo}) ${d.whole(0, 100)}% ${d.whole(0, 100)}%/${d.pick("cover", "cover", "300%")}`;

// A bar or a pane in colours of its own, with text as dim as such parts often have.
function ownPaint(t, d) {
  const hue = `${d.whole(190, 260)} ${d.pick(0, 10, 30)}%`;
  return d.pick(
    `background:${t.paper}`,
    `background:${t.paper};color:${t.muted}`,
    `background:${t.tone(d.between(0.03, 0.2))}`,
    `background:${t.tone(d.between(0.03, 0.1))};color:${d.pick(t.muted, t.greyed)}`,
    `background:${t.accent};color:${t.onAccent}`,
    `background:hsl(${hue} ${d.whole(3, 25)}%);color:hsl(${hue} ${d.whole(55, 100)}%)`,
    `background:hsl(${hue} ${d.whole(3, 45)}%);color:#fff`,
  );
}

function cardPaint(t, d) {
  const rim = d.pick(
    "",
    `border:1px solid ${t.line}`,
    `border:1px solid ${t.tone(0.12)}`,
    "box-shadow:0 1px 4px #0004",
    "box-shadow:0 4px 20px #0003",
  );
  return `background:${t.isDark ? d.pick(t.paper, t.tone(0.06)) : d.pick(t.paper, "#fff")};padding:${d.whole(8, 28)}px;border-radius:${d.pick(0, 4, 8, 14)}px;${rim};`;
}

const groundOf = (t, d) =>
  t.isDark
    ? mix(d.between(0, 0.6), "#000", t.paper)
    : mix(d.pick(0, d.between(0.02, 0.08), d.between(0.02, 0.25)), d.pick(t.ink, t.ink, t.accent), t.paper);

Object.assign(WINDOW_PARTS, {
  sheet: (n, t, d, draw) =>
    `<div style="margin:-12px;display:flex;gap:8px">${part("screen", `flex:none;display:grid;grid-template:100%/100%;width:${n.width}px;height:${n.height}px`, draw(n.screen))}` +
    `<div style="display:flex;flex-flow:column wrap;align-items:start;align-content:start;gap:8px;height:${n.room}px">${each(n.children, draw)}</div></div>`,
  bare: (n, t, d, draw) =>
    `<div style="overflow:hidden;padding:${d.pick(8, 8, 20, 24, 40)}px;background:${d.pick(t.paper, t.paper, t.paper, groundOf(t, d))}">${part("panel", `${down(d.whole(6, 30), "start")}width:${n.width}px;${d.pick("", "", "margin:0 auto")}`, each(n.children, draw))}</div>`,
  welcome: (n, t, d, draw) =>
    `<div style="overflow:hidden;display:flex;flex-direction:column;align-items:center;gap:20px;${d.pick("justify-content:center", "padding-top:60px")};background:${d.pick(groundOf(t, d), groundOf(t, d), groundOf(t, d), t.colour(), `linear-gradient(135deg,${t.colour()},${t.colour()})`, photoOf(n, d))}">` +
    part("panel", `flex:none;width:${n.width}px;${down(14)}${cardPaint(t, d)}`, each(n.children, draw)) +
    `<span style="font-size:.85em;color:${d.pick(t.muted, t.greyed)}">${when(d.chance(0.4), n.text)}</span></div>`,
  site(n, t, d, draw) {
    const links = css => each(n.names.slice(d.whole(0, 9)), name => `<span style="${css}">${name}</span>`),
      strip = (inner, css) =>
        `<div style="flex:none;display:flex;align-items:center;gap:${d.whole(14, 40)}px;white-space:nowrap;padding:0 24px;${css};${ownPaint(t, d)}">${inner}</div>`,
      rule = side => d.pick("", `border-${side}:1px solid ${t.line}`),
      shade = d.pick("#0000", "#0006", "#000a"),
      paint = n.hasCards ? cardPaint(t, d) : "padding:8px;";
    const header = strip(
        `<b style="font-size:1.3em;${d.pick("", "flex:1")}">${n.names[0]}</b>${links("")}`,
        `height:${d.whole(36, 76)}px;${rule("bottom")}`,
      ),
      side = `<div style="flex:none;width:${n.side}px;${down(d.whole(4, 24))}padding:16px;box-sizing:border-box;${rule("right")};${ownPaint(t, d)}">${links("")}${when(d.chance(0.5), links(""))}</div>`,
      hero = `<div style="grid-column:1/-1;display:grid;place-content:center;height:${d.whole(140, 480)}px;${d.pick(ownPaint(t, d), `color:#fff;background:linear-gradient(${shade},${shade}),${photoOf(n, d)}`)}"><b style="font-size:2.6em">${n.names[1]}</b>${n.text}</div>`,
      cards = each(n.children, card => part("panel", down(10) + paint, each(card.children, draw))),
      main = `flex:1;display:grid;grid-template-columns:repeat(${n.across},${n.width}px);grid-auto-rows:max-content;gap:16px;padding:20px;justify-content:${d.pick("start", "center")};background:${n.hasCards ? groundOf(t, d) : t.paper}`;
    return `<div style="display:flex;flex-direction:column;overflow:hidden">${when(d.chance(0.8), header)}<div style="flex:1;display:flex;min-height:0;flex-direction:${d.pick("row", "row", "row-reverse")}">${when(n.side, side)}${part("panel", main, when(d.chance(0.2), hero) + cards)}</div>${when(d.chance(0.3), strip(links("font-size:.85em"), `height:${d.whole(30, 110)}px;${rule("top")}`))}</div>`;
  },
  // A program with docked panes round a document, which may be a bright page on a grey ground.
  studio(n, t, d, draw) {
    const line = d.pick(t.line, t.tone(0.1), mix(0.5, "#000", t.paper)),
      head = d.pick("", `background:${t.tone(0.1)}`, `border-bottom:1px solid ${line}`),
      pane = (node, i) =>
        part(
          "panel",
          `flex:${d.whole(1, 3)};${down(4)}padding:4px;outline:1px solid ${line};background:${d.pick(t.paper, t.paper, t.well, t.tone(0.05))}`,
          `<div style="${head}">${n.names[i]}</div>${each(node.children, draw)}`,
        ),
      dock = (panes, css) =>
        when(panes.length, `<div style="flex:none;display:flex;gap:1px;${css}">${each(panes, pane)}</div>`),
      paper = d.pick("#fff", "#fff", "#fff", "#000", t.colour(), photoOf(n, d), photoOf(n, d)),
      work = `<div style="overflow:hidden;box-sizing:border-box;width:${d.whole(30, 90)}%;height:${d.whole(40, 110)}%;padding:4%;color:#111;background:${paper};${d.pick("", "box-shadow:0 2px 8px #0008")}">${when(paper == "#fff" && d.chance(0.7), times(d.whole(1, 9), () => `<p>${n.text}. ${when(d.chance(0.5), n.text)}</p>`))}</div>`,
      middle = d.chance(0.45)
        ? `<div style="flex:1;overflow:hidden;display:flex;justify-content:center;align-items:center;background:${d.pick(`hsl(0 0% ${d.whole(10, 90)}%)`, t.tone(0.15))}">${work}</div>`
        : part("panel", `flex:1;${down(0)}background:${t.well}`, each(n.children, draw));
    return `<div style="display:flex;flex-direction:column;overflow:hidden;${when(d.chance(0.25), `color:${t.tone(0.8)}`)}">${each(n.bars, draw)}<div style="flex:1;display:flex;min-height:0">${dock(n.left, `flex-direction:column;width:${n.dock}px`)}${middle}${dock(n.right, `flex-direction:column;width:${n.dock}px`)}</div>${dock(n.bottom, `height:${d.whole(15, 35)}%`)}${when(d.chance(0.7), draw(n.foot))}</div>`;
  },
  dialog(n, t, d, draw) {
    const pad = d.whole(12, 30),
      band = side =>
        d.pick("", "", `border-${side}:1px solid ${t.line}`, `background:${t.tone(0.05)};border-${side}:1px solid ${t.tone(0.12)}`),
      paper = t.isDark ? d.pick(t.paper, t.tone(d.between(0.03, 0.15))) : d.pick(t.paper, "#fff", "#fff"),
      head = `<div style="display:flex;justify-content:space-between;padding:${pad * 0.7}px ${pad}px;font-size:${d.between(1, 1.6)}em;${d.chance(0.1) ? ownPaint(t, d) : band("bottom")}"><span style="font-weight:${d.pick(400, 600, 700)}">${n.text}</span>${d.pick("", "×")}</div>`,
      foot = () => `<div style="display:flex;justify-content:${d.pick("end", "end", "end", "start", "center")};padding:${pad * 0.7}px ${pad}px;${band("top")}">${draw(n.foot)}</div>`;
    return part(
      "dialog",
      `flex:none;max-height:${n.height}px;width:${n.width}px;background:${paper};display:flex;flex-direction:column`,
      `${when(d.chance(0.85), head)}<div style="overflow:hidden;${down(12)}padding:${d.pick(4, pad * 0.7)}px ${pad}px">${each(n.children, draw)}</div>${d.chance(0.9) ? foot() : ""}`,
    );
  },
  // As people write one by hand, and as small as a toast.
  notice: (n, t, d, draw) =>
    part(
      "dialog",
      `flex:none;${down(d.whole(10, 20), "start")}${d.pick("", `width:${n.width}px;`)}padding:${d.whole(12, 28)}px;background:${t.isDark ? d.pick(t.paper, t.tone(0.07)) : "#fff"}`,
      `<b style="font-size:${d.between(1, 1.4)}em">${n.text}</b>${each(n.children, draw)}`,
    ),
  piece: (n, t, d, draw) => part(n.part, `flex:none;background:${t.paper}`, draw(n.inner)),
  // White on black, to be used as a stencil.
  words: n => part("words", "flex:none;white-space:nowrap;background:#000;color:#fff", n.text),
});

function measure() {
  return [...document.querySelectorAll("[data-part]")].map(element => {
    const {left, top, right, bottom} = element.getBoundingClientRect(),
      clip = element.parentElement.closest("[data-part]")?.getBoundingClientRect();
    const box = [left, top, Math.min(right, clip?.right ?? right), Math.min(bottom, clip?.bottom ?? bottom)];
    return {kind: element.dataset.part, whole: true, box};
  });
}
