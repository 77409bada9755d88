import { byId, make } from "./common.js";
import { FIELDS, Form } from "./form.js";
import { Stage } from "./stage.js";
import { isUnchecked, Suite } from "./suite.js";

const ORIGINS = { draft: "draft by rule", model: "written by a model", accepted: "accepted", public: "published" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 10;

const suite = new Suite(showSaving), form = new Form(), stage = new Stage(mayDraw, boxDrawn);

/** "review", or one of the two ways of editing: "type" and "box". Nothing is stored until an edit is saved. */
let mode = "review";
/** The screen in view, and the case in hand if it has any. */
let here = { screen: null, id: null };
/** A new case, until it is complete enough to store. */
let fresh = null;
/** What a new box changes in the case in hand, until that is saved. */
let drawn = null;

const inHand = () => fresh ?? suite.find(here.id);
const stopOf = item => ({ screen: item.image, id: item.id });

/** Everywhere that the keys can go, in the order of the list: each case, and each screen that has none. */
function stops() {
  const byScreen = Map.groupBy(suite.cases, item => item.image);
  return suite.screens.flatMap(screen => byScreen.get(screen)?.map(stopOf) ?? [{ screen, id: null }]);
}

const placeIn = all => all.findIndex(stop => stop.screen === here.screen && stop.id === here.id);

function go(wanted) {
  const all = stops();
  here = all.find(stop => stop.id && stop.id === wanted?.id) ?? all.find(stop => stop.screen === wanted?.screen) ?? all[0] ?? here;
  fresh = drawn = null;
  setMode("review");
  show();
}

function goBy(steps) {
  const all = stops();
  go(all[placeIn(all) + steps] ?? here);
}

function goByScreens(steps) {
  const screen = suite.screens[suite.screens.indexOf(here.screen) + steps];
  if (screen) go({ screen });
}

/** The next case that nobody has checked, going round; failing that, simply the next. */
function nextToCheck() {
  const all = stops(), place = placeIn(all), waiting = new Set(suite.cases.filter(isUnchecked).map(item => item.id));
  const onward = [...all.slice(place + 1), ...all.slice(0, Math.max(place, 0))];
  return onward.find(stop => waiting.has(stop.id)) ?? all[place + 1] ?? here;
}

function setMode(wanted) {
  mode = document.body.dataset.mode = wanted;
  if (mode !== "type") document.activeElement.blur();
}

function show() {
  form.show(inHand());
  stage.show(here.screen, inHand()?.box);
  showCases();
}

function showCases() {
  const item = inHand(), waiting = suite.cases.filter(isUnchecked).length, total = suite.cases.length;
  const counts = [...Map.groupBy(suite.cases, each => each.kind)].map(([kind, all]) => `${all.length} ${kind}`);
  document.title = `${(byId("name").textContent = suite.name)} · screenlore`;
  byId("progress").textContent = !total ? "No cases yet" : waiting ? `${waiting} of ${total} left to check` : `All ${total} checked`;
  byId("kinds").textContent = counts.join(" · ");
  const state = item && make("small", { className: isUnchecked(item) ? "unchecked" : "" }, ORIGINS[item.origin] ?? "new");
  byId("heading").replaceChildren(...(item ? [item.kind, state] : ["This screen has no cases yet"]));
  const able = { accept: item, drop: item, edit: item, box: item?.kind === "click", undo: suite.canUndo };
  for (const [name, is] of Object.entries(able)) document.querySelector(`[data-do=${name}]`).disabled = !is;
  showList();
}

function showList() {
  const rows = document.createDocumentFragment(), byScreen = Map.groupBy(suite.cases, item => item.image);
  const add = (row, stop, isHere) => {
    // Not a click: a window that comes forward redraws the list, and the row would be gone before the button came up.
    row.onmousedown = event => {
      event.preventDefault(); // An edit that cannot be left keeps the focus.
      if (event.button === 0 && leaveEdit()) go(stop);
    };
    row.ariaCurrent = isHere ? "true" : null;
    rows.append(row);
  };
  for (const screen of suite.screens) {
    add(make("h3", { title: screen }, screen.replace(/^screens\//, "")), { screen }, screen === here.screen && !here.id);
    for (const item of byScreen.get(screen) ?? []) {
      const properties = { className: isUnchecked(item) ? "unchecked" : "", title: item.id };
      add(make("div", properties, make("b", {}, item.kind), item.question ?? ""), stopOf(item), item.id === here.id);
    }
  }
  byId("list").replaceChildren(rows);
  byId("list").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function showSaving() {
  const waiting = suite.outbox.length, changes = waiting === 1 ? "1 change" : `${waiting} changes`;
  byId("saving").textContent = suite.failure ? `${changes} not saved` : waiting ? "Saving…" : "Saved";
  byId("failure").hidden = !suite.failure;
  byId("failure-text").textContent = suite.failure ? `Not saved. ${suite.failure}` : "";
}

/** Store the edit as one change, which also accepts the case. Says whether it could; if not, the page says why. */
function saveEdit() {
  takeBox();
  if (fresh?.kind === "click" && !drawn) {
    startBox();
    form.complain("Not saved yet: draw the box, or cancel with Esc.");
    return false;
  }
  const typed = form.changes();
  if (!typed) return false;
  const changes = { ...drawn, ...typed };
  if (fresh) here = { screen: here.screen, id: suite.add({ ...fresh, ...changes }) };
  else if (Object.keys(changes).length || isUnchecked(inHand())) suite.edit(here.id, changes);
  return true;
}

const isEdited = () => mode !== "review" && (form.isChanged || String(stage.box ?? "") !== String(inHand().box ?? ""));

/** Before going elsewhere, save whatever was typed or drawn. Says whether the way is clear. */
const leaveEdit = () => !isEdited() || saveEdit();

function startCase(kind) {
  fresh = { kind, image: here.screen };
  show();
  kind === "click" ? startBox() : form.focus();
}

function startBox() {
  if (inHand()?.kind !== "click") return;
  setMode("box");
  stage.startPicking();
}

/** The mouse redraws the box of a click case. On any other it starts a new case, unless that one is being edited. */
function mayDraw() {
  if (mode === "review" || inHand().kind === "click") return true;
  form.complain("Save or cancel this case before you draw a box.");
  return false;
}

const holdsCentreOf = ([x1, y1, x2, y2], [left, top, right, bottom]) =>
  2 * x1 <= left + right && left + right <= 2 * x2 && 2 * y1 <= top + bottom && top + bottom <= 2 * y2;

/** Make the stage's box part of the edit. The name and the look of an element do not follow a box that leaves it. */
function takeBox() {
  const { box, element } = stage, item = inHand(), old = drawn?.box ?? item.box;
  if (!box || String(box) === String(old)) return;
  drawn = { box, from_tree: element?.from_tree || null };
  if (old && !(holdsCentreOf(old, box) && holdsCentreOf(box, old))) form.suggest({ label: "", target: "" });
  if (element) form.suggest({ label: element.name, ...(fresh && { question: element.name }) });
}

/** A new box is all that an existing case needs, unless its fields are being edited too. */
function boxDrawn() {
  if (inHand()?.kind !== "click") form.show((fresh = { kind: "click", image: here.screen }));
  if (mode !== "type" && !(fresh && stage.box)) return saveEdit() && go(here);
  takeBox();
  form.complain("");
  showCases();
  form.focus();
}

async function reload() {
  const isIdle = () => mode === "review";
  stage.retry();
  try {
    if (await suite.load(isIdle)) go(here.screen ? here : stops().find(stop => stop.id && isUnchecked(suite.find(stop.id))));
  } catch (error) {
    form.complain(error.message);
  }
}

const COMMANDS = {
  accept() {
    if (!here.id) return;
    if (isUnchecked(inHand())) suite.edit(here.id, {});
    go(nextToCheck());
  },
  drop() {
    if (!here.id) return;
    const all = stops(), next = nextToCheck(), previous = all[placeIn(all) - 1];
    suite.drop(here.id);
    go(next === here && previous?.screen === here.screen ? previous : next);
  },
  undo() {
    const item = suite.find(suite.undo());
    go(item ? stopOf(item) : here);
  },
  edit: () => here.id && form.focus(),
  box: startBox,
  zoom: () => stage.toggleZoom(),
  finish: () => (mode === "box" ? boxDrawn() : saveEdit() && go(here)),
  cancel: () => go(here),
  retry: () => suite.retry().then(reload),
  discard() {
    if (!suite.failure) return;
    suite.discard().then(reload);
    mode === "review" || !inHand() ? go(here) : showCases();
  },
  next: () => goBy(1),
  previous: () => goBy(-1),
  nextScreen: () => goByScreens(1),
  previousScreen: () => goByScreens(-1),
  ...Object.fromEntries(Object.keys(FIELDS).map(kind => [kind, () => startCase(kind)])),
};

const REVIEW_KEYS = {
  a: "accept", d: "drop", delete: "drop", e: "edit", b: "box", u: "undo", z: "zoom", r: "retry", x: "discard",
  j: "next", arrowdown: "next", k: "previous", arrowup: "previous",
  l: "nextScreen", arrowright: "nextScreen", h: "previousScreen", arrowleft: "previousScreen",
  1: "identity", 2: "read", 3: "click", 4: "activity", 5: "absent",
};

/** What a key does, or nothing if it is the browser's. */
function actionOf(event) {
  const key = event.key.toLowerCase(), isChord = event.ctrlKey || event.metaKey;
  if (event.isComposing) return null;
  if (mode === "review") {
    if (isChord || event.altKey) return isChord && key === "z" && !event.shiftKey ? COMMANDS.undo : null;
    const name = REVIEW_KEYS[key] ?? REVIEW_KEYS[event.code.replace("Digit", "")]; // French keyboards shift digits
    // A key that is held down must not judge cases that nobody has seen.
    return event.repeat && (name === "accept" || name === "drop") ? null : COMMANDS[name];
  }
  if (key === "escape") return COMMANDS.cancel;
  if (key === "enter") {
    const isNewLine = event.shiftKey || form.isList(event.target);
    if (!isChord && (isNewLine || event.target.matches("button"))) return null;
    return event.repeat ? () => {} : COMMANDS.finish;
  }
  if (mode === "type" || isChord) return null;
  if (event.key in ARROWS) {
    const [dx, dy] = ARROWS[event.key].map(along => along * (event.altKey ? 1 : STEP));
    return () => stage.nudge(dx, dy, event.shiftKey);
  }
  return /^[a-z]$/.test(key) ? () => stage.type(key) : null;
}

addEventListener("keydown", event => {
  const action = here.screen && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});

for (const button of document.querySelectorAll("[data-do]")) {
  button.onmousedown = event => event.preventDefault(); // The focus stays in the form.
  // The second half of a double click would land on the next case, or on a button that has only just appeared.
  button.onclick = event => here.screen && event.detail < 2 && COMMANDS[button.dataset.do]();
}

form.element.addEventListener("focusin", () => {
  if (mode === "box") takeBox();
  if (stage.box) stage.stopPicking();
  setMode("type");
});

addEventListener("beforeunload", event => (suite.outbox.length || isEdited()) && event.preventDefault());
addEventListener("focus", reload); // `capture` may have added to the suite meanwhile
showSaving();
reload();
