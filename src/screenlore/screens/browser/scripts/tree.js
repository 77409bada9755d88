// Lists what one document shows. `frames` are its iframe elements.

const LEAVES = words("canvas iframe img input object option textarea video");
const LONG_LIST = 30;
const SLIVER = 3;
const UNCLIPPED = { static: viewport, absolute: viewport, fixed: viewport };
const covered = [];
let nodesLeft, settings;

function main(given) {
  [settings, nodesLeft] = [given, given.maxNodes];
  const scope = { clip: UNCLIPPED, depth: 0, siblings: [], owner: {} };
  if (document.documentElement) visit(document.documentElement, scope);
  return JSON.stringify({ roots: nodesOf(scope), covered, title: document.title });
}

// `scope` holds what an element hands down to its children, and the `siblings` that its node is to join.
function visit(element, scope) {
  const style = getComputedStyle(element),
    box = boundsOf(element);
  if (nodesLeft <= 0 || (style.display !== "contents" && !element.checkVisibility())) return;
  if (element.localName === "br") return breakLine(scope);
  const [ownClip, clip] = clips(element, style, box, scope.clip);
  // Any element may hold a fixed one that is in view, but the rows of a long list seldom do.
  if (scope.isLongList && width(box) && height(box) && !shared(box, ownClip)) return;
  if (isStoodInFor(element)) return;
  if (style.opacity === "0" && !element.matches("input, select, textarea")) {
    // A list that cannot be searched hides its input, and is still the field that the input stands for.
    const input = element.querySelector(":scope > input[role=combobox]");
    return input && frameOf(input, "combobox").checkVisibility({ opacityProperty: true })
      ? visit(input, scope)
      : undefined;
  }

  const subject = element.localName === "label" && isStoodInFor(element.control) ? element.control : element;
  const isClickable = !!element.onclick || (style.cursor === "pointer" && scope.cursor !== "pointer");
  const isPicture = element.localName === "svg" || (isIconFont(style) && !element.childElementCount);
  const isHinted = (element.getAttribute("title") || element.ariaLabel) && !tidy(element.textContent);
  let role = roleOf(subject);
  if (!role && (isPicture || isHinted)) role = isClickable && !scope.inControl ? "button" : "img";
  if (scope.depth >= settings.maxDepth && !CONTROLS.has(role)) role = "";
  // A badge, or anything else that stands out or takes a click of its own, is a label of its own.
  const ownsText = role || isClickable || (style.display !== "inline" && isPainted(style));
  const isMarked = scope.isMarked || isMarkedDisabled(element, role, style);
  const inner = {
    clip,
    cursor: style.cursor,
    depth: scope.depth + !!role,
    isMarked,
    isDisabled: isMarked || ignoresClicks(element, role, style, scope),
    isStruck: isStruck(style, scope),
    isLongList: element.childElementCount > LONG_LIST,
    inControl: scope.inControl || CONTROLS.has(role),
    siblings: role ? [] : scope.siblings,
    owner: ownsText ? {} : scope.owner,
    block: /^inline$|^contents$/.test(style.display) ? scope.block : element,
  };
  if (!LEAVES.has(element.localName) && !(isPicture && !element.querySelector("text, foreignObject"))) {
    visitChildren(element, style, inner);
  }
  if (ownsText && role !== "img") scope.owner.run = null;
  if (role) addNode(element, subject, role, ownClip, scope, inner);
}

function visitChildren(element, style, scope) {
  const hasInk = !isTransparent(style.color) || style.backgroundClip === "text";
  const showsText = hasInk && style.visibility === "visible" && scope.clip.static;
  for (const child of childrenOf(element)) {
    if (child.nodeType === Node.ELEMENT_NODE) visit(child, scope);
    else if (child.nodeType === Node.TEXT_NODE && showsText) addText(child, style, scope);
  }
}

function breakLine({ owner, inControl }) {
  if (!inControl) owner.run = null;
  else if (owner.run) owner.run.hasSpace = true;
}

// A line through an element runs on through its children, unless they are boxes apart from its text.
const isStruck = (style, scope) =>
  style.textDecorationLine.includes("line-through") ||
  (!!scope.isStruck && !/^inline-/.test(style.display) && !/absolute|fixed/.test(style.position));

const isMarkedDisabled = (element, role, style) =>
  element.ariaDisabled === "true" ||
  (PRESSABLE.has(role) &&
    element.matches(":is([disabled], [data-disabled]):not([data-disabled=false], [disabled=false])")) ||
  style.cursor === "not-allowed" ||
  (element.localName === "label" && !!element.control?.matches(":disabled"));

// Kits also disable a thing by letting clicks through it. So they do with a toast or a floating label.
function ignoresClicks(element, role, style, scope) {
  if (style.pointerEvents !== "none" || getComputedStyle(document.body).pointerEvents === "none")
    return false;
  if (PRESSABLE.has(role)) return true;
  if (scope.inControl || CONTROLS.has(role) || style.cursor === "pointer") return false;
  const source = closest(
    element,
    each => !parentOf(each) || getComputedStyle(parentOf(each)).pointerEvents !== "none",
  );
  return !/absolute|fixed|sticky/.test(getComputedStyle(source).position) && !source.querySelector("input");
}

function addNode(element, subject, role, clip, scope, inner) {
  const children = nodesOf(inner),
    isControl = CONTROLS.has(role),
    frame = frameOf(element, role);
  const box = boundsOf(frame);
  const shown =
    frame === element ? shared(box, clip) : shared(boundsOf(element), clip) && shared(box, viewport);
  const least = isControl ? Math.max(Math.min(height(box) / 2, 12), SLIVER) : SLIVER;
  if (
    !shown ||
    width(shown) < SLIVER ||
    height(shown) < least ||
    getComputedStyle(element).visibility !== "visible"
  ) {
    scope.siblings.push(...children.filter(child => !isControl || child.role !== "text"));
    return;
  }
  const node = { role, box: shown, children, states: statesOf(subject, role, inner.isDisabled) };
  if (TOGGLES.has(role) && !checkedOf(subject, role)) node.unknown = ["checked"];
  Object.assign(node, textsOf(element, subject, node));
  if (element.localName === "iframe")
    node.frame = { index: settings.frames.indexOf(element), ...contentOfFrame(element) };
  const isPicture = role === "img" && node.name && !children.length;
  if (isControl || role === "canvas" || (isPicture && !scope.inControl)) {
    const text = !FIELDS.has(role) && firstTextIn(node);
    place(node, frame, text ? middleOfText(text) : centre(shown), scope.siblings);
  } else if (children.length || node.frame || node.value || isPicture) {
    scope.siblings.push(node);
    nodesLeft--;
  }
}

function firstTextIn({ children = [] }) {
  const own = children.filter(child => !CONTROLS.has(child.role));
  return own.map(child => (child.role === "text" ? child : firstTextIn(child))).find(Boolean);
}

function textsOf(element, subject, { role, box, children, states }) {
  const style = getComputedStyle(element),
    caption = tidy(captionOf(element));
  const description = (element.getAttribute("title") ?? "").split("\n").map(tidy).filter(Boolean).join("\n");
  const placeholder = tidy(element.placeholder ?? element.ariaPlaceholder);
  const content =
    NAMED_BY_CONTENT.has(role) && subject === element ? caption || tidy(contentOf(element)) : "";
  const ligature = isIconFont(style) ? tidy(element.textContent.replaceAll("_", " ")) : "";
  const icon = PRESSABLE.has(role) && children.find(child => child.role === "img")?.name;
  const name = statedName(subject) || content || tidy(description) || placeholder || ligature || icon || "";
  const hasValue = FIELDS.has(role) || role === "progressbar" || element.localName === "select";
  const value = hasValue && !states.includes("password") ? valueOf(element) : "";
  // A value is a line of text only where all of it is drawn, and as it is stated.
  const isPlain =
    /^(text|email|search|tel|url|number|select-one)$/.test(element.type ?? "") && role !== "listbox";
  const fits = element.scrollWidth <= element.clientWidth + 1;
  const drawn = caption || (isPlain && fits ? tidy(value) : ""),
    place = shared(boundsOf(element), box);
  const isWhole = place && height(place) > 0.7 * height(boundsOf(element)) && style.opacity !== "0";
  const passwordLength = states.includes("password") ? [...(element.value ?? "")].length : null;
  return {
    name,
    value,
    passwordLength,
    description,
    placeholder,
    lines: drawn && isWhole ? [[drawn, place]] : [],
  };
}

// Runs become nodes once they are whole. Inside a control, it is the control that is hit tested.
function nodesOf({ siblings, inControl }) {
  const nodes = [];
  for (const each of siblings) {
    const node = each.role ? each : nodeOfRun(each);
    if (node && (node === each || inControl)) nodes.push(node);
    else if (node) place(node, each.element, middleOfText(node), nodes);
  }
  return nodes;
}

// Adds `node` to its siblings, or to what is covered. An option that is not hit has scrolled out of its list.
function place(node, element, point, siblings) {
  const hit = obstacle(element, node.role, point) ?? otherControlAt(point, node);
  if (!hit) siblings.push(node);
  else if (element.localName !== "option") covered.push({ ...node, by: describe(hit) });
  nodesLeft--;
}

// A card that is a button may have another button in its middle.
function otherControlAt([x, y], { role, name, children = [] }) {
  const isThere = ({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3];
  const isOther = child =>
    PRESSABLE.has(child.role) && child.name && !name.includes(child.name) && isThere(child);
  return PRESSABLE.has(role) && children.some(isOther) ? hitAt([x, y]) : null;
}

// What cuts off an element, and what will cut off its descendants, which depends on how they are positioned.
function clips(element, style, box, inherited) {
  if (style.overlay === "auto" || element.matches("select:open > *")) inherited = UNCLIPPED;
  let own = inherited[style.position in inherited ? style.position : "static"];
  if (style.clip.startsWith("rect") || style.clipPath.startsWith("inset(50%")) own = null; // for screen readers
  let inner = own;
  if (!element.matches("html, body") && !["inline", "contents"].includes(style.display)) {
    if (style.overflowX !== "visible") inner = shared(inner, [box[0], -Infinity, box[2], Infinity]);
    if (style.overflowY !== "visible") inner = shared(inner, [-Infinity, box[1], Infinity, box[3]]);
  }
  const absolute = style.position === "static" ? inherited.absolute : inner;
  return [own, { static: inner, absolute, fixed: inherited.fixed }];
}

// Kits hide the real checkbox and draw their own, so its label stands in for it.
function isStoodInFor(input) {
  if (!input?.matches("input:is([type=checkbox], [type=radio], [type=file])") || !input.labels.length)
    return false;
  const isHidden = element => {
    const box = boundsOf(element),
      { clip, display } = getComputedStyle(element);
    return clip.startsWith("rect") || (display !== "contents" && (width(box) < 2 * SLIVER || box[2] < 0));
  };
  const isShown = input.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return !isShown || isHidden(input) || isHidden(parentOf(input));
}

// Kits also take the border off an input and draw it on a wrapper, which is then what looks like the field.
function frameOf(input, role) {
  if (input.localName !== "input" || !FIELDS.has(role) || role === "slider") return input;
  const box = boundsOf(input);
  for (let element = input; element; element = parentOf(element)) {
    const outer = boundsOf(element),
      style = getComputedStyle(element);
    const inputs = element.querySelectorAll("input:not([type=hidden]), select, textarea");
    if (height(outer) > height(box) + 32 || inputs.length > 1) break;
    if (parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none" || isPainted(style)) {
      // The input of a searchable list is as narrow as a caret. Any other fills most of its frame.
      return role === "combobox" || width(box) < 20 || width(box) > width(outer) / 2 ? element : input;
    }
  }
  return input;
}
