// A pair under review, seen from sender to receiver: its mappings, the decisions made here, and undoing them.

import { Refusal, call, route } from "./api.js";
import { reviewer } from "./identity.js";
import { Report } from "./report.js";
import { isGuess } from "./standing.js";
import { Vocabulary } from "./vocabulary.js";
import { count } from "./widgets.js";

const INVERSE = { "=": "=", "<": ">", ">": "<" };
let last;

/** Gives the same review again, with what it can undo, for as long as nobody else has changed the pair. */
export async function openReview(source, target) {
  const [{ ontologies }, { alignments }] = await Promise.all([call("GET", "ontologies"), call("GET", "alignments")]);
  const joins = (each, one, other) => each.source === one && each.target === other;
  const stored = alignments.find((each) => joins(each, source, target) || joins(each, target, source));
  if (!stored) throw new Refusal({ detail: `${source} and ${target} are not aligned yet.`, code: "not-aligned" });
  const sides = [source, target].map((name) => ontologies.find((each) => each.name === name));
  if (!last?.isAt(stored, sides)) {
    const [alignment, ...vocabularies] = await Promise.all([
      call("GET", route`alignments/${stored.id}`),
      ...sides.map(Vocabulary.load),
    ]);
    last = new Review(alignment, ...vocabularies);
  }
  return last;
}

class Review {
  /** By id. Suggestions are among them, marked `suggested`. */
  mappings = new Map();
  /** What each tab showed when it was left. */
  left = {};
  /** Steps, each with its `note` and a `revert` that undoes it. */
  #history = [];
  #demoted;

  constructor(alignment, source, target) {
    Object.assign(this, { source, target, id: alignment.id });
    this.names = { source: source.name, target: target.name };
    this.path = route`alignments/${alignment.id}`;
    this.query = { reverse: alignment.source !== source.name };
    this.warnings = alignment.warnings;
    this.report = new Report(this);
    this.#read(alignment);
  }

  isAt({ id, revision }, sides) {
    const same = (own, index) => own.name === sides[index].name && own.revision === sides[index].revision;
    return id === this.id && revision === this.revision && [this.source, this.target].every(same);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** The mappings, without the suggestions. */
  get held() {
    return [...this.mappings.values()].filter(({ suggested }) => !suggested);
  }

  /** The waiting mappings that an earlier release accepted by itself. */
  get demoted() {
    return this.#demoted.map((id) => this.mappings.get(id)).filter(isGuess);
  }

  /** These mappings as they are now. */
  latest(mappings) {
    return mappings.map(({ id }) => this.mappings.get(id)).filter(Boolean);
  }

  inWords({ source, target, relation, source_label, target_label }) {
    return `${this.source.term(source, source_label).name} ${relation} ${this.target.term(target, target_label).name}`;
  }

  async neededBy(concept) {
    const { mappings } = await call("GET", `${this.path}/needed`, { query: { ...this.query, operation: concept.iri } });
    return this.latest(mappings.map((id) => ({ id })));
  }

  /**
   * Makes [mapping, status, temperature] decisions in order, as one step, and gives the last mapping. One without an
   * id is new. `undo` hands the note back.
   */
  async decide(decisions, note) {
    const earlier = [];
    const revert = async () => {
      for (; earlier.length > 0; earlier.pop()) await this.#restore(earlier.at(-1));
    };
    let saved;
    try {
      for (const decision of decisions.flatMap((each) => this.#withRivals(...each))) {
        saved = await this.#save(...decision);
        earlier.push(this.mappings.get(saved.id) ?? { id: saved.id, isNew: true });
        this.#keep(saved, false);
      }
    } finally {
      if (earlier.length > 0) this.#history.push({ note, revert });
    }
    return this.mappings.get(saved.id);
  }

  /** Accepts in bulk the likely ones among some mappings, or among all, and gives those. */
  async acceptLikely(mappings, address) {
    const accepted = await this.#writeMany("accept-likely", mappings, { by: reviewer() });
    const note = { address, words: `accepted ${count(accepted.length, "mapping")} in bulk` };
    if (accepted.length > 0) this.#history.push({ note, revert: () => this.#writeMany("take-back", accepted) });
    return accepted;
  }

  async takeBack(mappings, address) {
    const taken = await this.#writeMany("take-back", mappings);
    const note = { address, words: `took back ${count(taken.length, "mapping")}` };
    const revert = async () => {
      const left = taken.length - (await this.#writeMany("accept-likely", taken, { by: reviewer() })).length;
      if (left > 0) note.words += `, except for ${left} where a person has decided on one of the terms`;
    };
    if (taken.length > 0) this.#history.push({ note, revert });
    return taken;
  }

  async undo() {
    const { note, revert } = this.#history.at(-1);
    await revert();
    this.#history.pop();
    return note;
  }

  // The service would reject these by itself, but then they could not be undone.
  #withRivals(mapping, status, temperature) {
    const isRival = ({ source, target, relation, suggested }) =>
      source === mapping.source && target === mapping.target && relation !== mapping.relation && !suggested;
    const rivals = status === "accepted" ? [...this.mappings.values()].filter(isRival) : [];
    return [...rivals.map((rival) => [rival, "rejected"]), [mapping, status, temperature]];
  }

  #save(mapping, status, temperature) {
    const by = reviewer();
    if (mapping.id) return this.#write("PATCH", `mappings/${mapping.id}`, { status, by, temperature });
    const { source, target, relation } = this.#turned(mapping);
    return this.#write("POST", "mappings", { source, target, relation, by });
  }

  async #restore({ id, isNew, status, method, decided_by, decided_at, in_bulk, temperature, suggested }) {
    if (isNew) {
      await this.#write("DELETE", `mappings/${id}`);
      this.mappings.delete(id);
    } else {
      const earlier = { status, method, decided_by, decided_at, in_bulk, temperature, suggested };
      this.#keep(await this.#write("PUT", `mappings/${id}`, earlier), suggested);
    }
  }

  get #acting() {
    return { query: { by: reviewer() }, headers: { "If-Match": `"${this.revision}"` } };
  }

  async #write(method, path, json) {
    const answer = await call(method, `${this.path}/${path}`, { json, ...this.#acting });
    this.revision += 1;
    this.report.refresh();
    return answer;
  }

  /** Gives the mappings that it changed. The answer is the whole alignment, with whatever else has changed in it. */
  async #writeMany(path, mappings, more) {
    const json = { mappings: mappings?.map(({ id }) => id), ...more };
    const { changed, ...alignment } = await call("POST", `${this.path}/${path}`, { json, ...this.#acting });
    // Older steps would undo what somebody else has done since.
    if (alignment.revision !== this.revision + Math.sign(changed.length)) this.#history = [];
    this.#read(alignment);
    this.report.refresh();
    return changed.map((id) => this.mappings.get(id)).filter(Boolean);
  }

  #read({ revision, mappings, suggestions, demoted }) {
    this.revision = revision;
    this.#demoted = demoted;
    this.mappings.clear();
    for (const mapping of mappings) this.#keep(mapping, false);
    for (const mapping of suggestions) this.#keep(mapping, true);
  }

  #keep(mapping, suggested) {
    this.mappings.set(mapping.id, { ...this.#turned(mapping), suggested });
  }

  #turned(mapping) {
    if (!this.query.reverse) return mapping;
    const { source, target, source_label, target_label, relation } = mapping;
    const labels = { source_label: target_label, target_label: source_label };
    return { ...mapping, ...labels, source: target, target: source, relation: INVERSE[relation] };
  }
}
