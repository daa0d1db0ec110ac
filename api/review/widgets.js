// Small pieces that several views use.

import { html } from "./dom.js";
import { fail } from "./notices.js";

// Each state has a sign and a word, so that none is told by colour alone.
const STATES = {
  accepted: ["good", "✓"],
  translated: ["good", "✓"],
  delivered: ["good", "✓"],
  always: ["good", "✓"],
  likely: ["hopeful", "≈"],
  review: ["doubt", "?"],
  sometimes: ["doubt", "~"],
  rejected: ["bad", "✕"],
  never: ["bad", "✕"],
};

export function badge(state, words = state) {
  const [tone, sign] = STATES[state];
  return html("span", { class: `badge ${tone}` }, html("span", { "aria-hidden": "true" }, sign), " ", words);
}

/** Shows the action's failure in words, and ignores further presses while it runs. */
export function button(content, action, attributes = {}) {
  async function onclick() {
    if (element.ariaDisabled) return;
    element.ariaDisabled = "true";
    try {
      await action();
    } catch (error) {
      fail(error);
    }
    element.ariaDisabled = null;
  }
  const element = html("button", { type: "button", ...attributes, onclick }, content);
  return element;
}

/** One choice out of a few. `options` holds [value, content] pairs. */
export function switcher(label, options, chosen, choose) {
  const option = ([value, content]) =>
    html("label", {}, html("input", { type: "radio", name: label, value, checked: value === chosen }), content);
  const onchange = (event) => choose(event.target.value);
  return html("div", { class: "switcher", role: "radiogroup", "aria-label": label, onchange }, options.map(option));
}

export function field(label, control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

export function empty(title, ...advice) {
  return html("div", { class: "empty" }, html("h2", {}, title), html("p", {}, advice));
}

export function table(headings, rows) {
  const head = html(
    "tr",
    {},
    headings.map((heading) => html("th", { scope: "col" }, heading)),
  );
  return html("table", {}, html("thead", {}, head), html("tbody", {}, rows.map(tableRow)));
}

export function tableRow(cells) {
  return html(
    "tr",
    {},
    cells.map((cell) => html("td", {}, cell)),
  );
}

export function bullets(items, attributes = {}) {
  return (
    items.length > 0 &&
    html(
      "ul",
      attributes,
      items.map((item) => html("li", {}, item)),
    )
  );
}

export function json(value) {
  return html("pre", {}, JSON.stringify(value ?? null, null, 2));
}

export function time(iso) {
  const words = new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return html("time", { datetime: iso }, words);
}

export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

export function key(name) {
  return html("kbd", { "aria-hidden": "true" }, name);
}
