export const byId = (id) => document.getElementById(id);

const STEERING = /[\0-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

// Strings among the children become text, never markup.
export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter(Boolean).map((child) => child.replace?.(STEERING, "\ufffd") ?? child));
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

export const when = (time) => new Date(time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function tell(content, isError = false) {
  byId("status").replaceChildren(make("span", isError ? "warning" : "", content));
}

// The action runs once at a time. The last message goes when it starts, and its error takes that place.
export function reporting(action) {
  let isRunning = false;
  return async (event) => {
    event.preventDefault();
    if (isRunning) return;
    isRunning = true;
    tell("");
    try {
      await action();
    } catch (error) {
      tell(error.message, true);
    } finally {
      isRunning = false;
    }
  };
}

// A list may move up between two taps, and the second must not land on the next row's button.
const DOUBLE_TAP_MS = 200;
let lastClick = {};
addEventListener("click", (event) => {
  const isNear = Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < 10;
  const isSecond = event.detail > 1 || (event.detail && isNear && event.timeStamp - lastClick.timeStamp < DOUBLE_TAP_MS);
  lastClick = event;
  if (isSecond && event.target.closest("button:not(.more)")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
addEventListener("input", () => (lastClick = {}));

// A value that outlasts a reload of this tab.
export function kept(name, value) {
  return {
    value: JSON.parse(sessionStorage.getItem(name)) ?? value,
    set(next) {
      this.value = next;
      try {
        sessionStorage.setItem(name, JSON.stringify(next));
      } catch {
        sessionStorage.removeItem(name); // It is too large to keep.
      }
    },
  };
}

for (const input of document.querySelectorAll("main input")) {
  const typed = kept(input.id, input.value);
  input.value = typed.value;
  input.addEventListener("input", () => typed.set(input.value));
  input.form?.addEventListener("reset", () => typed.set(""));
}

const requests = new WeakMap();

// Gives a test of whether no later request has been made for this element.
export function newest(element) {
  const request = {};
  requests.set(element, request);
  return () => requests.get(element) === request;
}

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

function fill(list, items, total, draw, whenEmpty, showMore) {
  const rows = items.map((item, index) => make("li", "", draw(item, index)));
  if (!total && whenEmpty) rows.push(make("li", "empty", whenEmpty));
  if (total > items.length) rows.push(make("li", "empty", button(`Show more (${total - items.length} left)`, showMore, "more")));
  list.replaceChildren(...rows);
}

// A list stays as long as it was made when it is drawn again.
const lengthOf = (list, usual) => Number(list.dataset.length ?? usual);

export function showList(list, items, draw, whenEmpty, usual = PAGE) {
  const length = lengthOf(list, usual);
  fill(list, items.slice(0, length), items.length, draw, whenEmpty, () => {
    list.dataset.length = length + PAGE;
    showList(list, items, draw, whenEmpty);
  });
  return list;
}

// The same, for a list that the server holds.
export async function showPages(list, action, fields, draw, whenEmpty) {
  const [count, isNewest] = [lengthOf(list, PAGE), newest(list)];
  const page = await call(action, { ...fields, count });
  if (!isNewest()) return page;
  fill(list, page.items, page.total, draw, whenEmpty, () => {
    list.dataset.length = count * 2;
    return showPages(list, action, fields, draw, whenEmpty);
  });
  return page;
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
