// Storing a new version of an ontology, after showing what it does.

import { call, route } from "./api.js";
import { versionChanges } from "./changes.js";
import { acting } from "./conflicts.js";
import { answers, dialog, wideDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { tell, tellSaved } from "./notices.js";
import { field } from "./widgets.js";

export async function askForVersion(review) {
  const sides = [...new Set([review.source, review.target])];
  const side = html(
    "select",
    {},
    sides.map(({ name }) => html("option", { value: name }, name)),
  );
  const file = html("input", { type: "file", required: true });
  const advice = html("p", {}, "You will see what it changes before it is stored.");
  const question = [advice, field("Of", side), field("File", file), answers("Show the changes")];
  if (!(await dialog("A new version", question))) return;
  const body = new FormData();
  body.append("file", file.files[0]);
  if (await replaceOntology(sides[side.selectedIndex], body)) await review.catchUp();
}

/** Resolves to whether the reviewer agreed, and it was stored. */
export async function replaceOntology({ name, revision }, body) {
  const path = route`ontologies/${name}`;
  tell(`Comparing with the stored ${name}…`);
  const { changes } = await call("PUT", path, { body, ...acting(undefined, { dry_run: true }) });
  tell();
  const reason = html("input", { maxlength: 2000 });
  const advice = "Its agents use the new file immediately. Its imports, unit corrections and waivers stay.";
  const question = [
    html("p", {}, advice),
    versionChanges(changes),
    field("Reason, if any", reason),
    answers("Replace"),
  ];
  if (!(await wideDialog(`Replace the stored “${name}”?`, question))) return Boolean(tell("Nothing was stored."));
  tell(`Storing ${name}…`);
  const stored = await call("PUT", path, { body, ...acting(revision, { reason: reason.value.trim() || undefined }) });
  tellSaved(`${name} is now at revision ${stored.revision}.`);
  return true;
}
