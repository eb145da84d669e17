import { button, byId, call, counted, make, on, ruleLine } from "./common.js";
import { edit } from "./changes.js";

export function showTrace(turn) {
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
    make("p", "faint", `${counted(turn.trace.length, "rule")}, ${counted(turn.steps, "step")}${turn.fallback ? ", fell back" : ""}`),
    make("ol", "steps", steps),
    turn.notes.map((note) => make("p", /^out of budget| refused: | failed: /.test(note) ? "warning" : "faint", note)),
    memory.length > 0 && [make("h3", "", "Memory"), pairs(memory)],
  ));
  byId("why-answer").replaceChildren();
}

const pairs = (entries) => make("dl", "pairs", entries.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));

export function exchange(turn) {
  const answer = () => edit({ pattern: turn.normalized.at(-1), kind: "answer", text: "", samples: [turn.text] });
  return make(
    "div", "exchange",
    make("p", "said", turn.text),
    button(turn.reply || "(no reply)", () => showTrace(turn), turn.fallback ? "reply fallback" : "reply"),
    turn.logged != null && turn.logged !== turn.reply && make("small", "faint", `At the time: ${turn.logged}`),
    turn.fallback && button("Answer this", answer, "link"),
  );
}

export async function say(text) {
  const turn = await call("say", { text });
  byId("messages").append(exchange(turn));
  byId("messages").lastChild.scrollIntoView({ block: "nearest" });
  showTrace(turn);
}

on("chat-form", "submit", async () => {
  const text = byId("message").value;
  await say(text);
  if (byId("message").value === text) byId("message").value = "";
});

on("forget", "click", async () => {
  await call("forget");
  for (const id of ["messages", "trace", "why-answer"]) byId(id).replaceChildren();
});

on("why-form", "submit", async () => {
  const rules = await call("find_rules", { search: byId("why-search").value });
  const explain = async (rule) => byId("why-answer").replaceChildren(make("p", "", await call("why", { rule })));
  if (rules.length === 1) return explain(rules[0]);
  const choices = rules.map((rule) => button(ruleLine(rule), () => explain(rule), "link"));
  byId("why-answer").replaceChildren(make("p", "faint", rules.length ? "Which rule?" : "No rule has those words."), ...choices);
});
