// The page draws the server's state. It keeps nothing of its own but drafts, the mode and the chosen step.
import {byId, call, drafts, make, pause} from "./common.js";
import {Stage} from "./stage.js";
import {Steps} from "./steps.js";

let state = null,
  refusal = "",
  isPicking = false,
  isGone = false,
  found = null;
let requests = Promise.resolve(),
  waiting = 0;

const mode = () => (isPicking ? "pick" : document.querySelector("[name=mode]:checked").value);

/** Requests go one at a time, so that keys arrive in order. It resolves to whether this one succeeded. */
function post(path, body = {}) {
  waiting++;
  showSaving();
  return (requests = requests.then(async () => {
    let succeeded = true;
    const isHover = body.kind === "hover";
    try {
      await call(path, typeof body === "function" ? body() : body);
      if (!isHover) refusal = "";
      if (!isHover && body.kind !== "type") take(await call("state"));
    } catch (error) {
      succeeded = false;
      if (!isHover) refusal = error.message;
    }
    waiting--;
    draw();
    return succeeded;
  }));
}

const edit = change => post("edit", () => ({version: state.version, ...change}));
const run = (start, stop, afresh = false) => ((isPicking = false), post("run", {start, stop, afresh}));
const send = input => mode() !== "check" && post("input", {...input, record: mode() === "record"});

const stage = new Stage({
  send,
  passesHovers: () =>
    state?.status === "ready" &&
    mode() !== "check" &&
    !isPicking &&
    (state.platform === "browser" || byId("passes").checked),
  choose(point) {
    if (mode() === "pick") post("pick", {point}).then(succeeded => ((isPicking = !succeeded), draw()));
    else if (mode() === "check") post("check", {point});
    else return false;
    return true;
  },
});
const steps = new Steps({
  edit,
  run,
  onChoose: index => state.status !== "running" && post("cursor", {index: index + 1}),
});

function take(news) {
  const earlier = state;
  // Replies may overtake each other. A server that was started again counts from the beginning.
  if (earlier && !isGone && news.revision < earlier.revision) return;
  [state, isGone] = [news, false];
  if (news.view !== earlier?.view) find();
  draw();
}

function showSaving() {
  const words = {opening: "Opening…", running: "Running…", closed: "Screen closed"};
  const isBusy = waiting > 0 || !state?.idle;
  byId("saving").textContent = isGone
    ? "Not connected"
    : (words[state?.status] ?? (isBusy ? "Working…" : "Saved"));
  byId("saving").className = isGone || state?.status === "closed" ? "bad" : "";
}

function draw() {
  showSaving();
  if (!state) return;
  const isRunning = state.status === "running",
    showsText = byId("show-text").ariaPressed === "true" || (!!state.problem && !state.steps.length);
  isPicking &&= !!state.failure?.can_pick;
  Object.assign(document.body.dataset, {status: isGone ? "gone" : state.status, mode: mode()});
  byId("file").textContent = byId("file").title = state.file;
  byId("back").hidden = state.platform === "desktop";
  byId("address-form").hidden = !state.url;
  byId("passing").hidden = state.platform !== "desktop";
  if (document.activeElement !== byId("address")) byId("address").value = state.url;
  [byId("undo").disabled, byId("redo").disabled] = state.history.map(has => !has || isRunning);
  [byId("whole").hidden, byId("steps").hidden, byId("adder").hidden] = [!showsText, showsText, showsText];
  const text = drafts.get("text")?.text ?? state.text;
  if (byId("text").value !== text.replaceAll("\r\n", "\n")) byId("text").value = text;
  stage.update(state);
  steps.update(state);
  byId("run-all").disabled = isRunning || !state.steps.length;
  byId("run-one").disabled = byId("run-on").disabled = isRunning || steps.chosen === null;
  byId("stop").hidden = !isRunning;
  drawOffers();
  drawFailure();
}

function drawOffers() {
  const hints = {
    check: "Click a text or a control to expect it as it is now.",
    pick: "Click what the step should use. Esc cancels.",
  };
  const hint = hints[mode()] ?? state.notice,
    offers = hint ? [] : state.offers,
    key = JSON.stringify([hint, offers]);
  if (byId("offers").dataset.key === key) return;
  byId("offers").dataset.key = key;
  const buttons = offers.map(text =>
    make("button", {title: `expect: ${text}`, onclick: () => post("expect", {text})}, text),
  );
  byId("offers").replaceChildren(hint || (offers.length ? "Expect" : ""), ...buttons);
}

function drawFailure() {
  const failure = refusal
    ? {message: refusal}
    : (state.failure ?? (state.problem ? {message: state.problem} : null));
  const failed = state.steps.findIndex(step => step.mark === "failed"),
    isPaused = failed >= 0 && state.status === "ready";
  const message = isGone
    ? "The studio does not answer. Start it again, and this page will carry on."
    : (failure?.message ?? (isPaused ? `Paused at step ${failed + 1}.` : ""));
  byId("failure").hidden = !message && state.status !== "closed";
  byId("failure-text").textContent = message;
  byId("pick").hidden = isGone || !state.failure?.can_pick;
  byId("retry").hidden = byId("skip").hidden = isGone || !isPaused;
  byId("skip").hidden ||= failed === state.steps.length - 1;
  byId("retry").onclick = () => run(failed, null);
  byId("skip").onclick = () => run(failed + 1, null);
  byId("reopen").hidden = isGone || state.status !== "closed";
  byId("dismiss").hidden = isGone || !(refusal || (state.failure && !isPaused));
  byId("variable").hidden = !failure?.variable;
  byId("value").placeholder = byId("value").ariaLabel = `The value of ${failure?.variable}`;
}

async function find() {
  const query = byId("query").value;
  const answer = query.trim()
    ? await call(`find?query=${encodeURIComponent(query)}`).catch(error => ({why: error.message}))
    : {};
  if (query !== byId("query").value) return;
  found = answer.status === "found" ? answer.matches[0] : null;
  Object.assign(byId("why"), {textContent: answer.why ?? "", className: answer.status ?? ""});
  byId("click-found").disabled = !found;
  stage.showFound(answer.matches ?? [], answer.status ?? "");
}

function onSubmit(id, act) {
  byId(id).onsubmit = event => (event.preventDefault(), act());
}

onSubmit("address-form", () => (send({kind: "go_to", text: byId("address").value}), byId("keys").focus()));
onSubmit("finder", () => {
  if (!found) return;
  if (!stage.choose(found.point)) send({kind: "click", point: found.point});
  if (found.kind === "field") byId("keys").focus();
  byId("query").value = "";
  find();
});
onSubmit("adder", async () => {
  const text = byId("new-step").value;
  if (!text.trim() || !(await edit({kind: "splice", start: state.cursor, stop: state.cursor, text}))) return;
  byId("new-step").value = "";
  drafts.drop("new");
});
onSubmit("whole", async () => {
  const draft = drafts.get("text");
  // If the file has changed under the draft, the first try is refused, and a second overwrites it.
  if (draft && !(await edit({kind: "text", ...draft})))
    return drafts.set("text", {...drafts.get("text"), version: state.version});
  drafts.drop("text");
  draw();
});
onSubmit("variable", async () => {
  await post("variable", {name: state.failure.variable, value: byId("value").value});
  byId("value").value = "";
});
byId("query").oninput = find;
byId("new-step").oninput = () => drafts.set("new", byId("new-step").value);
byId("new-step").value = drafts.get("new") ?? "";
byId("text").oninput = () =>
  drafts.set("text", {version: drafts.get("text")?.version ?? state.version, text: byId("text").value});
byId("show-text").ariaPressed = String(!!drafts.get("text"));
byId("modes").onchange = () => ((isPicking = false), drafts.set("mode", mode()), draw());
document.querySelector(`[name=mode][value=${drafts.get("mode") ?? "record"}]`).checked = true;

const clicks = {
  back: () => send({kind: "go_back"}),
  undo: () => edit({kind: "undo"}),
  redo: () => edit({kind: "redo"}),
  "show-text": () => (byId("show-text").ariaPressed = String(byId("show-text").ariaPressed !== "true")),
  discard: () => drafts.drop("text"),
  "run-all": () => run(0, null, true),
  "run-one": () => run(steps.chosen, steps.chosen + 1),
  "run-on": () => run(steps.chosen, null),
  stop: () => call("stop", {}),
  pick: () => (isPicking = true),
  reopen: () => post("reopen"),
  dismiss: () => post("dismiss"),
};
for (const [id, act] of Object.entries(clicks)) byId(id).onclick = () => (act(), draw());

// While a target is being picked, Esc is the page's and not the app's.
addEventListener(
  "keydown",
  event => {
    if (!isPicking || event.key !== "Escape") return;
    event.stopPropagation();
    isPicking = false;
    draw();
  },
  true,
);

addEventListener("keydown", event => {
  const isTyping = event.target.matches("input:not([type=radio], [type=checkbox]), textarea"),
    isCommand = event.ctrlKey || event.metaKey;
  const key = event.key.toLowerCase();
  if (event.key === "F6") {
    const parts = [
      [byId("stage"), byId("keys")],
      [byId("finder"), byId("query")],
      [document.querySelector("aside"), steps],
    ];
    const at = parts.findIndex(([part]) => part.contains(event.target));
    parts.at(event.shiftKey ? Math.max(at, 0) - 1 : (at + 1) % parts.length)[1].focus();
  } else if (isCommand && key === "enter") byId("run-all").click();
  else if (isCommand && key === "s") byId("whole").requestSubmit();
  else if (isCommand && key === "z" && !isTyping) byId(event.shiftKey ? "redo" : "undo").click();
  else if (key === "/" && !isTyping) byId("query").focus();
  else return;
  event.preventDefault();
});

for (;;) {
  try {
    take(await call(`state?after=${isGone ? -1 : (state?.revision ?? -1)}`));
  } catch {
    isGone = true;
    draw();
    await pause(1000);
  }
}
