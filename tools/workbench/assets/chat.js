import { button, byId, call, counted, kept, make, on, ruleLine, showPages, tell, when } from "./common.js";
import { edit, refresh } from "./changes.js";

const chat = kept("chat", []);
// Where the turn whose trace is on show stands: in the chat, or in a client's conversation.
let onShow = {};

const upTo = (count) => ({ chat: chat.value.slice(0, count).map(({ text, time }) => ({ text, time })) });

function showTrace(turn, place) {
  onShow = place;
  const steps = turn.trace.map((step) => {
    const details = [
      ...step.captures.map((text, index) => [`wildcard ${index + 1}`, text || "(empty)"]),
      ...Object.entries(step.details),
    ];
    const item = make("li", "", make("p", "faint", step.input), make("p", "", ruleLine(step)), pairs(details));
    item.style.marginLeft = `${Math.min(step.depth, 6) * 0.7}rem`;
    return item;
  });
  const memory = Object.entries(turn.memory ?? {});
  byId("trace").replaceChildren(make(
    "div", "",
    make("p", "", make("strong", "", turn.text)),
    make("p", "faint", `${counted(turn.trace.length, "rule")}, ${counted(turn.steps, "step")}${turn.fallback ? ", fell back" : ""}`),
    make("ol", "steps", steps),
    turn.notes.map((note) => make("p", /^out of budget| refused: | failed: /.test(note) ? "warning" : "faint", note)),
    memory.length > 0 && [make("h3", "", "Memory"), pairs(memory)],
  ));
  byId("why-answer").replaceChildren();
}

const pairs = (entries) => make("dl", "pairs", entries.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));

export const ruleFor = ({ pattern, that, topic, text }) => ({ pattern, that, topic, samples: [text] });

export function exchange(turn, place) {
  const missed = turn.parts.filter((part) => part.fallback);
  const parts = missed.length ? missed : turn.parts;
  const fix = (part) => button(
    `${missed.length ? "Answer" : "Correct"} ${parts.length > 1 ? `“${part.text}”` : "this"}`, () => edit(ruleFor(part)), "link",
  );
  return make(
    "div", "exchange",
    place.client && turn.time != null && make("time", "faint", when(turn.time)),
    make("p", "said", turn.text),
    button(turn.reply || "(no reply)", () => showTrace(turn, place), turn.fallback ? "reply fallback" : "reply"),
    turn.logged != null && turn.logged !== turn.reply && make("small", "faint", `At the time: ${turn.logged}`),
    parts.map(fix),
  );
}

function showChat(turns) {
  chat.set(turns);
  onShow = {};
  byId("why-answer").replaceChildren();
  byId("trace").replaceChildren(make("p", "empty", "Each rule behind a reply shows here."));
  byId("messages").replaceChildren(...turns.map((turn, index) => exchange(turn, upTo(index + 1))));
  if (turns.length) showTrace(turns.at(-1), upTo(turns.length));
  byId("messages").lastChild?.scrollIntoView({ block: "nearest" });
}

export async function say(text) {
  const turn = await call("say", { text, ...upTo(chat.value.length) });
  showChat([...chat.value, turn]);
}

on("chat-form", "submit", async () => {
  const text = byId("message").value;
  await say(text);
  if (byId("message").value === text) byId("chat-form").reset();
  await refresh();
});

on("forget", "click", () => {
  const turns = chat.value;
  showChat([]);
  if (turns.length) tell(["Started again. ", button("Bring it back", () => showChat(turns), "link")]);
});

on("why-form", "submit", async () => {
  const place = onShow;
  const explain = async (rule) => {
    const reason = await call("why", { rule, ...place });
    if (place === onShow) byId("why-answer").replaceChildren(make("p", "", reason));
  };
  const list = make("ul", "turns");
  const choice = (rule) => button(ruleLine(rule), () => explain(rule), "link");
  const { total, items } = await showPages(list, "find_rules", { search: byId("why-search").value }, choice);
  if (total === 1) return explain(items[0]);
  byId("why-answer").replaceChildren(make("p", "faint", total ? "Which rule?" : "No rule has those words."), list);
});

document.addEventListener("changes", () => byId("why-answer").replaceChildren());
showChat(chat.value);
