import { byId, call, make } from "./common.js";

const LETTERS = "asdfghjklqwertyuiopzxcvbnm";
// In pixels of the page. A drag that is thinner or shorter than this is a click that slipped.
const THINNEST_DRAG = 5, SHORTEST_DRAG = 12;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const area = ([x1, y1, x2, y2]) => (x2 - x1) * (y2 - y1);

/** The screenshot, with one box on it. Boxes are [x1, y1, x2, y2] in the image's own pixels. */
export class Stage {
  box = null;
  /** The element that the box was snapped to, if it has not been moved since. */
  element = null;
  #image = byId("image");
  #screen = null;
  #elements = new Map();
  #hints = [];
  #typed = "";
  #isPicking = false;
  #hasFailed = false;

  /** `mayDraw` is asked when a drag begins, and `onDrawn` is called when the mouse has made a box. */
  constructor(mayDraw, onDrawn) {
    this.#image.onload = () => this.#loaded();
    this.#image.onerror = () => this.#failed();
    byId("picture").onpointerdown = event => event.button === 0 && this.#drag(event, mayDraw, onDrawn);
  }

  show(screen, box) {
    if (screen !== this.#screen) this.#load(screen);
    this.retry();
    this.stopPicking();
    this.#setBox(box ?? null);
  }

  /** Ask again for a screenshot that did not come. */
  retry() {
    if (this.#hasFailed) this.#load(this.#screen);
  }

  stopPicking() {
    this.#isPicking = false;
    this.#drawHints();
  }

  toggleZoom() {
    byId("stage").classList.toggle("full-size");
    this.#drawBox();
  }

  /** Put letters on the elements that a box can snap to. */
  async startPicking() {
    this.#isPicking = true;
    this.#hints = [];
    this.#typed = "";
    const screen = this.#screen, note = byId("snapping");
    note.textContent = "Looking for elements…";
    const elements = await this.#elementsHere();
    if (screen !== this.#screen) return;
    const code = place => (elements.length > 26 ? LETTERS[Math.floor(place / 26)] : "") + LETTERS[place % 26];
    this.#hints = elements.map((element, place) => ({ element, code: code(place) }));
    note.textContent = elements.length ? "Type an element's letters to snap to it." : "No elements were found.";
    this.#drawHints();
  }

  /** A letter of an element's code. One that fits none starts afresh. */
  type(letter) {
    const typed = this.#typed + letter, fitting = this.#hints.filter(({ code }) => code.startsWith(typed));
    const chosen = fitting.find(({ code }) => code === typed);
    this.#typed = fitting.length && !chosen ? typed : "";
    if (chosen) this.#setBox(chosen.element.box, chosen.element);
    this.#drawHints();
  }

  /** Move the box, or with `sizing` its bottom right corner. The first nudge makes one in the middle. */
  nudge(dx, dy, sizing) {
    const [width, height] = this.#size(), [x, y] = [width >> 1, height >> 1];
    if (!this.#isLoaded()) return;
    if (!this.box) return this.#setBox([Math.max(x - 40, 0), Math.max(y - 15, 0), Math.min(x + 40, width), Math.min(y + 15, height)]);
    const [x1, y1, x2, y2] = this.box;
    if (sizing) return this.#setBox([x1, y1, clamp(x2 + dx, x1 + 1, width), clamp(y2 + dy, y1 + 1, height)]);
    [dx, dy] = [clamp(dx, -x1, width - x2), clamp(dy, -y1, height - y2)];
    this.#setBox([x1 + dx, y1 + dy, x2 + dx, y2 + dy]);
  }

  #size() {
    return [this.#image.naturalWidth, this.#image.naturalHeight];
  }

  #isLoaded() {
    return !byId("picture").hidden;
  }

  #load(screen) {
    this.#screen = screen;
    this.#hasFailed = false;
    // Or the last screenshot would stand in for this one while it loads.
    byId("picture").hidden = byId("no-picture").hidden = true;
    this.#image.src = `api/image?name=${encodeURIComponent(screen)}`;
  }

  #loaded() {
    const [width, height] = this.#size();
    this.#image.style.setProperty("--aspect", width / height);
    this.#image.style.setProperty("--is-tall", Number(height > 2.5 * width));
    byId("picture").hidden = false;
    this.#drawBox();
    this.#drawHints();
  }

  async #failed() {
    const screen = this.#screen;
    this.#hasFailed = true;
    const why = await call(`image?name=${encodeURIComponent(screen)}`).catch(error => error.message);
    if (screen !== this.#screen || !this.#hasFailed) return;
    byId("no-picture-text").textContent = why;
    byId("no-picture").hidden = false;
  }

  #elementsHere() {
    const screen = this.#screen;
    if (!this.#elements.has(screen)) {
      const forget = () => (this.#elements.delete(screen), []);
      this.#elements.set(screen, call(`elements?name=${encodeURIComponent(screen)}`).catch(forget));
    }
    return this.#elements.get(screen);
  }

  #drag(down, mayDraw, onDrawn) {
    const picture = byId("picture"), screen = this.#screen, [x, y] = this.#pointOf(down), before = [this.box, this.element];
    let dragged = false;
    down.preventDefault();
    picture.setPointerCapture(down.pointerId);
    picture.onpointermove = move => {
      const [toX, toY] = this.#pointOf(move), scale = this.#image.clientWidth / this.#size()[0];
      const box = [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
      const sides = [toX - x, toY - y].map(side => Math.abs(side) * scale);
      dragged = Math.min(...sides) >= THINNEST_DRAG && Math.hypot(...sides) >= SHORTEST_DRAG && mayDraw();
      this.#setBox(...(dragged ? [box, null] : before), false);
    };
    picture.onpointerup = picture.onpointercancel = async ({ type }) => {
      picture.onpointermove = picture.onpointerup = picture.onpointercancel = null;
      if (type === "pointercancel") return this.#setBox(...before, false);
      if (screen !== this.#screen) return;
      if (dragged) return onDrawn();
      if (!this.#isPicking) return; // A click that only brings the window forward must change nothing.
      const isUnder = ({ box: [x1, y1, x2, y2] }) => x1 <= x && x <= x2 && y1 <= y && y <= y2;
      const [smallest] = (await this.#elementsHere()).filter(isUnder).sort((a, b) => area(a.box) - area(b.box));
      if (!smallest || !this.#isPicking || screen !== this.#screen) return;
      this.#setBox(smallest.box, smallest);
      onDrawn();
    };
  }

  #pointOf({ clientX, clientY }) {
    const shown = this.#image.getBoundingClientRect(), [width, height] = this.#size();
    const along = (offset, length, side) => Math.round(clamp(offset / length, 0, 1) * side);
    return [along(clientX - shown.left, shown.width, width), along(clientY - shown.top, shown.height, height)];
  }

  #setBox(box, element = null, follow = true) {
    Object.assign(this, { box, element });
    this.#drawBox(follow);
  }

  #place(element, [x1, y1, x2, y2]) {
    const [width, height] = this.#size(), share = (part, whole) => `${(100 * part) / whole}%`;
    Object.assign(element.style, {
      left: share(x1, width),
      top: share(y1, height),
      width: share(x2 - x1, width),
      height: share(y2 - y1, height),
    });
    return element;
  }

  #drawBox(follow = true) {
    const isShown = Boolean(this.box) && this.#isLoaded();
    byId("box").hidden = byId("close-up").hidden = !isShown;
    if (!isShown) return;
    this.#place(byId("box"), this.box);
    if (follow) byId("box").scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#drawCloseUp();
  }

  #drawCloseUp() {
    const canvas = byId("close-up"), pen = canvas.getContext("2d"), [x1, y1, x2, y2] = this.box;
    const scale = Math.min(4, canvas.width / (1.5 * (x2 - x1)), canvas.height / (1.5 * (y2 - y1)));
    pen.reset();
    pen.setTransform(scale, 0, 0, scale, (canvas.width - scale * (x1 + x2)) / 2, (canvas.height - scale * (y1 + y2)) / 2);
    pen.drawImage(this.#image, 0, 0);
    pen.strokeStyle = getComputedStyle(byId("box")).outlineColor;
    pen.lineWidth = 3 / scale;
    pen.strokeRect(x1, y1, x2 - x1, y2 - y1);
  }

  #drawHints() {
    const hints = this.#isPicking && this.#isLoaded() ? this.#hints : [];
    const drawn = ({ element, code }) => this.#place(make("div", { title: element.name }, make("span", {}, code)), element.box);
    byId("hints").replaceChildren(...hints.filter(({ code }) => code.startsWith(this.#typed)).map(drawn));
  }
}
