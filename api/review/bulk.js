// Accepting likely mappings together, and taking that back. Each action resolves to what to say about it.

import { confirmed } from "./dialogs.js";
import { tell } from "./notices.js";
import { isInBulk, isInDoubt, isLikely } from "./standing.js";
import { count } from "./widgets.js";

const NAMED = 3;

export async function acceptOperation(review, concept, address) {
  tell(`Looking for the likely mappings of ${concept.name}…`);
  const { mappings: needed } = await review.neededBy(concept);
  const done = needed.some(isLikely)
    ? await accept(review, needed, address)
    : `${concept.name} has no likely mapping left.`;
  return `${done} ${stillInDoubt(review, needed)}`;
}

export async function acceptList(review, mappings, address) {
  const likely = mappings.filter(isLikely);
  if (likely.length === 0) return "Nothing in this list is likely.";
  const consequence =
    "They apply to live traffic immediately, and a likely mapping can still be wrong. " +
    "They are recorded as accepted in bulk, so they can be listed and taken back.";
  const agreed = await confirmed(`Accept ${count(likely.length, "likely mapping")}?`, consequence, "Accept in bulk");
  return agreed ? `${await accept(review, likely, address)} ${stillInDoubt(review, mappings)}` : "";
}

/** Which of them are likely is known only once the service has judged them again, so it asks for all. */
export async function restoreDemoted(review, address) {
  const demoted = review.demoted;
  tell("Reassessing them, which takes as long as aligning…");
  const accepted = await review.acceptLikely(undefined, address);
  return `${outcome(review, accepted, review.held.filter(isLikely))} ${stillInDoubt(review, demoted)}`;
}

export async function takeBackList(review, mappings, address) {
  const inBulk = mappings.filter(isInBulk);
  if (inBulk.length === 0) return "Nothing in this list was accepted in bulk.";
  const consequence = "They wait for review again, and messages that need them are rejected.";
  if (!(await confirmed(`Take back ${count(inBulk.length, "mapping")}?`, consequence, "Take back"))) return "";
  const taken = await review.takeBack(inBulk, address);
  return `You took back ${count(taken.length, "mapping")}${named(review, taken)}.`;
}

async function accept(review, mappings, address) {
  tell(review.demoted.length > 0 ? "First reassessing what an earlier release accepted…" : "Accepting…");
  const likely = mappings.filter(isLikely);
  const accepted = await review.acceptLikely(likely, address);
  return outcome(review, accepted, review.latest(likely).filter(isLikely));
}

function outcome(review, accepted, left) {
  const done = `You accepted ${count(accepted.length, "likely mapping")} in bulk${named(review, accepted)}.`;
  if (left.length === 0) return done;
  return `${done} Left ${left.length} where a person has decided on one of the terms${named(review, left)}.`;
}

function stillInDoubt(review, mappings) {
  const waiting = review.latest(mappings).filter(isInDoubt);
  return waiting.length > 0 ? `Still in doubt: ${count(waiting.length, "mapping")}.` : "";
}

function named(review, mappings) {
  const names = mappings.slice(0, NAMED).map((mapping) => review.inWords(mapping));
  if (mappings.length > NAMED) names.push(`and ${(mappings.length - NAMED).toLocaleString("en")} more`);
  return names.length > 0 ? `: ${names.join(", ")}` : "";
}
