// One ontology's terms: concepts, their fields, and the fields' values that have IRIs. Each knows its `owner`.

import { call, route } from "./api.js";

const PAGE = 10_000;

export class Vocabulary {
  /** By IRI. Of a field that several concepts have, the first. */
  terms = new Map();

  /** `stored` is the ontology as the service lists it. */
  static async load(stored) {
    const concepts = [];
    for (;;) {
      const query = { offset: concepts.length, limit: PAGE };
      const page = await call("GET", route`ontologies/${stored.name}/concepts`, { query });
      concepts.push(...page.concepts);
      if (concepts.length >= page.total) return new Vocabulary(stored, concepts);
    }
  }

  constructor({ name, revision, warnings, units }, concepts) {
    Object.assign(this, { name, revision, warnings, units });
    this.concepts = concepts.map((concept) => {
      const term = this.#add({ ...concept, kind: "concept", name: concept.concept });
      term.parts = concept.fields.map((field) => this.#field(field, term));
      return term;
    });
  }

  /** A property need not be a field of any concept; only its mapping then tells of it. */
  term(iri, label) {
    return this.terms.get(iri) ?? { kind: "field", iri, name: label || iri.split(/[#/]/).at(-1), parts: [] };
  }

  #field(field, owner) {
    const term = this.#add({ ...field, kind: "field", owner });
    term.parts = field.values
      .filter(({ iri }) => iri)
      .map(({ iri, value }) => this.#add({ kind: "value", iri, name: String(value), owner: term, parts: [] }));
    return term;
  }

  #add(term) {
    if (!this.terms.has(term.iri)) this.terms.set(term.iri, term);
    return term;
  }
}

export function fullName(term) {
  return term.owner ? `${fullName(term.owner)}.${term.name}` : term.name;
}

/** Where names are opaque ids, only the label tells terms apart. */
export function labelled(term) {
  return term.label && term.label !== term.name ? `${fullName(term)} “${term.label}”` : fullName(term);
}

export function conceptOf(term) {
  return term?.owner ? conceptOf(term.owner) : term;
}

/** A test of whether some terms, between them, hold every word of a search. */
export function searchFor(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return (...terms) => words.every((word) => terms.some((term) => term && searchText(term).includes(word)));
}

function searchText(term) {
  return (term.searchText ??= `${fullName(term)} ${term.label ?? ""}`.toLowerCase());
}
