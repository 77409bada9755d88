import { call } from "./common.js";

export const isUnchecked = item => item.origin !== "accepted";

/**
 * The suite as the page shows it. A change shows at once, and waits in an outbox until the server has stored
 * it, so the keys never wait for the disk. A change that fails holds back those behind it.
 */
export class Suite {
  name = "";
  screens = [];
  cases = [];
  outbox = [];
  failure = null;
  #undoing = [];
  #changes = 0;
  #sending = false;

  /** `onSaving` is called whenever `outbox` or `failure` has changed. */
  constructor(onSaving) {
    this.onSaving = onSaving;
  }

  get canUndo() {
    return this.#undoing.length > 0;
  }

  /** Take what is on disk, unless that would hide a change or `isWanted` says no. Says whether it did. */
  async load(isWanted = () => true) {
    const changes = this.#changes;
    if (this.outbox.length) return false;
    const { name, screens, cases } = await call("suite");
    if (changes !== this.#changes || !isWanted()) return false;
    Object.assign(this, { name, screens, cases });
    return true;
  }

  find(id) {
    return this.cases.find(item => item.id === id);
  }

  /** A change to null removes its key. With no changes, this accepts the case. */
  edit(id, changes) {
    changes = { origin: "accepted", ...changes };
    const item = this.find(id), keys = [...Object.keys(changes), ...(changes.box ? ["polygon"] : [])];
    const before = Object.fromEntries(keys.map(key => [key, item[key] ?? null]));
    this.#change(id, changes.box ? { ...changes, polygon: null } : changes);
    this.#undoing.push({ id, undo: () => this.#change(id, before) });
  }

  drop(id) {
    const item = this.find(id), place = this.cases.indexOf(item), before = this.cases[place + 1]?.id;
    const dropping = this.#remove(id);
    // The server's reply is the row as the file had it, with any notes that the page does not show.
    const undo = () => this.#insert(item, place, () => ({ row: dropping.reply, before }));
    this.#undoing.push({ id, undo });
  }

  /** Returns the new case's id. */
  add(row) {
    const stem = `${row.image.split(/[/\\]/).pop().replace(/\.\w+$/, "")}-${row.kind}`;
    const id = `${stem}-${crypto.randomUUID().slice(0, 6)}`;
    row = { id, ...row, origin: "accepted" };
    this.#insert({ ...row }, this.cases.length, () => ({ row }));
    this.#undoing.push({ id, undo: () => this.#remove(id) });
    return id;
  }

  /** Returns the id of the case that it touched. */
  undo() {
    const last = this.#undoing.pop();
    last?.undo();
    return last?.id;
  }

  retry() {
    this.failure = null;
    return this.#send();
  }

  /** Give up the change that failed, and send the rest. */
  async discard() {
    this.outbox.shift();
    this.#undoing = [];
    await this.retry();
  }

  #change(id, changes) {
    Object.assign(this.find(id) ?? {}, changes);
    this.#post("edit", id, () => ({ id, changes }));
  }

  #remove(id) {
    this.cases = this.cases.filter(item => item.id !== id);
    return this.#post("drop", id, () => ({ id }));
  }

  #insert(item, place, body) {
    this.cases.splice(place, 0, item);
    this.#post("add", item.id, body);
  }

  #post(path, id, body) {
    const letter = { path, id, body };
    this.#changes++;
    this.outbox.push(letter);
    this.#send();
    return letter;
  }

  async #send() {
    this.onSaving();
    if (this.#sending) return;
    this.#sending = true;
    while (this.outbox.length && !this.failure) {
      const [letter] = this.outbox;
      try {
        letter.reply = await call(letter.path, letter.body());
        this.outbox.shift();
      } catch (error) {
        this.failure = `${letter.id}: ${error.message}`;
      }
      this.onSaving();
    }
    this.#sending = false;
  }
}
