const PAGE = 100;
const $ = (selector) => document.querySelector(selector);
const cases = JSON.parse($("#case-data").textContent);
const pictures = document.querySelectorAll('script[type="text/uri-list"]');
const badges = [...$("#badges").content.children];
// Models disagree with each other; one alone, with its own answers without the tree.
const rivals = badges.filter((badge) => !badge.classList.contains("hollow")).length;
const scored = (item) => item.replies.slice(0, rivals > 1 ? rivals : undefined).filter((reply) => reply.score !== null);
// Two misses are in different places if they are further apart than this share of the screen's diagonal.
const APART = 0.02;
const plain = (reply) => (reply.raw ?? "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
function differ(item, one, other) {
  if (one.score !== other.score) return true;
  if (one.score === 1) return false;
  const [here, there] = [one.points?.[0], other.points?.[0]];
  if (!here || !there) return ["click", "absent"].includes(item.category) ? !here !== !there : plain(one) !== plain(other);
  return Math.hypot(here[0] - there[0], here[1] - there[1]) > APART * Math.hypot(...(item.size ?? [1000, 0]));
}
const FILTERS = {
  all: () => true,
  disagreements: (item) => scored(item).some((reply, _, replies) => replies.some((other) => differ(item, reply, other))),
  wrong: (item) => item.replies.some((reply) => reply.score !== null && reply.score < 1),
  unscored: (item) => item.replies.some((reply) => reply.score === null),
};
let matching = [], shown = 0;

// Text is only ever appended as text, so nothing in a reply can become markup.
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Each model's pin leans its own way, so that two on one spot can both be seen.
function pin([x, y], place, scale, [width, height], labelled) {
  const tone = badges[place].classList[1], angle = Math.PI * (1.25 + place * Math.min(0.5, 2 / badges.length));
  const inward = (offset, at, side) => (at + offset * scale * 1.5 < 0 || at + offset * scale * 1.5 > side ? -offset : offset);
  const dx = inward(26 * Math.cos(angle), x, width), dy = inward(26 * Math.sin(angle), y, height);
  const label = labelled ? [svg("line", { x2: dx, y2: dy }), svg("circle", { cx: dx, cy: dy, r: 10 }),
    svg("text", { x: dx, y: dy + 4 }, badges[place].textContent)] : [];
  return svg("g", { class: `pin ${tone}`, transform: `translate(${x} ${y}) scale(${scale})` }, ...label, svg("circle", { r: 3 }));
}

function drawing(item, zoomed) {
  const [width, height] = item.size, scale = zoomed ? width / 1100 : Math.max(width / 450, height / 320);
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `The screen of ${item.id}` },
    svg("rect", { class: "frame", width, height }),
    item.picture !== null && svg("image", { href: pictures[item.picture].textContent, width, height, preserveAspectRatio: "none" }),
    ...item.targets.map((points) => svg("polygon", { class: "target", points: points.join(" ") })),
    ...item.replies.flatMap((reply, place) => [
      ...(reply.boxes ?? []).map(([x, y, right, bottom]) =>
        svg("rect", { class: `outline ${badges[place].classList[1]}`, x, y, width: right - x, height: bottom - y })),
      ...(reply.points ?? []).map((point, index) => pin(point, place, scale, item.size, index === 0)),
    ]));
}

function outcome({ status, score }) {
  if (score === null) return ["muted", status === "error" ? "Error" : "Unscored"];
  if (status !== "answered") return ["wrong", status === "unreadable" ? "Unreadable" : "Cannot serve"];
  return score === 1 ? ["right", "✓ Right"] : score === 0 ? ["wrong", "✗ Wrong"] : ["partial", `${Math.round(100 * score)}% right`];
}

function replyRow(reply, place) {
  const [kind, word] = outcome(reply), time = reply.ms >= 1000 ? `${(reply.ms / 1000).toFixed(1)} s` : `${reply.ms} ms`;
  return html("div", { class: "reply" }, badges[place].cloneNode(true), html("div", {},
    html("b", { class: kind }, word),
    html("span", { class: "name" }, badges[place].title),
    reply.how && html("small", {}, reply.how),
    reply.ms && html("small", {}, time),
    reply.link && html("a", { href: `./${reply.link}` }, "Replay"),
    reply.raw && html("pre", {}, reply.raw)));
}

function card(item) {
  const drawn = item.size && (item.picture !== null || item.targets.length || item.replies.some((reply) => reply.points));
  const figure = drawn && html("figure", { title: "Click to zoom" }, drawing(item, false));
  const article = html("article", { class: drawn ? "" : "blind" }, figure, html("div", {},
    html("small", {}, [item.category, item.rule, item.id].filter(Boolean).join(" · ")),
    html("h3", {}, item.question),
    item.expected && html("p", { class: "muted" }, `Expected: ${item.expected}`),
    ...item.replies.map(replyRow)));
  if (figure) figure.onclick = () => figure.replaceChildren(drawing(item, article.classList.toggle("zoomed")));
  return article;
}

function showMore() {
  $("#cases").append(...matching.slice(shown, shown + PAGE).map(card));
  shown = Math.min(shown + PAGE, matching.length);
  $("#more").hidden = shown === matching.length;
  $("#count").textContent = matching.length ? `${shown.toLocaleString("en")} of ${matching.length.toLocaleString("en")}` : "No case fits.";
}

function refresh() {
  const category = $("#category").value, words = $("#search").value.trim().toLowerCase();
  const texts = (item) => [item.id, item.question, item.expected, ...item.replies.map((reply) => reply.raw ?? "")];
  const chosen = cases.filter((item) => (!category || [item.category, `rule:${item.rule}`].includes(category))
    && (!words || texts(item).some((text) => text.toLowerCase().includes(words))));
  for (const choice of document.getElementsByName("show")) {
    const fitting = chosen.filter(FILTERS[choice.value]);
    choice.nextElementSibling.querySelector("small").textContent = fitting.length.toLocaleString("en");
    if (choice.checked) matching = fitting;
  }
  shown = 0;
  $("#cases").replaceChildren();
  showMore();
}

async function unpack() {
  for (const block of document.querySelectorAll('script[type="application/gzip"]')) {
    const text = atob(block.textContent), bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    cases.push(...await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
    block.remove();
  }
  refresh();
}

const casesTop = () => $("#cases").offsetTop - $("nav").offsetHeight;

// The filters live in the address, so that they survive Back and can be linked to.
function restore() {
  const stated = new URLSearchParams(location.hash.slice(1)), choices = [...document.getElementsByName("show")];
  (choices.find((choice) => choice.value === stated.get("show")) ?? choices[0]).checked = true;
  $("#category").value = stated.get("category") ?? "";
  $("#search").value = stated.get("search") ?? "";
  refresh();
}

$("nav").oninput = () => {
  const filters = { show: $("nav :checked").value, category: $("#category").value, search: $("#search").value };
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`);
  refresh();
  if (scrollY > casesTop()) scrollTo(0, casesTop());
};
for (const link of document.querySelectorAll(".jumps a")) {
  link.onclick = (event) => {
    event.preventDefault();
    history.pushState(null, "", link.hash);
    restore();
    scrollTo(0, casesTop());
  };
}
onpopstate = restore;
$("#more").onclick = showMore;
restore();
if ($('script[type="application/gzip"]')) unpack();
