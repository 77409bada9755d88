import { call } from "./common.js";

export const isUnchecked = item => item.origin !== "accepted";
const without = (cases, id) => cases.filter(item => item.id !== id);

/**
 * The suite as the page shows it. A change shows at once, and waits in an outbox until the server has stored
 * it, so the keys never wait for the disk. A change that fails holds back those behind it.
 */
export class Suite {
  name = "";
  screens = [];
  /** What is on disk, with the changes in the outbox applied. */
  cases = [];
  outbox = [];
  failure = null;
  #stored = [];
  #history = [];
  #changes = 0;
  #sending = false;

  /** `onSaving` is called whenever `outbox` or `failure` has changed. */
  constructor(onSaving) {
    this.onSaving = onSaving;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** Take what is on disk, unless that would hide a change or `isWanted` says no. Says whether it did. */
  async load(isWanted = () => true) {
    const changes = this.#changes;
    if (this.outbox.length) return false;
    const { name, screens, cases } = await call("suite");
    if (changes !== this.#changes || !isWanted()) return false;
    Object.assign(this, { name, screens, cases });
    this.#stored = cases;
    return true;
  }

  find(id) {
    return this.cases.find(item => item.id === id);
  }

  /** A change to null removes its key. With no changes, this accepts the case. */
  edit(id, changes) {
    const edited = item => (item.id === id ? { ...item, ...changes, origin: "accepted" } : item);
    this.#change("edit", id, { id, changes }, cases => cases.map(edited));
  }

  drop(id) {
    this.#change("drop", id, { id }, cases => without(cases, id));
  }

  /** Returns the new case's id. */
  add(row) {
    const stem = `${row.image.split(/[/\\]/).pop().replace(/\.\w+$/, "")}-${row.kind}`;
    const id = `${stem}-${crypto.randomUUID().slice(0, 6)}`;
    row = { id, ...row, origin: "accepted" };
    this.#change("add", id, { row }, cases => [...cases, row]);
    return id;
  }

  /** Returns the id of the case that it touched. */
  undo() {
    const undone = this.#history.pop();
    if (!undone) return undefined;
    const { id, place, before } = undone;
    const apply = cases => without(cases, id).toSpliced(place, 0, ...(before ? [before] : []));
    // The server's reply to a change is what it needs to take that change back.
    this.#post({ path: "undo", id, undone, body: () => undone.reply, apply });
    return id;
  }

  retry() {
    this.failure = null;
    return this.#send();
  }

  /** Give up the change that failed, and send the rest. */
  discard() {
    const failed = this.outbox.shift();
    this.outbox = this.outbox.filter(({ undone }) => undone !== failed);
    this.#history = [...this.#history.filter(change => change !== failed), ...(failed.undone ? [failed.undone] : [])];
    this.cases = this.outbox.reduce((cases, { apply }) => apply(cases), this.#stored);
    return this.retry();
  }

  #change(path, id, body, apply) {
    const before = this.find(id), change = { path, id, body: () => body, apply, before, place: this.cases.indexOf(before) };
    this.#history.push(change);
    this.#post(change);
  }

  #post(change) {
    this.#changes++;
    this.cases = change.apply(this.cases);
    this.outbox.push(change);
    this.#send();
  }

  async #send() {
    this.onSaving();
    if (this.#sending) return;
    this.#sending = true;
    while (this.outbox.length && !this.failure) {
      const [change] = this.outbox;
      try {
        change.reply = await call(change.path, change.body());
        this.#stored = change.apply(this.#stored);
        this.outbox.shift();
      } catch (error) {
        this.failure = `${change.id}: ${error.message}`;
      }
      this.onSaving();
    }
    this.#sending = false;
  }
}
