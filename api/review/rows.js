// Lays two vocabularies side by side: each concept opposite its counterpart, and below them their fields likewise.
// A row is { left, right, mapping, state, isElsewhere, within }. Either side may be absent; `isElsewhere` says that the
// right one is not part of the concept above it, and `within` is the sender's concept that it stands under.

import { isChanged, isInBulk, isInDoubt, isLikely } from "./standing.js";
import { conceptOf, searchFor } from "./vocabulary.js";

const RANKS = { accepted: 0, review: 1, rejected: 2 };
const FINER_FILTERS = { likely: isLikely, doubt: isInDoubt, bulk: isInBulk, changed: isChanged };

export function layOut(review) {
  return new Layout(review).rows;
}

/** Whether a filter shows a row. It names the row's state, or a finer standing of its mapping. */
export function isShownBy(filter, { state, mapping }) {
  return state === filter || Boolean(mapping && FINER_FILTERS[filter]?.(mapping));
}

/** `kept` holds the ids of mappings that stay in view whatever their status, as they were just decided. */
export function narrow(rows, filter, text, kept) {
  const matches = searchFor(text);
  const found = rows.filter(({ left, right }) => matches(left, right));
  if (!filter) return found;
  // A field that many concepts have needs deciding only once.
  const seen = new Set();
  const isFirst = ({ mapping }) => !mapping || (!seen.has(mapping.id) && seen.add(mapping.id));
  return found.filter((row) => (isShownBy(filter, row) || kept.has(row.mapping?.id)) && isFirst(row));
}

/** What names a row in the URL. */
export function addressOf({ left, right, mapping }) {
  return { at: mapping?.id ?? (left ?? right).iri, in: conceptOf(left ?? right).name };
}

/** The index of the row that fits an address best, or -1. */
export function locate(rows, address) {
  const isAt = ({ left, right, mapping }) => address.at === mapping?.id || address.at === (left ?? right).iri;
  const isIn = ({ left, right }) => address.in === conceptOf(left ?? right).name;
  const tests = address.at ? [(row) => isAt(row) && isIn(row), isAt] : [];
  return [...tests, isIn].map((test) => rows.findIndex(test)).find((index) => index >= 0) ?? -1;
}

class Layout {
  rows = [];
  #review;
  #bySource;
  #partners = new Map();
  #placed = new Set();

  constructor(review) {
    this.#review = review;
    const mappings = review.held;
    mappings.sort((a, b) => RANKS[a.status] - RANKS[b.status] || b.confidence - a.confidence);
    this.#bySource = Map.groupBy(mappings, ({ source }) => source);
    for (const concept of review.source.concepts) this.#pairUp(concept);
    for (const concept of review.source.concepts) {
      const first = this.rows.length;
      this.#addTerm(concept, review.target.terms);
      for (const row of this.rows.slice(first)) row.within = concept;
    }
    for (const mapping of mappings.filter(({ id }) => !this.#placed.has(id))) {
      this.#addMapping(review.source.term(mapping.source, mapping.source_label), mapping, review.target.terms);
    }
    this.#addUnreached(new Set(mappings.filter(isLive).map(({ target }) => target)));
  }

  #pairUp(concept) {
    const partner = this.#partnerOf(concept, this.#review.target.terms);
    if (!partner) return;
    this.#partners.set(concept, partner);
    const theirs = partsOf(partner);
    for (const mapping of concept.parts.flatMap((field) => this.#mappingsOf(field))) {
      if (theirs.has(mapping.target)) this.#placed.add(mapping.id);
    }
  }

  /** `opposite` holds, by IRI, the receiver's terms that this one can reach from where it stands. */
  #addTerm(left, opposite) {
    // A field's mapping into some other concept is shown with that concept, or failing that, once.
    const belongs = (mapping) => opposite.has(mapping.target) || !this.#placed.has(mapping.id);
    const mappings = this.#mappingsOf(left).filter(belongs);
    const shared = this.#sharedWith(left, opposite);
    if (shared) this.rows.push({ left, right: shared, state: "shared" });
    else if (mappings.length === 0) this.rows.push({ left, state: "unmapped" });
    for (const mapping of mappings) this.#addMapping(left, mapping, opposite);
    this.#addParts(left, this.#partnerOf(left, opposite));
  }

  #addParts(left, partner) {
    const first = this.rows.length;
    const opposite = partner ? partsOf(partner) : this.#review.target.terms;
    for (const part of left.parts) this.#addTerm(part, opposite);
    const shown = new Set(this.rows.slice(first).map(({ right }) => right));
    for (const right of partner?.parts ?? []) if (!shown.has(right)) this.rows.push({ right, state: "unmapped" });
  }

  #addMapping(left, mapping, opposite) {
    const right = opposite.get(mapping.target) ?? this.#review.target.term(mapping.target, mapping.target_label);
    this.#placed.add(mapping.id);
    const isElsewhere = opposite === this.#review.target.terms || !opposite.has(mapping.target);
    this.rows.push({ left, right, mapping, state: mapping.status, isElsewhere });
  }

  #addUnreached(reached) {
    const partners = new Set(this.#partners.values());
    for (const concept of this.#review.target.concepts.filter((each) => !partners.has(each))) {
      const terms = [concept, ...concept.parts].filter(({ iri }) => !reached.has(iri));
      for (const right of terms) this.rows.push({ right, state: "unmapped", isElsewhere: reached.has(concept.iri) });
    }
  }

  #partnerOf(term, opposite) {
    const best = this.#mappingsOf(term).find((mapping) => isLive(mapping) && opposite.has(mapping.target));
    return this.#sharedWith(term, opposite) ?? opposite.get(best?.target);
  }

  #sharedWith(term, opposite) {
    const { source, target } = this.#review.names;
    // Two schemas can mint one IRI for unrelated terms.
    const counts = source === target || !term.iri.startsWith("urn:semantic:");
    const hasOwnRow = this.#mappingsOf(term).some((mapping) => mapping.target === term.iri);
    return counts && !hasOwnRow ? opposite.get(term.iri) : undefined;
  }

  #mappingsOf(term) {
    return this.#bySource.get(term.iri) ?? [];
  }
}

function isLive(mapping) {
  return mapping.status !== "rejected";
}

function partsOf(term) {
  return new Map(term.parts.map((part) => [part.iri, part]));
}
