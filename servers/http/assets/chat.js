// Brings the markup of templates/chat.html to life, on the chat page and in the widget alike.

import { element, pause, server } from "./dom.js";
import { Eye } from "./eye.js";
import { drawReply } from "./media.js";
import { Memory, randomId } from "./memory.js";
import { drawRules } from "./rules.js";

const ATTEMPTS = 3;
const PATIENCE_MS = 45_000;

export class Chat {
  #root;
  #bot;
  #memory;
  #eye;
  #log;
  #input;
  // Turns go one at a time, so that they reach the bot in the order they were typed.
  #queue = Promise.resolve();

  constructor(root) {
    this.#root = root;
    this.#bot = root.dataset.bot;
    this.#memory = new Memory(this.#bot);
    this.#eye = new Eye(this.#find(".eye"));
    this.#input = this.#find("[name=input]");

    this.#log = this.#find(".log");
    this.#restore();
    this.#setUpSwitch("rules", (on) => root.classList.toggle("with-rules", on));
    if ("speechSynthesis" in window) this.#setUpSwitch("voice", (on) => on || speechSynthesis.cancel());
    Object.assign(this.#find(".restart"), { hidden: false, onclick: () => this.#restart() });
    this.#find("form").onsubmit = (event) => {
      event.preventDefault();
      if (this.#say(this.#input.value.trim())) this.#input.value = "";
      this.focus();
    };
  }

  focus() {
    this.#input.focus();
  }

  #find(selector) {
    return this.#root.querySelector(selector);
  }

  #isOn(name) {
    return Boolean(this.#find(`[name=${name}]`)?.checked);
  }

  #setUpSwitch(name, apply) {
    const box = this.#find(`[name=${name}]`);
    if (!box) return;
    box.checked = this.#memory.switches[name] ?? box.defaultChecked;
    box.parentElement.hidden = false;
    box.onchange = () => {
      this.#memory.setSwitch(name, box.checked);
      apply(box.checked);
    };
    if (box.checked) apply(true);
  }

  #restore() {
    // Filled before it joins the page, so that a screen reader does not announce it all again.
    const log = this.#log.cloneNode();
    for (const turn of this.#memory.turns) {
      const view = this.#drawInput(turn);
      log.append(view);
      if (turn.answer) this.#drawAnswer(view, turn.answer, false);
      else this.#offerRetry(view, turn, "No reply came.");
    }
    log.append(...this.#log.children);
    this.#log.replaceWith(log);
    this.#log = log;
  }

  #restart() {
    this.#memory.restart();
    this.#log.replaceChildren();
    this.#eye.centre();
    this.#find(".problem").textContent = "";
    if (this.#isOn("voice")) speechSynthesis.cancel();
    this.focus();
  }

  // `label` is what the visitor saw on a button, when that is not what it sends.
  #say(text, label = text) {
    const tooLong = new Blob([text]).size > Number(this.#root.dataset.inputBytes);
    this.#find(".problem").textContent = tooLong ? "That message is too long. Please shorten it." : "";
    if (!text || tooLong) return false;
    const turn = { request: randomId(), text, label };
    const view = this.#drawInput(turn);
    this.#memory.keep(turn);
    this.#log.append(view);
    this.#scrollToEnd();
    this.#enqueue(view, turn);
    return true;
  }

  #enqueue(view, turn) {
    const typing = this.#find(".typing");
    this.#queue = this.#queue.then(async () => {
      // A view leaves the page when the visitor starts a new conversation.
      if (!view.isConnected) return;
      typing.hidden = false;
      try {
        const answer = await this.#fetchAnswer(turn);
        if (!view.isConnected) return;
        this.#memory.keep({ ...turn, answer });
        const detail = { bot: this.#bot, input: turn.text, ...answer };
        this.#root.dispatchEvent(new CustomEvent("dinah:reply", { detail, bubbles: true, composed: true }));
        await this.#drawAnswer(view, answer, true);
      } catch (error) {
        this.#offerRetry(view, turn, error.message);
      } finally {
        typing.hidden = true;
      }
    });
  }

  // The request id makes every retry safe: the bot takes the turn once.
  async #fetchAnswer(turn) {
    const body = JSON.stringify({
      input: turn.text,
      bot: this.#bot,
      token: this.#memory.token,
      request: turn.request,
      trace: Boolean(this.#find("[name=rules]")),
    });
    for (let attempt = 1; ; attempt++) {
      const response = await fetch(new URL("chat", server), {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body,
        signal: AbortSignal.timeout(PATIENCE_MS),
      }).catch(() => null);
      const answer = await response?.json().catch(() => null);
      if (response?.ok && answer) return answer;
      if (response?.status !== 503 || attempt === ATTEMPTS) {
        throw new Error(`No reply: ${answer?.error?.message ?? "the server cannot be reached"}.`);
      }
      await pause(1);
    }
  }

  #message(side, speaker, ...content) {
    const name = element("span", { className: "unseen" }, `${speaker}: `);
    return element("div", { className: `message ${side}` }, name, ...content);
  }

  #drawInput(turn) {
    const bubble = element("div", { className: "bubble", dir: "auto" }, turn.label);
    return element("div", { className: "turn" }, this.#message("visitor", "You", bubble));
  }

  async #drawAnswer(view, answer, live) {
    this.#eye.follow(answer.actions);
    const parts = drawReply(answer, (text, label) => this.#say(text, label));
    for (const { bubble, delay } of parts) {
      if (live && delay) await pause(delay);
      view.append(this.#message("bot", this.#bot, bubble));
      if (live && view.isConnected && this.#isOn("voice")) {
        speechSynthesis.speak(new SpeechSynthesisUtterance(bubble.innerText));
      }
    }
    if (!parts.length) {
      view.append(this.#message("bot", this.#bot, element("div", { className: "bubble silent" }, "(says nothing)")));
    }
    view.append(drawRules(answer) ?? "");
    if (live && view.isConnected) this.#reveal(view);
  }

  #offerRetry(view, turn, reason) {
    const retry = element("button", { type: "button" }, "Try again");
    const notice = element("p", { className: "failed" }, `${reason} `, retry);
    retry.onclick = () => {
      notice.remove();
      this.focus();
      this.#enqueue(view, turn);
    };
    view.append(notice);
  }

  // The scroller is reversed, so it rests at its end by itself, with or without this script.
  #scrollToEnd() {
    this.#find(".scroller").scrollTop = 0;
  }

  // A long reply, or a long trace, is read from its start.
  #reveal(view) {
    const scroller = this.#find(".scroller");
    this.#scrollToEnd();
    const above = scroller.getBoundingClientRect().top - view.getBoundingClientRect().top;
    if (above > 0) scroller.scrollTop = -above;
  }
}
