// A starved browser can run a page's timers and yet draw next to nothing, so that a brief message is in no
// frame. This notes the text that came and went like that. It reads no style, which would disturb the page.
const SHORTEST_MS = 80;
const LONGEST_MS = 2500;
// What had this many frames, or one in each of these periods, was drawn.
const ENOUGH_FRAMES = 10;
const FRAME_MS = 33;
const LONGEST_TEXT = 400;
const KEPT = 200;

function watch(undrawn) {
  const changed = new Map();
  let frames = 0;
  let isCounting = false;

  const count = () => {
    frames++;
    for (const [node, { at, frame }] of changed) {
      if (frames - frame < ENOUGH_FRAMES && Date.now() - at < LONGEST_MS) break;
      changed.delete(node);
    }
    isCounting = changed.size > 0;
    if (isCounting) requestAnimationFrame(count);
  };
  const end = (node, text) => {
    const { at, frame } = changed.get(node) ?? {};
    if (!changed.delete(node)) return;
    const life = Date.now() - at;
    if (life < SHORTEST_MS || frames - frame >= life / FRAME_MS) return;
    text ??= wordsIn(node);
    if (text.trim() && text.length <= LONGEST_TEXT) undrawn.push({ at, text });
    if (undrawn.length > KEPT) undrawn.shift();
  };
  const begin = node => changed.set(node, { at: Date.now(), frame: frames });

  new MutationObserver(records => {
    if (document.hidden || document.readyState === "loading") return;
    for (const { type, target, oldValue, addedNodes, removedNodes } of records) {
      for (const node of removedNodes) end(node);
      for (const node of addedNodes) begin(node);
      if (type === "childList") continue;
      end(target, oldValue);
      begin(target);
    }
    if (!isCounting) requestAnimationFrame(count);
    isCounting = true;
  }).observe(document, { subtree: true, childList: true, attributes: true, characterDataOldValue: true });
  return undrawn;
}

function wordsIn(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  let words = "";
  while (words.length <= LONGEST_TEXT && walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    if (data.trim() && !parentElement?.matches("script, style")) words += ` ${data.trim()}`;
  }
  return words.trim();
}

// Each text, and how many seconds ago it came.
function main() {
  window.__screenloreUndrawn ??= watch([]);
  return window.__screenloreUndrawn.map(({ at, text }) => [text, (Date.now() - at) / 1000]);
}
