// The first view: align two vocabularies, or open a pair that is aligned.

import { startAligning } from "./aligning.js";
import { call } from "./api.js";
import { html } from "./dom.js";
import { link } from "./place.js";
import { Upload } from "./upload.js";
import { badge, button, empty, table, time } from "./widgets.js";

export async function homeView() {
  const [{ ontologies }, { alignments }] = await Promise.all([call("GET", "ontologies"), call("GET", "alignments")]);
  const sides = [new Upload("Sender", ontologies), new Upload("Receiver", ontologies)];
  return html(
    "div",
    { class: "page" },
    html("h1", {}, "Align two vocabularies"),
    html(
      "p",
      { class: "muted" },
      "OWL, SHACL or SKOS (Turtle, RDF/XML, OWL/XML, JSON-LD), JSON Schema, OpenAPI, MCP tools or an A2A agent card.",
    ),
    html(
      "div",
      { class: "halves" },
      sides.map((side) => side.element),
    ),
    html(
      "div",
      { class: "actions" },
      button("Align", () => align(sides), { class: "primary" }),
    ),
    html("h2", {}, "Aligned pairs"),
    alignments.length > 0
      ? table(["Pair", "Mappings", "Last change"], alignments.map(pairRow))
      : empty("Nothing is aligned yet", "Choose a file for each side above, then press Align."),
  );
}

async function align(sides) {
  const [source, target] = sides.map((side) => side.name());
  if (source === target && sides.some((side) => side.file)) {
    throw new Error(`both sides are called “${source}”. Give one of them another name.`);
  }
  for (const side of sides) if (!(await side.store())) return;
  await startAligning(source, target);
}

function pairRow({ source, target, counts, updated_at }) {
  const words = { accepted: "accepted", review: "to review", rejected: "rejected" };
  const found = Object.keys(words).filter((status) => counts[status] > 0);
  return [
    html("a", { href: link("pair", { source, target }) }, `${source} → ${target}`),
    found.length > 0 ? found.map((status) => [badge(status, `${counts[status]} ${words[status]}`), " "]) : "none",
    time(updated_at),
  ];
}
