// The list of rows, with a line for each mapping. Only the rows in sight are in the document.

import { html, show, svg } from "./dom.js";
import { fullName } from "./vocabulary.js";
import { badge } from "./widgets.js";

const ROW_HEIGHT = 34;
const SPARE_ROWS = 6;
const STATE_WORDS = { accepted: "accepted", review: "to review", rejected: "rejected", shared: "the same term" };

export class Board {
  rows = [];
  index = -1;
  #isNarrowed = false;
  #onSelect;
  #sheet = html("div", { class: "sheet", role: "presentation" });

  constructor(onSelect) {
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
    this.#sheet.style.height = `${rows.length * ROW_HEIGHT}px`;
  }

  select(index) {
    this.index = Math.min(Math.max(index, 0), this.rows.length - 1);
    this.#reveal();
    this.#onSelect(this.row);
  }

  #reveal() {
    const { scrollTop, clientHeight } = this.element;
    const top = this.index * ROW_HEIGHT;
    const margin = Math.min(2 * ROW_HEIGHT, clientHeight / 4);
    this.element.scrollTop = Math.min(Math.max(scrollTop, top + ROW_HEIGHT + margin - clientHeight), top - margin);
    this.#draw();
  }

  #draw() {
    const first = Math.max(Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const rows = this.rows.slice(first, first + this.rowsInSight + 2 * SPARE_ROWS);
    show(this.#sheet, rows.map((row, offset) => this.#option(row, first + offset)));
    this.#sheet.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.element.setAttribute("aria-activedescendant", `row-${this.index}`);
  }

  #option(row, index) {
    const { left, right } = row;
    const isBranch = Boolean(left) && this.rows[index - 1]?.left === left;
    const opens = (left ?? right).kind === "concept" && !isBranch;
    const isElsewhere = left?.owner && right?.owner && this.#ownerOpposite(index) !== right.owner;
    return html(
      "div",
      {
        id: `row-${index}`,
        class: `row ${row.state} ${opens ? "opens" : ""}`,
        role: "option",
        "aria-label": inWords(row),
        "aria-selected": String(index === this.index),
        "aria-posinset": index + 1,
        "aria-setsize": this.rows.length,
        onclick: () => this.select(index),
      },
      termCell(isBranch ? undefined : left, this.#isNarrowed),
      linkCell(row, isBranch),
      termCell(right, this.#isNarrowed || isElsewhere),
    );
  }

  /** The receiver's term that stands opposite the owner of this row's left one. */
  #ownerOpposite(index) {
    const { owner } = this.rows[index].left;
    if (this.#isNarrowed) return undefined;
    while (index > 0 && (this.rows[index].left !== owner || this.rows[index - 1].left === owner)) index -= 1;
    return this.rows[index].state === "rejected" ? undefined : this.rows[index].right;
  }
}

function inWords({ left, right, mapping, state }) {
  if (!left) return `the receiver's ${fullName(right)}, unmapped`;
  if (!right) return `${fullName(left)}, unmapped`;
  return `${fullName(left)} ${mapping?.relation ?? "="} ${fullName(right)}, ${STATE_WORDS[state]}`;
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

function linkCell({ left, right, mapping, state }, isBranch) {
  if (!left || !right) return html("div", { class: "link" }, html("span", { class: "muted" }, "unmapped"));
  const path = isBranch ? "M0 -50 C14 -50 4 50 22 50 H100" : "M0 50 H100";
  const line = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("path", { d: path }));
  if (!mapping) return html("div", { class: "link drawn" }, line, badge("accepted", "same term"));
  const strength = mapping.decided_by ? state : percent(mapping.confidence);
  const words = mapping.relation === "=" ? strength : `${mapping.relation} ${strength}`;
  return html("div", { class: "link drawn" }, line, badge(state, words));
}

/** Rounded down, so that a doubtful mapping never reads 100%. */
export function percent(confidence) {
  return `${Math.floor(confidence * 100 + 1e-9)}%`;
}
