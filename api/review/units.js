// A field's unit, how it converts to its counterpart's, and correcting it.

import { call, route } from "./api.js";
import { overruling } from "./conflicts.js";
import { answers, dialog } from "./dialogs.js";
import { html, show } from "./dom.js";
import { tell, tellSaved } from "./notices.js";
import { isInBulk } from "./standing.js";
import { fullName } from "./vocabulary.js";
import { bullets, button, field } from "./widgets.js";

const BASES = { declared: "", inferred: ", read from its name or description", hinted: ", a weak guess" };

function isNumber(term) {
  return /\b(number|integer)/.test(term.type ?? "");
}

function mayBeFlag(term) {
  return /\b(boolean|true|one of)\b/.test(term.type ?? "");
}

export function unitOf(review, vocabulary, term) {
  if (!term.unit && !isNumber(term)) return undefined;
  const words = term.unit ? ["unit ", html("span", { class: "unit" }, term.unit), BASES[term.unit_basis]] : "no unit";
  const attributes = { class: "quiet", "aria-label": `Change the unit of ${term.name}` };
  return html(
    "p",
    {},
    words,
    " ",
    button("change", () => correct(review, vocabulary, term), attributes),
  );
}

export function hasUnits({ left, right }) {
  return Boolean(left?.owner && right?.owner && (left.unit || right.unit));
}

/** Resolves to the gate's own account of a row's units, as `lines`, and the `temperature` that it assumes. */
export function explainUnits(review, { left, right, mapping }) {
  const query = {
    ...review.query,
    source_concept: left.owner.iri,
    source_field: left.iri,
    target_concept: right.owner.iri,
    target_field: right.iri,
    temperature: mapping?.temperature ?? undefined,
    in_bulk: mapping && isInBulk(mapping),
  };
  return call("GET", `${review.path}/units`, { query });
}

/** It asks first where only one side gives a number's unit or scale, or where two flags may be opposites. */
export async function agreesOnMeaning(review, row, { source, target }) {
  const left = row.left?.iri === source ? row.left : review.source.terms.get(source);
  const right = row.right?.iri === target ? row.right : review.target.terms.get(target);
  const mayMislead = (term) => term.unit || isNumber(term) || mayBeFlag(term);
  if (!(left?.owner && right?.owner && [left, right].some(mayMislead)) || (left.unit && right.unit)) return true;
  const { assumption, opposite_sense: sign } = await explainUnits(review, { left, right });
  if (sign) return agrees("Do they mean the same?", `${sign}. If so, cancel, and write a rule that inverts the flag.`);
  if (!assumption) return true;
  const words = `Accepting assumes that ${assumption}. If it is not, cancel, and change that field's unit.`;
  return agrees("Is it the same unit?", words);
}

async function agrees(question, words) {
  return Boolean(await dialog(question, html("p", {}, words), answers("Accept", { isRisky: true })));
}

export function otherTemperature(temperature) {
  return temperature === "reading" ? "difference" : "reading";
}

export function unitsBetween(review, row, keyButton) {
  const element = html("div", {}, "…");
  const assumption = (temperature) => [
    html("p", {}, row.mapping?.temperature ? "Confirmed as a " : "Taken as a ", html("strong", {}, temperature), "."),
    row.mapping && keyButton("t", `Accept as a ${otherTemperature(temperature)}`),
  ];
  explainUnits(review, row).then(
    ({ lines, temperature }) =>
      show(element, bullets(lines) || "Neither side states a unit.", temperature && assumption(temperature)),
    (error) => show(element, html("span", { class: "complaint" }, error.message)),
  );
  return element;
}

/** It asks again, with the text as it was typed, until the unit is saved or the reviewer gives up. */
async function correct(review, vocabulary, term) {
  const input = html("input", { value: term.unit, placeholder: "such as ms, km/h or °C", spellcheck: "false" });
  const reason = html("input", { maxlength: 2000 });
  const complaint = html("p", { class: "complaint", role: "alert" });
  const advice = html(
    "p",
    {},
    `This changes ${vocabulary.name} for every pair, and the field's mappings return to review.`,
  );
  const fields = [field("Unit, or nothing if it has none", input), field("Reason, if any", reason)];
  while (await dialog(`The unit of ${fullName(term)}`, advice, complaint, fields, answers("Save"))) {
    const json = { [fullName(term)]: input.value.trim() || null };
    const save = (acting) => call("PATCH", route`ontologies/${vocabulary.name}/units`, { json, ...acting });
    try {
      await overruling(vocabulary.revision, save, { reason: reason.value.trim() || undefined });
    } catch (error) {
      show(complaint, `Not saved: ${error.message}`);
      continue;
    }
    tellSaved(`You changed the unit of ${fullName(term)}.`);
    return review.catchUp();
  }
  tell("The unit was not changed.");
}
