// Takes a tab's screencast in a process of its own, so that it goes on while Python is held up.
// Orders come on stdin and frames leave on stdout, one JSON object a line. It ends when stdin does.
const { createWriteStream } = require("node:fs");
const { createInterface } = require("node:readline");
const { chromium } = require(process.argv[2]);

// Chromium sends this many frames ahead of our acknowledgements, which rides out a slow moment. An
// animation fills the window at once, so a larger one only makes every frame later.
const WINDOW = 8;
// It also holds this many for its main thread, and loses the rest while that is stalled. Pings find stalls.
const POOL = 9;
const PING_SECONDS = 0.1;
// The window of a Chromium that cannot be given one. It also forgets a frame that finds the window full.
const OLD_WINDOW = 3;
// Acknowledging at this pace samples an animation evenly, and keeps the encoder from taking every core.
const PACE_SECONDS = 0.04;
// A slower one lets an encoder that has fallen behind catch up.
const SLOW_PACE_SECONDS = 0.065;
const BEHIND_SECONDS = 0.15;
// Past this, the clock of a remote browser is set differently from ours.
const MAX_LAG_SECONDS = 5;
// As in core/frames.py.
const GAP_SECONDS = 0.1;
const LAG_HALF_LIFE_SECONDS = 5;
const MAX_SORTING_SECONDS = 0.6;
const MAX_BUFFERED_BYTES = 64 * 2 ** 20;

// process.stdout blocks on Windows while nobody reads it.
const output = process.platform === "win32" ? createWriteStream(null, { fd: 1 }) : process.stdout;
output.on("error", () => process.exit());
const write = message => output.write(JSON.stringify(message) + "\n");
const now = () => Date.now() / 1000;
const ignore = () => {};
const sessions = new WeakMap();
let browser;
let stopStream = ignore;

async function sessionOn(target) {
  for (const page of browser
    .contexts()
    .flatMap(context => context.pages())
    .reverse()) {
    try {
      if (!sessions.has(page)) {
        const cdp = await page.context().newCDPSession(page);
        sessions.set(page, { cdp, id: (await cdp.send("Target.getTargetInfo")).targetInfo.targetId });
      }
      if (sessions.get(page).id === target) return sessions.get(page).cdp;
    } catch (error) {
      if (!page.isClosed() && !/closed|No target/i.test(error.message)) throw error;
    }
  }
}

// Only a Chromium that knows of the window refuses an empty one.
function hasWindow(cdp) {
  const refused = cdp.send("Page.startScreencast", { maxFramesInFlight: 0 }).then(
    () => false,
    () => true,
  );
  // An old one leaves the answer to the page, which may be frozen.
  return Promise.race([refused, cdp.send("Target.getTargetInfo").then(() => false, ignore)]);
}

// Works out when Chromium came to have room for each frame, and frees that room again.
class Room {
  #slots;
  #painted = Array(POOL).fill(0);
  #pings = [];
  #owed = [];
  #pace = 0;
  #due = 0;

  constructor(cdp, isPaced) {
    Object.assign(this, { cdp, isPaced });
    this.#slots = Array(isPaced ? WINDOW : OLD_WINDOW).fill({ answered: 0 });
    this.pinging = setInterval(() => {
      if (this.#pings.length && !this.#pings.at(-1).answered) return;
      this.#pings = [...this.#pings.slice(-100), this.#send({ sent: now() }, "Target.getTargetInfo")];
    }, 1000 * PING_SECONDS);
  }

  take(painted, sessionId) {
    const slot = {};
    this.#pace = !this.isPaced ? 0 : now() - painted > BEHIND_SECONDS ? SLOW_PACE_SECONDS : PACE_SECONDS;
    if (this.#owed.push([slot, sessionId]) === 1) this.#acknowledge();
    this.#slots.push(slot);
    this.#painted.push(painted);
    const pooled = this.#painted.shift();
    const ping = this.#pings.findLast(({ sent }) => sent <= pooled + PING_SECONDS) ?? { answered: 0 };
    return Math.max(...[this.#slots.shift(), ping].map(({ answered = now() }) => answered));
  }

  // The pace is the newest frame's, so it picks up as soon as the encoder has caught up.
  #acknowledge() {
    this.#due = Math.max(this.#due + this.#pace, now());
    setTimeout(() => {
      const [slot, sessionId] = this.#owed.shift();
      this.#send(slot, "Page.screencastFrameAck", { sessionId });
      if (this.#owed.length) this.#acknowledge();
    }, 1000 * Math.max(this.#due - now(), 0));
  }

  #send(note, method, parameters) {
    this.cdp.send(method, parameters).then(() => (note.answered = now()), ignore);
    return note;
  }
}

// Chromium encodes frames side by side, so on a busy machine they arrive out of order. A frame that comes
// after a pause therefore waits, for as long as an earlier one has lately taken to encode. The reader is told
// of the wait, or it would take the silence for a still page.
class Sorter {
  #waiting = [];
  #timer;
  #last = 0;
  #lag = 0;
  #arrived = 0;

  constructor(pass) {
    this.pass = pass;
  }

  add(frame) {
    const faded = this.#lag * 0.5 ** ((now() - this.#arrived) / LAG_HALF_LIFE_SECONDS);
    // Time spent in the queue does not count, since the queue keeps the order.
    const begun = Math.max(frame.painted, this.#arrived);
    const overtakers = this.#waiting.filter(each => each.painted > frame.painted);
    this.#lag = Math.max(faded, now() - Math.min(begun, ...overtakers.map(each => each.arrived)));
    frame.arrived = this.#arrived = now();
    frame.due = Math.min(begun - GAP_SECONDS + 1.5 * this.#lag, now() + MAX_SORTING_SECONDS);
    this.#waiting = [...this.#waiting, frame].sort((one, other) => one.painted - other.painted);
    this.release();
  }

  release(all = false) {
    clearTimeout(this.#timer);
    for (let next; (next = this.#waiting[0]); this.pass(this.#waiting.shift())) {
      if (!all && this.#last && next.painted - this.#last > GAP_SECONDS && next.due > now()) {
        this.#timer = setTimeout(() => this.release(), 1000 * Math.max(next.due - now(), 0));
        write({ isWaiting: true });
        return;
      }
      this.#last = Math.max(this.#last, next.painted);
    }
  }
}

async function stream(target) {
  const cdp = await sessionOn(target);
  if (!cdp) return; // the tab has closed
  stopStream();
  const room = new Room(cdp, await hasWindow(cdp));
  let lost = false;
  let lastData;

  const sorter = new Sorter(({ painted, freed, size, data }) => {
    if (output.writableLength > MAX_BUFFERED_BYTES) {
      lost = true;
      write({ isWaiting: false });
      return;
    }
    const flags = { lost, isFirst: !lastData, keepsLast: room.isPaced };
    write({ target, painted, freed, size, ...flags, data: data === lastData ? null : data });
    [lost, lastData] = [false, data];
  });
  const receive = ({ data, metadata, sessionId }) => {
    const lag = now() - metadata.timestamp;
    const painted = lag > -0.01 && lag < MAX_LAG_SECONDS ? metadata.timestamp : now();
    const size = [metadata.deviceWidth, metadata.deviceHeight];
    sorter.add({ painted, freed: room.take(painted, sessionId), size, data });
  };

  const options = { format: "png", maxFramesInFlight: WINDOW, sendLastFrame: true };
  cdp.send("Page.stopScreencast").catch(ignore);
  cdp.on("Page.screencastFrame", receive);
  cdp.send("Page.startScreencast", options).catch(ignore);
  stopStream = () => {
    clearInterval(room.pinging);
    sorter.release(true);
    cdp.off("Page.screencastFrame", receive);
    cdp.send("Page.stopScreencast").catch(ignore);
  };
}

async function obey({ endpoint, target }) {
  if (endpoint) browser = await chromium.connect(endpoint);
  else await stream(target);
}

// Ctrl-C reaches the whole process group, and the parent still needs frames to wind up.
process.on("SIGINT", ignore);
let obeyed = Promise.resolve();
createInterface({ input: process.stdin })
  .on("line", line => {
    obeyed = obeyed.then(() => obey(JSON.parse(line))).catch(error => write({ error: error.message }));
  })
  .on("close", () => process.exit());
