// "Your data": shows what the server keeps under this browser's tokens, and asks before erasing it.

import { postTokens } from "./connection.js";
import { element } from "./dom.js";

export class DataPanel {
  #panel;
  #opener;
  #actions;
  // Tells the latest opening from those whose answers come late.
  #opening;

  // `actions` has `tokens()`, `erase()`, and `leave()`, which takes the focus back.
  constructor(root, actions) {
    this.#panel = root.querySelector(".data");
    this.#opener = root.querySelector(".open-data");
    this.#actions = actions;
    Object.assign(this.#opener, { hidden: false, onclick: () => (this.#panel.hidden ? this.#open() : this.close()) });
    const clicks = {
      ".back": () => this.close(),
      ".ask": () => this.#step(".question", ".cancel"),
      ".cancel": () => this.#step(".offer", ".ask"),
      ".erase": () => this.#erase(),
    };
    for (const [selector, click] of Object.entries(clicks)) this.#find(selector)?.addEventListener("click", click);
  }

  close() {
    if (this.#panel.hidden) return;
    this.#opening = null;
    this.#find(".records").replaceChildren();
    this.#setOpen(false);
    this.#actions.leave();
  }

  #find(selector) {
    return this.#panel.querySelector(selector);
  }

  #setOpen(isOpen) {
    this.#panel.hidden = !isOpen;
    this.#opener.ariaExpanded = String(isOpen);
  }

  #step(shown, focused, trouble = "") {
    for (const each of [".offer", ".question", ".erasing"]) this.#find(each).hidden = each !== shown;
    this.#find(".trouble").textContent = trouble;
    this.#find(focused).focus();
  }

  async #open() {
    this.#setOpen(true);
    this.#step(".offer", ".kept");
    if (!JSON.parse(this.#panel.dataset.allowed).includes("show")) return;
    const opening = (this.#opening = Symbol());
    this.#find(".records").replaceChildren(element("p", {}, "One moment…"));
    const shown = await postTokens("data", await this.#actions.tokens()).then(
      (answers) => answers.flatMap(({ clients }) => clients).map(drawClient),
      (error) => [element("p", { role: "alert" }, `Your data cannot be shown. ${advice(error)}`)],
    );
    if (!shown.length) shown.push(element("p", {}, "Nothing is kept about you."));
    if (opening === this.#opening) this.#find(".records").replaceChildren(...shown);
  }

  async #erase() {
    this.#step(".erasing", ".kept");
    try {
      await this.#actions.erase();
    } catch (error) {
      this.#setOpen(true);
      this.#step(".offer", ".ask", `Your data may not have been erased. ${advice(error)}`);
    }
  }
}

function advice({ status }) {
  return status === 429 ? "Please wait a minute, and try again." : "Please try again later.";
}

function drawClient({ bot, client, predicates, lessons, turns, earlier_turns: earlier, withheld }) {
  const part = (title, children) => children.length && element("div", {}, element("h4", {}, title), ...children);
  const listed = (pairs) => (pairs.length ? [drawPairs(pairs)] : []);
  return element(
    "article",
    {},
    element("h3", {}, "With ", element("span", { className: "untitled" }, bot)),
    detail(`Kept under the key ${client}`),
    part("What it remembers", listed(Object.entries(predicates))),
    withheld && detail("The owner of this chat keeps some values from view."),
    part("What you taught it", listed(lessons.map(({ pattern, template }) => [pattern, template]))),
    part("Messages", [
      ...(earlier ? [detail(`Earlier messages that are kept, but too many to show: ${earlier}.`)] : []),
      ...turns.map(drawTurn),
    ]),
  );
}

function drawTurn({ input, reply, time, ip, event, predicates = {}, forms = {} }) {
  const said = [event ? ["Event", event] : ["You", input], ["Reply", reply]].filter(([, text]) => text);
  const submitted = Object.entries(forms).flatMap(([form, values]) => [["Form sent", form], ...Object.entries(values)]);
  return element(
    "div",
    {},
    time && detail(new Date(time * 1000).toLocaleString() + (ip ? `, from ${ip}` : "")),
    drawPairs([...Object.entries(predicates), ...said, ...submitted]),
  );
}

function drawPairs(pairs) {
  const rows = pairs.flatMap(([name, value]) => [element("dt", {}, name), element("dd", { dir: "auto" }, value)]);
  return element("dl", {}, ...rows);
}

function detail(text) {
  return element("p", { className: "detail" }, text);
}
