// An alignment as a file: out to a repository or a spreadsheet, and back.

import { call, send } from "./api.js";
import { entryList } from "./changes.js";
import { acting } from "./conflicts.js";
import { answers, dialog, wideDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { tell, tellSaved } from "./notices.js";
import { bullets, count, field } from "./widgets.js";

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
  const advice = html("p", {}, "Its mappings replace all of this pair's. You will see what it changes first.");
  if (!(await dialog("Import a reviewed file", advice, field("File", input), answers("Show the changes")))) return;
  const put = (seen, query) => call("PUT", review.path, { body: input.files[0], ...acting(seen, query) });
  const { changes, refusal, revision } = await put(undefined, { dry_run: true });
  const reason = html("input", { maxlength: 2000 });
  const question = [
    refusal && bullets([`The file is outdated: ${refusal}.`], { class: "doubts" }),
    html("p", {}, `It changes ${count(changes.length, "decision")}. The history can undo it.`),
    changes.length > 0 && html("div", { class: "changes", tabindex: 0 }, entryList(changes)),
    field("Reason, if any", reason),
    answers(refusal ? "Discard them and import" : "Import", { isRisky: Boolean(refusal) }),
  ];
  if (!(await wideDialog(refusal ? "Discard stored decisions?" : "Import this file?", question))) {
    return tell("Nothing was imported.");
  }
  const imported = await put(revision, { reason: reason.value.trim() || undefined });
  tellSaved(`You imported ${count(imported.mappings.length, "mapping")}.`);
  await review.catchUp();
}

export function download({ names }, extension, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: `${names.source}-${names.target}.${extension}` }).click();
  URL.revokeObjectURL(href);
}
