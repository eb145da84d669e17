// Draws a reply: its text or its author's HTML, with rich media where the author put it.

import { element, parse, resolve } from "./dom.js";

const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };

// The reply as bubbles, each with the seconds to wait before it. `say` sends a button's postback.
export function drawReply(answer, say) {
  const content = element("div");
  if (answer.html == null) {
    content.append(answer.reply);
  } else {
    // The server sanitized this, and escaped whatever a visitor typed.
    content.append(parse(answer.html));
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
      groupChoices(bubble);
      parts.push({ bubble, delay });
      delay = 0;
    }
    delay += seconds;
  }
  return parts;
}

// Buttons get rows of their own, except a single one inside a sentence.
function groupChoices(bubble) {
  const runs = [[]];
  for (const node of bubble.childNodes) {
    if (node.matches?.(".choice")) runs.at(-1).push(node);
    else if (node.tagName || node.textContent.trim()) runs.push([]);
  }
  for (const run of runs) {
    if (run.length < (run === runs.at(-1) ? 1 : 2)) continue;
    const range = document.createRange();
    range.setStartBefore(run[0]);
    range.setEndAfter(run.at(-1));
    range.surroundContents(element("div", { className: "choices" }));
  }
}

function draw(item, say) {
  return DRAWERS[item?.type]?.(item, say);
}

function button(item, say) {
  const className = `choice ${item.type}`;
  if (item.url) return element("a", { className, href: resolve(item.url), ...NEW_TAB }, item.text);
  const onclick = () => say(item.postback, item.text);
  return element("button", { className, type: "button", onclick }, item.text);
}

function picture(url, alt) {
  return element("img", { src: resolve(url), alt, referrerPolicy: "no-referrer" });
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

function listItem({ text, html, media = [] }, say) {
  if (html == null) return element("li", {}, text, ...media.flatMap((each) => [" ", draw(each, say)]));
  const row = element("li", {}, parse(html));
  for (const place of row.querySelectorAll("[data-media]")) {
    place.replaceWith(draw(media[place.dataset.media], say) ?? "");
  }
  return row;
}

function list(item, say) {
  return element(item.type === "olist" ? "ol" : "ul", {}, ...item.items.map((each) => listItem(each, say)));
}

const DRAWERS = {
  button,
  reply: button,
  // A link or a picture whose address was unsafe comes without one.
  link: (item) => (item.url ? element("a", { href: resolve(item.url), ...NEW_TAB }, item.text) : item.text),
  image: (item) => item.url && picture(item.url, "A picture"),
  video: (item) => item.url && element("video", { src: resolve(item.url), controls: true, preload: "metadata" }),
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
