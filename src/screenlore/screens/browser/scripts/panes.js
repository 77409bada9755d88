// Lists the parts of one document that can scroll, and keeps them in `window.__screenlorePanes` by their id.

const known = (window.__screenlorePanes ??= []);
const root = document.scrollingElement ?? document.documentElement;

function main([frames, texts]) {
  const panes = [...rootPane(), ...panesIn(document)].map(pane => described(pane, texts));
  return { panes, frames: frames.map(frame => (isInFront(frame) ? contentOfFrame(frame) : null)) };
}

function* rootPane() {
  const tops = [document.documentElement, document.body].filter(Boolean);
  const isLocked = axis => tops.some(each => getComputedStyle(each)[axis] === "hidden");
  const x = root.scrollWidth > root.clientWidth && !isLocked("overflowX");
  const y = root.scrollHeight > root.clientHeight && !isLocked("overflowY");
  if (x || y) yield { element: root, box: viewport, x, y };
}

function* panesIn(scope) {
  for (const element of scope.querySelectorAll("*")) {
    if (element.shadowRoot) yield* panesIn(element.shadowRoot);
    if (element.matches("select:open") && element.options.length) {
      yield { element, box: around([...element.options].map(boundsOf)), needsWheel: true };
    }
    const isWider = element.scrollWidth > element.clientWidth + 4;
    const isTaller = element.scrollHeight > element.clientHeight + 4;
    const isCanvas = element.localName === "canvas";
    if (element === root || element.clientHeight < 20 || !(isWider || isTaller || isCanvas)) continue;
    if (!isInFront(element)) continue;
    const { overflowX, overflowY } = getComputedStyle(element),
      box = boundsOf(element);
    const x = isWider && /auto|scroll/.test(overflowX),
      y = isTaller && /auto|scroll/.test(overflowY);
    if (x || y) yield { element, box, x, y };
    // A script of the page may scroll these at a turn of the wheel, or zoom them.
    else if (isCanvas || (isTaller && overflowY === "hidden")) yield { element, box, needsWheel: true };
  }
}

function isInFront(element) {
  const shown = shared(boundsOf(element), viewport);
  return !!shown && holds(element, hitAt(centre(shown)));
}

function described({ element, box, x, y, needsWheel = false }, texts) {
  if (!known.includes(element)) known.push(element);
  const spareX = element.scrollWidth - element.clientWidth,
    spareY = element.scrollHeight - element.clientHeight;
  // A pane that starts at its right or its bottom counts its offset backwards.
  const { direction, flexDirection } = getComputedStyle(element);
  const left = direction === "rtl" ? -spareX : 0,
    top = flexDirection === "column-reverse" ? -spareY : 0;
  const offset = [element.scrollLeft, element.scrollTop];
  const [x1, x2] = x ? [left, left + spareX] : [offset[0], offset[0]];
  const [y1, y2] = y ? [top, top + spareY] : [offset[1], offset[1]];
  const hasText = texts.length > 0 && holdsAnyOf(element, texts);
  return { id: known.indexOf(element), box, offset, range: [x1, y1, x2, y2], needsWheel, hasText };
}

function holdsAnyOf(element, texts) {
  const buttons = [...element.querySelectorAll("input[type=submit], input[type=button]")];
  const content = [element.innerText, ...buttons.map(each => each.value)]
    .join(" ")
    .replace(/\s+/g, " ")
    .toLowerCase();
  return texts.some(text => content.includes(text));
}
