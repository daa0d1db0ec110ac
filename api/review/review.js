// A pair under review, seen from sender to receiver: its mappings, the decisions made here, and undoing them.

import { Refusal, call, route } from "./api.js";
import { reviewer } from "./identity.js";
import { Report } from "./report.js";
import { Vocabulary } from "./vocabulary.js";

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
  #history = [];

  constructor(alignment, source, target) {
    Object.assign(this, { source, target, id: alignment.id, revision: alignment.revision });
    this.names = { source: source.name, target: target.name };
    this.path = route`alignments/${alignment.id}`;
    this.query = { reverse: alignment.source !== source.name };
    this.warnings = alignment.warnings;
    this.report = new Report(this);
    for (const mapping of alignment.mappings) this.#keep(mapping, false);
    for (const mapping of alignment.suggestions) this.#keep(mapping, true);
  }

  isAt({ id, revision }, sides) {
    const same = (own, index) => own.name === sides[index].name && own.revision === sides[index].revision;
    return id === this.id && revision === this.revision && [this.source, this.target].every(same);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  counts() {
    const counts = { accepted: 0, review: 0, rejected: 0 };
    for (const { status, suggested } of this.mappings.values()) if (!suggested) counts[status] += 1;
    return counts;
  }

  /**
   * Makes [mapping, status] decisions in order, as one step, and gives the last mapping. One without an id is new.
   * `undo` hands the note back.
   */
  async decide(decisions, note) {
    const step = { note, earlier: [] };
    let saved;
    try {
      for (const [mapping, status] of decisions.flatMap((decision) => this.#withRivals(...decision))) {
        saved = await this.#save(mapping, status);
        step.earlier.push(this.mappings.get(saved.id) ?? { id: saved.id, isNew: true });
        this.#keep(saved, false);
      }
    } finally {
      if (step.earlier.length > 0) this.#history.push(step);
    }
    return this.mappings.get(saved.id);
  }

  async undo() {
    const { earlier, note } = this.#history.at(-1);
    while (earlier.length > 0) {
      await this.#restore(earlier.at(-1));
      earlier.pop();
    }
    this.#history.pop();
    return note;
  }

  // The service would reject these by itself, but then they could not be undone.
  #withRivals(mapping, status) {
    const isRival = ({ source, target, relation, suggested }) =>
      source === mapping.source && target === mapping.target && relation !== mapping.relation && !suggested;
    const rivals = status === "accepted" ? [...this.mappings.values()].filter(isRival) : [];
    return [...rivals.map((rival) => [rival, "rejected"]), [mapping, status]];
  }

  #save(mapping, status) {
    const by = reviewer();
    if (mapping.id) return this.#write("PATCH", `mappings/${mapping.id}`, { status, by });
    const { source, target, relation } = this.#turned(mapping);
    return this.#write("POST", "mappings", { source, target, relation, by });
  }

  async #restore({ id, isNew, status, method, decided_by, decided_at, suggested }) {
    if (isNew) {
      await this.#write("DELETE", `mappings/${id}`);
      this.mappings.delete(id);
    } else {
      this.#keep(
        await this.#write("PUT", `mappings/${id}`, { status, method, decided_by, decided_at, suggested }),
        suggested,
      );
    }
  }

  async #write(method, path, json) {
    const answer = await call(method, `${this.path}/${path}`, { json });
    this.revision += 1;
    this.report.refresh();
    return answer;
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
