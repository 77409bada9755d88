// Lists what one document shows: roles, names and states, the lines of text as they are drawn, and what a click
// would hit. `frames` are its iframe elements. Boxes are [x1, y1, x2, y2] in CSS pixels of the viewport.
({frames, maxNodes, maxDepth}) => {
  const words = list => new Set(list.split(" "));
  const TAG_ROLES = {
    article: "article", aside: "complementary", button: "button", canvas: "canvas", dd: "definition",
    details: "group", dialog: "dialog", dt: "term", embed: "canvas", fieldset: "group", footer: "contentinfo",
    form: "form", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
    header: "banner", iframe: "document", img: "img", li: "listitem", main: "main", meter: "meter",
    nav: "navigation", object: "canvas", ol: "list", option: "option", output: "status", progress: "progressbar",
    summary: "button", table: "table", td: "cell", textarea: "textbox", tr: "row", ul: "list", video: "canvas",
  };
  const INPUT_ROLES = {
    button: "button", checkbox: "checkbox", color: "button", file: "button", image: "button", number: "spinbutton",
    radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
  };
  const FIELDS = words("combobox searchbox slider spinbutton textbox");
  const TOGGLES = words("checkbox menuitemcheckbox menuitemradio radio switch");
  const PRESSABLE = words("button link menuitem option tab treeitem");
  const NAMED_BY_CONTENT = new Set([...TOGGLES, ...PRESSABLE, ...words("cell columnheader gridcell heading rowheader")]);
  const STRUCTURE = words("generic none paragraph presentation rowgroup separator");
  const LEAVES = words("canvas iframe img input object textarea video");
  const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";
  const LONG_LIST = 30;
  const SLIVER = 3;

  const viewport = [0, 0, innerWidth, innerHeight];
  const covered = [];
  const range = document.createRange();
  let nodesLeft = maxNodes;

  const boxOf = rect => [rect.left, rect.top, rect.right, rect.bottom];
  const width = box => box[2] - box[0];
  const height = box => box[3] - box[1];
  const centre = box => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  const around = boxes => [0, 1, 2, 3].map(i => Math[i < 2 ? "min" : "max"](...boxes.map(box => box[i])));
  function shared(a, b) {
    const box = a && b && [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
    return box && width(box) > 0 && height(box) > 0 ? box : null;
  }

  // Icon fonts draw the characters of the private use area, which spell nothing.
  const tidy = text => (text ?? "").replace(/[\ue000-\uf8ff]/g, "").replace(/\s+/g, " ").trim();
  const isIconFont = style => /icon|symbols/i.test(style.fontFamily.split(",")[0]);
  const isPainted = style =>
    !/^rgba\(.*, 0\)$/.test(style.backgroundColor) || style.backgroundImage !== "none" || style.backdropFilter !== "none";

  // Parents and children are those of the page as it is drawn, through shadow roots and slots.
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

  function roleOf(element) {
    const tag = element.localName, stated = element.getAttribute("role")?.trim().split(/\s+/)[0];
    if (stated) return STRUCTURE.has(stated) ? "" : stated === "image" ? "img" : stated;
    if (tag === "input") return INPUT_ROLES[element.type] ?? "textbox";
    if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
    if (tag === "a") return element.hasAttribute("href") ? "link" : "";
    if (tag === "th") return element.scope === "row" || element.parentElement.querySelector("td") ? "rowheader" : "columnheader";
    if (element.isContentEditable && !parentOf(element)?.isContentEditable) return "textbox";
    return TAG_ROLES[tag] ?? "";
  }

  // The accessible name, by the usual order: aria-labelledby, aria-label, a label, alt, the content, a title.
  function statedName(element) {
    const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    const sources = ids.map(id => element.getRootNode().getElementById(id)).filter(each => each && each !== element);
    const caption = element.querySelector(":scope > legend, :scope > caption, :scope > title");
    return tidy(sources.map(contentOf).join(" ")) || tidy(element.ariaLabel)
      || tidy([...element.labels ?? [], ...caption ? [caption] : []].map(contentOf).join(" "))
      || tidy(element.getAttribute("alt"));
  }
  function contentOf(element) {
    return [...childrenOf(element)].map(child => {
      if (child.nodeType === Node.TEXT_NODE) return child.data;
      if (child.nodeType !== Node.ELEMENT_NODE || child.ariaHidden === "true") return "";
      const style = getComputedStyle(child);
      if (style.display === "none" || style.visibility === "hidden") return "";
      if (child.matches("input, select, textarea, ul, ol, [role=group], [role=menu]")) return " ";
      if (isIconFont(style)) return ` ${child.ariaLabel ?? ""} `;
      const text = child.ariaLabel ?? child.getAttribute("alt") ?? contentOf(child);
      return style.display === "inline" && !child.matches("br, img, svg") ? text : ` ${text} `;
    }).join("");
  }

  function isPassword(element) {
    const hasDots = () => (getComputedStyle(element).webkitTextSecurity ?? "none") !== "none";
    return element.type === "password" || (element.matches("input, textarea") && hasDots());
  }

  function valueOf(element) {
    if (isPassword(element)) return "";
    if (element.localName === "select") return [...element.selectedOptions].map(option => option.label).join(", ");
    if (element.matches("input, textarea")) return element.value;
    return element.ariaValueNow ?? element.innerText ?? "";
  }

  function statesOf(element, role, isDisabled) {
    const checked = element.matches("input") && TOGGLES.has(role)
      ? element.indeterminate && element.type === "checkbox" ? "mixed" : String(element.checked)
      : element.ariaChecked ?? element.ariaPressed;
    return Object.entries({
      checkable: checked && !TOGGLES.has(role),
      checked: checked === "true",
      disabled: isDisabled || element.matches(":disabled"),
      expanded: element.ariaExpanded === "true" || element.matches("details[open] > summary, select:open"),
      focused: element.matches(":focus"),
      mixed: checked === "mixed",
      password: isPassword(element),
      readonly: FIELDS.has(role) && (element.readOnly || element.ariaReadOnly === "true"),
      selected: element.ariaSelected === "true" || element.selected === true || (element.ariaCurrent ?? "false") !== "false",
    }).filter(([, isSo]) => isSo).map(([state]) => state);
  }

  function hitAt([x, y]) {
    let hit = document.elementFromPoint(x, y), inner;
    while ((inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit) hit = inner;
    return hit;
  }

  // What would take a click that is meant for `element`, or null. Parts of the same widget are not in its way.
  function obstacle(element, role, point) {
    const hit = hitAt(point);
    const own = closest(element, each => getComputedStyle(each).pointerEvents !== "none");
    if (!hit || (own === document.documentElement && element !== own)) return hit;
    if (holds(own, hit) || [...element.labels ?? []].some(label => holds(label, hit))) return null;
    if (holds(hit, element)) return hit.shadowRoot || hit.matches("a, button, label, [role]:not([role*=dialog])") ? null : hit;
    if (PRESSABLE.has(role)) return hit;
    const common = closest(hit, each => holds(each, element));
    const isClear = !closest(hit, each => each === common || each.matches(":modal") || isPainted(getComputedStyle(each)))
      ?.matches(":modal") && closest(hit, each => each === common || isPainted(getComputedStyle(each))) === common;
    const tallest = Math.max(4 * parseFloat(getComputedStyle(element).fontSize), 1.5 * element.getBoundingClientRect().height);
    const isLocal = hit.getBoundingClientRect().height <= tallest && common.getBoundingClientRect().height <= 2 * tallest;
    const isStretched = hit.matches("a, button, input, label, select") || role === "canvas";
    return (isClear && (isLocal || isStretched)) || (isLocal && TOGGLES.has(role)) ? null : hit;
  }

  let openDialog;
  function describe(hit) {
    const layer = closest(hit, each => each.matches(DIALOGS) || getComputedStyle(each).position !== "static") ?? hit;
    const box = layer.getBoundingClientRect();
    const isBackdrop = box.width * box.height > 0.8 * innerWidth * innerHeight;
    openDialog ??= [...document.querySelectorAll(DIALOGS)].findLast(each => each.checkVisibility()) ?? false;
    const dialog = closest(hit, each => each.matches(DIALOGS)) ?? (isBackdrop && openDialog);
    if (!dialog && isBackdrop) return "a backdrop";
    const text = (dialog && statedName(dialog)) || tidy((dialog || layer).innerText?.trim().split("\n")[0]);
    const what = dialog ? "the dialog" : `a <${layer.localName}${layer.id && ` id="${layer.id}"`}>`;
    return text ? `${what} '${text.slice(0, 40)}'` : what;
  }

  // Adds `node` to its parent, or to what is covered.
  function place(node, element, point, siblings) {
    const hit = obstacle(element, node.role, point);
    if (!hit) siblings.push(node);
    else if (element.localName !== "option") covered.push({...node, by: describe(hit)});
    nodesLeft--;
  }

  // The words of a text node, each with its box. A node that fits on one line is one piece.
  function* piecesOf(text, clip) {
    range.selectNodeContents(text);
    const rects = range.getClientRects(), whole = rects.length && boxOf(range.getBoundingClientRect());
    if (!whole || !shared(whole, clip)) return;
    if (rects.length === 1 && whole[0] >= clip[0] - 1 && whole[2] <= clip[2] + 1) return yield [text.data, whole];
    for (const word of text.data.slice(0, 20000).matchAll(/\s*(?:[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+)\s*?(?=\s|\S|$)/g)) {
      range.setStart(text, word.index + word[0].length - word[0].trimStart().length);
      range.setEnd(text, word.index + word[0].length);
      const box = boxOf(range.getClientRects()[0] ?? range.getBoundingClientRect());
      if (box[1] > clip[3] + 100) return;
      yield [word[0], box];
    }
  }

  // A run is text that reads as one label, however many elements style it and however many lines it takes.
  function addText(text, style, scope) {
    const {owner, clip, block} = scope, size = parseFloat(style.fontSize);
    if (!text.data.trim()) return void (owner.run && (owner.run.space = " "));
    const cased = {uppercase: "toUpperCase", lowercase: "toLowerCase"}[style.textTransform] ?? "toString";
    for (const [raw, box] of piecesOf(text, clip.static)) {
      let run = owner.run;
      const isLevel = run && Math.abs(centre(box)[1] - centre(run.last)[1]) < 0.6 * size;
      const gap = run && Math.max(box[0] - run.last[2], run.last[0] - box[2]);
      const isBroken = !scope.inControl && style.whiteSpace.startsWith("pre") && raw.includes("\n") && !isLevel;
      const continues = run && !isBroken
        && (isLevel ? gap < (run.block === block ? 0.9 : 0.6) * size : run.block === block);
      if (!continues) {
        run = owner.run = {role: "text", name: "", lines: [], block, element: parentOf(text), states: scope.isDisabled ? ["disabled"] : []};
        scope.siblings.push(run);
      }
      const piece = (continues && (run.space || (gap > 0.2 * size && isLevel && run.text !== text) ? " " : "") || "") + raw[cased]();
      const shown = shared(box, clip.static), line = run.lines.at(-1);
      Object.assign(run, {name: run.name + piece, last: box, space: "", text});
      if (!shown || height(shown) < 0.6 * height(box) || width(shown) < width(box) - 0.3 * size) {
        run.sliver ??= shown && height(shown) >= 0.6 * height(box) && width(shown) > size ? shown : null;
      } else if (line && continues && isLevel) run.lines[run.lines.length - 1] = [line[0] + piece, around([line[1], shown])];
      else run.lines.push([piece, shown]);
    }
  }

  // Runs become nodes once they are whole. Inside a control, it is the control that is hit tested.
  function finished(nodes, inControl) {
    const kept = [];
    for (const each of nodes) {
      if (!each.element) { kept.push(each); continue; }
      const lines = each.lines.map(([text, box]) => [tidy(text), box]).filter(([text]) => text);
      const boxes = [...lines.map(line => line[1]), ...each.sliver ? [each.sliver] : []];
      if (!boxes.length || !tidy(each.name)) continue;
      const node = {role: "text", name: tidy(each.name), box: around(boxes), lines, states: each.states};
      if (inControl) kept.push(node);
      else place(node, each.element, centre(boxes[0]), kept);
    }
    return kept;
  }

  // What cuts off an element, and what will cut off its descendants, which depends on how they are positioned.
  function clipped(element, style, box, inherited) {
    if (style.overlay === "auto" || element.matches("select:open > *")) inherited = {static: viewport, absolute: viewport, fixed: viewport};
    const own = inherited[style.position in inherited ? style.position : "static"];
    let inner = own;
    if (!element.matches("html, body") && !["inline", "contents"].includes(style.display)) {
      if (style.overflowX !== "visible") inner = shared(inner, [box[0], -Infinity, box[2], Infinity]);
      if (style.overflowY !== "visible") inner = shared(inner, [-Infinity, box[1], Infinity, box[3]]);
    }
    if (style.clip.startsWith("rect") || style.clipPath.startsWith("inset(50%")) inner = null;
    return [own, {static: inner, absolute: style.position === "static" ? inherited.absolute : inner, fixed: inherited.fixed}];
  }

  // Kits hide the real checkbox and draw their own, so its label stands in for it.
  function isStoodInFor(input) {
    if (!input?.matches("input:is([type=checkbox], [type=radio], [type=file])") || !input.labels.length) return false;
    const box = input.getBoundingClientRect();
    return !input.checkVisibility({opacityProperty: true, visibilityProperty: true}) || box.width < 2 * SLIVER || box.right < 0
      || getComputedStyle(input).clip.startsWith("rect");
  }

  // Kits also take the border off an input and draw it on a wrapper, which is then what looks like the field.
  function frameOf(input, box) {
    const isFramed = element => {
      const style = getComputedStyle(element);
      return parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none" || isPainted(style);
    };
    let element = input;
    for (let up = 0; up < 5 && element; up++, element = parentOf(element)) {
      const outer = boxOf(element.getBoundingClientRect());
      if (height(outer) > height(box) + 32 || element.querySelectorAll("input:not([type=hidden]), select, textarea").length > 1) break;
      if (isFramed(element)) return width(box) < 0.5 * width(outer) && input.role !== "combobox" && width(box) > 20 ? input : element;
    }
    return input;
  }

  function visit(element, scope) {
    const style = getComputedStyle(element), tag = element.localName;
    if (nodesLeft <= 0 || (style.display !== "contents" && !element.checkVisibility())) return;
    if (tag === "br" && !scope.inControl) scope.owner.run = null;
    if (tag === "br" && scope.owner.run) scope.owner.run.space = " ";
    let box = boxOf(element.getBoundingClientRect());
    const [ownClip, clip] = clipped(element, style, box, scope.clip);
    // Any element may hold a fixed one that is in view, but the rows of a long list seldom do.
    if (scope.isLongList && width(box) && height(box) && !shared(box, ownClip)) return;
    const isInput = element.matches("input, select, textarea");
    if ((style.opacity === "0" && !isInput) || isStoodInFor(element)) return;

    const subject = tag === "label" && isStoodInFor(element.control) ? element.control : element;
    const isClickable = !!element.onclick || (style.cursor === "pointer" && scope.cursor !== "pointer");
    const isPicture = tag === "svg" || (isIconFont(style) && !element.childElementCount);
    const hint = tidy(element.getAttribute("title"));
    let role = roleOf(subject);
    if (!role && (isPicture || ((hint || element.ariaLabel) && !tidy(element.textContent)))) role = isClickable && !scope.inControl ? "button" : "img";
    const isControl = FIELDS.has(role) || TOGGLES.has(role) || PRESSABLE.has(role);
    if (scope.depth >= maxDepth && !isControl) role = "";
    const isDisabled = scope.isDisabled || element.ariaDisabled === "true" || style.cursor === "not-allowed"
      || (PRESSABLE.has(role) && style.pointerEvents === "none" && getComputedStyle(document.body).pointerEvents !== "none")
      || (tag === "label" && !!element.control?.matches(":disabled"));
    const isOwner = role || isClickable || (style.display !== "inline" && isPainted(style));
    const inner = {
      clip, isDisabled, cursor: style.cursor, depth: scope.depth + !!role, isLongList: element.childElementCount > LONG_LIST,
      inControl: scope.inControl || isControl, siblings: role ? [] : scope.siblings, owner: isOwner ? {} : scope.owner,
      block: style.display.startsWith("inline") || style.display === "contents" ? scope.block : element,
    };
    const isVisible = style.visibility === "visible", hasInk = !/^rgba\(.*, 0\)$/.test(style.color) || style.backgroundClip === "text";
    if (!LEAVES.has(tag) && tag !== "option" && !(isPicture && !element.querySelector("text, foreignObject"))) {
      for (const child of childrenOf(element)) {
        if (child.nodeType === Node.ELEMENT_NODE) visit(child, inner);
        else if (child.nodeType === Node.TEXT_NODE && isVisible && hasInk && clip.static) addText(child, style, inner);
      }
    }
    if (isOwner && !isPicture && tag !== "img") scope.owner.run = null;
    if (!role) return;

    const children = finished(inner.siblings, inner.inControl);
    const frame = tag === "input" && FIELDS.has(role) && role !== "slider" ? frameOf(element, box) : element;
    const ownBox = box;
    box = boxOf(frame.getBoundingClientRect());
    const shown = isVisible && shared(box, frame === element ? ownClip : shared(viewport, [-Infinity, ownClip?.[1] - 16, Infinity, ownClip?.[3] + 16]));
    if (!shown || Math.min(width(shown), height(shown)) < SLIVER || (isControl && height(shown) < Math.min(height(box) / 2, 12))) {
      return void scope.siblings.push(...isControl ? children.filter(child => child.role !== "text") : children);
    }
    const ligature = isIconFont(style) ? tidy(element.textContent.replaceAll("_", " ")) : "";
    const caption = tag === "option" ? element.label : tag === "input" && role === "button" && element.type !== "file" ? element.value || element.type : "";
    const content = NAMED_BY_CONTENT.has(role) && subject === element ? tidy(caption || contentOf(element)) : "";
    const placeholder = tidy(element.placeholder ?? element.ariaPlaceholder ?? "");
    const iconName = isControl && !FIELDS.has(role) ? children.find(child => child.role === "img")?.name : "";
    const node = {
      role, box: shown, children, placeholder, lines: [], states: statesOf(subject, role, isDisabled),
      name: statedName(subject) || content || hint || placeholder || ligature || iconName || "", description: hint,
      value: FIELDS.has(role) || role === "progressbar" || tag === "select" ? valueOf(element) : "",
    };
    const isWhole = element.scrollWidth <= element.clientWidth + 1 && height(shown) >= height(box) - 1;
    const isPlainField = role === "combobox" && tag === "select" || (tag === "input" && /^(text|email|search|tel|url|number)$/.test(element.type));
    const drawn = tidy(element.type === "image" || element.type === "color" ? "" : caption || (isPlainField && isWhole ? node.value : ""));
    if (drawn && style.opacity !== "0" && shared(ownBox, shown)) node.lines = [[drawn, shared(ownBox, shown)]];
    if (tag === "iframe") {
      const scale = width(box) / element.offsetWidth;
      const inset = side => (parseFloat(style[`border${side}Width`]) + parseFloat(style[`padding${side}`])) * scale;
      node.frame = {index: frames.indexOf(element), corner: [box[0] + inset("Left"), box[1] + inset("Top")], scale};
    }
    if (isControl || role === "canvas" || (role === "img" && node.name && !children.length && !scope.inControl)) {
      const firstLine = !FIELDS.has(role) && children.find(child => child.role === "text");
      const point = centre(firstLine ? firstLine.lines[0]?.[1] ?? firstLine.box : shown);
      place(node, frame, point, scope.siblings);
    } else if (children.length || node.frame || (node.name && !NAMED_BY_CONTENT.has(role) && (role === "img" || node.value))
        || (role.endsWith("cell") && !node.name && !obstacle(element, role, centre(shown)))) {
      scope.siblings.push(node);
      nodesLeft--;
    }
  }

  const top = {clip: {static: viewport, absolute: viewport, fixed: viewport}, depth: 0, siblings: [], owner: {}};
  if (document.documentElement) visit(document.documentElement, top);
  return JSON.stringify({roots: finished(top.siblings, false), covered, title: document.title});
}
