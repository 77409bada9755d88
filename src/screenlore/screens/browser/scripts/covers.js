// What would take a click that is meant for an element.

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";

// The element that is in the way at `point`, or null. Parts of the same widget are not in its way.
function obstacle(element, role, point) {
  const hit = hitAt(point);
  // What lets clicks through is hit by way of its nearest ancestor that does not.
  const own = closest(element, each => getComputedStyle(each).pointerEvents !== "none");
  if (!hit || (own === document.documentElement && element !== own)) return hit;
  if (holds(own, hit) || [...(element.labels ?? [])].some(label => holds(label, hit))) return null;
  // An ancestor is hit where its ::before or ::after lies on top, which on a container is a scrim.
  if (holds(hit, element)) {
    const isWidget = hit.shadowRoot || hit.matches("a, button, label") || CONTROLS.has(roleOf(hit));
    return isWidget ? null : hit;
  }
  if (PRESSABLE.has(role) || hit.matches(":modal")) return hit;
  const common = closest(hit, each => holds(each, element));
  const isClear = closest(hit, each => each === common || isPainted(getComputedStyle(each))) === common;
  const tallest = Math.max(
    4 * parseFloat(getComputedStyle(element).fontSize),
    1.5 * height(boundsOf(element)),
  );
  const isLocal = height(boundsOf(hit)) <= tallest && height(boundsOf(common)) <= 2 * tallest;
  // Pages lay an unseen link or input over text, and a layer that takes the events over a canvas.
  const standsForIt = isLocal || hit.matches("a, button, input, label, select") || role === "canvas";
  return (isClear && standsForIt) || (isLocal && TOGGLES.has(role)) ? null : hit;
}

const descriptions = new Map();

// As the end of "It is covered by…".
function describe(hit) {
  if (!descriptions.has(hit)) descriptions.set(hit, describeAnew(hit));
  return descriptions.get(hit);
}

function describeAnew(hit) {
  const layer = closest(hit, each => getComputedStyle(each).position !== "static") ?? hit;
  const box = boundsOf(layer),
    isBackdrop = width(box) * height(box) > 0.8 * innerWidth * innerHeight;
  let dialog = closest(hit, each => each.matches(DIALOGS));
  if (isBackdrop) dialog ??= [...document.querySelectorAll(DIALOGS)].findLast(each => each.checkVisibility());
  if (isBackdrop && !dialog) return "a backdrop";
  const text = (dialog && statedName(dialog)) || tidy((dialog ?? layer).innerText?.trim().split("\n")[0]);
  const what = dialog ? "the dialog" : `a <${layer.localName}${layer.id && ` id="${layer.id}"`}>`;
  return text ? `${what} '${text.slice(0, 40)}'` : what;
}
