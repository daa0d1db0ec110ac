// The compatibility tab: for each of the sender's concepts, whether it passes, and why not.

import { html, show } from "./dom.js";
import { link, remember } from "./place.js";
import { PASSES } from "./report.js";
import { problem } from "./verdict.js";
import { badge, bullets, button, count, empty, switcher, table } from "./widgets.js";

const PAGE = 100;
const REASONS_SHOWN = 5;

export function compatTab(review, params, signal) {
  const { report, names } = review;
  const results = html("div", {});
  const search = html("input", {
    type: "search",
    placeholder: "Search concepts",
    "aria-label": "Search concepts",
    value: params.q,
  });
  let passes = PASSES.includes(params.passes) ? params.passes : "";
  let shown = PAGE;

  function draw() {
    if (report.error) return show(results, empty("There is no report", report.error.message));
    if (!report.concepts) return show(results, html("p", { class: "muted" }, "Working out what can pass…"));
    const text = search.value.trim().toLowerCase();
    const fits = (entry) => (!passes || entry.passes === passes) && entry.concept.toLowerCase().includes(text);
    const found = [...report.concepts.values()].filter(fits);
    show(
      results,
      bullets(report.warnings, { class: "doubts" }),
      found.length > 0
        ? table(
            ["Concept", "Arrives as", "Passes"],
            found.slice(0, shown).map((entry) => conceptRow(names, entry)),
          )
        : empty("No concept to show", "Clear the search, or show All."),
      found.length > shown && button(`Show more of the ${found.length}`, () => change(passes, shown + PAGE)),
    );
  }

  function change(newPasses, newShown = PAGE) {
    [passes, shown] = [newPasses, newShown];
    remember("pair", { ...names, tab: "compat", passes, q: search.value });
    draw();
  }

  search.addEventListener("input", () => change(passes));
  report.watch(draw, signal);
  const options = [
    ["", "All"],
    ["always", "Always"],
    ["sometimes", "Sometimes"],
    ["never", "Never"],
  ];
  const toolbar = html("div", { class: "toolbar" }, switcher("Passes", options, passes, change), search);
  return html("section", { class: "compat" }, toolbar, results);
}

/** How one concept passes. Reasons past the first few are folded away. */
export function passing({ passes, was, reasons, differing_defaults, warnings }, most) {
  const all = [...reasons, ...differing_defaults, ...warnings].map(problem);
  const rest = all.slice(most);
  return [
    html("p", {}, badge(passes), was !== passes && html("span", { class: "muted" }, ` was ${was}`)),
    bullets(all.slice(0, most), { class: "problems" }),
    rest.length > 0 &&
      html("details", {}, html("summary", {}, count(rest.length, "more reason")), bullets(rest, { class: "problems" })),
  ];
}

function conceptRow(names, entry) {
  const { concept, target, via } = entry;
  const ways = html(
    "p",
    {},
    html("a", { href: link("pair", { ...names, in: concept }), "aria-label": `Mappings of ${concept}` }, "Mappings"),
    " · ",
    html("a", { href: link("pair", { ...names, tab: "try", concept }), "aria-label": `Try ${concept}` }, "Try"),
  );
  return [
    [html("code", {}, concept), ways],
    target ? [html("code", {}, target), via.length > 0 && ` through ${via.join(" and ")}`] : "nothing",
    passing(entry, REASONS_SHOWN),
  ];
}
