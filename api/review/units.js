// A field's unit, how it converts to its counterpart's, and correcting it.

import { call, route } from "./api.js";
import { answers, dialog } from "./dialogs.js";
import { html, show } from "./dom.js";
import { tell } from "./notices.js";
import { redraw } from "./place.js";
import { isInBulk } from "./standing.js";
import { fullName } from "./vocabulary.js";
import { bullets, button, field } from "./widgets.js";

const BASES = { declared: "", inferred: ", read from its name or description", hinted: ", a weak guess" };

export function unitOf(vocabulary, term) {
  if (!term.unit && !/\b(number|integer)/.test(term.type ?? "")) return undefined;
  const words = term.unit ? ["unit ", html("span", { class: "unit" }, term.unit), BASES[term.unit_basis]] : "no unit";
  const attributes = { class: "quiet", "aria-label": `Change the unit of ${term.name}` };
  return html(
    "p",
    {},
    words,
    " ",
    button("change", () => correct(vocabulary, term), attributes),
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

async function correct(vocabulary, term) {
  const input = html("input", { value: term.unit, placeholder: "such as ms, km/h or °C", spellcheck: "false" });
  const advice = `This changes ${vocabulary.name} for every pair, and the field's mappings fall to review.`;
  const question = [html("p", {}, advice), field("Unit, or nothing if it has none", input), answers("Save")];
  if (!(await dialog(`The unit of ${fullName(term)}`, question))) return;
  const json = { ...vocabulary.units, [fullName(term)]: input.value.trim() || null };
  await call("PUT", route`ontologies/${vocabulary.name}/units`, { json });
  tell(`Changed the unit of ${fullName(term)}.`);
  redraw();
}
