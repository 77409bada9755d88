// Boxes and the page as it is drawn. A box is [x1, y1, x2, y2] in CSS pixels of the viewport.

const viewport = [0, 0, innerWidth, innerHeight];
const boxOf = rect => [rect.left, rect.top, rect.right, rect.bottom];
const boundsOf = element => boxOf(element.getBoundingClientRect());
const width = box => box[2] - box[0];
const height = box => box[3] - box[1];
const centre = box => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
const around = boxes => [0, 1, 2, 3].map(i => Math[i < 2 ? "min" : "max"](...boxes.map(box => box[i])));

// The part that two boxes have in common, or null. Either may be null.
function shared(a, b) {
  const box = a && b && [0, 1, 2, 3].map(i => Math[i < 2 ? "max" : "min"](a[i], b[i]));
  return box && width(box) > 0 && height(box) > 0 ? box : null;
}

const isTransparent = colour => /^rgba\(.*, 0\)$/.test(colour);
const isPainted = style =>
  !isTransparent(style.backgroundColor) ||
  style.backgroundImage !== "none" ||
  style.backdropFilter !== "none";

// Parents and children are followed through shadow roots and slots.
const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

function childrenOf(element) {
  const slotted = element.assignedNodes?.();
  return slotted?.length ? slotted : (element.shadowRoot ?? element).childNodes;
}

function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

const holds = (outer, inner) => !!closest(inner, each => each === outer);

function hitAt([x, y]) {
  let hit = document.elementFromPoint(x, y),
    inner;
  while ((inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit) hit = inner;
  return hit;
}

// Where an iframe's document starts, and how much it is magnified.
function contentOfFrame(frame) {
  const box = boundsOf(frame),
    style = getComputedStyle(frame),
    scale = width(box) / frame.offsetWidth;
  const inset = side =>
    (parseFloat(style[`border${side}Width`]) + parseFloat(style[`padding${side}`])) * scale;
  return { box, corner: [box[0] + inset("Left"), box[1] + inset("Top")], scale };
}
