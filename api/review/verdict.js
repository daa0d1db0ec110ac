// Shows the gate's answer to a message.

import { html } from "./dom.js";
import { badge, bullets, json } from "./widgets.js";

export function drawVerdict(verdict) {
  if (verdict.receivers) {
    return Object.entries(verdict.receivers).map(([name, own]) => [html("h3", {}, `For ${name}`), drawVerdict(own)]);
  }
  const { status, content, changes, problems, via } = verdict;
  return [
    html("p", {}, badge(status), via && ` through ${via.join(" and ")}`),
    bullets(problems.map(problem), { class: "problems" }),
    status !== "rejected" && [html("h3", {}, "The receiver gets"), json(content)],
    changes.length > 0 && html("h3", {}, "Changes"),
    bullets(changes.map(({ path, detail }) => [html("code", { class: "path" }, path), " ", detail])),
  ];
}

export function problem({ code, path, detail }) {
  return [html("span", { class: "code" }, code), " ", path && [html("code", { class: "path" }, path), " "], detail];
}
