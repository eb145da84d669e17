import { button, byId, call, counted, make, on, ruleLine, showList, tell } from "./common.js";

const KINDS = { answer: "answers ", reduce: "is treated as ", none: "has no answer here" };
const form = byId("editor-form");
let editing;

// `afterwards` runs once the rule is added. `replacing` is the pattern of an unsaved rule.
export function edit(rule, { afterwards, replacing = "" } = {}) {
  editing = { rule, afterwards, replacing };
  for (const name of ["pattern", "kind", "text"]) form.elements[name].value = rule[name];
  nameTheText();
  byId("editor-error").textContent = "";
  byId("editor").showModal();
  form.elements[rule.pattern && !rule.text ? "text" : "pattern"].focus();
}

function nameTheText() {
  byId("editor-label").textContent = form.elements.kind.value === "answer" ? "Answer" : "The other input";
}

export async function add(rules, replacing = "") {
  showPending(await call("add", { rules, replacing }));
  tell(`Added ${counted(rules.length, "rule")}, not yet saved.`);
}

export function showPending(rules) {
  byId("unsaved").textContent = rules.length;
  byId("unsaved").hidden = !rules.length;
  showList("pending-list", rules, (rule) => [
    make("p", "", make("code", "", rule.pattern)),
    make("p", "", make("span", "faint", KINDS[rule.kind]), rule.kind !== "none" && rule.text),
    make(
      "div", "actions",
      rule.kind !== "none" && button("Edit", () => edit(rule, { replacing: rule.pattern })),
      button("Remove", async () => showPending(await call("remove", { pattern: rule.pattern }))),
    ),
  ], "No unsaved rules.");
  byId("diff").replaceChildren();
  if (!byId("changes").hidden) showDiff().catch((error) => tell(error.message, true));
}

export async function showDiff() {
  if (byId("unsaved").hidden) return;
  byId("diff").replaceChildren(make("p", "empty", "Replaying the log…"));
  const diff = await call("diff");
  if (byId("unsaved").hidden) return;
  const turn = (each) => make(
    "div", "turn",
    make("p", "", each.text, each.count > 1 && make("small", "faint", ` × ${each.count}`)),
    make("del", "", each.old),
    make("ins", "", each.new),
  );
  const group = (each) => make(
    "li", "",
    make("p", "", each.rule && ruleLine(each.rule), make("small", "faint", ` (${each.cause}: ${counted(each.count, "turn")})`)),
    each.turns.map(turn),
  );
  byId("diff").replaceChildren(make(
    "div", "",
    make("h3", "", "In a replay of the log"),
    make("p", "", `${diff.gained} newly answered. Fallbacks go from ${diff.before} to ${diff.after}.`),
    diff.changed + diff.lost
      ? make("p", "warning", `${diff.changed} other replies change, and ${diff.lost} answers are lost.`)
      : make("p", "", "No other reply changes."),
    diff.failures.map((failure) => make("p", "warning", `“${failure.input}” misses its rule. ${failure.reason}`)),
    make("ul", "items", diff.changes.map(group)),
  ));
}

form.addEventListener("change", nameTheText);
on("cancel", "click", () => byId("editor").close());
on("new-rule", "click", () => edit({ pattern: "", kind: "answer", text: "", samples: [] }));
on("editor-form", "submit", async () => {
  try {
    await add([{ ...editing.rule, ...Object.fromEntries(new FormData(form)) }], editing.replacing);
  } catch (error) {
    byId("editor-error").textContent = error.message;
    return;
  }
  byId("editor").close();
  editing.afterwards?.();
});
