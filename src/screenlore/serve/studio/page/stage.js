// The live screen: its frames, the outline under the pointer, and the inputs that go to the app.
import {byId, call, make, pause} from "./common.js";

const DOUBLE_CLICK_MS = 230;
const HOVER_MS = 120;
const DRAG_PIXELS = 6;
const MODIFIERS = {ctrlKey: "Control", altKey: "Alt", shiftKey: "Shift", metaKey: "Meta"};
const NAMED_KEYS = /^(Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d+)$/;
const canvas = byId("screen"),
  picture = byId("picture"),
  keys = byId("keys");

const heldIn = event =>
  Object.keys(MODIFIERS)
    .filter(flag => event[flag])
    .map(flag => MODIFIERS[flag]);
const areaOf = ([x1, y1, x2, y2]) => (x2 - x1) * (y2 - y1);

function pointOf({clientX, clientY}) {
  const {left, top, width, height} = canvas.getBoundingClientRect();
  const along = (share, length) => Math.max(0, Math.min(Math.round(share * length), length - 1));
  return [along((clientX - left) / width, canvas.width), along((clientY - top) / height, canvas.height)];
}

function place(element, [x1, y1, x2, y2]) {
  const across = pixels => `${(100 * pixels) / canvas.width}%`,
    down = pixels => `${(100 * pixels) / canvas.height}%`;
  Object.assign(element.style, {
    left: across(x1),
    top: down(y1),
    width: across(x2 - x1),
    height: down(y2 - y1),
  });
  return element;
}

export class Stage {
  #elements = [];
  #view = null;
  #pointer = null;
  #outlined = null;
  #press = null;
  #click = null;
  #wheel = null;
  #hoverTimer = 0;

  /** `send` takes an input for the app. `choose` takes a point, and says whether it has used the click. */
  constructor({send, choose, passesHovers}) {
    Object.assign(this, {send, choose, passesHovers});
    picture.onpointermove = event => this.#move(event);
    picture.onpointerleave = () => this.#point(null);
    picture.onpointerdown = event => this.#down(event);
    picture.onpointerup = event => this.#up(event);
    picture.oncontextmenu = picture.onmousedown = event => event.preventDefault();
    picture.addEventListener("wheel", event => this.#scroll(event), {passive: false});
    keys.onkeydown = event => this.#key(event);
    keys.oninput = event => this.#text(event);
    keys.addEventListener("compositionend", event => this.#text(event));
    this.#showFrames();
  }

  update({elements, view}) {
    this.#elements = elements;
    if (view !== this.#view) [this.#view, this.#outlined] = [view, null];
    this.#point(this.#pointer);
  }

  showFound(matches, status) {
    byId("found").className = status;
    byId("found").replaceChildren(
      ...matches.filter(each => each.box).map(each => place(make("div"), each.box)),
    );
  }

  async #showFrames() {
    for (let time = 0; ; await pause(40)) {
      try {
        const response = await fetch(`api/frame?after=${time}`);
        if (response.status === 204) continue;
        const image = await createImageBitmap(await response.blob());
        time = response.headers.get("Frame-Time");
        if (canvas.width !== image.width || canvas.height !== image.height) {
          [canvas.width, canvas.height] = [image.width, image.height];
          canvas.style.setProperty("--aspect", image.width / image.height);
          canvas.style.setProperty("--width", `${image.width}px`);
        }
        canvas.getContext("2d").drawImage(image, 0, 0);
        image.close();
      } catch {
        await pause(1000);
      }
    }
  }

  // The boxes are at hand, so the outline waits for nothing. Only the name is asked for.
  async #point(point) {
    this.#pointer = point;
    const holds = ({box: [x1, y1, x2, y2]}) =>
      point && x1 - 2 <= point[0] && point[0] <= x2 + 2 && y1 - 2 <= point[1] && point[1] <= y2 + 2;
    const [element] = this.#elements.filter(holds).sort((a, b) => areaOf(a.box) - areaOf(b.box));
    byId("outline").hidden = byId("tip").hidden = !element;
    const key = element ? String(element.box) : null;
    if (key === this.#outlined) return;
    this.#outlined = key;
    if (!element) return;
    place(byId("outline"), element.box);
    this.#showTip(element.kind, "");
    const about = await call(`about?x=${point[0]}&y=${point[1]}`).catch(() => ({}));
    if (key === this.#outlined && about.kind)
      this.#showTip([about.kind, ...about.states].join(" · "), about.name || "no name: it will be a crop");
  }

  #showTip(kind, name) {
    [byId("tip-kind").textContent, byId("tip-name").textContent] = [kind, name];
    const [tip, stage, outline] = ["tip", "stage", "outline"].map(id => byId(id).getBoundingClientRect());
    const below = outline.bottom + 8 - stage.top,
      above = outline.top - 8 - tip.height - stage.top;
    byId("tip").style.left = `${Math.max(0, Math.min(outline.left - stage.left, stage.width - tip.width))}px`;
    byId("tip").style.top = `${below + tip.height <= stage.height ? below : Math.max(above, 0)}px`;
  }

  #move(event) {
    const point = pointOf(event);
    this.#point(point);
    clearTimeout(this.#hoverTimer);
    if (this.#press) {
      const ends = {
        x1: this.#press.point[0] / canvas.width,
        y1: this.#press.point[1] / canvas.height,
        x2: point[0] / canvas.width,
        y2: point[1] / canvas.height,
      };
      for (const [name, share] of Object.entries(ends))
        byId("trail").firstChild.setAttribute(name, `${100 * share}%`);
      byId("trail").removeAttribute("hidden");
    } else if (this.passesHovers()) {
      this.#hoverTimer = setTimeout(() => this.#send({kind: "hover", point}), HOVER_MS);
    }
  }

  #down(event) {
    keys.focus({preventScroll: true});
    picture.setPointerCapture(event.pointerId);
    clearTimeout(this.#hoverTimer);
    clearTimeout(this.#click?.timer);
    this.#press = {point: pointOf(event), x: event.clientX, y: event.clientY};
  }

  #up(event) {
    const press = this.#press;
    this.#press = null;
    byId("trail").setAttribute("hidden", "");
    if (!press || this.choose(press.point)) return;
    if (Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS)
      return this.#send({kind: "drag", point: press.point, to: pointOf(event)});
    const button = ["left", "middle", "right"][event.button] ?? "left",
      earlier = this.#click?.input;
    const isRepeat =
      earlier?.button === button &&
      Math.hypot(...earlier.point.map((at, i) => at - press.point[i])) <= DRAG_PIXELS;
    if (!isRepeat) this.#flush();
    const input = {
      kind: "click",
      point: press.point,
      button,
      count: isRepeat ? Math.min(earlier.count + 1, 3) : 1,
      keys: heldIn(event),
    };
    // A click waits a moment, since a second one would make it another step.
    this.#click = {input, timer: setTimeout(() => this.#flush(), DOUBLE_CLICK_MS)};
  }

  #flush() {
    const click = this.#click;
    this.#click = null;
    clearTimeout(click?.timer);
    if (click) this.send(click.input);
  }

  #send(input) {
    this.#flush();
    this.send(input);
  }

  #scroll(event) {
    event.preventDefault();
    const unit = [1, 40, canvas.height][event.deltaMode],
      now = performance.now();
    // One gesture scrolls one pane, though the pointer drifts.
    if (!this.#wheel || now - this.#wheel.time > 500) this.#wheel = {point: pointOf(event), to: [0, 0]};
    const wheel = Object.assign(this.#wheel, {time: now});
    const axis = Math.abs(event.deltaX) > Math.abs(event.deltaY) ? 0 : 1;
    wheel.to[axis] += unit * (axis ? event.deltaY : event.deltaX);
    wheel.timer ??= setTimeout(() => {
      const to = wheel.to.map(Math.round);
      Object.assign(wheel, {to: [0, 0], timer: null});
      if (to[0] || to[1]) this.#send({kind: "scroll", point: wheel.point, to});
    }, 70);
  }

  #key(event) {
    const held = heldIn(event),
      isCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    const isPaste = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "v";
    const isKey = NAMED_KEYS.test(event.key) || (isCommand && /^[ -~]$/.test(event.key));
    if (event.key === "F6" || event.isComposing || isPaste || !isKey) return;
    event.preventDefault();
    event.stopPropagation();
    this.#send({kind: "press", keys: [...held, event.key]});
  }

  #text(event) {
    if (event.isComposing || !keys.value) return;
    this.#send({kind: "type", text: keys.value});
    keys.value = "";
  }
}
