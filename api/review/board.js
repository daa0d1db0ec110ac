// The list of rows, with a line for each mapping. Only the rows in sight are in the document.

import { html, show } from "./dom.js";
import { doubtsOf, isInBulk, isLikely, standingOf } from "./standing.js";
import { fullName, labelled } from "./vocabulary.js";
import { badge } from "./widgets.js";

const ROW_HEIGHT = 34;
const SPARE_ROWS = 6;

export class Board {
  rows = [];
  index = -1;
  #isNarrowed = false;
  #onSelect;
  #onClick;
  #sheet = html("div", { class: "sheet", role: "presentation" });

  constructor({ onSelect, onClick }) {
    this.#onClick = onClick;
    this.#onSelect = onSelect;
    const attributes = { class: "board", role: "listbox", tabindex: 0, "aria-label": "Terms and their mappings" };
    this.element = html("div", { ...attributes, "data-focus": true, onscroll: () => this.#draw() }, this.#sheet);
    this.element.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
    new ResizeObserver(() => this.#reveal()).observe(this.element);
  }

  get row() {
    return this.rows[this.index];
  }

  get rowsInSight() {
    return Math.floor(this.element.clientHeight / ROW_HEIGHT);
  }

  /** In a narrowed list a field may stand without its concept, so it is given its full name. */
  fill(rows, isNarrowed) {
    this.rows = rows;
    this.#isNarrowed = isNarrowed;
    // Scrolling stops at whole pixels, which could hide the edge of the last row.
    this.#sheet.style.height = `${rows.length * ROW_HEIGHT + 1}px`;
  }

  select(index) {
    this.index = Math.min(Math.max(index, 0), this.rows.length - 1);
    this.#reveal();
    this.#onSelect(this.row);
  }

  /** After others' changes: the selection follows its row, and nothing scrolls. */
  follow(index) {
    this.index = Math.min(Math.max(index, 0), this.rows.length - 1);
    this.#draw();
  }

  /** A step scrolls as little as it can; a jump leaves room for the fields below. */
  #reveal() {
    const { scrollTop, clientHeight } = this.element;
    const top = this.index * ROW_HEIGHT;
    const margin = Math.min(2 * ROW_HEIGHT, clientHeight / 4);
    const nearest = Math.min(Math.max(scrollTop, top + ROW_HEIGHT + margin - clientHeight), top - margin);
    this.element.scrollTop = Math.abs(nearest - scrollTop) > 3 * ROW_HEIGHT ? top - margin : nearest;
    this.#draw();
  }

  #draw() {
    const first = Math.max(Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const rows = this.rows.slice(first, first + this.rowsInSight + 2 * SPARE_ROWS);
    show(
      this.#sheet,
      rows.map((row, offset) => this.#option(row, first + offset)),
    );
    this.#sheet.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.element.setAttribute("aria-activedescendant", this.#sheet.querySelector("[aria-selected=true]")?.id ?? "");
  }

  #option(row, index) {
    const { left, right, isElsewhere } = row;
    const isBranch = Boolean(left) && this.rows[index - 1]?.left === left;
    const likely = row.mapping && isLikely(row.mapping);
    const opens = (left ?? right).kind === "concept" && !isBranch;
    const classes = ["row", row.state, likely && "likely", opens && "opens", isBranch && "branch"];
    return html(
      "div",
      {
        id: `row-${index}`,
        class: classes.filter(Boolean).join(" "),
        role: "option",
        "aria-label": inWords(row),
        "aria-selected": String(index === this.index),
        "aria-posinset": index + 1,
        "aria-setsize": this.rows.length,
        onclick: () => this.#onClick(row),
      },
      termCell(isBranch ? undefined : left, this.#isNarrowed),
      linkCell(row),
      termCell(right, this.#isNarrowed || isElsewhere),
    );
  }
}

function inWords({ left, right, mapping }) {
  if (!left) return `the receiver's ${labelled(right)}, unmapped`;
  if (!right) return `${labelled(left)}, unmapped`;
  if (!mapping) return `${labelled(left)} = ${labelled(right)}, the same term`;
  return `${labelled(left)} ${mapping.relation} ${labelled(right)}, ${standingOf(mapping)}`;
}

function termCell(term, withOwner) {
  if (!term) return html("div", { class: "term" });
  const label = term.label !== term.name && term.label;
  return html(
    "div",
    { class: `term ${term.kind}-term`, title: fullName(term) },
    withOwner && term.owner && html("span", { class: "owner" }, `${fullName(term.owner)}.`),
    html("span", { class: "name" }, term.name),
    term.required && html("span", { class: "required", title: "required" }, "*"),
    term.unit && html("span", { class: "unit" }, term.unit),
    label && html("span", { class: "label" }, label),
  );
}

function linkCell({ mapping, state }) {
  if (state === "unmapped") return html("div", { class: "link muted" }, "unmapped");
  if (state === "shared") return html("div", { class: "link" }, badge("accepted", "same term"));
  // "> 50%" would read as a bound on the confidence.
  const relation = { "<": "narrower", ">": "broader" }[mapping.relation];
  const words = isInBulk(mapping) ? [relation, "in bulk"] : [relation ?? standingOf(mapping)];
  const title = [`${percent(mapping.confidence)} confidence`, ...doubtsOf(mapping)].join("\n");
  return html("div", { class: "link", title }, badge(isLikely(mapping) ? "likely" : state, words.join(" ").trim()));
}

/** Rounded down, so that a doubtful mapping never reads 100%. */
export function percent(confidence) {
  return `${Math.floor(confidence * 100 + 1e-9)}%`;
}
