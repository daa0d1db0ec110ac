// Working on one operation at a time: choosing it, its rows, and what is left for it to pass.

import { html, show } from "./dom.js";
import { isLikely } from "./standing.js";
import { problem } from "./verdict.js";
import { badge, bullets, count } from "./widgets.js";

export class OperationBar {
  /** The chosen operation, if any. */
  concept;
  #review;
  #order = new Map();
  #reply = new Set();
  #left = html("div", { class: "left", role: "status" });
  #choice;

  /** `choose(name)` is called when the reviewer picks one, and `keyButton` is as in the details. */
  constructor(review, choose, keyButton) {
    this.#review = review;
    this.#choice = html("select", { onchange: () => choose(this.#choice.value) });
    const steps = [keyButton("[", "Previous"), keyButton("]", "Next")];
    const toolbar = html("div", { class: "toolbar" }, html("label", {}, "Operation ", this.#choice), steps);
    this.element = html("div", { class: "operation" }, toolbar, this.#left);
  }

  get #operations() {
    return this.#review.source.concepts.filter(({ nested }) => !nested);
  }

  async choose(name) {
    const operations = this.#operations;
    const concept = operations.find((each) => each.name === name);
    const { concepts = [], reply = [] } = concept ? await this.#review.neededBy(concept) : {};
    this.concept = concept;
    this.#reply = new Set(reply);
    this.#order = new Map([...concepts, ...reply].map((iri, index) => [iri, index]));
    const options = operations.map((each) => html("option", { value: each.name }, each.name));
    show(this.#choice, html("option", { value: "" }, "All operations"), options).value = concept?.name ?? "";
  }

  /** The name of the nearest operation that way which has a counterpart, or of the nearest where none has one. */
  neighbour(direction) {
    const mapped = new Set(this.#review.held.flatMap(({ source, status }) => (status === "rejected" ? [] : [source])));
    const all = this.#operations;
    const some = all.some(({ iri }) => mapped.has(iri));
    const stops = all.filter((each) => !some || mapped.has(each.iri) || each === this.concept);
    const at = stops.indexOf(this.concept);
    return stops.at(at < 0 ? Math.min(direction, 0) : (at + direction) % stops.length)?.name;
  }

  /** The operation's own rows, then those of its inner objects, then those of its reply. */
  narrow(rows) {
    if (!this.concept) return rows;
    const position = (row) => this.#order.get(row.within?.iri);
    return rows.filter((row) => position(row) !== undefined).sort((a, b) => position(a) - position(b));
  }

  draw(rows) {
    if (!this.concept) return show(this.#left);
    const { name } = this.concept;
    const waitingIn = (isReply) => {
      const own = rows.filter(({ state, within }) => state === "review" && this.#reply.has(within.iri) === isReply);
      return [...new Set(own.map(({ mapping }) => mapping))];
    };
    const [waiting, inReply] = [waitingIn(false), waitingIn(true)];
    const likely = waiting.filter(isLikely).length;
    const entry = this.#review.report.concepts?.get(name);
    const reasons = entry?.reasons ?? [];
    const words = [
      waiting.length > 0 ? `${count(waiting.length, "mapping")} to review${likely ? `, ${likely} likely` : ""}.` : "",
      inReply.length > 0 ? `Its reply has ${count(inReply.length, "mapping")} to review.` : "",
      reasons.length > 0
        ? `${count(reasons.length, "thing")} left for it to pass:`
        : entry && "Nothing is left for it to pass.",
    ];
    show(
      this.#left,
      html(
        "p",
        {},
        entry ? badge(entry.passes, `${entry.passes} passes`) : "Working out what is left…",
        " ",
        words.filter(Boolean).join(" "),
      ),
      bullets(reasons.map(problem), { class: "problems", tabindex: 0, "aria-label": `What is left for ${name}` }),
    );
  }
}
