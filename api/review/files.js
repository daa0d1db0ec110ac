// An alignment as a file: out to a repository or a spreadsheet, and back.

import { call, send } from "./api.js";
import { answers, dialog } from "./dialogs.js";
import { html } from "./dom.js";
import { reviewer } from "./identity.js";
import { tell } from "./notices.js";
import { redraw } from "./place.js";
import { count, field } from "./widgets.js";

const FORMATS = {
  tsv: "SSSOM (.sssom.tsv), which opens in a spreadsheet",
  rdf: "OAEI Alignment format (.rdf)",
  ttl: "Turtle (.ttl)",
  json: "JSON (.json)",
};

export async function exportAlignment(review) {
  const choice = html(
    "select",
    {},
    Object.entries(FORMATS).map(([value, words]) => html("option", { value }, words)),
  );
  const advice = html("p", {}, "Each mapping keeps its status, so one that waits for review is still not acted on.");
  if (!(await dialog("Export the mappings", advice, field("Format", choice), answers("Download")))) return;
  const format = choice.value;
  const response = await send("GET", `${review.path}/file`, { query: { format } });
  download(review, format === "tsv" ? "sssom.tsv" : format, await response.blob());
}

export async function importAlignment(review) {
  const input = html("input", { type: "file", required: true });
  const advice = html("p", {}, "Its mappings replace all of this pair's. This can't be undone, so export them first.");
  if (!(await dialog("Import a reviewed file", advice, field("File", input), answers("Replace the mappings")))) return;
  const { mappings } = await call("PUT", review.path, { query: { by: reviewer() }, body: input.files[0] });
  tell(`Imported ${count(mappings.length, "mapping")}.`);
  redraw();
}

export function download({ names }, extension, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: `${names.source}-${names.target}.${extension}` }).click();
  URL.revokeObjectURL(href);
}
