export const byId = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function button(label, action, className = "") {
  const node = make("button", className, label);
  node.type = "button";
  node.addEventListener("click", reporting(action));
  return node;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function ruleName(rule) {
  const context = ["that", "topic"].filter((part) => !["", "*"].includes(rule[part]));
  return rule.pattern + context.map((part) => ` <${part}> ${rule[part]}`).join("");
}

export const ruleLine = (rule) => [make("code", "", ruleName(rule)), " ", make("small", "faint", `${rule.file}:${rule.line}`)];

export function tell(text, isError = false) {
  byId("status").textContent = text;
  byId("status").className = isError ? "warning" : "";
}

export const reporting = (action) => async (event) => {
  event?.preventDefault();
  try {
    await action();
  } catch (error) {
    tell(error.message, true);
  }
};

export const on = (id, type, action) => byId(id).addEventListener(type, reporting(action));

let waiting = 0;

export async function call(action, fields = {}) {
  document.body.classList.toggle("busy", ++waiting > 0);
  try {
    const response = await fetch(`api/${action}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${location.hash.slice(1)}` },
      body: JSON.stringify(fields),
    }).catch(() => {
      throw new Error("The workbench has stopped.");
    });
    const answer = await response.json().catch(() => ({ error: response.statusText }));
    if (!response.ok) throw new Error(answer.error);
    return answer.result;
  } finally {
    document.body.classList.toggle("busy", --waiting > 0);
  }
}

const PAGE = 50;

export function showList(id, items, draw, whenEmpty, shown = PAGE) {
  const rows = items.slice(0, shown).map((item) => make("li", "", draw(item)));
  if (!items.length) rows.push(make("li", "empty", whenEmpty));
  if (items.length > shown) {
    const more = () => showList(id, items, draw, whenEmpty, shown + PAGE);
    rows.push(make("li", "empty", button(`Show more (${items.length - shown} left)`, more)));
  }
  byId(id).replaceChildren(...rows);
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
