import { byId, make } from "./common.js";

const question = (title, usual = "") => ({ key: "question", title, usual, required: true });
const answer = title => ({ key: "answer", title, required: true });
const lines = (key, title) => ({ key, title: `${title}, one on each line`, isList: true });

export const FIELDS = {
  identity: [question("Question", "Which application is this?"), answer("The app's name"), lines("aliases", "Other names")],
  read: [question("Question"), answer("A right reply contains"), lines("aliases", "Or else")],
  click: [
    question("What to click"),
    { key: "label", title: "The element's own name" },
    { key: "target", title: "It is shown as", choices: ["", "text", "icon"] },
  ],
  activity: [question("Question", "What is the user doing on this screen?"), answer("A good reply"), lines("facts", "Key facts")],
  absent: [question("What is not on this screen")],
};

// Of the other kinds (count, detect, masks), only the question is edited here.
const fieldsOf = item => FIELDS[item.kind] ?? [{ key: "question", title: "Question" }];
const shown = (field, item) => (field.isList ? (item[field.key] ?? []).join("\n") : item[field.key] ?? field.usual ?? "");

/** The fields of the case in hand. */
export class Form {
  element = byId("form");
  #fields = [];

  show(item) {
    this.#fields = (item ? fieldsOf(item) : []).map(field => {
      const options = field.choices?.map(value => make("option", { value }, value || "not stated"));
      const input = options ? make("select", {}, ...options) : make("textarea", { rows: 1, dir: "auto" });
      Object.assign(input, { name: field.key, value: shown(field, item) });
      if (field.key === "question") input.maxLength = 2000;
      return { ...field, input, initial: input.value, isStated: item[field.key] != null };
    });
    this.element.replaceChildren(...this.#fields.map(field => make("label", {}, field.title, field.input)));
    this.complain("");
  }

  complain(text) {
    byId("problem").textContent = text;
  }

  get isChanged() {
    return this.#fields.some(({ input, initial }) => input.value !== initial);
  }

  isList(input) {
    return this.#fields.some(field => field.input === input && field.isList);
  }

  /** Go to the first field that must still be filled in, or else to the first. */
  focus() {
    const { input } = this.#missing() ?? this.#fields[0];
    input.focus();
    input.select?.();
  }

  /** Put `values` into their fields, except where the user has typed something of their own. */
  suggest(values) {
    for (const field of this.#fields.filter(({ key }) => key in values)) {
      if (field.input.value === (field.suggested ?? field.initial)) field.input.value = field.suggested = values[field.key];
    }
  }

  /** What differs from the case. While a field that must be filled in is empty, this says so and gives null. */
  changes() {
    const missing = this.#missing();
    if (missing) {
      this.complain(`Not saved yet: fill in “${missing.title}”, or cancel with Esc.`);
      this.focus();
      return null;
    }
    const changes = {};
    for (const field of this.#fields.filter(({ input, initial, isStated }) => input.value !== (isStated ? initial : ""))) {
      const text = field.input.value.trim();
      const value = field.isList ? text.split("\n").map(line => line.trim()).filter(Boolean) : text;
      changes[field.key] = text ? value : null;
    }
    return changes;
  }

  #missing() {
    return this.#fields.find(field => field.required && !field.input.value.trim());
  }
}
