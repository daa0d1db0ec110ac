// The mappings tab: filters, the board and the details, and what each key does to them.

import { Board } from "./board.js";
import { acceptList, acceptOperation, restoreDemoted, takeBackList } from "./bulk.js";
import { alternativesTo, drawDetails } from "./details.js";
import { html, show } from "./dom.js";
import { fail, tell, tellSaved } from "./notices.js";
import { OperationBar } from "./operation.js";
import { pickCounterpart } from "./picker.js";
import { remember } from "./place.js";
import { addressOf, isShownBy, layOut, locate, narrow } from "./rows.js";
import { isInBulk, isLikely } from "./standing.js";
import { agreesOnMeaning, explainUnits, hasUnits, otherTemperature } from "./units.js";
import { conceptOf } from "./vocabulary.js";
import { button, count, empty, key, switcher } from "./widgets.js";

const FILTERS = {
  "": "All",
  review: "To review",
  likely: "Likely",
  doubt: "In doubt",
  changed: "Changed",
  accepted: "Accepted",
  bulk: "In bulk",
  rejected: "Rejected",
  unmapped: "Unmapped",
};
const HINTS = {
  "↑ ↓": "move",
  n: "next to review",
  a: "accept",
  r: "reject",
  o: "accept operation",
  "[ ]": "other operation",
  w: "reason",
  "1–9": "alternative",
  f: "find another",
  u: "undo",
  "/": "search",
};
const DECIDING_KEYS = /^[arotlbu1-9]$/;

export async function mappingsTab(review, params, signal) {
  const tab = new MappingsTab(review, params, signal);
  await tab.open(params);
  return tab.element;
}

class MappingsTab {
  #review;
  #signal;
  #state;
  #rows;
  #operation;
  #drawn;
  #justDecided = new Set();
  #queue = Promise.resolve();
  #isFinding = false;
  #board = new Board({ onSelect: () => this.#selected(), onClick: (row) => this.#enqueue(() => this.#goTo(row)) });
  #details = html("aside", { class: "details", "aria-label": "The selected row" });
  #nothing = html("div", {});
  #demoted = html("div", {});
  #listActions = html("div", { class: "actions" });
  #tallies = new Map(Object.keys(FILTERS).map((state) => [state, html("span", { class: "tally" })]));
  #search = html("input", {
    type: "search",
    placeholder: "Search terms",
    "aria-label": "Search terms",
    oninput: () => this.#enqueue(() => this.#filter(this.#state)),
  });
  #reason = html("input", { placeholder: "Reason for the next decision", "aria-label": "Reason", maxlength: 2000 });
  #sides = html("div", { class: "sides" });
  #undoButton = html("button", { onclick: () => this.#press("u") }, "Undo");

  #commands = {
    ArrowDown: () => this.#move(1),
    j: () => this.#move(1),
    ArrowUp: () => this.#move(-1),
    k: () => this.#move(-1),
    PageDown: () => this.#move(this.#board.rowsInSight),
    PageUp: () => this.#move(-this.#board.rowsInSight),
    End: () => this.#move(Infinity),
    Home: () => this.#move(-Infinity),
    n: () => this.#toWaiting(1) || tell("Nothing in this list waits for review."),
    p: () => this.#toWaiting(-1) || tell("Nothing in this list waits for review."),
    a: () => this.#decide("accepted"),
    r: () => this.#decide("rejected"),
    t: () => this.#acceptOtherTemperature(),
    o: () => this.#acceptOperation(),
    l: () => this.#inBulk((address) => acceptList(this.#review, this.#listed(), address)),
    b: () => this.#inBulk((address) => takeBackList(this.#review, this.#listed(), address)),
    e: () => this.#workOn(conceptOf(this.#board.row?.left)?.name),
    "[": () => this.#workOn(this.#operation.neighbour(-1)),
    "]": () => this.#workOn(this.#operation.neighbour(1)),
    f: () => this.#find(),
    u: () => this.#undo(),
    ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => this.#chooseAlternative(digit - 1)])),
  };

  constructor(review, params, signal) {
    this.#review = review;
    this.#signal = signal;
    this.#state = Object.hasOwn(FILTERS, params.show) ? params.show : "";
    this.#search.value = params.q ?? "";
    const choose = (name) => this.#enqueue(() => this.#workOn(name));
    this.#operation = new OperationBar(review, choose, this.#keyButton.bind(this));
    this.element = this.#frame();
  }

  async open(params) {
    await this.#workOn(params.op, params);
    this.#review.report.watch(() => {
      this.#operation.draw(this.#rows);
      this.#drawDetails();
    }, this.#signal);
    this.#review.watch(() => this.#enqueue(() => this.#showOthersChanges()), this.#signal);
  }

  async #workOn(name, address = {}) {
    await this.#operation.choose(name);
    this.#justDecided.clear();
    this.#layOut();
    const asked = locate(this.#board.rows, address);
    this.#board.select(asked >= 0 ? asked : this.#board.rows.findIndex(({ state }) => state === "review"));
  }

  /** The selected row stays in the list, so that the next key does not land on another. */
  async #showOthersChanges() {
    const { row, index } = this.#board;
    if (this.#drawn !== this.#review.source) await this.#operation.choose(this.#operation.concept?.name);
    this.#justDecided.add(row?.mapping?.id);
    this.#layOut();
    const now = row ? locate(this.#board.rows, addressOf(row)) : -1;
    this.#board.follow(now >= 0 ? now : index);
    this.#drawDetails();
  }

  #frame() {
    const options = Object.entries(FILTERS).map(([state, words]) => [state, [words, this.#tallies.get(state)]]);
    const filters = switcher("Show", options, this.#state, (state) => this.#enqueue(() => this.#filter(state)));
    const hints = Object.entries(HINTS).map(([name, words]) => html("span", {}, html("kbd", {}, name), " ", words));
    const panel = [
      this.#demoted,
      this.#operation.element,
      this.#sides,
      this.#nothing,
      this.#board.element,
      html("p", { class: "hints" }, hints),
    ];
    return html(
      "section",
      { class: "mappings", tabindex: -1, onkeydown: (event) => this.#onKey(event) },
      html("div", { class: "toolbar" }, filters, this.#search, this.#reason, this.#listActions, this.#undoButton),
      html("div", { class: "panel" }, panel),
      this.#details,
    );
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("select, input:not([type=radio])")) {
      if (event.key !== "Enter" && (event.key !== "ArrowDown" || event.target.matches("select"))) return;
      this.#board.element.focus();
    } else if (event.key === "/" || event.key === "w") {
      const input = event.key === "w" ? this.#reason : this.#search;
      input.focus();
      input.select();
    } else if (!Object.hasOwn(this.#commands, event.key) || (event.target.type === "radio" && event.key.length > 1)) {
      return;
    } else if (!(event.repeat && DECIDING_KEYS.test(event.key))) {
      // A key that is held down must not decide a whole list.
      this.#press(event.key);
    }
    event.preventDefault();
  }

  #press(name) {
    // Letters typed for a search box that has yet to open must not be taken for decisions.
    if (this.#isFinding) return;
    this.#isFinding = name === "f";
    this.#board.element.focus();
    this.#enqueue(this.#commands[name]);
  }

  /** Commands run in order, each after the service has answered the last. A failure drops those typed ahead. */
  #enqueue(command) {
    const queued = this.#queue.then(command);
    this.#queue = queued;
    queued.catch((error) => {
      if (this.#queue !== queued) return;
      this.#queue = Promise.resolve();
      this.#isFinding = false;
      this.#layOut();
      this.#move(0);
      fail(error);
    });
    return queued.catch(() => {});
  }

  #goTo(row) {
    const index = this.#board.rows.indexOf(row);
    if (index >= 0) this.#board.select(index);
    else this.#returnTo(addressOf(row));
  }

  #move(rows) {
    this.#board.select(this.#board.index + rows);
  }

  #toWaiting(direction) {
    const { rows, index } = this.#board;
    for (let step = 1; step <= rows.length; step += 1) {
      const next = (index + direction * step + rows.length) % rows.length;
      if (rows[next].state === "review") {
        this.#board.select(next);
        return true;
      }
    }
    return false;
  }

  #decide(status) {
    const mapping = this.#board.row?.mapping;
    return mapping ? this.#apply([[mapping, status]]) : tell("This row has no mapping. Press f to find it one.");
  }

  async #acceptOtherTemperature() {
    const { row } = this.#board;
    const { temperature } = row?.mapping && hasUnits(row) ? await explainUnits(this.#review, row) : {};
    if (!temperature) return tell("This row maps no temperatures.");
    await this.#apply([[row.mapping, "accepted", otherTemperature(temperature)]]);
  }

  #acceptOperation() {
    const concept = this.#operation.concept ?? conceptOf(this.#board.row?.left);
    if (concept?.kind !== "concept") return tell("This row is not part of one of the sender's operations.");
    return this.#inBulk((address) => acceptOperation(this.#review, concept, address));
  }

  /** `action(address)` changes many mappings, and resolves to what to say. */
  async #inBulk(action) {
    const address = this.#board.row ? addressOf(this.#board.row) : {};
    const { steps } = this.#review;
    const words = await action(address);
    this.#returnTo(address);
    this.#board.element.focus();
    (this.#review.steps > steps ? tellSaved : tell)(words);
  }

  /** The mappings in the list as it is filtered, each once. */
  #listed() {
    return [...new Set(this.#board.rows.map(({ mapping }) => mapping).filter(Boolean))];
  }

  #chooseAlternative(index) {
    const alternative = this.#board.row && alternativesTo(this.#review, this.#board.row)[index];
    return alternative ? this.#choose(alternative) : tell(`This row has no alternative ${index + 1}.`);
  }

  async #find() {
    const chosen = this.#board.row && (await pickCounterpart(this.#review, this.#board.row));
    this.#isFinding = false;
    if (chosen) await this.#choose(chosen);
  }

  /** The old mapping goes first, so that a failure half-way never leaves both accepted. */
  #choose(chosen) {
    const { mapping } = this.#board.row;
    const replaces = mapping && mapping.status !== "rejected" && mapping.target !== chosen.target;
    return this.#apply([...(replaces ? [[mapping, "rejected"]] : []), [chosen, "accepted"]]);
  }

  async #apply(decisions) {
    const { row } = this.#board;
    const [accepted] = decisions.find(([, status]) => status === "accepted") ?? [];
    if (accepted && !(await agreesOnMeaning(this.#review, row, accepted))) return tell("Nothing was accepted.");
    const address = addressOf(row);
    const inWords = ([mapping, status, temperature]) =>
      `${status} ${this.#review.inWords(mapping)}${temperature ? ` as a ${temperature}` : ""}`;
    const words = decisions.map(inWords).join(", and ");
    const reason = this.#reason.value;
    const saved = await this.#review.decide(decisions, { address, words }, reason.trim() || undefined);
    // What was typed meanwhile is for the next one.
    if (this.#reason.value === reason) this.#reason.value = "";
    this.#justDecided.add(saved.id).add(row.mapping?.id);
    this.#returnTo({ ...address, at: saved.id });
    tellSaved(`You ${words}.`);
    if (row.state === "review") this.#toWaiting(1);
  }

  async #undo() {
    if (this.#review.steps === 0) return tell("There is nothing to undo.");
    const { address, words } = await this.#review.undo();
    this.#returnTo(address);
    tellSaved(`Undone: ${words}.`);
  }

  #returnTo(address) {
    this.#layOut();
    const index = locate(this.#board.rows, address);
    this.#board.select(index >= 0 ? index : this.#board.index);
  }

  #layOut() {
    this.#drawn = this.#review.source;
    this.#rows = this.#operation.narrow(layOut(this.#review));
    this.#operation.draw(this.#rows);
    this.#drawSides();
    // A mapping counts once, in however many rows it stands.
    const counted = [...new Map(this.#rows.map((row) => [row.mapping ?? row, row])).values()];
    for (const [filter, tally] of this.#tallies) {
      if (filter) show(tally, ` ${counted.filter((row) => isShownBy(filter, row)).length}`);
    }
    this.#drawDemoted();
    this.#undoButton.disabled = this.#review.steps === 0;
    this.#narrow();
  }

  #filter(state) {
    const { row } = this.#board;
    this.#state = state;
    this.#justDecided.clear();
    this.#narrow();
    this.#board.select(this.#board.rows.indexOf(row));
  }

  #narrow() {
    const text = this.#search.value.trim();
    const rows = narrow(this.#rows, this.#state, text, this.#justDecided);
    this.#board.fill(rows, Boolean(this.#state || text));
    show(this.#nothing, rows.length === 0 && this.#whyEmpty(text));
    const [likely, inBulk] = [isLikely, isInBulk].map((test) => this.#listed().filter(test).length);
    show(
      this.#listActions,
      likely > 0 && this.#keyButton("l", `Accept ${likely} likely…`, { title: "All that this list holds" }),
      inBulk > 0 && this.#keyButton("b", `Take back ${inBulk}…`, { title: "This list's bulk acceptances" }),
    );
  }

  #drawSides() {
    const side = (role, { name, concepts }) =>
      html(
        "div",
        {},
        html("strong", {}, name),
        html("span", { class: "muted" }, ` ${role}, ${count(concepts.length, "concept")}`),
      );
    show(this.#sides, side("sends", this.#review.source), html("div", {}), side("receives", this.#review.target));
  }

  #drawDemoted() {
    const { length } = this.#review.demoted;
    const words =
      `An earlier release accepted ${count(length, "mapping")} without review. ` +
      "Messages that need one are rejected until it is confirmed.";
    const restore = () => this.#enqueue(() => this.#inBulk((address) => restoreDemoted(this.#review, address)));
    const step = button("Reassess and accept all likely", restore, { class: "primary" });
    show(this.#demoted, length > 0 && html("div", { class: "demoted" }, html("p", {}, words), step));
  }

  #whyEmpty(text) {
    if (this.#rows.length === 0) return empty("Neither file has a concept", "Their warnings, above, may say why.");
    if (text) return empty(`No term matches “${text}”`, "Try fewer words, or show All.");
    if (this.#state === "changed") return empty("No decided term has changed", "Show All to see every term.");
    if (this.#state === "review")
      return empty("Nothing waits for review", "Compatibility shows what still can't pass.");
    return empty(`Nothing is ${FILTERS[this.#state].toLowerCase()}`, "Show All to see every term.");
  }

  #selected() {
    if (this.#signal.aborted) return;
    const { row } = this.#board;
    if (row?.mapping) this.#review.noteSeen(row.mapping);
    const op = this.#operation.concept?.name;
    this.#review.left.mappings = { op, show: this.#state, q: this.#search.value, ...(row && addressOf(row)) };
    remember("pair", { ...this.#review.names, ...this.#review.left.mappings });
    this.#details.scrollTop = 0;
    this.#drawDetails();
  }

  #drawDetails() {
    if (this.#details.contains(document.activeElement)) this.#board.element.focus();
    const { row } = this.#board;
    show(this.#details, row && drawDetails(this.#review, row, this.#keyButton.bind(this)));
  }

  #keyButton(name, words, attributes = {}) {
    // The second half of a double click would land on the next mapping.
    const onclick = (event) => event.detail < 2 && this.#press(name);
    return html("button", { ...attributes, "aria-keyshortcuts": name, onclick }, words, key(name));
  }
}
