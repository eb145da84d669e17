import { button, byId, call, counted, download, kept, make, newest, on, ruleLine, ruleName, showList, tell } from "./common.js";

const KINDS = { answer: "answers ", reduce: "is treated as ", none: "is filed under no answer", reject: "is a rejected draft" };
const FIELDS = ["pattern", "that", "topic", "kind", "text"];
const TURNS_SHOWN = 8;
const form = byId("editor-form");
const editing = kept("editing", null);

export let changes = { pending: [], saved: [] };

// Tells the page, with a "changes" event, if this tab, another or an editor has changed anything.
export async function refresh() {
  const before = changes;
  changes = await call("changes");
  if (before.revision === changes.revision && before.version === changes.version) return;
  showChanges();
  document.dispatchEvent(new CustomEvent("changes", { detail: { toBot: before.version !== changes.version } }));
}

async function change(action, fields) {
  try {
    const said = await call(action, fields);
    await refresh();
    tell(said);
  } catch (error) {
    await refresh();
    throw error;
  }
}

export const add = (rules, options) => change("add", { rules, ...options });

export function edit(rule, replacing = null) {
  editing.set({ rule: { that: "*", topic: "*", kind: "answer", text: "", ...rule }, replacing });
  openEditor();
}

function openEditor() {
  const { rule } = editing.value;
  for (const name of FIELDS) form.elements[name].value = rule[name];
  byId("editor-context").hidden = rule.that === "*" && rule.topic === "*";
  noteTyping();
  byId("editor").showModal();
  form.elements[rule.pattern && !rule.text ? "text" : "pattern"].focus();
}

function noteTyping() {
  editing.set({ ...editing.value, rule: { ...editing.value.rule, ...Object.fromEntries(new FormData(form)) } });
  byId("editor-label").textContent = form.elements.kind.value === "answer" ? "Answer" : "The other input";
  byId("editor-error").textContent = "";
}

function discard() {
  const typed = editing.value;
  editing.set(null);
  byId("editor").close();
  if (typed.rule.text) tell(["Discarded. ", button("Bring it back", () => edit(typed.rule, typed.replacing), "link")]);
}

function drawEntry(rule) {
  const isRule = ["answer", "reduce"].includes(rule.kind);
  return [
    make("p", "", rule.removed && make("span", "warning", "To be removed: "), make("code", "", ruleName(rule))),
    make("p", "", make("span", "faint", KINDS[rule.kind]), isRule && rule.text),
    make(
      "div", "actions",
      isRule && !rule.removed && button("Edit", () => edit(rule, rule)),
      button(rule.removed ? "Keep" : "Remove", () => change("remove", { rule })),
    ),
  ];
}

function showChanges() {
  const { pending, saved, problems } = changes;
  byId("unsaved").textContent = pending.length;
  byId("unsaved").hidden = !pending.length;
  byId("undo").hidden = !changes.undo;
  byId("undo").textContent = `Undo ${changes.undo}`;
  byId("save").disabled = Boolean(changes.obstacle);
  byId("destination").textContent = changes.obstacle || `Saves to ${changes.file}`;
  showList(byId("pending-list"), pending, drawEntry, "No unsaved changes.");
  byId("saved").hidden = !saved.length;
  showList(byId("saved-list"), saved, drawEntry);
  byId("problems").hidden = !problems.length;
  byId("problem-count").textContent = `${counted(problems.length, "problem")} in the bot’s files, so some rules are left out`;
  showList(byId("problem-list"), problems, ([file, line, , message]) => [make("code", "", `${file}:${line}`), ` ${message}`]);
}

export async function showDiff() {
  const isNewest = newest(byId("diff"));
  byId("diff").replaceChildren();
  if (!changes.pending.length) return;
  byId("diff").append(make("p", "empty", "Replaying the log…"));
  const diff = await call("diff").finally(() => isNewest() && byId("diff").replaceChildren());
  if (!isNewest()) return;
  const turn = (each) => [
    make("p", "", each.text, each.count > 1 && make("small", "faint", ` × ${each.count}`)),
    make("del", "", each.old),
    make("ins", "", each.new),
  ];
  const group = (each) => [
    make("p", "", each.rule && ruleLine(each.rule), make("small", "faint", ` (${each.cause}: ${counted(each.count, "turn")})`)),
    showList(make("ul", "turns"), each.turns, turn, "", TURNS_SHOWN),
  ];
  const failure = (each) => make(
    "p", "warning",
    `“${each.input}” misses its rule. ${each.reason} `,
    each.file === changes.file ? "It will not be kept as a sample." : `It is a sample at ${each.file}:${each.line}.`,
  );
  byId("diff").append(make(
    "div", "",
    make("h3", "", "In a replay of the log"),
    make("p", "", `${diff.gained} newly answered. Fallbacks go from ${diff.before} to ${diff.after}.`),
    diff.changed + diff.lost
      ? make("p", "warning", `${diff.changed} other replies change, and ${diff.lost} answers are lost.`)
      : make("p", "", "No other reply changes."),
    diff.failures.map(failure),
    showList(make("ul", "items"), diff.changes, group),
  ));
}

form.addEventListener("input", noteTyping);
on("cancel", "click", discard);
on("editor", "cancel", discard);
on("new-rule", "click", () => edit({ pattern: "" }));
on("save", "click", () => change("save", { revision: changes.revision }));
on("undo", "click", () => change("undo", { revision: changes.revision }));
on("download", "click", async () => download(changes.file, await call("download")));
on("editor-form", "submit", async () => {
  try {
    await add([editing.value.rule], { overwrite: true, replacing: editing.value.replacing });
  } catch (error) {
    byId("editor-error").textContent = error.message;
    return;
  }
  editing.set(null);
  byId("editor").close();
});

if (editing.value) openEditor();
