// Finds a counterpart that the matcher did not think of.

import { answers, dialog } from "./dialogs.js";
import { html, show } from "./dom.js";
import { labelled, searchFor } from "./vocabulary.js";
import { field } from "./widgets.js";

const SHOWN = 200;
const RELATIONS = { "=": "They mean the same", "<": "The sender's is narrower", ">": "The sender's is broader" };

/** Resolves to a new mapping between the row's term and the chosen one, or to nothing. */
export async function pickCounterpart(review, { left, right }) {
  const [own, other] = left ? [left, review.target] : [right, review.source];
  const candidates = nearestFirst(review, own, other, left ? ["source", "target"] : ["target", "source"]);
  const list = html("select", { size: 10, required: true, onchange: describe });
  const about = html("p", { class: "muted description about", role: "status" });
  const search = html("input", { type: "search", oninput: narrow, onkeydown: steer });
  const relation = html(
    "select",
    {},
    Object.entries(RELATIONS).map(([value, words]) => html("option", { value }, words)),
  );

  function narrow() {
    const matches = searchFor(search.value);
    const found = candidates.filter((term) => matches(term)).slice(0, SHOWN);
    show(
      list,
      found.map((term) => html("option", { value: term.iri }, labelled(term), term.unit && ` (${term.unit})`)),
    );
    list.selectedIndex = 0;
    describe();
  }

  function steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    list.selectedIndex = Math.min(Math.max(list.selectedIndex + step, 0), list.length - 1);
    describe();
  }

  function describe() {
    const term = other.terms.get(list.value);
    const facts = term && [labelled(term), term.type, term.description].filter(Boolean).join(" · ");
    show(about, facts ?? `No ${own.kind} of ${other.name} matches.`);
  }

  narrow();
  const fields = [
    field(`Search ${other.name}`, search),
    field("Counterpart", list),
    about,
    field("Relation", relation),
  ];
  if (!(await dialog(`A counterpart for ${labelled(own)}`, fields, answers("Accept mapping")))) return undefined;
  const [source, target] = left ? [own.iri, list.value] : [list.value, own.iri];
  return { source, target, relation: relation.value };
}

/** The other side's terms of the same kind, beginning with the parts of whatever this term's owner maps to. */
function nearestFirst(review, own, other, [from, to]) {
  const ofOwner = [...review.mappings.values()].filter(
    (mapping) => mapping[from] === own.owner?.iri && mapping.status !== "rejected" && !mapping.suggested,
  );
  const near = ofOwner.flatMap((mapping) => other.terms.get(mapping[to])?.parts ?? []);
  const nearIris = new Set(near.map(({ iri }) => iri));
  return [...near, ...[...other.terms.values()].filter(({ iri, kind }) => kind === own.kind && !nearIris.has(iri))];
}
