// Seeded chance, and small things that every kit needs.

function dice(seed) {
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  return {
    between: (low, high) => low + next() * (high - low),
    whole: (low, high) => low + Math.floor(next() * (high - low + 1)),
    pick: (...choices) => choices[Math.floor(next() * choices.length)],
    chance: share => next() < share,
  };
}

const KITS = {};
// The variant that a node asks for. Nodes of one style get the same.
const variant = (n, ...choices) => dice(n.style + 7919 * choices.length).pick(...choices);
const when = (condition, text) => (condition ? text : "");
const each = (things, draw) => things.map(draw).join("");
const times = (count, draw) => each([...Array(count).keys()], draw);
const mix = (share, colour, base) => `color-mix(in srgb,${colour} ${Math.round(100 * share)}%,${base})`;

function icon(source, size = 16, facts = {}) {
  if (!source) return "";
  const label = `data-label='${JSON.stringify({kind: "icon", ...facts})}'`;
  if (typeof source == "string")
    return `<img ${label} src="file://${source}" style="width:${size}px;height:${size}px;vertical-align:middle;flex:none">`;
  return `<span ${label} data-glyph style="display:inline-block;font:${size}px/1 ${source[0]}!important;vertical-align:middle">${source[1]}</span>`;
}

const IN_USE = {disabled: false};
const caption = n => icon(n.icon) + when(n.icon && n.text, "&nbsp;") + n.text;
