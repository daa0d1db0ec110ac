// A field's unit, how it converts to its counterpart's, and correcting it.

import { call, route } from "./api.js";
import { answers, dialog } from "./dialogs.js";
import { html, show } from "./dom.js";
import { tell } from "./notices.js";
import { redraw } from "./place.js";
import { fullName } from "./vocabulary.js";
import { button, field } from "./widgets.js";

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

export function unitsBetween(left, right) {
  const unsure = [left, right].find((term) => !term.unit || term.unit_basis === "hinted");
  if (unsure)
    return html(
      "p",
      {},
      `${unsure.name} states no unit, so a bare number is not converted. State it above, or in a rule.`,
    );
  if (left.unit === right.unit) return html("p", {}, `Both are in ${left.unit}.`);
  const element = html("p", { class: "conversion" }, "…");
  call("GET", "units/conversion", { query: { source: left.unit, target: right.unit } }).then(
    (found) => show(element, formula(left.unit, right.unit, found)),
    (error) => show(element, html("span", { class: "complaint" }, error.message)),
  );
  return element;
}

function formula(source, target, { scale, offset }) {
  const short = (number) => Number(number.toPrecision(10));
  const sign = short(scale) === scale && short(offset) === offset ? "=" : "≈";
  if (offset === 0) return `1 ${source} ${sign} ${short(scale)} ${target}`;
  return `${target} ${sign} ${source} × ${short(scale)} ${offset < 0 ? "−" : "+"} ${short(Math.abs(offset))}`;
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
