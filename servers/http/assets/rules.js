// Draws the trace behind a reply.

import { element } from "./dom.js";

const DEEPEST_INDENT = 5;

export function drawRules(answer) {
  const steps = (answer.trace ?? []).map(drawStep);
  if (!steps.length && !answer.fallback) return null;
  const verdict = steps.length ? "This reply is a fallback." : "No rule answered.";
  return element(
    "div",
    // Out of the announcement of the reply, but there to be read.
    { className: "rules", ariaLive: "off" },
    steps.length && element("ol", { ariaLabel: "The rules behind this reply" }, ...steps),
    answer.fallback && element("p", { className: "fallback" }, verdict),
  );
}

function drawStep(step) {
  const facts = [
    ["input", step.input],
    ...["that", "topic"].filter((name) => step[name] !== "*").map((name) => [name, step[name]]),
    ...step.captures.map((capture, index) => [`capture ${index + 1}`, capture || "(nothing)"]),
    ...Object.entries(step.details),
  ];
  const rows = facts
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [
      element("dt", {}, name.replaceAll("_", " ")),
      element("dd", { dir: "auto" }, value),
    ]);
  const item = element(
    "li",
    {},
    element("code", {}, step.pattern),
    element("span", { className: "source" }, step.file && `${step.file}:${step.line}`),
    element("dl", {}, ...rows),
  );
  item.style.setProperty("--depth", Math.min(step.depth, DEEPEST_INDENT));
  return item;
}
