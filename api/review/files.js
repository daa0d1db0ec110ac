// An alignment as a file: out to a repository or a spreadsheet, and back.

import { call, send } from "./api.js";
import { answers, confirmed, dialog } from "./dialogs.js";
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
  const put = (overwrite) => call("PUT", review.path, { query: { by: reviewer(), overwrite }, body: input.files[0] });
  const imported = await put(false).catch(async (error) => {
    if (error.code !== "would-overwrite") throw error;
    return (await mayOverwrite(error)) && put(true);
  });
  if (!imported) return tell("Nothing was imported.");
  tell(`Imported ${count(imported.mappings.length, "mapping")}.`);
  redraw();
}

function mayOverwrite({ message }) {
  // The rest of the service's message is advice for a program.
  const [loss] = message.split("; ");
  const advice = "To keep what was decided here, cancel, export the mappings, and make your changes in that file.";
  return confirmed("Discard stored decisions?", `The file is behind: ${loss}. ${advice}`, "Discard them and import");
}

export function download({ names }, extension, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: `${names.source}-${names.target}.${extension}` }).click();
  URL.revokeObjectURL(href);
}
