import {
  act,
  byId,
  clearError,
  countDown,
  follow,
  keepDraft,
  saveDraft,
  setText,
  showScreen,
} from "./live.js";

const VERDICTS = { human: "A person", machine: "A machine" };
const PAIR_FIELDS = {
  question_1: "First question",
  answer_1: "Its answer",
  question_2: "Second question",
  answer_2: "Its answer, which must differ",
};
const TYPING_NOTICE_MS = 10000;

let round = null;
let panes = [];
let typedAt = 0;

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function radio(name, value, label) {
  const input = element("input", { type: "radio", name, value, required: true });
  return element("label", { className: "option" }, input, label);
}

function fieldsFor(step, other) {
  if (step.kind === "answer") return step.options.map((option) => radio("text", option, option));
  // No maxLength, which would cut a pasted text in silence. The server names the limit.
  const rules = { required: true, autocomplete: "off", dir: "auto" };
  if (step.kind === "pair") {
    return Object.entries(PAIR_FIELDS).map(([name, label]) =>
      element("label", {}, label, element("input", { ...rules, name })),
    );
  }
  const ariaLabel = step.kind === "chat" ? `Message to ${other}` : step.prompt;
  const tag = step.kind === "story" ? "textarea" : "input";
  const placeholder = `Up to ${step.limit} characters`;
  return [element(tag, { ...rules, name: "text", ariaLabel, placeholder })];
}

// One conversation. It is updated in place, so that a draft and the focus are never lost.
class Pane {
  constructor(index) {
    this.index = index;
    this.node = byId("thread").content.firstElementChild.cloneNode(true);
    this.log = this.node.querySelector(".lines");
    this.form = this.node.querySelector("form");
    this.form.addEventListener("submit", (event) => this.send(event));
    this.form.addEventListener("input", noteTyping);
    this.lines = [];
  }

  update(thread, game) {
    const { step } = thread;
    if (step?.number !== this.step?.number) clearError();
    this.step = step;
    const topic = thread.lines.findLast((line) => line.kind === "topic");
    const heading = topic ? `${thread.heading} · Topic: ${topic.text}` : thread.heading;
    setText(this.node.querySelector("h3"), heading);
    this.log.ariaLabel = thread.heading;
    this.showLines(thread);
    const waiting = game.talking && !thread.finished ? `Waiting for ${thread.with}…` : "";
    setText(this.node.querySelector(".prompt"), step?.prompt ?? waiting);
    this.node.classList.toggle("turn", Boolean(step));
    this.node.classList.toggle("chat", game.chat && game.talking);

    // A chat box stays while the other writes, so that a reply can be drafted.
    const asked = step ?? (game.chat && !thread.finished ? { kind: "chat", limit: game.limit } : null);
    const wanted = game.talking && asked;
    const shape = wanted && (asked.kind === "chat" ? "chat" : `${asked.kind} ${asked.number}`);
    this.form.hidden = !wanted;
    this.form.querySelector("button").ariaDisabled = !step;
    if (wanted && shape !== this.shape) {
      this.form.querySelector(".fields").replaceChildren(...fieldsFor(asked, thread.with));
      keepDraft(this.form, `${round} ${this.index} ${shape}`);
      if (isFocusFree()) this.form.elements[0].focus();
    }
    this.shape = shape;
  }

  showLines(thread) {
    const lines = thread.lines.map((line) => JSON.stringify(line));
    let same = 0;
    while (same < lines.length && lines[same] === this.lines[same]) same += 1;
    while (this.log.children.length > same) this.log.lastChild.remove();
    for (const { by, kind, text } of thread.lines.slice(same)) {
      const author = { you: "You", other: thread.with, organiser: "The organiser" }[by];
      const line = element("p", { className: `line ${by}`, dir: "auto" });
      if (kind === "topic") {
        line.className = "line organiser";
        line.append(`${author} chose the topic: ${text}`);
      } else {
        line.append(element("b", {}, author), text);
      }
      this.log.append(line);
      this.log.scrollTop = this.log.scrollHeight;
    }
    this.lines = lines;
  }

  async send(event) {
    event.preventDefault();
    if (!this.step) return;
    const fields = Object.fromEntries(new FormData(this.form));
    const box = this.form.elements[0];
    const { kind, number: step } = this.step;
    const content = kind === "pair" ? fields : fields.text;
    const sent = await act({ do: "move", round, thread: this.index, step, content });
    if (sent && kind === "chat" && box.value.startsWith(content)) {
      box.value = box.value.slice(content.length);
      saveDraft(this.form);
    }
  }
}

function isFocusFree() {
  const focused = document.activeElement;
  return !focused.form || !focused.offsetParent;
}

function noteTyping() {
  if (byId("silence").hidden && Date.now() - typedAt < TYPING_NOTICE_MS) return;
  typedAt = Date.now();
  const body = JSON.stringify({ do: "typing", round });
  fetch(location.pathname, { method: "POST", body }).catch(() => {});
}

function showVerdict(game) {
  const form = byId("verdict");
  const single = game.choices[0] in VERDICTS;
  const question = single ? `What is ${game.threads[0].with}?` : "Which one is the person?";
  setText(form.querySelector("legend"), game.talking ? `When you are sure: ${question}` : question);
  if (game.choices.length && !byId("choices").children.length) {
    const options = game.choices.map((choice) => radio("verdict", choice, VERDICTS[choice] ?? choice));
    byId("choices").append(...options);
    keepDraft(form, `${round} verdict`);
  }
  form.hidden = !game.choices.length;
  byId("decided").hidden = !game.decided;
  if (!form.hidden && !game.talking && !form.contains(document.activeElement)) {
    // Not an option itself: a key meant for the chat box must not choose one.
    form.querySelector("legend").focus();
  }
}

function render(view) {
  const isNewScreen = showScreen(view.screen);
  const { game } = view;
  byId("silence").hidden = !game?.warned;
  countDown("forfeits-in", view.forfeits_in);
  if (!game) return;
  if (isNewScreen || view.round !== round) {
    round = view.round;
    panes = game.threads.map((_, index) => new Pane(index));
    byId("threads").replaceChildren(...panes.map((pane) => pane.node));
    byId("choices").replaceChildren();
  }
  setText(byId("alias"), game.alias);
  setText(byId("briefing"), game.briefing);
  game.threads.forEach((thread, index) => panes[index].update(thread, game));
  showVerdict(game);
}

byId("join").addEventListener("submit", (event) => {
  event.preventDefault();
  act({ do: "join", adult: Boolean(event.target.adult?.checked) });
});
byId("verdict").addEventListener("submit", (event) => {
  event.preventDefault();
  act({ do: "decide", round, verdict: new FormData(event.target).get("verdict") });
});
byId("still-here").addEventListener("click", noteTyping);
byId("leave").addEventListener("click", () => {
  if (confirm("Leave? A game in progress is forfeited. You can join again for later rounds.")) {
    act({ do: "leave" });
  }
});
follow(render);
