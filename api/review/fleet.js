// Who can ask whom for what, as a matrix, and the one decision that would unblock the most.

import { call } from "./api.js";
import { passing } from "./compat.js";
import { html, show } from "./dom.js";
import { link, redraw, remember } from "./place.js";
import { badge, bullets, button, count, empty, table } from "./widgets.js";

const REASONS_SHOWN = 3;
const ASKS_SHOWN = 6;

export async function fleetView(params) {
  const among = (params.among ?? "").split(/[\s,]+/).filter(Boolean);
  const query = among.map((name) => ["among", name]);
  const content = await call("GET", "compat", { query }).then((matrix) => drawMatrix(matrix, params), refused);
  return html("div", { class: "page fleet" }, html("h1", {}, "Who can ask whom"), chooser(params), content);
}

function refused(error) {
  return html("div", { role: "alert" }, empty("There is no matrix", error.message));
}

function chooser(params) {
  const words = "Only these ontologies";
  const names = html("input", { type: "search", placeholder: words, "aria-label": words, value: params.among });
  names.addEventListener("change", () => (location.hash = link("fleet", { among: names.value })));
  return html("div", { class: "toolbar" }, names, button("Refresh", redraw));
}

function drawMatrix({ vendors, cells, decision, is_exhaustive }, params) {
  if (vendors.length < 2) return empty("There is nobody to ask yet", "Store two ontologies, or register two agents.");
  const details = html("section", { "aria-live": "polite" });
  const buttons = new Map(cells.map((cell) => [cell, cellButton(cell, () => choose(cell))]));
  const cellOf = (source, target) => cells.find((cell) => cell.source === source && cell.target === target);

  function choose(chosen) {
    for (const [cell, element] of buttons) element.ariaPressed = String(cell === chosen);
    remember("fleet", { among: params.among, source: chosen.source, target: chosen.target });
    show(details, cellDetails(chosen));
  }

  const head = [html("td", {}, "Sender ↓ Receiver →"), vendors.map((name) => html("th", { scope: "col" }, name))];
  const row = (source) => [
    html("th", { scope: "row" }, source),
    vendors.map((target) => html("td", {}, buttons.get(cellOf(source, target)))),
  ];
  const rows = vendors.map((source) => html("tr", {}, row(source)));
  const chosen = cellOf(params.source, params.target);
  if (chosen) choose(chosen);
  return [
    decision && decisionCard(decision, is_exhaustive),
    html("p", { class: "muted" }, "Each cell counts the sender's concepts that can pass. Choose one to see them."),
    html(
      "div",
      { class: "matrix" },
      html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows)),
    ),
    details,
  ];
}

function cellButton({ source, target, concepts }, onclick) {
  const open = concepts.filter(({ passes }) => passes !== "never").length;
  const state = open === 0 ? "never" : concepts.every(({ passes }) => passes === "always") ? "always" : "sometimes";
  const tally = `${open} of ${concepts.length}`;
  const attributes = { "aria-label": `${source} to ${target}: ${tally}`, "aria-pressed": "false", onclick };
  return html("button", attributes, badge(state, tally));
}

function cellDetails({ source, target, concepts }) {
  const pairLink = (one, other) => html("a", { href: link("pair", { source: one, target: other }) }, `${one} → ${other}`);
  const route = (via) => html("p", {}, pairLink(source, via), ", then ", pairLink(via, target));
  const rows = concepts.map((entry) => [
    html("code", {}, entry.concept),
    entry.target ? html("code", {}, entry.target) : "nothing",
    entry.via.length > 0 ? entry.via.map(route) : entry.target && pairLink(source, target),
    passing({ ...entry, was: entry.passes }, REASONS_SHOWN),
  ]);
  return [html("h2", {}, `${source} → ${target}`), table(["Concept", "Arrives as", "Route", "Passes"], rows)];
}

function decisionCard({ source, target, claim, term, likely, doubts, opens, eases }, isExhaustive) {
  const effect = (words, asks) => {
    const named = asks.slice(0, ASKS_SHOWN).map((ask) => `${ask.concept} from ${ask.source} to ${ask.target}`);
    const more = asks.length > ASKS_SHOWN ? ", and more" : "";
    const text = `Accepting it would ${words} ${count(asks.length, "request")}: ${named.join(", ")}${more}.`;
    return asks.length > 0 && html("p", {}, text);
  };
  return html(
    "section",
    { class: "card" },
    html("h2", {}, `The decision that would unblock the most${isExhaustive ? "" : ", of those tried"}`),
    html("p", {}, html("code", {}, claim), ` between ${source} and ${target} `, likely && badge("likely")),
    effect("open", opens),
    effect("remove one obstacle from", eases),
    bullets(doubts, { class: "doubts" }),
    html("a", { href: link("pair", { source, target, q: term }) }, "Review this mapping"),
  );
}
