// A pair under review, seen from sender to receiver: its mappings, the decisions made here, and undoing them.
// It fires "change" when it has caught up with the store; the detail lists the new entries of the history.

import { Refusal, call, revisionOf, route, send } from "./api.js";
import { overruling } from "./conflicts.js";
import { Report } from "./report.js";
import { isGuess } from "./standing.js";
import { Vocabulary } from "./vocabulary.js";
import { count } from "./widgets.js";

const INVERSE = { "=": "=", "<": ">", ">": "<" };
const ENTRIES_APPLIED = 100;
let last;

/** Gives the same review again, with what it can undo. */
export async function openReview(source, target) {
  const isOpen = last?.names.source === source && last.names.target === target;
  const review = isOpen ? last : new Review({ source, target });
  await review.catchUp();
  return (last = review);
}

class Review extends EventTarget {
  /** By id. Suggestions are among them, marked `suggested`. */
  mappings = new Map();
  /** What each tab showed when it was left. */
  left = {};
  /** The id of the latest entry of the history that it has caught up with. */
  latestEntry;
  /** Steps, each with its `note` and a `revert` that undoes it. */
  #steps = [];
  #demoted;
  /** By id, the revision at which the reviewer last saw a mapping, where that is later than `#openedAt`. */
  #seen = new Map();
  #openedAt;
  #turn = Promise.resolve();

  constructor(names) {
    super();
    this.names = names;
    this.report = new Report(this);
  }

  /** How many can be undone. */
  get steps() {
    return this.#steps.length;
  }

  /** The mappings, without the suggestions. */
  get held() {
    return [...this.mappings.values()].filter(({ suggested }) => !suggested);
  }

  /** The waiting mappings that an earlier release accepted by itself. */
  get demoted() {
    return this.latest(this.#demoted.map((id) => ({ id }))).filter(isGuess);
  }

  /** These mappings as they are now. */
  latest(mappings) {
    return mappings.map(({ id }) => this.mappings.get(id)).filter(Boolean);
  }

  inWords({ source, target, relation, source_label, target_label }) {
    return `${this.source.term(source, source_label).name} ${relation} ${this.target.term(target, target_label).name}`;
  }

  /** Calls `draw` with the new entries, whenever the pair has changed, until the signal fires. */
  watch(draw, signal) {
    this.addEventListener("change", (event) => draw(event.detail), { signal });
  }

  /** The reviewer has come to this mapping, and so has seen whatever others had made of it. */
  noteSeen({ id }) {
    this.#seen.set(id, this.revision);
  }

  catchUp() {
    return this.#inTurn(() => this.#catchUp());
  }

  /** The `mappings` that an operation needs, and the IRIs of the sender's `concepts` that it and its `reply` use. */
  async neededBy(concept) {
    const query = { ...this.query, operation: concept.iri };
    const needed = await call("GET", `${this.path}/needed`, { query });
    return { ...needed, mappings: this.latest(needed.mappings.map((id) => ({ id }))) };
  }

  /**
   * Makes [mapping, status, temperature] decisions in order, as one step, and gives the last mapping. One without an
   * id is new. `undo` hands the note back.
   */
  async decide(decisions, note, reason) {
    const earlier = [];
    const revert = async () => {
      for (; earlier.length > 0; earlier.pop()) await this.#restore(earlier.at(-1));
    };
    let saved;
    try {
      for (const [mapping, status, temperature] of decisions.flatMap((each) => this.#withRivals(...each))) {
        const { source, target, relation } = this.#turned(mapping);
        const request = mapping.id
          ? ["PATCH", `mappings/${mapping.id}`, { status, temperature, reason }]
          : ["POST", "mappings", { source, target, relation, reason }];
        await this.#write(...request, this.#seenAt(mapping), (answer) => {
          earlier.push(this.mappings.get(answer.id) ?? { id: answer.id, isNew: true });
          saved = this.#keep(answer, false);
        });
      }
    } finally {
      if (earlier.length > 0) this.#steps.push({ note, revert });
    }
    return saved;
  }

  /** Accepts in bulk the likely ones among some mappings, or among all, and gives those. */
  async acceptLikely(mappings, address) {
    const accepted = await this.#writeMany("accept-likely", mappings);
    const note = { address, words: `accepted ${count(accepted.length, "mapping")} in bulk` };
    const { revision } = this;
    if (accepted.length > 0) this.#steps.push({ note, revert: () => this.#writeMany("take-back", accepted, revision) });
    return accepted;
  }

  async takeBack(mappings, address) {
    const taken = await this.#writeMany("take-back", mappings, this.revision);
    const note = { address, words: `took back ${count(taken.length, "mapping")}` };
    const revert = async () => {
      const left = taken.length - (await this.#writeMany("accept-likely", taken)).length;
      if (left > 0) note.words += `, except for ${left} where a person has decided on one of the terms`;
    };
    if (taken.length > 0) this.#steps.push({ note, revert });
    return taken;
  }

  async undo() {
    const step = this.#steps.at(-1);
    await step.revert();
    this.#steps = this.#steps.filter((each) => each !== step);
    return step.note;
  }

  // The service would reject these by itself, but then they could not be undone.
  #withRivals(mapping, status, temperature) {
    const isRival = (other) =>
      other.source === mapping.source &&
      other.target === mapping.target &&
      other.relation !== mapping.relation &&
      !other.suggested &&
      other.status !== "rejected";
    const rivals = status === "accepted" ? [...this.mappings.values()].filter(isRival) : [];
    return [...rivals.map((rival) => [rival, "rejected"]), [mapping, status, temperature]];
  }

  #seenAt({ id }) {
    return this.#seen.get(id) ?? this.#openedAt;
  }

  #restore({ id, isNew, status, method, decided_by, decided_at, in_bulk, temperature, suggested }) {
    const [path, seen] = [`mappings/${id}`, this.#seenAt({ id })];
    if (isNew) return this.#write("DELETE", path, undefined, seen, () => this.mappings.delete(id));
    const earlier = { status, method, decided_by, decided_at, in_bulk, temperature, suggested };
    return this.#write("PUT", path, earlier, seen, (answer) => this.#keep(answer, suggested));
  }

  /** Gives the mappings that it changed. The answer is the whole alignment, with whatever else has changed in it. */
  async #writeMany(path, mappings, seen) {
    let changed;
    await this.#write("POST", path, { mappings: mappings?.map(({ id }) => id) }, seen, (answer) => {
      this.#read(answer);
      changed = this.latest(answer.changed.map((id) => ({ id })));
      for (const mapping of changed) this.noteSeen(mapping);
    });
    return changed;
  }

  /** `keep` takes the answer before any entry of the history is read, so that the write is known as our own. */
  async #write(method, path, json, seen, keep) {
    const attempt = async (acting) => {
      const request = () => call(method, `${this.path}/${path}`, { json, ...acting });
      // Aligning again gives the pair a new id, but keeps its mappings' ids.
      const again = async (error) => {
        if (error.code !== "superseded") throw error;
        await this.#catchUp();
        return request();
      };
      keep(await request().catch(again));
    };
    try {
      await overruling(seen, (acting) => this.#inTurn(() => attempt(acting)));
    } finally {
      // Whether it was saved does not depend on this, and the next poll tries again.
      await this.catchUp().catch(() => {});
    }
  }

  #inTurn(action) {
    const done = this.#turn.then(action);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #catchUp() {
    const isNew = this.latestEntry === undefined;
    const query = { ...this.#stored, after: this.latestEntry, limit: isNew ? 1 : ENTRIES_APPLIED };
    const response = await send("GET", "history", { query });
    const entries = isNew ? [] : (await response.json()).entries.reverse();
    const isSmall = entries.length < ENTRIES_APPLIED && entries.every(({ kind }) => /^(mapping|rules)$/.test(kind));
    const news = isSmall ? entries.filter((entry) => entry.kind === "rules" || this.#apply(entry)) : entries;
    if (isNew || !isSmall) await this.#load();
    this.latestEntry = Math.max(revisionOf(response), entries.at(-1)?.id ?? 0);
    if (entries.length > 0) this.report.refresh();
    if (news.length > 0) this.dispatchEvent(new CustomEvent("change", { detail: news }));
  }

  /** The pair as its alignment names it, which is how its mappings' ids are made. */
  get #stored() {
    const { source, target } = this.names;
    return this.query?.reverse ? { source: target, target: source } : { source, target };
  }

  /** Says whether the entry was news, and not a write of our own. */
  #apply({ subject, after, revision }) {
    if (revision < this.revision) return true;
    this.revision = revision;
    const [own, theirs] = [this.mappings.get(subject), after?.place === "aside" ? null : after];
    if (own?.status === theirs?.status && own?.decided_at === theirs?.decided_at) {
      this.noteSeen({ id: subject });
      return false;
    }
    if (theirs) this.#keep(theirs, theirs.place === "suggestions");
    else this.mappings.delete(subject);
    return true;
  }

  /** Reads again whatever is at another revision. */
  async #load() {
    const { source, target } = this.names;
    const [{ ontologies }, { alignments }] = await Promise.all([call("GET", "ontologies"), call("GET", "alignments")]);
    const joins = (each, one, other) => each.source === one && each.target === other;
    const stored = alignments.find((each) => joins(each, source, target) || joins(each, target, source));
    if (!stored) throw new Refusal({ detail: `${source} and ${target} are not aligned yet.`, code: "not-aligned" });
    const vocabulary = (side) => {
      const listed = ontologies.find(({ name }) => name === this.names[side]);
      return this[side]?.revision === listed.revision ? this[side] : Vocabulary.load(listed);
    };
    const [alignment, ours, theirs] = await Promise.all([
      stored.revision !== this.revision && call("GET", route`alignments/${stored.id}`),
      vocabulary("source"),
      vocabulary("target"),
    ]);
    // Undoing would put back a decision on terms that may have changed, or use ids of the other direction.
    const isTurned = stored.source !== this.#stored.source;
    if (ours !== this.source || theirs !== this.target || isTurned) this.#steps = [];
    Object.assign(this, { source: ours, target: theirs });
    if (alignment) this.#read(alignment);
    this.#openedAt ??= this.revision;
  }

  #read({ id, source, revision, warnings, mappings, suggestions, demoted, set_aside }) {
    Object.assign(this, { revision, warnings, path: route`alignments/${id}` });
    this.query = { reverse: source !== this.names.source };
    this.setAside = set_aside.map((mapping) => this.#turned(mapping));
    this.#demoted = demoted;
    this.mappings.clear();
    for (const mapping of mappings) this.#keep(mapping, false);
    for (const mapping of suggestions) this.#keep(mapping, true);
  }

  #keep(mapping, suggested) {
    return this.mappings.set(mapping.id, { ...this.#turned(mapping), suggested }).get(mapping.id);
  }

  #turned(mapping) {
    if (!this.query.reverse) return mapping;
    const { source, target, source_label, target_label, relation } = mapping;
    const labels = { source_label: target_label, target_label: source_label };
    return { ...mapping, ...labels, source: target, target: source, relation: INVERSE[relation] };
  }
}
