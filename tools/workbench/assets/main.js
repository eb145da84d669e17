import { add, edit, showDiff, showPending } from "./changes.js";
import { exchange, say } from "./chat.js";
import { button, byId, call, counted, download, make, on, reporting, ruleLine, showList, tell } from "./common.js";

let overview;
let drafts = [];

function showOverview(latest) {
  overview = latest;
  const rate = (100 * overview.fallbacks / (overview.inputs || 1)).toFixed(1);
  byId("bot").textContent = overview.bot;
  byId("summary").textContent = `${counted(overview.inputs, "input")}, ${overview.fallbacks.toLocaleString("en")} unanswered (${rate}%)`;
  byId("save").disabled = Boolean(overview.obstacle);
  byId("destination").textContent = overview.obstacle || `Saves to ${overview.file}`;
  document.querySelector("[data-view=meaning]").hidden = !overview.by_meaning;
  showGroups();
  showPending(overview.pending);
}

function showGroups() {
  const search = byId("group-search").value.toLowerCase();
  const groups = overview.groups.filter((group) => group.inputs.some((input) => input.text.toLowerCase().includes(search)));
  showList("group-list", groups, drawGroup, overview.inputs ? "Nothing unanswered." : "The log is empty. Name one when you start the workbench.");
}

function filing(text, pattern, choices, afterwards) {
  const file = (kind, target) => add([{ pattern, kind, text: target, samples: [text] }]).then(afterwards);
  const row = (choice) => make(
    "p", "", button("File under", () => file("reduce", choice.wording), "link"), " ", ruleLine(choice.rule), make("span", "faint", ` ${choice.reply}`),
  );
  return [...choices.map(row), make("p", "", button("File under none", () => file("none", text), "link"))];
}

function drawGroup(group) {
  const [first, ...others] = group.inputs;
  const rule = { pattern: first.normalized.split(". ").at(-1), kind: "answer", text: "", samples: [first.text] };
  const afterwards = () => {
    overview.groups = overview.groups.filter((other) => other !== group);
    showGroups();
  };
  return [
    make("p", "lead", make("span", "badge", String(group.count)), make("strong", "", first.text)),
    others.length > 0 && make("p", "faint", [...others.map((input) => input.text), group.more && `and ${group.more} more`].filter(Boolean).join(" · ")),
    ...filing(first.text, rule.pattern, group.choices, afterwards),
    make("div", "actions", button("Write an answer", () => edit(rule)), button("Try", () => say(first.text))),
  ];
}

function showMeaning(items) {
  showList("meaning-list", items, (item) => [
    make("p", "lead", make("span", "badge", item.answer.confidence.toFixed(2)), make("strong", "", item.answer.text)),
    make("p", "", item.answer.reply),
    ...filing(item.answer.text, item.pattern, item.choices, () => showMeaning(items.filter((other) => other !== item))),
  ], "Nothing is left.");
}

const asRule = (draft) => ({ pattern: draft.pattern, kind: "reduce", text: draft.target, samples: draft.samples });

function showDrafts(left, whenEmpty = "No drafts are left.") {
  drafts = left;
  byId("accept-all").hidden = !drafts.length;
  showList("draft-list", drafts, drawDraft, whenEmpty);
}

function drawDraft(draft) {
  const afterwards = () => showDrafts(drafts.filter((other) => other !== draft));
  return [
    make("p", "lead", make("span", "badge", `+${draft.gain}`), make("code", "", `${draft.pattern} → ${draft.target}`)),
    make("p", "", draft.samples.join(" · ")),
    make("p", "faint", `Reply: ${draft.reply}`),
    make(
      "div", "actions",
      button("Accept", () => add([asRule(draft)]).then(afterwards)),
      button("Edit", () => edit(asRule(draft), { afterwards })),
      button("Reject", () => call("reject", { pattern: draft.pattern }).then(afterwards)),
      make("small", "faint", `confidence ${draft.confidence.toFixed(2)}`),
    ),
  ];
}

async function showConversations() {
  const found = await call("conversations", { search: byId("conversation-search").value });
  showList("conversation-list", found.conversations, drawConversation, "No conversations. A log needs clients to have them.");
}

function drawConversation({ client, opening, turns, fallbacks }) {
  const counts = make("small", fallbacks ? "warning" : "faint", ` ${counted(turns, "turn")}, ${fallbacks} unanswered`);
  const body = make("div", "");
  const details = make("details", "", make("summary", "", opening, counts), body);
  details.addEventListener("toggle", reporting(async () => {
    if (!details.open) return;
    const { turns: played, test } = await call("conversation", { client });
    const keep = button("Download as a test", () => download("conversation.test.txt", test));
    body.replaceChildren(make("small", "faint", client), ...played.map(exchange), keep);
  }));
  return details;
}

const views = [...document.querySelectorAll("[data-view]")];
for (const view of views) {
  view.addEventListener("click", reporting(async () => {
    for (const other of views) {
      other.ariaPressed = String(other === view);
      byId(other.dataset.view).hidden = other !== view;
    }
    if (view.dataset.view === "meaning") showMeaning(await call("by_meaning"));
    if (view.dataset.view === "changes") await showDiff();
    if (view.dataset.view === "conversations" && !byId("conversation-list").firstChild) await showConversations();
  }));
}

on("group-search", "input", showGroups);
on("conversation-form", "submit", showConversations);
on("draft-form", "submit", async () => {
  tell("Drafting, and proving by replay…");
  const { rules, gain } = await call("drafts", { precision: byId("precision").valueAsNumber });
  showDrafts(rules, "Nothing could be drafted at this precision.");
  tell(`${counted(rules.length, "draft")} would answer ${counted(gain, "input")}.`);
});
on("accept-all", "click", () => add(drafts.map(asRule)).then(() => showDrafts([])));
on("download", "click", async () => download(overview.file, await call("download")));
on("save", "click", async () => {
  showOverview(await call("save"));
  byId("conversation-list").replaceChildren();
  tell(`Saved to ${overview.file}.`);
});

reporting(async () => {
  tell("Replaying the log…");
  showOverview(await call("overview"));
  tell("");
})();
