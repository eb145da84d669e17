// Draws the conversation.

import { element, pause } from "./dom.js";
import { Eye } from "./eye.js";
import { drawReply } from "./media.js";
import { drawRules } from "./rules.js";

export class Transcript {
  #root;
  #actions;
  #eye;
  #log;
  // The exchange that came with the page, when its address had an input.
  #served;
  // By request id.
  #views = new Map();

  // `actions` has `choose(postback, label)`, `retry(turn)` and `speak(text)`.
  constructor(root, actions) {
    this.#root = root;
    this.#actions = actions;
    this.#eye = this.#find(".eye") && new Eye(this.#find(".eye"));
    this.#log = this.#find(".log");
    this.#served = [...this.#log.children];
  }

  replace({ turns, cut }) {
    this.#views.clear();
    this.#eye?.centre();
    this.#find(".cut").hidden = !cut;
    this.#find(".opening").hidden = cut;
    // Filled before it joins the page, so that a screen reader does not announce it all again.
    const shown = this.#log;
    this.#log = shown.cloneNode();
    for (const turn of turns) this.show(turn);
    this.#log.append(...this.#served.splice(0));
    shown.replaceWith(this.#log);
  }

  // Brings one turn up to date. An answer that comes with `hurry`, a signal, is played out as it arrives.
  async show(turn, hurry) {
    const view = this.#views.get(turn.request) ?? this.#add(turn);
    const state = turn.answer ? "answered" : turn.waiting ? "waiting" : "failed";
    if (view.dataset.state === state || view.dataset.state === "answered") return;
    view.dataset.state = state;
    view.querySelector(".failed")?.remove();
    const parts = turn.answer ? drawReply(turn.answer, this.#actions.choose) : [];
    if (turn.isGreeting) this.#find(".opening").hidden = state === "waiting" || parts.length > 0;
    if (state === "failed" && !turn.event) this.#offerRetry(view, turn);
    if (!turn.answer) return;

    this.#eye?.follow(turn.answer.actions);
    if (!parts.length && turn.event) return;
    if (!parts.length) parts.push({ bubble: element("div", { className: "bubble silent" }, "(says nothing)") });
    for (const { bubble, delay } of parts) {
      if (hurry && delay) await pause(delay, hurry);
      view.append(message("bot", this.#find(".name").textContent, bubble));
      if (hurry && view.isConnected && !bubble.matches(".silent")) this.#actions.speak(bubble.innerText);
    }
    view.append(drawRules(turn.answer) ?? "");
    if (hurry && view.isConnected) this.reveal(turn);
  }

  // A long reply, or a long trace, is read from its start.
  reveal(turn) {
    const scroller = this.#find(".scroller");
    // The scroller is reversed, so it rests at its end by itself, with or without this script.
    scroller.scrollTop = 0;
    const above = scroller.getBoundingClientRect().top - this.#views.get(turn.request).getBoundingClientRect().top;
    if (above > 0) scroller.scrollTop = -above;
  }

  #find(selector) {
    return this.#root.querySelector(selector);
  }

  #add(turn) {
    const bubble = element("div", { className: "bubble", dir: "auto" }, turn.label);
    const view = element("div", { className: "turn" }, !turn.event && message("visitor", "You", bubble));
    this.#views.set(turn.request, view);
    this.#log.append(view);
    return view;
  }

  #offerRetry(view, turn) {
    const retry = element("button", { type: "button", onclick: () => this.#actions.retry(turn) }, "Try again");
    view.append(element("p", { className: "failed" }, `${turn.problem ?? "No reply came."} `, retry));
  }
}

function message(side, speaker, bubble) {
  const name = element("span", { className: "unseen" }, `${speaker}: `);
  return element("div", { className: `message ${side}` }, name, bubble);
}
