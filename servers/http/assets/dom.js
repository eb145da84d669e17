// This server's address, wherever a proxy has put it.
export const server = new URL("..", import.meta.url);

const DOUBLE_CLICK_MS = 500;

// Strings among the children become text, never markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// The server's HTML as nodes. Its relative addresses are the server's, on any site.
export function parse(html) {
  const { content } = element("template", { innerHTML: html });
  for (const name of ["href", "src"]) {
    for (const node of content.querySelectorAll(`[${name}]`)) node.setAttribute(name, resolve(node.getAttribute(name)));
  }
  return content;
}

export function resolve(address) {
  try {
    return new URL(address, server).href;
  } catch {
    return address;
  }
}

// `signal` ends it early.
export function pause(seconds, signal) {
  return new Promise((done) => {
    setTimeout(done, signal?.aborted ? 0 : seconds * 1000);
    signal?.addEventListener("abort", done);
  });
}

// After a press all buttons rest, since the second tap of a pair may land on one that has just appeared.
export function ignoreDoubleClicks(root) {
  let timer;
  const isResting = () => root.classList.contains("resting");
  const wake = () => root.classList.remove("resting");
  const onClick = (event) => {
    if (!event.target.closest("button[type=button]")) return;
    if (isResting()) return event.stopPropagation();
    root.classList.add("resting");
    clearTimeout(timer);
    timer = setTimeout(wake, DOUBLE_CLICK_MS);
  };
  root.addEventListener("click", onClick, true);
  // Nor may the second tap take the focus.
  root.addEventListener("mousedown", (event) => isResting() && !event.target.matches("input") && event.preventDefault());
  addEventListener("keydown", ({ key }) => key === "Enter" || key === " " || wake(), true);
}

// One text in "localStorage" or "sessionStorage", either of which may be blocked or full.
export function storedText(storage, name) {
  const attempt = (use) => {
    try {
      return use(window[storage], `dinah ${server} ${name}`);
    } catch {
      return null;
    }
  };
  return {
    get: () => attempt((area, key) => area.getItem(key)) ?? "",
    set: (text) => attempt((area, key) => (text ? area.setItem(key, text) : area.removeItem(key))),
  };
}
