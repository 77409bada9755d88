// Plays the trial that the address describes, and keeps in `truth` what the DOM says of its message.
const trial = JSON.parse(new URLSearchParams(location.search).get("trial"));
const sleep = seconds => new Promise(done => setTimeout(done, 1000 * seconds));
const nextFrame = () => new Promise(requestAnimationFrame);
window.truth = { clicked: false, done: false, seconds: 0, frames: 0 };

// Each shows a message with its library's own animation, and returns what dismisses it.
const TOASTS = {
  notyf(text) {
    const notyf = new Notyf({ duration: 0 });
    notyf.error(text);
    return () => notyf.dismissAll();
  },
  toastify(text) {
    const toast = Toastify({ text, duration: -1 }).showToast();
    return () => toast.hideToast();
  },
  izitoast(message) {
    iziToast.error({ message, timeout: false, position: "bottomLeft" });
    return () => iziToast.hide({}, document.querySelector(".iziToast"));
  },
  sweetalert(text) {
    Swal.fire({ text, toast: true, icon: "error", position: "center", showConfirmButton: false });
    return () => Swal.close();
  },
  bootstrap(text) {
    toasts.innerHTML = `<div class="toast"><div class="toast-body">${text}</div></div>`;
    const toast = new bootstrap.Toast(toasts.firstChild, { autohide: false });
    toast.show();
    return () => toast.hide();
  },
  "status line"(text) {
    window.message = text;
    tick();
    return () => tick((window.message = null));
  },
};

const SPINKIT = { chase: ["dot", 6], wave: ["rect", 5], flow: ["dot", 3], "circle-fade": ["dot", 12] };

function spin() {
  if (trial.spinner === "nprogress") {
    NProgress.start();
    return () => NProgress.done();
  }
  if (trial.spinner in SPINKIT) {
    const [part, count] = SPINKIT[trial.spinner];
    const parts = `<div class="sk-${trial.spinner}-${part}"></div>`.repeat(count);
    spinner.innerHTML = `<div class="sk-${trial.spinner}">${parts}</div>`;
  } else if (trial.spinner === "bootstrap") {
    spinner.innerHTML = `<div class="spinner-border"></div>`;
  }
  return () => spinner.replaceChildren();
}

function tick() {
  const seconds = Math.floor(performance.now() / 1000);
  const lines = { none: "Idle", clock: new Date().toLocaleTimeString("en-GB"), counter: `step ${seconds}` };
  ticker.textContent = `Job: ${window.message ?? lines[trial.ticker]}`;
}

// Whether the message is wholly on the screen, and at least half opaque.
function isLegible() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (!walker.currentNode.data.includes(trial.message)) continue;
    // A copy for screen readers is clipped to one pixel.
    if (walker.currentNode.parentElement.getBoundingClientRect().height <= 1) continue;
    const range = new Range();
    range.selectNode(walker.currentNode);
    const { left, top, right, bottom, width } = range.getBoundingClientRect();
    let opacity = 1;
    for (let each = walker.currentNode.parentElement; each; each = each.parentElement) {
      opacity *= getComputedStyle(each).opacity;
    }
    if (opacity >= 0.5 && width && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight) {
      return true;
    }
  }
  return false;
}

async function play() {
  truth.clicked = true;
  const spun = sleep(trial.spin).then(spin());
  await sleep(trial.delay);
  const dismiss = TOASTS[trial.toast]?.(trial.message);
  if (dismiss) {
    while (!isLegible()) await nextFrame();
    const came = performance.now();
    const dismissed = sleep(trial.seconds).then(dismiss);
    for (; isLegible(); await nextFrame()) truth.frames++;
    truth.seconds = (performance.now() - came) / 1000;
    await dismissed;
  }
  await spun;
  truth.done = true;
}

document.documentElement.dataset.bsTheme = trial.theme;
const NAMES = ["Acme Freight", "Globex", "Initech Supplies", "Umbrella Logistics", "Hooli", "Stark Metals"];
for (let row = 0; row < 19; row++) {
  const cells = [
    `A-${2291 + 7 * row}`,
    NAMES[row % 6],
    `${row + 3} crates, by road`,
    `$${row * 137 + 45}.50`,
  ];
  orders.insertRow().innerHTML = [...cells, "Awaiting collection"].map(cell => `<td>${cell}`).join("");
}
send.onclick = play;
tick();
setInterval(tick, 1000);
