const all = selector => [...document.querySelectorAll(selector)];
const header = document.querySelector("header");
const dialog = document.querySelector("dialog");
const cards = all("article");
const MOST_ZOOM = 4;
let enlarged = null;

const filterOf = card => document.querySelector(`input[value=${card.className}]`);
const markOf = card => document.querySelector(`.rail a[href="#${card.id}"]`);

function applyFilter(filter) {
  for (const card of all(`article.${filter.value}`)) card.hidden = !filter.checked;
}

/** Go to an event, even one of a kind that is filtered out. */
function show(card) {
  if (card.hidden) applyFilter(Object.assign(filterOf(card), { checked: true }));
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  markOf(card).ariaCurrent = "true";
  markOf(card).scrollIntoView({ block: "nearest", inline: "nearest" });
  location.replace(`#${card.id}`);
}

function step(by) {
  const shown = cards.filter(card => !card.hidden);
  const here = shown.findIndex(card => `#${card.id}` === location.hash);
  const card = shown[here < 0 ? 0 : here + by];
  if (card) show(card);
}

/** As large as the window allows. A tall picture keeps its own size, and scrolls. */
function enlarge(picture) {
  const [width, height] = ["width", "height"].map(side => Number(picture.getAttribute(side)));
  const copy = picture.cloneNode();
  copy.style.width = `${width * Math.min(MOST_ZOOM, Math.max(1, (0.98 * innerHeight - 50) / height))}px`;
  dialog.querySelector("img")?.remove();
  dialog.append(copy);
  const time = picture.closest("article").querySelector("code").textContent;
  dialog.querySelector("b").textContent = `${time} ${picture.alt}`;
  enlarged = picture;
  if (!dialog.open) dialog.showModal();
}

for (const filter of all(".lanes input")) filter.onchange = () => applyFilter(filter);
dialog.onclick = () => dialog.close();

addEventListener("click", ({ target }) => {
  const mark = target.closest(".rail a");
  const button = target.closest("figure button");
  if (mark) show(document.querySelector(mark.hash));
  if (button) enlarge(button.querySelector("img"));
});

addEventListener("keydown", event => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (dialog.open) enlarge([...enlarged.closest(".pictures").querySelectorAll("img")].at(by < 0 ? 0 : -1));
  else step(by);
});

// The header must not cover the event that a mark leads to. Scroll padding would move the page for a mark's focus.
new ResizeObserver(() => {
  const covered = getComputedStyle(header).position === "sticky" ? header.offsetHeight : 0;
  document.querySelector("main").style.setProperty("--covered", `${covered}px`);
}).observe(header);
