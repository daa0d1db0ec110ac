// All that a reviewer needs to decide one row.

import { percent } from "./board.js";
import { passing } from "./compat.js";
import { html } from "./dom.js";
import { rowHistory } from "./history.js";
import { doubtsOf, groundsOf, isGuess, isLikely, standingOf } from "./standing.js";
import { hasUnits, unitOf, unitsBetween } from "./units.js";
import { conceptOf, labelled } from "./vocabulary.js";
import { badge, bullets, time } from "./widgets.js";

const VERBS = { accepted: "is", shared: "is", review: "may be", rejected: "is not" };
const RELATIONS = { "=": "the same as", "<": "narrower than", ">": "broader than" };
const REASONS_SHOWN = 4;

/** `keyButton(key, words, attributes)` makes a button that does what that key does. */
export function drawDetails(review, row, keyButton) {
  const { left, right, mapping } = row;
  const entry = left && review.report.concepts?.get(conceptOf(left).name);
  const history = mapping && rowHistory(review, mapping);
  const concept = left && conceptOf(left);
  return [
    title(row),
    standing(row),
    mapping?.operation && html("p", {}, `It holds only in ${mapping.operation.split("#").at(-1)}.`),
    mapping && doubts(mapping),
    mapping && reach(review.source, left),
    html(
      "div",
      { class: "actions" },
      mapping && [keyButton("a", "Accept", { class: "primary" }), keyButton("r", "Reject")],
      keyButton("f", mapping ? "Find another" : "Find a counterpart"),
      concept?.kind === "concept" && keyButton("o", "Accept this operation's likely mappings"),
      concept?.kind === "concept" && !concept.nested && keyButton("e", "Work on this operation"),
    ),
    history?.terms,
    html(
      "div",
      { class: "terms" },
      left && termCard(review, review.source, left),
      right && termCard(review, review.target, right),
    ),
    hasUnits(row) && section("Units", unitsBetween(review, row, keyButton)),
    mapping && groundsOf(mapping).length > 0 && section("Evidence", bullets(groundsOf(mapping))),
    alternatives(review, row, keyButton),
    history && section("History", history.entries),
    entry && section(`Can ${entry.concept} pass?`, passing(entry, REASONS_SHOWN)),
  ];
}

/** The matcher's other candidates for the row's term, best first: as many as there are digit keys. */
export function alternativesTo(review, { left, right, mapping }) {
  const isFor = (other) => (left ? other.source === left.iri : other.target === right.iri);
  const isOpen = (other) => other.status === "review" && other.id !== mapping?.id;
  const found = [...review.mappings.values()].filter((other) => isFor(other) && isOpen(other));
  return found.sort((a, b) => b.confidence - a.confidence).slice(0, 9);
}

function title({ left, right, mapping, state }) {
  if (!left || !right) return html("h2", {}, (left ?? right).name);
  return html(
    "h2",
    {},
    left.name,
    html("span", { class: "muted" }, ` ${VERBS[state]} ${RELATIONS[mapping?.relation ?? "="]} `),
    right.name,
  );
}

function standing({ left, mapping, state }) {
  if (state === "shared") return html("p", {}, "Both sides use the same term, so it needs no mapping.");
  if (!mapping) return html("p", {}, `No mapping leads ${left ? "from" : "to"} this term, though a rule may.`);
  const { status, relation, confidence, decided_by, decided_at } = mapping;
  const by = decided_by
    ? [` by ${decided_by} `, decided_at && time(decided_at)]
    : ` with ${percent(confidence)} confidence`;
  const sign = badge(isLikely(mapping) ? "likely" : status, standingOf(mapping));
  return [
    html("p", {}, sign, html("span", { class: "muted" }, by)),
    relation === ">" && html("p", {}, "Messages never pass from a broader term to a narrower one."),
  ];
}

function reach(vocabulary, { iri, name }) {
  const owners = vocabulary.concepts.filter(({ parts }) => parts.some((part) => part.iri === iri)).length;
  return owners > 1 && html("p", {}, `${owners} concepts have ${name}, and a decision holds for them all.`);
}

function termCard(review, vocabulary, term) {
  const facts = [term.type, term.required && "required", term.nested && "only inside another message"];
  return html(
    "div",
    { class: "card", title: term.iri },
    html("p", { class: "muted" }, `${term.kind} of ${(term.owner ?? vocabulary).name}`),
    html("p", {}, html("code", {}, term.name), term.label && term.label !== term.name && ` “${term.label}”`),
    term.description && html("p", { class: "description" }, term.description),
    html("p", { class: "muted description" }, facts.filter(Boolean).join(" · ")),
    term.fault && html("p", { class: "complaint" }, term.fault),
    unitOf(review, vocabulary, term),
  );
}

function doubts(mapping) {
  const said = doubtsOf(mapping);
  const isWeak = said.length === 0 && isGuess(mapping) && !isLikely(mapping);
  return bullets(isWeak ? ["doubt: the evidence is weak"] : said, { class: "doubts" });
}

function alternatives(review, row, keyButton) {
  const choice = (other, index) => {
    const term = row.left
      ? review.target.term(other.target, other.target_label)
      : review.source.term(other.source, other.source_label);
    const words = [
      other.relation !== "=" && `${RELATIONS[other.relation]} `,
      labelled(term),
      ` (${percent(other.confidence)})`,
    ];
    const why = html("p", { class: "muted description" }, term.description ?? other.evidence.join("; "));
    return [keyButton(String(index + 1), html("span", {}, words), { title: other.evidence.join("\n") }), why];
  };
  const choices = alternativesTo(review, row).map(choice);
  return choices.length > 0 && section("Alternatives", bullets(choices, { class: "alternatives" }));
}

function section(heading, ...content) {
  return html("section", {}, html("h3", {}, heading), content);
}
