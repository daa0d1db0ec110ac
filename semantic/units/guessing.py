"""Units that nobody declared, found in a field's name or description."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class UnitGuess:
    text: str
    sure: bool
    clue: str


def guess_unit(name: str, description: str) -> UnitGuess | None:
    for suffix in ("ms", "seconds"):
        if name.endswith(f"_{suffix}"):
            return UnitGuess(suffix, True, f"the suffix _{suffix}")
    return None
