// The rules tab: what names and units alone can't say, for this direction.

import { call, revisionOf, send } from "./api.js";
import { oldAndNew } from "./changes.js";
import { overruling } from "./conflicts.js";
import { confirmed } from "./dialogs.js";
import { html, show } from "./dom.js";
import { Editor } from "./editor.js";
import { download } from "./files.js";
import { tell, tellSaved } from "./notices.js";
import { bullets, button, table } from "./widgets.js";

const EXAMPLE = `No rules yet. Press Draft, or write some:

- from: the sender's concept
  to: the receiver's concept
  rules:
    - {from: /owner, to: /project/owner}`;

const KEYS = [
  ["{from: /a, to: /b/c}", "moves a value"],
  ["{from: /a, drop: true}", "leaves it out"],
  ["{to: /b, value: 1}", "sets a constant"],
  ["{from: [/a, /b], to: /c, join: /}", "joins text; split divides it"],
  ["values: {open: opened}", "looks the value up"],
  ["from_unit: s, to_unit: ms", "states a unit"],
  ["from_format: epoch-s", "or epoch-ms, iso8601; also to_format"],
  ["scale: 0.1, offset: 5", "multiplies, then adds"],
  ["round: nearest", "or down, up"],
  ["when: {/mode: fast}", "applies only if this holds"],
];

export async function rulesTab(review, _params, signal) {
  const path = (part = "") => `${review.path}/rules${part}`;
  const textOf = async (response) => (await response.text()).replaceAll("\r\n", "\n");
  // Unsaved text outlives a change of tab and a reload, with the stored rules that it started from.
  const unsavedKey = JSON.stringify(["unsaved rules", review.names]);
  const unsaved = JSON.parse(sessionStorage.getItem(unsavedKey));
  const state = html("span", { class: "muted" });
  const [outcome, meanwhile, waiting] = [html("div", { role: "alert" }), html("div", {}), html("div", {})];
  const saveButton = button("Save", save, { class: "primary", title: "Ctrl+Enter" });
  const editor = new Editor("Rules, in YAML", {
    submit: () => saveButton.click(),
    onChange: noteChange,
    placeholder: EXAMPLE,
  });
  let stored = await read();
  let start = unsaved?.start ?? stored;

  async function read() {
    const { query } = review;
    const response = await send("GET", path(), { query });
    const entries = (await call("GET", path("/waiting"), { query })).waiting;
    show(waiting, entries.map(waitingEntry));
    return { text: await textOf(response), revision: revisionOf(response) };
  }

  /** Others' rules take the place of text only where nobody has typed. */
  async function catchUp() {
    stored = await read();
    const isUntouched = editor.text === start.text;
    if (isUntouched || editor.text === stored.text || start.text === stored.text) start = stored;
    if (isUntouched && editor.text !== stored.text) editor.text = stored.text;
    else noteChange(editor.text);
  }

  function noteChange(text) {
    show(state, text !== start.text && "Not saved yet");
    if (text === start.text) sessionStorage.removeItem(unsavedKey);
    else sessionStorage.setItem(unsavedKey, JSON.stringify({ text, start }));
    const theirs = start.text !== stored.text && stored.text;
    if (meanwhile.theirs !== theirs) show(Object.assign(meanwhile, { theirs }), theirs !== false && theirRules(theirs));
  }

  async function save() {
    const { text } = editor;
    const write = (acting) =>
      text.trim() ? call("PUT", path(), { ...acting, body: text }) : call("DELETE", path(), acting);
    try {
      const answer = await overruling(start.revision, write, review.query);
      show(outcome, bullets(answer?.warnings ?? [], { class: "doubts" }));
      // Should somebody else save before the next reading, this is still what the text started from.
      start = stored = { text, revision: answer?.revision ?? start.revision };
    } catch (error) {
      show(outcome, html("p", { class: "complaint" }, `Not saved: ${error.message}`));
      return error.line && editor.goTo(error.line);
    }
    noteChange(editor.text);
    tellSaved("The rules apply immediately.");
    await review.catchUp();
  }

  async function draft() {
    const consequence = "The draft replaces the text in the editor. The stored rules stay until you save.";
    if (editor.text.trim() && !(await confirmed("Start from a draft?", consequence, "Replace the text"))) return;
    replaceText(await textOf(await send("GET", path("/draft"), { query: review.query })));
    tell("An entry does nothing until you delete its line “draft: true” and save.");
  }

  function discard() {
    start = stored;
    replaceText(stored.text);
  }

  function replaceText(text) {
    editor.text = text;
    show(outcome);
  }

  replaceText(unsaved?.text ?? stored.text);
  // The line below the tab says when the service can't be reached.
  review.watch((entries) => entries.some(({ kind }) => kind !== "mapping") && catchUp().catch(() => {}), signal);
  const actions = [
    saveButton,
    button("Draft", draft),
    button("Discard changes", discard),
    button("Download", () => download(review, "rules.yaml", new Blob([editor.text]))),
  ];
  const keys = table(
    ["In a rule", "What it does"],
    KEYS.map(([text, meaning]) => [html("code", {}, text), meaning]),
  );
  return html(
    "section",
    { class: "workbench rules" },
    html("div", { class: "writing" }, html("div", { class: "toolbar" }, actions, state), outcome, editor.element),
    html("aside", { "aria-label": "About these rules" }, meanwhile, waiting, keys),
  );
}

function theirRules(text) {
  const words = "Somebody has saved other rules since you began. Your text is kept; theirs is below.";
  return html("div", { class: "notice", role: "alert" }, html("p", {}, words), html("pre", {}, text || "No rules."));
}

function waitingEntry({ concept, terms }) {
  const words = `The rules for ${concept} are suspended, and its messages are rejected. Edit them, or save the text as it is.`;
  return html(
    "div",
    { class: "notice" },
    html("p", {}, words),
    terms.map((term) => oldAndNew(term, true)),
  );
}
