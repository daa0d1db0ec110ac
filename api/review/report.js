// The compatibility report of a review, kept fresh. It fires "change", whose detail lists the concepts that moved.

import { call } from "./api.js";

export const PASSES = ["always", "sometimes", "never"];
const SETTLE_MS = 150;

export class Report extends EventTarget {
  /** By wire name; undefined until the first answer. `was` is how each passed when the pair was opened. */
  concepts;
  warnings = [];
  error;
  #review;
  #stale = false;
  #running = false;

  constructor(review) {
    super();
    this.#review = review;
  }

  /** A large report takes a while, so quick decisions share one request. */
  async refresh() {
    this.#stale = true;
    if (this.#running) return;
    this.#running = true;
    while (this.#stale) {
      if (this.concepts) await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
      this.#stale = false;
      this.dispatchEvent(new CustomEvent("change", { detail: await this.#read() }));
    }
    this.#running = false;
  }

  /** Calls `draw` now, and on each change until the signal fires. */
  watch(draw, signal) {
    this.addEventListener("change", (event) => draw(event.detail), { signal });
    draw([]);
  }

  count(passes) {
    return [...this.concepts.values()].filter((each) => each.passes === passes).length;
  }

  async #read() {
    const before = this.concepts ?? new Map();
    try {
      const { concepts, warnings } = await call("GET", `${this.#review.path}/compat`, { query: this.#review.query });
      const entry = (each) => [each.concept, { ...each, was: before.get(each.concept)?.was ?? each.passes }];
      Object.assign(this, { concepts: new Map(concepts.map(entry)), warnings, error: undefined });
    } catch (error) {
      this.error = error;
      return [];
    }
    return [...this.concepts.values()].filter(
      ({ concept, passes }) => (before.get(concept)?.passes ?? passes) !== passes,
    );
  }
}
