// Runs of text. A run reads as one label, however many elements style it and however many lines it takes.

const WORD = /\s*(?:[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+)/g;
const LONGEST_TEXT = 20000;
const range = document.createRange();

// The words of a text node, each with the space before it and its box. A whole line is one piece.
function* piecesOf(text, clip) {
  range.selectNodeContents(text);
  const lines = range.getClientRects().length,
    whole = boxOf(range.getBoundingClientRect());
  if (!shared(whole, clip)) return;
  if (lines === 1 && whole[0] >= clip[0] - 1 && whole[2] <= clip[2] + 1) return yield [text.data, whole];
  for (const { 0: word, index } of text.data.slice(0, LONGEST_TEXT).matchAll(WORD)) {
    range.setStart(text, index + word.length - word.trimStart().length);
    range.setEnd(text, index + word.length);
    if (range.getClientRects().length < 2) {
      yield [word, boxOf(range.getBoundingClientRect())];
      continue;
    }
    // A word that is itself broken over lines goes letter by letter.
    for (const { 0: letter, index: at } of word.matchAll(/\s*\S/gu)) {
      range.setStart(text, index + at + letter.length - letter.trimStart().length);
      range.setEnd(text, index + at + letter.length);
      yield [letter, boxOf([...range.getClientRects()].at(-1) ?? range.getBoundingClientRect())];
    }
  }
}

function inItsCase(text, style) {
  if (style.textTransform === "uppercase") return text.toUpperCase();
  return style.textTransform === "lowercase" ? text.toLowerCase() : text;
}

// Adds a text node to the run of `scope.owner`, or starts another among `scope.siblings`.
function addText(text, style, scope) {
  const { owner, block, isDisabled, isStruck } = scope,
    clip = scope.clip.static,
    size = parseFloat(style.fontSize);
  for (const [raw, box] of text.data.trim() ? piecesOf(text, clip) : []) {
    const last = owner.run?.last;
    const isLevel = last && Math.abs(centre(box)[1] - centre(last)[1]) < 0.6 * size;
    const gap = isLevel ? Math.max(box[0] - last[2], last[0] - box[2]) : 0;
    const isSameBlock = owner.run?.block === block;
    const isOwnLine = !scope.inControl && style.whiteSpace.startsWith("pre") && raw.includes("\n");
    const isNear = isLevel ? gap < (isSameBlock ? 0.9 : 0.6) * size : isSameBlock && !isOwnLine;
    const continues = isNear && owner.run.isStruck === isStruck;
    if (!continues) {
      owner.run = { name: "", lines: [], block, element: parentOf(text), isDisabled, isStruck };
      scope.siblings.push(owner.run);
    }
    const run = owner.run;
    run.element = closest(run.element, each => holds(each, text));
    // Digits that stand apart at all, such as raised cents, are not one number.
    const meetsDigit =
      /\d$/.test(run.name) && /^\d/.test(raw) && (gap > 1 || style.verticalAlign === "super");
    const isSpaced = run.hasSpace || (run.text !== text && (gap > 0.2 * size || meetsDigit));
    const piece = (isSpaced ? " " : "") + inItsCase(raw, style),
      shown = shared(box, clip);
    Object.assign(run, { name: run.name + piece, last: box, hasSpace: false, text });
    if (!shown || height(shown) < 0.6 * height(box)) continue;
    if (width(shown) < width(box) - 0.3 * size) {
      if (width(shown) > size) run.cutWord = shown;
    } else if (continues && isLevel && run.lines.length) {
      const [start, startBox] = run.lines.pop();
      run.lines.push([start + piece, around([startBox, shown])]);
    } else run.lines.push([piece, shown]);
  }
  if (owner.run && /\s$/.test(text.data)) owner.run.hasSpace = true;
}

// The node of a run, or null if none of it shows.
function nodeOfRun(run) {
  const lines = run.lines.map(([text, box]) => [tidy(text), box]).filter(([text]) => text);
  const boxes = [...lines.map(line => line[1]), ...(run.cutWord ? [run.cutWord] : [])];
  if (!boxes.length || !tidy(run.name)) return null;
  return {
    role: "text",
    name: tidy(run.name),
    box: around(boxes),
    lines,
    isStruck: run.isStruck,
    states: run.isDisabled ? ["disabled"] : [],
  };
}

const middleOfText = node => centre(node.lines[0]?.[1] ?? node.box);
