// Draws a reply: its text or its author's HTML, with rich media where the author put it.

import { element } from "./dom.js";

const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };

// The reply as bubbles, each with the seconds to wait before it. `say` sends a button's postback.
export function drawReply(answer, say) {
  const content = element("div");
  if (answer.html == null) {
    content.append(answer.reply);
  } else {
    // The server sanitized this, and escaped whatever a visitor typed.
    content.innerHTML = answer.html;
  }
  const breaks = [];
  for (const place of content.querySelectorAll("[data-media]")) {
    const item = answer.media?.[place.dataset.media];
    if (item?.type === "split" || item?.type === "delay") breaks.push([place, item.seconds ?? 0]);
    else place.replaceWith(draw(item, say) ?? "");
  }

  const parts = [];
  let delay = 0;
  for (const [place, seconds] of [...breaks, [null, 0]]) {
    const range = document.createRange();
    range.selectNodeContents(content);
    if (place) range.setEndBefore(place);
    const bubble = element("div", { className: "bubble", dir: "auto" }, range.extractContents());
    place?.remove();
    if (bubble.textContent.trim() || bubble.querySelector("img, video, .card")) {
      bubble.classList.toggle("rich", answer.html != null);
      parts.push({ bubble, delay });
      delay = 0;
    }
    delay += seconds;
  }
  return parts;
}

function draw(item, say) {
  return DRAWERS[item?.type]?.(item, say);
}

function button(item, say) {
  const className = `choice ${item.type}`;
  if (item.url) return element("a", { className, href: item.url, ...NEW_TAB }, item.text);
  const onclick = () => say(item.postback, item.text);
  return element("button", { className, type: "button", onclick }, item.text);
}

function picture(url, alt) {
  return element("img", { src: url, alt, referrerPolicy: "no-referrer" });
}

function card(item, say) {
  return element(
    "div",
    { className: "card" },
    item.image && picture(item.image, ""),
    item.title && element("strong", {}, item.title),
    item.subtitle && element("span", {}, item.subtitle),
    ...(item.buttons ?? []).map((each) => button({ ...each, type: "button" }, say)),
  );
}

function list(item, say) {
  const rows = item.items.map((row) =>
    element("li", {}, row.text, ...(row.media ?? []).map((each) => draw(each, say))),
  );
  return element(item.type === "olist" ? "ol" : "ul", {}, ...rows);
}

const DRAWERS = {
  button,
  reply: button,
  // A link or a picture whose address was unsafe comes without one.
  link: (item) => (item.url ? element("a", { href: item.url, ...NEW_TAB }, item.text) : item.text),
  image: (item) => item.url && picture(item.url, "A picture"),
  video: (item) => item.url && element("video", { src: item.url, controls: true, preload: "metadata" }),
  card,
  carousel: (item, say) =>
    element(
      "div",
      { className: "carousel", role: "group", ariaLabel: "Cards", tabIndex: 0 },
      ...item.cards.map((each) => card(each, say)),
    ),
  list,
  olist: list,
};
