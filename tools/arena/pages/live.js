// What the player's and the organiser's pages share: following the contest, and acting on it.

export const byId = (id) => document.getElementById(id);

const address = location.pathname;
let deadline = null;
let shown = null;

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
      deadline = null;
      await new Promise((resolve) => setTimeout(resolve, 1000));
      continue;
    }
    byId("offline").hidden = true;
    byId("round").hidden = !view.round;
    setText(byId("round"), `Round ${view.round} of ${view.rounds}`);
    deadline = view.seconds === null ? null : performance.now() + view.seconds * 1000;
    showClock();
    if (view.digest !== seen) render(view);
    seen = view.digest;
  }
}

// Says whether the action was accepted.
export async function act(action) {
  let problem = "";
  try {
    const response = await fetch(address, { method: "POST", body: JSON.stringify(action) });
    problem = (await response.json()).error ?? "";
  } catch {
    problem = "That did not get through. Try again.";
  }
  byId("error").textContent = problem;
  return !problem;
}

// Says whether the screen is a new one.
export function showScreen(name) {
  if (name === shown) return false;
  shown = name;
  byId("error").textContent = "";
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

function showClock() {
  byId("clock").hidden = deadline === null;
  const left = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
  setText(byId("clock"), `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
}
setInterval(showClock, 250);
