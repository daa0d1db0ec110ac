// Shows what a change does: terms old beside new, and the entries that it makes.

import { html } from "./dom.js";
import { bullets, count, table } from "./widgets.js";

const LISTED = 200;
const UNFOLDED = 4;

/** A term's facts in both revisions. Those that differ are marked; with `isBrief`, only those are shown. */
export function oldAndNew({ ontology, name, before, after }, isBrief = false) {
  const title = html("p", {}, html("code", {}, name), html("span", { class: "muted" }, ` of ${ontology}`));
  if (!before || !after) return html("div", { class: "old-and-new" }, title, after ? "It is new." : "It was removed.");
  const facts = Object.keys({ ...before, ...after });
  const differs = (fact) => before[fact] !== after[fact];
  const cell = (side, fact, tag) =>
    html("div", { class: "description" }, differs(fact) ? html(tag, {}, side[fact] ?? "none") : side[fact]);
  const shown = isBrief ? facts.filter(differs) : facts;
  return html(
    "div",
    { class: "old-and-new" },
    title,
    shown.length > 0 &&
      table(
        ["Fact", "Old", "New"],
        shown.map((fact) => [fact, cell(before, fact, "del"), cell(after, fact, "ins")]),
      ),
    !facts.some(differs) && html("p", { class: "muted" }, "Its constraints or links differ."),
  );
}

export function entryList(entries) {
  return listed(entries, ({ summary }) => summary);
}

/** A list that starts folded unless it is `open`. */
export function folded(title, items, draw, open = false) {
  return items.length > 0 && html("details", { open }, html("summary", {}, title), listed(items, draw));
}

export function versionChanges({ added, removed, changed, renamed, entries }) {
  const terms = (items, what) => `${count(items.length, "term")} ${what}`;
  const name = (term) => html("code", {}, term.name);
  const groups = [
    folded(
      `${count(entries.length, "decision or rule", "decisions or rules")} affected`,
      entries,
      (each) => each.summary,
      entries.length <= UNFOLDED,
    ),
    folded(terms(changed, "changed"), changed, (term) => oldAndNew(term, true), changed.length <= UNFOLDED),
    folded(
      terms(renamed, "renamed"),
      renamed,
      (term) => [name(term), " → ", html("code", {}, term.after.name)],
      renamed.length <= UNFOLDED,
    ),
    folded(terms(removed, "removed"), removed, name),
    folded(terms(added, "added"), added, name),
  ];
  const none = groups.some(Boolean) ? "No decision or rule is affected." : "No term changes.";
  return html("div", { class: "changes", tabindex: 0 }, entries.length === 0 && html("p", {}, none), groups);
}

function listed(items, draw) {
  const more = items.length > LISTED ? [`and ${(items.length - LISTED).toLocaleString("en")} more`] : [];
  return bullets([...items.slice(0, LISTED).map((item) => draw(item)), ...more]);
}
