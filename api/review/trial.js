// The tab that puts a message through the gate, and delivers nothing.

import { callExactly } from "./api.js";
import { html, show } from "./dom.js";
import { Editor } from "./editor.js";
import { remember } from "./place.js";
import { drawVerdict } from "./verdict.js";
import { button } from "./widgets.js";

export function trialTab(review, params) {
  const { names, left } = review;
  const concepts = review.source.concepts.filter(({ example }) => example);
  const options = concepts.map(({ name }) => html("option", { value: name }, name));
  const choice = html("select", { onchange: chooseExample }, options);
  const outcome = html("div", { role: "status" });
  const editor = new Editor("The message", {
    submit: check,
    onChange: (text) => (left.trial = { concept: choice.value, text }),
  });
  let latest;

  function chooseExample() {
    remember("pair", { ...names, tab: "try", concept: choice.value });
    editor.text = example();
    check();
  }

  function example() {
    const content = concepts[choice.selectedIndex]?.example;
    return JSON.stringify({ performative: "request", sender: names.source, receiver: names.target, content }, null, 2);
  }

  async function check() {
    const asked = callExactly("POST", `${review.path}/validate`, { query: review.query, body: editor.text });
    latest = asked;
    const answer = await asked.then(drawVerdict, (error) => html("p", { class: "complaint" }, error.message));
    if (latest === asked) show(outcome, answer);
  }

  const wanted = params.concept ?? left.trial?.concept ?? firstMapped(review, concepts);
  choice.selectedIndex = Math.max(
    concepts.findIndex(({ name }) => name === wanted),
    0,
  );
  editor.text = left.trial?.concept === choice.value ? left.trial.text : example();
  check();
  const toolbar = html(
    "div",
    { class: "toolbar" },
    button("Check", check, { class: "primary", title: "Ctrl+Enter" }),
    html("label", {}, "Example of ", choice),
    html("span", { class: "muted" }, "JSON, FIPA-ACL or KQML. Nothing is delivered."),
  );
  return html(
    "section",
    { class: "workbench" },
    html("div", { class: "writing" }, toolbar, editor.element),
    html("aside", { class: "card", "aria-label": "Verdict" }, html("h2", {}, "Verdict"), outcome),
  );
}

function firstMapped(review, concepts) {
  const accepted = [...review.mappings.values()].filter(({ status }) => status === "accepted");
  const sources = new Set(accepted.map(({ source }) => source));
  return concepts.find(({ iri }) => sources.has(iri))?.name;
}
