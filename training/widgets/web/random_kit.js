// A kit that is made up anew for each column. It stands for all the apps that draw their own widgets.

function randomTheme(d, isDark = d.chance(0.36), paper = null) {
  const hue = d.whole(0, 360),
    tint = d.pick(0, 0, d.whole(3, 25));
  const grey = light => `hsl(${hue} ${tint}% ${light}%)`;
  const level = isDark
    ? d.pick(d.between(4, 16), d.between(10, 24), d.between(20, 34))
    : d.pick(100, 100, d.between(94, 99), d.between(90, 97), d.between(76, 94));
  const t = {
    isDark,
    paper: paper ?? grey(level),
    ink: grey(isDark ? d.between(76, 100) : d.pick(0, d.between(0, 15), d.between(10, 30))),
  };
  t.tone = share => mix(share, t.ink, t.paper);
  t.colour = () =>
    `hsl(${d.pick(d.whole(195, 235), d.whole(0, 360))} ${d.whole(45, 100)}% ${d.whole(32, isDark ? 68 : 56)}%)`;
  t.accent = d.chance(0.1) ? t.ink : t.colour();
  t.onAccent = t.accent == t.ink || (isDark && d.chance(0.25)) ? t.paper : "#fff";
  t.line = t.tone(d.pick(d.between(0.1, 0.25), d.between(0.15, 0.4), d.between(0.4, 0.7)));
  t.well = isDark
    ? d.pick(t.paper, mix(d.between(0.15, 0.5), "#000", t.paper), t.tone(d.between(0.05, 0.18)))
    : d.pick("#fff", "#fff", "#fff", t.paper, t.tone(d.between(0.03, 0.08)));
  t.radius = d.pick(0, 0, 2, 3, 4, 4, 6, 6, 8, 12, 30);
  t.height = d.pick(d.between(1.4, 1.8), d.between(1.7, 2.3), d.between(2.1, 3));
  t.fade = d.between(0.3, 0.66);
  t.muted = t.tone(d.between(0.55, 0.78));
  t.greyed = t.tone(d.between(0.28, 0.5));
  t.seed = d.whole(0, 1e6);
  return t;
}

function randomKit(t) {
  const of = (n, salt) => dice(t.seed + salt + 31 * (n.style % 3));
  const box = (css, inner = "") => `<div style="box-sizing:border-box;${css}">${inner}</div>`;
  const flex = "display:flex;align-items:center;white-space:nowrap;";
  const svg = (size, inner, css = "") =>
    `<svg viewBox="0 0 16 16" style="width:${size};height:${size};flex:none;display:block;overflow:visible;${css}">${inner}</svg>`;
  const stroke = (path, colour, width, cap = "round") =>
    `<path d="${path}" style="fill:none;stroke:${colour};stroke-width:${width};stroke-linecap:${cap};stroke-linejoin:${cap == "round" ? cap : "miter"}"/>`;
  const solid = (path, colour = "currentColor") => `<path d="${path}" style="fill:${colour}"/>`;
  const bevel = (first, second) =>
    `border:${(t.seed % 2) + 1}px solid;border-color:${first} ${second} ${second} ${first};border-radius:0;`;
  const [lit, shaded] = [mix(t.isDark ? 0.25 : 0.9, "#fff", t.paper), mix(0.5, "#000", t.paper)];
  const ring = d =>
    d.pick(
      `box-shadow:0 0 0 ${d.whole(2, 4)}px ${mix(0.3, t.accent, "transparent")};`,
      `outline:2px solid ${t.accent};outline-offset:${d.whole(-1, 2)}px;`,
      `outline:1px dotted ${t.ink};outline-offset:1px;`,
    );
  const faded = `opacity:${t.fade};`;
  const arrow = d =>
    svg(
      `${d.between(0.7, 1.15)}em`,
      d.pick(
        stroke("M3 6l5 5 5-5", "currentColor", d.between(1.2, 2.6)),
        stroke("M2 5l6 6 6-6", "currentColor", d.between(1, 2), "butt"),
        solid("M3 6h10l-5 5z"),
        solid("M3 5h10l-5 7z"),
        d.pick(solid("M4 7h8l-4-5zM4 9h8l-4 5z"), stroke("M4 6l4-4 4 4M4 10l4 4 4-4", "currentColor", 1.7)),
      ),
    );

  function button(n) {
    const d = dice(t.seed + (n.style % 7)),
      colour = d.chance(0.65) ? t.accent : t.colour(),
      face = t.tone(d.between(0.04, t.isDark ? 0.3 : 0.16));
    const filled = `background:${colour};color:${colour == t.accent ? t.onAccent : "#fff"};`;
    let look = d.pick(
      filled,
      filled,
      filled + `background-image:linear-gradient(#fff3,#0002);border:1px solid #0004;`,
      `background:${face};`,
      `background:${face};border:1px solid ${t.line};`,
      `background:${t.isDark ? face : "#fff"};border:1px solid ${t.line};box-shadow:0 1px ${d.whole(0, 2)}px #0002;`,
      `background:linear-gradient(${lit},${face});border:1px solid ${t.line};`,
      `border:${d.pick(1, 1, 2)}px solid ${colour};color:${colour};`,
      `border:1px solid ${t.line};`,
      `background:${mix(0.16, colour, t.paper)};color:${colour};`,
      d.pick(
        `background:${face};${bevel(lit, shaded)}`,
        `color:${colour};font-weight:600;`,
        `background:${t.isDark ? face : "#fff"};box-shadow:0 1px 3px #0006;`,
        `background:hsl(${d.whole(35, 170)} 85% 65%);color:#111;`,
      ),
    );
    if (n.disabled)
      look += d.pick(
        faded,
        faded,
        `background:${t.tone(d.between(0.03, 0.14))};color:${t.greyed};border-color:${t.tone(0.14)};box-shadow:none;`,
        look.startsWith(filled)
          ? `background:${t.tone(d.between(0.2, 0.32))};color:${t.isDark ? t.tone(0.55) : "#fff"};border-color:transparent;`
          : `color:${t.greyed};border-color:${t.tone(0.2)};`,
      );
    else if (dice(n.style + n.text.length).chance(0.05)) look += ring(d);
    const type = d.pick(
      "",
      "",
      "font-weight:600;",
      "font-weight:500;text-transform:uppercase;font-size:.9em;",
    );
    const own = dice(n.style + 1),
      wraps = !n.width && !n.icon && n.text.includes(" ") && own.chance(0.12);
    const size = `min-height:${n.height ? n.height + "px" : t.height + "em"};${n.width ? `width:${n.width}px;` : `padding:${wraps ? 0.3 : 0}em ${n.text ? d.between(0.45, 1.6) : t.height / 2 - 0.55}em;min-width:${n.text ? d.pick(0, 0, 5.5) : 0}em;`}`;
    // With a plain outline, one whose label is at the left could not be told from a field.
    const isLeft = n.width > 120 && !look.includes(`solid ${t.line}`) && own.chance(0.35);
    return box(
      `${flex}${isLeft ? "padding-left:.9em" : "justify-content:center"};text-align:center;line-height:1.2;border-radius:${t.radius}px;${size}${type}${look}`,
      wraps ? n.text.replace(" ", "<br>") : caption(n),
    );
  }

  function field(n) {
    const d = of(n, 1),
      own = dice(n.style + n.width + n.text.length),
      isArea = n.form == "area",
      isSelect = n.kind == "select";
    const outlined = `background:${t.well};border:${d.pick(1, 1, 1, 1, 2)}px solid ${t.line};`;
    const underlined = `border-bottom:${d.pick(1, 1, 2)}px solid ${t.tone(d.between(0.3, 0.8))};border-radius:0;`;
    const plain = `background:${t.isDark ? d.pick(t.tone(d.between(0.07, 0.2)), mix(0.4, "#000", t.paper)) : t.tone(d.between(0.04, 0.1))};`;
    let look = d.pick(
      outlined,
      outlined,
      outlined,
      outlined,
      outlined + "box-shadow:inset 0 1px 2px #0002;",
      underlined,
      plain,
      plain + underlined,
      d.pick(
        outlined + `border-bottom-color:${t.tone(0.6)};`,
        `background:${t.well};${bevel(shaded, lit)}`,
        `background:${t.isDark ? t.tone(0.12) : "#fff"};box-shadow:0 1px 3px #0005;`,
      ),
    );
    const isLine = look == underlined,
      hasFocus = n.focused && !n.disabled,
      canFloat = n.label && n.width > 110 && !isArea;
    if (isSelect && !isLine && d.chance(0.35))
      look = `background:linear-gradient(${d.pick(lit, t.tone(0.1))},${t.tone(0.1)});border:1px solid ${t.line};`;
    if (n.disabled)
      look += d.pick(
        faded,
        `color:${t.greyed};border-color:${t.tone(0.17)};` +
          when(!isLine, `background:${t.tone(d.between(0, 0.09))};`),
        `color:${t.tone(d.between(0.5, 0.8))};` + (isLine ? "border-bottom-style:dotted;" : `background:${t.tone(0.09)};`),
      );
    else if (hasFocus) look += `border-color:${t.accent};` + when(!isLine && d.chance(0.6), ring(d));
    else if (own.chance(0.05)) look += "border-color:#d33;";
    let text = n.form == "password" && !n.placeholder ? d.pick("•", "●", "*").repeat(n.text.length) : n.text;
    if (n.placeholder) text = `<span style="color:${t.tone(d.between(0.24, 0.62))}">${text}</span>`;
    else if (hasFocus)
      text = own.chance(0.5)
        ? `<span style="${d.pick(`background:${t.accent};color:${t.onAccent}`, `background:${mix(0.3, t.accent, t.paper)}`)}">${text}</span>`
        : `${text}<span style="border-left:1px solid">&#8203;</span>`;
    let end = "",
      start = "";
    const panel =
      `align-self:stretch;display:flex;flex-direction:column;justify-content:center;padding:0 .3em;margin-right:-.4em;` +
      d.pick("", "", `border-left:1px solid ${t.line};background:${t.tone(0.08)};`);
    if (isSelect) end = box(panel, arrow(d));
    else if (n.form == "spin")
      end = box(panel, svg(".65em", solid("M2 12h12l-6-8z")) + svg(".65em", solid("M2 4h12l-6 8z")));
    else if (isArea)
      end = when(
        d.chance(0.6),
        svg(".7em", stroke("M14 4L4 14M14 10l-4 4", t.muted, 1.4), "position:absolute;right:1px;bottom:1px"),
      );
    else if (n.width > 110 && own.chance(0.2))
      end = icon(["bi", own.pick("\uf52a", "\uf341", "\uf1e8", "\uf623", "\uf62a")], 14);
    else if (n.width > 110 && own.chance(0.15))
      start = icon(["bi", own.pick("\uf52a", "\uf52a", "\uf4e1", "\uf32f")], 14) + "&nbsp;&nbsp;";
    const align =
      n.form == "code"
        ? "center"
        : n.width < 120 && !isSelect
          ? d.pick("left", "left", "left", "right")
          : "left";
    const floats = canFloat && !isLine && d.chance(0.5),
      inside = canFloat && !floats;
    const label = when(
      canFloat,
      `<span style="position:absolute;left:${isLine ? 0 : 0.6}em;font-size:.8em;line-height:1;color:${hasFocus ? t.accent : t.muted};${floats ? `top:-.55em;padding:0 3px;background:${t.paper}` : "top:.45em"}">${n.label}</span>`,
    );
    const height = isArea
      ? own.between(3.5, 8)
      : n.form == "code"
        ? d.between(2.3, 3.2)
        : inside
          ? 3.3
          : floats
            ? Math.max(t.height, 2.5)
            : t.height;
    const side =
      n.form == "code" ? 0 : isLine ? d.pick(0, 0.15) : d.between(0.2, 0.9) + (t.radius > 20) * 0.4;
    return box(
      `${flex}position:relative;width:${n.width}px;height:${height}em;border-radius:${isArea || n.form == "code" ? Math.min(t.radius, 8) : t.radius}px;padding:${inside ? 1 : isArea ? 0.3 : 0}em ${n.form == "code" ? 0 : 0.5}em 0 ${side}em;${when(floats, "margin-top:.5em;")}${when(isArea, "align-items:start;white-space:normal;")}${look}`,
      label +
        start +
        box(
          `flex:1;overflow:hidden;line-height:1.3;text-align:${align}`,
          isArea && !n.placeholder ? `${text} `.repeat(own.whole(1, 3)) : text,
        ) +
        end,
    );
  }

  function toggle(n, d, drawing) {
    const greying = d.pick("fade", "fade", "grey"),
      label = when(
        n.text,
        `<span style="${when(n.disabled && d.chance(0.8), `color:${t.greyed}`)}">${n.text}</span>`,
      );
    const gap = d.between(0.25, 0.9),
      isGrey = n.disabled && greying == "grey";
    const colours = isGrey
      ? {
          accent: t.tone(d.between(0.22, 0.36)),
          ink: t.greyed,
          line: t.tone(0.2),
          well: t.tone(0.05),
          on: t.tone(0.04),
        }
      : {
          accent: t.accent,
          ink: t.ink,
          line: t.tone(dice(t.seed).between(0.24, 0.9)),
          well: t.well,
          on: t.onAccent,
        };
    const shape = drawing(colours, dice(t.seed + 5 * (n.style % 3) + n.kind.length));
    const focus = when(!n.disabled && dice(n.style + n.text.length + n.checked).chance(0.04), ring(d));
    return box(
      `${flex}gap:${gap}em;min-height:1.3em`,
      box(
        `flex:none;line-height:0;border-radius:${n.kind == "checkbox" ? 3 : 99}px;${focus}${when(n.disabled && !isGrey, faded)}`,
        shape,
      ).replace("<div", "<div data-box") + label,
    );
  }

  const checkbox = n =>
    toggle(n, of(n, 2), (c, d) => {
      const size = `round(${d.between(0.85, 1.45)}em,1px)`,
        isFilled = d.chance(0.55),
        isSet = n.checked || n.mixed,
        weight = d.between(1.3, 2.9),
        cap = d.pick("round", "butt");
      const colour = isFilled ? c.on : d.pick(c.ink, c.ink, c.accent);
      const tick = stroke(
        d.pick(
          "M3.5 8.5l3 3 6-7",
          "M3 8l3.5 3.5L13 4.5",
          "M4.5 8l2.5 2.5 4.5-5",
          "M4 8l3 4 5-9",
          "M2.5 8.5l3.5 3.5 7.5-8",
          isFilled
            ? "M4 8.5l2.5 2.5L12 5.5"
            : d.pick("M4 7l4 4.5L17 0", "M4 4l8 8M12 4l-8 8", "M3 3l10 10M13 3L3 13"),
        ),
        colour,
        weight,
        cap,
      );
      const dash = d.chance(0.7)
        ? stroke(d.pick("M4 8h8", "M3 8h10", "M5 8h6"), colour, weight, cap)
        : solid(d.pick("M4 4h8v8H4z", "M3 3h10v10H3z", "M5 5h6v6H5z"), colour);
      const line = `border:${d.pick(1, 1, 1, 2)}px solid ${c.line};`;
      const rest = d.pick(
        line + `background:${c.well};`,
        line + `background:${c.well};`,
        line,
        line + `background:linear-gradient(${c.well},${t.tone(0.12)});`,
        d.pick(
          `background:${t.tone(t.isDark ? 0.25 : 0.14)};`,
          `background:${c.well};${bevel(shaded, t.tone(0.15))}`,
          line + "box-shadow:inset 0 1px 2px #0003;",
        ),
      );
      const set = isFilled
        ? `background:${c.accent};`
        : rest + when(d.chance(0.4), `border-color:${colour};`);
      return box(
        `width:${size};height:${size};border-radius:${d.pick(0, 0, 2, 2, 3, 4, 5)}px;${isSet ? set : rest}`,
        when(isSet, svg("100%", n.mixed ? dash : tick)),
      );
    });

  const radio = n =>
    toggle(n, of(n, 2), (c, d) => {
      const size = `round(${d.between(0.85, 1.5)}em,1px)`,
        isFilled = d.chance(0.4),
        colour = isFilled ? c.on : d.pick(c.ink, c.accent, c.accent);
      const line = `border:${d.pick(1, 1, 2)}px solid ${c.line};`,
        dot = `<circle cx=8 cy=8 r=${isFilled ? d.between(2.2, 4.5) : d.between(3.3, 6)} style="fill:${colour}"/>`;
      const rest = d.pick(
        line + `background:${c.well};`,
        line + `background:${c.well};`,
        line,
        d.pick(line + "box-shadow:inset 0 1px 2px #0003;", `background:${t.tone(t.isDark ? 0.25 : 0.14)};`),
      );
      const set = isFilled
        ? `background:${c.accent};`
        : rest + when(d.chance(0.7), `border-color:${colour};`);
      return box(
        `width:${size};height:${size};border-radius:50%;${n.checked ? set : rest}`,
        when(n.checked, svg("100%", dot)),
      );
    });

  const switchOf = n =>
    toggle(n, of(n, 3), (c, d) => {
      const height = d.whole(14, 30),
        width = Math.round(height * d.between(1.6, 2.3)),
        form = d.pick("inset", "inset", "inset", "outline", "thin"),
        radius = d.pick(99, 99, 99, 99, 3);
      const off = n.disabled ? t.tone(0.16) : t.tone(d.between(0.14, 0.5)),
        own = dice(t.seed + (n.style % 3));
      const inset = form == "thin" ? 0 : own.whole(1, 3) + 2 * (form == "outline"),
        knob = height - 2 * inset,
        rail = form == "thin" ? Math.round(height * own.between(0.12, 0.3)) : 0;
      const track = n.checked
        ? `background:${form == "thin" ? mix(0.5, c.accent, t.paper) : c.accent}`
        : form == "outline"
          ? `border:${own.whole(1, 2)}px solid ${c.line}`
          : `background:${off}`;
      const face =
        form == "thin" && n.checked
          ? c.accent
          : n.checked
            ? c.on
            : form == "outline"
              ? c.line
              : t.isDark
                ? t.tone(0.85)
                : "#fff";
      const word = when(
        form == "inset" && height > 19 && own.chance(0.2),
        `<span data-glyph style="position:absolute;${n.checked ? "left" : "right"}:4px;font:bold 8px/${height}px sans-serif;color:${n.checked ? c.on : t.ink}">${own.pick(["OFF", "ON"], ["O", "I"], ["✕", "✓"])[+n.checked]}</span>`,
      );
      return box(
        `position:relative;width:${width}px;height:${height}px`,
        box(`position:absolute;inset:${rail}px ${rail / 2}px;border-radius:${radius}px;${track}`) +
          word +
          box(
            `position:absolute;top:${inset}px;${n.checked ? "right" : "left"}:${inset}px;width:${knob}px;height:${knob}px;border-radius:${radius}px;background:${face};${when(form == "thin" || own.chance(0.4), "box-shadow:0 1px 2px #0007")}`,
          ),
      );
    });

  function slider(n) {
    const d = of(n, 4),
      size = d.whole(10, 22),
      rail = d.whole(2, 6),
      wide = d.pick(size, size, size, size / 2),
      done = d.pick(t.accent, t.accent, t.tone(0.25));
    const knob = d.pick(
      `background:${t.accent}`,
      `background:${t.isDark ? t.tone(0.8) : "#fff"};border:1px solid ${t.tone(0.4)}`,
      `background:${t.paper};border:2px solid ${t.accent}`,
    );
    return box(
      `position:relative;width:${n.width}px;height:${size}px;${when(n.disabled, faded + "filter:grayscale(1)")}`,
      box(
        `position:absolute;inset:${(size - rail) / 2}px 0;border-radius:3px;background:linear-gradient(90deg,${done} ${n.value}%,${t.tone(0.25)} 0)`,
      ) +
        box(
          `position:absolute;left:${(n.value / 100) * (n.width - wide)}px;width:${wide}px;height:${size}px;border-radius:${wide < size ? 2 : 99}px;${knob}`,
        ),
    );
  }

  function tabs(n) {
    const d = dice(n.style),
      colour = d.pick(t.accent, t.accent, t.ink),
      bar = d.whole(2, 4),
      radius = Math.min(t.radius, 8),
      raised = t.isDark ? t.tone(0.18) : "#fff";
    const folder = `border:1px solid ${t.line};border-radius:${radius}px ${radius}px 0 0;margin-bottom:-1px;`,
      rule = `border-bottom:1px solid ${t.line};`;
    const barred = [
      d.pick(rule, rule, ""),
      "",
      `box-shadow:inset 0 -${bar}px ${colour};color:${d.pick(colour, t.ink)};`,
    ];
    const [strip, rest, chosen] = d.pick(
      barred,
      barred,
      barred,
      [rule, "", folder + `border-bottom-color:${t.paper};background:${t.paper};`],
      [
        rule,
        folder + `background:${t.tone(0.1)};margin-right:${d.whole(-1, 3)}px;`,
        `background:${d.pick(t.paper, raised)};border-bottom-color:transparent;`,
      ],
      [
        `background:${t.isDark ? mix(0.35, "#000", t.paper) : t.tone(0.11)};`,
        d.pick("", `border-right:1px solid ${t.line};`),
        `background:${d.pick(t.paper, raised)};` +
          d.pick("", `box-shadow:inset 0 2px ${colour};`, `border-radius:7px 7px 0 0;`),
      ],
      [
        "",
        `border-radius:${t.radius}px;`,
        d.pick(
          `background:${t.accent};color:${t.onAccent};`,
          `background:${mix(0.16, t.accent, t.paper)};color:${t.accent};`,
        ),
      ],
      [
        `background:${t.tone(0.09)};padding:3px;width:fit-content;border-radius:${radius + 2}px;`,
        `border-radius:${radius}px;`,
        `background:${t.isDark ? t.tone(0.28) : "#fff"};box-shadow:0 1px 2px #0003;`,
      ],
    );
    const usual = d.pick(t.ink, t.ink, t.muted, strip == rule ? t.accent : t.muted),
      padding = `padding:${d.between(0.25, 0.75)}em ${d.between(0.5, 1.3)}em;`,
      bold = d.pick("", "", "font-weight:600;"),
      cross = when(d.chance(0.15), "&ensp;" + icon(["bi", "\uf62a"], 14));
    return box(
      `${flex}width:${n.width}px;${d.pick("", "", "", "text-transform:uppercase;font-size:.9em;")}${strip}`,
      each(n.children, tab =>
        box(
          `${padding}color:${tab.disabled ? t.greyed : tab.selected ? t.ink : usual};${rest}${when(tab.selected, bold + chosen)}`,
          tab.text + cross,
        ),
      ),
    );
  }

  function list(n) {
    const d = dice(n.style),
      hasIcons = d.chance(0.4),
      hasKeys = n.is_menu && d.chance(0.6),
      pad = d.between(0.08, 0.6),
      indent = hasIcons ? 0.5 : d.between(0.3, 2);
    const frame = d.pick(
      "",
      `border:1px solid ${t.line};background:${t.well};`,
      `border:1px solid ${t.line};background:${t.well};box-shadow:0 2px 8px #0004;`,
      `background:${t.tone(0.05)};`,
    );
    const chosen = d.pick(
      `background:${t.accent};color:${t.onAccent};`,
      `background:${t.accent};color:${t.onAccent};`,
      `background:${mix(d.between(0.08, 0.35), t.accent, t.paper)};`,
      `background:${t.tone(d.between(0.05, 0.22))};`,
      `background:${mix(0.14, t.accent, t.paper)};color:${t.accent};box-shadow:inset 3px 0 ${t.accent};`,
      `background:${mix(0.2, t.accent, t.paper)};outline:1px solid ${t.accent};outline-offset:-1px;`,
    );
    const divided = !n.is_menu && d.chance(0.3),
      radius = d.pick(0, 0, Math.min(t.radius, 8)),
      rule = `border-top:1px solid ${t.tone(d.between(0.12, 0.3))};`;
    return box(
      `width:${n.width}px;overflow:hidden;padding:${d.pick(0, 2, 4)}px;border-radius:${radius}px;${frame}`,
      each(
        n.children,
        (item, index) =>
          when(index && n.is_menu && d.chance(0.25), box(`margin:3px 0;${rule}`)) +
          box(
            `${flex}gap:.5em;line-height:1.3;padding:${pad}em .6em ${pad}em ${indent}em;border-radius:${radius}px;${when(divided && index, rule)}${when(item.selected, chosen)}${when(item.disabled, `color:${t.greyed}`)}`,
            when(
              hasIcons,
              `<span style="${when(item.disabled, "filter:grayscale(1);opacity:.6")}">${icon(item.icon)}</span>`,
            ) +
              `<span style="flex:1">${item.text}</span>` +
              when(
                hasKeys,
                `<span data-glyph style="opacity:.75">${item.shortcut || d.pick("", "", "▸")}</span>`,
              ),
          ),
      ),
    );
  }

  return {button, field, select: field, checkbox, radio, switch: switchOf, slider, tabs, list, floats: true};
}
