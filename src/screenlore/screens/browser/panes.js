// Lists the parts of one document that can scroll, and keeps them in `window.__screenlorePanes` by their id.
frames => {
  const known = (window.__screenlorePanes ??= []);
  const root = document.scrollingElement ?? document.documentElement;
  const panes = [];

  function add(element, rect, { x = false, y = false, needsWheel = false }) {
    if (!known.includes(element)) known.push(element);
    const [width, height] = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
    // A pane that starts at its right or its bottom counts its offset backwards.
    const { direction, flexDirection } = getComputedStyle(element);
    const [left, top] = [direction === "rtl" ? -width : 0, flexDirection === "column-reverse" ? -height : 0];
    const [atX, atY] = [element.scrollLeft, element.scrollTop];
    const range = [x ? left : atX, y ? top : atY, x ? left + width : atX, y ? top + height : atY];
    const box = [rect.left, rect.top, rect.right, rect.bottom];
    panes.push({ id: known.indexOf(element), box, offset: [atX, atY], range, needsWheel });
  }

  function isInFront(element, rect) {
    const x = (Math.max(rect.left, 0) + Math.min(rect.right, innerWidth)) / 2;
    const y = (Math.max(rect.top, 0) + Math.min(rect.bottom, innerHeight)) / 2;
    return element.contains(element.getRootNode().elementFromPoint(x, y)) || !!element.querySelector("slot");
  }

  function search(scope) {
    for (const element of scope.querySelectorAll("*")) {
      if (element.shadowRoot) search(element.shadowRoot);
      if (element.matches("select:open") && element.options.length) {
        const boxes = [...element.options].map(option => option.getBoundingClientRect());
        const [left, right] = [boxes[0].left, boxes[0].right];
        add(element, { left, right, top: boxes[0].top, bottom: boxes.at(-1).bottom }, { needsWheel: true });
      }
      const isWider = element.scrollWidth > element.clientWidth + 4;
      const isTaller = element.scrollHeight > element.clientHeight + 4;
      const isCanvas = element.localName === "canvas";
      if (element === root || element.clientHeight < 20 || !(isWider || isTaller || isCanvas)) continue;
      const rect = element.getBoundingClientRect();
      if (!isInFront(element, rect)) continue;
      const { overflowX, overflowY } = getComputedStyle(element);
      const [x, y] = [isWider && /auto|scroll/.test(overflowX), isTaller && /auto|scroll/.test(overflowY)];
      if (x || y) add(element, rect, { x, y });
      // A script of the page may scroll these, or zoom them, at a turn of the wheel.
      else if (isCanvas || (isTaller && overflowY === "hidden")) add(element, rect, { needsWheel: true });
    }
  }

  const isLocked = axis =>
    [document.documentElement, document.body].some(each => each && getComputedStyle(each)[axis] === "hidden");
  const x = root.scrollWidth > root.clientWidth && !isLocked("overflowX");
  const y = root.scrollHeight > root.clientHeight && !isLocked("overflowY");
  if (x || y) add(root, new DOMRect(0, 0, innerWidth, innerHeight), { x, y });
  search(document);
  const inView = frames.map(frame => {
    const rect = frame.getBoundingClientRect();
    const corner = [rect.left + frame.clientLeft, rect.top + frame.clientTop];
    const box = [rect.left, rect.top, rect.right, rect.bottom];
    return rect.width && isInFront(frame, rect) ? { corner, box, scale: rect.width / frame.offsetWidth } : null;
  });
  return { panes, frames: inView };
}
