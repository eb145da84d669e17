import { act, byId, clearError, follow, keepDraft, saveDraft, setText, showScreen } from "./live.js";

const STATUS = { invited: "not here yet", joined: "joined", left: "gone" };

let round = null;

function describe(view) {
  const people = Object.values(view.people);
  const joined = people.filter((status) => status === "joined").length;
  return {
    lobby: `${joined} of ${people.length} people have joined`,
    round: `Round ${view.round}: ${view.finished} of ${view.games} games finished`,
    break: "The next round is about to begin",
    over: view.published ? "The players can see the results" : "The contest is over",
  }[view.stage];
}

for (const button of document.querySelectorAll("[data-do]")) {
  button.addEventListener("click", () => {
    const { do: action, value = "", confirm: question } = button.dataset;
    if (!question || confirm(question)) act({ do: action, round, value });
  });
}

const topicForm = byId("topic");
if (topicForm) {
  keepDraft(topicForm, "topic");
  topicForm.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await act({ do: "topic", round, value: topicForm.topic.value })) {
      topicForm.reset();
      saveDraft(topicForm);
    }
  });
}

follow((view) => {
  round = view.round;
  if (byId("stage").textContent !== describe(view)) clearError();
  setText(byId("stage"), describe(view));
  showScreen(view.published ? "published" : view.stage);
  for (const item of document.querySelectorAll("[data-person]")) {
    const status = view.people[item.dataset.person];
    const pill = item.querySelector(".pill");
    pill.textContent = STATUS[status] ?? "";
    pill.classList.toggle("good", status === "joined");
    item.querySelector("button").hidden = status !== "joined" || view.stage === "over";
  }
  // Rendered and escaped by the server.
  byId("machines").innerHTML = view.machines;
  byId("games").innerHTML = view.html;
});
