// The frame around a pair's tabs: its names, what can pass, its warnings and its files.

import { startAligning } from "./aligning.js";
import { colleaguesOf } from "./colleagues.js";
import { compatTab } from "./compat.js";
import { html, show } from "./dom.js";
import { exportAlignment, importAlignment } from "./files.js";
import { historyTab } from "./history.js";
import { mappingsTab } from "./mappings.js";
import { tellAlso } from "./notices.js";
import { link } from "./place.js";
import { PASSES } from "./report.js";
import { openReview } from "./review.js";
import { rulesTab } from "./rules.js";
import { trialTab } from "./trial.js";
import { askForVersion } from "./versions.js";
import { badge, bullets, button, count, empty } from "./widgets.js";

const TABS = [
  { id: undefined, title: "Mappings", draw: mappingsTab },
  { id: "compat", title: "Compatibility", draw: compatTab },
  { id: "rules", title: "Rules", draw: rulesTab },
  { id: "try", title: "Try a message", draw: trialTab },
  { id: "history", title: "History", draw: historyTab },
];
const MOVES_TOLD = 3;

export async function pairView(params, signal) {
  let review;
  try {
    review = await openReview(params.source, params.target);
  } catch (error) {
    if (error.code !== "not-aligned" && error.code !== "unknown-ontology") throw error;
    const align = button("Align them", () => startAligning(params.source, params.target), { class: "primary" });
    return html(
      "div",
      { class: "page" },
      empty("No alignment", error.message),
      html("div", { class: "actions" }, align),
    );
  }
  const tab = TABS.find(({ id }) => id === params.tab) ?? TABS[0];
  review.report.refresh();
  const tabs = html(
    "nav",
    { "aria-label": "This pair" },
    TABS.map((each) => tabLink(review, each, each === tab)),
  );
  return html(
    "div",
    { class: "pair" },
    heading(review, tab),
    warnings(review, signal),
    html("div", { class: "tabs" }, tabs, summary(review, signal)),
    await tab.draw(review, params, signal),
    colleaguesOf(review, signal),
  );
}

function heading(review, tab) {
  const { source, target } = review.names;
  return html(
    "div",
    { class: "heading" },
    html("h1", {}, `${source} → ${target}`),
    html("a", { href: link("pair", { source: target, target: source, tab: tab.id }) }, "Other direction"),
    html(
      "div",
      { class: "actions" },
      button("Align again", () => startAligning(source, target), { title: "Keeps people's decisions" }),
      button("New version…", () => askForVersion(review)),
      button("Import…", () => importAlignment(review)),
      button("Export…", () => exportAlignment(review)),
    ),
  );
}

function tabLink(review, { id, title }, isOpen) {
  const href = link("pair", { ...review.names, tab: id, ...(!id && review.left.mappings) });
  return html("a", { href, "aria-current": isOpen && "page" }, title);
}

function warnings(review, signal) {
  const element = html("details", { class: "warnings" });
  const own = ({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`);
  let drawn;
  const draw = () => {
    const all = [...own(review.source), ...own(review.target), ...review.warnings];
    if (drawn === (drawn = all.join())) return;
    show(element, html("summary", {}, count(all.length, "warning")), bullets(all, { tabindex: 0 })).hidden = !drawn;
  };
  review.watch(draw, signal);
  draw();
  return element;
}

function summary({ report, names }, signal) {
  const element = html("p", { class: "summary" });
  const share = (passes) =>
    html(
      "a",
      { href: link("pair", { ...names, tab: "compat", passes }) },
      badge(passes, `${report.count(passes)} ${passes}`),
    );
  report.watch((moved) => {
    if (report.error) show(element, html("span", { class: "complaint" }, `No report: ${report.error.message}`));
    else show(element, report.concepts ? ["Concepts that pass", PASSES.map(share)] : "Working out what can pass…");
    for (const { concept, passes } of moved.slice(0, MOVES_TOLD)) tellAlso(`${concept} now ${passes} passes.`);
    if (moved.length > MOVES_TOLD) tellAlso(`${count(moved.length - MOVES_TOLD, "other concept")} changed too.`);
  }, signal);
  return element;
}
