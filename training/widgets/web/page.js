// Lays a plan out with a kit, and measures where everything came to lie.

const TOGGLES = ["checkbox", "radio", "switch"];
const FACTS = ["kind", "name", "checked", "mixed", "selected", "disabled", "placeholder"];
const factsOf = n => Object.fromEntries(FACTS.map(key => [key, n[key]]));

function drawer(kit, t, gap, nodes) {
  const own = randomKit(t);

  function control(n, make) {
    if (!make) return "";
    for (const part of [n, ...(n.children ?? [])])
      for (const state of ["mixed", "disabled"])
        if (make != own.list && kit.lacks?.includes(`${state} ${part.kind}`)) part[state] = false;
    if (n.label && (kit.floats ? n.width <= 110 || n.form == "area" : true)) {
      const {label, ...bare} = n;
      return `<div>${label}</div>${control(bare, make)}`;
    }
    const padding = TOGGLES.includes(n.kind) ? "padding:1px 2px;white-space:nowrap" : "";
    return `<div data-node=${nodes.push(n) - 1} style="flex:none;width:fit-content;display:flex;${padding}">${make(n)}</div>`;
  }

  function draw(n) {
    const d = dice(n.style),
      inner = () => each(n.children, draw),
      column = space => `display:flex;flex-direction:column;gap:${space}px;`;
    if (n.kind in WINDOW_PARTS) return WINDOW_PARTS[n.kind](n, t, d, draw);
    switch (n.kind) {
      case "side_tabs":
        return control(n, n => sideTabs(n, t));
      case "column":
        return inner();
      case "group":
        return `<div style="${column(gap * 0.7)}margin:${n.margin ?? 0}px 0">${inner()}</div>`;
      case "stack":
        return `<div style="${column(d.whole(1, 5))}">${inner()}</div>`;
      case "row":
        return `<div style="display:flex;align-items:center;gap:${n.joined ? 0 : (n.gap ?? gap + 3)}px;${when(n.spread, `justify-content:space-between;width:${n.width}px`)}">${inner()}</div>`;
      case "toolbar":
        return toolbar(n, t, d, draw);
      case "icon":
        return `<span style="display:flex;${when(n.disabled, "opacity:.35;filter:grayscale(1)")}">${icon(n.icon, n.size, {disabled: !!n.disabled})}</span>`;
      case "card":
        return `<div style="${column(gap)}padding:${d.whole(8, 16)}px;border-radius:${Math.min(t.radius, 12)}px;background:${t.paper};${d.pick(`border:1px solid ${t.line}`, "box-shadow:0 1px 6px #0005", `border:1px solid ${t.tone(0.12)}`)}"><b>${n.text}</b>${inner()}</div>`;
      case "text":
        return `<div ${when(n.disabled === null, "data-unsure")} style="flex:none;white-space:nowrap;overflow:hidden;font-size:${n.size ?? 1}em;${when(n.width, `min-width:${n.width}px;`)}${when(n.bold, "font-weight:700;")}${when(n.muted, `color:${n.disabled === null ? t.greyed : t.muted}`)}">${n.text}</div>`;
      case "link":
        return `<div>${link(n.text, t, d)}</div>`;
      case "rule":
        return `<div style="border-top:1px solid ${t.line}"></div>`;
      case "progress":
        return graphic(
          `width:${n.width}px;height:${d.whole(4, 18)}px;border-radius:${t.radius}px;background:linear-gradient(90deg,${t.accent} ${n.value}%,${t.tone(0.15)} 0)`,
        );
      case "scrollbar":
        return `<div style="width:${n.width}px;height:50px;overflow:scroll;color-scheme:${t.isDark ? "dark" : "light"}"><div style="width:${200 + n.value * 5}%;height:300px"></div></div>`;
      case "table":
        return table(n, t, d, draw);
      case "clutter":
        return `<div>${CLUTTER[d.pick(...Object.keys(CLUTTER), ...COMMON_CLUTTER)](n, t, d)}</div>`;
      case "menu":
        return control(n, own.list);
      default:
        return control(n, (kit.isRandom ? own : kit)[n.kind] ?? (kit.borrows && own[n.kind]));
    }
  }

  if (kit.isRandom) kit = {...kit, floats: true};
  return draw;
}

KITS.random = KITS.desktop = {isRandom: true};
KITS["desktop-chromium"] = KITS.chromium;

function paperOf() {
  const colours = [document.body, document.documentElement].map(
    element => getComputedStyle(element).backgroundColor,
  );
  return colours.find(colour => colour != "rgba(0, 0, 0, 0)") ?? "Canvas";
}

function isDarkColour(colour) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  return pen.getImageData(0, 0, 1, 1).data[1] < 128;
}

async function draw(name, theme, plan) {
  const kit = KITS[name],
    d = dice(plan.seed),
    nodes = [],
    isDark = theme == "dark";
  unmount();
  [slots, unmount] = [[], () => {}];
  document.body.innerHTML = `<style>*,::before,::after{transition:none!important;animation:none!important} html{overflow:hidden!important} ${kit.css ?? ""}</style>`;
  kit.setUp?.(isDark, theme);
  document.body.style = `margin:0;padding:0;max-width:none;background-image:none;${when(kit.paper, `background:${kit.paper?.(theme)}`)}`;

  function panel(node, css) {
    const paper = paperOf(),
      t = kit.isRandom
        ? randomTheme(d)
        : randomTheme(d, paper == "Canvas" ? isDark : isDarkColour(paper), paper);
    if (!kit.isRandom) t.ink = getComputedStyle(document.body).color;
    if (!kit.isRandom && d.chance(0.25)) t.paper = mix(d.between(0.02, 0.05), t.ink, paper);
    Object.assign(t, {
      size: plan.size,
      link: d.chance(0.6) ? (t.isDark ? "#6ab0ff" : d.pick("#00e", "#0a66c2", "#1a73e8")) : t.colour(),
    });
    const html = drawer(kit, t, plan.gap, nodes)(node);
    return `<div style="box-sizing:border-box;background:${t.paper};color:${t.ink};${css}">${html}</div>`;
  }

  const columns = each(plan.columns, column =>
    panel(
      column,
      `width:${column.width}px;flex:none;overflow:hidden;padding:12px;display:grid;grid-template-columns:100%;align-content:start;grid-auto-rows:max-content;gap:${plan.gap + 5}px`,
    ),
  );
  const popups = each(plan.popups, (popup, index) =>
    panel(
      popup,
      `position:absolute;z-index:9999;left:${popup.place?.[0] ?? index * 600 + d.whole(0, 240)}px;top:${popup.place?.[1] ?? d.whole(0, 600)}px;box-shadow:0 3px 12px #0006`,
    ).replace("<div", "<div data-popup"),
  );
  document.body.insertAdjacentHTML(
    "beforeend",
    `<div style="display:flex;width:${plan.width}px;height:${plan.height}px;overflow:hidden;position:relative;font:${plan.size}px/1.35 '${plan.font}'">${columns}${popups}</div>`,
  );
  kit.mount?.(isDark);
  for (const box of document.querySelectorAll("[data-mixed]")) box.indeterminate = true;
  const focused = document.querySelector(
    `[data-node="${nodes.findIndex(n => n.focused && !n.disabled)}"] input`,
  );
  focused?.focus({preventScroll: true});
  if (d.chance(0.5)) focused?.select();
  await Promise.all([
    document.fonts.load("9px bi", "\uf52a"),
    document.fonts.load("9px lucide", "\ue100"),
    document.fonts.load("9px mdi", "\u{f0001}"),
    ...[...document.images].map(image => image.decode().catch(() => {})),
  ]);
  await document.fonts.ready;
  await new Promise(done => setTimeout(done, kit.mount ? 250 : 0));
  await new Promise(requestAnimationFrame);
  return JSON.stringify(measure(kit, nodes, plan));
}

function textsIn(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT),
    texts = [];
  while (walker.nextNode()) {
    const text = walker.currentNode,
      range = new Range();
    range.selectNodeContents(text);
    if (/[^\s\u200b]/.test(text.data) && !text.parentElement.closest("[data-glyph],style"))
      for (const rect of range.getClientRects())
        if (rect.width > 1) texts.push({text: text.data.trim(), rect, parent: text.parentElement});
  }
  return texts;
}

function measure(kit, nodes, plan) {
  const labels = [],
    popups = [...document.querySelectorAll("[data-popup]")].map(popup => [
      popup,
      popup.getBoundingClientRect(),
    ]);

  function add(facts, {left, top, right, bottom}, element) {
    const over = popups
        .slice(1 + popups.findIndex(([popup]) => popup.contains(element)))
        .map(([, rect]) => rect),
      panel = clipOf(element);
    if (
      top >= panel.bottom ||
      left >= panel.right ||
      over.some(p => p.left <= left && p.right >= right && p.top <= top && p.bottom >= bottom)
    )
      return;
    const isCut =
      right > panel.right + 1 ||
      bottom > panel.bottom + 1 ||
      over.some(p => p.left < right && p.right > left && p.top < bottom && p.bottom > top);
    if (isCut && ["text", "cell", "graphic", "link"].includes(facts.kind)) return;
    labels.push({
      ...(isCut ? {kind: "ignore"} : facts),
      box: [left, top, Math.min(right, panel.right), Math.min(bottom, panel.bottom)].map(
        side => side * plan.scale,
      ),
    });
  }

  for (const holder of document.querySelectorAll("[data-node]")) {
    const n = nodes[holder.dataset.node],
      texts = textsIn(holder);
    const outline = holder.querySelector(`[data-box],${kit.boxes ?? "[data-box]"}`);
    if (n.children) {
      for (const child of n.children) {
        const option = [...holder.querySelectorAll("option")].find(option => option.text == child.text);
        const rect = option?.getBoundingClientRect() ?? texts.find(({text}) => text == child.text)?.rect;
        if (rect) add(factsOf(child), rect, holder);
      }
    } else if (TOGGLES.includes(n.kind)) {
      const label = texts.find(({text}) => text == n.text),
        rect = (outline ?? holder).getBoundingClientRect(),
        margin = outline ? 1 : 0;
      const right = Math.min(rect.right + margin, label ? label.rect.left - 1 : Infinity);
      add(
        factsOf(n),
        {left: rect.left - margin, top: rect.top - margin, right, bottom: rect.bottom + margin},
        holder,
      );
      if (label) add({kind: "text", disabled: n.disabled ? null : false}, label.rect, holder);
    } else {
      const first = holder.firstElementChild,
        element =
          outline ??
          (n.kind == "slider" ? holder : first.id.startsWith("slot") ? first.firstElementChild : first);
      if (element) add(factsOf(n), element.getBoundingClientRect(), holder);
    }
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    const facts = JSON.parse(element.dataset.label);
    for (const rect of element.getClientRects()) add(facts, rect, element);
  }
  for (const {rect, parent} of textsIn(document.body))
    if (
      !parent.closest("[data-node],[data-label]:not([data-holds-text])") &&
      parent.closest("body > div > div")
    )
      add(
        {
          kind: parent.closest("td,th,[data-cells]") ? "cell" : "text",
          ...(parent.closest("[data-unsure]") ? {} : {disabled: false, selected: false}),
        },
        rect,
        parent,
      );
  return labels;
}

// How far to the right and down an element shows.
function clipOf(element) {
  const clip = {right: Infinity, bottom: Infinity};
  for (let parent = element.parentElement; parent != document.body; parent = parent.parentElement)
    if (parent.style.overflow == "hidden") {
      const {right, bottom} = parent.getBoundingClientRect();
      Object.assign(clip, {right: Math.min(clip.right, right), bottom: Math.min(clip.bottom, bottom)});
    }
  return clip;
}
