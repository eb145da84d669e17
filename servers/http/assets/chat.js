// Brings the markup of templates/chat.html to life, on the chat page and in the widget alike.

import { Connection, postTokens } from "./connection.js";
import { DataPanel } from "./data.js";
import { storedText } from "./dom.js";
import { Memory, randomId } from "./memory.js";
import { Transcript } from "./transcript.js";

export class Chat {
  #root;
  #memory;
  #connection;
  #transcript;
  #data;
  #input;
  #draft;
  #problems;
  // What this tab is doing for the conversation on show. Another conversation gets another.
  #session;
  // The conversation that "Undo" brings back. It is not stored, for the sake of shared computers.
  #previous;

  constructor(root, predicates = {}) {
    const { bot, problems } = root.dataset;
    this.#root = root;
    this.#problems = JSON.parse(problems);
    this.#memory = new Memory(bot, () => this.#catchUp());
    this.#connection = new Connection({ bot, trace: Boolean(this.#find("[name=rules]")) });
    this.setPredicates(predicates);
    // An address with an input has had its turn already, under a token that the server made.
    if (this.#find(".turn") && this.#find("[name=token]")) this.#memory.noteUse(this.#find("[name=token]").value);
    this.#find("[name=history]")?.remove();
    this.#transcript = new Transcript(root, {
      choose: (text, label) => this.#choose(text, label),
      retry: (turn) => this.#retry(turn),
      speak: (text) => this.#isOn("voice") && speechSynthesis.speak(new SpeechSynthesisUtterance(text)),
    });
    this.#setUpComposer();
    this.#setUpData();
    this.#setUpSwitch("rules", (on) => root.classList.toggle("with-rules", on));
    if ("speechSynthesis" in window) this.#setUpSwitch("voice", (on) => on || speechSynthesis.cancel());
    Object.assign(this.#find(".restart"), { hidden: false, onclick: () => this.#restart() });
    this.#find(".restarted button").onclick = () => this.#switchTo(this.#previous);
    this.#find("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

    this.#memory.stopWaiting();
    addEventListener("pagehide", () => this.#session.sending.size && this.#memory.stopWaiting());
    this.#catchUp();
    this.#greet();
    root.classList.add("ready");
  }

  focus() {
    this.#input.focus();
  }

  setPredicates(values) {
    const allowed = Object.entries(values).filter(([name]) => this.#isPublic("predicates", name));
    this.#connection.setPredicates(Object.fromEntries(allowed));
  }

  // Resolves to the answer, or to nothing if the visitor has left the conversation.
  async raise(event) {
    if (!this.#isPublic("events", event.toLowerCase())) throw new Error(`the event "${event}" is not public`);
    const outcome = await this.#send({ request: randomId(), event });
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  #find(selector) {
    return this.#root.querySelector(selector);
  }

  // The server trusts loopback with any name, so a site would otherwise work only until it was deployed.
  #isPublic(kind, name) {
    const isListed = JSON.parse(this.#root.dataset[kind]).includes(name);
    if (!isListed) console.error(`Dinah: "${name}" is not among the ${kind} under [public] in bot.toml`);
    return isListed;
  }

  #isOn(name) {
    return Boolean(this.#find(`[name=${name}]`)?.checked);
  }

  #setUpComposer() {
    this.#input = this.#find("[name=input]");
    this.#draft = storedText("sessionStorage", `${this.#root.dataset.bot} draft`);
    this.#input.value ||= this.#draft.get();
    this.#input.required = false;
    this.#input.oninput = () => {
      this.#draft.set(this.#input.value);
      this.#find(".problem").textContent = "";
    };
    this.#find("form").onsubmit = (event) => {
      event.preventDefault();
      if (this.#say(this.#input.value.trim())) this.#draft.set((this.#input.value = ""));
      this.focus();
    };
  }

  #setUpData() {
    if (!this.#find(".data")) return;
    this.#data = new DataPanel(this.#root, {
      tokens: () => this.#session.queue.then(() => this.#memory.tokens),
      erase: () => {
        // It takes its place among the turns, or one on its way would be stored afterwards.
        const erasure = this.#session.queue.then(() => this.#erase());
        this.#session.queue = erasure.catch(() => {});
        return erasure;
      },
      leave: () => this.focus(),
    });
  }

  // No greeting follows, since the server would keep that turn.
  async #erase() {
    const tokens = this.#memory.tokens;
    const answers = await postTokens("data/erase", tokens);
    this.#memory.forget(tokens);
    this.#draft.set((this.#input.value = ""));
    this.#catchUp();
    const approved = answers.some(({ kept }) => kept) ? " Lessons that were approved stay, with no link to you." : "";
    Object.assign(this.#find(".erased"), { hidden: false, textContent: `Your data has been erased.${approved}` });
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

  // Shows what is stored, which another tab may have changed.
  #catchUp() {
    const conversation = this.#memory.conversation;
    if (conversation.token !== this.#session?.token) {
      this.#session?.hurry?.abort();
      this.#session = { token: conversation.token, queue: Promise.resolve(), sending: new Set() };
      this.#find(".typing").hidden = true;
      this.#offerUndo(null);
      this.#data?.close();
      this.#transcript.replace(conversation);
    }
    for (const turn of conversation.turns) {
      if (!this.#session.sending.has(turn.request)) this.#transcript.show(turn);
    }
    if (hasVisitorSpoken(conversation)) this.#offerUndo(null);
  }

  #greet() {
    if (!this.#root.matches(".starts") || this.#find(".turn")) return;
    this.#send({ request: randomId(), event: "start", isGreeting: true });
  }

  #restart() {
    this.#memory.stopWaiting();
    const current = this.#memory.conversation;
    const previous = hasVisitorSpoken(current) ? current : this.#previous;
    this.#switchTo({});
    this.#offerUndo(previous);
  }

  #switchTo(conversation) {
    if (this.#isOn("voice")) speechSynthesis.cancel();
    this.#find(".problem").textContent = "";
    this.#memory.conversation = conversation;
    this.#catchUp();
    this.#greet();
    this.focus();
  }

  #offerUndo(conversation) {
    this.#previous = conversation;
    this.#find(".restarted").hidden = !conversation;
    this.#find(".erased").hidden = true;
  }

  // A button that is pressed again while it has no reply is still one order.
  #choose(text, label) {
    const last = this.#memory.conversation.turns.findLast((turn) => !turn.event);
    if (last?.text !== text || last.answer) this.#say(text, label);
    else if (!last.waiting) this.#retry(last);
  }

  // `label` is what the visitor saw on a button, when that is not what it sends.
  #say(text, label = text) {
    const tooLong = new Blob([text]).size > Number(this.#root.dataset.inputBytes);
    this.#find(".problem").textContent = tooLong ? this.#problems[413] : "";
    if (!text || tooLong) return false;
    this.#send({ request: randomId(), text, label });
    this.#offerUndo(null);
    return true;
  }

  #retry({ request, text, label }) {
    this.focus();
    this.#send({ request, text, label }, true);
  }

  // Turns go one at a time, so that they reach the bot in the order they were typed.
  #send(turn, isRetry = false) {
    this.#catchUp();
    const session = this.#session;
    this.#memory.keep({ ...turn, waiting: true });
    this.#transcript.show({ ...turn, waiting: true });
    if (!turn.event) this.#transcript.reveal(turn);
    this.#find(".typing").hidden = false;
    session.sending.add(turn.request);
    // A new turn does not wait out the delays of the reply before it.
    session.hurry?.abort();
    const { signal } = (session.hurry = new AbortController());
    const outcome = session.queue.then(() => this.#exchange(session, turn, isRetry, signal));
    session.queue = outcome.catch(reportError).then(() => {
      session.sending.delete(turn.request);
      this.#find(".typing").hidden = !this.#session.sending.size;
    });
    return outcome;
  }

  // Gives the answer or the error.
  async #exchange(session, turn, isRetry, hurry) {
    if (session !== this.#session) return;
    const outcome = await this.#connection.send(turn, session.token, isRetry).catch((error) => error);
    this.#catchUp();
    if (session !== this.#session) return;
    const answer = outcome instanceof Error ? null : outcome;
    const done = { ...turn, waiting: false, ...(answer ? { answer } : { problem: this.#explain(outcome) }) };
    // A site's silent events must not crowd the conversation out of storage.
    if (turn.event && !turn.isGreeting && !answer?.reply && !answer?.html) this.#memory.drop(turn);
    else this.#memory.keep(done);
    if (answer) {
      const detail = { bot: this.#root.dataset.bot, input: turn.text, event: turn.event, ...answer };
      this.#root.dispatchEvent(new CustomEvent("dinah:reply", { detail, bubbles: true, composed: true }));
    }
    await this.#transcript.show(done, hurry);
    return outcome;
  }

  #explain({ status }) {
    return status ? (this.#problems[status] ?? this.#problems[500]) : "No reply: the server cannot be reached.";
  }
}

function hasVisitorSpoken({ turns }) {
  return turns.some((turn) => !turn.event);
}
