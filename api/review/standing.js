// What stands behind a mapping, beyond its status.

const DOUBT = /^(doubt|conflict): /;
const CHANGED = "doubt: since it was decided, ";

export function isGuess(mapping) {
  return mapping.status === "review" && !mapping.decided_by;
}

export function isLikely(mapping) {
  return isGuess(mapping) && mapping.likely;
}

export function isInDoubt(mapping) {
  return mapping.status === "review" && !isLikely(mapping);
}

export function isInBulk(mapping) {
  return mapping.status === "accepted" && mapping.in_bulk;
}

/** Whether one of its terms has changed, or was renamed, since a person decided on it. */
export function isChanged({ evidence }) {
  return evidence.some((line) => line.startsWith(CHANGED));
}

/** Its status in words. */
export function standingOf(mapping) {
  if (isInBulk(mapping)) return "accepted in bulk";
  if (isLikely(mapping)) return "likely";
  if (mapping.status === "review" && isChanged(mapping)) return "changed";
  return isInDoubt(mapping) ? "in doubt" : mapping.status;
}

export function doubtsOf({ evidence }) {
  return evidence.filter((line) => DOUBT.test(line));
}

export function groundsOf({ evidence }) {
  return evidence.filter((line) => !DOUBT.test(line));
}
