// The list of steps: choosing, editing, moving and deleting them.
import {byId, drafts, make} from "./common.js";

const list = byId("steps");

function highlighted(source) {
  return source.split("\n").flatMap((line, index) => {
    const start = index ? ["\n"] : [],
      found = /^( *)- ([a-z_]+)(.*)/.exec(line);
    if (line.trimStart().startsWith("#")) return [...start, make("i", {}, line)];
    if (!found) return [...start, line];
    const className = /^(expect|wait|check)/.test(found[2]) ? "check" : "";
    return [...start, found[1] && `${found[1]}- `, make("b", {className}, found[2]), found[3]];
  });
}

export class Steps {
  chosen = null;
  #state = {steps: []};
  #drawn = "";

  /** `edit` resolves to whether the change was saved. */
  constructor({edit, run, onChoose}) {
    Object.assign(this, {edit, run, onChoose});
    list.onkeydown = event => this.#key(event);
  }

  update(state) {
    const was = this.#state;
    this.#state = state;
    const active = state.steps.findIndex(step => step.mark === "running" || step.mark === "failed");
    if (active >= 0 && was.steps[active]?.mark !== state.steps[active].mark) this.chosen = active;
    else if (state.steps.length > was.steps.length && was.version)
      this.chosen = Math.max(state.cursor - 1, 0);
    if (this.chosen !== null)
      this.chosen = state.steps.length ? Math.min(this.chosen, state.steps.length - 1) : null;
    this.#draw();
  }

  focus() {
    (list.children[this.chosen ?? 0] ?? byId("new-step")).focus();
  }

  #draw() {
    const {steps, cursor} = this.#state,
      editing = this.#editing();
    const picture = JSON.stringify([steps, cursor, this.chosen, editing?.index]);
    if (picture === this.#drawn) return;
    this.#drawn = picture;
    const hadFocus = list.contains(document.activeElement);
    list.replaceChildren(...steps.map((step, index) => this.#item(step, index, editing)));
    const item = list.children[editing?.index ?? this.chosen];
    item?.scrollIntoView({block: "nearest"});
    if (hadFocus) (item?.querySelector("textarea") ?? item ?? byId("new-step")).focus();
  }

  // A draft follows its step. If the step has gone, the draft waits in the field for a new one.
  #editing() {
    const draft = drafts.get("step"),
      sources = this.#state.steps.map(step => step.source);
    if (!draft || sources[draft.index] === draft.source) return draft;
    if (sources.includes(draft.source)) return {...draft, index: sources.indexOf(draft.source)};
    if (!sources.includes(draft.text)) byId("new-step").value ||= draft.text;
    drafts.drop("step");
    return null;
  }

  #item(step, index, editing) {
    const {cursor} = this.#state;
    const tool = (title, sign, act) =>
      make(
        "button",
        {title, ariaLabel: title, tabIndex: -1, onclick: event => (event.stopPropagation(), act())},
        sign,
      );
    const tools = make(
      "span",
      {className: "tools"},
      tool("Run this step", "▶", () => this.run(index, index + 1)),
      tool("Edit", "✎", () => this.#startEditing(index)),
      tool("Move up", "↑", () => this.#move(index, -1)),
      tool("Move down", "↓", () => this.#move(index, 1)),
      tool("Delete", "✕", () => this.#delete(index)),
    );
    const parts =
      editing?.index === index
        ? [this.#editor(editing)]
        : [make("span", {className: "source"}, ...highlighted(step.source)), tools];
    const item = make(
      "li",
      {
        className: `${step.mark} ${cursor === index ? "cursor" : ""}`,
        tabIndex: index === (this.chosen ?? 0) ? 0 : -1,
      },
      ...parts,
    );
    if (index === this.chosen) item.ariaCurrent = "step";
    if (editing?.index !== index)
      item.onclick = event => (event.detail > 1 ? this.#startEditing(index) : this.#choose(index));
    return item;
  }

  #editor(draft) {
    const area = make("textarea", {value: draft.text, ariaLabel: "The step", spellcheck: false});
    area.oninput = () => drafts.set("step", {...draft, text: area.value});
    area.onkeydown = async event => {
      if (event.key !== "F6") event.stopPropagation();
      const saves = event.key === "Enter" && !event.shiftKey && !event.isComposing;
      if (!saves && event.key !== "Escape") return;
      event.preventDefault();
      const change = {kind: "splice", start: draft.index, stop: draft.index + 1, text: area.value};
      if (saves && area.value !== draft.source && !(await this.edit(change))) return;
      if (byId("new-step").value === area.value) byId("new-step").value = "";
      drafts.drop("step");
      this.#draw();
    };
    return area;
  }

  #startEditing(index) {
    const {source} = this.#state.steps[index];
    this.chosen = index;
    drafts.set("step", {index, source, text: source});
    this.#draw();
    list.querySelector("textarea").focus();
  }

  #choose(index) {
    if (!this.#state.steps[index]) return;
    this.chosen = index;
    this.#draw();
    this.focus();
    this.onChoose(index);
  }

  async #move(index, by) {
    if (this.#state.steps[index + by] && (await this.edit({kind: "move", start: index, stop: index + by})))
      this.#choose(index + by);
  }

  #delete(index) {
    this.edit({kind: "splice", start: index, stop: index + 1});
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey) return;
    const index = [...list.children].indexOf(event.target),
      by = {ArrowUp: -1, ArrowDown: 1}[event.key];
    const acts = {
      Enter: () => this.#startEditing(index),
      Delete: () => this.#delete(index),
      Backspace: () => this.#delete(index),
      Home: () => this.#choose(0),
      End: () => this.#choose(list.children.length - 1),
      r: () => this.run(index, index + 1),
      R: () => this.run(index, null),
    };
    const act = by
      ? () => (event.altKey ? this.#move(index, by) : this.#choose(index + by))
      : acts[event.key];
    if (index < 0 || !act) return;
    event.preventDefault();
    act();
  }
}
