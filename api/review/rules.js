// The rules tab: what names and units alone can't say, for this direction.

import { call, send } from "./api.js";
import { confirmed } from "./dialogs.js";
import { html, show } from "./dom.js";
import { Editor } from "./editor.js";
import { download } from "./files.js";
import { tell } from "./notices.js";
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
  ["{from: [/a, /b], to: /c, join: /}", "joins text; split parts it"],
  ["values: {open: opened}", "looks the value up"],
  ["from_unit: s, to_unit: ms", "states a unit"],
  ["from_format: epoch-s", "or epoch-ms, iso8601; also to_format"],
  ["scale: 0.1, offset: 5", "multiplies, then adds"],
  ["round: nearest", "or down, up"],
  ["when: {/mode: fast}", "applies only then"],
];

export async function rulesTab(review) {
  const { query, names } = review;
  const path = `${review.path}/rules`;
  const read = async (from) => (await (await send("GET", from, { query })).text()).replaceAll("\r\n", "\n");
  // Unsaved text outlives a change of tab and a reload.
  const unsavedKey = JSON.stringify(["rules", names]);
  const state = html("span", { class: "muted" });
  const outcome = html("div", { role: "alert" });
  const saveButton = button("Save", save, { class: "primary", title: "Ctrl+Enter" });
  const editor = new Editor("Rules, in YAML", {
    submit: () => saveButton.click(),
    onChange: noteChange,
    placeholder: EXAMPLE,
  });
  let stored = await read(path);

  function noteChange(text) {
    show(state, text !== stored && "Not saved yet");
    if (text === stored) sessionStorage.removeItem(unsavedKey);
    else sessionStorage.setItem(unsavedKey, text);
  }

  async function save() {
    const { text } = editor;
    try {
      const answer = text.trim()
        ? await call("PUT", path, { query, body: text })
        : await call("DELETE", path, { query });
      show(outcome, bullets(answer?.warnings ?? [], { class: "doubts" }));
    } catch (error) {
      show(outcome, html("p", { class: "complaint" }, `Not saved: ${error.message}`));
      return error.line && editor.goTo(error.line);
    }
    stored = text;
    noteChange(editor.text);
    tell("Saved the rules.");
    review.report.refresh();
  }

  async function draft() {
    const consequence = "The draft replaces the text in the editor. The stored rules stay until you save.";
    if (editor.text.trim() && !(await confirmed("Start from a draft?", consequence, "Replace the text"))) return;
    replaceText(await read(`${path}/draft`));
    tell("An entry does nothing until you delete its line “draft: true” and save.");
  }

  function replaceText(text) {
    editor.text = text;
    show(outcome);
  }

  replaceText(sessionStorage.getItem(unsavedKey) ?? stored);
  const actions = [
    saveButton,
    button("Draft", draft),
    button("Discard changes", () => replaceText(stored)),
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
    html("aside", { "aria-label": "How to write rules" }, keys),
  );
}
