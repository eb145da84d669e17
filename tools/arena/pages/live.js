// What the player's and the organiser's pages share: following the contest, and acting on it.

export const byId = (id) => document.getElementById(id);

const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 12;

const address = location.pathname;
const underWay = new Set();
// When each countdown runs out, by the id of the element that shows it.
const deadlines = new Map();
let shown = null;
let lastClick = null;

// Calls `render` with each new view, and carries on through a lost connection or a restart.
export async function follow(render) {
  let seen = "";
  for (;;) {
    let view;
    try {
      const response = await fetch(`${address}/view?seen=${seen}`, {
        signal: AbortSignal.timeout(35000),
      });
      view = await response.json();
    } catch {
      byId("offline").hidden = false;
      seen = "";
      countDown("clock", null);
      await new Promise((resolve) => setTimeout(resolve, 1000));
      continue;
    }
    if (!byId("offline").hidden) clearError();
    byId("offline").hidden = true;
    byId("round").hidden = !view.round;
    setText(byId("round"), `Round ${view.round} of ${view.rounds}`);
    countDown("clock", view.seconds);
    if (view.digest !== seen) render(view);
    seen = view.digest;
  }
}

// Says whether the action was accepted.
export async function act(action) {
  const body = JSON.stringify(action);
  if (underWay.has(body)) return false;
  underWay.add(body);
  let problem = "";
  try {
    const signal = AbortSignal.timeout(15000);
    const response = await fetch(address, { method: "POST", body, signal });
    problem = response.status === 413 ? "That is far too long." : (await response.json()).error;
  } catch {
    problem = "That did not get through. Try again.";
  }
  underWay.delete(body);
  byId("error").textContent = problem ?? "";
  return !problem;
}

export function clearError() {
  byId("error").textContent = "";
}

// Fills a form with what was typed into it before a reload. Drafts go when the tab is closed,
// since a classroom's computers are shared.
export function keepDraft(form, name) {
  form.dataset.draft = `${address} ${name}`;
  try {
    const draft = JSON.parse(sessionStorage.getItem(form.dataset.draft)) ?? {};
    for (const [field, value] of Object.entries(draft)) form.elements[field].value = value;
  } catch {
    // The browser may forbid storage.
  }
}

export function saveDraft(form) {
  try {
    const draft = Object.fromEntries(new FormData(form));
    sessionStorage.setItem(form.dataset.draft, JSON.stringify(draft));
  } catch {
    // As above.
  }
}

// Says whether the screen is a new one.
export function showScreen(name) {
  if (name === shown) return false;
  shown = name;
  clearError();
  for (const part of document.querySelectorAll("[data-screen]")) {
    part.hidden = !part.dataset.screen.split(" ").includes(name);
  }
  document.querySelector("section:not([hidden]) h2").focus();
  return true;
}

// A screen reader repeats a live region whenever it is written to.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Null hides the countdown.
export function countDown(id, seconds) {
  byId(id).hidden = seconds === null;
  deadlines.set(id, performance.now() + seconds * 1000);
  showCountdowns();
}

function showCountdowns() {
  for (const [id, deadline] of deadlines) {
    const left = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
    setText(byId(id), `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
  }
}
setInterval(showCountdowns, 250);

// By the second click, another button may have taken the place of the one that was meant.
function ignoreSecondClick(event) {
  if (!event.detail) return;
  const isSecond =
    lastClick &&
    (event.detail > 1 || event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS) &&
    Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < DOUBLE_CLICK_PIXELS;
  if (isSecond) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = event.target.closest("button, .button") && event;
  }
}
addEventListener("click", ignoreSecondClick, { capture: true });

addEventListener("input", ({ target }) => {
  lastClick = null;
  clearError();
  if (target.form?.dataset.draft) saveDraft(target.form);
});
