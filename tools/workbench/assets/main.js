import { add, changes, edit, refresh, showDiff } from "./changes.js";
import { exchange, ruleFor, say } from "./chat.js";
import { button, byId, call, counted, download, kept, make, on, reporting, ruleLine, showList, showPages, tell, when } from "./common.js";

// A click that brings the window forward must act on what was on show.
const FOCUS_DELAY_MS = 700;
const view = kept("view", "unanswered");
let overview;
let drafts;

async function showOverview() {
  overview = await call("overview");
  const rate = (100 * overview.fallbacks / (overview.inputs || 1)).toFixed(1);
  byId("bot").textContent = overview.bot;
  byId("summary").textContent = `${counted(overview.inputs, "input")}, ${overview.fallbacks.toLocaleString("en")} unanswered (${rate}%)`;
  document.querySelector("[data-view=meaning]").hidden = !overview.by_meaning;
}

function filing({ part, choices }, text) {
  const file = (rule) => add([rule], { overwrite: true });
  const choice = ({ rule, wording, reply }) => make(
    "div", "choice",
    button("File under", () => file({ ...ruleFor(part), kind: "reduce", text: wording }), "link"),
    make("div", "", make("p", "", ruleLine(rule)), make("p", "faint", reply)),
  );
  return [
    part && part.text !== text.trim() && make("p", "faint", `For “${part.text}”:`),
    ...choices.map(choice),
    make(
      "div", "actions",
      part && button("Write an answer", () => edit(ruleFor(part))),
      part && button("File under none", () => file({ pattern: part.text, kind: "none" })),
      button("Try", () => say(text)),
    ),
  ];
}

function showGroups() {
  const search = byId("group-search").value;
  const whenEmpty = search ? "No unanswered input has those words."
    : overview.inputs ? "Nothing unanswered." : "The log is empty. Name one when you start the workbench.";
  return showPages(byId("group-list"), "unanswered", { search }, (group) => {
    const [first, ...others] = group.inputs;
    return [
      make("p", "lead", make("span", "badge", String(group.count)), make("strong", "", first)),
      others.length > 0 && make("p", "faint", [...others, ...(group.more ? [`and ${group.more} more`] : [])].join(" · ")),
      ...filing(group, first),
    ];
  }, whenEmpty);
}

const showMeaning = () => showPages(byId("meaning-list"), "by_meaning", {}, (item) => [
  make("p", "lead", make("span", "badge", item.answer.confidence.toFixed(2)), make("strong", "", item.answer.text)),
  make("p", "", item.answer.reply),
  ...filing(item, item.answer.text),
], "Nothing is left.");

const asRule = (draft) => ({ pattern: draft.pattern, kind: "reduce", text: draft.target, samples: draft.samples });

// One that was edited has another pattern, but the same samples.
function draftsLeft() {
  const entries = [...changes.pending, ...changes.saved].filter((entry) => !entry.removed);
  const patterns = new Set(entries.map((entry) => entry.pattern));
  const samples = new Set(entries.map((entry) => JSON.stringify([entry.text, entry.samples])));
  return drafts.filter((draft) => !patterns.has(draft.pattern) && !samples.has(JSON.stringify([draft.target, draft.samples])));
}

function showDrafts() {
  const left = drafts ? draftsLeft() : [];
  const whenEmpty = !drafts ? "Drafts send unanswered inputs to answers that the bot already has."
    : drafts.length ? "No drafts are left." : "Nothing could be drafted at this precision.";
  byId("accept-all").hidden = !left.length;
  showList(byId("draft-list"), left, (draft) => [
    make("p", "lead", make("span", "badge", `+${draft.gain}`), make("code", "", `${draft.pattern} → ${draft.target}`)),
    make("p", "", draft.samples.join(" · ")),
    make("p", "faint", `Reply: ${draft.reply}`),
    make(
      "div", "actions",
      button("Accept", () => add([asRule(draft)])),
      button("Edit", () => edit(asRule(draft))),
      button("Reject", () => add([{ pattern: draft.pattern, kind: "reject" }])),
      make("small", "faint", draft.confirmed ? `confirmed by ${counted(draft.confirmed, "visitor")}` : `confidence ${draft.confidence.toFixed(2)}`),
    ),
  ], whenEmpty);
}

const opened = new Set();

async function showConversations() {
  const search = byId("conversation-search").value;
  const whenEmpty = search ? "No conversation has those words." : "No conversations. A log needs clients to have them.";
  await showPages(byId("conversation-list"), "conversations", { search }, drawConversation, whenEmpty);
}

function drawConversation({ client, opening, time, turns, fallbacks }) {
  const counts = make("small", fallbacks ? "warning" : "faint", ` ${counted(turns, "turn")}, ${fallbacks} unanswered`);
  const who = make("small", "faint who", client, time != null && ` · ${when(time)}`);
  const list = make("ul", "turns");
  const keep = button("Download as a test", async () => download("conversation.test.txt", await call("as_test", { client })));
  const details = make("details", "", make("summary", "", opening, counts, who), list, keep);
  details.open = opened.has(client);
  details.addEventListener("toggle", () => {
    if (!details.open) return opened.delete(client);
    opened.add(client);
    showPages(list, "conversation", { client }, (turn, index) => exchange(turn, { client, turns: index + 1 })).catch(complain);
  });
  return details;
}

const VIEWS = { unanswered: showGroups, meaning: showMeaning, drafts: showDrafts, conversations: showConversations, changes: showDiff };
const complain = (error) => tell(error.message, true);

async function showView(name = view.value) {
  view.set(name);
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.ariaPressed = String(tab.dataset.view === name);
    byId(tab.dataset.view).hidden = tab.dataset.view !== name;
  }
  if (overview) await VIEWS[name]();
}

// With any turns that the log has gained.
const showLatest = () => showOverview().then(() => showView());

for (const tab of document.querySelectorAll("[data-view]")) {
  tab.addEventListener("click", reporting(async () => {
    await Promise.all([showView(tab.dataset.view), refresh()]);
    if (view.value === "conversations") await showLatest();
  }));
}

document.addEventListener("changes", ({ detail }) => (detail.toBot ? showLatest() : showView()).catch(complain));
addEventListener("focus", () => setTimeout(() => refresh().catch(complain), FOCUS_DELAY_MS));
byId("group-search").addEventListener("input", () => showView().catch(complain));
on("conversation-form", "submit", showLatest);
on("accept-all", "click", () => add(draftsLeft().map(asRule)));
on("draft-form", "submit", async () => {
  tell("Drafting…");
  const { rules, gain } = await call("drafts", { precision: byId("precision").valueAsNumber });
  drafts = rules;
  showDrafts();
  tell(`${counted(rules.length, "draft")} would answer ${counted(gain, "input")}.`);
});

showView();
refresh().catch(complain);
