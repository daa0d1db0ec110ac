// What stands behind a mapping, beyond its status.

const DOUBT = /^(doubt|conflict): /;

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

/** Its status in words. */
export function standingOf(mapping) {
  if (isInBulk(mapping)) return "accepted in bulk";
  if (isLikely(mapping)) return "likely";
  return isInDoubt(mapping) ? "in doubt" : mapping.status;
}

export function doubtsOf({ evidence }) {
  return evidence.filter((line) => DOUBT.test(line));
}

export function groundsOf({ evidence }) {
  return evidence.filter((line) => !DOUBT.test(line));
}
